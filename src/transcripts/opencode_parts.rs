//! The parts of OpenCode's messages, which its database and its JSON export have in common.
//!
//! A part is a text, a tool call with its result, the end of a step, or a compaction.

use anyhow::Result;
use serde_json::json;

use super::emitter::Emitter;
use super::fields::{field_is, json_or_empty};
use crate::hosts::Object;
use crate::model::EventKind;
use crate::util::Time;

/// Emits the events of one part. `during_call` is given the state of a call that has begun, and reads
/// the subagent that it started, if any.
pub fn read(
    emitter: &mut Emitter,
    part: &Object,
    message: &Object,
    during_call: impl FnOnce(&mut Emitter, &Object) -> Result<()>,
) -> Result<()> {
    // The agent changes in the middle of a turn when the user approves a plan.
    if !emitter.conversation.is_in_subagent()
        && let Some(agent) = message.text("agent").or_else(|| message.text("mode"))
    {
        emitter.conversation.plan_mode = agent == "plan";
    }
    match part.text("type").unwrap_or_default().as_str() {
        "text" => read_text(emitter, part, message),
        "tool" => {
            let id = part.id("callID").unwrap_or_default();
            let state = part.object("state");
            emitter.call(&id, &part.content("tool"), json_or_empty(&state, "input"))?;
            during_call(emitter, &state)?;
            read_result(emitter, &id, &state)
        }
        "step-finish" if field_is(part, "reason", "stop") => emitter.stop(),
        "compaction" => emitter.emit(EventKind::Compaction),
        _ => Ok(()),
    }
}

fn read_text(emitter: &mut Emitter, part: &Object, message: &Object) -> Result<()> {
    if !field_is(message, "role", "user") {
        emitter.conversation.answer = part.text("text");
        return Ok(());
    }
    let is_from_host = part.flag("synthetic");
    if is_from_host {
        return Ok(());
    }
    emitter.prompt(part.content("text"))
}

/// Ends a call with its result, in the form in which our OpenCode plugin would have sent it.
fn read_result(emitter: &mut Emitter, id: &str, state: &Object) -> Result<()> {
    let ended = state.object("time").get("end").unwrap_or_default();
    emitter.conversation.advance_to(Time::from_millis(ended));

    let error = state.content("error");
    if error.contains("toolrail[") || error.starts_with("The user rejected") {
        return emitter.call_blocked(id);
    }
    let metadata = state.object("metadata");
    let response = match state.text("status").as_deref() {
        Some("error") => json!({"text": error, "failed": true}),
        Some("completed") => json!({
            "text": state.content("output"),
            "exit_code": metadata.get::<i32>("exit"),
            "truncated": metadata.flag("truncated"),
        }),
        _ => return Ok(()),
    };
    emitter.call_returned(id, &response.to_string())
}
