//! GitHub Copilot CLI, which runs the hooks in Claude Code's settings but sends payloads of its own.
//!
//! Those come in two forms: one like Claude Code's, and one in camel case that names no event. This
//! file was written from its documentation, and has not been tried against the real program.

use serde_json::json;

use super::claude_code::ClaudeCode;
use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, Object, Payload, ToolDecoder, answer, payload, results,
};
use super::wiring::Wiring;
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, Outcome, Session, Status, Verdict,
};

pub struct Copilot;

static CAPABILITIES: Capabilities = Capabilities {
    note_after: true,
    reads_images: true,
    pages_reads: true,
    shows_mentions: true,
    instruction_files: &[&["AGENTS.md"], &[".github/copilot-instructions.md"]],
    ..Capabilities::none("copilot")
};

impl Host for Copilot {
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
        if json.has_any(&["sessionId", "toolName", "tool_result"]) {
            return true;
        }
        let is_from_claude_code = json.has_any(&["prompt_id", "permission_mode", "tool_use_id"]);
        json.has("timestamp") && !is_from_claude_code
    }

    fn decode(&self, payload: &Payload, _env: Env) -> Event {
        let json = &payload.json;
        let kind = match event_kind(payload) {
            // A call without a tool is an error, and Copilot denies a call whose hook fails.
            EventKind::Before(call) if call.tool.is_empty() => EventKind::Unknown,
            EventKind::Before(call) => EventKind::Before(Call {
                stamp: json.id("timestamp"),
                ..call
            }),
            kind => kind,
        };
        let mut event = payload.event(&CAPABILITIES, kind);
        if let Some(id) = json.id("sessionId") {
            event.session = Session::Named(id);
        }
        event
    }

    fn encode(&self, _payload: &Payload, _event: &Event, verdict: &Verdict) -> Answer {
        let body = if verdict.decision == Decision::Deny {
            json!({"permissionDecision": "deny", "permissionDecisionReason": verdict.text()})
        } else {
            json!({"additionalContext": answer::note(verdict)})
        };
        Answer::new(verdict, body)
    }
}

/// Its tools keep their own arguments, even when they come under Claude Code's names.
fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "bash" | "Bash" => arguments.shell(None),
        "view" | "Read" => arguments.view(),
        "create" => arguments.write(),
        "edit" | "Edit" => arguments.edit().or_else(|| arguments.patch()),
        "read_bash" | "list_bash" | "read_agent" => Some(Action::Wait),
        "report_intent" | "update_todo" => Some(Action::Inert),
        _ => None,
    }
}

fn event_kind(payload: &Payload) -> EventKind {
    let json = &payload.json;
    // A camel-case payload names no event, so the subcommand has to.
    match (payload.hook, camel_case_call(payload)) {
        (Hook::Pre, Some(call)) => EventKind::Before(call),
        (Hook::Post, Some(call)) => payload::after(call, |call| outcome(call, json)),
        _ => payload.common_kind(&payload.capitalised_event_name(), |call| {
            outcome(call, json)
        }),
    }
}

fn camel_case_call(payload: &Payload) -> Option<Call> {
    let tool = payload.json.text("toolName")?;
    Some(payload.tools.call(tool, payload.json.input("toolArgs")))
}

fn outcome(call: &Call, json: &Object) -> Outcome {
    if json.has("error") {
        return results::failure(json.content("error"));
    }
    // Only one of the two forms is present, and the other gives an empty text.
    let text = json.object("tool_result").content("text_result_for_llm")
        + &json.object("toolResult").content("textResultForLlm");
    let mut outcome = results::success(text);
    // The documentation shows no exit code, so a command may well have failed.
    if matches!(call.action, Action::Shell(_)) {
        outcome.status = Status::Unknown;
    }
    outcome
}
