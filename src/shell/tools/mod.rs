//! The effects of a call of any tool.
//!
//! [`effects`] is the way into `shell/`. A command goes to the interpreter. The other tools use the same
//! methods of the interpreter as programs do, so that a rule sees no difference between a host's tool for
//! writing files and `tee`.

mod actions;
mod commands;
mod files;
mod scripts;
mod unknown;

pub use actions::{effects, effects_of_command};
pub use scripts::read_with_scripts;
