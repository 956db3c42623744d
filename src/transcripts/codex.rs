//! Codex's session logs, which it calls rollouts.
//!
//! Each row has a `type` and a `payload`. A `response_item` is what the model wrote or was shown,
//! and an `event_msg` is what the user saw. The model may also call tools from a script. Such a
//! call shows only once it has completed, so its call and its result are both made from that row.

use anyhow::Result;
use serde_json::{Value, json};

use super::emitter::Emitter;
use super::fields::{field_is, json_or_empty};
use super::step::History;
use crate::hosts::{self, Object};
use crate::model::{Agent, EventKind, Outcome, Status};
use crate::util::text;

/// Codex says why a call did not run within this many characters. Later ones are the tool's own.
const REASON_CHARS: usize = 60;

/// Whether `json` is a row of a rollout.
pub fn recognises(json: &Object) -> bool {
    json.has("type") && json.has("payload")
}

/// Emits the events of one row.
pub fn read(emitter: &mut Emitter, row: &Object) -> Result<()> {
    let kind = row.text("type").unwrap_or_default();
    let payload = row.object("payload");
    if kind == "session_meta" || !emitter.conversation.has_begun() {
        begin_session(emitter, &payload);
    }
    emitter.conversation.follow_timestamp(row);
    match kind.as_str() {
        "turn_context" => {
            let collaboration = payload.object("collaboration_mode");
            emitter.conversation.follow_cwd(&payload);
            emitter.conversation.plan_mode = field_is(&collaboration, "mode", "plan");
            Ok(())
        }
        "compacted" => emitter.emit(EventKind::Compaction),
        "event_msg" => read_event_message(emitter, &payload),
        "response_item" => read_response_item(emitter, &payload),
        _ => Ok(()),
    }
}

/// A subagent has a rollout of its own, in which `session_id` is its root's and `id` is its own.
fn begin_session(emitter: &mut Emitter, metadata: &Object) {
    let session = metadata
        .text("session_id")
        .or_else(|| metadata.text("id"))
        .unwrap_or_else(|| emitter.origin.file.to_string());
    emitter.begin("codex", session, History::started_in(metadata.path("cwd")));
    if metadata.object("source").has("subagent")
        && let Some(id) = metadata.text("id")
    {
        let kind = metadata.text("agent_role");
        emitter.conversation.agent = Some(Agent { id, kind });
    }
}

fn read_event_message(emitter: &mut Emitter, message: &Object) -> Result<()> {
    match message.text("type").unwrap_or_default().as_str() {
        "user_message" => emitter.prompt(message.content("message")),
        "item_completed" => read_completed_item(emitter, &message.object("item")),
        "task_complete" => {
            emitter.conversation.answer = message.text("last_agent_message");
            emitter.stop()
        }
        _ => Ok(()),
    }
}

fn read_response_item(emitter: &mut Emitter, item: &Object) -> Result<()> {
    let id = item.id("call_id").unwrap_or_default();
    match item.text("type").unwrap_or_default().as_str() {
        "function_call" | "custom_tool_call" => read_call(emitter, &id, item),
        "local_shell_call" => {
            let command = item.object("action").get("command").unwrap_or_default();
            emit_shell_call(emitter, &id, &command, None)
        }
        "function_call_output" | "custom_tool_call_output" => {
            emitter.call_ended(&id, parse_output(item.content("output")))
        }
        _ => Ok(()),
    }
}

fn read_call(emitter: &mut Emitter, id: &str, call: &Object) -> Result<()> {
    let name = call.text("name").unwrap_or_default();
    let input_key = if call.has("arguments") {
        "arguments"
    } else {
        "input"
    };
    if let Some(server) = call.text("namespace")
        && server.starts_with("mcp__")
    {
        let tool = format!("{}__{name}", server.trim_end_matches('_'));
        return emitter.call(id, &tool, json_or_empty(call, input_key));
    }
    match name.as_str() {
        // A script is not a call itself. The calls that it makes follow as completed items.
        "exec" => Ok(()),
        "exec_command" | "shell" | "shell_command" => {
            let input = Value::from(call.input(input_key));
            let command = input.get("cmd").unwrap_or(&input["command"]);
            emit_shell_call(emitter, id, command, input["workdir"].as_str())
        }
        _ => emitter.call(id, &name, json_or_empty(call, input_key)),
    }
}

