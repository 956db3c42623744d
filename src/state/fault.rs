//! The ways in which state can fail. None of them stops a hook: the rules that need state stand down.

use std::fmt;

use rusqlite::{ErrorCode, ffi};

/// Why state cannot be read or written.
#[derive(Clone, Debug)]
pub enum Fault {
    Corrupt,
    /// A later version of toolrail has migrated it.
    Newer,
    /// The file system cannot map the file that a write-ahead log needs.
    NoSharedMemory,
    Unavailable(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Corrupt => write!(f, "the state is corrupt (the next hook moves it aside)"),
            Fault::Newer => write!(f, "the state needs a newer toolrail than this one"),
            Fault::NoSharedMemory => write!(f, "the state's file system cannot share memory"),
            Fault::Unavailable(cause) => write!(f, "the state is unavailable ({cause})"),
        }
    }
}

impl std::error::Error for Fault {}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Fault {
        // The other errors about shared memory also come from a full disk, which is no reason to change.
        if error.sqlite_error().map(|it| it.extended_code.get()) == Some(ffi::SQLITE_IOERR_SHMMAP) {
            return Fault::NoSharedMemory;
        }
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Fault::Corrupt,
            _ => Fault::Unavailable(error.to_string()),
        }
    }
}
