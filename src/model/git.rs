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
    /// `rm --force` of tracked files.
    Remove {
        pathspecs: Vec<String>,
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
    /// No refspec means the current branch.
    Push {
        remote: Option<String>,
        refspecs: Vec<Refspec>,
    },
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
