//! The OpenHands SDK's events: a file each in `CONVERSATION/events/`, or exported together.

use std::fs;
use std::path::{self, Path};

use anyhow::Result;

use super::{Format, History, Reader};
use crate::hosts::{self, Object};
use crate::model::EventKind;
use crate::util::paths;

pub static FORMAT: Format = Format {
    recognises: |json| json.has("kind") && json.has("source"),
    read,
};

/// Such a file continues the conversation of the one before it.
pub fn is_event_file(path: &Path) -> bool {
    paths::name(path).starts_with("event-")
}

fn read(reader: &mut Reader, event: &Object, _: &str) -> Result<()> {
    enter(reader);
    reader.conversation.follow_timestamp(event);
    let id = event.id("tool_call_id").unwrap_or_default();
    match event.text("kind").unwrap_or_default().as_str() {
        "MessageEvent" => {
            let text = event.object("llm_message").content("content");
            if event.raw("source") != Some("\"agent\"") {
                return reader.prompted(text);
            }
            reader.conversation.answer = Some(text);
            reader.stopped()
        }
        "ActionEvent" => {
            let tool = event.text("tool_name").unwrap_or_default();
            // Arguments that the SDK could not validate make no action.
            let input = event
                .raw("action")
                .or(event.object("tool_call").raw("arguments"));
            reader.called(&id, &tool, input.unwrap_or("{}"))?;
            if tool != "finish" {
                return Ok(());
            }
            reader.conversation.answer = event.object("action").text("message");
            reader.stopped()
        }
        "ObservationEvent" => reader.returned(
            &id,
            "tool_response",
            event.raw("observation").unwrap_or("{}"),
        ),
        "AgentErrorEvent" => reader.ended(&id, hosts::outcome(event.content("error"), None, true)),
        "UserRejectObservation" => reader.blocked(&id),
        "Condensation" => reader.emit(EventKind::Compaction),
        _ => Ok(()),
    }
}

/// Events name neither their conversation nor its directory; the folder around them does.
fn enter(reader: &mut Reader) {
    let file = path::absolute(&reader.path).unwrap_or_default();
    let events = file.parent().filter(|_| is_event_file(&file));
    let home = events.map_or(&*file, |dir| {
        dir.parent()
            .filter(|_| dir.ends_with("events"))
            .unwrap_or(dir)
    });
    if reader.conversation.id != paths::name(home) || !reader.conversation.has_begun() {
        let state = fs::read_to_string(home.join("base_state.json")).unwrap_or_default();
        let root = Object::of(&state).object("workspace").path("working_dir");
        reader.begin(
            "openhands",
            paths::name(home).to_owned(),
            History {
                root,
                outcome: None,
            },
        );
    }
}
