//! Other folders that count as the project: `files.roots`, and those added in the host's settings.
//!
//! A repository may have named them, so none may be the home directory, lie above it, or belong to the
//! system. Only those that the user's own policy or the local one names are checkpointed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::project::Project;
use super::refs;
use crate::model::Capabilities;
use crate::policy::Policy;
use crate::util::{Platform, paths};

/// Each part is set once, by the first event that a workspace is used for.
#[derive(Default)]
pub struct Roots {
    of_policy: OnceCell<Vec<PathBuf>>,
    host: OnceCell<&'static Capabilities>,
    /// The host's settings are read only once a path turns out to be outside.
    of_host: OnceCell<Vec<PathBuf>>,
}

/// What it takes to tell which folder a root is.
#[derive(Clone, Copy)]
pub struct Base<'a> {
    pub project: &'a Project,
    pub home: Option<&'a Path>,
    pub platform: Platform,
}

impl Roots {
    pub fn adopt_policy(&self, policy: &Policy, base: Base) {
        self.of_policy
            .get_or_init(|| base.locate_all(&policy.files.roots));
        let project = base.project;
        let checkpointed = base.locate_all(&policy.files.own_roots);
        let existing = checkpointed.iter().filter(|root| root.is_dir());
        let tops = existing.map(|root| refs::work_tree(root).unwrap_or(root));
        let apart =
            tops.filter(|top| !project.root.starts_with(top) && project.relative(top).is_none());
        project.add_trees(apart.map(Path::to_owned).collect());
    }

    pub fn adopt_host(&self, host: &'static Capabilities) {
        self.host.get_or_init(|| host);
    }

    pub fn contain(&self, path: &Path, base: Base) -> bool {
        let holds_path = |roots: &Vec<PathBuf>| roots.iter().any(|root| path.starts_with(root));
        if self.of_policy.get().is_some_and(holds_path) {
            return true;
        }
        let Some(host) = self.host.get() else {
            return false;
        };
        holds_path(
            self.of_host.get_or_init(|| {
                base.locate_all(&(host.folders)(&base.project.root, base.home).added)
            }),
        )
    }
}

impl Base<'_> {
    /// The folder that a policy or a setting names, or `None` if it may not count as the project.
    pub fn locate(self, written: &str) -> Option<PathBuf> {
        let path = match Path::new(written).strip_prefix("~") {
            Ok(inside) => self.home?.join(inside),
            Err(_) => self.project.root.join(written),
        };
        let root = dunce::canonicalize(&path).unwrap_or_else(|_| paths::normalize(&path));
        let holds_home = self.home.is_some_and(|home| home.starts_with(&root));
        (!holds_home && !self.platform.is_system_tree(&root)).then_some(root)
    }

    fn locate_all(self, written: &[String]) -> Vec<PathBuf> {
        written
            .iter()
            .filter_map(|root| self.locate(root))
            .collect()
    }
}
