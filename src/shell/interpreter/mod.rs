//! Walks a command as a shell would, noting its effects instead of causing them.
//!
//! There is one type, [`Interpreter`], and its methods are grouped in files by subject:
//!
//! | Files | Subject |
//! |---|---|
//! | `state` | The type itself, its limits, and how an effect is noted. |
//! | `statements`, `chains`, `branches`, `loops` | What runs, and what must have succeeded first. |
//! | `command`, `redirects` | One simple command. |
//! | `expansion`, `variables`, `patterns` | From the words as written to their values. |
//! | `targets`, `reads`, `writes` | From values to files, and the effects on those. |
//! | `scripts`, `script_state`, `doubts` | Reading on into the project's scripts, and what is certain there. |
//! | `powershell/`, `cmd`, `windows` | Windows' two shells, and what they have in common. |
//!
//! Start at [`Interpreter::read_line`]. The interpreter knows the shell's grammar, and hands each simple
//! command to `programs/`, which calls back here to note what that program does.

mod branches;
mod chains;
mod cmd;
mod command;
mod context;
mod doubts;
mod expansion;
mod loops;
mod patterns;
pub mod powershell;
mod ran;
mod reads;
mod redirects;
mod script_state;
mod scripts;
mod state;
mod statements;
mod targets;
mod variables;
mod windows;
mod writes;

pub use context::Context;
pub use ran::{Leave, Ran};
pub use scripts::UNKNOWN_TEXT;
pub use state::Interpreter;
pub use windows::Hidden;
