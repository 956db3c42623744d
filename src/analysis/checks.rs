//! The checks that `[[require]]` tables ask for: which runs count as one, and when one is due.
//!
//! toolrail never runs a check. When the agent runs one, the engine stores the outcome as a [`Check`]
//! record, and [`due`] asks which files have changed since the last pass.

use std::iter;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::{changed_files, test_runs};
use crate::model::{Nature, Role, Run};
use crate::policy::{CommandPattern, Require};
use crate::shell;
use crate::state::{Check, CheckRun};
use crate::workspace::is_cache;

const MAX_RUNS_IN_A_CALL: usize = 32;

/// A check that has to pass, or to pass again.
pub struct DueCheck {
    /// The files that have changed since its last pass. It is empty for a check that is wanted once
    /// in a session, whatever changes.
    pub changed: Vec<PathBuf>,
    /// How its latest run ended, if it has run.
    pub last_run: Option<CheckRun>,
}

/// A run of a required check, among a call's effects.
pub struct CheckStart {
    pub position: usize,
    /// The call can succeed only if the check does, unlike `pytest || true`.
    pub proven: bool,
    /// An argument with which it does less than the policy asks for, so that it is no pass.
    pub left_out: Option<String>,
    /// The run at `position` starts a script that runs the check, but that may succeed if the check fails.
    pub is_hidden_by_script: bool,
    /// The check is a script that does more after its tests, so their summary does not speak for it.
    pub outlasts_tests: bool,
}

/// The runs in this call of any command that `require` lists, in their order.
pub fn runs_in_call(cx: &Context, require: &Require) -> Vec<CheckStart> {
    let effects = cx.effects();
    let mut starts = Vec::new();
    for position in 0..effects.list.len() {
        if starts.len() >= MAX_RUNS_IN_A_CALL {
            break;
        }
        let Some(run) = effects.run_at(position) else {
            continue;
        };
        let patterns = require
            .run
            .iter()
            .filter(|pattern| is_run_of(cx, pattern, run));
        // `None` is the least, so one entry that is run in full is enough.
        let direct = patterns.map(|pattern| (left_out(cx, pattern, position), false));
        if let Some((left_out, is_hidden_by_script)) = direct
            .min()
            .or_else(|| best_run_in_script(cx, require, run))
            && !test_runs::unstashes_after(effects, position)
        {
            starts.push(CheckStart {
                position,
                proven: !is_hidden_by_script && test_runs::is_proven(effects, position),
                left_out,
                is_hidden_by_script,
                outlasts_tests: outlasts_tests(cx, require, run),
            });
        }
    }
    starts
}

/// If `starter` starts a script that certainly runs the check: what the fullest such run leaves out, and
/// whether the script hides its status.
fn best_run_in_script(
    cx: &Context,
    require: &Require,
    starter: &Run,
) -> Option<(Option<String>, bool)> {
    let script = cx.scripts()?.started_by(starter)?;
    let mut found = Vec::new();
    for (runs, is_hidden) in [(&script.proven, false), (&script.unproven, true)] {
        for run in runs {
            for pattern in require.run.iter().filter(|it| is_run_of(cx, it, run)) {
                let pretence = pretence(pattern, run);
                let left_out = pretence.or_else(|| test_runs::left_out_by(cx, run, pattern.args()));
                found.push((left_out, is_hidden));
            }
        }
    }
    found.into_iter().min()
}

/// As `npm test` does if it stands for `jest && eslint .`, and says nothing when `eslint` fails.
fn outlasts_tests(cx: &Context, require: &Require, starter: &Run) -> bool {
    let Some(script) = cx.scripts().and_then(|scripts| scripts.started_by(starter)) else {
        return false;
    };
    let is_listed = |run: &Run| require.run.iter().any(|it| is_run_of(cx, it, run));
    if script.proven.iter().chain(&script.unproven).any(is_listed) {
        return false;
    }
    let programs: Vec<&Run> = script
        .proven
        .iter()
        .filter(|run| matches!(run.nature, Nature::Opaque | Nature::Reformats))
        .collect();
    let last_test = programs.iter().rposition(|run| run.has_role(Role::Test));
    last_test.is_some_and(|last| last + 1 < programs.len())
}

fn is_run_of(cx: &Context, pattern: &CommandPattern, run: &Run) -> bool {
    let fits =
        pattern.matches(run) || is_among_tasks(pattern, run) || is_spelled_otherwise(pattern, run);
    fits && !test_runs::leaves_project(cx, run)
}

