//! What `require` and `stale-edit` remember of the changes that no effect foretold.

use crate::changes::{self, Actor, Change, Report, Version};
use crate::engine::inputs::Engine;
use crate::state::{Entry, Memory, Seen, Wrote};
use crate::util::{LayoutHash, Time};
use crate::workspace::files;

/// So many of a call's changes are remembered.
const MAX_REMEMBERED: usize = 2000;

/// The records to store for the changes in `reports` that were not predicted.
pub fn records_of(engine: &Engine, memory: &Memory, reports: &[Report]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for report in reports {
        let changes = report
            .snapshot
            .changes
            .iter()
            .filter(|it| is_unnamed(it) && it.changes_file());
        for change in changes.take(MAX_REMEMBERED) {
            entries.extend(wrote(engine, change, report.snapshot.at));
            if report.agent == memory.agent {
                entries.extend(outdated_sight(engine, memory, change));
            }
        }
    }
    entries
}

/// `rm -r` names a folder, and not the files that go with it.
fn is_unnamed(change: &Change) -> bool {
    change.uncertain || change.after == Some(Version::Absent)
}

/// The records to store for what `toolrail undo` has changed since a call that ran it began. An undo
/// brings the checkpoint up to date by itself, so no report has its changes.
pub fn records_of_undo(engine: &Engine, call_began: Time) -> Vec<Entry> {
    let Some(store) = engine.mode.store() else {
        return Vec::new();
    };
    let newest_first = store.snapshots(engine.workspace).rev();
    let undos = newest_first
        .take_while(|snapshot| snapshot.at >= call_began)
        .filter(|snapshot| matches!(snapshot.actor, Actor::Undo { .. }));
    let changes = undos.flat_map(|snapshot| snapshot.changes);
    changes
        .filter(Change::changes_file)
        .take(MAX_REMEMBERED)
        .filter_map(|change| wrote(engine, &change, call_began))
        .collect()
}

/// A pull is not the agent's change, and tests write to their database whenever they run.
fn wrote(engine: &Engine, change: &Change, call_began: Time) -> Option<Entry> {
    if change.follows_head || changes::is_database(&change.path) {
        return None;
    }
    let metadata = engine.workspace.metadata(&change.path);
    let modified = metadata.as_ref().map(files::modified).unwrap_or_default();
    let at = if modified < engine.now {
        modified.max(call_began)
    } else {
        call_began
    };
    let wrote = Wrote {
        modified,
        at,
        composed: false,
    };
    Some(Entry::put(change.path.to_string_lossy(), &wrote))
}

/// The agent's own command has changed a file that the agent had read.
fn outdated_sight(engine: &Engine, memory: &Memory, change: &Change) -> Option<Entry> {
    let key = change.path.to_string_lossy();
    let seen: Seen = memory.get(&key)?;
    let hash = engine.workspace.content(&change.path)?.hash();
    if hash == seen.hash {
        return None;
    }
    let before = match &change.before {
        Version::File { object, .. } => engine.mode.store()?.read(object).ok(),
        _ => None,
    };
    let was_stale = before.is_some_and(|before| LayoutHash::of(&change.path, &before) != seen.hash);
    let stale = seen.stale || was_stale;
    Some(Entry::put(
        key,
        &Seen {
            hash,
            stale,
            outdated: true,
            ..seen
        },
    ))
}
