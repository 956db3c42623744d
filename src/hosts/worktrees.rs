//! Linked git work trees in which a host would run without our hooks.

use std::path::{Path, PathBuf};

use super::wiring::{self, Site, Wiring};
use super::{Host, entries};

/// A linked work tree that is unguarded although the project is wired.
pub struct UnguardedWorktree {
    pub path: PathBuf,
    /// What is wrong and how to mend it, for the user.
    pub message: String,
}

/// Those of the `linked` work trees of the `main` checkout in which `host` finds no hooks.
pub fn unguarded(host: &dyn Host, main: &Site, linked: &[PathBuf]) -> Vec<UnguardedWorktree> {
    let wiring = host.wiring();
    let is_wired_everywhere = wiring
        .files()
        .any(|file| wiring::is_per_user(file) && !entries(&main.read(wiring, file)).is_empty());
    if is_wired_everywhere {
        return Vec::new();
    }
    linked
        .iter()
        .filter(|tree| is_wired(wiring, main.project) || is_wired(wiring, tree))
        .filter_map(|tree| {
            let remedy = host.worktree_remedy(main.project, tree)?;
            Some(UnguardedWorktree {
                path: tree.clone(),
                message: format!(
                    "{} runs no hooks in the linked worktree {}; {remedy}",
                    wiring.title,
                    tree.display()
                ),
            })
        })
        .collect()
}

/// Whether this checkout's own settings file holds our entries.
pub(super) fn is_wired(wiring: &Wiring, checkout: &Path) -> bool {
    let site = Site {
        project: checkout,
        home: None,
    };
    !entries(&site.read(wiring, wiring.file)).is_empty()
}
