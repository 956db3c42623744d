//! The journal's entries. A [`Snapshot`] lists what one call, one undo, or the user between two calls
//! changed, with each file's version before. Its id is what `toolrail undo` takes.
//!
//! Each is a JSON file in the store rather than a row in the state, so work can be brought back even
//! when the state is lost. The file is written after the copies that it names, and in one step.
//!
//! Format 1 knew only `at`, `reason`, and each entry's path and version before. Every later field has
//! a default that gives such a snapshot its old meaning.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::ops::Not;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::store::{LockedStore, Store, Tally};
use super::version::{Owner, Version};
use crate::shell;
use crate::state;
use crate::util::{Time, paths};
use crate::workspace::{Blob, Workspace, files};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(skip)]
    pub id: u64,
    pub at: Time,
    /// The call, in a form that is safe to show.
    pub reason: String,
    #[serde(default)]
    pub actor: Actor,
    /// Where the project was, so that the paths can follow it when it is renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project: Option<String>,
    /// The copies were made before a call that is not known to have run. The user may have declined it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unconfirmed: bool,
    #[serde(rename = "entries")]
    pub changes: Vec<Change>,
}

/// Who made a snapshot's changes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Actor {
    /// A call, in a snapshot of format 1.
    #[default]
    Unknown,
    User,
    Agent {
        session: String,
        /// When the turn started, which tells it from the session's other turns.
        turn: Time,
    },
    Undo {
        /// The snapshots that it took back.
        of: Vec<u64>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    #[serde(with = "files::any_path")]
    pub path: PathBuf,
    #[serde(flatten)]
    pub before: Version,
    /// `None` while the change is only predicted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<Version>,
    /// Whose unsaved work the file held before, if it held any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<Owner>,
    /// Nothing predicted it. It happened while an opaque call ran, so the user or a server may have
    /// made it.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub uncertain: bool,
    /// The file held work that was not the caller's to discard, and nothing of it is left anywhere.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub lost: bool,
    /// The file was clean before and after, and changed with `HEAD`, as in a pull or a switch.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub follows_head: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub index: Option<IndexChange>,
    /// When a hook first saw it, unless it was in the snapshot from the start.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen_at: Option<Time>,
}

/// How git's index changed at a path. `None` means that it has no entry there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct IndexChange {
    pub before: Option<Blob>,
    pub after: Option<Blob>,
    /// A copy of `before` in the store, if neither a commit nor the file on disk had that content.
    pub copy: Option<Version>,
}

impl Change {
    /// A copy that is made before anything has happened.
    pub(super) fn predicted(path: PathBuf, before: Version) -> Change {
        Change {
            path,
            before,
            after: None,
            owner: None,
            uncertain: false,
            lost: false,
            follows_head: false,
            index: None,
            seen_at: None,
        }
    }

    /// Makes this change reach as far as a later one to the same file.
    pub fn extend_with(&mut self, later: &Change) {
        if later.after.is_some() {
            self.after.clone_from(&later.after);
        }
        self.lost |= later.lost;
        self.follows_head &= later.follows_head;
        self.uncertain |= later.uncertain;
        if self.owner.is_none() && !self.before.is_absent() && self.before == later.before {
            self.owner.clone_from(&later.owner);
        }
        match (&mut self.index, &later.index) {
            (Some(earlier), Some(later)) => earlier.after.clone_from(&later.after),
            (None, later) => self.index.clone_from(later),
            (Some(_), None) => {}
        }
    }

    /// False for a change of the index alone, and for folders, branches and stash entries.
    pub fn changes_file(&self) -> bool {
        !matches!(self.before, Version::Folder { .. } | Version::Commit { .. })
            && self.after.as_ref() != Some(&self.before)
    }

    /// What messages call it: the file, or the branch or stash entry.
    pub fn name(&self, workspace: &Workspace) -> String {
        match &self.before {
            Version::Commit { name, .. } => name.clone(),
            _ => workspace.show(&self.path),
        }
    }

    /// The copies in the store that it needs. The version after is kept too, so that a diff can be shown.
    pub(super) fn versions(&self) -> impl Iterator<Item = &Version> {
        let staged = self.index.as_ref().and_then(|index| index.copy.as_ref());
        [Some(&self.before), self.after.as_ref(), staged]
            .into_iter()
            .flatten()
    }
}

impl Snapshot {
    pub(super) fn new(actor: Actor, reason: &str, at: Time, workspace: &Workspace) -> Snapshot {
        Snapshot {
            id: 0,
            at,
            reason: reason.to_owned(),
            actor,
            project: workspace.project.main.to_str().map(str::to_owned),
            unconfirmed: false,
            changes: Vec::new(),
        }
    }

    /// Format 1 was stored under fewer rules of redaction.
    pub fn shown_reason(&self) -> String {
        shell::redact(&self.reason)
    }

    pub fn has_loss(&self) -> bool {
        self.changes.iter().any(|change| change.lost)
    }

