//! The checks that `[[require]]` tables ask for: which runs count as one, and when one is due.
//!
//! toolrail never runs a check. When the agent runs one, the engine stores the outcome as a [`Check`]
//! record, and [`due`] compares the time of the last pass with that of each change to a file.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::{Role, Run};
use crate::policy::Require;
use crate::state::{Check, CheckRun, Window, Wrote};
use crate::util::Time;
use crate::workspace::{Zone, files, is_cache, is_generated};

/// A check that has to pass, or to pass again.
pub struct DueCheck {
    /// The files that have changed since its last pass. It is empty for a check that is wanted once
    /// in a session, whatever changes.
    pub changed: Vec<PathBuf>,
    /// How its latest run ended, if it has run.
    pub last_run: Option<CheckRun>,
}

/// Whether the run's success is a pass of the required check.
pub fn is_check(cx: &Context, require: &Require, run: &Run) -> bool {
    (require.run.matches(run) || is_among_tasks(require, run))
        && !run.has_role(Role::OnlyPretends)
        && !leaves_project(cx, run)
}

/// `make lint test` is a run of `make test` too.
fn is_among_tasks(require: &Require, run: &Run) -> bool {
    if !run.has_role(Role::RunsSeveralTasks) || !require.run.names_program(run) {
        return false;
    }
    let tasks = require.run.args();
    tasks
        .iter()
        .all(|task| run.args.iter().any(|word| word.text == *task))
}

/// After a `cd` out of the project, a run checks some other code.
fn leaves_project(cx: &Context, run: &Run) -> bool {
    let Some(dir) = &run.dir else {
        return false;
    };
    let workspace = cx.workspace();
    workspace.zone(dir) != Zone::Project && workspace.zone(cx.cwd()) == Zone::Project
}

/// Why the check is due, or `None` if its last pass still holds.
pub fn due(cx: &Context, require: &Require) -> Option<DueCheck> {
    let Check { passed, last } = record_of(cx, require);
    if is_wanted_once(require) {
        if passed.is_some() {
            return None;
        }
        return Some(DueCheck {
            changed: Vec::new(),
            last_run: last,
        });
    }

    let passed = passed.unwrap_or_default();
    let mut changed = recorded_changes(cx, require, passed);
    if changed.is_empty() && !cx.ownership().has_seen_all_at(&cx.workspace().project.root) {
        changed = unscanned_changes(cx, require, passed);
    }
    if changed.is_empty() {
        return None;
    }
    Some(DueCheck {
        changed,
        last_run: last,
    })
}

/// Whether a call since the check's last pass may have changed files that it did not name.
pub fn may_be_due_unseen(cx: &Context, require: &Require) -> bool {
    if is_wanted_once(require) {
        return false;
    }
    let passed = record_of(cx, require).passed;
    cx.windows()
        .iter()
        .any(|call| passed.is_none_or(|passed| call.until > passed))
}

/// Whether a change to `path` makes the check due.
pub fn is_watched(cx: &Context, require: &Require, path: &Path) -> bool {
    let place = cx.place(path);
    if place.relative.is_some_and(is_cache) {
        return false;
    }
    match &require.changed {
        Some(globs) => globs.matches(&place),
        None => place
            .relative
            .is_some_and(|inside| !is_generated(inside) && !inside.starts_with(".git")),
    }
}

fn record_of(cx: &Context, require: &Require) -> Check {
    cx.recall(&require.run.to_string()).unwrap_or_default()
}

/// With `changed = []`, one pass holds for the whole session.
fn is_wanted_once(require: &Require) -> bool {
    let globs = require.changed.as_ref();
    globs.is_some_and(|globs| globs.is_empty())
}

/// The watched files that the session's calls have changed after `since`.
fn recorded_changes(cx: &Context, require: &Require, since: Time) -> Vec<PathBuf> {
    let Some(memory) = cx.session().memory else {
        return Vec::new();
    };
    memory
        .all::<Wrote>("")
        .into_iter()
        .filter(|(_, wrote)| wrote.at > since)
        .map(|(path, _)| PathBuf::from(path))
        .filter(|path| is_watched(cx, require, path))
        .collect()
}

/// The same for scripts in a tree that is too large to scan after each call. Only git's status shows
/// what they wrote, and only the files' times tell that from the user's own edits.
fn unscanned_changes(cx: &Context, require: &Require, since: Time) -> Vec<PathBuf> {
    let windows = cx.windows().iter();
    let later_calls: Vec<&Window> = windows.filter(|call| call.until > since).collect();
    if later_calls.is_empty() {
        return Vec::new();
    }
    let workspace = cx.workspace();
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return Vec::new();
    };

    let mut changed = Vec::new();
    for entry in repository.unsaved() {
        if is_watched(cx, require, &entry.path)
            && let Some(metadata) = workspace.metadata(&entry.path)
        {
            let modified = files::modified(&metadata);
            if modified > since && is_during(&later_calls, modified) {
                changed.push(entry.path);
            }
        }
    }
    changed
}

fn is_during(calls: &[&Window], time: Time) -> bool {
    calls
        .iter()
        .any(|call| (call.from..=call.until).contains(&time))
}
