//! The targets of a Makefile.
//!
//! `file.rs` takes a Makefile apart, `variables.rs` expands its text, and `command.rs` goes through the
//! targets that a command names. Pattern rules and most of make's functions are not followed.

mod command;
mod conditions;
mod file;
mod variables;

pub use command::read;
