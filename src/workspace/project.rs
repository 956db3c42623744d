//! Which folder is the project, and which paths lie in it.

use std::cell::OnceCell;
use std::fs;
use std::path::{Path, PathBuf};

use super::refs;
use crate::policy::FILE_NAMES;
use crate::util::paths;

pub struct Project {
    /// The work tree in which the host started.
    pub root: PathBuf,
    /// The main work tree, which names the project that linked ones share.
    pub main: PathBuf,
    work_trees: OnceCell<Vec<PathBuf>>,
}

impl Project {
    /// The git root at `start`, else the nearest folder with a policy, else `start` itself.
    pub fn find(start: &Path) -> Project {
        let start = fs::canonicalize(start).unwrap_or_else(|_| paths::normalize(start));
        let root = Project::marked_root(&start).unwrap_or(&start).to_owned();
        let main = refs::main_work_tree(&root).unwrap_or_else(|| root.clone());
        Project {
            root,
            main,
            work_trees: OnceCell::new(),
        }
    }

    /// The git root at `dir`, else the nearest folder with a policy.
    pub fn marked_root(dir: &Path) -> Option<&Path> {
        refs::work_tree(dir).or_else(|| {
            dir.ancestors()
                .find(|dir| FILE_NAMES.iter().any(|name| dir.join(name).exists()))
        })
    }

    pub fn linked_work_trees(&self) -> &[PathBuf] {
        self.work_trees
            .get_or_init(|| refs::linked_work_trees(&self.main))
    }

    pub(super) fn without_disk(root: &Path) -> Project {
        Project {
            root: root.to_owned(),
            main: root.to_owned(),
            work_trees: OnceCell::from(Vec::new()),
        }
    }

    /// `path` from the top of the innermost work tree of ours that holds it.
    pub fn relative<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let linked = self.linked_work_trees();
        let tops = linked.iter().chain([&self.root, &self.main]);
        tops.filter_map(|top| path.strip_prefix(top).ok())
            .min_by_key(|inside| inside.as_os_str().len())
    }
}
