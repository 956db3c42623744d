//! Facts from the disk and from git, fetched only when someone asks.
//!
//! [`Workspace`] is this machine as seen from one [`Project`]. It is defined in `machine`, and other
//! files add a group of methods each: `walks` looks through folders, `members` finds the files that a
//! pattern stands for, `format` tells what a file holds, and `documents` keeps text for the agent.
//! [`Repository`] puts questions to git.
//!
//! A hook must answer quickly, so slow answers are kept for the length of one event (`query_cache`),
//! and all walks share one allowance of work (`budget`).

mod budget;
mod content;
mod disk;
mod disposable;
mod documents;
pub mod files;
mod find;
pub mod format;
mod git;
mod git_answer;
pub mod keep;
mod letter_case;
mod machine;
mod members;
pub mod pdf;
mod pipes;
mod process;
mod project;
mod query_cache;
mod refs;
mod roots;
pub mod trust;
pub mod user;
mod walks;

pub use content::Content;
pub use disposable::{is_cache, is_generated};
pub use git::{
    Blob, ChangedFile, Commits, CommittedChange, ExcludeFile, HooksFolder, HooksReach, Newer,
    RecentCommit, Repository, RewoundChange, Source, StatusEntry, TrackedFile, covers,
};
pub use keep::Keep;
pub use machine::{Workspace, Zone};
pub use project::Project;
pub use walks::Link;
