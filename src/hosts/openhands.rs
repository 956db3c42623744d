//! The OpenHands SDK. Nothing that a hook says about a call reaches the model, except a denial.

use std::path::Path;

use serde_json::{Value, json};

use super::answer::{self, Answer};
use super::arguments::{Arguments, SECONDS, Timer};
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::wiring::{Format, Groups, Relocation, Site, Wiring};
use super::{Host, results};
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Outcome, Status,
    Verdict,
};

pub struct OpenHands;

static ABILITIES: Capabilities = Capabilities {
    note_on_prompt: true,
    refuse_stop: true,
    reads_images: true,
    pages_reads: true,
    hidden_cd: true,
    folders,
    ..Capabilities::none("openhands")
};

/// Any other name makes the SDK reject the file.
const EVENTS: &[(&str, Hook)] = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
    ("SessionEnd", Hook::Session),
];

const GROUPS: Groups = Groups {
    allows_bare_events: true,
    ..Groups::of(EVENTS)
};

static WIRING: Wiring = Wiring {
    other_files: &["~/.openhands/hooks.json"],
    relocations: &[Relocation {
        variable: "OH_PERSISTENCE_DIR",
        folder: "~/.openhands",
    }],
    program: Some("openhands"),
    package: Some("openhands"),
    last_step: Some(
        "In an SDK application, pass hook_config=HookConfig.load(working_dir=...) to Conversation. \
         This file takes the place of ~/.openhands/hooks.json here.",
    ),
    ..Wiring::new(
        "OpenHands SDK",
        ".openhands/hooks.json",
        Format::Groups(GROUPS),
    )
};

/// Without a timeout, the terminal hands control back after this long with no output.
const TIMER: Timer = Timer {
    key: "timeout",
    unit: SECONDS,
    default: Some(30),
};

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        plans: site.folders(&WIRING, &[".agents_tmp"]),
        memory: site.folders(&WIRING, &["~/.openhands/memory", ".openhands/memory"]),
        ..HostFolders::default()
    }
}

impl Host for OpenHands {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        json.has("event_type") || json.has("working_dir")
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "terminal" | "execute_bash" => match arguments.text(&["command"]) {
                None => Some(Action::Wait),
                // Keys for a program that is running, not a command.
                Some(_) if arguments.flag("is_input") => Some(Action::Other),
                Some(_) => arguments.shell(Some(TIMER)),
            },
            "file_editor" | "planning_file_editor" | "str_replace_editor" => arguments.editor(),
            "read_file" => {
                let skipped = arguments.count("offset").unwrap_or(0);
                let last = arguments
                    .count("limit")
                    .map(|limit| skipped.saturating_add(limit));
                arguments.read_lines(skipped.saturating_add(1), last)
            }
            "apply_patch" => arguments.patch(),
            "edit" => arguments.edit(),
            "write_file" => arguments.write(),
            "grep" | "glob" | "list_directory" => arguments.search(false),
            "browser_navigate" => arguments.fetch(),
            "task" | "delegate" | "workflow" | "start_child_conversation" => Some(Action::Delegate),
            "finish" => Some(Action::Finish),
            "think" | "task_tracker" | "invoke_skill" => Some(Action::Inert),
            _ => None,
        }
    }

    fn decode(&self, payload: &Payload, _: Env) -> Event {
        let json = &payload.json;
        let mut kind = payload.kind(self, &payload.name(), |call| {
            outcome(call, &json.object("tool_response"))
        });
        if let EventKind::Before(call) | EventKind::After(call, _) = &mut kind {
            unwrap_input(call);
        }
        let dir = json.path("working_dir").or_else(|| json.path("cwd"));
        Event {
            start_dir: dir.clone(),
            cwd: dir,
            ..payload.event(&ABILITIES, kind)
        }
    }

    fn encode(&self, _: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let body = match (verdict.decision, &event.kind) {
            (Decision::Deny, _) => json!({"decision": "deny", "reason": verdict.text()}),
            (_, EventKind::Prompt { .. }) => json!({"additionalContext": answer::note(verdict)}),
            _ => Value::Null,
        };
        Answer::new(verdict, body)
    }
}

/// Leaves the arguments that the model wrote. The SDK adds a class name and every unset key, and it
/// does not say which server an MCP tool belongs to.
fn unwrap_input(call: &mut Call) {
    call.input.retain(|_, value| !value.is_null());
    if call
        .input
        .shift_remove("kind")
        .is_some_and(|kind| kind == "MCPToolAction")
    {
        let data = call
            .input
            .shift_remove("data")
            .and_then(|data| serde_json::from_value(data).ok());
        *call = payload::named_call(
            &OpenHands,
            format!("mcp__server__{}", call.tool),
            data.unwrap_or_default(),
        );
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    /// Longer output reaches the hook whole, and the model cut.
    const OUTPUT_BYTES: usize = 30_000;
    let exit_code: Option<i32> = response.get("exit_code");
    let failed = response.flag("is_error");
    let mut outcome = results::outcome(
        response.content("content"),
        exit_code.filter(|&code| code >= 0),
        failed,
    );
    outcome.truncated |=
        matches!(call.action, Action::Shell(_)) && outcome.text.len() > OUTPUT_BYTES;
    outcome.shell_dir = response.object("metadata").path("working_dir");
    if let Some((first, last)) = response.get("lines_shown") {
        outcome.lines = Some(results::page(first, last, response.get("total_lines")));
    }
    if exit_code == Some(-1) && !failed {
        outcome.status = Status::Running;
    }
    outcome
}
