use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::analysis::policy_files::is_policy_file;
use crate::model::{Action, EffectKind, Nature};

pub static RULE: Rule = Rule {
    id: "broken-policy",
    summary: "Refuses all but reading while a policy file is invalid.",
    explanation: "A policy with a syntax error, an unknown key or an unknown `TOOLRAIL_PROFILE` is never ignored. \
        The message names the file, the line and the key. Reading and stopping pass, an edit of the policy asks the \
        user, and `toolrail pause` lifts the rule.",
    policy: "[budget]\ncals = 10",
    fires: &["make"],
    passes: &["cat README.md"],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let (call, error) = (cx.before()?, cx.policy_error()?);
    let reads_or_mends = |kind: &EffectKind| match kind {
        EffectKind::Write(write) => {
            matches!(write.target.paths(), [path] if is_policy_file(cx, path))
        }
        EffectKind::Run(run) => !matches!(run.nature, Nature::Opaque | Nature::Reformats),
        EffectKind::Read(_) | EffectKind::Variable(_) | EffectKind::Reach { .. } => true,
        _ => false,
    };
    if !matches!(call.action, Action::Mcp { .. } | Action::Other)
        && cx.effects().kinds().all(reads_or_mends)
    {
        return None;
    }
    Some(Finding::deny(
        format!("The policy is invalid: {error}.").replace("?.", "?"),
        "read it and propose a fix to the user. Until then only reading passes.",
    ))
}
