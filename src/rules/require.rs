//! The `require` rule: a check must have passed before the agent stops, or before some command.
//!
//! The engine records each run of a check as it sees the agent make it, and [`checks::due`] tells
//! whether files have changed since the last pass. This file decides when that matters, and gives
//! up after a few refusals where the agent could otherwise never go on.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::checks::{self, DueCheck};
use crate::analysis::{Context, spending};
use crate::model::{Effect, EffectKind, Role, WriteKind};
use crate::policy::{Before, CommandPattern, Require};
use crate::state::{CheckRun, Record, Scope};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "require",
    summary: "Wants a named check to pass before the agent stops, or before a command.",
    explanation: "The check in a `[[require]]` table must have passed since the session's agents last changed a \
        matching file, by a tool, a command or a script. toolrail watches the agent run it, and never runs it itself. A status hidden by a pipe, by \
        `|| true` or by a later command is no pass, nor is one that the host does not report. Neither is a dry run, or a \
        run after a `cd` out of the project. On one line, the check \
        counts only if `&&` leads from it to the command. A stop is refused at most `rounds` times for each prompt; \
        then it passes, and the user is told that the work is unverified.",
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

fn check(cx: &Context) -> Option<Finding> {
    let requires = &cx.policy().requires;
    let mut warning = None;
    for require in requires {
        let finding = match &require.before {
            Before::Stop => check_stop(cx, require),
            Before::Command(command) => check_command(cx, require, command),
        };
        if finding.as_ref().is_some_and(Finding::refuses) {
            return finding;
        }
        warning = warning.or(finding);
    }
    if warning.is_none()
        && cx.lacks_disk()
        && requires.iter().any(|require| needs_disk(cx, require))
    {
        return Some(Finding::not_judged());
    }
    warning
}

fn check_stop(cx: &Context, require: &Require) -> Option<Finding> {
    if !cx.is_stop() {
        return None;
    }
    let due = checks::due(cx, require)?;
    let key = format!("stop {}", require.run);
    let Rounds(refused) = cx.recall(&key).unwrap_or_default();
    // An agent whose budget is spent could not run the check if it tried.
    if refused >= require.rounds || spending::is_spent(cx) {
        return Some(warn_user(&format!("`{}` has not passed", require.run)));
    }
    let refusal = refusal(cx, require, &due, "before you stop");
    Some(refusal.remember(key, &Rounds(refused + 1)))
}

fn check_command(cx: &Context, require: &Require, command: &CommandPattern) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    let effects = cx.effects();
    let command_at = last_run_of(cx, command)?;
    // A check on the same line counts only if the command cannot run unless the check has passed.
    let check_at = effects
        .chain(effects.list[command_at].after)
        .find(|&index| is_check_at(cx, require, index));

    let unchecked = &effects.list[check_at.unwrap_or(0)..command_at];
    let due = if let Some(path) = first_watched_change(cx, require, unchecked) {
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
    if check_at.is_none() && (0..command_at).any(|index| is_check_at(cx, require, index)) {
        when.push_str(", joined to it by `&&`");
    }
    let refusal = refusal(cx, require, &due, &when);
    if !matches!(due.last_run, Some(CheckRun::Unknown)) {
        return Some(refusal);
    }

    // A host that never reports a status must not block the command for ever.
    let key = format!("{command} {}", require.run);
    let Rounds(refused) = cx.recall(&key).unwrap_or_default();
    if refused >= require.rounds {
        let reason = format!("the status of `{}` is unknown", require.run);
        return Some(warn_user(&reason));
    }
    Some(refusal.remember(key, &Rounds(refused + 1)))
}

/// The place among the call's effects of the last real run of `command`.
fn last_run_of(cx: &Context, command: &CommandPattern) -> Option<usize> {
    let effects = &cx.effects().list;
    effects.iter().rposition(|effect| match &effect.kind {
        EffectKind::Run(run) => command.matches(run) && !run.has_role(Role::OnlyPretends),
        _ => false,
    })
}

fn is_check_at(cx: &Context, require: &Require, index: usize) -> bool {
    let run = cx.effects().run_at(index);
    run.is_some_and(|run| checks::is_check(cx, require, run))
}

/// The first file that `effects` write or delete, among those whose change makes the check due.
fn first_watched_change(cx: &Context, require: &Require, effects: &[Effect]) -> Option<PathBuf> {
    effects
        .iter()
        .flat_map(changed_files)
        .find(|path| checks::is_watched(cx, require, path))
        .cloned()
}

fn changed_files(effect: &Effect) -> &[PathBuf] {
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

/// `when` completes "run the check …".
fn refusal(cx: &Context, require: &Require, due: &DueCheck, when: &str) -> Finding {
    let check = format!("`{}`", require.run);
    let changed: Vec<String> = due.changed.iter().map(|path| cx.show(path)).collect();
    let what = if changed.is_empty() {
        format!("{check} has not passed in this session.")
    } else {
        let files = text::list(&changed, 80);
        format!("{check} has not passed since {files} changed.")
    };
    match due.last_run {
        Some(CheckRun::Failed) => Finding::deny(
            format!("{what} Its last run failed."),
            format!("fix the failure and run {check} again {when}."),
        ),
        Some(CheckRun::Hidden) => Finding::deny(
            format!("{what} A pipe, `||` or a later command hid the exit status of its last run."),
            format!("run {check} on its own, or joined only by `&&`, {when}."),
        ),
        Some(CheckRun::Unknown) => Finding::deny(
            format!("{what} The exit status of its last run is unknown."),
            format!("run {check} in the foreground, to its end, {when}."),
        ),
        _ => Finding::deny(what, format!("run {check} {when}.")),
    }
}

/// Lets the agent go on, and tells the user why the work cannot be trusted yet.
fn warn_user(reason: &str) -> Finding {
    Finding::silent().with(Act::Warn(format!("the work is unverified: {reason}")))
}
