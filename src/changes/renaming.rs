//! Moving the journal's records along when the project has been renamed.
//!
//! The records hold absolute paths. Left as they were, they would show every unsaved file as deleted, and
//! forget whose it is. Snapshots are not rewritten: each follows the project as it is loaded.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::checkpoint::{FileRecord, key_of};
use super::provenance::UnsavedOn;
use super::record::JournalRecord;
use super::watch::Watch;
use crate::state::{Entry, Memory, Record, Scope};
use crate::util::{Time, paths};
use crate::workspace::files;

/// Where the project was when the records were written. It lasts as long as the checkpoint does.
#[derive(Serialize, Deserialize)]
struct ProjectPath(#[serde(with = "files::any_path")] PathBuf);

impl Record for ProjectPath {
    const KIND: &'static str = "project-path";
    const SCOPE: Scope = Scope::Checkpoint;
}

/// Makes `record` and the checkpoint speak of the project at `present`. The store must be locked.
pub fn follow_project(
    memory: &Memory,
    record: &mut JournalRecord,
    present: &Path,
    now: Time,
) -> Result<()> {
    // This spares an ordinary call the query.
    if record.tree_at(present).is_some() {
        return Ok(());
    }
    let mut entries = Vec::new();
    if let Some(ProjectPath(former)) = &memory.get("") {
        if former == present {
            return Ok(());
        }
        entries = Rename { former, present }.entries(memory, record);
    }
    entries.push(Entry::put("", &ProjectPath(present.to_owned())));
    Ok(memory.state.transaction(|| {
        for entry in &entries {
            memory.write(entry, now);
        }
    })?)
}

struct Rename<'p> {
    former: &'p Path,
    present: &'p Path,
}

impl Rename<'_> {
    /// Removals come first, since one record's new key may be another's old one.
    fn entries(&self, memory: &Memory, record: &mut JournalRecord) -> Vec<Entry> {
        let (mut removed, mut added) = (Vec::new(), Vec::new());
        for mut file in FileRecord::load_below(memory, self.former) {
            removed.push(Entry::remove::<FileRecord>(key_of(&file.path)));
            self.move_path(&mut file.path);
            added.push(Entry::put(key_of(&file.path), &file));
        }
        for (key, _) in memory.all::<UnsavedOn>("") {
            if let Some((parent, path)) = key.split_once(' ')
                && let Some(path) = paths::rebase(Path::new(path), self.former, self.present)
            {
                added.push(Entry::put(UnsavedOn::key(parent, &path), &UnsavedOn));
                removed.push(Entry::remove::<UnsavedOn>(key));
            }
        }
        self.move_record(record);
        added.push(record.entry());
        removed.into_iter().chain(added).collect()
    }

    fn move_record(&self, record: &mut JournalRecord) {
        for tree in &mut record.trees {
            self.move_path(&mut tree.top);
        }
        for watch in &mut record.watches {
            self.move_watch(watch);
        }
        for turn in &mut record.turns {
            turn.heads = std::mem::take(&mut turn.heads)
                .into_iter()
                .map(|(top, head)| (self.moved_key(&top), head))
                .collect();
        }
    }

    fn move_watch(&self, watch: &mut Watch) {
        for top in &mut watch.trees {
            *top = self.moved_key(top);
        }
        let lists = [
            &mut watch.reach.named,
            &mut watch.excused,
            &mut watch.announced,
        ];
        for path in lists.into_iter().flatten() {
            self.move_path(path);
        }
        for predicted in &mut watch.reach.moves {
            self.move_path(&mut predicted.from);
            self.move_path(&mut predicted.to);
        }
    }

    fn move_path(&self, path: &mut PathBuf) {
        if let Some(moved) = paths::rebase(path, self.former, self.present) {
            *path = moved;
        }
    }

    fn moved_key(&self, key: &str) -> String {
        let moved = paths::rebase(Path::new(key), self.former, self.present);
        moved.map_or_else(|| key.to_owned(), |path| key_of(&path))
    }
}
