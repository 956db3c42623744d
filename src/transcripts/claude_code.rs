//! Claude Code's transcripts.
//!
//! A session is a file `SESSION.jsonl` with a row for each message. The model's messages hold its
//! words and its calls; the user's hold prompts and the calls' results. Each subagent has a file of
//! the same kind, `SESSION/subagents/agent-ID.jsonl`, which is read when a result names that id.
//! Some versions also copy a subagent's rows into the session's file, each wrapped in a `progress`
//! row. Those are read if the subagent's own file is missing, as it is from a transcript that was shared.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::emitter::Emitter;
use super::fields::{field_is, json_or_empty};
use super::step::History;
use crate::hosts::Object;
use crate::model::{Agent, EventKind};
use crate::util::paths;

/// How the error starts when a hook or the user refused the call.
const REFUSAL_PREFIXES: &[&str] = &["PreToolUse:", "The user doesn't want to"];

/// Whether `json` is a row of a transcript.
pub fn recognises(json: &Object) -> bool {
    json.has("type") && (json.has("sessionId") || json.object("message").has("content"))
}

/// Emits the events of one row.
pub fn read(emitter: &mut Emitter, row: &Object) -> Result<()> {
    let kind = row.text("type").unwrap_or_default();
    match kind.as_str() {
        "user" | "assistant" | "system" => {}
        "progress" => return read_progress(emitter, row),
        _ => {
            follow_mode(emitter, row);
            return Ok(());
        }
    }
    follow_conversation(emitter, row)?;
    match kind.as_str() {
        "user" => read_user_row(emitter, row),
        "assistant" => read_model_message(emitter, &row.object("message")),
        "system" if row.text("subtype").as_deref() == Some("compact_boundary") => {
            emitter.emit(EventKind::Compaction)
        }
        _ => Ok(()),
    }
}

/// Ends a file: reads the subagents that no result has named, and ends the last turn.
pub fn finish(emitter: &mut Emitter) -> Result<()> {
    if emitter.conversation.is_in_subagent() || emitter.conversation.is_unwanted {
        return Ok(());
    }
    for file in sorted_files(&subagents_folder(&emitter.path)) {
        read_subagent(emitter, &file)?;
    }
    stop_if_answered(emitter)
}

/// Takes from a row which session it belongs to, who is speaking, where and when.
fn follow_conversation(emitter: &mut Emitter, row: &Object) -> Result<()> {
    let id = row
        .text("sessionId")
        .unwrap_or_else(|| emitter.origin.file.to_string());
    let is_subagent = row.flag("isSidechain");
    let is_other_session = emitter.conversation.id != id && !is_subagent;
    if !emitter.conversation.has_begun() || is_other_session {
        stop_if_answered(emitter)?;
        emitter.begin("claude-code", id, History::started_in(row.path("cwd")));
    }

    follow_mode(emitter, row);
    let conversation = &mut emitter.conversation;
    conversation.follow_timestamp(row);
    conversation.follow_cwd(row);
    if !is_subagent {
        conversation.agent = None;
        return Ok(());
    }
    // The rows of subagents that work side by side may alternate.
    let id = row.text("agentId");
    let is_same = conversation
        .agent
        .as_ref()
        .is_some_and(|agent| id.as_ref().is_none_or(|id| *id == agent.id));
    if !is_same {
        let id = id.unwrap_or_else(|| "subagent".into());
        conversation.agent = Some(Agent { id, kind: None });
    }
    Ok(())
}

/// A prompt says in which mode it was sent. Newer versions also note when the user leaves plan mode.
fn follow_mode(emitter: &mut Emitter, row: &Object) {
    if let Some(mode) = row.text("permissionMode") {
        emitter.conversation.plan_mode = mode == "plan";
    }
    if field_is(&row.object("attachment"), "type", "plan_mode_exit") {
        emitter.conversation.plan_mode = false;
    }
}

/// Emits the subagent's row that a `progress` row wraps, if it wraps one.
fn read_progress(emitter: &mut Emitter, row: &Object) -> Result<()> {
    let data = row.object("data");
    if !field_is(&data, "type", "agent_progress") {
        return Ok(());
    }
    let Some(id) = data.text("agentId").or_else(|| row.text("parentToolUseID")) else {
        return Ok(());
    };
    let wrapped = data.object("message");
    let rows = &mut emitter.conversation.inline_rows;
    let is_repeat = wrapped.text("uuid").is_some_and(|uuid| !rows.insert(uuid));
    if is_repeat || subagent_file(&emitter.path, &id).is_some() {
        return Ok(());
    }
    follow_conversation(emitter, row)?;
    let is_first = emitter.conversation.inline_agents.insert(id.clone());
    as_inline_agent(emitter, id, |emitter| {
        if is_first {
            emitter.emit(EventKind::AgentStart)?;
        }
        if field_is(&wrapped, "type", "assistant") {
            return read_model_message(emitter, &wrapped.object("message"));
        }
        let blocks = wrapped.object("message").objects("content");
        let mut results = blocks.iter().filter(|block| block.has("tool_use_id"));
        results.try_for_each(|result| read_result(emitter, &wrapped, result))
    })
}

