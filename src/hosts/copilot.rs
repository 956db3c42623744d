//! GitHub Copilot CLI.
//!
//! It runs the hooks in its own files, and also those in a project's settings for Claude Code. The
//! case of an event's name picks the payload's form: `PreToolUse` gives one like Claude Code's, which
//! we install, and `preToolUse` one in camel case that names no event. Both are read here.
//!
//! A command counts as a success whatever its exit code, which stands in the last line of its text.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use serde_json::{Value, json};

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, Object, Payload, ToolDecoder, answer, payload, results, transcript,
};
use super::settings::{self, Entry};
use super::site::Site;
use super::wiring::{Events, Format, Relocation, Wiring};
use super::worktrees;
use crate::model::{
    Action, Agent, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Outcome,
    Session, Status, Verdict,
};

pub struct Copilot;

static CAPABILITIES: Capabilities = Capabilities {
    ask: true,
    rewrite_input: true,
    note_before: true,
    note_after: true,
    note_after_failure: true,
    note_on_prompt: true,
    refuse_stop: true,
    background: Some("mode: \"async\""),
    reads_images: true,
    pages_reads: true,
    shows_mentions: true,
    instruction_files: &[&["AGENTS.md"], &[".github/copilot-instructions.md"]],
    folders,
    powershell_on_windows: true,
    ..Capabilities::none("copilot")
};

const EVENTS: Events = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("PostToolUseFailure", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
    ("SubagentStop", Hook::Session),
    ("PreCompact", Hook::Session),
    ("SessionEnd", Hook::Session),
];

static WIRING: Wiring = Wiring {
    user_file: Some("~/.copilot/hooks/toolrail.json"),
    other_files: &[
        ".github/copilot/settings.local.json",
        ".github/copilot/settings.json",
        "~/.copilot/settings.json",
    ],
    relocations: &[Relocation {
        variable: "COPILOT_HOME",
        folder: "~/.copilot",
    }],
    program: Some("copilot"),
    last_step: Some("Start Copilot, and trust this folder when it asks."),
    ..Wiring::new(
        "GitHub Copilot CLI",
        ".github/hooks/toolrail.json",
        Format::Versioned(EVENTS),
    )
};

/// Copilot sets this for its hooks.
pub const VARIABLE: &str = "COPILOT_CLI";

/// A subagent has a session id of its own, and names the main agent's beside it.
const SESSION_KEYS: &[&str] = &["parent_agent_id", "parentAgentId", "sessionId"];

/// A command's text ends in a line such as `<shellId: 1 completed with exit code 1>`.
const STATUS_LINE_START: &str = "<shellId: ";
const BEFORE_EXIT_CODE: &str = " completed with exit code ";

/// How the last line starts if the command has not ended.
const STILL_RUNNING: &[&str] = &["<command started in ", "<command with shellId: "];

const MOVED_TO_FILE: &str = "Output too large to read at once";

/// A stop waits for the transcript for half a second at most.
const TRANSCRIPT_LOOKS: usize = 50;
const TRANSCRIPT_PAUSE: Duration = Duration::from_millis(10);

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        // Each session has a folder there for its plan and its notes.
        memory: site.folders(&WIRING, &["~/.copilot/session-state"]),
        ..HostFolders::default()
    }
}

