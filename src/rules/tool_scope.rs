use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::{Action, CauseKind};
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
    let (call, tools) = (cx.before()?, &cx.policy().tools);
    let needs_entry = !matches!(call.action, Action::Inert | Action::Wait);
    let is_unlisted = needs_entry
        && tools
            .allow
            .as_ref()
            .is_some_and(|allowed| !allowed.matches(&call.tool));
    let denial = tools
        .deny
        .iter()
        .find(|pattern| pattern.matches(&call.tool));
    let next = match (denial, &tools.allow) {
        (Some(pattern), _) => format!("use a tool other than {pattern}, or ask the user."),
        (None, Some(allowed)) if is_unlisted && allowed.is_empty() => {
            "answer without tools.".into()
        }
        (None, Some(allowed)) if is_unlisted => {
            format!(
                "use only {}, or ask the user.",
                text::list(&allowed.written(), 170)
            )
        }
        (None, _) => return None,
    };
    Some(
        Finding::deny(
            format!(
                "The policy does not allow the tool {}.",
                text::excerpt(&call.tool, 80)
            ),
            next,
        )
        .caused_by(CauseKind::Tool, &call.tool),
    )
}
