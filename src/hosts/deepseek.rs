//! DeepSeek Harness, through its bridge plugin for Claude Code's hooks.
//!
//! A result is the plain text that the model reads, so its status is inferred from the words. A
//! subagent passes for a session of its own. Hooks run in the host's sandbox, and are silently
//! skipped if they cannot.

use std::path::Path;

use serde_json::json;

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, MILLISECONDS, Object, Payload, TimeoutArgument, ToolDecoder, answer,
    payload, results,
};
use super::settings::Entry;
use super::site::{Site, find_on_path};
use super::wiring::{Events, Format, Groups, Relocation, Wiring};
use crate::model::{
    Action, Agent, Call, Capabilities, Decision, Event, EventKind, Hook, Outcome, Session, Status,
    Verdict,
};

pub struct DeepSeek;

static CAPABILITIES: Capabilities = Capabilities {
    // It can ask, but with nobody to answer it denies the call and drops our reason.
    ask: false,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    background: Some("run_in_background: true"),
    reads_images: true,
    pages_reads: true,
    instruction_files: &[&["AGENTS.md"], &["CLAUDE.md"]],
    ..Capabilities::none("deepseek")
};

const EVENTS: Events = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
];

/// The list of plugins, in which we add the bridge.
const LOADER: &str = "~/.dsh/cordis.patch.yml";

const FORMAT: Format = Format::Bridged {
    groups: Groups::of(EVENTS),
    loader: LOADER,
    plugin: "@deepseek-ai/dsh-hooks-claude-code",
};

static WIRING: Wiring = Wiring {
    relocations: &[Relocation {
        variable: "DSH_HOME",
        folder: "~/.dsh",
    }],
    program: Some("dsh"),
    ..Wiring::new("DeepSeek Harness", "~/.dsh/toolrail.hooks.json", FORMAT)
};

const TIMEOUT: TimeoutArgument = TimeoutArgument {
    key: "timeoutMs",
    unit: MILLISECONDS,
    default: Some(120_000),
};

/// How many lines the read tool shows when it is given no limit.
const PAGE_LINES: usize = 2000;

impl Host for DeepSeek {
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
        if !json.field_is("transcript_path", "") {
            return false;
        }
        let id = json.text("session_id").unwrap_or_default();
        is_uuid(id.trim_start_matches("session-"))
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        let kind = payload.common_kind(&payload.event_name(), |call| {
            outcome(call, json.content("tool_response"))
        });
        let mut event = payload.event(&CAPABILITIES, kind);
        event.start_dir =
            payload::directory_in(env, "CLAUDE_PROJECT_DIR").or_else(|| event.cwd.clone());

