//! The lines that a change adds to each file, and those that it removes.
//!
//! Rules about content ask `cx.diffs()` about the call that is about to run. Each [`FileDiff`] holds a
//! file's text before and after, and the lines that differ. `prediction.rs` follows the call's writes,
//! and `draft.rs` applies each to the file's text in memory. What a call does not show is learnt
//! afterwards from the journal (`../unforeseen_lines.rs`), and at the latest from git (`committed.rs`).

mod committed;
mod draft;
mod file_diff;
mod prediction;

pub use committed::{changed_since_merged_branch, in_commit, in_git};
pub use file_diff::{FileDiff, discount_moved};
pub use prediction::predict;
