//! GitHub Copilot CLI, which runs the hooks in Claude Code's settings. Written from its documentation,
//! and untested.

use serde_json::json;

use super::answer::{self, Answer};
use super::arguments::Arguments;
use super::claude_code::ClaudeCode;
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::wiring::Wiring;
use super::{Host, results};
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, Outcome, Session, Status, Verdict,
};

pub struct Copilot;

static ABILITIES: Capabilities = Capabilities {
    note_after: true,
    reads_images: true,
    pages_reads: true,
    ..Capabilities::none("copilot")
};

impl Host for Copilot {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        ClaudeCode.wiring()
    }

    fn recognises(&self, json: &Object) -> bool {
        let has_any = |keys: &[&str]| keys.iter().any(|key| json.has(key));
        let is_claude = has_any(&["prompt_id", "permission_mode", "tool_use_id"]);
        has_any(&["sessionId", "toolName", "tool_result"]) || (json.has("timestamp") && !is_claude)
    }

    /// Under Claude Code's names, its tools keep their own arguments.
    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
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

    fn decode(&self, payload: &Payload, _: Env) -> Event {
        let json = &payload.json;
        // The camelCase payloads name no event, so the subcommand does.
        let kind = match (payload.hook, json.text("toolName")) {
            (Hook::Pre, Some(tool)) => {
                EventKind::Before(payload::named_call(self, tool, json.input("toolArgs")))
            }
            (Hook::Post, Some(tool)) => {
                let call = payload::named_call(self, tool, json.input("toolArgs"));
                let outcome = outcome(&call, json);
                EventKind::After(call, outcome)
            }
            _ => payload.kind(self, &payload::capitalised(&payload.name()), |call| {
                outcome(call, json)
            }),
        };
        let kind = match kind {
            // Any failure of this hook would deny the call.
            EventKind::Before(call) if call.tool.is_empty() => EventKind::Unknown,
            EventKind::Before(call) => EventKind::Before(Call {
                stamp: json.id("timestamp"),
                ..call
            }),
            kind => kind,
        };
        let event = payload.event(&ABILITIES, kind);
        Event {
            session: json.id("sessionId").map_or(event.session, Session::Named),
            ..event
        }
    }

    fn encode(&self, _: &Payload, _: &Event, verdict: &Verdict) -> Answer {
        let body = match verdict.decision {
            Decision::Deny => {
                json!({"permissionDecision": "deny", "permissionDecisionReason": verdict.text()})
            }
            _ => json!({"additionalContext": answer::note(verdict)}),
        };
        Answer::new(verdict, body)
    }
}

fn outcome(call: &Call, json: &Object) -> Outcome {
    if json.has("error") {
        return results::outcome(json.content("error"), None, true);
    }
    let text = json.object("tool_result").content("text_result_for_llm")
        + &json.object("toolResult").content("textResultForLlm");
    // The documentation shows no exit code.
    let status = if matches!(call.action, Action::Shell(_)) {
        Status::Unknown
    } else {
        Status::Succeeded
    };
    Outcome {
        status,
        ..results::outcome(text, None, false)
    }
}
