//! What the source of a test file holds: its tests, its assertions, and the marks that switch tests off.
//!
//! `languages` has the signs of each language's frameworks, as data. `code_lines` blanks out comments and
//! strings, `outline` sorts the lines that are left, and `weakening` compares two outlines of one file.
//! `removed_code` tells whether a test went together with the code that it tested.

mod code_lines;
mod languages;
mod outline;
mod removed_code;
#[cfg(test)]
mod tests;
mod weakening;

pub use languages::may_hold_tests;
pub use removed_code::RemovedCode;
pub use weakening::{Comparison, Weakening, WeakeningKind};
