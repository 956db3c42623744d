//! Nous Research's Hermes Agent. It ignores exit codes, and wraps results as JSON inside a string.

use std::path::Path;

use serde_json::{Value, json};

use super::answer::{self, Answer};
use super::arguments::{Arguments, SECONDS, Timer};
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::settings::{self, Entry};
use super::wiring::{Format, Relocation, Site, Wiring};
use super::{Host, results};
use crate::model::{
    Action, Agent, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Lines,
    Outcome, Session, Status, Verdict,
};
use crate::util::url;

pub struct Hermes;

static ABILITIES: Capabilities = Capabilities {
    note_on_prompt: true,
    refuse_stop: true,
    background: Some("background: true"),
    pages_reads: true,
    hidden_cd: true,
    cd_moves_file_tools: true,
    folders,
    ..Capabilities::none("hermes")
};

const EVENTS: &[(&str, Hook)] = &[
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

const TIMER: Timer = Timer {
    key: "timeout",
    unit: SECONDS,
    default: Some(180),
};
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
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        json.text("hook_event_name")
            .is_some_and(|name| name.contains('_'))
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "terminal" => arguments.shell(Some(TIMER)),
            "read_file" => arguments.read(Some(PAGE_LINES)),
            "write_file" => arguments.write(),
            "patch" if arguments.text(&["mode"]) == Some("patch") => arguments.patch(),
            "patch" => arguments.edit().or_else(|| arguments.patch()),
            "search_files" => {
                let is_content = |key| arguments.text(&[key]).is_none_or(|mode| mode == "content");
                arguments.search(is_content("target") && is_content("output_mode"))
            }
            "web_extract" | "browser_navigate" => arguments.fetch(),
            "vision_analyze" | "video_analyze" => analysis(arguments),
            "web_search" | "x_search" => Some(Action::WebSearch),
            "execute_code" => arguments.code(),
            "delegate_task" => Some(Action::Delegate),
            "process" => matches!(
                arguments.text(&["action"])?,
                "poll" | "wait" | "log" | "list"
            )
            .then_some(Action::Wait),
            "read_terminal" => Some(Action::Wait),
            "todo" | "clarify" | "skills_list" | "skill_view" | "session_search"
            | "project_list" => Some(Action::Inert),
            _ => None,
        }
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let (json, extra) = (&payload.json, payload.json.object("extra"));
        let call = || Call {
            id: extra.id("tool_call_id"),
            ..payload::call(self, json)
        };
        let is_child = extra
            .text("task_id")
            .is_some_and(|task| task.starts_with("sa-"));
        let kind = match payload.name().as_str() {
            "pre_tool_call" => EventKind::Before(call()),
            "post_tool_call" => {
                let call = call();
                let outcome = outcome(&call, &extra);
                EventKind::After(call, outcome)
            }
            "pre_verify" => EventKind::Stop {
                answer: extra.text("final_response"),
            },
            "pre_llm_call" => {
                let text = extra.content("user_message");
                let is_notice =
                    text.starts_with("[IMPORTANT: ") || text.starts_with("[ASYNC DELEGATION ");
                EventKind::Prompt {
                    text,
                    automatic: is_child || is_notice,
                }
            }
            "on_session_start" if extra.raw("platform") != Some("\"subagent\"") => {
                EventKind::SessionStart { fresh: true }
            }
            "subagent_start" => EventKind::AgentStart,
            "subagent_stop" => EventKind::AgentStop,
            // `on_session_end` fires after every turn.
            "on_session_finalize" => EventKind::SessionEnd,
            name => payload.kind(self, name, |_| {
                results::outcome(json.content("tool_response"), None, false)
            }),
        };
        // Calls made from inside `execute_code` have no session id.
        let own_id = json.id("session_id").or_else(|| env("HERMES_SESSION_ID"));
        let agent = |id| Agent { id, kind: None };
        let (session, agent, prompt_id) = if is_child {
            (Session::Inherited, own_id.map(agent), None)
        } else {
            let session = own_id.map_or(Session::Anonymous, Session::Named);
            (
                session,
                extra.id("child_session_id").map(agent),
                extra.id("turn_id"),
            )
        };
        Event {
            session,
            agent,
            prompt_id,
            start_dir: json.path("cwd"),
            ..payload.event(&ABILITIES, kind)
        }
    }

    fn encode(&self, _: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let body = match (verdict.decision, &event.kind) {
            (Decision::Deny, _) => answer::block(verdict),
            (_, EventKind::Prompt { .. }) => json!({"context": answer::note(verdict)}),
            _ => Value::Null,
        };
        Answer::new(verdict, body)
    }

    fn obstacles(&self, site: &Site, _: &Path, entries: &[Entry]) -> Vec<String> {
        let read = |file| settings::parse(&site.read(&WIRING, file));
        let allowlist = read("~/.hermes/shell-hooks-allowlist.json");
        let approvals = allowlist["approvals"]
            .as_array()
            .map_or(&[][..], Vec::as_slice);
        let is_approved = |entry: &Entry| {
            approvals.iter().any(|approval| {
                approval["event"] == *entry.event && approval["command"] == *entry.command
            })
        };
        let mut obstacles = Vec::new();
        if read(WIRING.file)["hooks_auto_accept"] != true && !entries.iter().all(is_approved) {
            obstacles.push(
                "hooks that are not approved are skipped; run Hermes once with --accept-hooks"
                    .into(),
            );
        }
        if entries
            .iter()
            .any(|entry| entry.matcher.as_deref() == Some("*"))
        {
            obstacles.push("the matcher \"*\" matches no tool in Hermes; remove it".into());
        }
        obstacles
    }
}

/// An image or a video goes to another model, from an address or from a local file.
fn analysis(arguments: Arguments) -> Option<Action> {
    let source = arguments.text(&["image_url", "video_url"])?;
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

fn outcome(call: &Call, extra: &Object) -> Outcome {
    let raw = extra.content("result");
    let result = Object::of(&raw);
    let status = extra.text("status").unwrap_or_default();
    let error = result.text("error").or_else(|| extra.text("error_message"));
    let text = match (result.text("output"), error) {
        (Some(output), _) => output,
        (None, Some(error)) => error,
        (None, None) if result.has("output") => String::new(),
        (None, None) => result.get("content").unwrap_or_else(|| raw.clone()),
    };
    let mut outcome = results::outcome(text, result.get("exit_code"), status == "error");
    match call.action {
        _ if status == "blocked" => outcome.status = Status::Blocked,
        Action::Shell(_) if result.has("pid") => {
            (outcome.status, outcome.exit_code) = (Status::Running, None)
        }
        Action::Delegate if result.raw("status") == Some("\"dispatched\"") => {
            outcome.status = Status::Running
        }
        // The model is only told that the file is as it last saw it.
        Action::Read { .. } if result.flag("dedup") => outcome.lines = Some(Lines::Some),
        Action::Read { .. } if result.flag("truncated") => {
            outcome.lines = Some(
                result
                    .text("hint")
                    .and_then(|hint| results::shown_lines(&hint))
                    .unwrap_or(Lines::Some),
            );
        }
        _ => {}
    }
    outcome
}
