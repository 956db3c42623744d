//! The `delegation` rule: subagents stay within `budget.depth` and `budget.subagents`.
//!
//! The engine does the counting. This rule runs with the state locked, so that subagents which are
//! started side by side cannot all slip under the limit.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::Action;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "delegation",
    summary: "Limits how deep subagents nest, and how many one prompt may start.",
    explanation: "`budget.depth` counts levels of subagents: at 1 only the main agent may delegate, and at 0 nobody. \
        `budget.subagents` counts all that one user prompt starts, at any level. Where the host does not name a \
        subagent's parent, the delegation in progress stands for it.",
    policy: "[budget]\ndepth = 1",
    scenes: &[
        Scene::fires(
            "a subagent starting a subagent",
            &[Step::call("Agent", r#"{"prompt": "Find the bug."}"#).by_subagent()],
        ),
        Scene::passes(
            "the main agent starting a subagent",
            &[Step::call("Agent", r#"{"prompt": "Find the bug."}"#)],
        ),
    ],
    needs_state: true,
    counts: true,
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    if call.action != Action::Delegate {
        return None;
    }
    Some(Finding::deny(
        limit_reached(cx)?,
        "do the work yourself, with your own tools.",
    ))
}

/// A sentence about the limit that one more subagent would break.
fn limit_reached(cx: &Context) -> Option<String> {
    let budget = &cx.policy().budget;
    if budget.depth == 0 || budget.subagents == 0 {
        return Some("The policy allows no subagents.".into());
    }
    if cx.session().agent.depth >= budget.depth {
        let levels = text::count(budget.depth as usize, "level");
        return Some(format!(
            "Subagents may go only {levels} deep, and you are the last."
        ));
    }
    if cx.session().progress.subagents >= budget.subagents {
        let subagents = text::count(budget.subagents as usize, "subagent");
        return Some(format!(
            "This prompt has already started the {subagents} that it may."
        ));
    }
    None
}
