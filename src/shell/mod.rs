//! Turns a call into effects. Commands are read, never run, and the disk is only looked at.

mod args;
mod braces;
mod disk;
mod grammars;
mod interpreter;
mod options;
mod parser;
mod pattern;
mod programs;
mod redact;
mod scope;
mod syntax;
#[cfg(test)]
pub mod tests;
mod tools;
mod value;
mod written;

pub use disk::Disk;
pub use programs::git::{HookEvidence, hook_evidence};
pub use programs::roles::{
    PackageScript, files_given_to_formatter, makes_pretend, plain_run, transfers,
};
pub use programs::testing::{
    OutputFilters, Runner, Selection, Summary, plainest_spelling, runner_of,
};
pub use programs::tool_installed_from;
pub use programs::toolchain::{PackageManager, ProjectFiles, Toolchain};
pub use redact::{redact, redact_message, redacted_excerpt};
pub use tools::{effects, effects_of_command, read_with_scripts};
