//! What git commands do to work that may not be saved anywhere else.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct Git {
    /// Where git runs. Pathspecs are relative to it, and none at all means the whole work tree.
    pub dir: PathBuf,
    pub action: GitAction,
}

#[derive(Clone, Debug, PartialEq)]
pub enum GitAction {
    /// Overwrites the work tree's files from `source`, or from the index if there is none.
    Discard {
        pathspecs: Vec<String>,
        source: Option<String>,
        staged_too: bool,
        spares: Spared,
    },
    /// Takes changes out of the index, and leaves the work tree.
    Unstage {
        pathspecs: Vec<String>,
    },
    /// `checkout NAME`, where only git can tell a revision from a path.
    CheckoutEither {
        name: String,
        pathspecs: Vec<String>,
    },
    /// Removes untracked files. `options` are those that choose which.
    Clean {
        options: Vec<String>,
        pathspecs: Vec<String>,
        ignored: Ignored,
    },
    /// Removes tracked files; unless forced, only those that are committed.
    Remove {
        pathspecs: Vec<String>,
        force: bool,
    },
    Stash {
        pathspecs: Vec<String>,
        untracked: bool,
        ignored: bool,
        keep_index: bool,
    },
    /// `stash pop` or `stash apply`.
    Unstash {
        entry: String,
        keep: bool,
    },
    /// `None` drops them all.
    DropStash {
        entry: Option<String>,
    },
    Add {
        pathspecs: Vec<String>,
        untracked: bool,
    },
    /// Commits what is staged, with every tracked file if `all`; or else `pathspecs` alone.
    Commit {
        all: bool,
        pathspecs: Vec<String>,
    },
    Switch {
        branch: Option<String>,
    },
    /// Deletes branches whether they are merged or not.
    DeleteBranches(Vec<String>),
    /// Removes a work tree whatever it holds.
    RemoveWorktree(PathBuf),
    Push {
        refspecs: Vec<Refspec>,
    },
}

impl GitAction {
    pub fn may_destroy(&self) -> bool {
        use GitAction::{Add, Commit, Push, Remove, Stash, Switch, Unstage, Unstash};
        !matches!(
            self,
            Add { .. }
                | Commit { .. }
                | Push { .. }
                | Remove { force: false, .. }
                | Stash { .. }
                | Switch { .. }
                | Unstage { .. }
                | Unstash { .. }
        )
    }
}

/// Files whose content a discard does not lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spared {
    Nothing,
    NewlyAdded,
    /// Taking one side is how a conflict is resolved.
    Conflicts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    Kept,
    Too,
    Only,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refspec {
    /// The branch on the remote, which may hold a `*`. `None` is the current one.
    pub branch: Option<String>,
    pub force: bool,
    pub delete: bool,
}
