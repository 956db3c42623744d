//! Programs that start one of the project's scripts: `npm run`, `make`, `just` and shells.
//!
//! Each file finds the script that a command names, and has the interpreter read its commands. Nothing is
//! run to find out, and whatever cannot be worked out from the text is unknown. Start at [`follow`].

mod just;
mod make;
mod node;
mod package;
mod powershell_file;
mod questions;
mod sequence;
mod shell_file;
mod start;

pub use start::{follow, note_circumstances};
