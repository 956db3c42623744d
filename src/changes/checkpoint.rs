//! The checkpoint: what it takes to rebuild the working tree as toolrail last saw it.
//!
//! That is each repository's `HEAD`, and a [`FileRecord`] for every file that differs from it.
//! Committed content stays in git, and the rest is in the store. The records live in the state, one
//! per file, so that an edit reads and writes only its own.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::ops::Not;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::version::{Owner, Stamp, Version};
use crate::state::{Entry, Memory, Record, Scope};
use crate::util::{Time, hash};
use crate::workspace::{Blob, files};

const LARGE_TREE_FILES: usize = 20_000;

/// A file that may hold unsaved work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    #[serde(with = "files::any_path")]
    pub path: PathBuf,
    pub version: Version,
    /// `None` if the file is absent.
    pub stamp: Option<Stamp>,
    /// The file had changed so lately that it could change again without its stamp showing it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_racy: bool,
    /// `None` for a file with no unsaved work, which is recorded because a call is about to write it.
    pub owner: Option<Owner>,
    /// It came here by a move, so it may lie where git would not miss it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub was_moved: bool,
    /// `None` until a scan has asked git about it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub git: Option<InGit>,
}

impl Record for FileRecord {
    const KIND: &'static str = "file";
    const SCOPE: Scope = Scope::Checkpoint;
}

/// What git holds of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InGit {
    pub committed: Option<Blob>,
    pub indexed: Option<Blob>,
    /// A copy of `indexed`, if neither `HEAD` nor the file on disk has that content.
    pub staged_copy: Option<Version>,
}

impl InGit {
    pub fn clean(committed: Option<Blob>) -> InGit {
        InGit {
            indexed: committed.clone(),
            committed,
            staged_copy: None,
        }
    }
}

impl FileRecord {
    pub fn new(path: &Path, version: Version, metadata: Option<&Metadata>, now: Time) -> Self {
        let stamp = metadata.map(Stamp::of);
        FileRecord {
            path: path.to_owned(),
            version,
            stamp,
            is_racy: stamp.is_some_and(|stamp| !stamp.is_older_than(now)),
            owner: None,
            was_moved: false,
            git: None,
        }
    }

    /// Whether the metadata proves that the file is still as recorded.
    pub fn is_current(&self, metadata: Option<&Metadata>) -> bool {
        !self.is_racy && self.stamp == metadata.map(Stamp::of)
    }

    pub fn load(memory: &Memory, path: &Path) -> Option<FileRecord> {
        memory.get(&key_of(path))
    }

    /// The records at or below a path.
    pub fn load_below(memory: &Memory, top: &Path) -> Vec<FileRecord> {
        let records = memory.all::<FileRecord>(&top.to_string_lossy()).into_iter();
        records
            .map(|(_, record)| record)
            .filter(|record| record.path.starts_with(top))
            .collect()
    }
}

/// Two names that are not UTF-8 can read the same, so their keys end in a hash.
pub fn key_of(path: &Path) -> String {
    match path.to_str() {
        Some(name) => name.to_owned(),
        None => {
            let hash = hash::stable(path.as_os_str().as_encoded_bytes());
            format!("{}\n{hash}", path.to_string_lossy())
        }
    }
}

/// A repository, or a project without git, as the last scan found it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TreeRecord {
    #[serde(with = "files::any_path")]
    pub top: PathBuf,
    pub head: Option<String>,
    /// The commits of its stash entries, oldest first.
    pub stashes: Vec<String>,
    /// At this moment, every unsaved file had a record. A scan that finds nothing new leaves it alone.
    pub scanned_at: Time,
    /// How many files a scan looks at, in the repositories inside it too.
    pub size: usize,
    pub coverage: Coverage,
}

impl TreeRecord {
    /// Whether it is scanned only at a session's start, a prompt and a stop. This goes by a count and
    /// never by a timer, so that no verdict depends on how busy the machine is.
    pub fn is_large(&self) -> bool {
        self.size > LARGE_TREE_FILES
    }
}

/// How much of a tree's unsaved work the checkpoint holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coverage {
    #[default]
    Whole,
    /// It has more unsaved files than a checkpoint takes, so some have no record.
    Partial,
    /// It is the home directory, or a folder without git that is too large. It is never scanned.
    None,
}

/// The file records that one hook works with. They are loaded on demand, and only changed ones are saved.
pub struct Checkpoint<'a> {
    memory: Memory<'a>,
    records: BTreeMap<PathBuf, FileRecord>,
    is_fully_loaded: bool,
    changed: BTreeSet<PathBuf>,
}

impl<'a> Checkpoint<'a> {
    pub fn new(memory: Memory<'a>) -> Checkpoint<'a> {
        Checkpoint {
            memory,
            records: BTreeMap::new(),
            is_fully_loaded: false,
            changed: BTreeSet::new(),
        }
    }

    pub fn get(&mut self, path: &Path) -> Option<&FileRecord> {
        if !self.is_fully_loaded
            && !self.knows(path)
            && let Some(record) = FileRecord::load(&self.memory, path)
        {
            self.records.insert(path.to_owned(), record);
        }
        self.records.get(path)
    }

    pub fn all(&mut self) -> impl Iterator<Item = &FileRecord> {
        if !self.is_fully_loaded {
            self.load(Path::new(""));
            self.is_fully_loaded = true;
        }
        self.records.values()
    }

    /// The paths at or below `top` that have a record.
    pub fn paths_below(&mut self, top: &Path) -> Vec<PathBuf> {
        if !self.is_fully_loaded {
            self.load(top);
        }
        let from_top = self.records.range(top.to_owned()..).map(|(path, _)| path);
        from_top
            .take_while(|path| path.starts_with(top))
            .cloned()
            .collect()
    }

    fn load(&mut self, top: &Path) {
        for record in FileRecord::load_below(&self.memory, top) {
            if !self.knows(&record.path) {
                self.records.insert(record.path.clone(), record);
            }
        }
    }

    fn knows(&self, path: &Path) -> bool {
        self.records.contains_key(path) || self.changed.contains(path)
    }

    pub fn put(&mut self, record: FileRecord) {
        if self.records.get(&record.path) != Some(&record) {
            self.changed.insert(record.path.clone());
            self.records.insert(record.path.clone(), record);
        }
    }

    pub fn remove(&mut self, path: &Path) {
        self.records.remove(path);
        self.changed.insert(path.to_owned());
    }

    pub fn entries_to_save(&self) -> impl Iterator<Item = Entry> {
        self.changed
            .iter()
            .map(|path| match self.records.get(path) {
                Some(record) => Entry::put(key_of(path), record),
                None => Entry::remove::<FileRecord>(key_of(path)),
            })
    }
}
