//! The `too-large` rule: what toolrail could not read to the end does not pass unjudged.
//!
//! The limits themselves are enforced where the work is done, and reported here. The rule has two
//! halves: [`check`] runs before every other rule, and [`unlisted_loss`] after them all.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{EffectKind, Target, WriteKind};

pub static RULE: Rule = Rule {
    id: "too-large",
    summary: "Refuses a call that is too large to judge.",
    explanation: "The limits are 64 MiB for a payload, 250,000 values in a call's arguments, 1 MiB for a command, 64 levels of nesting and 1 MiB for a \
        policy file. Reading a command is limited too, to about 200,000 simple commands once its functions and loops \
        are unrolled, 100,000 words in one of them, and some thousands of substitutions in one word. After a call, \
        toolrail records what it can and refuses nothing.\n\n\
        All the patterns and searches of a call share one budget of work, about 500,000 directory entries. When it is \
        spent the user is warned, and is asked if the call deletes or replaces files through a pattern or a search.",
    passes: &["echo $(echo $(echo deep))"],
    scenes: &[Scene::fires(
        "a command with 65 nested subshells",
        &[Step::run(
            "$($($($($($($($($($($($($($($($($($($($($($($($($($($($($($($($($(\
             $($($($($($($($($($($($($($($($($($($($($($($($($($($($($($($($(date\
             )))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))))",
        )],
    )],
    check,
    check_last: Some(unlisted_loss),
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    if let Some(error) = cx.policy_error()
        && error.is_too_large()
    {
        return Some(Finding::deny(
            format!("{error}."),
            "ask the user to shorten that file.",
        ));
    }
    let limit = cx.effects().past_limit.as_ref()?;
    Some(Finding::deny(
        format!("This command {limit}, so it cannot be judged."),
        "split it into simpler commands, and write large content with a file tool.",
    ))
}

/// Asks about a destructive call if the other rules ran out of budget while listing its files:
/// what they could not list, they could not protect.
pub fn unlisted_loss(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() || !cx.workspace().is_budget_spent() {
        return None;
    }
    if !cx.effects().kinds().any(destroys_unnamed_files) {
        return None;
    }
    Some(Finding::ask(
        "This deletes or replaces what a pattern or a search finds, and there are too many files \
         to check.",
        "narrow it to a smaller folder, or let the user decide. A snapshot may not hold all of it.",
    ))
}

fn destroys_unnamed_files(kind: &EffectKind) -> bool {
    let target = match kind {
        EffectKind::Delete { target, .. } => target,
        EffectKind::Write(write) if write.kind == WriteKind::Replace => &write.target,
        _ => return false,
    };
    target.is_on_demand() || matches!(target, Target::Glob { .. })
}
