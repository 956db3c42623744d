//! The catalog: the only place that knows any program's name, subcommands or options.
//!
//! It holds two kinds of rows, all constants, so nothing is built when toolrail starts.
//!
//! - A `Program` (`row.rs`) says what a program does to files and hosts. It is found by name, and a
//!   program without one is opaque. An ordinary program's row is data (`behavior.rs`) with an
//!   example. An intricate one's names a function that reads its `Invocation`. Each family of
//!   programs has a file with a `PROGRAMS` table, and `families.rs` lists those.
//! - A [`Pattern`](super::pattern::Pattern) picks out one way of calling a program. Tables of them
//!   say which commands are irreversible, publish, print credentials or reformat files, and which have a
//!   [`Role`](crate::model::Role) (`roles/`). Rules ask `run.has_role(…)`, and never for a name.
//!
//! PowerShell's cmdlets take their arguments in another way, and have rows of their own in `cmdlets/`.
//!
//! [`invoke()`] applies them to one command, and then what the policy declares (`declared.rs`).

mod archives;
mod behavior;
mod builtins;
pub mod cmdlets;
mod command_table;
mod copying;
mod credential_stores;
pub mod credentials;
mod databases;
mod declared;
mod diffs;
mod families;
mod files;
mod find;
mod formatters;
mod formatting_tasks;
pub mod git;
mod grep;
mod inline;
mod installers;
mod interpreters;
mod invocation;
mod invoke;
mod irreversible;
mod launchers;
mod machine;
mod name_filter;
mod network;
mod packages;
mod publishing;
mod regex_syntax;
mod remote;
pub mod roles;
mod row;
mod script_text;
mod scripts;
pub mod search_filters;
mod spelling;
mod system;
pub mod testing;
#[cfg(test)]
mod tests;
pub mod toolchain;
mod unlisted;
mod viewers;
pub mod windows;
mod wrappers;

pub use builtins::{file_test, fits};
pub use diffs::edit_file;
pub use inline::read_inline_code;
pub use installers::tool_installed_from;
pub use invoke::{invoke, read_as};
