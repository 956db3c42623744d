use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use tempfile::TempDir;

use super::limits::{InUse, Limits, objects_of};
use crate::changes::snapshot::{Actor, Change, Snapshot};
use crate::changes::store::Store;
use crate::changes::version::{Owner, Version};
use crate::util::Time;
use crate::workspace::Workspace;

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
