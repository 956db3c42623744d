//! The `broken-policy` rule: while a policy file is invalid, the agent may only read, or mend it.
//!
//! Going on without the broken layer would silently drop whatever it forbids. An edit of the policy
//! passes here, and `self-protection` then asks the user about it.

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::analysis::policy_files::is_policy_file;
use crate::model::{Action, EffectKind, Nature, Role};

pub static RULE: Rule = Rule {
    id: "broken-policy",
    summary: "Refuses all but reading while a policy file is invalid.",
    explanation: "A policy with a syntax error, an unknown key or an unknown `TOOLRAIL_PROFILE` is never ignored. \
        The message names the file, the line and the key. Reading and stopping pass, an edit of the policy asks the \
        user, the agent may undo a call of its own, and `toolrail pause` lifts the rule.",
    policy: "[budget]\ncals = 10",
    fires: &["make"],
    passes: &["cat README.md"],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let error = cx.policy_error()?;
    // We do not know all that such a tool does, so a lack of effects proves nothing.
    let is_unknown_tool = matches!(call.action, Action::Mcp { .. } | Action::Other);
    if !is_unknown_tool && cx.effects().kinds().all(|kind| reads_or_mends(cx, kind)) {
        return None;
    }
    // An error that ends in a question, "did you mean …?", needs no full stop.
    let what = format!("The policy is invalid: {error}.").replace("?.", "?");
    Some(Finding::deny(
        what,
        "read it and propose a fix to the user. Until then only reading passes.",
    ))
}

fn reads_or_mends(cx: &Context, kind: &EffectKind) -> bool {
    match kind {
        EffectKind::Read(_) | EffectKind::Variable(_) | EffectKind::Reach { .. } => true,
        // It may have been a script that broke the policy. `self-protection` checks whose call is undone.
        EffectKind::Run(run) if run.has_role(Role::UndoesOneSnapshot) => true,
        EffectKind::Run(run) => !matches!(run.nature, Nature::Opaque | Nature::Reformats),
        EffectKind::Write(write) => {
            matches!(write.target.paths(), [path] if is_policy_file(cx, path))
        }
        _ => false,
    }
}
