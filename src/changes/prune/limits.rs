//! The limits of the store, and choosing the snapshots and copies that stay within them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

use super::value::{Value, value_of};
use crate::changes::snapshot::{Actor, Change};
use crate::changes::store::{LockedStore, Store, Tally};
use crate::changes::version::Version;
use crate::util::Time;
use crate::workspace::Workspace;

pub struct Limits {
    pub bytes: u64,
    /// Snapshots of each [`Value`].
    pub count: usize,
    pub age: Duration,
}

pub const LIMITS: Limits = Limits {
    bytes: 1 << 30,
    count: 2000,
    age: Duration::from_hours(30 * 24),
};

/// Pruning reads every snapshot, so it waits for this many new ones.
pub const SNAPSHOTS_BETWEEN_PRUNINGS: u64 = 256;
pub const TIME_BETWEEN_PRUNINGS: Duration = Duration::from_hours(24);

/// What pruning needs to know of a snapshot.
struct Candidate {
    id: u64,
    at: Time,
    is_of_a_call: bool,
    value: Value,
    /// The copies that stay for as long as it does.
    small: BTreeSet<String>,
    /// The copies that an undo of it needs, and that stay only while there is room.
    large: BTreeSet<String>,
    /// Of its own list.
    size: u64,
}

/// What must stay whatever the limits say.
#[derive(Default)]
pub struct InUse {
    /// The checkpoint's copies.
    pub objects: BTreeSet<String>,
    pub snapshots: BTreeSet<u64>,
}

/// The copies that are to stay, and the bytes that the store will then take.
struct Kept {
    /// The size of every file among the store's copies.
    sizes: BTreeMap<String, u64>,
    objects: BTreeSet<String>,
    bytes: u64,
}

impl Kept {
    fn cost<'o>(&self, objects: impl IntoIterator<Item = &'o String>) -> u64 {
        let new = objects
            .into_iter()
            .filter(|name| !self.objects.contains(*name));
        new.filter_map(|name| self.sizes.get(name)).sum()
    }

    fn add<'o>(&mut self, objects: impl IntoIterator<Item = &'o String>) {
        for name in objects {
            self.bytes += self.cost([name]);
            self.objects.insert(name.clone());
        }
    }
}

impl Store {
    /// For a hook that has made copies without the journal, which would have pruned.
    pub fn hold_cap(&self, now: Time, workspace: &Workspace) {
        if let Ok(store) = self.lock() {
            store.prune_without_state(&LIMITS, now, workspace);
        }
    }
}

impl LockedStore<'_> {
    /// Returns the time of the newest call whose snapshot was dropped.
    pub fn prune(
        &self,
        in_use: InUse,
        limits: &Limits,
        now: Time,
        workspace: &Workspace,
    ) -> Option<Time> {
        let sizes = self.object_sizes();
        let mut kept = Kept {
            bytes: in_use.objects.iter().filter_map(|it| sizes.get(it)).sum(),
            objects: in_use.objects,
            sizes,
        };
        let mut candidates = self.candidates(&in_use.snapshots, limits, workspace);
        candidates.sort_by_key(|it| Reverse((it.value, it.id)));

        // Stopping short of the limit leaves room, so that the next hook need not prune again.
        let target = limits.bytes / 8 * 7;
        // Large copies stop sooner, which leaves room for the small ones of lesser snapshots.
        let target_for_large = limits.bytes / 8 * 6;
        let mut dropped_through = None;
        for equals in candidates.chunk_by(|first, second| first.value == second.value) {
            let mut staying = Vec::new();
            for candidate in equals {
                let fits = kept.bytes + candidate.size + kept.cost(&candidate.small) <= target
                    && staying.len() < limits.count
                    && now.since(candidate.at) <= limits.age;
                if fits || candidate.value == Value::InUse || self.remove(candidate.id).is_err() {
                    kept.bytes += candidate.size;
                    kept.add(&candidate.small);
                    staying.push(candidate);
                } else if candidate.is_of_a_call {
                    dropped_through = dropped_through.max(Some(candidate.at));
                }
            }
            let is_in_use = equals[0].value == Value::InUse;
            let most = if is_in_use {
                limits.bytes
            } else {
                target_for_large
            };
            for object in staying.iter().flat_map(|candidate| &candidate.large) {
                if kept.bytes + kept.cost([object]) <= most {
                    kept.add([object]);
                }
            }
        }
        self.remove_objects_but(&kept.objects);
        let bytes = kept.bytes;
        self.tally.update(|tally| Tally { bytes, ..tally });
        dropped_through
    }

    /// Holds the cap when the checkpoint cannot be read. Any copy that no snapshot needs for an undo may
    /// be the checkpoint's, and stays.
    pub fn prune_without_state(&self, limits: &Limits, now: Time, workspace: &Workspace) {
        if self.tally.get().bytes <= limits.bytes {
            return;
        }
        let names = self.object_sizes().into_keys();
        let mut objects: BTreeSet<String> = names.filter(|name| !name.starts_with('.')).collect();
        for snapshot in self.store.snapshots(workspace) {
            for replaced in objects_of(snapshot.changes.iter().map(|change| &change.before)) {
                objects.remove(&replaced);
            }
        }
        let in_use = InUse {
            objects,
            snapshots: BTreeSet::new(),
        };
        self.prune(in_use, limits, now, workspace);
    }

    fn candidates(
        &self,
        in_use: &BTreeSet<u64>,
        limits: &Limits,
        workspace: &Workspace,
    ) -> Vec<Candidate> {
        let newest = self.tally.get().last_id;
        let large = limits.bytes / 1000;
        let mut candidates = Vec::new();
        for snapshot in self.store.snapshots(workspace) {
            let all = snapshot.changes.iter().flat_map(Change::versions);
            let to_restore = snapshot.changes.iter().flat_map(versions_to_restore);
            candidates.push(Candidate {
                id: snapshot.id,
                at: snapshot.at,
                is_of_a_call: matches!(snapshot.actor, Actor::Agent { .. }),
                value: if snapshot.id == newest || in_use.contains(&snapshot.id) {
                    Value::InUse
                } else {
                    value_of(&snapshot)
                },
                small: objects_of(all.filter(|it| it.stored_size() <= large)),
                large: objects_of(to_restore.filter(|it| it.stored_size() > large)),
                size: fs::metadata(self.store.snapshot_path(snapshot.id)).map_or(0, |it| it.len()),
            });
        }
        candidates
    }

    fn object_sizes(&self) -> BTreeMap<String, u64> {
        let entries = fs::read_dir(self.store.objects_dir())
            .into_iter()
            .flatten()
            .flatten();
        entries
            .filter_map(|entry| {
                Some((
                    entry.file_name().into_string().ok()?,
                    entry.metadata().ok()?.len(),
                ))
            })
            .collect()
    }

    /// Nobody else writes while we hold the lock, so this also takes what a killed hook left behind.
    fn remove_objects_but(&self, kept: &BTreeSet<String>) {
        for entry in fs::read_dir(self.store.objects_dir())
            .into_iter()
            .flatten()
            .flatten()
        {
            if !kept.contains(entry.file_name().to_string_lossy().as_ref()) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

pub fn objects_of<'v>(versions: impl Iterator<Item = &'v Version>) -> BTreeSet<String> {
    let objects = versions.filter_map(Version::object);
    objects.map(str::to_owned).collect()
}

/// The version after a change is only for showing a diff.
fn versions_to_restore(change: &Change) -> impl Iterator<Item = &Version> {
    let staged = change.index.as_ref().and_then(|index| index.copy.as_ref());
    [&change.before].into_iter().chain(staged)
}
