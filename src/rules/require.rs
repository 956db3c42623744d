//! The `require` rule: a change calls for a check, or for a change elsewhere, before the agent stops
//! or runs some command.
//!
//! The engine records each run of a check as it sees the agent make it, and [`checks::due`] tells
//! whether files have changed since the last pass. This file decides when that matters, and gives
//! up after a few refusals where the agent could otherwise never go on.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::checks::{self, DueCheck};
use crate::analysis::{Context, changed_files, spending};
use crate::model::{Dialect, Effect, EffectKind, Role, WriteKind};
use crate::policy::{Before, CommandPattern, Require};
use crate::state::{CheckRun, Entry, Record, Scope, Wrote};
use crate::util::{Time, text};
use crate::workspace::is_cache;

pub static RULE: Rule = Rule {
    id: "require",
    summary: "Wants a check to pass, or another file to change, before the agent stops or runs a command.",
    explanation: "One of the commands in a `[[require]]` table's `run` must have passed since the session's \
        agents last changed a matching file, by a tool, a command or a script. A change that was taken back is \
        none. toolrail watches the agent run the check, and never runs it itself.\n\n\
        A pass is an exit status of 0. Where a pipe, `|| true` or a later command hides the status, it is the \
        test runner's own summary. A run with a filter or a single file is no pass, unless `run` names that \
        itself. Neither is a dry run, or a run after a `cd` out of the project. On one line, the check counts \
        only if `&&` leads from it to the command.\n\n\
        With `touch`, one of those files must have changed too. A stop is refused at most `rounds` times for \
        each prompt; then it passes, and the user is told that the work is unverified.",
    policy: "[[require]]\nbefore = 'git commit'\nrun = 'make lint'",
    fires: &["echo x > src/new.py && git commit -am x"],
    passes: &["echo x > src/new.py && make lint && git commit -am x"],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

/// How often one requirement has led to a refusal since the user's last prompt.
#[derive(Default, Serialize, Deserialize)]
struct Rounds(usize);

impl Record for Rounds {
    const KIND: &'static str = "rounds";
    const SCOPE: Scope = Scope::Turn;
}

/// When a `touch` was last met or given up on. Only later changes call for another.
#[derive(Serialize, Deserialize)]
struct Touched(Time);

impl Record for Touched {
    const KIND: &'static str = "touched";
    const SCOPE: Scope = Scope::Session;
}

const FILES_CHARS: usize = 80;
const CHECKS_CHARS: usize = 70;

fn check(cx: &Context) -> Option<Finding> {
    let requires = &cx.policy().requires;
    let mut acts = Vec::new();
    for require in requires {
        let findings = match &require.before {
            Before::Stop if cx.is_stop() => {
                [check_touch(cx, require, &[]), check_stop(cx, require)]
            }
            Before::Command(command) if cx.is_before_call() => {
                let Some(command_at) = last_run_of(cx, command) else {
                    continue;
                };
                let earlier = &cx.effects().list[..command_at];
                [
                    check_touch(cx, require, earlier),
                    check_command(cx, require, command, command_at),
                ]
            }
            _ => continue,
        };
        for finding in findings.into_iter().flatten() {
            if finding.refuses() {
                return Some(finding);
            }
            acts.extend(finding.acts);
        }
    }
    if !acts.is_empty() {
        return Some(Finding {
            acts,
            ..Finding::silent()
        });
    }
    let is_unknown = cx.lacks_disk() && requires.iter().any(|require| needs_disk(cx, require));
    is_unknown.then(Finding::not_judged)
}

fn check_stop(cx: &Context, require: &Require) -> Option<Finding> {
    if require.run.is_empty() {
        return None;
    }
    let due = checks::due(cx, require)?;
    let key = format!("stop {}", require.check_name());
    let refusal = within_rounds(
        cx,
        require,
        key,
        refusal(cx, require, &due, "before you stop"),
    );
    Some(refusal.unwrap_or_else(|| warn_user(&format!("{} has not passed", checks_named(require)))))
}

/// The refusal, counted under `key`, or `None` once there have been enough of them.
fn within_rounds(
    cx: &Context,
    require: &Require,
    key: String,
    refusal: Finding,
) -> Option<Finding> {
    let Rounds(refused) = cx.recall(&key).unwrap_or_default();
    // An agent whose budget is spent could not do what is asked if it tried.
    if refused >= require.rounds || (cx.is_stop() && spending::is_spent(cx)) {
        return None;
    }
    Some(refusal.remember(key, &Rounds(refused + 1)))
}

fn check_command(
    cx: &Context,
    require: &Require,
    command: &CommandPattern,
    command_at: usize,
) -> Option<Finding> {
    if require.run.is_empty() {
        return None;
    }
    let effects = cx.effects();
    let mut starts = checks::runs_in_call(cx, require);
    starts.retain(|start| start.position < command_at);
    let (whole, partial): (Vec<_>, Vec<_>) = starts.iter().partition(|it| it.left_out.is_none());
    // A check on the same line counts only if the command cannot run unless the check has passed.
    let check_at = effects
        .chain(effects.list[command_at].after)
        .find(|&index| {
            whole
                .iter()
                .any(|start| start.position == index && !start.is_hidden_by_script)
        });

    let unchecked = &effects.list[check_at.unwrap_or(0)..command_at];
    let mut due = if let Some(path) = first_watched_change(cx, require, unchecked) {
        DueCheck {
            changed: vec![path],
            last_run: None,
        }
    } else if check_at.is_some() {
        return None;
    } else {
        checks::due(cx, require)?
    };

    let mut when = format!("before `{command}`");
    if check_at.is_none() && !whole.is_empty() {
        when.push_str(cx.dialect().choose(
            ", joined to it by `&&`",
            ", with `if (-not $?) { exit 1 }` between them",
        ));
    } else if !partial.is_empty() {
        due.last_run = Some(CheckRun::Partial);
    }
    let refusal = refusal(cx, require, &due, &when);
    if !matches!(due.last_run, Some(CheckRun::Unknown)) {
        return Some(refusal);
    }

    // A host that never reports a status must not block the command for ever.
    let key = format!("{command} {}", require.check_name());
    let reason = format!("the status of {} is unknown", checks_named(require));
    Some(within_rounds(cx, require, key, refusal).unwrap_or_else(|| warn_user(&reason)))
}

/// `earlier` are the effects that this call has before the command that is held back.
fn check_touch(cx: &Context, require: &Require, earlier: &[Effect]) -> Option<Finding> {
    if require.touch.is_empty() {
        return None;
    }
    let wanted = require.touch.written().join(" or ");
    let key = format!(
        "{} {wanted} {:?}",
        require.before,
        require.changed.as_ref().map(|it| it.written())
    );
    let last_met = cx.recall::<Touched>(&key).map(|Touched(at)| at);
    let since = last_met.unwrap_or_default();
    let mut changed = changed_files::since(cx, since, |path| {
        checks::is_watched(cx, require, path) && !is_to_touch(cx, require, path)
    });
    changed.extend(first_watched_change(cx, require, earlier));
    let is_wanted_anyway = require.is_wanted_once() && last_met.is_none();
    if changed.is_empty() && !is_wanted_anyway {
        return None;
    }

    let settled = Act::RememberIfItRuns(Entry::put(&key, &Touched(cx.now())));
    if has_touched(cx, require, since, earlier) {
        return Some(Finding::silent().with(settled));
    }
    let wanted = text::excerpt(&wanted, CHECKS_CHARS);
    let what = if changed.is_empty() {
        format!("This project wants a change to {wanted}, and there is none.")
    } else {
        format!(
            "A change to {} needs a change to {wanted}, and there is none.",
            listed(cx, &changed)
        )
    };
    let Before::Command(command) = &require.before else {
        let next =
            format!("update {wanted} before you stop, or tell the user why that is not needed.");
        let refusal = within_rounds(cx, require, key, Finding::deny(what, next));
        return Some(
            refusal
                .unwrap_or_else(|| warn_user(&format!("{wanted} has not changed")).with(settled)),
        );
    };
    let next = format!("update {wanted} before `{command}`. If that is not needed, ask the user.");
    Some(Finding::deny(what, next))
}

fn is_to_touch(cx: &Context, require: &Require, path: &Path) -> bool {
    let place = cx.place(path);
    require.touch.matches(&place) && !place.relative.is_some_and(is_cache)
}

fn has_touched(cx: &Context, require: &Require, since: Time, earlier: &[Effect]) -> bool {
    let mut on_this_line = earlier.iter().flat_map(files_changed_by);
    on_this_line.any(|path| is_to_touch(cx, require, path))
        || !changed_files::since(cx, since, |path| is_to_touch(cx, require, path)).is_empty()
        || (cx.is_before_call() && is_touch_uncommitted(cx, require))
}

/// A commit that git's own hook turned down is tried again, and what was touched for it still counts.
fn is_touch_uncommitted(cx: &Context, require: &Require) -> bool {
    let workspace = cx.workspace();
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return false;
    };
    repository.unsaved().iter().any(|entry| {
        is_to_touch(cx, require, &entry.path) && cx.recall_path::<Wrote>(&entry.path).is_some()
    })
}

