//! Finds, below some paths, the files that no commit holds and no tool can make again.
//!
//! Inside a repository, git is asked which files are unsaved. Elsewhere every file is, so the folder
//! is walked. Caches and temporary directories are passed over.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::losses::VcsStatus;
use crate::model::FileKind;
use crate::util::paths;
use crate::workspace::keep::MAX_FILES;
use crate::workspace::{Repository, StatusEntry, Workspace, Zone, is_cache, is_generated};

const SYSTEM_CACHES: &[&str] = &["/var/cache", "/var/lib/apt/lists"];

/// What in a `.git` folder holds commits, or keeps them alive.
#[rustfmt::skip]
const HISTORY_NAMES: &[&str] = &[
    "objects", "refs", "packed-refs", "reftable", "HEAD", "logs", "modules",
];
/// References that are only copies of others.
const COPIED_REFERENCES: &[&str] = &["refs/remotes", "refs/original"];

/// A file, or a `.git` folder, that could not be brought back.
pub struct UnsavedFile {
    pub path: PathBuf,
    pub status: VcsStatus,
}

/// The unsaved files at or below `roots`.
pub fn unsaved_files(workspace: &Workspace, roots: &BTreeSet<PathBuf>) -> Vec<UnsavedFile> {
    let mut survey = Survey {
        workspace,
        found: Vec::new(),
        for_git: BTreeMap::new(),
        latest_folder: None,
    };
    // The roots are sorted, so those in a folder come right after it.
    let mut outer: Option<&Path> = None;
    for root in roots {
        if outer.is_some_and(|outer| root.starts_with(outer)) {
            continue;
        }
        outer = Some(root);
        survey.add_root(root);
    }
    for (top, paths) in std::mem::take(&mut survey.for_git) {
        survey.ask_git(&Repository::new(top, workspace), &paths);
    }
    survey.found
}

struct Survey<'w> {
    workspace: &'w Workspace,
    found: Vec<UnsavedFile>,
    /// The roots that git will be asked about, by the top of their work tree.
    for_git: BTreeMap<PathBuf, Vec<PathBuf>>,
    /// A glob gives many roots in one folder, whose work tree is looked for only once.
    latest_folder: Option<Folder>,
}

struct Folder {
    path: PathBuf,
    work_tree: Option<PathBuf>,
}

