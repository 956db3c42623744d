//! The events of the OpenHands SDK.
//!
//! The SDK saves each event as a file of its own, `CONVERSATION/events/event-*.json`, and an export
//! puts them all in one file. Events name neither their conversation nor its directory, so both
//! are taken from the folder around them.

use std::fs;
use std::path::{self, Path};

use anyhow::Result;

use super::emitter::Emitter;
use super::fields::{field_is, json_or_empty};
use super::step::History;
use crate::hosts::{self, Object};
use crate::model::EventKind;
use crate::util::paths;

/// Whether `json` is an event of the SDK.
pub fn recognises(json: &Object) -> bool {
    json.has("kind") && json.has("source")
}

/// Whether the file holds a single event, and so continues the conversation of the file before it.
pub fn is_event_file(path: &Path) -> bool {
    paths::name(path).starts_with("event-")
}

/// Emits what one of the SDK's events stands for.
pub fn read(emitter: &mut Emitter, event: &Object) -> Result<()> {
    follow_conversation(emitter);
    emitter.conversation.follow_timestamp(event);
    let id = event.id("tool_call_id").unwrap_or_default();
    match event.text("kind").unwrap_or_default().as_str() {
        "MessageEvent" => read_message(emitter, event),
        "ActionEvent" => read_action(emitter, &id, event),
        "ObservationEvent" => emitter.call_returned(&id, json_or_empty(event, "observation")),
        "AgentErrorEvent" => {
            let failure = hosts::outcome(event.content("error"), None, true);
            emitter.call_ended(&id, failure)
        }
        "UserRejectObservation" => emitter.call_blocked(&id),
        "Condensation" => emitter.emit(EventKind::Compaction),
        _ => Ok(()),
    }
}

fn read_message(emitter: &mut Emitter, event: &Object) -> Result<()> {
    let text = event.object("llm_message").content("content");
    if !field_is(event, "source", "agent") {
        return emitter.prompt(text);
    }
    emitter.conversation.answer = Some(text);
    emitter.stop()
}

fn read_action(emitter: &mut Emitter, id: &str, event: &Object) -> Result<()> {
    let tool = event.text("tool_name").unwrap_or_default();
    // Arguments that the SDK could not validate make no action, but are kept as the model wrote them.
    let input = event
        .raw("action")
        .unwrap_or_else(|| json_or_empty(&event.object("tool_call"), "arguments"));
    emitter.call(id, &tool, input)?;
    if tool != "finish" {
        return Ok(());
    }
    emitter.conversation.answer = event.object("action").text("message");
    emitter.stop()
}

/// Begins a new conversation, unless the current file belongs to the one that is being read.
fn follow_conversation(emitter: &mut Emitter) {
    let file = path::absolute(&emitter.path).unwrap_or_default();
    let location = conversation_path(&file);
    let id = paths::name(location);
    if emitter.conversation.has_begun() && emitter.conversation.id == id {
        return;
    }
    let state = fs::read_to_string(location.join("base_state.json")).unwrap_or_default();
    let root = Object::of(&state).object("workspace").path("working_dir");
    emitter.begin("openhands", id.to_owned(), History::started_in(root));
}

/// The path that is named after the conversation: an event's folder, or an export itself.
fn conversation_path(file: &Path) -> &Path {
    if !is_event_file(file) {
        return file;
    }
    match file.parent() {
        Some(folder) if folder.ends_with("events") => folder.parent().unwrap_or(folder),
        Some(folder) => folder,
        None => file,
    }
}
