//! The `answer-format` rule: the final answer must fit the schema in `[answer]`.
//!
//! This file finds the JSON in the answer. The policy layer validates it and words each fault.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::model::EventKind;
use crate::policy::Schema;
use crate::state::{Record, Scope};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "answer-format",
    summary: "Holds the final answer to the JSON Schema in `[answer]`.",
    explanation: "What is checked is the whole message if that is JSON, and else its last JSON block: one in a \
        code fence, or an object or array on lines of its own. The denial names each wrong field. A stop is \
        refused at most `rounds` times for each prompt; then it passes, and the user is told. The user is also \
        told if the host does not show the answer. Subagents' answers are not checked.",
    policy: "[answer]\nschema = { type = 'object', required = ['verdict'] }",
    scenes: &[
        Scene::fires("an answer in prose", &[Step::stop("Looks fine to me.")]),
        Scene::passes("an answer that fits", &[Step::stop(r#"{"verdict": "ok"}"#)]),
    ],
    // Other gates send the agent back to work, after which it answers anew. So this one comes last.
    check_last: Some(check),
    needs_state: true,
    ..Rule::DEFAULTS
};

/// How often a stop has been refused since the user's last prompt.
#[derive(Default, Serialize, Deserialize)]
struct Refusals(usize);

impl Record for Refusals {
    const KIND: &'static str = "answer-refusals";
    const SCOPE: Scope = Scope::Turn;
}

const FAULTS_CHARS: usize = 220;
const SHAPE_CHARS: usize = 170;
/// How many lines that start with a bracket are tried as the start of the JSON.
const MAX_BARE_STARTS: usize = 20;

fn check(cx: &Context) -> Option<Finding> {
    let settings = &cx.policy().answer;
    let schema = settings.schema.as_ref()?;
    let EventKind::Stop { answer } = &cx.event().kind else {
        return None;
    };
    if !cx.is_stop() || !cx.session().can_remember {
        return None;
    }
    let Some(answer) = answer else {
        return Some(warn_user(
            "the host did not show the answer, so it was not held to `answer.schema`",
        ));
    };
    let problem = problem_with(answer, schema)?;

    let Refusals(refused) = cx.recall("").unwrap_or_default();
    if refused >= settings.rounds {
        return Some(warn_user("the answer does not fit `answer.schema`"));
    }
    let next = "give your whole answer again as JSON that fits, alone or in a last ```json block.";
    Some(Finding::deny(problem, next).remember("", &Refusals(refused + 1)))
}

fn warn_user(warning: &str) -> Finding {
    Finding::silent().with(Act::Warn(warning.to_owned()))
}

/// What is wrong with the answer, as a sentence.
fn problem_with(answer: &str, schema: &Schema) -> Option<String> {
    let answer = answer.trim_start_matches('\u{FEFF}').trim();
    let value = match json_in(answer) {
        Some(Ok(value)) => value,
        // A schema may ask for plain text, such as one of a few words.
        _ if schema.is_for_text() => Value::String(answer.to_owned()),
        Some(Err(error)) => return Some(format!("The JSON in your answer is not valid: {error}.")),
        None => {
            let shape = text::excerpt(&schema.shape(), SHAPE_CHARS);
            return Some(format!(
                "Your answer holds no JSON, and this project wants {shape}."
            ));
        }
    };
    let faults = schema.faults_of_value(&value);
    if faults.is_empty() {
        return None;
    }
    Some(format!(
        "In your answer, {}.",
        text::list(&faults, FAULTS_CHARS)
    ))
}

/// The whole answer, or else its last block. An earlier block never stands in for a broken last one.
fn json_in(answer: &str) -> Option<serde_json::Result<Value>> {
    if let Ok(whole) = serde_json::from_str(answer) {
        return Some(Ok(whole));
    }
    let (fenced, after) = match last_fenced_json(answer) {
        Some((block, after)) => (Some(block), after),
        None => (None, answer),
    };
    last_bare_json(after).or_else(|| fenced.map(serde_json::from_str))
}

/// The last fenced block that is marked as JSON or looks like it, and the text after it.
fn last_fenced_json(answer: &str) -> Option<(&str, &str)> {
    let mut last = None;
    let mut open: Option<(&str, usize)> = None;
    let mut end = 0;
    for line in answer.split_inclusive('\n') {
        let start = end;
        end += line.len();
        let mark = line.trim();
        if !mark.starts_with("```") && !mark.starts_with("~~~") {
            continue;
        }
        let Some((language, content_start)) = open.take() else {
            open = Some((mark.trim_start_matches(['`', '~', ' ']), end));
            continue;
        };
        let content = &answer[content_start..start];
        if is_json_block(language, content) {
            last = Some((content, &answer[end..]));
        }
    }
    match open {
        Some((language, start)) if is_json_block(language, &answer[start..]) => {
            Some((answer[start..].trim_end_matches('`'), ""))
        }
        _ => last,
    }
}

fn is_json_block(language: &str, content: &str) -> bool {
    let is_unmarked_json = language.is_empty() && starts_like_json(content.trim_start());
    language.to_ascii_lowercase().starts_with("json") || is_unmarked_json
}

/// A Markdown link and a line of a log start with a bracket too.
fn starts_like_json(text: &str) -> bool {
    let inside = text.get(1..).unwrap_or_default().trim_start();
    text.starts_with('{') || (text.starts_with('[') && inside.starts_with(['{', '[', '"', ']']))
}

/// The last object or array that has lines of its own, outside any fence.
fn last_bare_json(text: &str) -> Option<serde_json::Result<Value>> {
    let mut last = None;
    let mut tries = 0;
    let mut is_in_fence = false;
    let mut rest = text;
    while !rest.is_empty() && tries < MAX_BARE_STARTS {
        is_in_fence ^= rest.trim_start_matches(' ').starts_with("```");
        if !is_in_fence && starts_like_json(rest) {
            tries += 1;
            let mut values = serde_json::Deserializer::from_str(rest).into_iter();
            last = values.next();
            rest = &rest[values.byte_offset()..];
        }
        rest = rest.split_once('\n').map_or("", |(_, next)| next);
    }
    last
}
