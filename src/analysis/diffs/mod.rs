//! The lines that a change adds to each file, and those that it removes.
//!
//! Rules about content ask `cx.diffs()` about the call that is about to run. Each [`FileDiff`] holds a
//! file's text before and after, and the lines that differ. `prediction.rs` follows the call's writes,
//! and `draft.rs` applies each to the file's text in memory.

mod draft;
mod file_diff;
mod prediction;
#[cfg(test)]
mod tests;

pub use file_diff::FileDiff;
pub use prediction::predict;
