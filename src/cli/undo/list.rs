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

/// Prints the snapshots, the latest first.
pub fn print(
    history: &History,
    options: &Options,
    workspace: &Workspace,
    as_json: bool,
) -> Result<()> {
    let rows: Vec<Row> = history
        .snapshots
        .iter()
        .rev()
        .filter(|snapshot| is_listed(snapshot, options))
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

/// Calls that only created files, and the user's own changes, are left to `toolrail changes`.
fn is_listed(snapshot: &Snapshot, options: &Options) -> bool {
    let is_worth_undoing = match snapshot.actor {
        Actor::Undo { .. } => true,
        Actor::User => false,
        _ => snapshot.holds_copy(),
    };
    is_worth_undoing
        && snapshot
            .changes
            .iter()
            .any(|change| options.wants(&change.path))
}

impl Row {
    fn of(snapshot: &Snapshot, history: &History, workspace: &Workspace) -> Row {
        Row {
            id: snapshot.id,
            time: output::time(snapshot.at),
            call: snapshot.shown_reason(),
            files: names(snapshot, workspace, |_| true),
            users_files: names(snapshot, workspace, |change| {
                change.owner == Some(Owner::User)
            }),
            lost: names(snapshot, workspace, |change| change.lost),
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

fn names(
    snapshot: &Snapshot,
    workspace: &Workspace,
    is_wanted: fn(&Change) -> bool,
) -> Vec<String> {
    let mut changes = worth_naming(snapshot);
    changes.retain(|change| is_wanted(change));
    changes
        .iter()
        .map(|change| name(change, workspace))
        .collect()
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
    if owners.contains(&&Owner::User) {
        "yours"
    } else if owners
        .iter()
        .any(|owner| is_another_session(owner, &snapshot.actor))
    {
        "another session's"
    } else if !owners.is_empty() {
        "the agent's"
    } else if snapshot.actor == Actor::Unknown {
        "not recorded"
    } else {
        "nothing unsaved"
    }
}

/// Whether an agent changed a file whose owner is not its own session.
fn is_another_session(owner: &Owner, actor: &Actor) -> bool {
    matches!(actor, Actor::Agent { session, .. } if owner.session() != Some(session))
}