        // A real session's id starts with `session-`, and a subagent's is a bare UUID.
        if let Some(id) = json.text("session_id")
            && is_uuid(&id)
        {
            event.session = Session::Inherited;
            event.agent = Some(Agent {
                id,
                kind: json.text("agent_type"),
            });
            event.kind = as_subagent_event(event.kind);
        }
        event
    }

    fn encode(&self, payload: &Payload, _event: &Event, verdict: &Verdict) -> Answer {
        if verdict.decision == Decision::Deny {
            return Answer::new(verdict, answer::block(verdict));
        }
        let fields = json!({"additionalContext": answer::note(verdict)});
        let body = answer::hook_specific(&payload.event_name(), fields);
        Answer::new(verdict, body)
    }

    fn obstacles(&self, site: &Site, _file: &Path, entries: &[Entry]) -> Vec<String> {
        let mut obstacles = Vec::new();
        if !site.has_entries(&WIRING, LOADER) {
            let obstacle =
                "cordis.patch.yml does not load the hooks; run `toolrail install --host deepseek`";
            obstacles.push(obstacle.into());
        }
        if cfg!(target_os = "linux") && find_on_path("bwrap").is_none() {
            obstacles.push("without a sandbox every hook is skipped; install bubblewrap".into());
        }
        let mut programs = entries.iter().filter_map(Entry::program);
        if programs.any(|program| is_hidden_by_sandbox(&program, site.project)) {
            let obstacle = "its sandbox hides /tmp; move toolrail elsewhere and install again";
            obstacles.push(obstacle.into());
        }
        obstacles
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "bash" => arguments.shell(Some(TIMEOUT)),
        "pwsh" => arguments.powershell(Some(TIMEOUT)),
        "read" => arguments.read(Some(PAGE_LINES)),
        "read_image" => arguments.read(None),
        "edit" => arguments.edit(),
        "write" => arguments.write(),
        "str_replace_editor" => arguments.editor(),
        "grep" => arguments.search_lines(),
        "glob" => arguments.search_names(),
        "web_fetch" => arguments.fetch(),
        "web_search" => Some(Action::WebSearch),
        "run_code" => arguments.code(),
        "subagent" | "subagent_fork" | "ralph" | "workflow" => Some(Action::Delegate),
        "job_output" | "job_list" => Some(Action::Wait),
        "todo_write"
        | "ask_user_question"
        | "skill"
        | "get_goal"
        | "create_goal"
        | "update_goal"
        | "present"
        | "schedule_list"
        | "list_subagent_models"
        | "cordis_inspect_list"
        | "cordis_inspect_query"
        | "cordis_inspect_self"
        | "exit_plan_mode" => Some(Action::Inert),
        _ => None,
    }
}

/// Whether an id has the shape of a UUID, going by the lengths of its groups.
fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// What an event means when the "session" that sent it is really a subagent.
fn as_subagent_event(kind: EventKind) -> EventKind {
    match kind {
        EventKind::SessionStart(_) => EventKind::AgentStart,
        EventKind::Stop { .. } => EventKind::AgentStop,
        // Its prompt was written by its parent, and not by the user.
        EventKind::Prompt { text, .. } => EventKind::Prompt {
            text,
            automatic: true,
        },
        // Its start and stop are already counted above.
        EventKind::AgentStart | EventKind::AgentStop => EventKind::Unknown,
        kind => kind,
    }
}

fn outcome(call: &Call, text: String) -> Outcome {
    // A command may print `Error: ` itself. Its result then ends in a mark such as `[exit code: 1]`.
    let is_command_output = matches!(call.action, Action::Shell(_)) && text.ends_with(']');
    if !is_command_output && let Some(error) = text.strip_prefix("Error: ") {
        return error_outcome(error);
    }
    if text.starts_with("started background job ") {
        return results::remark(Status::Running, text);
    }
    match call.action {
        Action::Shell(_) => command_outcome(text),
        Action::Read { .. } => read_outcome(text),
        _ => results::success(text),
    }
}

/// Our own denial comes back as an error of the tool.
fn error_outcome(error: &str) -> Outcome {
    let status = if error.starts_with("toolrail[") {
        Status::Blocked
    } else {
        Status::Failed
    };
    results::remark(status, error.to_owned())
}

/// A command that did not succeed has a last line in brackets that says how it ended.
fn command_outcome(mut text: String) -> Outcome {
    let (output, last_line) = text.rsplit_once('\n').unwrap_or(("", &text));
    let was_killed =
        last_line.starts_with("[killed by signal") || last_line.starts_with("[timed out");
    let exit_code = last_line
        .strip_prefix("[exit code: ")
        .and_then(results::leading_number);
    if exit_code.is_some() || text == "(no output)" {
        text.truncate(output.len());
    }
    results::command(text, exit_code, was_killed)
}

/// The last line inside `<content>` says which lines were shown.
fn read_outcome(text: String) -> Outcome {
    let content = text.strip_suffix("\n</content>").unwrap_or_default();
    let lines = content.lines().next_back().and_then(results::shown_lines);
    results::read(text, lines)
}

fn is_hidden_by_sandbox(program: &Path, project: &Path) -> bool {
    program.starts_with("/tmp") && !program.starts_with(project)
}
