//! Cursor, which runs the hooks in Claude Code's settings. Written from its documentation, and untested.

use serde_json::{Value, json};

use super::answer::Answer;
use super::arguments::Arguments;
use super::claude_code::ClaudeCode;
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::wiring::Wiring;
use super::{Host, results};
use crate::model::{
    Action, Capabilities, Decision, EditKind, Event, EventKind, Outcome, Session, Status, Verdict,
};

pub struct Cursor;

static ABILITIES: Capabilities = Capabilities {
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    ..Capabilities::none("cursor")
};

impl Host for Cursor {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        ClaudeCode.wiring()
    }

    fn recognises(&self, json: &Object) -> bool {
        ["cursor_version", "conversation_id", "workspace_roots"]
            .iter()
            .any(|key| json.has(key))
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "Shell" => arguments.shell(None),
            "Read" => arguments.read(None),
            // Edits arrive as `Write` too, so one is no sign that the whole file is replaced.
            "Write" | "StrReplace" => arguments.edit(),
            "Delete" => arguments.change(EditKind::Delete),
            "Grep" => arguments.search(
                arguments
                    .text(&["output_mode"])
                    .is_none_or(|mode| mode == "content"),
            ),
            _ => None,
        }
    }

    fn decode(&self, payload: &Payload, _: Env) -> Event {
        let json = &payload.json;
        let kind = match payload::capitalised(&payload.name()).as_str() {
            "BeforeShellExecution" => {
                let input = json.input("command");
                EventKind::Before(payload::named_call(self, "Shell".into(), input))
            }
            "PreCompact" => EventKind::Compaction,
            "BeforeSubmitPrompt" => payload::prompt(json.text("prompt")),
            name => payload.kind(self, name, |call| {
                let raw = json.content("tool_output") + &json.content("error_message");
                let output = Object::of(&raw);
                let text = output
                    .get("stdout")
                    .or_else(|| output.get("output"))
                    .unwrap_or_else(|| raw.clone());
                let outcome =
                    results::outcome(text, output.get("exitCode"), name == "PostToolUseFailure");
                let is_unsaid =
                    matches!(call.action, Action::Shell(_)) && outcome.exit_code.is_none();
                if is_unsaid && outcome.status == Status::Succeeded {
                    Outcome {
                        status: Status::Unknown,
                        ..outcome
                    }
                } else {
                    outcome
                }
            }),
        };
        let event = payload.event(&ABILITIES, kind);
        let start_dir = json
            .get::<Vec<_>>("workspace_roots")
            .and_then(|roots| roots.into_iter().next());
        Event {
            session: json
                .id("conversation_id")
                .map_or(event.session, Session::Named),
            prompt_id: json.id("generation_id"),
            cwd: event.cwd.or(start_dir.clone()),
            start_dir,
            ..event
        }
    }

    fn encode(&self, _: &Payload, _: &Event, verdict: &Verdict) -> Answer {
        let body = match verdict.decision {
            Decision::Deny => {
                json!({"permission": "deny", "user_message": verdict.text(), "agent_message": verdict.text()})
            }
            _ => Value::Null,
        };
        Answer::new(verdict, body)
    }
}
