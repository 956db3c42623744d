//! Turns the text of a command into our [syntax tree](super::syntax).
//!
//! The `shuck-parser` crate does the parsing, and no other module knows it. This one *lowers* its tree,
//! which means converting it to our much smaller one, and works round its limits and faults.
//!
//! Start at [`parse`]. It cuts a long command into pieces along an `outline`, and `piece` parses each.
//! The result is lowered by the methods of `Lowering`, which are grouped by what they lower:
//! `statements`, `compound`, `words`, `parameters` and `heredoc`.

mod blanking;
mod compound;
mod heredoc;
mod lowering;
mod outline;
mod parameters;
mod piece;
mod script;
mod shuck;
mod statements;
mod words;
mod zsh;

pub use script::parse;
pub use zsh::parse_zsh;
