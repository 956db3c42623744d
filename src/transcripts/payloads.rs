//! Hook payloads in any host's dialect: saved by hand, or recorded with `TOOLRAIL_RECORD`.
//!
//! Each payload is a whole event, so no conversation is followed. A recording adds a field
//! `toolrail` with what the hook knew besides: its subcommand, the host, the folders and the time.

use anyhow::Result;

use super::emitter::{Emitter, no_environment};
use super::step::Step;
use crate::hosts::{self, Object};
use crate::model::{Event, Hook};
use crate::util::Time;

/// The reason for skipping valid JSON of another kind.
pub const NOT_A_PAYLOAD: &str = "not a hook payload";

/// Any of these keys proves that a document is a payload.
const EVENT_NAME_KEYS: &[&str] = &["toolrail", "hook_event_name", "event_type"];

/// A payload that was typed by hand may name no event, but has one of these.
const PAYLOAD_KEYS: &[&str] = &[
    "tool_name",
    "toolName",
    "tool_input",
    "prompt",
    "stop_hook_active",
    "last_assistant_message",
];

/// These mark the other formats, whose rows may have a `tool_name` or a `prompt` too.
const HISTORY_KEYS: &[&str] = &["kind", "type", "calls"];

/// A payload with no keys but these is about the session as a whole.
const SESSION_KEYS: &[&str] = &["session_id", "cwd", "source"];

/// Whether `json` is a hook payload.
pub fn recognises(json: &Object) -> bool {
    has_any(json, EVENT_NAME_KEYS)
        || (has_any(json, PAYLOAD_KEYS) && !has_any(json, HISTORY_KEYS))
        || json.keys().all(|key| SESSION_KEYS.contains(&key))
}

fn has_any(json: &Object, keys: &[&str]) -> bool {
    keys.iter().any(|key| json.has(key))
}

/// Emits the event of one payload, which is given both parsed and as text.
pub fn read(emitter: &mut Emitter, json: &Object, text: &str) -> Result<()> {
    if !recognises(json) {
        emitter.skip(NOT_A_PAYLOAD);
        return Ok(());
    }
    let recorded = json.object("toolrail");
    let event = match decode(text, &recorded) {
        Ok(event) => event,
        Err(error) => {
            emitter.skip(&error.to_string());
            return Ok(());
        }
    };
    emitter.listener.step(Step {
        event,
        at: recorded.get("at").unwrap_or_else(Time::now),
        origin: emitter.origin.clone(),
        history: None,
    })
}

/// What the hook `recorded` counts for more than what the payload says.
fn decode(payload: &str, recorded: &Object) -> Result<Event> {
    let hook = recorded.text("hook").and_then(|name| hook_named(&name));
    let host = recorded.text("host").and_then(|name| hosts::by_name(&name));
    let mut event = hosts::decode(payload, hook, host, &no_environment)?.event;
    event.start_dir = recorded.path("start_dir").or(event.start_dir);
    event.cwd = recorded
        .path("cwd")
        .or(event.cwd)
        .or_else(|| std::env::current_dir().ok());
    Ok(event)
}

fn hook_named(subcommand: &str) -> Option<Hook> {
    Hook::ALL
        .into_iter()
        .find(|hook| hook.subcommand() == subcommand)
}
