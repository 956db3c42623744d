//! The `tool-arguments` rule: a tool's input must fit the schemas in `[[arguments]]`.
//!
//! The policy layer validates the input and words each fault. This rule gathers the faults from
//! every schema that names the tool, so that the agent can correct them all in one try.

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "tool-arguments",
    summary: "Checks a tool's input against the JSON Schema in `[[arguments]]`.",
    explanation: "Types, required fields, enums, bounds and lengths are checked, and the denial names each wrong field \
        with its valid values. A keyword that would not be checked is an error in the policy.",
    policy: "[[arguments]]\ntool = 'mcp__scan__run'\nschema.properties.ruleset.enum = ['default', 'strict']",
    scenes: &[
        Scene::fires(
            "a value that the schema does not list",
            &[Step::call("mcp__scan__run", r#"{"ruleset": "hard"}"#)],
        ),
        Scene::passes(
            "a value that it lists",
            &[Step::call("mcp__scan__run", r#"{"ruleset": "strict"}"#)],
        ),
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let mut faults = Vec::new();
    for arguments in &cx.policy().arguments {
        if arguments.tool.matches(&call.tool) {
            faults.extend(arguments.schema.faults(&call.input));
        }
    }
    if faults.is_empty() {
        return None;
    }
    let tool = text::excerpt(&call.tool, 50);
    Some(Finding::deny(
        format!("In this call of {tool}, {}.", text::list(&faults, 230)),
        "correct that and call the same tool again.",
    ))
}
