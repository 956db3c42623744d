//! Keeps the store within its limits, by dropping what is worth least.
//!
//! A snapshot that holds lost work outlasts any number of routine ones, and one with an earlier version
//! of the user's work outlasts those with only an agent's. Within each kind, old ones go before new ones.
//! Large copies are weighed apart from their snapshots, so that a database which changes with every call
//! takes no small file with it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::time::Duration;

use super::precious::is_database;
use super::snapshot::{Actor, Change, Snapshot};
use super::store::{LockedStore, Store, Tally};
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
    /// It holds a version of the user's database. Any run of their tests may make another.
    UsersDatabase,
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

fn value_of(snapshot: &Snapshot) -> Value {
    // Format 1 did not record whose a file was, and an undo may have replaced anything.
    if matches!(snapshot.actor, Actor::Unknown | Actor::Undo { .. }) {
        return Value::OnlyCopy;
    }
    let changes = snapshot.changes.iter();
    let values = changes.map(|change| value_of_change(change, &snapshot.actor));
    values.max().unwrap_or(Value::Routine)
}

fn value_of_change(change: &Change, actor: &Actor) -> Value {
    if change.lost {
        return Value::OnlyCopy;
    }
    let is_gone = !change.after.as_ref().is_some_and(Version::has_content);
    let is_users = match (actor, &change.owner) {
        // The user's own deletion may in truth be that of a command left running.
        (Actor::User, _) => is_gone,
        (_, Some(owner)) => *owner == Owner::User,
        // An ignored file, or one outside the project, is copied without anybody knowing whose it is.
        (_, None) => is_gone && change.before.object().is_some(),
    };
    if !is_users || !change.before.has_content() {
        Value::Routine
    } else if is_database(&change.path) {
        Value::UsersDatabase
    } else {
        Value::UsersVersion
    }
}

#[cfg(test)]
mod tests {
    use std::path::PathBuf;

    use tempfile::TempDir;

    use super::*;

    /// A copy of over 1,000 bytes is large.
    const SMALL_LIMITS: Limits = Limits {
        bytes: 1_000_000,
        count: 1000,
        age: Duration::from_hours(24),
    };
    const NOW: Time = Time(1_000_000_000_000);

    struct Bench {
        store: Store,
        workspace: Workspace,
        _scratch: TempDir,
    }

    impl Bench {
        fn new() -> Bench {
            let scratch = tempfile::tempdir().unwrap();
            Bench {
                store: Store::beside(scratch.path()),
                workspace: Workspace::at(scratch.path()),
                _scratch: scratch,
            }
        }

        /// A copy of `size` bytes, which differs from those with another `mark`.
        fn copy(&self, mark: &str, size: usize) -> Version {
            let content = mark.to_owned() + &" ".repeat(size - mark.len());
            let stored = self
                .store
                .lock()
                .unwrap()
                .keep_bytes(content.as_bytes())
                .unwrap();
            Version::File {
                object: stored.object,
                mode: 0o644,
                size: stored.size,
            }
        }

        /// Saves a call's snapshot.
        fn save(&self, changes: Vec<Change>) -> u64 {
            let actor = Actor::Agent {
                session: "s1".to_owned(),
                turn: NOW,
            };
            let mut snapshot = Snapshot::new(actor, "a call", NOW, &self.workspace);
            snapshot.changes = changes;
            self.store.lock().unwrap().save(&mut snapshot).unwrap();
            snapshot.id
        }

        fn save_routine(&self, count: usize, size: usize) {
            for number in 0..count {
                let before = self.copy(&format!("routine {number}"), size);
                self.save(vec![edit(
                    "own.py",
                    &before,
                    Owner::Session("s1".to_owned()),
                )]);
            }
        }

        fn prune(&self, in_use: InUse, limits: &Limits) -> Option<Time> {
            self.store
                .lock()
                .unwrap()
                .prune(in_use, limits, NOW, &self.workspace)
        }

        fn can_restore(&self, id: u64, version: &Version) -> bool {
            self.store.ids().contains(&id) && self.store.holds(version)
        }

        fn bytes_on_disk(&self) -> u64 {
            let entries = walkdir::WalkDir::new(self.store.dir())
                .into_iter()
                .flatten();
            let files = entries.filter(|it| it.file_type().is_file() && it.file_name() != "lock");
            files.map(|it| it.metadata().unwrap().len()).sum()
        }
    }

    fn edit(path: &str, before: &Version, owner: Owner) -> Change {
        Change {
            after: Some(Version::NotKept {
                size: 1,
                modified: NOW,
            }),
            owner: Some(owner),
            ..Change::predicted(PathBuf::from(path), before.clone())
        }
    }

    fn loss(path: &str, before: &Version) -> Change {
        Change {
            after: Some(Version::Absent),
            lost: true,
            ..edit(path, before, Owner::User)
        }
    }

    #[test]
    fn routine_snapshots_go_first_however_many_there_are() {
        let bench = Bench::new();
        let (lost, edited) = (bench.copy("lost", 100), bench.copy("edited", 100));
        let ignored = bench.copy("ignored", 100);
        let of_loss = bench.save(vec![loss("a.py", &lost)]);
        let of_edit = bench.save(vec![edit("b.py", &edited, Owner::User)]);
        let of_removal = bench.save(vec![Change::predicted("local/c".into(), ignored.clone())]);
        bench.save_routine(10, 100);
        let limits = Limits {
            count: 3,
            ..SMALL_LIMITS
        };
        assert_eq!(bench.prune(InUse::default(), &limits), Some(NOW));
        assert_eq!(bench.store.ids(), [1, 2, 3, 10, 11, 12, 13]);
        assert!(bench.can_restore(of_loss, &lost) && bench.can_restore(of_edit, &edited));
        assert!(bench.can_restore(of_removal, &ignored));
    }