/// `pytest ./tests/unit/` is a run of `python -m pytest tests/unit`, and `./mvnw test` one of `mvn test`.
fn is_spelled_otherwise(pattern: &CommandPattern, run: &Run) -> bool {
    if !run.has_role(Role::Test) {
        return false;
    }
    let pattern = CommandPattern::from_words(shell::plainest_spelling(pattern.words()));
    run.spellings().any(|run| {
        let args = run.args.iter().map(|word| word.text.as_str());
        let words = shell::plainest_spelling(iter::once(&*run.program).chain(args));
        let run = shell::plain_run(words);
        pattern.matches(&run) || is_among_tasks(&pattern, &run)
    })
}

/// `make lint test` is a run of `make test` too.
fn is_among_tasks(pattern: &CommandPattern, run: &Run) -> bool {
    if !run.has_role(Role::RunsSeveralTasks) || !pattern.names_program(run) {
        return false;
    }
    let mut tasks = pattern.args().iter();
    tasks.all(|task| run.args.iter().any(|word| word.text == *task))
}

/// What the pattern names itself is never left out: a policy may well ask for `pytest -m fast`.
fn left_out(cx: &Context, pattern: &CommandPattern, position: usize) -> Option<String> {
    let effects = cx.effects();
    let run = effects.run_at(position)?;
    if let Some(option) = pretence(pattern, run) {
        return Some(option);
    }
    // What a wrapper's own words start is part of the command. What a script starts is the check itself.
    let mut started = test_runs::with_started(effects, position);
    let test = started.find(|run| !run.wrapper || run.has_role_by_any_name(Role::Test))?;
    test_runs::left_out_by(cx, test, pattern.args())
}

/// An option, beyond those of the pattern, with which the run only pretends.
fn pretence(pattern: &CommandPattern, run: &Run) -> Option<String> {
    let mut further = run
        .args
        .iter()
        .filter(|word| !pattern.args().contains(&word.text));
    let option = further.find(|word| shell::makes_pretend(run, &word.text))?;
    Some(option.text.clone())
}

/// What the output of a call that has ended says of the check at `position`, if it says anything.
pub fn reported_ending(cx: &Context, position: usize) -> Option<CheckRun> {
    let summary = test_runs::summary_of(cx, position);
    if summary.has_objection() {
        return Some(CheckRun::Failed);
    }
    let has_passed = summary.shows_pass() && !test_runs::has_failed_alone(cx, position);
    has_passed.then_some(CheckRun::Passed)
}

/// Whether files may have changed after the check at `position`, in ways that the call's text does not
/// show. We then cannot tell what the check itself wrote from what came after it.
pub fn is_overtaken(cx: &Context, position: usize) -> bool {
    let effects = cx.effects();
    let mut others = test_runs::other_programs(effects, position);
    let mut changes = cx
        .reports()
        .iter()
        .flat_map(|report| &report.snapshot.changes);
    others.any(|(place, run)| place > position && !run.has_role_by_any_name(Role::Test))
        && changes.any(|change| change.uncertain && change.changes_file() && !change.follows_head)
}

/// Why the check is due, or `None` if its last pass still holds.
pub fn due(cx: &Context, require: &Require) -> Option<DueCheck> {
    let Check { passed, last } = record_of(cx, require);
    let changed = if require.is_wanted_once() {
        if passed.is_some() {
            return None;
        }
        Vec::new()
    } else {
        let since = passed.unwrap_or_default();
        let changed = changed_files::since(cx, since, |path| is_watched(cx, require, path));
        if changed.is_empty() {
            return None;
        }
        changed
    };
    Some(DueCheck {
        changed,
        last_run: last,
    })
}

/// Whether a call since the check's last pass may have changed files that it did not name.
pub fn may_be_due_unseen(cx: &Context, require: &Require) -> bool {
    if require.is_wanted_once() {
        return false;
    }
    let passed = record_of(cx, require).passed;
    cx.windows()
        .iter()
        .any(|call| passed.is_none_or(|passed| call.until > passed))
}

/// Whether a change to `path` makes the requirement due.
pub fn is_watched(cx: &Context, require: &Require, path: &Path) -> bool {
    let place = cx.place(path);
    if place.relative.is_some_and(is_cache) || require.ignore.matches(&place) {
        return false;
    }
    match &require.changed {
        Some(globs) => globs.matches(&place),
        None => changed_files::is_source(cx, path),
    }
}

fn record_of(cx: &Context, require: &Require) -> Check {
    cx.recall(&require.check_name()).unwrap_or_default()
}
