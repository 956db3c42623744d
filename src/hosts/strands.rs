//! Strands Agents, through the provider in `adapters/strands_hooks.py`.
//!
//! The SDK's own tools and those of `strands_tools` both have a `shell`, with different results.

use serde_json::Value;

use super::answer::Answer;
use super::arguments::{Arguments, SECONDS, Timer};
use super::json::Object;
use super::payload::{Env, Payload};
use super::wiring::{Format, Wiring};
use super::{Host, adapter, results};
use crate::model::{Action, Call, Capabilities, Event, Lines, Outcome, Status, Verdict};

pub struct Strands;

static ABILITIES: Capabilities = Capabilities {
    rewrite_input: true,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    end_turn: true,
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    ..Capabilities::none("strands")
};

const PROVIDER: Format = Format::Adapter(include_str!("adapters/strands_hooks.py"));

static WIRING: Wiring = Wiring {
    package: Some("strands-agents"),
    last_step: Some(
        "Add `from toolrail_hooks import Toolrail`, and pass hooks=[Toolrail()] to each Agent.",
    ),
    ..Wiring::new("Strands Agents", "toolrail_hooks.py", PROVIDER)
};

const TIMER: Timer = Timer {
    key: "timeout",
    unit: SECONDS,
    default: Some(120),
};
const PAGE_LINES: usize = 2000;

impl Host for Strands {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        adapter::is_from(self, json)
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "shell" => {
                Some(arguments.shell_running(script(arguments.0.get("command")?)?, Some(TIMER)))
            }
            "read" => arguments.read(Some(PAGE_LINES)),
            "image_reader" => Some(Action::Read {
                path: arguments.text(&["image_path"])?.into(),
                lines: Lines::All,
            }),
            "file_read" => file_read(arguments),
            "edit" => arguments.edit(),
            "write" | "file_write" => arguments.write(),
            "file_editor" | "editor" => arguments.editor(),
            "web_fetch" | "http_request" => arguments.fetch(),
            "python_repl" => arguments.code(),
            // The command runs later, and is judged as if it ran now.
            "cron" => arguments.background_shell(),
            "environment" => match arguments.text(&["action"])? {
                "get" => Some(Action::ShowVariable(Some(
                    arguments.text(&["name"])?.to_owned(),
                ))),
                "list" => Some(Action::ShowVariable(None)),
                _ => None,
            },
            // Other hosts start agents with a tool of this name. Here it also lists and deletes them.
            "workflow" if arguments.text(&["action"]) != Some("start") => Some(Action::Other),
            "exa_search" | "tavily_search" => Some(Action::WebSearch),
            "subagent" | "agent_graph" | "workflow" | "use_agent" | "use_llm" | "swarm"
            | "graph" => Some(Action::Delegate),
            "sleep" => Some(Action::Wait),
            "stop" | "handoff_to_user" => Some(Action::Finish),
            "think" | "calculator" | "current_time" => Some(Action::Inert),
            _ => None,
        }
    }

    fn decode(&self, payload: &Payload, _: Env) -> Event {
        adapter::decode(self, payload, outcome)
    }

    fn encode(&self, _: &Payload, _: &Event, verdict: &Verdict) -> Answer {
        adapter::encode(verdict)
    }
}

/// `command` may be a list of commands that run in turn, and that list may be JSON in a string.
fn script(command: &Value) -> Option<String> {
    match command {
        Value::String(line) => match serde_json::from_str(line) {
            Ok(list @ Value::Array(_)) => script(&list),
            _ => Some(line.clone()),
        },
        Value::Array(commands) => Some(
            commands
                .iter()
                .filter_map(script)
                .collect::<Vec<_>>()
                .join("\n"),
        ),
        command => script(command.get("command")?),
    }
}

fn file_read(arguments: Arguments) -> Option<Action> {
    match arguments.text(&["mode"]).unwrap_or("view") {
        "view" | "document" => arguments.read(None),
        "lines" => arguments.read_lines(
            arguments.count("start_line").unwrap_or(0).saturating_add(1),
            arguments.count("end_line"),
        ),
        "search" => arguments.search(true),
        "find" => arguments.search(false),
        _ => Some(Action::Read {
            path: arguments.path()?,
            lines: Lines::Some,
        }),
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let mut outcome = adapter::plain_outcome(response);
    let failed = outcome.status == Status::Failed;
    match call.action {
        _ if response.flag("cancelled") => outcome.status = Status::Blocked,
        Action::Shell(_) | Action::Code { .. } => {
            let result = Object::of(&outcome.text);
            if let Some(exit_code) = result.get("exit_code") {
                return results::outcome(
                    result.content("output") + &result.content("error"),
                    Some(exit_code),
                    failed,
                );
            }
            let in_prose = outcome.text.split_once("\nExit Code: ");
            outcome.exit_code = in_prose.and_then(|(_, rest)| results::leading_number(rest));
        }
        Action::Read { .. } => {
            let footer = outcome
                .text
                .lines()
                .next_back()
                .filter(|line| line.starts_with("[Showing lines"));
            outcome.lines = footer.and_then(results::shown_lines);
        }
        _ => {}
    }
    outcome
}
