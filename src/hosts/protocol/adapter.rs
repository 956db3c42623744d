//! The protocol of our own adapters, for hosts that have callbacks in place of shell hooks.
//!
//! An adapter is a small plugin in `hosts/adapters/` that runs toolrail from those callbacks. Its
//! payload is Claude Code's with two differences: `host` names the host, and `tool_response` holds
//! `text`, `failed` and whatever else the host knows. The answer is a flat object.

use serde_json::json;

use super::answer::{self, Answer};
use super::json::Object;
use super::payload::Payload;
use super::results;
use crate::model::{Action, Call, Capabilities, Event, Outcome, Verdict};

/// Whether the adapter for `host` sent this payload.
pub fn is_from(host: &Capabilities, json: &Object) -> bool {
    json.text("host").is_some_and(|name| name == host.name)
}

/// Decodes a payload. `read_response` is given the call and its `tool_response`.
pub fn decode(
    host: &'static Capabilities,
    payload: &Payload,
    read_response: fn(&Call, &Object) -> Outcome,
) -> Event {
    let json = &payload.json;
    let kind = payload.common_kind(&payload.event_name(), |call| Outcome {
        rewritable: is_rewritable(call, json),
        ..read_response(call, &json.object("tool_response"))
    });
    Event {
        start_dir: json.path("cwd"),
        ..payload.event(host, kind)
    }
}

/// An adapter sets `unanswered` when it only reports a result and cannot act on our answer.
fn is_rewritable(call: &Call, json: &Object) -> bool {
    !json.flag("unanswered") && !matches!(call.action, Action::Read { .. })
}

/// Reads the fields of a `tool_response` that every adapter sends.
pub fn common_outcome(response: &Object) -> Outcome {
    results::outcome(
        response.content("text"),
        response.get("exit_code"),
        response.flag("failed"),
    )
}

/// A denial needs no field here, since adapters go by the exit code and stderr.
pub fn encode(verdict: &Verdict) -> Answer {
    let body = json!({
        "note": answer::note(verdict),
        "input": verdict.input,
        "output": verdict.output,
        "end_turn": verdict.end_turn.then_some(true),
        "warning": answer::warnings(verdict),
    });
    Answer::new(verdict, body)
}
