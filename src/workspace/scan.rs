//! Looking through folders for the files that a policy is about.

use std::cell::LazyCell;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::WalkDir;

use super::{Workspace, is_cache};
use crate::model::{Search, limits::Work};
use crate::policy::{PathGlob, Place};
use crate::util::paths;

impl Workspace {
    pub fn place<'a>(&'a self, path: &'a Path) -> Place<'a> {
        Place {
            absolute: path,
            relative: self.project.relative(path),
            home: self.home(),
        }
    }

    /// With every link resolved, if it exists.
    pub fn canonical(&self, path: &Path) -> PathBuf {
        self.present
            .then(|| fs::canonicalize(path).ok())
            .flatten()
            .unwrap_or_else(|| path.to_owned())
    }

    /// The files below `dir`, in the folders that `enters` accepts.
    pub fn scan(
        &self,
        dir: &Path,
        enters: impl Fn(&Path) -> bool,
    ) -> impl Iterator<Item = PathBuf> {
        let walk = WalkDir::new(dir).into_iter();
        let entered = walk.filter_entry(move |it| {
            it.depth() == 0 || !it.file_type().is_dir() || enters(it.path())
        });
        entered
            .take_while(|_| self.may_visit())
            .flatten()
            .filter(|entry| !entry.file_type().is_dir())
            .map(walkdir::DirEntry::into_path)
    }

    /// The first `wanted` file below `dir` of which `search` would show a line.
    pub fn first_hit(
        &self,
        dir: &Path,
        search: &Search,
        enters: impl Fn(&Path) -> bool,
        wanted: impl Fn(&Path) -> bool,
    ) -> Option<PathBuf> {
        let ignored = LazyCell::new(|| self.ignored_below(dir));
        let is_left_out = |folder: &Path| {
            let name = paths::name(folder);
            let is_named = || search.inclusions().any(|filter| filter.mentions(name));
            !search.enters(dir, folder)
                || name == ".git"
                || !search.everywhere && is_cache(Path::new(name)) && !is_named()
        };
        let patterns = LazyCell::new(|| {
            search
                .patterns
                .iter()
                .map(|it| Regex::new(it).ok())
                .collect::<Option<Vec<_>>>()
        });
        let has_hit = |file: &Path| match patterns.as_deref() {
            None | Some([]) => true,
            Some(patterns) => self.content(file).is_some_and(|content| {
                let text = String::from_utf8_lossy(&content.bytes);
                self.queries
                    .budget
                    .spend(Work::Comparisons(text.len() * patterns.len()));
                !content.is_complete()
                    || text
                        .lines()
                        .any(|line| patterns.iter().any(|it| it.is_match(line)))
            }),
        };
        self.scan(dir, |folder| enters(folder) && !is_left_out(folder))
            .find(|file| {
                wanted(file)
                    && search.admits_file(dir, file)
                    && has_hit(file)
                    && (search.everywhere || !search.skips(dir, file, &ignored))
            })
    }

    /// The files and folders below `dir` that git ignores.
    pub fn ignored_below(&self, dir: &Path) -> Vec<PathBuf> {
        let unsaved = self
            .repository(dir)
            .and_then(|git| git.unsaved_below(&[dir.to_owned()]));
        let ignored = unsaved
            .into_iter()
            .flatten()
            .filter(|entry| entry.index == b'!');
        ignored.map(|entry| entry.path).collect()
    }

    /// The link that `glob` names or passes through, and where it leads.
    pub fn link_in(&self, glob: &PathGlob) -> Option<(PathBuf, PathBuf)> {
        let mut path = glob.base(&self.project.root, self.home())?.to_owned();
        for name in glob.stem() {
            path.push(name);
            if self.metadata(&path)?.is_symlink() {
                let real = self.canonical(&path);
                return Some((path, real));
            }
        }
        None
    }

    /// Whether any file or folder that exists fits `glob`.
    pub fn has_match(&self, glob: &PathGlob) -> bool {
        let Some(base) = glob.base(&self.project.root, self.home()) else {
            return false;
        };
        let fits = |path: &Path| glob.matches(&self.place(path));
        let walk = WalkDir::new(base).into_iter().filter_entry(|entry| {
            let is_history = entry.file_name() == ".git" && !glob.to_string().contains(".git");
            !is_history && (fits(entry.path()) || glob.reaches_into(&self.place(entry.path())))
        });
        walk.flatten().any(|entry| fits(entry.path()))
    }
}
