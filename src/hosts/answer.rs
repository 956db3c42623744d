//! What the process gives back to its host.

use serde_json::{Value, json};

use crate::model::{Decision, Verdict};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Answer {
    pub code: u8,
    pub stdout: String,
    pub stderr: String,
}

impl Answer {
    /// Prints `body` without its nulls, or nothing if no more is left. A denial also exits 2 with its
    /// message on stderr, which otherwise carries the warnings.
    pub(super) fn new(verdict: &Verdict, mut body: Value) -> Answer {
        let denied = verdict.decision == Decision::Deny;
        let stderr = if denied {
            Some(verdict.text())
        } else {
            warnings(verdict)
        };
        let stdout = body.as_object_mut().and_then(|fields| {
            fields.retain(|_, value| !value.is_null());
            (!fields.is_empty()).then(|| json!(fields).to_string())
        });
        let line = |text: Option<String>| text.map(|text| text + "\n").unwrap_or_default();
        Answer {
            code: if denied { 2 } else { 0 },
            stdout: line(stdout),
            stderr: line(stderr),
        }
    }
}

/// The denial that every host understands, if it comes with exit 2.
pub fn block(verdict: &Verdict) -> Value {
    json!({"decision": "block", "reason": verdict.text()})
}

/// The messages of a verdict that lets the call through.
pub fn note(verdict: &Verdict) -> Option<String> {
    (verdict.decision == Decision::Pass && !verdict.messages.is_empty()).then(|| verdict.text())
}

pub fn warnings(verdict: &Verdict) -> Option<String> {
    (!verdict.warnings.is_empty()).then(|| verdict.warnings.join("\n"))
}

/// Adds the warnings, and the end of the turn with its reason.
pub fn add_user_fields(body: &mut Value, verdict: &Verdict) {
    body["systemMessage"] = json!(warnings(verdict));
    if verdict.end_turn {
        body["continue"] = json!(false);
        body["stopReason"] = json!(verdict.text());
    }
}

/// A `hookSpecificOutput` of the fields that are not null, or null if all are.
pub fn specific(event_name: &str, fields: Value) -> Value {
    let Value::Object(mut fields) = fields else {
        return Value::Null;
    };
    fields.retain(|_, value| !value.is_null());
    if fields.is_empty() {
        return Value::Null;
    }
    fields.shift_insert(0, "hookEventName".into(), event_name.into());
    fields.into()
}
