//! Which folder is the project, and which paths lie in it.
//!
//! A git repository may have several work trees: the main one, and those linked to it by
//! `git worktree add`. All of them count as one [`Project`].

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::refs;
use crate::policy::FILE_NAMES;
use crate::util::{Platform, paths};

/// The folders in which an agent is meant to work.
pub struct Project {
    /// The work tree in which the host started.
    pub root: PathBuf,
    /// The main work tree. It is `root`, unless that is a linked one.
    pub main: PathBuf,
    linked: OnceCell<Vec<PathBuf>>,
    added: OnceCell<Vec<PathBuf>>,
}

impl Project {
    /// The project at [`Project::marked_root`], or at `start` itself if nothing marks one.
    pub fn find(start: &Path) -> Project {
        // A host that runs in Git Bash may report `/c/app`.
        let start = &*Platform::HOST.parse(start, Path::new(""));
        let start = dunce::canonicalize(start).unwrap_or_else(|_| paths::normalize(start));
        let root = Project::marked_root(&start).unwrap_or(&start).to_owned();
        let main = refs::main_work_tree(&root).unwrap_or_else(|| root.clone());
        Project {
            root,
            main,
            linked: OnceCell::new(),
            added: OnceCell::new(),
        }
    }

    /// A project of which only the name is known.
    pub(super) fn without_disk(root: &Path) -> Project {
        Project {
            root: root.to_owned(),
            main: root.to_owned(),
            linked: OnceCell::from(Vec::new()),
            added: OnceCell::new(),
        }
    }

    /// The top of the git work tree that holds `dir`, else the nearest folder with a policy.
    pub fn marked_root(dir: &Path) -> Option<&Path> {
        refs::work_tree(dir).or_else(|| dir.ancestors().find(|folder| has_policy(folder)))
    }

    /// The tops of the work trees that are linked to the main one.
    pub fn linked_work_trees(&self) -> &[PathBuf] {
        self.linked
            .get_or_init(|| refs::linked_work_trees(&self.main))
    }

    /// The tops of other folders that the journal covers as it does the project's own work trees.
    pub fn added_trees(&self) -> &[PathBuf] {
        self.added.get().map_or(&[], Vec::as_slice)
    }

    pub(super) fn add_trees(&self, tops: Vec<PathBuf>) {
        self.added.get_or_init(|| tops);
    }

    /// The top of each work tree, once, starting with `root`.
    pub fn work_trees(&self) -> impl Iterator<Item = &PathBuf> {
        let others = self
            .linked_work_trees()
            .iter()
            .chain([&self.main])
            .chain(self.added_trees());
        [&self.root]
            .into_iter()
            .chain(others.filter(|top| **top != self.root))
    }

    /// The top of the innermost work tree that holds `path`.
    pub fn work_tree_of(&self, path: &Path) -> Option<&Path> {
        let around = self.work_trees().filter(|top| path.starts_with(top));
        around
            .max_by_key(|top| top.as_os_str().len())
            .map(PathBuf::as_path)
    }

    /// Like [`Project::relative`], but also for a path in one of the added trees.
    pub fn relative_in_any_tree<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        path.strip_prefix(self.work_tree_of(path)?).ok()
    }

    /// `path` from the top of the innermost work tree that holds it, or `None` outside the project.
    pub fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        self.linked_work_trees()
            .iter()
            .chain([&self.root, &self.main])
            .filter_map(|top| path.strip_prefix(top).ok())
            .min_by_key(|inside| inside.as_os_str().len())
    }
}

fn has_policy(dir: &Path) -> bool {
    FILE_NAMES.iter().any(|name| dir.join(name).exists())
}
