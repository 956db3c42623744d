//! Hook payloads in any host's dialect: saved by hand, or recorded with `TOOLRAIL_RECORD`.

use anyhow::Result;

use super::{Format, Reader, Step};
use crate::hosts::{self, Object};
use crate::model::Hook;
use crate::util::Time;

pub static FORMAT: Format = Format { recognises, read };

pub const STRAY: &str = "not a hook payload";

fn recognises(json: &Object) -> bool {
    const NAMES_THE_EVENT: [&str; 3] = ["toolrail", "hook_event_name", "event_type"];
    const TYPED_BY_HAND: [&str; 6] = [
        "tool_name",
        "toolName",
        "tool_input",
        "prompt",
        "stop_hook_active",
        "last_assistant_message",
    ];
    let has_any = |keys: &[&str]| keys.iter().any(|key| json.has(key));
    has_any(&NAMES_THE_EVENT)
        || has_any(&TYPED_BY_HAND) && !has_any(&["kind", "type", "calls"])
        || json
            .keys()
            .all(|key| matches!(key, "session_id" | "cwd" | "source"))
}

fn read(reader: &mut Reader, json: &Object, text: &str) -> Result<()> {
    if !recognises(json) {
        reader.skip(STRAY);
        return Ok(());
    }
    let recorded = json.object("toolrail");
    let hook = recorded
        .text("hook")
        .and_then(|name| Hook::ALL.into_iter().find(|it| it.subcommand() == name));
    let host = recorded.text("host").and_then(|name| hosts::by_name(&name));
    let mut event = match hosts::decode(text, hook, host, &|_| None) {
        Ok(decoded) => decoded.event,
        Err(error) => {
            reader.skip(&error.to_string());
            return Ok(());
        }
    };
    event.start_dir = recorded.path("start_dir").or(event.start_dir);
    event.cwd = recorded
        .path("cwd")
        .or(event.cwd)
        .or_else(|| std::env::current_dir().ok());
    let at = recorded.get("at").unwrap_or_else(Time::now);
    reader.listener.step(Step {
        event,
        at,
        origin: reader.origin.clone(),
        history: None,
    })
}
