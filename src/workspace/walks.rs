//! Looking through folders for the files that a rule or a policy is about.
//!
//! The walks that a hook makes draw on the call's budget, and end early when it is spent.

use std::cell::LazyCell;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::{DirEntry, WalkDir};

use super::budget::visit_of;
use super::disposable::is_cache;
use super::git::StatusEntry;
use super::machine::Workspace;
use crate::model::Search;
use crate::model::limits::Work;
use crate::policy::PathGlob;
use crate::util::paths;

/// A symbolic link.
pub struct Link {
    pub path: PathBuf,
    /// Where it leads in the end.
    pub target: PathBuf,
}

impl Workspace {
    /// The files below `dir`, in the folders that `enters` accepts.
    pub fn scan(
        &self,
        dir: &Path,
        enters: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        self.files_in_walk(WalkDir::new(dir), enters)
    }

    /// The files down to `depth` levels below `dir`, in the folders whose names `enters` accepts.
    pub fn files_below(
        &self,
        dir: &Path,
        depth: usize,
        enters: impl Fn(&str) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(dir).max_depth(depth);
        self.files_in_walk(walk, move |folder| enters(paths::name(folder)))
    }

    fn files_in_walk(
        &self,
        walk: WalkDir,
        enters: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        // A walk opens its first folder before anything can stop it.
        let walk = (!self.is_budget_spent()).then_some(walk);
        let entries = walk.map(|walk| {
            walk.into_iter()
                .filter_entry(move |entry| !is_subfolder(entry) || enters(entry.path()))
        });
        entries
            .into_iter()
            .flatten()
            .take_while(|entry| self.pay_for(entry.as_ref().map_or(Work::Entries(1), visit_of)))
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
            .map(DirEntry::into_path)
    }

    /// Whether a walk may go on. On an absent machine it never may.
    fn pay_for(&self, work: Work) -> bool {
        self.is_present() && self.queries.budget.spend(work)
    }

    /// The first `wanted` file below `dir` of which `search` would show a line.
    ///
    /// Only the folders that `enters` accepts are looked at.
    pub fn first_hit(
        &self,
        dir: &Path,
        search: &Search,
        enters: impl Fn(&Path) -> bool,
        wanted: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        // Both are slow to make, and are not needed unless a wanted file turns up.
        let ignored = LazyCell::new(|| self.ignored_below(dir));
        let patterns = LazyCell::new(|| compile_all(&search.patterns));
        self.scan(dir, |folder| {
            enters(folder) && is_searched(search, dir, folder)
        })
        .find(|file| {
            wanted(file)
                && search.admits_file(dir, file)
                && self.may_match(file, &patterns)
                && (search.everywhere || !search.skips(dir, file, &ignored))
        })
    }

    /// Whether a line of `file` may match. If no pattern is known, any line may.
    fn may_match(&self, file: &Path, patterns: &[Regex]) -> bool {
        if patterns.is_empty() {
            return true;
        }
        let Some(content) = self.content(file) else {
            return false;
        };
        let text = String::from_utf8_lossy(&content.bytes);
        let work = Work::Comparisons(text.len() * patterns.len());
        self.queries.budget.spend(work);
        if !content.is_complete() {
            return true;
        }
        text.lines()
            .any(|line| patterns.iter().any(|pattern| pattern.is_match(line)))
    }

    /// The files and folders below `dir` that git ignores.
    pub fn ignored_below(&self, dir: &Path) -> Vec<PathBuf> {
        let Some(repository) = self.repository(dir) else {
            return Vec::new();
        };
        repository
            .unsaved_below(&[dir.to_owned()])
            .unwrap_or_default()
            .into_iter()
            .filter(StatusEntry::is_ignored)
            .map(|entry| entry.path)
            .collect()
    }

    /// The link that `glob` names or passes through.
    pub fn link_in(&self, glob: &PathGlob) -> Option<Link> {
        let mut path = glob.base(&self.project.root, self.home())?.to_owned();
        for name in glob.stem() {
            path.push(name);
            if self.metadata(&path)?.is_symlink() {
                let target = self.canonical(&path);
                return Some(Link { path, target });
            }
        }
        None
    }

    /// Whether any file or folder that exists fits `glob`. This walk has no budget.
    pub fn has_match(&self, glob: &PathGlob) -> bool {
        let Some(base) = glob.base(&self.project.root, self.home()) else {
            return false;
        };
        WalkDir::new(base)
            .into_iter()
            .filter_entry(|entry| self.may_lead_to_match(glob, entry))
            .flatten()
            .any(|entry| glob.matches(&self.place(entry.path())))
    }

    fn may_lead_to_match(&self, glob: &PathGlob, entry: &DirEntry) -> bool {
        if entry.file_name() == ".git" && !glob.to_string().contains(".git") {
            return false;
        }
        let place = self.place(entry.path());
        glob.matches(&place) || glob.reaches_into(&place)
    }
}

fn is_subfolder(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_type().is_dir()
}

/// Whether a search of `root` is taken to go into `folder`.
fn is_searched(search: &Search, root: &Path, folder: &Path) -> bool {
    let name = paths::name(folder);
    if name == ".git" || !search.enters(root, folder) {
        return false;
    }
    // A cache is nearly always ignored, so it is passed over unless the search asks for it.
    search.everywhere
        || !is_cache(Path::new(name))
        || search.inclusions().any(|filter| filter.mentions(name))
}

/// Gives no patterns at all if one of them cannot be read, since that one might match anything.
fn compile_all(patterns: &[String]) -> Vec<Regex> {
    let compiled: Result<Vec<Regex>, _> = patterns.iter().map(|text| Regex::new(text)).collect();
    compiled.unwrap_or_default()
}
