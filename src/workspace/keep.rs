//! What a snapshot has to hold, so that a loss can be undone.

use std::path::PathBuf;

pub const MAX_FILES: usize = 5000;
pub const MAX_BYTES: u64 = 100 << 20;

/// Something to put in a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Keep {
    /// A file, a link, or a folder with all in it.
    Path(PathBuf),
    /// A branch or a stash entry.
    Commit {
        repository: PathBuf,
        name: String,
        commit: String,
    },
}
