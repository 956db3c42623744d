//! The dialect of our own adapters, for hosts that have callbacks in place of shell hooks.
//!
//! A payload is Claude Code's, with a `host`, and a `tool_response` of `text`, `failed` and whatever
//! else the host knows. An answer is the verdict, flat.

use serde_json::json;

use super::answer::{self, Answer};
use super::json::Object;
use super::payload::Payload;
use super::{Host, results};
use crate::model::{Action, Call, Event, Outcome, Verdict};

pub fn is_from(host: &dyn Host, json: &Object) -> bool {
    json.text("host")
        .is_some_and(|name| name == host.capabilities().name)
}

/// `outcome` reads the `tool_response`.
pub fn decode(host: &dyn Host, payload: &Payload, outcome: fn(&Call, &Object) -> Outcome) -> Event {
    let kind = payload.kind(host, &payload.name(), |call| {
        let outcome = outcome(call, &payload.json.object("tool_response"));
        let rewritable =
            !payload.json.flag("unanswered") && !matches!(call.action, Action::Read { .. });
        Outcome {
            rewritable,
            ..outcome
        }
    });
    Event {
        start_dir: payload.json.path("cwd"),
        ..payload.event(host.capabilities(), kind)
    }
}

pub fn plain_outcome(response: &Object) -> Outcome {
    results::outcome(
        response.content("text"),
        response.get("exit_code"),
        response.flag("failed"),
    )
}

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
