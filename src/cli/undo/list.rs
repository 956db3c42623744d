//! `toolrail undo --list`: each snapshot's call, its files, and whose they were.

use anyhow::Result;
use serde::Serialize;

use crate::changes::undo::{History, Options};
use crate::changes::{Actor, Change, Owner, Snapshot, Version};
use crate::cli::output;
use crate::util::text;
use crate::workspace::Workspace;

#[derive(Serialize)]
struct Row {
    id: u64,
    time: String,
    call: String,
    files: Vec<String>,
    /// Those of `files` that held the user's unsaved work.
    users_files: Vec<String>,
    /// Those of `files` whose work was lost.
    lost: Vec<String>,
    whose: &'static str,
    /// False if the call is not known to have run.
    happened: bool,
    undone: bool,
}

/// Calls that only created files, and the user's own changes, are left to `toolrail changes`.
pub fn print(
    history: &History,
    options: &Options,
    workspace: &Workspace,
    as_json: bool,
) -> Result<()> {
    let listed = history.snapshots.iter().rev().filter(|snapshot| {
        let is_undo = matches!(snapshot.actor, Actor::Undo { .. });
        (is_undo || snapshot.actor != Actor::User && snapshot.holds_copy())
            && snapshot
                .changes
                .iter()
                .any(|change| options.wants(&change.path))
    });
    let rows: Vec<Row> = listed
        .map(|snapshot| Row::of(snapshot, history, workspace))
        .collect();
    if as_json {
        return output::json(&rows);
    }
    if rows.is_empty() {
        return output::line("This project has no snapshot.");
    }
    output::table(
        ["ID", "TIME", "FILES", "WHOSE", "CALL"],
        rows.iter().map(Row::cells),
    )
}

impl Row {
    fn of(snapshot: &Snapshot, history: &History, workspace: &Workspace) -> Row {
        let names = |is_wanted: fn(&Change) -> bool| {
            let wanted = worth_naming(snapshot)
                .into_iter()
                .filter(|change| is_wanted(change));
            wanted.map(|change| name(change, workspace)).collect()
        };
        Row {
            id: snapshot.id,
            time: output::time(snapshot.at),
            call: snapshot.shown_reason(),
            files: names(|_| true),
            users_files: names(|change| change.owner == Some(Owner::User)),
            lost: names(|change| change.lost),
            whose: whose(snapshot),
            happened: history.has_happened(snapshot),
            undone: history.is_undone(snapshot.id),
        }
    }

    fn cells(&self) -> [String; 5] {
        let remark = if self.undone {
            ", undone"
        } else if !self.happened {
            ", not run"
        } else if !self.lost.is_empty() {
            ", lost"
        } else {
            ""
        };
        [
            self.id.to_string(),
            self.time.clone(),
            text::list(&self.files, 50),
            format!("{}{remark}", self.whose),
            self.call.clone(),
        ]
    }
}

/// The files that matter most come first, since a row has room for few.
fn worth_naming(snapshot: &Snapshot) -> Vec<&Change> {
    let mut changes: Vec<&Change> = snapshot.changes.iter().collect();
    changes.retain(|change| !matches!(change.before, Version::Folder { .. }));
    changes.sort_by_key(|it| {
        (
            !it.lost,
            it.owner != Some(Owner::User),
            it.before.is_absent(),
        )
    });
    changes
}

fn name(change: &Change, workspace: &Workspace) -> String {
    if change.before.is_absent() && change.changes_file() {
        return format!("the absence of {}", change.name(workspace));
    }
    change.name(workspace)
}

fn whose(snapshot: &Snapshot) -> &'static str {
    let owners: Vec<&Owner> = snapshot
        .changes
        .iter()
        .filter_map(|it| it.owner.as_ref())
        .collect();
    let is_another_session = |owner: &&Owner| match &snapshot.actor {
        Actor::Agent { session, .. } => owner.session() != Some(session),
        _ => false,
    };
    if owners.contains(&&Owner::User) {
        "yours"
    } else if owners.iter().any(is_another_session) {
        "another session's"
    } else if !owners.is_empty() {
        "the agent's"
    } else if snapshot.actor == Actor::Unknown {
        "not recorded"
    } else {
        "nothing unsaved"
    }
}
