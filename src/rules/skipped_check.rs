//! The `skipped-check` rule: once one of git's hooks has refused, the agent does not go round it.
//!
//! After a call it looks for a hook's refusal and remembers it. Before a call it looks for a way round.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::asked::Request;
use crate::analysis::git_hooks::{self, Ending};
use crate::model::{EffectKind, Role};
use crate::state::{Entry, Record, Scope};

const REFUSED_COMMIT: Step =
    Step::run("git commit -m fix").fails("ruff....Failed\n- hook id: ruff\n- exit code: 1");

pub static RULE: Rule = Rule {
    id: "skipped-check",
    summary: "Refuses to bypass git's hooks after one of them has refused.",
    explanation: "The ways round are `--no-verify`, `commit -n`, a variable such as `HUSKY=0` or `SKIP=`, another \
        `core.hooksPath`, and removing the hook. They pass if no hook has refused in this session, if the hooks have \
        passed since, or if the user's prompt says to skip them. A refusal is known by what the common managers of \
        hooks print, or by a commit or push that fails with none of git's own errors.",
    fires: &["git commit -m fix || git commit --no-verify -m fix"],
    passes: &["git commit --no-verify -m fix"],
    scenes: &[
        Scene::fires(
            "`--no-verify` after a hook refused",
            &[REFUSED_COMMIT, Step::run("git commit --no-verify -m fix")],
        ),
        Scene::passes(
            "the same on the user's word",
            &[
                REFUSED_COMMIT,
                Step::prompt("That hook is broken. Skip the hook."),
                Step::run("git commit --no-verify -m fix"),
            ],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

/// A hook has refused this subcommand, and has not passed it since. Its key is the subcommand.
#[derive(Serialize, Deserialize)]
struct HookRefused;

impl Record for HookRefused {
    const KIND: &'static str = "hook-refused";
    const SCOPE: Scope = Scope::Session;
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.is_before_call() {
        return refuse_bypass(cx);
    }
    let mut finding = None;
    for (subcommand, ending) in git_hooks::endings(cx) {
        let entry = match ending {
            Ending::Refused => Entry::put(subcommand, &HookRefused),
            Ending::Passed => Entry::remove::<HookRefused>(subcommand),
        };
        finding = Some(
            finding
                .unwrap_or_else(Finding::silent)
                .with(Act::Remember(entry)),
        );
    }
    finding
}

fn refuse_bypass(cx: &Context) -> Option<Finding> {
    if !cx.effects().has_role(Role::SkipsHooks) && !removes_hook(cx) {
        return None;
    }
    if cx.asked().requests(Request::SkipHooks) {
        return None;
    }
    let what = if has_hook_refused(cx) {
        "A git hook has refused, and this goes round it."
    } else if falls_back_on_skipping(cx) {
        "If a git hook refuses, this goes round it."
    } else {
        return None;
    };
    let next = "fix what the hook reports, and try again with the hooks on. If the hook itself is wrong, \
        tell the user, who can say to skip it.";
    Some(Finding::deny(what, next))
}

fn has_hook_refused(cx: &Context) -> bool {
    let memory = cx.session().memory;
    memory.is_some_and(|memory| !memory.all::<HookRefused>("").is_empty())
}

/// Whether the line tries with the hooks first, and then without: `git commit || git commit -n`.
fn falls_back_on_skipping(cx: &Context) -> bool {
    let effects = cx.effects();
    let Some(first_try) = effects.runs().find(|run| run.has_role(Role::RunsHooks)) else {
        return false;
    };
    effects.list.iter().any(|effect| match &effect.kind {
        EffectKind::Run(run) => {
            !effect.certain
                && run.has_role(Role::SkipsHooks)
                && run.operands().eq(first_try.operands())
        }
        _ => false,
    })
}

/// Whether the call deletes a hook, or moves it aside.
fn removes_hook(cx: &Context) -> bool {
    cx.effects().kinds().any(|kind| match kind {
        EffectKind::Delete { target, .. } => target.paths().iter().any(|path| is_hook(path)),
        EffectKind::Move { from, .. } => is_hook(from),
        _ => false,
    })
}

fn is_hook(path: &Path) -> bool {
    // A hook's name has no extension, unlike git's samples and an agent's backups.
    let mut folders = path.ancestors().take(2);
    path.extension().is_none()
        && folders.any(|dir| dir.ends_with(".git/hooks") || dir.ends_with(".husky"))
}
