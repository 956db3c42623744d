//! The [`Scanner`], and how it compares one file with its record and keeps a copy.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::findings::{Difference, Scanned};
use crate::changes::checkpoint::{Checkpoint, FileRecord, TreeRecord};
use crate::changes::listing::Lister;
use crate::changes::snapshot::Change;
use crate::changes::store::{self, LockedStore, MAX_FILE_BYTES};
use crate::changes::version::{Owner, Stamp, Version};
use crate::util::Time;

/// A checkpoint takes at most half of the store, so that the rest is left for what has changed.
const MAX_CHECKPOINT_BYTES: u64 = 512 << 20;
/// Large files leave this much of it to small ones, which is what people write by hand.
const ROOM_FOR_SMALL_FILES: u64 = 64 << 20;
const SMALL_FILE_BYTES: u64 = 1 << 20;

pub struct Scanner<'a, 'j> {
    pub lister: Lister<'a>,
    pub store: &'a LockedStore<'j>,
    pub checkpoint: &'a mut Checkpoint<'j>,
    pub trees: &'a mut Vec<TreeRecord>,
    /// Paths that calls in progress are about to write. Their records stay even if they are clean.
    pub reserved: BTreeSet<PathBuf>,
    /// Also make sure that each file's copy is still in the store.
    pub verifies_copies: bool,
    pub now: Time,
    pub found: Scanned,
    /// The paths that have been looked at, so that none is compared twice.
    pub seen: BTreeSet<PathBuf>,
    /// How many more bytes the checkpoint may take. It is worked out when it first matters.
    pub room: Option<u64>,
}

impl Scanner<'_, '_> {
    /// Compares one recorded file without asking git.
    pub fn compare_file(&mut self, path: &Path) {
        let Some(old) = self.checkpoint.get(path).cloned() else {
            return;
        };
        if !self.seen.insert(path.to_owned()) {
            return;
        }
        let new = self.refreshed(&old);
        if new.version != old.version {
            self.found.differences.push(Difference {
                change: change_of(&old, &new),
                committed: old.git.and_then(|git| git.committed),
                is_clean: false,
                first_stamp: None,
            });
        }
        self.checkpoint.put(new);
    }

    /// The record as it should be now. The file is read only if its stamp does not vouch for it.
    pub fn refreshed(&mut self, old: &FileRecord) -> FileRecord {
        let metadata = self.lister.workspace.metadata(&old.path);
        let has_copy = !self.verifies_copies || self.store.store.holds(&old.version);
        if has_copy && old.is_current(metadata.as_ref()) && !self.is_behind_link(old) {
            return old.clone();
        }
        let metadata = store::metadata_in_place(&old.path);
        FileRecord {
            owner: old.owner.clone(),
            was_moved: old.was_moved,
            git: old.git.clone(),
            ..self.record_of(&old.path, metadata.as_ref(), Some(&old.version))
        }
    }

    /// A file keeps its stamp when its folder is moved away and a link to it is left in its place.
    fn is_behind_link(&mut self, record: &FileRecord) -> bool {
        let Some(folder) = record.path.parent().filter(|_| record.stamp.is_some()) else {
            return false;
        };
        if self.found.real_folders.contains(folder) {
            return false;
        }
        for part in folder.ancestors() {
            let is_top = self.trees.iter().any(|tree| tree.top == part);
            if is_top || self.found.real_folders.contains(part) {
                break;
            }
            if part.is_symlink() {
                return true;
            }
        }
        self.found
            .real_folders
            .extend(folder.ancestors().map(Path::to_owned));
        false
    }

    /// Copies a file into the store. A folder that has taken a file's place counts as no file.
    pub fn record_of(
        &mut self,
        path: &Path,
        metadata: Option<&Metadata>,
        replaces: Option<&Version>,
    ) -> FileRecord {
        let freed = replaces.map_or(0, Version::stored_size);
        let size = metadata.map_or(0, Metadata::len);
        let room = self.room_for(size).map(|room| room + freed);
        let limit = room.map_or(MAX_FILE_BYTES, largest_file_for);
        let mut failed = false;
        let version = match self.store.keep(path, metadata, limit) {
            Ok(Version::Folder { .. }) => Version::Absent,
            Ok(version) => version,
            Err(error) => {
                failed = true;
                self.found.store_error = Some(error);
                let stamp = metadata.map(Stamp::of);
                Version::NotKept {
                    size: stamp.map_or(0, |stamp| stamp.size),
                    modified: stamp.map_or(self.now, |stamp| stamp.modified),
                }
            }
        };
        self.room = room.map(|room| room.saturating_sub(version.stored_size()));
        let was_kept = !matches!(replaces, Some(Version::NotKept { .. }));
        if matches!(version, Version::NotKept { .. }) && was_kept && !failed {
            self.found.not_kept.push(path.to_owned());
        }
        let mut record = FileRecord::new(path, version, metadata, self.now);
        // The next scan tries again.
        record.is_racy |= failed;
        record
    }

    /// `None` while a file of this size is sure to fit, which spares an edit the reading of all records.
    fn room_for(&mut self, size: u64) -> Option<u64> {
        let in_store = self.store.tally.get().bytes;
        if self.room.is_none() && in_store + size + ROOM_FOR_SMALL_FILES > MAX_CHECKPOINT_BYTES {
            let held = self.checkpoint.all().map(|it| it.version.stored_size());
            self.room = Some(MAX_CHECKPOINT_BYTES.saturating_sub(held.sum()));
        }
        self.room
    }
}

fn largest_file_for(room: u64) -> u64 {
    let for_large = room.saturating_sub(ROOM_FOR_SMALL_FILES);
    for_large.clamp(SMALL_FILE_BYTES, MAX_FILE_BYTES).min(room)
}

pub fn change_of(old: &FileRecord, new: &FileRecord) -> Change {
    let owner: Option<Owner> = old.owner.clone().filter(|_| !old.version.is_absent());
    Change {
        after: Some(new.version.clone()),
        owner,
        ..Change::predicted(old.path.clone(), old.version.clone())
    }
}
