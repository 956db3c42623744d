//! Nous Research's Hermes Agent.
//!
//! Its events have snake-case names, and most of what we need is in the payload's `extra`. A result
//! there is JSON inside a string. It ignores a hook's exit code, so a denial must be on stdout.

use std::path::Path;

use serde_json::{Value, json};

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, Object, Payload, SECONDS, TimeoutArgument, ToolDecoder, answer,
    payload, results,
};
use super::settings::Entry;
use super::site::Site;
use super::wiring::{Events, Format, Relocation, Wiring};
use crate::model::{
    Action, Agent, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Lines,
    Outcome, Session, Start, Status, Verdict,
};
use crate::util::url;

pub struct Hermes;

static CAPABILITIES: Capabilities = Capabilities {
    note_on_prompt: true,
    refuse_stop: true,
    background: Some("background: true"),
    pages_reads: true,
    hidden_cd: true,
    cd_moves_file_tools: true,
    folders,
    instruction_files: &[&[".hermes.md", "HERMES.md", "AGENTS.md", "CLAUDE.md"]],
    ..Capabilities::none("hermes")
};

const EVENTS: Events = &[
    ("pre_tool_call", Hook::Pre),
    ("post_tool_call", Hook::Post),
    ("pre_verify", Hook::Stop),
    ("on_session_start", Hook::Session),
    ("pre_llm_call", Hook::Session),
    ("subagent_start", Hook::Session),
    ("subagent_stop", Hook::Session),
];

static WIRING: Wiring = Wiring {
    relocations: &[Relocation {
        variable: "HERMES_HOME",
        folder: "~/.hermes",
    }],
    program: Some("hermes"),
    last_step: Some(
        "Start Hermes in a terminal and approve each hook, or run it once with --accept-hooks.",
    ),
    ..Wiring::new(
        "Hermes Agent",
        "~/.hermes/config.yaml",
        Format::Commands(EVENTS),
    )
};

const TIMEOUT: TimeoutArgument = TimeoutArgument {
    key: "timeout",
    unit: SECONDS,
    default: Some(180),
};

/// How many lines the read tool shows when it is given no limit.
const PAGE_LINES: usize = 500;

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        plans: site.folders(&WIRING, &[".hermes/plans"]),
        memory: site.folders(&WIRING, &["~/.hermes/memories"]),
        ..HostFolders::default()
    }
}

impl Host for Hermes {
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
        json.text("hook_event_name")
            .is_some_and(|name| name.contains('_'))
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        let extra = json.object("extra");
        let mut event = payload.event(&CAPABILITIES, event_kind(payload, &extra));
        event.start_dir = json.path("cwd");

        // Calls made from inside `execute_code` have no session id in their payload.
        let session_id = json.id("session_id").or_else(|| env("HERMES_SESSION_ID"));
        if is_from_subagent(&extra) {
            // A subagent has a session id of its own, and does not name its parent's.
            event.session = Session::Inherited;
            event.agent = session_id.map(subagent);
            event.prompt_id = None;
        } else {
            event.session = session_id.map_or(Session::Anonymous, Session::Named);
            // It is the parent that reports a subagent's start and stop.
            event.agent = extra.id("child_session_id").map(subagent);
            event.prompt_id = extra.id("turn_id");
        }
        event
    }

    fn encode(&self, _payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let body = match (verdict.decision, &event.kind) {
            (Decision::Deny, _) => answer::block(verdict),
            (_, EventKind::Prompt { .. }) => json!({"context": answer::note(verdict)}),
            _ => Value::Null,
        };
        Answer::new(verdict, body)
    }

    fn obstacles(&self, site: &Site, _file: &Path, entries: &[Entry]) -> Vec<String> {
        let allowlist = site.parse(&WIRING, "~/.hermes/shell-hooks-allowlist.json");
        let accepts_all = site.parse(&WIRING, WIRING.file)["hooks_auto_accept"] == true;
        let mut obstacles = Vec::new();
        if !accepts_all && !entries.iter().all(|entry| is_approved(&allowlist, entry)) {
            let obstacle =
                "hooks that are not approved are skipped; run Hermes once with --accept-hooks";
            obstacles.push(obstacle.into());
        }
        let mut matchers = entries.iter().filter_map(|entry| entry.matcher.as_deref());
        if matchers.any(|matcher| matcher == "*") {
            obstacles.push("the matcher \"*\" matches no tool in Hermes; remove it".into());
        }
        obstacles
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "terminal" => arguments.shell(Some(TIMEOUT)),
        "read_file" => arguments.read(Some(PAGE_LINES)),
        "write_file" => arguments.write(),
        "patch" if arguments.text("mode") == Some("patch") => arguments.patch(),
        "patch" => arguments.edit().or_else(|| arguments.patch()),
        "search_files" => search_files(arguments),
        "web_extract" | "browser_navigate" => arguments.fetch(),
        "vision_analyze" | "video_analyze" => analysis(arguments),
        "web_search" | "x_search" => Some(Action::WebSearch),
        "execute_code" => arguments.code(),
        "delegate_task" => Some(Action::Delegate),
        "process" => process(arguments),
        "read_terminal" => Some(Action::Wait),
        "todo" | "clarify" | "skills_list" | "skill_view" | "session_search" | "project_list" => {
            Some(Action::Inert)
        }
        _ => None,
    }
}

