//! Codex's rollouts. A call that the model makes from a script shows only once it has completed.

use anyhow::Result;
use serde_json::{Value, json};

use super::{Format, History, Reader};
use crate::hosts::{self, Object};
use crate::model::{Agent, EventKind, Outcome, Status};
use crate::util::text;

pub static FORMAT: Format = Format {
    recognises: |json| json.has("type") && json.has("payload"),
    read,
};

fn read(reader: &mut Reader, row: &Object, _: &str) -> Result<()> {
    let (kind, payload) = (row.text("type").unwrap_or_default(), row.object("payload"));
    if kind == "session_meta" || !reader.conversation.has_begun() {
        let id = payload.text("session_id").or_else(|| payload.text("id"));
        let id = id.unwrap_or_else(|| reader.origin.file.to_string());
        reader.begin(
            "codex",
            id,
            History {
                root: payload.path("cwd"),
                outcome: None,
            },
        );
        let own_id = payload
            .text("id")
            .filter(|_| payload.object("source").has("subagent"));
        reader.conversation.agent = own_id.map(|id| Agent {
            id,
            kind: payload.text("agent_role"),
        });
    }
    reader.conversation.follow_timestamp(row);
    let id = payload.id("call_id").unwrap_or_default();
    match (
        kind.as_str(),
        payload.text("type").unwrap_or_default().as_str(),
    ) {
        ("turn_context", _) => {
            let it = &mut reader.conversation;
            it.cwd = payload.path("cwd").or(it.cwd.take());
            it.plan_mode = payload.object("collaboration_mode").raw("mode") == Some("\"plan\"");
            Ok(())
        }
        ("compacted", _) => reader.emit(EventKind::Compaction),
        ("event_msg", "user_message") => reader.prompted(payload.content("message")),
        ("event_msg", "item_completed") => completed(reader, &payload.object("item")),
        ("event_msg", "task_complete") => {
            reader.conversation.answer = payload.text("last_agent_message");
            reader.stopped()
        }
        ("response_item", "function_call" | "custom_tool_call") => call(reader, &id, &payload),
        ("response_item", "local_shell_call") => command(
            reader,
            &id,
            &payload.object("action").get("command").unwrap_or_default(),
            None,
        ),
        ("response_item", "function_call_output" | "custom_tool_call_output") => {
            reader.ended(&id, outcome(payload.content("output")))
        }
        _ => Ok(()),
    }
}

fn call(reader: &mut Reader, id: &str, payload: &Object) -> Result<()> {
    let name = payload.text("name").unwrap_or_default();
    let key = if payload.has("arguments") {
        "arguments"
    } else {
        "input"
    };
    match (name.as_str(), payload.text("namespace")) {
        (_, Some(server)) if server.starts_with("mcp__") => {
            let tool = format!("{}__{name}", server.trim_end_matches('_'));
            reader.called(id, &tool, payload.raw(key).unwrap_or("{}"))
        }
        // A script is no call; what it calls is.
        ("exec", _) => Ok(()),
        ("exec_command" | "shell" | "shell_command", _) => {
            let input = Value::from(payload.input(key));
            command(
                reader,
                id,
                input.get("cmd").unwrap_or(&input["command"]),
                input["workdir"].as_str(),
            )
        }
        _ => reader.called(id, &name, payload.raw(key).unwrap_or("{}")),
    }
}

/// Hooks know every shell tool as `Bash`, and see the line without the shell that runs it.
fn command(reader: &mut Reader, id: &str, command: &Value, dir: Option<&str>) -> Result<()> {
    let line = match command.as_array().map(Vec::as_slice) {
        Some([_, option, line]) if option == "-lc" || option == "-c" => line,
        _ => command,
    };
    reader.called(
        id,
        "Bash",
        &json!({"command": line, "workdir": dir}).to_string(),
    )
}

fn completed(reader: &mut Reader, item: &Object) -> Result<()> {
    let id = item.id("id").unwrap_or_default();
    let from_script = id.starts_with("exec-");
    let output = match item.text("type").unwrap_or_default().as_str() {
        "UserMessage" => return reader.prompted(item.content("content")),
        "CommandExecution" if from_script => {
            let dir = item.text("cwd").and_then(|url| hosts::file_path(&url));
            command(
                reader,
                &id,
                &item.get("command").unwrap_or_default(),
                dir.as_ref().and_then(|it| it.to_str()),
            )?;
            item.content("aggregated_output")
        }
        "CommandExecution" => item.content("aggregated_output"),
        "FileChange" if from_script => {
            reader.called(
                &id,
                "apply_patch",
                &json!({"command": patch(&item.object("changes"))}).to_string(),
            )?;
            item.content("stdout")
        }
        "McpToolCall" if from_script => {
            let tool = format!("mcp__{}__{}", item.content("server"), item.content("tool"));
            reader.called(&id, &tool, item.raw("arguments").unwrap_or("{}"))?;
            item.object("result").content("content") + &item.object("error").content("message")
        }
        _ => return Ok(()),
    };
    match item.text("status").as_deref() {
        Some("declined") => reader.blocked(&id),
        status => reader.ended(
            &id,
            hosts::outcome(output, item.get("exit_code"), status == Some("failed")),
        ),
    }
}

/// The patch that made these changes.
fn patch(changes: &Object) -> String {
    let file = |path: &str| {
        let change = changes.object(path);
        match change.text("type").as_deref() {
            Some("add") => {
                format!(
                    "*** Add File: {path}\n+{}\n",
                    change.content("content").replace('\n', "\n+")
                )
            }
            Some("delete") => format!("*** Delete File: {path}\n"),
            _ => {
                let moved = change
                    .text("move_path")
                    .map(|to| format!("*** Move to: {to}\n"));
                format!(
                    "*** Update File: {path}\n{}{}\n",
                    moved.unwrap_or_default(),
                    change.content("unified_diff")
                )
            }
        }
    };
    format!(
        "*** Begin Patch\n{}*** End Patch",
        changes.keys().map(file).collect::<String>()
    )
}

/// A result as the model was shown it: under a header that has the exit code, or in older versions as JSON.
fn outcome(shown: String) -> Outcome {
    let wrapped = Object::of(&shown);
    if wrapped.has("metadata") {
        return hosts::outcome(
            wrapped.content("output"),
            wrapped.object("metadata").get("exit_code"),
            false,
        );
    }
    let Some((header, output)) = shown
        .split_once("\nOutput:\n")
        .filter(|it| it.0.contains("Wall time"))
    else {
        let status = match text::excerpt(&shown, 60) {
            opening
                if opening.contains("blocked by PreToolUse") || opening.contains("rejected by") =>
            {
                Status::Blocked
            }
            opening if opening.starts_with("apply_patch verification failed") => Status::Failed,
            _ => Status::Unknown,
        };
        return Outcome {
            status,
            text: shown,
            ..Outcome::default()
        };
    };
    let exit_code = header.lines().find_map(|line| {
        line.strip_prefix("Process exited with code ")
            .or(line.strip_prefix("Exit code: "))?
            .parse()
            .ok()
    });
    let outcome = hosts::outcome(output.to_owned(), exit_code, false);
    if header.contains("Process running") {
        Outcome {
            status: Status::Running,
            ..outcome
        }
    } else {
        outcome
    }
}