impl Survey<'_> {
    fn add(&mut self, path: PathBuf, status: VcsStatus) {
        self.found.push(UnsavedFile { path, status });
    }

    fn add_root(&mut self, root: &Path) {
        let project = &self.workspace.project.root;
        let zone = self.workspace.zone(root);
        // A folder above the project takes the project with it, even if it is a temporary one.
        if zone != Zone::Project && project.starts_with(root) {
            self.add_whole(project, VcsStatus::Unversioned);
        }
        if self.is_cache(root) {
            return;
        }
        match zone {
            Zone::Temporary => {}
            Zone::Outside => self.walk(root, VcsStatus::Outside),
            Zone::Project => self.add_root_in_project(root),
        }
    }

    fn add_root_in_project(&mut self, root: &Path) {
        if let Some(git_dir) = root.ancestors().find(|dir| dir.ends_with(".git")) {
            if holds_history(root, git_dir) {
                self.add(root.to_owned(), VcsStatus::History);
            }
            return;
        }
        if self.is_repository(root) {
            self.add_whole(root, VcsStatus::Unversioned);
            return;
        }
        match root.parent().and_then(|dir| self.work_tree_of(dir)) {
            Some(top) => self.for_git.entry(top).or_default().push(root.to_owned()),
            None => self.walk(root, VcsStatus::Unversioned),
        }
    }

    fn work_tree_of(&mut self, dir: &Path) -> Option<PathBuf> {
        self.latest_folder.take_if(|folder| folder.path != dir);
        let folder = self.latest_folder.get_or_insert_with(|| Folder {
            path: dir.to_owned(),
            work_tree: self.workspace.repository(dir).map(|it| it.top),
        });
        folder.work_tree.clone()
    }

    /// Adds all that is at `path`. Its files have the given status, unless it is a repository itself.
    fn add_whole(&mut self, path: &Path, status: VcsStatus) {
        if !self.is_repository(path) {
            self.walk(path, status);
            return;
        }
        let repository = Repository::new(path.to_owned(), self.workspace);
        let git_dir = path.join(".git");
        // Another repository's history is no loss if it can be cloned again.
        let is_project = path == self.workspace.project.main;
        if git_dir.is_dir() && (is_project || !repository.is_all_pushed()) {
            self.add(git_dir, VcsStatus::History);
        }
        self.ask_git(&repository, &[path.to_owned()]);
    }

    /// Adds what git says is unsaved below `roots`, which are sorted, and of which none holds another.
    fn ask_git(&mut self, repository: &Repository, roots: &[PathBuf]) {
        let Some(entries) = repository.unsaved_below(roots) else {
            for root in roots {
                self.walk(root, VcsStatus::Unversioned);
            }
            return;
        };
        for entry in entries {
            let status = self.status_of(&entry);
            // An entry may lie at or below one of the roots, or be an ignored folder above several.
            let (before, after) = roots.split_at(roots.partition_point(|root| *root <= entry.path));
            if before
                .last()
                .is_some_and(|root| entry.path.starts_with(root))
            {
                self.add_unless_disposable(&entry.path, status);
            }
            for root in after
                .iter()
                .take_while(|root| root.starts_with(&entry.path))
            {
                self.add_unless_disposable(root, status);
            }
        }
    }

    fn status_of(&self, entry: &StatusEntry) -> VcsStatus {
        if entry.is_tracked() {
            VcsStatus::Modified
        } else if entry.is_ignored() {
            VcsStatus::Ignored
        } else if self.is_generated(&entry.path) {
            VcsStatus::Generated
        } else {
            VcsStatus::Untracked
        }
    }

    fn add_unless_disposable(&mut self, path: &Path, status: VcsStatus) {
        if !self.is_disposable(path, status) {
            self.add_whole(path, status);
        }
    }

    /// Adds the files below `root`, but no more than it takes to know that a snapshot cannot hold them.
    fn walk(&mut self, root: &Path, status: VcsStatus) {
        let mut walk = WalkDir::new(root).follow_root_links(false).into_iter();
        let mut count = 0;
        while count <= MAX_FILES {
            let Some(entry) = walk.next() else { break };
            let Ok(entry) = entry else { continue };
            if self.is_nested_repository(&entry, status) {
                self.add_whole(entry.path(), status);
                walk.skip_current_dir();
            } else if self.is_passed_over(&entry, status) {
                if entry.file_type().is_dir() {
                    walk.skip_current_dir();
                }
            } else if has_content(&entry) {
                self.add_walked_file(entry.into_path(), status);
                count += 1;
            }
        }
    }

    /// Outside the project, a repository is a folder like any other.
    fn is_nested_repository(&self, entry: &DirEntry, status: VcsStatus) -> bool {
        entry.depth() > 0
            && entry.file_type().is_dir()
            && status != VcsStatus::Outside
            && self.is_repository(entry.path())
    }

    fn is_passed_over(&self, entry: &DirEntry, status: VcsStatus) -> bool {
        let is_git_dir = entry.file_type().is_dir() && entry.file_name() == ".git";
        if is_git_dir && status != VcsStatus::Outside {
            return true;
        }
        entry.depth() > 0 && self.is_disposable(entry.path(), status)
    }

    fn add_walked_file(&mut self, path: PathBuf, status: VcsStatus) {
        if status == VcsStatus::Unversioned && self.is_generated(&path) {
            self.add(path, VcsStatus::Generated);
        } else {
            self.add(path, status);
        }
    }

    /// Whether it is certain that a tool can make the file or folder again.
    fn is_disposable(&self, path: &Path, status: VcsStatus) -> bool {
        match status {
            VcsStatus::Modified => false,
            VcsStatus::Ignored => {
                // A log is generated too, but running the program again does not bring it back.
                let is_log = path.extension() == Some(OsStr::new("log"));
                self.is_cache(path)
                    || (self.is_generated(path) && !is_log)
                    || path.join("CACHEDIR.TAG").exists()
            }
            _ => self.is_cache(path),
        }
    }

    fn is_cache(&self, path: &Path) -> bool {
        let relative = self
            .workspace
            .project
            .relative(path)
            .or_else(|| path.strip_prefix(self.workspace.home()?).ok())
            .unwrap_or(path);
        is_cache(relative) || SYSTEM_CACHES.iter().any(|cache| path.starts_with(cache))
    }

    fn is_generated(&self, path: &Path) -> bool {
        let relative = self.workspace.project.relative_in_any_tree(path);
        relative.is_some_and(is_generated)
    }

    fn is_repository(&self, dir: &Path) -> bool {
        self.workspace.kind(dir) == Some(FileKind::Directory)
            && self.workspace.kind(&dir.join(".git")).is_some()
    }
}

/// Whether it is a link, or a file that is not empty.
fn has_content(entry: &DirEntry) -> bool {
    entry.file_type().is_symlink()
        || entry
            .metadata()
            .is_ok_and(|metadata| metadata.is_file() && metadata.len() > 0)
}

/// Whether `path`, at or below `git_dir`, holds commits. Locks, hooks and a merge's leftovers do not.
fn holds_history(path: &Path, git_dir: &Path) -> bool {
    let inside = path.strip_prefix(git_dir).unwrap_or(path);
    let is_copy = COPIED_REFERENCES
        .iter()
        .any(|refs| inside.starts_with(refs));
    if is_copy || paths::name(path).ends_with(".lock") {
        return false;
    }
    let first_name = inside.iter().next().and_then(OsStr::to_str);
    first_name.is_none_or(|name| HISTORY_NAMES.contains(&name))
}
