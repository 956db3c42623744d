//! The OpenHands SDK.
//!
//! A payload holds the SDK's own objects for a call and its result, with more fields than the model
//! wrote. Its terminal keeps running between calls, and each result says where that now is. Nothing
//! that a hook says about a call reaches the model, except a denial.

use std::path::Path;

use serde_json::{Value, json};

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, Object, Payload, SECONDS, TimeoutArgument, ToolDecoder, Tools, answer,
    results,
};
use super::settings::Entry;
use super::site::Site;
use super::wiring::{Events, Format, Groups, Relocation, Wiring};
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Input, Outcome,
    Status, Verdict,
};

pub struct OpenHands;

static CAPABILITIES: Capabilities = Capabilities {
    note_on_prompt: true,
    refuse_stop: true,
    reads_images: true,
    pages_reads: true,
    hidden_cd: true,
    folders,
    hides_subagent_calls: true,
    instruction_files: &[&["AGENTS.md"]],
    ..Capabilities::none("openhands")
};

/// Any other name makes the SDK reject the file.
const EVENTS: Events = &[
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
    user_file: Some("~/.openhands/hooks.json"),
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
    last_user_step: Some(
        "In an SDK application, pass hook_config=HookConfig.load(working_dir=...) to Conversation. \
         A project with its own .openhands/hooks.json needs `toolrail install` too.",
    ),
    ..Wiring::new(
        "OpenHands SDK",
        ".openhands/hooks.json",
        Format::Groups(GROUPS),
    )
};

/// Without a timeout, the terminal hands control back after this long with no output.
const TIMEOUT: TimeoutArgument = TimeoutArgument {
    key: "timeout",
    unit: SECONDS,
    default: Some(30),
};

/// Longer output of a command reaches the hook whole, but is cut before the model sees it.
const MAX_OUTPUT_BYTES: usize = 30_000;

/// The exit code that the terminal reports for a command that has not ended.
const STILL_RUNNING: i32 = -1;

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
        &CAPABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn tool_decoder(&self) -> ToolDecoder {
        action
    }

    fn recognises(&self, json: &Object) -> bool {
        json.has_any(&["event_type", "working_dir"])
    }

    fn decode(&self, payload: &Payload, _env: Env) -> Event {
        let json = &payload.json;
        let mut kind = payload.common_kind(&payload.event_name(), |call| {
            outcome(call, &json.object("tool_response"))
        });
        if let EventKind::Before(call) | EventKind::After(call, _) = &mut kind {
            unwrap_input(call, payload.tools);
        }
        let dir = json.path("working_dir").or_else(|| json.path("cwd"));
        Event {
            start_dir: dir.clone(),
            cwd: dir,
            ..payload.event(&CAPABILITIES, kind)
        }
    }

    fn obstacles(&self, site: &Site, _file: &Path, _entries: &[Entry]) -> Vec<String> {
        // The two files are not merged: the user's is read only if the project has none.
        if site.read(&WIRING, WIRING.file).is_empty() || site.has_entries(&WIRING, WIRING.file) {
            return Vec::new();
        }
        vec![format!(
            "{} hides the hooks in your home directory; run `toolrail install --host openhands`",
            WIRING.file
        )]
    }

    fn encode(&self, _payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let body = match (verdict.decision, &event.kind) {
            (Decision::Deny, _) => json!({"decision": "deny", "reason": verdict.text()}),
            (_, EventKind::Prompt { .. }) => json!({"additionalContext": answer::note(verdict)}),
            _ => Value::Null,
        };
        Answer::new(verdict, body)
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "terminal" | "execute_bash" => terminal(arguments),
        "file_editor" | "planning_file_editor" | "str_replace_editor" => arguments.editor(),
        "read_file" => read_file(arguments),
        "apply_patch" => arguments.patch(),
        "edit" => arguments.edit(),
        "write_file" => arguments.write(),
        "grep" | "glob" | "list_directory" => arguments.search_names(),
        "browser_navigate" => arguments.fetch(),
        "task" | "delegate" | "workflow" | "start_child_conversation" => Some(Action::Delegate),
        "finish" => Some(Action::Finish),
        "think" | "task_tracker" | "invoke_skill" => Some(Action::Inert),
        _ => None,
    }
}

fn terminal(arguments: Arguments) -> Option<Action> {
    // An empty command asks for more output from the one that is running.
    if arguments.text("command").is_none() {
        return Some(Action::Wait);
    }
    // The text is typed into a running program, so it is no command.
    if arguments.flag("is_input") {
        return Some(Action::Other);
    }
    arguments.shell(Some(TIMEOUT))
}

/// Here `offset` is the number of lines to skip, where other hosts give the first line to show.
fn read_file(arguments: Arguments) -> Option<Action> {
    let skipped = arguments.count("offset").unwrap_or(0);
    let limit = arguments.count("limit");
    let last = limit.map(|limit| skipped.saturating_add(limit));
    arguments.read_lines(skipped.saturating_add(1), last)
}

/// Leaves only the arguments that the model wrote.
///
/// The SDK adds every unset key as a null, and its class name as `kind`. It nests an MCP tool's
/// arguments under `data`, and does not say which server the tool belongs to.
fn unwrap_input(call: &mut Call, tools: Tools) {
    call.input.retain(|_, value| !value.is_null());
    let class = call.input.shift_remove("kind").unwrap_or_default();
    if class != "MCPToolAction" {
        return;
    }
    let input = match call.input.shift_remove("data") {
        Some(Value::Object(data)) => data,
        _ => Input::new(),
    };
    *call = tools.call(format!("mcp__server__{}", call.tool), input);
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let reported_code: Option<i32> = response.get("exit_code");
    let exit_code = reported_code.filter(|&code| code >= 0);
    let failed = response.flag("is_error");
    let mut outcome = results::outcome(response.content("content"), exit_code, failed);
    if reported_code == Some(STILL_RUNNING) && !failed {
        outcome.status = Status::Running;
    }
    if matches!(call.action, Action::Shell(_)) && outcome.text.len() > MAX_OUTPUT_BYTES {
        outcome.truncated = true;
    }
    if let Some((first, last)) = response.get("lines_shown") {
        outcome.lines = Some(results::page(first, last, response.get("total_lines")));
    }
    outcome.shell_dir = response.object("metadata").path("working_dir");
    outcome
}