    #[test]
    fn the_cap_is_held_and_the_bytes_are_counted_afresh() {
        for (count, size) in [(40, 50_000), (900, 1000)] {
            let bench = Bench::new();
            let lost = bench.copy("lost", 200_000);
            let of_loss = bench.save(vec![loss("a.py", &lost)]);
            bench.save_routine(count, size);
            assert!(bench.bytes_on_disk() > SMALL_LIMITS.bytes);
            bench.prune(InUse::default(), &SMALL_LIMITS);
            assert!(bench.bytes_on_disk() <= SMALL_LIMITS.bytes);
            assert_eq!(
                bench.store.lock().unwrap().tally.get().bytes,
                bench.bytes_on_disk()
            );
            assert!(bench.can_restore(of_loss, &lost));
        }
    }

    #[test]
    fn the_cap_is_held_against_the_newest_snapshot_too() {
        let bench = Bench::new();
        let copies = ["a", "b", "c"].map(|mark| bench.copy(mark, 400_000));
        bench.save(copies.iter().map(|copy| loss("a.bin", copy)).collect());
        bench.prune(InUse::default(), &SMALL_LIMITS);
        assert_eq!(copies.iter().filter(|it| bench.store.holds(it)).count(), 2);
    }

    #[test]
    fn the_cap_is_held_without_the_state() {
        let bench = Bench::new();
        let checkpoints = bench.copy("checkpoint", 100_000);
        bench.save_routine(30, 50_000);
        let store = bench.store.lock().unwrap();
        store.prune_without_state(&SMALL_LIMITS, NOW, &bench.workspace);
        assert!(bench.bytes_on_disk() <= SMALL_LIMITS.bytes);
        assert!(bench.store.holds(&checkpoints));
    }

    #[test]
    fn a_database_that_keeps_changing_evicts_no_small_file() {
        for change_database in [loss, |path: &str, rows: &Version| {
            edit(path, rows, Owner::User)
        }] {
            let bench = Bench::new();
            let (notes, rows) = (bench.copy("notes", 500), bench.copy("rows", 60_000));
            let first = bench.save(vec![
                edit("notes.md", &notes, Owner::User),
                edit("dev.db", &rows, Owner::User),
            ]);
            for number in 0..30 {
                let rows = bench.copy(&format!("rows {number}"), 60_000);
                bench.save(vec![change_database("dev.db", &rows)]);
            }
            let limits = Limits {
                count: 20,
                ..SMALL_LIMITS
            };
            bench.prune(InUse::default(), &limits);
            assert!(bench.bytes_on_disk() <= limits.bytes);
            assert!(bench.can_restore(first, &notes));
        }
    }

    #[test]
    fn what_is_in_use_stays_whatever_the_limits() {
        let bench = Bench::new();
        let (shared, running) = (bench.copy("shared", 100), bench.copy("running", 100));
        let of_running_call = bench.save(vec![loss("a.py", &running)]);
        let dropped = bench.save(vec![loss("b.py", &shared)]);
        bench.save_routine(1, 100);
        let in_use = InUse {
            objects: objects_of([&shared].into_iter()),
            snapshots: BTreeSet::from([of_running_call]),
        };
        bench.prune(
            in_use,
            &Limits {
                count: 0,
                ..SMALL_LIMITS
            },
        );
        assert!(bench.can_restore(of_running_call, &running));
        assert!(bench.store.holds(&shared) && !bench.store.ids().contains(&dropped));
    }

    #[test]
    fn old_snapshots_go_whatever_they_hold() {
        let bench = Bench::new();
        let lost = bench.copy("lost", 100);
        bench.save(vec![loss("a.py", &lost)]);
        bench.save_routine(1, 100);
        let later = NOW + SMALL_LIMITS.age * 2;
        let store = bench.store.lock().unwrap();
        store.prune(InUse::default(), &SMALL_LIMITS, later, &bench.workspace);
        assert_eq!(bench.store.ids(), [2]);
        assert!(!bench.store.holds(&lost));
    }

    #[test]
    fn what_a_killed_hook_left_is_removed() {
        let bench = Bench::new();
        bench.copy("named by nothing", 100);
        bench
            .store
            .lock()
            .unwrap()
            .temporary_file()
            .unwrap()
            .keep()
            .unwrap();
        bench.prune(InUse::default(), &SMALL_LIMITS);
        assert_eq!(fs::read_dir(bench.store.objects_dir()).unwrap().count(), 0);
    }

    #[test]
    fn a_snapshot_of_format_1_outlasts_routine_ones() {
        let bench = Bench::new();
        let copy = bench.copy("released", 100);
        let entry = serde_json::json!({
            "path": "/app/a.py", "kind": "file", "object": copy.object(), "mode": 0o644, "size": 100
        });
        let snapshot = serde_json::json!({"at": NOW, "reason": "rm a.py", "entries": [entry]});
        fs::write(bench.store.snapshot_path(1), snapshot.to_string()).unwrap();
        bench.save_routine(5, 100);
        bench.prune(
            InUse::default(),
            &Limits {
                count: 1,
                ..SMALL_LIMITS
            },
        );
        assert_eq!(bench.store.ids(), [1, 5, 6]);
        assert!(bench.store.holds(&copy));
    }
}
