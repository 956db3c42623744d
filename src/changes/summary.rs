//! The net effect of a session or a turn: one line for each file and each author, however often it changed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::snapshot::{Actor, Change, Snapshot};
use super::version::Version;
use crate::util::Time;

/// One session, or one of its turns.
#[derive(Clone, Debug)]
pub struct Period {
    pub session: String,
    pub started: Time,
    /// Only the turn that started at `started`.
    pub is_one_turn: bool,
}

/// Who made a change, as seen from the session that is being summed up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Author {
    Agent,
    /// It changed while one of the agent's opaque calls ran, so probably that call changed it.
    DuringCall,
    AnotherSession,
    User,
    Undo,
}

/// What a change did to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
    Renamed,
}

/// All that one author did to one file, taken together.
#[derive(Clone, Debug)]
pub struct NetChange {
    pub author: Author,
    /// From the first version before to the last version after.
    pub change: Change,
    pub renamed_from: Option<PathBuf>,
    /// The snapshots that make it up, oldest first.
    pub snapshots: Vec<u64>,
    /// The latest call that had a part in it.
    pub call: String,
}

impl NetChange {
    pub fn kind(&self) -> ChangeKind {
        if self.renamed_from.is_some() {
            ChangeKind::Renamed
        } else if self.change.before.is_absent() {
            ChangeKind::Created
        } else if self.change.after == Some(Version::Absent) {
            ChangeKind::Deleted
        } else {
            ChangeKind::Modified
        }
    }
}

impl Period {
    /// `None` if the change is not of this period.
    fn author_of(&self, snapshot: &Snapshot, change: &Change) -> Option<Author> {
        if let Actor::Agent { session, turn } = &snapshot.actor
            && *session == self.session
        {
            if snapshot.at < self.started || (self.is_one_turn && *turn != self.started) {
                return None;
            }
            let is_certain = !change.uncertain || change.before.is_absent();
            return Some(if is_certain {
                Author::Agent
            } else {
                Author::DuringCall
            });
        }
        // What the period's first scan found had happened before it.
        if snapshot.at <= self.started {
            return None;
        }
        match snapshot.actor {
            Actor::Agent { .. } => Some(Author::AnotherSession),
            Actor::User => Some(Author::User),
            Actor::Undo { .. } => Some(Author::Undo),
            Actor::Unknown => None,
        }
    }
}

/// Sorted by author and path. `snapshots` are oldest first.
pub fn net_changes(snapshots: &[Snapshot], period: &Period) -> Vec<NetChange> {
    let mut by_file: BTreeMap<(Author, &Path), NetChange> = BTreeMap::new();
    for snapshot in snapshots {
        let seen = snapshot
            .changes
            .iter()
            .filter(|it| it.after.is_some() && it.changes_file());
        for change in seen {
            let Some(author) = period.author_of(snapshot, change) else {
                continue;
            };
            let net = by_file
                .entry((author, &change.path))
                .or_insert_with(|| NetChange {
                    author,
                    change: change.clone(),
                    renamed_from: None,
                    snapshots: Vec::new(),
                    call: String::new(),
                });
            net.change.extend_with(change);
            net.snapshots.push(snapshot.id);
            net.call.clone_from(&snapshot.reason);
        }
    }
    let changes = by_file
        .into_values()
        .filter(|net| net.change.changes_file());
    join_renames(changes.collect())
}

/// A file that was deleted, and one that the same call created with the same content, were one rename.
fn join_renames(mut changes: Vec<NetChange>) -> Vec<NetChange> {
    let mut deleted: BTreeMap<(u64, String), usize> = BTreeMap::new();
    for (place, net) in changes.iter().enumerate() {
        if net.kind() == ChangeKind::Deleted
            && let (Some(&last), Some(content)) =
                (net.snapshots.last(), content_id(&net.change.before))
        {
            deleted.insert((last, content.to_owned()), place);
        }
    }
    let mut is_joined = vec![false; changes.len()];
    for place in 0..changes.len() {
        let net = &changes[place];
        if net.kind() != ChangeKind::Created {
            continue;
        }
        // After `git mv`, the index knows the new file by the blob that the old one was committed as.
        let staged = net
            .change
            .index
            .as_ref()
            .and_then(|index| index.after.as_ref());
        let names = [
            net.change.after.as_ref().and_then(content_id),
            staged.map(|blob| blob.id.as_str()),
        ];
        let source = names
            .into_iter()
            .flatten()
            .find_map(|name| deleted.remove(&(net.snapshots[0], name.to_owned())));
        if let Some(source) = source {
            is_joined[source] = true;
            changes[place].renamed_from = Some(changes[source].change.path.clone());
            changes[place].change.before = changes[source].change.before.clone();
        }
    }
    let remaining = changes
        .into_iter()
        .zip(is_joined)
        .filter(|(_, is_joined)| !is_joined);
    remaining.map(|(net, _)| net).collect()
}

/// All empty files are alike, so they have none.
fn content_id(version: &Version) -> Option<&str> {
    match version {
        Version::File {
            object, size: 1.., ..
        } => Some(object),
        Version::Committed { blob } => Some(&blob.id),
        _ => None,
    }
}
