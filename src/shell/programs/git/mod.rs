//! git. Start at `command.rs`, which hands each subcommand to the function that reads it.
//!
//! To teach toolrail a subcommand that only looks, add it to the list in `queries.rs`. Examples of
//! each subcommand are in `tests.rs`.

mod action;
mod aliases;
mod branches;
mod command;
mod discard;
mod files;
mod hooks;
mod queries;
mod references;
mod remotes;
mod reversal;
mod staging;
mod stash;
mod submodules;
#[cfg(test)]
mod tests;

pub use action::emit;
pub use hooks::{HookEvidence, hook_evidence};
pub use queries::files_in_status;
pub use reversal::read_reversal;

use super::row::Program;

pub const PROGRAMS: &[Program] = &[Program::opaque(&["git"]).code(command::git).example(
    "git -C src mv x.py z.py",
    &["create src/z.py", "move src/x.py to src/z.py"],
)];
