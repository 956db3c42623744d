//! What git commands do to work that may not be saved anywhere else.
//!
//! Git has many spellings for one deed: `checkout -- a`, `restore a` and `reset --hard` all discard changes.
//! `shell/` reduces a command to a [`GitAction`], and the repository is asked later which files that hits.

use std::path::PathBuf;

/// One thing that git does in one repository.
#[derive(Clone, Debug, PartialEq)]
pub struct Git {
    /// Where git runs. Pathspecs are relative to it, and none at all means the whole work tree.
    pub dir: PathBuf,
    pub action: GitAction,
}

/// What a git command does. `pathspecs` are the paths and patterns that it was given.
#[derive(Clone, Debug, PartialEq)]
pub enum GitAction {
    /// Overwrites the work tree's files from `source`, or from the index if there is none.
    Discard {
        pathspecs: Vec<String>,
        source: Option<String>,
        /// The index is overwritten as well.
        staged_too: bool,
        spares: Spared,
    },
    /// Takes changes out of the index, and leaves the work tree.
    Unstage { pathspecs: Vec<String> },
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
    /// Removes tracked files; unless forced, only those that it takes to be committed.
    Remove { pathspecs: Vec<String>, force: bool },
    /// Puts changes aside. The flags are those of `--include-untracked`, `--all` and `--keep-index`.
    Stash {
        pathspecs: Vec<String>,
        untracked: bool,
        ignored: bool,
        keep_index: bool,
    },
    /// Brings back a stash entry. `stash apply` will `keep` the entry, and `stash pop` will not.
    Unstash { entry: String, keep: bool },
    /// Deletes a stash entry, or all of them if `entry` is `None`.
    DropStash { entry: Option<String> },
    /// Stages changes, and new files too if `untracked` is set. With `force`, even ignored ones.
    Add {
        pathspecs: Vec<String>,
        untracked: bool,
        force: bool,
    },
    /// Commits what is staged, with every tracked file if `all`; or else `pathspecs` alone.
    Commit { all: bool, pathspecs: Vec<String> },
    /// Goes to another branch, which is `None` if it cannot be determined.
    Switch { branch: Option<String> },
    /// Deletes branches whether they are merged or not.
    DeleteBranches(Vec<String>),
    /// Removes a work tree whatever it holds.
    RemoveWorktree(PathBuf),
    /// Gives up an operation that has stopped half way, or its current step: `--abort`, `--skip`.
    Abort(Operation),
    /// Checks out only these folders, besides the files directly in the folders above them.
    NarrowCheckout { folders: Vec<String> },
    /// Empties the reflog, and so forgets the commits that only it leads to.
    ExpireReflog,
    /// Deletes the commits that nothing leads to, such as a dropped stash, however new they are.
    Prune,
    /// Updates branches on a remote.
    Push { refspecs: Vec<Refspec> },
}

impl GitAction {
    /// Whether it can destroy work that is saved nowhere else.
    pub fn may_destroy(&self) -> bool {
        match self {
            GitAction::Discard { .. }
            | GitAction::CheckoutEither { .. }
            | GitAction::Clean { .. }
            | GitAction::DropStash { .. }
            | GitAction::DeleteBranches(_)
            | GitAction::RemoveWorktree(_)
            | GitAction::Remove { .. }
            | GitAction::Abort(_)
            | GitAction::NarrowCheckout { .. } => true,
            GitAction::Unstage { .. }
            | GitAction::Stash { .. }
            | GitAction::Unstash { .. }
            | GitAction::Add { .. }
            | GitAction::Commit { .. }
            | GitAction::Switch { .. }
            | GitAction::Push { .. } => false,
            // No snapshot could bring back what these destroy, so they are for `irreversible`.
            GitAction::ExpireReflog | GitAction::Prune => false,
        }
    }
}

/// Something that git does in steps, and that stops at a conflict.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Rebase,
    Merge,
    /// `cherry-pick` or `revert`.
    Pick,
    /// `am`
    Mailbox,
}

impl Operation {
    pub const ALL: [Operation; 4] = [
        Operation::Rebase,
        Operation::Merge,
        Operation::Pick,
        Operation::Mailbox,
    ];
}

/// Files whose content a discard does not lose.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spared {
    Nothing,
    /// Files that are staged and were never committed.
    NewlyAdded,
    /// Conflicts that nobody has resolved by hand, since taking one side is a way to resolve them.
    Conflicts,
}

/// What `git clean` does with ignored files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ignored {
    /// They stay.
    Kept,
    /// They are removed with the untracked ones (`-x`).
    Too,
    /// Only they are removed (`-X`).
    Only,
}

/// What a push does to one branch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refspec {
    /// The branch on the remote, which may hold a `*`. `None` is the current one.
    pub branch: Option<String>,
    pub force: bool,
    pub delete: bool,
}
