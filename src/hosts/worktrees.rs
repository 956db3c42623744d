//! Finds linked git work trees in which a host would run without our hooks.
//!
//! Personal settings are not committed, so `git worktree add` does not copy them. Some hosts look in
//! the main checkout all the same. The others say what they need in [`Host::worktree_remedy`].

use std::path::{Path, PathBuf};

use super::host::Host;
use super::site::Site;
use super::wiring::{self, Wiring};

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
        .any(|file| wiring::is_per_user(file) && main.has_entries(wiring, file));
    if is_wired_everywhere {
        return Vec::new();
    }

    let mut unguarded = Vec::new();
    for tree in linked {
        let is_meant_to_be_guarded = is_wired(wiring, main.project) || is_wired(wiring, tree);
        if is_meant_to_be_guarded && let Some(remedy) = host.worktree_remedy(main.project, tree) {
            unguarded.push(UnguardedWorktree {
                path: tree.clone(),
                message: format!(
                    "{} runs no hooks in the linked worktree {}; {remedy}",
                    wiring.title,
                    tree.display()
                ),
            });
        }
    }
    unguarded
}

/// Whether this checkout's own settings file holds our entries.
pub(super) fn is_wired(wiring: &Wiring, checkout: &Path) -> bool {
    let site = Site {
        project: checkout,
        home: None,
    };
    site.has_entries(wiring, wiring.file)
}