/// The place among the call's effects of the last real run of `command`.
fn last_run_of(cx: &Context, command: &CommandPattern) -> Option<usize> {
    let effects = &cx.effects().list;
    effects.iter().rposition(|effect| match &effect.kind {
        EffectKind::Run(run) => command.matches(run) && !run.has_role(Role::OnlyPretends),
        _ => false,
    })
}

/// The first file that `effects` write or delete, among those whose change makes the check due.
fn first_watched_change(cx: &Context, require: &Require, effects: &[Effect]) -> Option<PathBuf> {
    effects
        .iter()
        .flat_map(files_changed_by)
        .find(|path| checks::is_watched(cx, require, path))
        .cloned()
}

fn files_changed_by(effect: &Effect) -> &[PathBuf] {
    match &effect.kind {
        EffectKind::Write(write) if write.kind != WriteKind::MakeDirectory => write.target.paths(),
        EffectKind::Delete { target, .. } => target.paths(),
        _ => &[],
    }
}

/// Whether the requirement applies now, and only git's status could show that it is met.
fn needs_disk(cx: &Context, require: &Require) -> bool {
    let applies = match &require.before {
        Before::Stop => cx.is_stop(),
        Before::Command(command) => {
            cx.is_before_call() && cx.effects().runs().any(|run| command.matches(run))
        }
    };
    applies && checks::may_be_due_unseen(cx, require)
}

