//! Other folders that count as the project: `files.roots`, and those added in the host's settings.
//!
//! A repository may have named them, so none may be the home directory, lie above it, or belong to the
//! system. Only those that the user's own policy or the local one names are checkpointed.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use super::machine::Workspace;
use super::refs;
use crate::model::{Capabilities, FileKind};
use crate::policy::Policy;
use crate::util::paths;

#[derive(Default)]
pub struct Roots {
    of_policy: OnceCell<Vec<PathBuf>>,
    host: OnceCell<&'static Capabilities>,
    /// The host's settings are read only once a path turns out to be outside.
    of_host: OnceCell<Vec<PathBuf>>,
}

impl Workspace {
    /// Makes the policy's roots count. Only the first call has any effect.
    pub fn adopt_roots(&self, policy: &Policy) {
        self.roots
            .of_policy
            .get_or_init(|| self.fit_roots(&policy.files.roots));
        let checkpointed = self.fit_roots(&policy.files.own_roots);
        let existing = checkpointed
            .iter()
            .filter(|root| self.kind(root) == Some(FileKind::Directory));
        let tops = existing.map(|root| refs::work_tree(root).unwrap_or(root));
        let apart = tops.filter(|top| {
            !self.project.root.starts_with(top) && self.project.relative(top).is_none()
        });
        self.project.add_trees(apart.map(Path::to_owned).collect());
    }

    /// Makes the folders count that this host's settings add.
    pub fn adopt_folders_of(&self, host: &'static Capabilities) {
        self.roots.host.get_or_init(|| host);
    }

    /// The folder that a policy or a setting names, or `None` if it may not count as the project.
    pub fn fit_root(&self, written: &str) -> Option<PathBuf> {
        let path = match Path::new(written).strip_prefix("~") {
            Ok(inside) => self.home()?.join(inside),
            Err(_) => self.project.root.join(written),
        };
        let root = self.canonical(&paths::normalize(&path));
        let holds_home = self.home().is_some_and(|home| home.starts_with(&root));
        (!holds_home && !self.platform().is_system_tree(&root)).then_some(root)
    }

    fn fit_roots(&self, written: &[String]) -> Vec<PathBuf> {
        written
            .iter()
            .filter_map(|root| self.fit_root(root))
            .collect()
    }

    pub(super) fn is_in_policys_root(&self, path: &Path) -> bool {
        let mut roots = self.roots.of_policy.get().into_iter().flatten();
        roots.any(|root| path.starts_with(root))
    }

    pub(super) fn is_in_hosts_root(&self, path: &Path) -> bool {
        let Some(host) = self.roots.host.get() else {
            return false;
        };
        let roots = self.roots.of_host.get_or_init(|| {
            if !self.is_present() {
                return Vec::new();
            }
            self.fit_roots(&(host.folders)(&self.project.root, self.home()).added)
        });
        roots.iter().any(|root| path.starts_with(root))
    }
}
