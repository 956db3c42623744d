//! One session of OpenCode's, as `opencode export` prints it.
//!
//! It is a single document with the session's `info` and its `messages`. A subagent is a session of
//! its own, and is not in its parent's export.

use anyhow::Result;

use super::emitter::Emitter;
use super::opencode_parts;
use super::step::History;
use crate::hosts::Object;
use crate::util::Time;

/// Whether `json` is an exported session.
pub fn recognises(json: &Object) -> bool {
    json.has("messages") && json.object("info").has("id")
}

/// Emits a whole session.
pub fn read(emitter: &mut Emitter, export: &Object) -> Result<()> {
    if !recognises(export) {
        emitter.skip("not an exported session: it has no `info` or no `messages`");
        return Ok(());
    }
    let session = export.object("info");
    let id = session.id("id").unwrap_or_default();
    emitter.begin(
        "opencode",
        id,
        History::started_in(session.path("directory")),
    );
    for message in export.objects("messages") {
        let info = message.object("info");
        let created = info.object("time").get("created").unwrap_or_default();
        emitter.conversation.advance_to(Time::from_millis(created));
        for part in message.objects("parts") {
            opencode_parts::read(emitter, &part, &info, |_, _| Ok(()))?;
        }
    }
    emitter.conversation.answer = None;
    Ok(())
}