/// Emits what `read` finds as the work of a subagent, and leaves the parent's turn as it was.
fn as_inline_agent(
    emitter: &mut Emitter,
    id: String,
    read: impl FnOnce(&mut Emitter) -> Result<()>,
) -> Result<()> {
    let parent = emitter.conversation.agent.replace(Agent { id, kind: None });
    let answer = emitter.conversation.answer.take();
    read(emitter)?;
    emitter.conversation.agent = parent;
    emitter.conversation.answer = answer;
    Ok(())
}

fn read_model_message(emitter: &mut Emitter, message: &Object) -> Result<()> {
    for block in message.objects("content") {
        if field_is(&block, "type", "tool_use")
            && let Some(tool) = block.text("name")
        {
            let id = block.id("id").unwrap_or_default();
            emitter.call(&id, &tool, json_or_empty(&block, "input"))?;
        } else if !emitter.conversation.is_in_subagent()
            && let Some(text) = block.text("text")
        {
            emitter.conversation.answer = Some(text);
        }
    }
    if field_is(message, "stop_reason", "end_turn") {
        stop_if_answered(emitter)?;
    }
    Ok(())
}

/// Some versions leave the reason for stopping empty, so words that nothing follows are a stop too.
fn stop_if_answered(emitter: &mut Emitter) -> Result<()> {
    if emitter.conversation.answer.is_none() {
        return Ok(());
    }
    emitter.stop()
}

fn read_user_row(emitter: &mut Emitter, row: &Object) -> Result<()> {
    let message = row.object("message");
    let mut results = message.objects("content");
    results.retain(|block| block.has("tool_use_id"));
    for result in &results {
        read_result(emitter, row, result)?;
    }
    let is_from_host = !results.is_empty() || row.flag("isMeta") || row.flag("isCompactSummary");
    if is_from_host {
        return Ok(());
    }

    let text = message.content("content");
    if text.starts_with("[Request interrupted") {
        emitter.conversation.answer = None;
        return Ok(());
    }
    stop_if_answered(emitter)?;
    emitter.prompt(text)
}

/// `block` has the result as the model saw it, and `row` has it as the hook did.
fn read_result(emitter: &mut Emitter, row: &Object, block: &Object) -> Result<()> {
    let id = block.id("tool_use_id").unwrap_or_default();
    if let Some(agent) = row.object("toolUseResult").text("agentId") {
        end_subagent(emitter, agent)?;
    }
    if !block.flag("is_error") {
        follow_plan_tool(emitter, &id);
        let response = row.raw("toolUseResult").or(block.raw("content"));
        return emitter.call_returned(&id, response.unwrap_or(r#""""#));
    }

    let error = block.content("content");
    let was_refused = row.has("toolDenialKind")
        || REFUSAL_PREFIXES
            .iter()
            .any(|prefix| error.starts_with(prefix));
    if was_refused {
        return emitter.call_blocked(&id);
    }
    let error = error
        .trim_start_matches("<tool_use_error>")
        .trim_end_matches("</tool_use_error>");
    emitter.call_failed(&id, error)
}

/// The model enters plan mode with one tool, and leaves it with another if the user approves the plan.
/// No row says so but the result.
fn follow_plan_tool(emitter: &mut Emitter, id: &str) {
    let conversation = &mut emitter.conversation;
    match conversation
        .pending_calls
        .get(id)
        .map(|call| call.tool.as_str())
    {
        Some("EnterPlanMode") => conversation.plan_mode = true,
        Some("ExitPlanMode") => conversation.plan_mode = false,
        _ => {}
    }
}

/// A subagent's result has come. Its work is in a file of its own, or has been read among the rows.
fn end_subagent(emitter: &mut Emitter, id: String) -> Result<()> {
    if let Some(file) = subagent_file(&emitter.path, &id) {
        return read_subagent(emitter, &file);
    }
    if emitter.conversation.inline_agents.remove(&id) {
        as_inline_agent(emitter, id, |emitter| emitter.emit(EventKind::AgentStop))?;
    }
    Ok(())
}

fn subagent_file(transcript: &Path, id: &str) -> Option<PathBuf> {
    let file = subagents_folder(transcript).join(format!("agent-{id}.jsonl"));
    file.is_file().then_some(file)
}

/// The subagents of a subagent share its folder.
fn subagents_folder(transcript: &Path) -> PathBuf {
    match transcript.parent() {
        Some(folder) if folder.ends_with("subagents") => folder.to_owned(),
        _ => transcript.with_extension("").join("subagents"),
    }
}

fn sorted_files(folder: &Path) -> Vec<PathBuf> {
    let Ok(entries) = fs::read_dir(folder) else {
        return Vec::new();
    };
    let mut files: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
    files.sort();
    files
}

/// Reads `file` if it is a subagent's log that has not been read yet.
fn read_subagent(emitter: &mut Emitter, file: &Path) -> Result<()> {
    let Some(id) = subagent_id(file) else {
        return Ok(());
    };
    if file == emitter.path || !file.is_file() {
        return Ok(());
    }
    let is_new = emitter.subagent_logs.insert(file.to_owned());
    if !is_new {
        return Ok(());
    }
    let metadata = fs::read_to_string(file.with_extension("meta.json")).unwrap_or_default();
    let agent = Agent {
        id: id.to_owned(),
        kind: Object::of(&metadata).text("agentType"),
    };
    emitter.subagent_log(agent, file)
}

fn subagent_id(file: &Path) -> Option<&str> {
    paths::name(file)
        .strip_prefix("agent-")?
        .strip_suffix(".jsonl")
}