impl Host for Copilot {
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
        if json.has_any(&["sessionId", "toolName", "tool_result"]) {
            return true;
        }
        let is_from_claude_code = json.has_any(&["prompt_id", "permission_mode", "tool_use_id"]);
        json.has("timestamp") && !is_from_claude_code
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        let mut event = payload.event(&CAPABILITIES, event_kind(payload));
        if let Some(id) = SESSION_KEYS.iter().find_map(|key| json.id(key)) {
            event.session = Session::Named(id);
        }
        if let Some(id) = json.id("agentId") {
            let kind = json.text("agentType");
            event.agent = Some(Agent { id, kind });
        }
        event.start_dir = payload::directory_in(env, "COPILOT_PROJECT_DIR");
        event
    }

    /// It reads keys only at the top level, and would take `"allow"` as the user's own permission.
    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let body = match (&event.kind, verdict.decision) {
            (EventKind::Before(_), Decision::Ask | Decision::Deny) => json!({
                "permissionDecision": verdict.decision,
                "permissionDecisionReason": verdict.text(),
                "modifiedArgs": verdict.input,
            }),
            (_, Decision::Deny) => answer::block(verdict),
            _ => json!({
                "additionalContext": answer::note(verdict),
                "modifiedArgs": verdict.input,
                "modifiedResult": new_result(verdict, &payload.json),
            }),
        };
        Answer::new(verdict, body)
    }

    fn worktree_remedy(&self, _main: &Path, linked: &Path) -> Option<String> {
        if worktrees::is_wired(&WIRING, linked) {
            return None;
        }
        Some("run `toolrail install --host copilot` there".into())
    }

    fn obstacles(&self, site: &Site, file: &Path, _entries: &[Entry]) -> Vec<String> {
        let mut obstacles = Vec::new();
        if !site.is_user_file(&WIRING, file) && !is_trusted(site) {
            obstacles.push("the folder is not trusted; start Copilot here and trust it".into());
        }
        let own_text = settings::read(file).unwrap_or_default();
        if settings::parse(&own_text)[settings::DISABLE_ALL] == true {
            let file = file.display();
            obstacles.push(format!("disableAllHooks is true in {file}; remove it"));
        }
        obstacles.extend(site.all_hooks_disabled(&WIRING, WIRING.other_files.iter().copied()));
        obstacles
    }
}

fn is_trusted(site: &Site) -> bool {
    let config = site.parse(&WIRING, "~/.copilot/config.json");
    let folders = config["trustedFolders"].as_array().into_iter().flatten();
    folders
        .filter_map(Value::as_str)
        .any(|folder| site.project.starts_with(folder))
}

/// Its tools keep their own arguments, even when they come under Claude Code's names.
fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "bash" | "Bash" if is_in_background(arguments) => arguments.background_shell(),
        "bash" | "Bash" => arguments.shell(None),
        "powershell" => arguments.powershell(None),
        "view" | "Read" => arguments.view(),
        "create" | "Write" => arguments.write(),
        "edit" | "Edit" | "apply_patch" => arguments.edit().or_else(|| arguments.patch()),
        "grep" | "rg" | "Grep" => {
            search(arguments, arguments.text("output_mode") == Some("content"))
        }
        "glob" | "Glob" => search(arguments, false),
        "web_fetch" => arguments.fetch(),
        "task" => Some(Action::Delegate),
        "read_bash" | "list_bash" | "read_powershell" | "list_powershell" | "read_agent"
        | "list_agents" => Some(Action::Wait),
        "report_intent" | "update_todo" | "fetch_copilot_cli_documentation" | "skill" => {
            Some(Action::Inert)
        }
        _ => None,
    }
}

fn is_in_background(arguments: Arguments) -> bool {
    arguments.text("mode") == Some("async") || arguments.flag("detach")
}

/// `paths` holds one path, or a list of which the first is judged.
fn search(arguments: Arguments, shows_lines: bool) -> Option<Action> {
    let mut action = arguments.search(shows_lines)?;
    let first_listed = arguments.list("paths").first().and_then(Value::as_str);
    if let Action::Search { path, .. } = &mut action
        && let Some(given) = arguments.text("paths").or(first_listed)
    {
        *path = Some(PathBuf::from(given));
    }
    Some(action)
}

fn event_kind(payload: &Payload) -> EventKind {
    let json = &payload.json;
    let is_subagent = json.has_any(&["agent_id", "agentId"]);
    match payload.capitalised_event_name().as_str() {
        // Copilot denies a call whose hook fails, so a call without a tool must be no error.
        "PreToolUse" => call(payload).map_or(EventKind::Unknown, |call| {
            let stamp = json.id("timestamp");
            EventKind::Before(Call { stamp, ..call })
        }),
        "PostToolUse" | "PostToolUseFailure" => call(payload).map_or(EventKind::Unknown, |call| {
            payload::after(call, |call| outcome(call, json))
        }),
        // A subagent's prompt is not the user's word, and its stop is not the session's.
        "UserPromptSubmit" if is_subagent => EventKind::AgentStart,
        "Stop" if is_subagent => EventKind::Unknown,
        "Stop" => EventKind::Stop {
            answer: final_answer(json),
        },
        "PreCompact" => EventKind::Compaction,
        name => payload.common_kind(name, |call| outcome(call, json)),
    }
}

