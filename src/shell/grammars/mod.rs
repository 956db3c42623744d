//! The grammars of Windows' two shells, PowerShell and cmd, and their syntax trees.
//!
//! Each is a parsing expression grammar, which the `peg` crate turns into code when toolrail is built. So
//! nothing is set up at run time, and a call that needs neither pays nothing. No other folder uses `peg`.
//!
//! Parsing never fails. What is left from the first statement that does not fit becomes an [`Unread`].

mod bounds;
pub mod cmd;
pub mod powershell;

pub use bounds::Unread;
