//! Claude Code's transcripts: `SESSION.jsonl`, and each subagent's in `SESSION/subagents/`.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::json;

use super::{Format, History, Reader};
use crate::hosts::Object;
use crate::model::{Agent, EventKind};
use crate::util::paths;

pub static FORMAT: Format = Format { recognises, read };

fn recognises(json: &Object) -> bool {
    json.has("type") && (json.has("sessionId") || json.object("message").has("content"))
}

fn read(reader: &mut Reader, row: &Object, _: &str) -> Result<()> {
    let kind = row.text("type").unwrap_or_default();
    if !matches!(kind.as_str(), "user" | "assistant" | "system") {
        return Ok(());
    }
    let id = row
        .text("sessionId")
        .unwrap_or_else(|| reader.origin.file.to_string());
    let is_subagent = row.flag("isSidechain");
    if !reader.conversation.has_begun() || reader.conversation.id != id && !is_subagent {
        stop_if_answered(reader)?;
        reader.begin(
            "claude-code",
            id,
            History {
                root: row.path("cwd"),
                outcome: None,
            },
        );
    }
    let it = &mut reader.conversation;
    it.follow_timestamp(row);
    it.cwd = row.path("cwd").or(it.cwd.take());
    it.plan_mode = row
        .text("permissionMode")
        .map_or(it.plan_mode, |mode| mode == "plan");
    let unnamed = || Agent {
        id: row.text("agentId").unwrap_or_else(|| "subagent".into()),
        kind: None,
    };
    it.agent = is_subagent.then(|| it.agent.take().unwrap_or_else(unnamed));
    match kind.as_str() {
        "user" => from_user(reader, row),
        "assistant" => from_model(reader, &row.object("message")),
        _ if row
            .text("subtype")
            .is_some_and(|it| it == "compact_boundary") =>
        {
            reader.emit(EventKind::Compaction)
        }
        _ => Ok(()),
    }
}

fn from_model(reader: &mut Reader, message: &Object) -> Result<()> {
    for block in message.objects("content") {
        if let Some(tool) = block
            .text("name")
            .filter(|_| block.raw("type") == Some("\"tool_use\""))
        {
            reader.called(
                &block.id("id").unwrap_or_default(),
                &tool,
                block.raw("input").unwrap_or("{}"),
            )?;
        } else if let Some(text) = block
            .text("text")
            .filter(|_| reader.conversation.agent.is_none())
        {
            reader.conversation.answer = Some(text);
        }
    }
    if message.raw("stop_reason") == Some("\"end_turn\"") {
        stop_if_answered(reader)
    } else {
        Ok(())
    }
}

/// Some versions leave the reason for stopping empty, so words that nothing follows are a stop too.
fn stop_if_answered(reader: &mut Reader) -> Result<()> {
    if reader.conversation.answer.is_some() {
        reader.stopped()
    } else {
        Ok(())
    }
}

fn from_user(reader: &mut Reader, row: &Object) -> Result<()> {
    let message = row.object("message");
    let mut results = message.objects("content");
    results.retain(|block| block.has("tool_use_id"));
    if !results.is_empty() || row.flag("isMeta") || row.flag("isCompactSummary") {
        return results
            .iter()
            .try_for_each(|block| result(reader, row, block));
    }
    let text = message.content("content");
    if text.starts_with("[Request interrupted") {
        reader.conversation.answer = None;
        return Ok(());
    }
    stop_if_answered(reader)?;
    reader.prompted(text)
}

fn result(reader: &mut Reader, row: &Object, block: &Object) -> Result<()> {
    let id = block.id("tool_use_id").unwrap_or_default();
    if let Some(agent) = row.object("toolUseResult").text("agentId") {
        subagent(
            reader,
            &subagents_folder(&reader.path).join(format!("agent-{agent}.jsonl")),
        )?;
    }
    if !block.flag("is_error") {
        let response = row.raw("toolUseResult").or(block.raw("content"));
        return reader.returned(&id, "tool_response", response.unwrap_or("\"\""));
    }
    let error = block.content("content");
    let refusals = ["PreToolUse:", "The user doesn't want to"];
    if row.has("toolDenialKind") || refusals.iter().any(|opening| error.starts_with(opening)) {
        return reader.blocked(&id);
    }
    let error = error
        .trim_start_matches("<tool_use_error>")
        .trim_end_matches("</tool_use_error>");
    reader.returned(&id, "error", &json!(error).to_string())
}

fn subagents_folder(transcript: &Path) -> PathBuf {
    match transcript.parent() {
        Some(folder) if folder.ends_with("subagents") => folder.to_owned(),
        _ => transcript.with_extension("").join("subagents"),
    }
}

fn subagent(reader: &mut Reader, file: &Path) -> Result<()> {
    let id = paths::name(file)
        .strip_prefix("agent-")
        .and_then(|name| name.strip_suffix(".jsonl"));
    let Some(id) = id.filter(|_| file != reader.path && file.is_file()) else {
        return Ok(());
    };
    if !reader.nested.insert(file.to_owned()) {
        return Ok(());
    }
    let about = fs::read_to_string(file.with_extension("meta.json")).unwrap_or_default();
    let agent = Agent {
        id: id.to_owned(),
        kind: Object::of(&about).text("agentType"),
    };
    reader.aside(agent, |reader| reader.file(file).map(drop))
}

/// Reads the subagents that no result has named, and ends the last turn.
pub(super) fn finish(reader: &mut Reader) -> Result<()> {
    if reader.conversation.agent.is_some() || reader.conversation.is_unwanted {
        return Ok(());
    }
    let entries = fs::read_dir(subagents_folder(&reader.path))
        .into_iter()
        .flatten()
        .flatten();
    let mut files: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    files.sort();
    files.iter().try_for_each(|file| subagent(reader, file))?;
    stop_if_answered(reader)
}
