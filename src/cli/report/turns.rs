//! The files that each turn of a session changed, from the change journal's snapshots.
//!
//! The page may be shared, so it gets names only: never a diff or a file's content.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use crate::changes::{self, Actor, Author, ChangeKind, NetChange, Period, Snapshot, Store};
use crate::shell;
use crate::util::Time;
use crate::workspace::Workspace;

/// A turn that changed more files than this has the rest only counted.
const MAX_FILES: usize = 100;

/// What the agent changed from one prompt to the next.
#[derive(Serialize)]
pub struct Turn {
    /// When it started, in seconds since the Unix epoch.
    at: i64,
    /// Those whose work was lost come first.
    files: Vec<ChangedFile>,
    unlisted: usize,
    /// When its last call that changed something was made, in seconds too.
    #[serde(skip)]
    pub last_change: i64,
}

#[derive(Serialize)]
struct ChangedFile {
    path: String,
    change: ChangeKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    from: Option<String>,
    by: Author,
    lost: bool,
    snapshots: Vec<u64>,
}

/// The turns that changed something, oldest first, by their session's id.
pub fn by_session(store: &Store, workspace: &Workspace) -> BTreeMap<String, Vec<Turn>> {
    let mut snapshots: BTreeMap<String, BTreeMap<Time, Vec<Snapshot>>> = BTreeMap::new();
    for snapshot in store.snapshots(workspace) {
        if let Actor::Agent { session, turn } = &snapshot.actor {
            let of_session = snapshots.entry(session.clone()).or_default();
            of_session.entry(*turn).or_default().push(snapshot);
        }
    }
    let mut turns: BTreeMap<String, Vec<Turn>> = BTreeMap::new();
    for (session, of_session) in snapshots {
        for (started, of_turn) in of_session {
            let period = Period {
                session: session.clone(),
                started,
                is_one_turn: true,
            };
            let turn = Turn::of(&period, &of_turn, workspace);
            turns.entry(session.clone()).or_default().extend(turn);
        }
    }
    turns
}

impl Turn {
    /// `None` if the turn left every file as it found it.
    fn of(period: &Period, snapshots: &[Snapshot], workspace: &Workspace) -> Option<Turn> {
        let mut changes = changes::net_changes(snapshots, period);
        if changes.is_empty() {
            return None;
        }
        changes.sort_by_key(|net| !net.change.lost);
        Some(Turn {
            at: period.started.as_secs(),
            unlisted: changes.len().saturating_sub(MAX_FILES),
            files: changes
                .into_iter()
                .take(MAX_FILES)
                .map(|net| ChangedFile::of(net, workspace))
                .collect(),
            last_change: snapshots.iter().map(|it| it.at).max()?.as_secs(),
        })
    }
}

impl ChangedFile {
    fn of(net: NetChange, workspace: &Workspace) -> ChangedFile {
        ChangedFile {
            path: name(&net.change.path, workspace),
            change: net.kind(),
            from: net.renamed_from.map(|from| name(&from, workspace)),
            by: net.author,
            lost: net.change.lost,
            snapshots: net.snapshots,
        }
    }
}

fn name(path: &Path, workspace: &Workspace) -> String {
    shell::redact(&workspace.show(path))
}
