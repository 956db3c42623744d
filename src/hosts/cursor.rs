//! Cursor, which runs the hooks in Claude Code's settings but sends payloads of its own.
//!
//! It is never installed by itself, so it borrows Claude Code's wiring. This file was written from
//! its documentation, and has not been tried against the real program.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::claude_code::ClaudeCode;
use super::host::Host;
use super::protocol::{Answer, Arguments, Env, Object, Payload, ToolDecoder, payload, results};
use super::wiring::Wiring;
use crate::model::{
    Action, Call, Capabilities, Decision, EditKind, Event, EventKind, Outcome, Session, Status,
    Verdict,
};

pub struct Cursor;

static CAPABILITIES: Capabilities = Capabilities {
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    shows_mentions: true,
    instruction_files: &[&["AGENTS.md"]],
    powershell_on_windows: true,
    ..Capabilities::none("cursor")
};

impl Host for Cursor {
    fn capabilities(&self) -> &'static Capabilities {
        &CAPABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        ClaudeCode.wiring()
    }

    fn tool_decoder(&self) -> ToolDecoder {
        action
    }

    fn recognises(&self, json: &Object) -> bool {
        json.has_any(&["cursor_version", "conversation_id", "workspace_roots"])
    }

    fn decode(&self, payload: &Payload, _env: Env) -> Event {
        let json = &payload.json;
        let mut event = payload.event(&CAPABILITIES, event_kind(payload));
        if let Some(id) = json.id("conversation_id") {
            event.session = Session::Named(id);
        }
        event.prompt_id = json.id("generation_id");
        let roots: Vec<PathBuf> = json.get("workspace_roots").unwrap_or_default();
        event.start_dir = roots.into_iter().next();
        event.cwd = event.cwd.or_else(|| event.start_dir.clone());
        event
    }

    fn encode(&self, _payload: &Payload, _event: &Event, verdict: &Verdict) -> Answer {
        if verdict.decision != Decision::Deny {
            return Answer::new(verdict, Value::Null);
        }
        let body = json!({
            "permission": "deny",
            "user_message": verdict.text(),
            "agent_message": verdict.text(),
        });
        Answer::new(verdict, body)
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "Shell" => arguments.shell(None),
        "Read" => arguments.read(None),
        // Edits arrive as `Write` too, so one is no sign that the whole file is replaced.
        "Write" | "StrReplace" => arguments.edit(),
        "Delete" => arguments.change(EditKind::Delete),
        "Grep" => {
            let output_mode = arguments.text("output_mode").unwrap_or("content");
            arguments.search(output_mode == "content")
        }
        _ => None,
    }
}

fn event_kind(payload: &Payload) -> EventKind {
    let json = &payload.json;
    match payload.capitalised_event_name().as_str() {
        "BeforeShellExecution" => {
            EventKind::Before(payload.tools.call("Shell".into(), json.input("command")))
        }
        "PreCompact" => EventKind::Compaction,
        "BeforeSubmitPrompt" => payload::prompt(json.text("prompt")),
        name => payload.common_kind(name, |call| outcome(call, json, name)),
    }
}

fn outcome(call: &Call, json: &Object, event_name: &str) -> Outcome {
    // A payload has one of these two fields, and the output may be JSON inside a string.
    let raw = json.content("tool_output") + &json.content("error_message");
    let output = Object::of(&raw);
    let text = output
        .get("stdout")
        .or_else(|| output.get("output"))
        .unwrap_or_else(|| raw.clone());
    let exit_code = output.get("exitCode");
    let failed = event_name == "PostToolUseFailure";

    let mut outcome = results::outcome(text, exit_code, failed);
    if matches!(call.action, Action::Shell(_)) && exit_code.is_none() && !failed {
        outcome.status = Status::Unknown;
    }
    outcome
}
