//! The names of the files in a state folder.

pub const DATABASE_FILE: &str = "state.db";
/// SQLite's write-ahead log.
pub const WAL_FILE: &str = "state.db-wal";
/// An empty file, whose time says when state last failed to record something.
pub const GAP_FILE: &str = "gap";
/// Tells which project the state belongs to: see [`identity`](super::identity).
pub const IDENTITY_FILE: &str = "identity";
/// Shows that a folder inside a project is our own: see [`adoption`](super::adoption).
pub const SEAL_FILE: &str = "seal";