    /// Whether it holds something that was replaced or removed, rather than only new files or a pull.
    pub fn holds_copy(&self) -> bool {
        self.changes.iter().any(|change| {
            let replaced = change.changes_file() && !change.before.is_absent();
            replaced && !change.follows_head
                || change.lost
                || matches!(change.before, Version::Commit { .. })
        })
    }

    /// Adds what was seen to what is there. Each file keeps its earliest version before.
    pub(super) fn add(&mut self, seen: Vec<Change>) {
        let files = self.changes.iter().enumerate();
        let places: BTreeMap<PathBuf, usize> = files
            .filter(|(_, change)| !matches!(change.before, Version::Commit { .. }))
            .map(|(place, change)| (change.path.clone(), place))
            .collect();
        // The store's lock is held, so these times are in the order of the changes. A hook's own time was
        // taken before it waited for the lock.
        let now = Time::now();
        for mut change in seen {
            change.seen_at = Some(now);
            let Some(&place) = places.get(&change.path) else {
                self.changes.push(change);
                continue;
            };
            self.changes[place].extend_with(&change);
        }
    }

    fn follow_project(&mut self, former: &Path, present: &Path) {
        for change in &mut self.changes {
            if let Some(path) = paths::rebase(&change.path, former, present) {
                change.path = path;
            }
        }
    }
}

impl Store {
    pub(super) fn snapshot_path(&self, id: u64) -> PathBuf {
        self.dir().join(format!("{id}.json"))
    }

    /// Oldest first.
    pub(super) fn ids(&self) -> Vec<u64> {
        let entries = fs::read_dir(self.dir()).into_iter().flatten().flatten();
        let mut ids: Vec<u64> = entries
            .filter_map(|entry| {
                entry
                    .file_name()
                    .to_str()?
                    .strip_suffix(".json")?
                    .parse()
                    .ok()
            })
            .collect();
        ids.sort_unstable();
        ids
    }

    pub fn load(&self, id: u64, workspace: &Workspace) -> Result<Snapshot> {
        let (json, _) = files::read_start(&self.snapshot_path(id), u64::MAX)
            .with_context(|| format!("there is no snapshot {id}"))?;
        let mut snapshot: Snapshot =
            serde_json::from_slice(&json).with_context(|| format!("snapshot {id} is damaged"))?;
        snapshot.id = id;
        let present = &workspace.project.main;
        let recorded = snapshot.project.take().map(PathBuf::from);
        // Format 1 does not say where the project was, but it is older than any rename that we know of.
        if let Some(former) = recorded.or_else(|| state::first_project_path(self.dir().parent()?))
            && former != *present
        {
            snapshot.follow_project(&former, present);
        }
        snapshot.project = present.to_str().map(str::to_owned);
        Ok(snapshot)
    }

    /// Every snapshot that can be read, oldest first.
    pub fn snapshots<'a>(
        &'a self,
        workspace: &'a Workspace,
    ) -> impl DoubleEndedIterator<Item = Snapshot> + 'a {
        let ids = self.ids().into_iter();
        ids.filter_map(move |id| self.load(id, workspace).ok())
    }
}

impl LockedStore<'_> {
    /// Writes a snapshot, under the next free id if it has none yet.
    pub fn save(&self, snapshot: &mut Snapshot) -> Result<()> {
        let json = serde_json::to_vec(snapshot)?;
        let mut list = self.temporary_file()?;
        list.write_all(&json)?;
        self.count(json.len() as u64);
        if snapshot.id == 0 {
            snapshot.id = self.save_under_next_id(list)?;
        } else {
            list.persist(self.store.snapshot_path(snapshot.id))?;
        }
        Ok(())
    }

    fn save_under_next_id(&self, list: NamedTempFile) -> io::Result<u64> {
        let mut id = match self.tally.get().last_id {
            0 => self.store.ids().pop().unwrap_or(0),
            last_id => last_id,
        };
        id += 1;
        // The lock keeps other hooks out. A rename that refuses to replace is not to be had on exFAT.
        while fs::symlink_metadata(self.store.snapshot_path(id)).is_ok() {
            id += 1;
        }
        list.persist(self.store.snapshot_path(id))?;
        self.tally.update(|tally| Tally {
            last_id: id,
            ..tally
        });
        Ok(id)
    }

    pub fn remove(&self, id: u64) -> io::Result<()> {
        fs::remove_file(self.store.snapshot_path(id))
    }

    /// Makes a saved snapshot and its copies survive a power cut.
    pub fn sync(&self, snapshot: &Snapshot) -> io::Result<()> {
        let copies = snapshot.changes.iter().flat_map(Change::versions);
        for object in copies.filter_map(Version::object) {
            files::sync(&self.store.object_path(object))?;
        }
        files::sync(&self.store.snapshot_path(snapshot.id))?;
        // Not every system can open a folder, or needs it synced.
        for folder in [&self.store.objects_dir(), self.store.dir()] {
            File::open(folder).and_then(|folder| folder.sync_all()).ok();
        }
        Ok(())
    }
}