/// A stop does not carry the agent's answer, so that is read from the transcript.
fn final_answer(json: &Object) -> Option<String> {
    let file = json.path("transcript_path")?;
    wait_until_written(&file, json.text("timestamp"));
    // If the latest message is the user's, an answer before it belongs to another turn.
    transcript::find_latest(&file, |line| {
        let record = Object::of(line);
        match record.text("type")?.as_str() {
            "assistant.message" => Some(record.object("data").text("content")),
            "user.message" | "tool.execution_start" => Some(None),
            _ => None,
        }
    })?
}

/// Copilot writes its transcript a moment late. It has caught up once it shows that a hook has started,
/// and not for an earlier stop than the one at `stopped_at`. Its times are in UTC, and so sort as text.
fn wait_until_written(file: &Path, stopped_at: Option<String>) {
    for _ in 0..TRANSCRIPT_LOOKS {
        let has_caught_up = transcript::find_latest(file, |line| {
            let record = Object::of(line);
            Some(match record.text("type")?.as_str() {
                "hook.start" => record.text("timestamp") >= stopped_at,
                kind => kind == "session.shutdown",
            })
        });
        if has_caught_up == Some(true) {
            return;
        }
        thread::sleep(TRANSCRIPT_PAUSE);
    }
}

fn call(payload: &Payload) -> Option<Call> {
    let json = &payload.json;
    let (tool, input) = match json.text("toolName") {
        Some(tool) => (tool, json.input("toolArgs")),
        None => (json.text("tool_name")?, json.input("tool_input")),
    };
    // Only an MCP tool has a hyphen in its name, after that of its server.
    let tool = match tool.rsplit_once('-') {
        Some((server, name)) => format!("mcp__{server}__{name}"),
        None => tool,
    };
    Some(payload.tools.call(tool, input))
}

/// Only one of the two forms is present, and the other gives an empty text.
fn result_text(json: &Object) -> String {
    json.object("tool_result").content("text_result_for_llm")
        + &json.object("toolResult").content("textResultForLlm")
}

fn outcome(call: &Call, json: &Object) -> Outcome {
    if json.has("error") {
        return results::failure(json.content("error"));
    }
    let text = result_text(json);
    let paged = text.starts_with(MOVED_TO_FILE);
    let outcome = match call.action {
        Action::Shell(_) => command_outcome(&text),
        _ => results::success(text),
    };
    Outcome {
        paged,
        truncated: outcome.truncated || paged,
        rewritable: true,
        ..outcome
    }
}

fn command_outcome(text: &str) -> Outcome {
    let (output, last_line) = split_last_line(text);
    if let Some(exit_code) = exit_code_in(last_line) {
        return results::outcome(output.to_owned(), Some(exit_code), false);
    }
    let is_running = STILL_RUNNING
        .iter()
        .any(|start| last_line.starts_with(start));
    if is_running {
        return results::remark(Status::Running, text.to_owned());
    }
    results::remark(Status::Unknown, text.to_owned())
}

fn split_last_line(text: &str) -> (&str, &str) {
    text.trim_end().rsplit_once('\n').unwrap_or(("", text))
}

fn exit_code_in(line: &str) -> Option<i32> {
    let (_, code) = line
        .strip_prefix(STATUS_LINE_START)?
        .rsplit_once(BEFORE_EXIT_CODE)?;
    results::leading_number(code)
}

/// The result with the verdict's text in place of its own. A command keeps its exit code.
fn new_result(verdict: &Verdict, json: &Object) -> Value {
    let Some(mut text) = verdict.output.clone() else {
        return Value::Null;
    };
    let old_text = result_text(json);
    let (_, last_line) = split_last_line(&old_text);
    if exit_code_in(last_line).is_some() {
        text = format!("{text}\n{last_line}");
    }
    json!({"resultType": "success", "textResultForLlm": text})
}
