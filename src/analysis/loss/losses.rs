//! The kinds of thing that a call can lose.

use std::path::PathBuf;

use crate::workspace::{Commits, RewoundChange};

/// All that a call would destroy.
#[derive(Debug, Default)]
pub struct Losses {
    /// The files whose content is saved nowhere else, sorted by path.
    pub files: Vec<Loss>,
    /// The stash entries and branches that would be dropped with their commits.
    pub commits: Vec<Kept>,
    /// Changes that a reset takes off their only branch.
    pub rewound: Vec<RewoundChange>,
    /// Files that look unsaved and are overwritten, but hold only what a merge has left in them.
    pub left_by_merge: Vec<PathBuf>,
    /// Every path that is removed or replaced, whether it matters or not. A folder stands for all in it.
    pub doomed: Vec<PathBuf>,
}

/// A file whose content would be gone.
#[derive(Clone, Debug)]
pub struct Loss {
    pub path: PathBuf,
    pub status: VcsStatus,
    /// It is overwritten rather than deleted.
    pub replaced: bool,
    /// An earlier step on the line has copied it.
    pub copied: bool,
}

impl Loss {
    /// A file that is simply gone: nothing takes its place, and there is no copy.
    pub(super) fn outright(path: PathBuf, status: VcsStatus) -> Loss {
        Loss {
            path,
            status,
            replaced: false,
            copied: false,
        }
    }
}

/// Why version control could not bring a file back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VcsStatus {
    /// It is tracked, and modified or staged.
    Modified,
    Untracked,
    Ignored,
    /// It is not ignored, but is named like build output or a log.
    Generated,
    /// The project has no git, or git cannot be asked.
    Unversioned,
    /// It is a `.git` folder, or a part of one that holds commits.
    History,
    /// It lies outside the project.
    Outside,
}

/// Commits that only a stash entry or a branch keeps.
#[derive(Clone, Debug)]
pub struct Kept {
    /// The top of the work tree.
    pub repository: PathBuf,
    /// `stash@{0}`, or the branch.
    pub name: String,
    pub commits: Commits,
}

impl Kept {
    pub fn is_stash(&self) -> bool {
        self.name.starts_with("stash@{")
    }
}
