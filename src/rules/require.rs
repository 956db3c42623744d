use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::checks::{is_check, only_pretends};
use crate::analysis::{Context, spending};
use crate::model::{EffectKind, WriteKind};
use crate::policy::{Before, Require};
use crate::state::{Check, CheckRun, Record, Scope, Wrote};
use crate::util::Time;
use crate::workspace::{files, is_cache, is_generated};

pub static RULE: Rule = Rule {
    id: "require",
    summary: "Wants a named check to pass before the agent stops, or before a command.",
    explanation: "The check in a `[[require]]` table must have passed since the session's agents last changed a \
        matching file. toolrail watches the agent run it, and never runs it itself. A status hidden by a pipe, by \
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

#[derive(Default, Serialize, Deserialize)]
struct Rounds(usize);

impl Record for Rounds {
    const KIND: &'static str = "rounds";
    const SCOPE: Scope = Scope::Turn;
}

fn check(cx: &Context) -> Option<Finding> {
    let finding = find_fault(cx);
    if finding.is_none() && cx.lacks_disk() && only_disk_could_clear(cx) {
        return Some(Finding::not_judged());
    }
    finding
}

/// Whether the call may hold a fault that only the disk would show.
fn only_disk_could_clear(cx: &Context) -> bool {
    cx.policy()
        .requires
        .iter()
        .any(|require| may_be_due(cx, require))
}

fn find_fault(cx: &Context) -> Option<Finding> {
    let mut findings = cx
        .policy()
        .requires
        .iter()
        .filter_map(|require| match &require.before {
            Before::Stop => cx.is_stop().then(|| at_stop(cx, require))?,
            Before::Command(_) => cx.before().and_then(|_| at_command(cx, require)),
        });
    let first = findings.next()?;
    Some(if first.refuses() {
        first
    } else {
        findings.find(Finding::refuses).unwrap_or(first)
    })
}

fn at_stop(cx: &Context, require: &Require) -> Option<Finding> {
    let lack = lack(cx, require)?;
    let key = format!("stop {}", require.run);
    let Rounds(refused) = cx.recall(&key).unwrap_or_default();
    if refused >= require.rounds || spending::is_spent(cx) {
        return Some(Finding::silent().with(Act::Warn(format!(
            "the work is unverified: `{}` has not passed",
            require.run
        ))));
    }
    Some(refusal(require, &lack, "before you stop").remember(key, &Rounds(refused + 1)))
}

fn at_command(cx: &Context, require: &Require) -> Option<Finding> {
    let Before::Command(command) = &require.before else {
        return None;
    };
    let list = &cx.effects().list;
    let is_guarded = |&index: &usize| {
        cx.effects()
            .run_at(index)
            .is_some_and(|run| command.matches(run) && !only_pretends(run))
    };
    let checks = |&index: &usize| {
        cx.effects()
            .run_at(index)
            .is_some_and(|run| is_check(cx, require, run))
    };
    let guarded = (0..list.len()).rfind(is_guarded)?;
    let checked = cx.effects().chain(list[guarded].after).find(checks);
    let changed_on_line = list[checked.unwrap_or(0)..guarded]
        .iter()
        .find_map(|effect| {
            let paths = match &effect.kind {
                EffectKind::Write(write) if write.kind != WriteKind::MakeDirectory => {
                    write.target.paths()
                }
                EffectKind::Delete { target, .. } => target.paths(),
                _ => &[],
            };
            paths.iter().find(|path| is_watched(cx, require, path))
        });
    let lack = match changed_on_line {
        Some(path) => Lack {
            changed: vec![cx.show(path)],
            last: None,
        },
        None if checked.is_some() => return None,
        None => lack(cx, require)?,
    };
    let is_unchained = checked.is_none() && (0..guarded).any(|index| checks(&index));
    let finding = refusal(
        require,
        &lack,
        &format!(
            "before `{command}`{}",
            if is_unchained {
                ", joined to it by `&&`"
            } else {
                ""
            }
        ),
    );
    if !matches!(lack.last, Some(CheckRun::Unknown)) {
        return Some(finding);
    }
    // A host that never reports a status must not block the command for ever.
    let key = format!("{command} {}", require.run);
    let Rounds(refused) = cx.recall(&key).unwrap_or_default();
    Some(if refused < require.rounds {
        finding.remember(key, &Rounds(refused + 1))
    } else {
        Finding::silent().with(Act::Warn(format!(
            "the work is unverified: the status of `{}` is unknown",
            require.run
        )))
    })
}

/// Whether a command since the check's last pass may have changed files that it did not name.
fn may_be_due(cx: &Context, require: &Require) -> bool {
    let applies = match &require.before {
        Before::Stop => cx.is_stop(),
        Before::Command(command) => {
            cx.is_before_call() && cx.effects().runs().any(|run| command.matches(run))
        }
    };
    let passed = || {
        cx.recall(&require.run.to_string())
            .and_then(|check: Check| check.passed)
    };
    applies
        && require
            .changed
            .as_ref()
            .is_none_or(|globs| !globs.is_empty())
        && cx.windows().iter().any(|call| Some(call.until) > passed())
}

struct Lack {
    changed: Vec<String>,
    last: Option<CheckRun>,
}

fn lack(cx: &Context, require: &Require) -> Option<Lack> {
    let Check { passed, last } = cx.recall(&require.run.to_string()).unwrap_or_default();
    if require
        .changed
        .as_ref()
        .is_some_and(|globs| globs.is_empty())
    {
        return passed.is_none().then_some(Lack {
            changed: Vec::new(),
            last,
        });
    }
    let changed = changed_since(cx, require, passed.unwrap_or_default());
    (!changed.is_empty()).then(|| Lack {
        changed: changed.iter().map(|path| cx.show(path)).collect(),
        last,
    })
}

fn changed_since(cx: &Context, require: &Require, passed: Time) -> Vec<PathBuf> {
    let known = cx
        .session()
        .memory
        .map(|memory| memory.all::<Wrote>(""))
        .unwrap_or_default()
        .into_iter();
    let known = known
        .filter(|(_, wrote)| wrote.at > passed)
        .map(|(path, _)| PathBuf::from(path));
    let changed: Vec<PathBuf> = known.filter(|path| is_watched(cx, require, path)).collect();
    let later_calls = || cx.windows().iter().filter(move |call| call.until > passed);
    if !changed.is_empty() || later_calls().next().is_none() {
        return changed;
    }
    // What a command wrote without naming it shows only in git's status.
    let by_a_later_call = |path: &PathBuf| {
        let modified = cx
            .workspace()
            .metadata(path)
            .map(|metadata| files::modified(&metadata));
        modified.is_some_and(|time| {
            time > passed && later_calls().any(|call| (call.from..=call.until).contains(&time))
        })
    };
    let unsaved = cx
        .workspace()
        .repository(&cx.workspace().project.root)
        .map(|git| git.unsaved())
        .unwrap_or_default();
    unsaved
        .into_iter()
        .map(|entry| entry.path)
        .filter(|path| is_watched(cx, require, path) && by_a_later_call(path))
        .collect()
}

fn is_watched(cx: &Context, require: &Require, path: &Path) -> bool {
    let place = cx.place(path);
    match (&require.changed, place.relative) {
        (_, Some(inside)) if is_cache(inside) => false,
        (Some(globs), _) => globs.matches(&place),
        (None, inside) => {
            inside.is_some_and(|inside| !is_generated(inside) && !inside.starts_with(".git"))
        }
    }
}

fn refusal(require: &Require, lack: &Lack, when: &str) -> Finding {
    let check = format!("`{}`", require.run);
    let since = match lack.changed.as_slice() {
        [] => "in this session".to_owned(),
        changed => format!("since {} changed", crate::util::text::list(changed, 80)),
    };
    let (last_run, next) = match lack.last {
        Some(CheckRun::Failed) => (
            " Its last run failed.",
            format!("fix the failure and run {check} again {when}."),
        ),
        Some(CheckRun::Hidden) => (
            " A pipe, `||` or a later command hid the exit status of its last run.",
            format!("run {check} on its own, or joined only by `&&`, {when}."),
        ),
        Some(CheckRun::Unknown) => (
            " The exit status of its last run is unknown.",
            format!("run {check} in the foreground, to its end, {when}."),
        ),
        _ => ("", format!("run {check} {when}.")),
    };
    Finding::deny(format!("{check} has not passed {since}.{last_run}"), next)
}
