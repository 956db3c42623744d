//! The recipes of a justfile.
//!
//! `file.rs` takes a justfile apart, `expression.rs` works out what stands in `{{…}}`, and `command.rs`
//! goes through the recipes that a command names. Modules and just's functions are not followed.

mod command;
mod expression;
mod file;

pub use command::read;
