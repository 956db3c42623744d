//! What is at a path at one moment, and whose it is.
//!
//! These types are stored, in snapshots and in the checkpoint, so their serialised names never change.

use std::fs::Metadata;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::util::Time;
use crate::workspace::{Blob, files};

/// What is at a path, and where its content can be had again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Version {
    Absent,
    /// `object` names the content in the store.
    File {
        object: String,
        mode: u32,
        size: u64,
    },
    Link {
        #[serde(with = "files::any_path")]
        target: PathBuf,
    },
    Folder {
        mode: u32,
    },
    /// The file was as a commit has it, so git holds the content and the store does not.
    Committed {
        blob: Blob,
    },
    /// A file that was too large to copy, or could not be read.
    NotKept {
        size: u64,
        modified: Time,
    },
    /// A branch or a stash entry. The path is then the repository, which keeps the commit until it
    /// collects its garbage.
    Commit {
        name: String,
        commit: String,
    },
}

impl Version {
    pub fn of_blob(blob: Option<Blob>) -> Version {
        blob.map_or(Version::Absent, |blob| Version::Committed { blob })
    }

    pub fn object(&self) -> Option<&str> {
        match self {
            Version::File { object, .. } => Some(object),
            _ => None,
        }
    }

    /// The bytes that it takes in the store.
    pub fn stored_size(&self) -> u64 {
        match self {
            Version::File { size, .. } => *size,
            _ => 0,
        }
    }

    pub fn is_absent(&self) -> bool {
        *self == Version::Absent
    }

    /// Whether it is neither absent nor an empty file.
    pub fn has_content(&self) -> bool {
        !matches!(
            self,
            Version::Absent | Version::File { size: 0, .. } | Version::Folder { .. }
        )
    }
}

/// Whose unsaved work a file holds.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    /// It changed between calls, or was unsaved when toolrail first looked.
    User,
    /// This session's call created it, or was predicted to change it.
    Session(String),
    /// It was clean, and changed while a script of this session ran. That was probably the script,
    /// but may have been the user's editor.
    DuringCall(String),
}

impl Owner {
    pub fn session(&self) -> Option<&str> {
        match self {
            Owner::User => None,
            Owner::Session(session) | Owner::DuringCall(session) => Some(session),
        }
    }
}

/// The metadata that changes whenever a file does. While it stays the same, the file is not read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub size: u64,
    pub modified: Time,
    /// When its content, mode or name last changed. Unlike `modified`, no program can set this.
    pub changed: Time,
    pub inode: u64,
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Stamp {
        Stamp {
            size: metadata.len(),
            modified: files::modified(metadata),
            changed: files::changed(metadata),
            inode: files::inode(metadata),
        }
    }

    /// Whether the file last changed before `moment`, beyond doubt. File times advance in ticks, so
    /// one that is a little earlier proves nothing.
    pub fn is_older_than(&self, moment: Time) -> bool {
        let counts_whole_seconds = self.changed.0 % 1_000_000 == 0;
        let tick = if counts_whole_seconds {
            Duration::from_secs(2)
        } else {
            Duration::from_millis(20)
        };
        self.changed + tick < moment
    }
}
