//! Questions for git itself, since no library agrees with git on every repository.
//!
//! A [`Repository`] is the handle on which they are asked. Its questions are grouped by subject:
//! `status` (the work tree and the index), `history` (branches and commits), `stash`, `submodules`,
//! `conflicts`, `hooks`, `hidden` (changes that the status does not show), `sparse`, `diff` (the versions of changed files),
//! `affected` (the files that a git command would change), and `inventory` (for the change journal).
//! All of them go through `command`, which starts git so that it runs nothing on the repository's
//! behalf; `config` finds what must be switched off for that.
//!
//! `../git_answer.rs` tells a failure from a no. `exclude` and `pathspec` start no process.

mod affected;
mod command;
mod config;
mod conflicts;
mod diff;
mod exclude;
mod folders;
mod hidden;
mod history;
mod hooks;
mod inventory;
mod pathspec;
mod repository;
mod sparse;
mod stash;
mod status;
mod submodules;
mod versions;

pub use diff::{ChangedFile, Newer, Source};
pub use exclude::ExcludeFile;
pub use history::{Commits, RewoundChange};
pub use hooks::{HooksFolder, HooksReach};
pub use inventory::{Blob, CommittedChange, RecentCommit, TrackedFile};
pub use pathspec::covers;
pub use repository::Repository;
pub use status::StatusEntry;
