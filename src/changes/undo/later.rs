//! Whether somebody else has changed a file since the change that an undo is to take back.

use std::collections::BTreeMap;
use std::path::Path;

use super::step::Step;
use crate::changes::snapshot::{Actor, Change, Snapshot};
use crate::changes::version::Version;
use crate::util::Time;

/// A change, with the snapshot that lists it.
#[derive(Clone, Copy)]
pub struct Recorded<'s> {
    pub snapshot: &'s Snapshot,
    pub change: &'s Change,
}

impl Recorded<'_> {
    /// Ids do not give the order of changes, since the snapshot of a call that runs beside others grows
    /// after later ones were saved.
    pub fn seen_at(&self) -> Time {
        self.change.seen_at.unwrap_or(self.snapshot.at)
    }
}

/// The changes to each file in one snapshot and all later ones, oldest first.
pub struct LaterChanges<'s> {
    by_path: BTreeMap<&'s Path, Vec<Recorded<'s>>>,
}

impl<'s> LaterChanges<'s> {
    pub fn starting_at(id: u64, snapshots: &'s [Snapshot]) -> LaterChanges<'s> {
        let mut by_path: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for snapshot in snapshots.iter().filter(|snapshot| snapshot.id >= id) {
            for change in &snapshot.changes {
                if change.changes_file() && change.after.is_some() {
                    let changes = by_path.entry(&change.path).or_default();
                    changes.push(Recorded { snapshot, change });
                }
            }
        }
        LaterChanges { by_path }
    }

    /// Whether the journal saw somebody else change the file, or the file has been in a state that no
    /// recorded change left it in. The user's edit of a clean file shows only in the second way.
    pub fn changed_by_another(&self, step: &Step, since: &Snapshot) -> bool {
        // Format 1 and copies made without the state tell nothing of what came afterwards.
        let Some(after) = &step.change.after else {
            return false;
        };
        let changes = self.of(&step.change.path);
        let ours = changes.filter(|it| !is_another(&it.snapshot.actor, &since.actor));
        let mut known: Vec<&Version> = ours.filter_map(|it| it.change.after.as_ref()).collect();
        known.push(after);

        let mut last_seen = after;
        for Recorded { snapshot, change } in self.of(&step.change.path) {
            // A hook that was killed leaves its changes to be found a second time.
            let is_repeat = change.after.as_ref() == Some(last_seen);
            if snapshot.id > since.id && !is_repeat {
                // Before an opaque call the tree was scanned, so the user's change has its own snapshot.
                let follows_on =
                    change.uncertain || known.iter().any(|it| may_be_same(it, &change.before));
                if !follows_on || is_another(&snapshot.actor, &since.actor) {
                    return true;
                }
            }
            last_seen = change.after.as_ref().unwrap_or(last_seen);
        }
        !known.iter().any(|it| may_be_same(it, &step.present))
    }

    fn of(&self, path: &Path) -> impl Iterator<Item = &Recorded<'s>> {
        self.by_path.get(path).into_iter().flatten()
    }
}

/// A version that git holds cannot be compared with one in the store, and a folder counts as no file.
pub fn may_be_same(first: &Version, second: &Version) -> bool {
    if is_no_file(first) || is_no_file(second) {
        return is_no_file(first) && is_no_file(second);
    }
    first == second
        || matches!(first, Version::Committed { .. })
        || matches!(second, Version::Committed { .. })
}

pub fn is_no_file(version: &Version) -> bool {
    matches!(version, Version::Absent | Version::Folder { .. })
}

fn is_another(later: &Actor, first: &Actor) -> bool {
    match (later, first) {
        (Actor::Agent { session, .. }, Actor::Agent { session: first, .. }) => session != first,
        (Actor::User, _) => true,
        _ => false,
    }
}
