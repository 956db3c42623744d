//! What really happened to files, and how to bring them back.
//!
//! [`Snapshots`] saves what a call is about to destroy, and `toolrail undo` restores it.

mod snapshots;

pub use snapshots::{Snapshot, Snapshots};
