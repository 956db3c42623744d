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
    cx.before().filter(|call| call.action == Action::Delegate)?;
    let budget = &cx.policy().budget;
    let what = if budget.depth == 0 || budget.subagents == 0 {
        "The policy allows no subagents.".into()
    } else if cx.session().agent.depth >= budget.depth {
        format!(
            "Subagents may go only {} deep, and you are the last.",
            text::count(budget.depth as usize, "level")
        )
    } else if cx.session().progress.subagents >= budget.subagents {
        format!(
            "This prompt has already started the {} that it may.",
            text::count(budget.subagents as usize, "subagent")
        )
    } else {
        return None;
    };
    Some(Finding::deny(
        what,
        "do the work yourself, with your own tools.",
    ))
}
