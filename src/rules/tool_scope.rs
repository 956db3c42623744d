//! The `tool-scope` rule: the agent may call only the tools that `[tools]` allows.
//!
//! It goes by the tool's name alone. What the call does is for the other rules to judge.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{Action, Call, CauseKind};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "tool-scope",
    summary: "Keeps calls to the tools that `[tools]` allows.",
    explanation: "Tools go by the host's name for them, and an MCP tool is `mcp__server__tool` in every host. \
        `tools.deny` wins over `tools.allow`. Tools that touch nothing, such as a to-do list or a question to the user, \
        need no entry in the allow-list.",
    policy: "[tools]\ndeny = ['mcp__jira__*']",
    scenes: &[
        Scene::fires(
            "a tool of the denied server",
            &[Step::call("mcp__jira__create", "{}")],
        ),
        Scene::passes(
            "a tool of another server",
            &[Step::call("mcp__wiki__get", "{}")],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let tools = &cx.policy().tools;
    if let Some(denied) = tools.deny.iter().find(|entry| entry.matches(&call.tool)) {
        let next = format!("use a tool other than {denied}, or ask the user.");
        return Some(refusal(call, &next));
    }

    let allowed = tools.allow.as_ref()?;
    let touches_nothing = matches!(call.action, Action::Inert | Action::Wait);
    if touches_nothing || allowed.matches(&call.tool) {
        return None;
    }
    if allowed.is_empty() {
        return Some(refusal(call, "answer without tools."));
    }
    let names = text::list(&allowed.written(), 170);
    Some(refusal(
        call,
        &format!("use only {names}, or ask the user."),
    ))
}

fn refusal(call: &Call, next: &str) -> Finding {
    let tool = text::excerpt(&call.tool, 80);
    Finding::deny(format!("The policy does not allow the tool {tool}."), next)
        .caused_by(CauseKind::Tool, &call.tool)
}