/// Hooks know every shell tool as `Bash`, and see the line without the shell that runs it.
fn emit_shell_call(
    emitter: &mut Emitter,
    id: &str,
    command: &Value,
    dir: Option<&str>,
) -> Result<()> {
    let line = match command.as_array().map(Vec::as_slice) {
        Some([_shell, option, line]) if option == "-lc" || option == "-c" => line,
        _ => command,
    };
    let input = json!({"command": line, "workdir": dir});
    emitter.call(id, "Bash", &input.to_string())
}

fn read_completed_item(emitter: &mut Emitter, item: &Object) -> Result<()> {
    let id = item.id("id").unwrap_or_default();
    let is_from_script = id.starts_with("exec-");
    let output = match item.text("type").unwrap_or_default().as_str() {
        "UserMessage" => return emitter.prompt(item.content("content")),
        "CommandExecution" => {
            if is_from_script {
                let command = item.get("command").unwrap_or_default();
                let dir = item.text("cwd").and_then(|url| hosts::file_path(&url));
                emit_shell_call(
                    emitter,
                    &id,
                    &command,
                    dir.as_ref().and_then(|dir| dir.to_str()),
                )?;
            }
            item.content("aggregated_output")
        }
        "FileChange" if is_from_script => {
            let input = json!({"command": rebuild_patch(&item.object("changes"))});
            emitter.call(&id, "apply_patch", &input.to_string())?;
            item.content("stdout")
        }
        "McpToolCall" if is_from_script => {
            let tool = format!("mcp__{}__{}", item.content("server"), item.content("tool"));
            emitter.call(&id, &tool, json_or_empty(item, "arguments"))?;
            item.object("result").content("content") + &item.object("error").content("message")
        }
        _ => return Ok(()),
    };
    let status = item.text("status").unwrap_or_default();
    if status == "declined" {
        return emitter.call_blocked(&id);
    }
    let outcome = hosts::outcome(output, item.get("exit_code"), status == "failed");
    emitter.call_ended(&id, outcome)
}

/// The input of `apply_patch` that makes these changes, which are keyed by path.
fn rebuild_patch(changes: &Object) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    for path in changes.keys() {
        patch += &patch_section(path, &changes.object(path));
    }
    patch + "*** End Patch"
}

fn patch_section(path: &str, change: &Object) -> String {
    match change.text("type").as_deref() {
        Some("add") => {
            let lines = change.content("content").replace('\n', "\n+");
            format!("*** Add File: {path}\n+{lines}\n")
        }
        Some("delete") => format!("*** Delete File: {path}\n"),
        _ => {
            let mut section = format!("*** Update File: {path}\n");
            if let Some(destination) = change.text("move_path") {
                section += &format!("*** Move to: {destination}\n");
            }
            section + &change.content("unified_diff") + "\n"
        }
    }
}

/// Reads a result as the model was shown it: under a header, as JSON in older versions, or bare.
fn parse_output(shown: String) -> Outcome {
    let json = Object::of(&shown);
    if json.has("metadata") {
        let exit_code = json.object("metadata").get("exit_code");
        return hosts::outcome(json.content("output"), exit_code, false);
    }
    if let Some((header, output)) = shown.split_once("\nOutput:\n")
        && header.contains("Wall time")
    {
        let exit_code = header.lines().find_map(parse_exit_code);
        let mut outcome = hosts::outcome(output.to_owned(), exit_code, false);
        if header.contains("Process running") {
            outcome.status = Status::Running;
        }
        return outcome;
    }
    Outcome {
        status: status_of_bare_output(&shown),
        text: shown,
        ..Outcome::default()
    }
}

fn parse_exit_code(header_line: &str) -> Option<i32> {
    let code = header_line
        .strip_prefix("Process exited with code ")
        .or(header_line.strip_prefix("Exit code: "))?;
    code.parse().ok()
}

fn status_of_bare_output(output: &str) -> Status {
    let opening = text::excerpt(output, REASON_CHARS);
    if opening.contains("blocked by PreToolUse") || opening.contains("rejected by") {
        Status::Blocked
    } else if opening.starts_with("apply_patch verification failed") {
        Status::Failed
    } else {
        Status::Unknown
    }
}
