//! DeepSeek Harness, through its bridge for Claude Code hooks. Results are plain text with no status.

use std::path::Path;

use serde_json::json;

use super::answer::{self, Answer};
use super::arguments::{Arguments, MILLISECONDS, Timer};
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::settings::Entry;
use super::wiring::{self, Format, Groups, Relocation, Site, Wiring};
use super::{Host, results};
use crate::model::{
    Action, Agent, Call, Capabilities, Decision, Event, EventKind, Hook, Outcome, Session, Status,
    Verdict,
};

pub struct DeepSeek;

static ABILITIES: Capabilities = Capabilities {
    // It can ask, but with nobody to answer it denies the call and drops our reason.
    ask: false,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    background: Some("run_in_background: true"),
    reads_images: true,
    pages_reads: true,
    ..Capabilities::none("deepseek")
};

const EVENTS: &[(&str, Hook)] = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
];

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

const TIMER: Timer = Timer {
    key: "timeoutMs",
    unit: MILLISECONDS,
    default: Some(120_000),
};
const PAGE_LINES: usize = 2000;

impl Host for DeepSeek {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        json.raw("transcript_path") == Some("\"\"")
            && json
                .text("session_id")
                .is_some_and(|id| is_uuid(id.trim_start_matches("session-")))
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "bash" => arguments.shell(Some(TIMER)),
            "read" => arguments.read(Some(PAGE_LINES)),
            "read_image" => arguments.read(None),
            "edit" => arguments.edit(),
            "write" => arguments.write(),
            "str_replace_editor" => arguments.editor(),
            "grep" => arguments.search(true),
            "glob" => arguments.search(false),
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

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        let kind = payload.kind(self, &payload.name(), |call| {
            outcome(call, json.content("tool_response"))
        });
        let mut event = payload.event(&ABILITIES, kind);
        event.start_dir = payload::directory(env, "CLAUDE_PROJECT_DIR").or(event.cwd.clone());
        // A subagent passes for a session of its own, but its id lacks the prefix `session-`.
        if let Some(id) = json.text("session_id").filter(|id| is_uuid(id)) {
            event.session = Session::Inherited;
            event.agent = Some(Agent {
                id,
                kind: json.text("agent_type"),
            });
            event.kind = match event.kind {
                EventKind::SessionStart { .. } => EventKind::AgentStart,
                EventKind::Stop { .. } => EventKind::AgentStop,
                EventKind::Prompt { text, .. } => EventKind::Prompt {
                    text,
                    automatic: true,
                },
                EventKind::AgentStart | EventKind::AgentStop => EventKind::Unknown,
                kind => kind,
            };
        }
        event
    }

    fn encode(&self, payload: &Payload, _: &Event, verdict: &Verdict) -> Answer {
        if verdict.decision == Decision::Deny {
            return Answer::new(verdict, answer::block(verdict));
        }
        let specific = answer::specific(
            &payload.name(),
            json!({"additionalContext": answer::note(verdict)}),
        );
        Answer::new(verdict, json!({"hookSpecificOutput": specific}))
    }

    fn obstacles(&self, site: &Site, _: &Path, entries: &[Entry]) -> Vec<String> {
        let mut obstacles = Vec::new();
        if super::entries(&site.read(&WIRING, LOADER)).is_empty() {
            obstacles.push(
                "cordis.patch.yml does not load the hooks; run `toolrail install --host deepseek`"
                    .into(),
            );
        }
        if cfg!(target_os = "linux") && wiring::on_path("bwrap").is_none() {
            obstacles.push("without a sandbox every hook is skipped; install bubblewrap".into());
        }
        let is_hidden =
            |program: &Path| program.starts_with("/tmp") && !program.starts_with(site.project);
        if entries
            .iter()
            .filter_map(Entry::program)
            .any(|program| is_hidden(&program))
        {
            obstacles
                .push("its sandbox hides /tmp; move toolrail elsewhere and install again".into());
        }
        obstacles
    }
}

fn is_uuid(id: &str) -> bool {
    id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

fn outcome(call: &Call, mut text: String) -> Outcome {
    if let Some(error) = text
        .strip_prefix("Error: ")
        .filter(|_| !text.ends_with(']') || !is_shell(call))
    {
        let status = if error.starts_with("toolrail[") {
            Status::Blocked
        } else {
            Status::Failed
        };
        return Outcome {
            status,
            text: error.to_owned(),
            ..Outcome::default()
        };
    }
    if text.starts_with("started background job ") {
        return Outcome {
            status: Status::Running,
            text,
            ..Outcome::default()
        };
    }
    match call.action {
        Action::Shell(_) => {
            let (output, marker) = text.rsplit_once('\n').unwrap_or(("", &text));
            let killed =
                marker.starts_with("[killed by signal") || marker.starts_with("[timed out");
            let exit_code = marker
                .strip_prefix("[exit code: ")
                .and_then(results::leading_number);
            if exit_code.is_some() || text == "(no output)" {
                text.truncate(output.len());
            }
            results::outcome(text, exit_code.or((!killed).then_some(0)), killed)
        }
        Action::Read { .. } => {
            let footer = text
                .strip_suffix("\n</content>")
                .and_then(|body| body.lines().next_back());
            Outcome {
                lines: footer.and_then(results::shown_lines),
                text,
                ..Outcome::default()
            }
        }
        _ => results::outcome(text, None, false),
    }
}

fn is_shell(call: &Call) -> bool {
    matches!(call.action, Action::Shell(_))
}
