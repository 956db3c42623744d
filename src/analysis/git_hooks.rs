//! Whether git's hooks have passed or refused the commit or push in a call that has run.

use super::context::Context;
use crate::model::{EffectKind, Nature, Outcome, Role, Run, Status};
use crate::shell::{HookEvidence, hook_evidence};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Passed,
    Refused,
}

/// How the hooks ended, for each subcommand of git's in the call about which that can be told.
pub fn endings<'a>(cx: &Context<'a>) -> Vec<(&'a str, Ending)> {
    let Some((_, outcome)) = cx.after() else {
        return Vec::new();
    };
    let effects = cx.effects();
    let Some(first) = effects.runs().find(|run| run.has_role(Role::RunsHooks)) else {
        return Vec::new();
    };
    if has_refused(cx, outcome) {
        return vec![(subcommand(first), Ending::Refused)];
    }
    if outcome.status != Status::Succeeded {
        return Vec::new();
    }
    let proven = effects
        .chain(effects.proven)
        .filter_map(|index| effects.run_at(index));
    proven
        .filter(|run| run.has_role(Role::RunsHooks))
        .map(|run| (subcommand(run), Ending::Passed))
        .collect()
}

fn subcommand(run: &Run) -> &str {
    run.operands().next().unwrap_or_default()
}

fn has_refused(cx: &Context, outcome: &Outcome) -> bool {
    let effects = cx.effects();
    let mut proven = effects
        .chain(effects.proven)
        .filter_map(|index| effects.run_at(index));
    let decides_status = proven.any(|run| run.has_role(Role::RunsHooks));
    let has_failed = outcome.status == Status::Failed;
    match hook_evidence(&outcome.text) {
        // A pipe into `tail` hides the failure, but not what the hook printed.
        HookEvidence::Refused => has_failed || !decides_status,
        HookEvidence::OtherFailure => false,
        HookEvidence::Unclear => has_failed && decides_status && !has_other_suspect(cx),
    }
}

/// Whether the line runs anything else that could have failed with an error of any kind.
fn has_other_suspect(cx: &Context) -> bool {
    cx.effects().kinds().any(|kind| match kind {
        EffectKind::Run(run) => {
            matches!(run.nature, Nature::Opaque | Nature::Reformats)
                && !run.has_role(Role::ChangesRepository)
        }
        _ => false,
    })
}