/// A search is for contents or for names, and one for contents may show only counts or files.
fn search_files(arguments: Arguments) -> Option<Action> {
    let target = arguments.text("target").unwrap_or("content");
    let output_mode = arguments.text("output_mode").unwrap_or("content");
    arguments.search(target == "content" && output_mode == "content")
}

/// One tool both watches background processes and writes to or kills them.
fn process(arguments: Arguments) -> Option<Action> {
    match arguments.text("action")? {
        "poll" | "wait" | "log" | "list" => Some(Action::Wait),
        _ => None,
    }
}

/// An image or a video goes to another model, from an address or from a local file.
fn analysis(arguments: Arguments) -> Option<Action> {
    let source = arguments.first_text(&["image_url", "video_url"])?;
    if url::is_url(source) {
        return Some(Action::Fetch {
            url: source.to_owned(),
        });
    }
    if source.starts_with("data:") {
        return None;
    }
    let file = source.strip_prefix("file://").unwrap_or(source);
    Some(Action::Upload(vec![file.into()]))
}

fn event_kind(payload: &Payload, extra: &Object) -> EventKind {
    match payload.event_name().as_str() {
        "pre_tool_call" => EventKind::Before(call(payload, extra)),
        "post_tool_call" => payload::after(call(payload, extra), |call| outcome(call, extra)),
        "pre_verify" => EventKind::Stop {
            answer: extra.text("final_response"),
        },
        "pre_llm_call" => prompt(extra),
        "on_session_start" if !extra.field_is("platform", "subagent") => {
            EventKind::SessionStart(Start::New)
        }
        "subagent_start" => EventKind::AgentStart,
        "subagent_stop" => EventKind::AgentStop,
        // Despite its name, `on_session_end` fires after every turn.
        "on_session_finalize" => EventKind::SessionEnd,
        name => payload.common_kind(name, |_| {
            results::success(payload.json.content("tool_response"))
        }),
    }
}

fn is_from_subagent(extra: &Object) -> bool {
    extra
        .text("task_id")
        .is_some_and(|task| task.starts_with("sa-"))
}

fn subagent(id: String) -> Agent {
    Agent { id, kind: None }
}

fn prompt(extra: &Object) -> EventKind {
    let text = extra.content("user_message");
    let is_notice = text.starts_with("[IMPORTANT: ") || text.starts_with("[ASYNC DELEGATION ");
    EventKind::Prompt {
        text,
        automatic: is_notice || is_from_subagent(extra),
    }
}

fn call(payload: &Payload, extra: &Object) -> Call {
    Call {
        id: extra.id("tool_call_id"),
        ..payload.call()
    }
}

fn outcome(call: &Call, extra: &Object) -> Outcome {
    let raw = extra.content("result");
    let result = Object::of(&raw);
    let status = extra.text("status").unwrap_or_default();
    let text = result_text(&result, extra).unwrap_or_else(|| raw.clone());
    let mut outcome = results::outcome(text, result.get("exit_code"), status == "error");
    if status == "blocked" {
        outcome.status = Status::Blocked;
        return outcome;
    }
    match call.action {
        // A command that went to the background has not exited, whatever its exit code says.
        Action::Shell(_) if result.has("pid") => {
            outcome.status = Status::Running;
            outcome.exit_code = None;
        }
        Action::Delegate if result.field_is("status", "dispatched") => {
            outcome.status = Status::Running;
        }
        Action::Read { .. } => outcome.lines = lines_read(&result),
        _ => {}
    }
    outcome
}

/// The output, or else the error, or else a file's content. `None` if the result has none of them.
fn result_text(result: &Object, extra: &Object) -> Option<String> {
    if let Some(output) = result.text("output") {
        return Some(output);
    }
    if let Some(error) = result.text("error").or_else(|| extra.text("error_message")) {
        return Some(error);
    }
    if result.has("output") {
        return Some(String::new());
    }
    result.get("content")
}

/// The lines that a read showed, if those are fewer than it asked for.
fn lines_read(result: &Object) -> Option<Lines> {
    // With `dedup` the model is only told that the file is as it last saw it.
    if result.flag("dedup") {
        return Some(Lines::Some);
    }
    if !result.flag("truncated") {
        return None;
    }
    let hint = result.text("hint").unwrap_or_default();
    Some(results::shown_lines(&hint).unwrap_or(Lines::Some))
}

fn is_approved(allowlist: &Value, entry: &Entry) -> bool {
    let mut approvals = allowlist["approvals"].as_array().into_iter().flatten();
    approvals
        .any(|approval| approval["event"] == *entry.event && approval["command"] == *entry.command)
}
