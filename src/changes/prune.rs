//! Keeps the store within its limits, by dropping what is worth least.
//!
//! A snapshot that holds lost work outlasts any number of routine ones, and one with an earlier version
//! of the user's work outlasts those with only an agent's. Within each kind, large ones go before small
//! ones and old ones before new ones.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

use super::snapshot::{Actor, Change, Snapshot};
use super::store::{LockedStore, Tally};
use super::version::{Owner, Version};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Value {
    Routine,
    /// It holds a version of the user's work that a call has changed since.
    UsersVersion,
    /// It may hold the only copy of somebody's work.
    OnlyCopy,
    /// A call in progress needs it, or it is the newest.
    InUse,
}

/// What pruning needs to know of a snapshot.
struct Candidate {
    id: u64,
    at: Time,
    is_of_a_call: bool,
    value: Value,
    /// Its copies and their sizes.
    objects: BTreeMap<String, u64>,
    /// Of its own list.
    size: u64,
}

/// What must stay whatever the limits say.
pub struct InUse {
    /// The checkpoint's copies and their sizes.
    pub objects: BTreeMap<String, u64>,
    pub snapshots: BTreeSet<u64>,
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
        // Stopping short of the limit leaves room, so that the next hook need not prune again.
        let target = limits.bytes / 8 * 7;
        let mut candidates = self.candidates(&in_use, workspace);
        let large = limits.bytes / 100;
        candidates.sort_by_key(|it| (it.value, it.objects.values().sum::<u64>() < large, it.id));

        let mut kept = in_use.objects;
        let mut bytes: u64 = kept.values().sum();
        let mut counts: BTreeMap<Value, usize> = BTreeMap::new();
        let mut dropped_through = None;
        for candidate in candidates.into_iter().rev() {
            let new_objects = candidate
                .objects
                .iter()
                .filter(|(name, _)| !kept.contains_key(*name));
            let cost = candidate.size + new_objects.map(|(_, size)| size).sum::<u64>();
            let count = counts.entry(candidate.value).or_default();
            let fits = bytes + cost <= target
                && *count < limits.count
                && now.since(candidate.at) <= limits.age;
            if fits || candidate.value == Value::InUse || self.remove(candidate.id).is_err() {
                *count += 1;
                bytes += cost;
                kept.extend(candidate.objects);
            } else if candidate.is_of_a_call {
                dropped_through = dropped_through.max(Some(candidate.at));
            }
        }
        self.remove_objects_but(&kept);
        self.tally.update(|tally| Tally { bytes, ..tally });
        dropped_through
    }

    fn candidates(&self, in_use: &InUse, workspace: &Workspace) -> Vec<Candidate> {
        let newest = self.tally.get().last_id;
        let snapshots = self.store.snapshots(workspace);
        snapshots
            .map(|snapshot| Candidate {
                id: snapshot.id,
                at: snapshot.at,
                is_of_a_call: matches!(snapshot.actor, Actor::Agent { .. }),
                value: if snapshot.id == newest || in_use.snapshots.contains(&snapshot.id) {
                    Value::InUse
                } else {
                    value_of(&snapshot)
                },
                objects: objects_of(snapshot.changes.iter().flat_map(Change::versions)),
                size: fs::metadata(self.store.snapshot_path(snapshot.id)).map_or(0, |it| it.len()),
            })
            .collect()
    }

    /// Nobody else writes while we hold the lock, so this also takes what a killed hook left behind.
    fn remove_objects_but(&self, kept: &BTreeMap<String, u64>) {
        for entry in fs::read_dir(self.store.objects_dir())
            .into_iter()
            .flatten()
            .flatten()
        {
            if !kept.contains_key(entry.file_name().to_string_lossy().as_ref()) {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

pub fn objects_of<'v>(versions: impl Iterator<Item = &'v Version>) -> BTreeMap<String, u64> {
    versions
        .filter_map(|version| Some((version.object()?.to_owned(), version.stored_size())))
        .collect()
}

fn value_of(snapshot: &Snapshot) -> Value {
    let mut copies = snapshot.changes.iter().filter(|it| it.before.has_content());
    match snapshot.actor {
        // Format 1 did not record whose a file was, and an undo may have replaced anything.
        Actor::Unknown | Actor::Undo { .. } => Value::OnlyCopy,
        Actor::Agent { .. } if snapshot.has_loss() => Value::OnlyCopy,
        Actor::Agent { .. } if copies.any(|it| it.owner == Some(Owner::User)) => {
            Value::UsersVersion
        }
        // The user's own deletion may in truth be that of a command left running.
        Actor::User if copies.any(|it| !it.after.as_ref().is_some_and(Version::has_content)) => {
            Value::UsersVersion
        }
        Actor::Agent { .. } | Actor::User => Value::Routine,
    }
}
