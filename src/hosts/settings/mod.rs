//! Finds, adds and removes our entries in a host's settings.
//!
//! An [`Entry`] is one hook that runs toolrail. A settings file belongs to the user, so everything
//! else in it is kept as it was written, down to comments and indentation. [`entries`], [`wired`]
//! and [`unwired`] work on text alone, and a [`PlannedEdit`] takes their result to the disk.

mod adapter;
mod command;
mod entry;
mod faults;
mod file;
mod items;
mod json;
mod rewrite;
mod switches;
mod syntax;
#[cfg(test)]
mod tests;
mod wire;
mod yaml;

pub use command::{Executable, HookOptions};
pub use entry::{Entry, entries};
pub use faults::{fires_in_time, syntax_error};
pub use file::{PlannedEdit, read};
pub use switches::{
    DISABLE_ALL, ENABLED_PLUGINS, may_switch_off, off_switches, our_plugins, plugin_records,
};
pub use syntax::parse;
pub use wire::{unwired, wired, with_plugin};
