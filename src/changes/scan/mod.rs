//! Compares the disk with the checkpoint, and brings the checkpoint up to date.
//!
//! A [`Scanner`] only finds out what differs, as [`Scanned`]. Who made each difference, and so who owns each
//! file now, is for `attribution` to say. `scanner` looks at single files, and `whole_tree` at a work tree.

mod departures;
mod findings;
mod scanner;
mod tree;
mod whole_tree;

pub use findings::{Difference, RepositoryMove, Scanned};
pub use scanner::Scanner;
pub use whole_tree::MAX_CHECKPOINT_FILES;