/// The checks as a message names them: `a` or `b`.
fn checks_named(require: &Require) -> String {
    let mut names = String::new();
    for check in &require.run {
        let name = format!("`{check}`");
        if names.is_empty() {
            names = name;
        } else if names.len() + name.len() <= CHECKS_CHARS {
            names = format!("{names} or {name}");
        }
    }
    names
}

fn listed(cx: &Context, files: &[PathBuf]) -> String {
    let shown: Vec<String> = files.iter().map(|path| cx.show(path)).collect();
    text::list(&shown, FILES_CHARS)
}

/// `when` completes "run the check …".
fn refusal(cx: &Context, require: &Require, due: &DueCheck, when: &str) -> Finding {
    let check = checks_named(require);
    let what = if due.changed.is_empty() {
        format!("{check} has not passed in this session.")
    } else {
        let files = listed(cx, &due.changed);
        format!("{check} has not passed since {files} changed.")
    };
    match due.last_run {
        Some(CheckRun::Failed) => Finding::deny(
            format!("{what} Its last run failed."),
            format!("fix the failure and run {check} again {when}."),
        ),
        Some(CheckRun::Hidden) => Finding::deny(
            format!("{what} A pipe, `||` or a later command hid the exit status of its last run."),
            match cx.dialect() {
                Dialect::Posix => {
                    format!("run {check} on its own, or joined only by `&&`, {when}.")
                }
                Dialect::PowerShell => {
                    format!("run {check} as the last command of a call, {when}.")
                }
            },
        ),
        Some(CheckRun::Unknown) => Finding::deny(
            format!("{what} The exit status of its last run is unknown."),
            format!("run {check} in the foreground, to its end, {when}."),
        ),
        Some(CheckRun::Partial) => Finding::deny(
            format!("{what} Its last run covered only a part, or nothing."),
            format!("run {check} in full, from the top and with no filter or path added, {when}."),
        ),
        _ => Finding::deny(what, format!("run {check} {when}.")),
    }
}

/// Lets the agent go on, and tells the user why the work cannot be trusted yet.
fn warn_user(reason: &str) -> Finding {
    Finding::silent().with(Act::Warn(format!("the work is unverified: {reason}")))
}
