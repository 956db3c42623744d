//! Strands Agents, a Python library that has callbacks and no shell hooks.
//!
//! `install` writes the hook provider in `adapters/strands_hooks.py`, which speaks the protocol of
//! [`adapter`]. Tools come from the SDK itself and from the package `strands_tools`. Both have a
//! `shell`: the result of one is JSON, and that of the other is prose.

use serde_json::Value;

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, Object, Payload, SECONDS, TimeoutArgument, ToolDecoder, adapter,
    results,
};
use super::wiring::{Format, Wiring};
use crate::model::{Action, Call, Capabilities, Event, Lines, Outcome, Status, Verdict};

pub struct Strands;

static CAPABILITIES: Capabilities = Capabilities {
    rewrite_input: true,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    end_turn: true,
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    hides_subagent_calls: true,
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

const TIMEOUT: TimeoutArgument = TimeoutArgument {
    key: "timeout",
    unit: SECONDS,
    default: Some(120),
};

/// How many lines the read tool shows when it is given no limit.
const PAGE_LINES: usize = 2000;

impl Host for Strands {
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
        adapter::is_from(&CAPABILITIES, json)
    }

    fn decode(&self, payload: &Payload, _env: Env) -> Event {
        adapter::decode(&CAPABILITIES, payload, outcome)
    }

    fn encode(&self, _payload: &Payload, _event: &Event, verdict: &Verdict) -> Answer {
        adapter::encode(verdict)
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "shell" => shell(arguments),
        "read" => arguments.read(Some(PAGE_LINES)),
        "image_reader" => Some(Action::Read {
            path: arguments.text("image_path")?.into(),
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
        "environment" => environment(arguments),
        // Other hosts start agents with a tool of this name. Here it also lists and deletes them.
        "workflow" if arguments.text("action") != Some("start") => Some(Action::Other),
        "exa_search" | "tavily_search" => Some(Action::WebSearch),
        "subagent" | "agent_graph" | "workflow" | "use_agent" | "use_llm" | "swarm" | "graph" => {
            Some(Action::Delegate)
        }
        "sleep" => Some(Action::Wait),
        "stop" | "handoff_to_user" => Some(Action::Finish),
        "think" | "calculator" | "current_time" => Some(Action::Inert),
        _ => None,
    }
}

fn shell(arguments: Arguments) -> Option<Action> {
    let script = script(arguments.get("command")?)?;
    Some(Action::Shell(
        arguments.shell_running(script, Some(TIMEOUT)),
    ))
}

/// Makes one script of a `command` argument.
///
/// That may be a line, an object with a `command` of its own, or a list of either that run in turn.
/// The list may also be JSON inside a string.
fn script(command: &Value) -> Option<String> {
    match command {
        Value::String(line) => match serde_json::from_str(line) {
            Ok(list @ Value::Array(_)) => script(&list),
            _ => Some(line.clone()),
        },
        Value::Array(commands) => {
            let lines: Vec<String> = commands.iter().filter_map(script).collect();
            Some(lines.join("\n"))
        }
        object => script(object.get("command")?),
    }
}

/// One tool reads, searches and describes files, as its `mode` says.
fn file_read(arguments: Arguments) -> Option<Action> {
    match arguments.text("mode").unwrap_or("view") {
        "view" | "document" => arguments.read(None),
        "lines" => {
            // It counts lines from 0.
            let first = arguments.count("start_line").unwrap_or(0).saturating_add(1);
            arguments.read_lines(first, arguments.count("end_line"))
        }
        "search" => arguments.search_lines(),
        "find" => arguments.search_names(),
        _ => Some(Action::Read {
            path: arguments.path()?,
            lines: Lines::Some,
        }),
    }
}

fn environment(arguments: Arguments) -> Option<Action> {
    match arguments.text("action")? {
        "get" => {
            let name = arguments.text("name")?;
            Some(Action::ShowVariable(Some(name.to_owned())))
        }
        "list" => Some(Action::ShowVariable(None)),
        _ => None,
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let mut outcome = adapter::common_outcome(response);
    if response.flag("cancelled") {
        outcome.status = Status::Blocked;
        return outcome;
    }
    match call.action {
        Action::Shell(_) | Action::Code { .. } => with_exit_code(outcome),
        Action::Read { .. } => Outcome {
            lines: lines_read(&outcome.text),
            ..outcome
        },
        _ => outcome,
    }
}

/// Finds the exit code in the text of a result, which is JSON or prose.
fn with_exit_code(mut outcome: Outcome) -> Outcome {
    let json = Object::of(&outcome.text);
    if let Some(exit_code) = json.get("exit_code") {
        let text = json.content("output") + &json.content("error");
        let failed = outcome.status == Status::Failed;
        return results::outcome(text, Some(exit_code), failed);
    }
    let in_prose = outcome.text.split_once("\nExit Code: ");
    outcome.exit_code = in_prose.and_then(|(_, rest)| results::leading_number(rest));
    outcome
}

/// Part of a file is followed by a line that says which part.
fn lines_read(text: &str) -> Option<Lines> {
    let last_line = text.lines().next_back()?;
    if !last_line.starts_with("[Showing lines") {
        return None;
    }
    results::shown_lines(last_line)
}
