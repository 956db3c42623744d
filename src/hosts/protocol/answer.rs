//! What a hook gives back to its host: an exit code, and the text of stdout and stderr.
//!
//! Hosts agree that exit 2 with a message on stderr is a denial, so [`Answer::new`] does that for all
//! of them. They differ in the JSON on stdout, which each builds from the parts here. A field with
//! nothing to say is given as null and left out.

use serde_json::{Value, json};

use crate::model::{Decision, Message, Verdict};

const DENIAL_EXIT_CODE: u8 = 2;

/// What a hook prints, and the code with which it exits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub code: u8,
    pub stdout: String,
    pub stderr: String,
}

impl Answer {
    /// An answer that prints `body` without its null fields, or prints nothing if no field is left.
    ///
    /// Stderr carries the message of a denial, and otherwise the warnings.
    pub(in crate::hosts) fn new(verdict: &Verdict, body: Value) -> Answer {
        let stdout = as_line(without_nulls(body).map(|body| body.to_string()));
        if verdict.decision == Decision::Deny {
            return Answer {
                code: DENIAL_EXIT_CODE,
                stdout,
                stderr: as_line(Some(verdict.text())),
            };
        }
        Answer {
            code: 0,
            stdout,
            stderr: as_line(warnings(verdict)),
        }
    }
}

fn as_line(text: Option<String>) -> String {
    text.map(|text| text + "\n").unwrap_or_default()
}

/// An object without its null fields, or `None` if that leaves none.
fn without_nulls(mut object: Value) -> Option<Value> {
    let fields = object.as_object_mut()?;
    fields.retain(|_, value| !value.is_null());
    if fields.is_empty() {
        return None;
    }
    Some(object)
}

/// Denies a call whose payload could not be read, and whose host is therefore not known.
pub fn deny_unread(message: &Message) -> Answer {
    let verdict = Verdict::deny(message.clone());
    Answer::new(&verdict, block(&verdict))
}

/// The body of a denial that every host understands.
pub fn block(verdict: &Verdict) -> Value {
    json!({"decision": "block", "reason": verdict.text()})
}

/// What the model is told about a call that passes, if anything.
pub fn note(verdict: &Verdict) -> Option<String> {
    if verdict.decision != Decision::Pass || verdict.messages.is_empty() {
        return None;
    }
    Some(verdict.text())
}

/// What the user is told, if anything.
pub fn warnings(verdict: &Verdict) -> Option<String> {
    if verdict.warnings.is_empty() {
        return None;
    }
    Some(verdict.warnings.join("\n"))
}

/// Adds the fields that are shown to the user: the warnings, and the reason for ending the turn.
pub fn add_user_fields(body: &mut Value, verdict: &Verdict) {
    body["systemMessage"] = json!(warnings(verdict));
    if verdict.end_turn {
        body["continue"] = json!(false);
        body["stopReason"] = json!(verdict.text());
    }
}

/// A body with `fields` under `hookSpecificOutput`, which is null if all of them are.
pub fn hook_specific(event_name: &str, fields: Value) -> Value {
    let mut output = without_nulls(fields).unwrap_or_default();
    if let Some(fields) = output.as_object_mut() {
        fields.shift_insert(0, "hookEventName".into(), event_name.into());
    }
    json!({"hookSpecificOutput": output})
}
