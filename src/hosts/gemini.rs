//! Google's Gemini CLI.
//!
//! Its events have names of their own, and its calls have no ids. A result is the prose that the
//! model reads, so exit codes and line numbers are parsed out of that. It hangs when a hook asks the
//! user, so we never do.

use std::path::Path;

use serde_json::{Value, json};

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, Object, Payload, ToolDecoder, answer, payload, results,
};
use super::settings::Entry;
use super::site::Site;
use super::wiring::{Events, Format, Groups, Relocation, TIMEOUT_SECONDS, Wiring};
use super::worktrees;
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Outcome, Status,
    Verdict,
};

pub struct Gemini;

static CAPABILITIES: Capabilities = Capabilities {
    rewrite_input: true,
    note_after: true,
    refuse_stop: true,
    end_turn: true,
    background: Some("is_background: true"),
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    folders,
    shows_mentions: true,
    instruction_files: &[&["GEMINI.md"], &["~/.gemini/GEMINI.md"]],
    powershell_on_windows: true,
    ..Capabilities::none("gemini")
};

const EVENTS: Events = &[
    ("BeforeTool", Hook::Pre),
    ("AfterTool", Hook::Post),
    ("AfterAgent", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("BeforeAgent", Hook::Session),
    ("SessionEnd", Hook::Session),
];

const GROUPS: Groups = Groups {
    // Gemini CLI counts in milliseconds.
    timeout: TIMEOUT_SECONDS * 1000,
    allows_comments: true,
    fails_closed: true,
    ..Groups::of(EVENTS)
};

static WIRING: Wiring = Wiring {
    user_file: Some("~/.gemini/settings.json"),
    relocations: &[
        Relocation {
            variable: "GEMINI_CLI_TRUSTED_FOLDERS_PATH",
            folder: "~/.gemini/trustedFolders.json",
        },
        Relocation {
            variable: "GEMINI_CLI_HOME",
            folder: "~",
        },
    ],
    program: Some("gemini"),
    last_step: Some(
        "Start Gemini CLI in this folder, not below it, and trust the folder when it asks.",
    ),
    ..Wiring::new(
        "Gemini CLI",
        ".gemini/settings.json",
        Format::Groups(GROUPS),
    )
};

/// How many lines the read tool shows when it is given no limit.
const PAGE_LINES: usize = 2000;

/// Longer output of a command reaches the hook whole, but is cut before the model sees it.
const MAX_OUTPUT_BYTES: usize = 40_000;

/// What stands before and after the notice on a file of which only a part is shown.
const PARTIAL_READ_OPENING: &str = "\nIMPORTANT: The file content has been truncated.\nStatus: ";
const PARTIAL_READ_SEPARATOR: &str = "--- FILE CONTENT (truncated) ---\n";

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        plans: site.folders(&WIRING, &["~/.gemini/tmp"]),
        chosen_plans: site.chosen_folder(&WIRING, "/general/plan/directory"),
        memory: site.folders(&WIRING, &["~/.gemini/tmp/*/memory"]),
        added: site.all_listed(&WIRING, "/context/includeDirectories"),
        ..HostFolders::default()
    }
}

impl Host for Gemini {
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
        let name = json.text("hook_event_name").unwrap_or_default();
        // Other hosts have events of these names too, so the fields must tell.
        if name.starts_with("Session") {
            return json.has("timestamp") && json.has("transcript_path");
        }
        name.starts_with("Before") || name.starts_with("After") || name == "PreCompress"
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        // `PreCompress` fires before every request to the model, so it is not taken for a compaction.
        let kind = match payload.event_name().as_str() {
            "BeforeTool" | "PreToolUse" => EventKind::Before(call(payload)),
            "AfterTool" | "PostToolUse" => payload::after(call(payload), |call| {
                outcome(call, &json.object("tool_response"))
            }),
            "AfterAgent" => EventKind::Stop {
                answer: json.text("prompt_response"),
            },
            "BeforeAgent" => payload::prompt(json.text("prompt")),
            name => payload.common_kind(name, |_| results::failure(json.content("error"))),
        };
        let mut event = payload.event(&CAPABILITIES, kind);
        event.start_dir =
            payload::directory_in(env, "GEMINI_PROJECT_DIR").or_else(|| event.cwd.clone());
        event
    }

    fn encode(&self, payload: &Payload, _event: &Event, verdict: &Verdict) -> Answer {
        let mut body = if verdict.decision == Decision::Deny {
            answer::block(verdict)
        } else {
            let fields = json!({
                "tool_input": verdict.input,
                "additionalContext": answer::note(verdict),
            });
            answer::hook_specific(&payload.event_name(), fields)
        };
        answer::add_user_fields(&mut body, verdict);
        Answer::new(verdict, body)
    }

    /// Gemini CLI reads only the settings of the folder in which it starts.
    fn worktree_remedy(&self, _main: &Path, linked: &Path) -> Option<String> {
        if worktrees::is_wired(&WIRING, linked) {
            return None;
        }
        Some("run `toolrail install --host gemini` there".into())
    }

    fn obstacles(&self, site: &Site, file: &Path, _entries: &[Entry]) -> Vec<String> {
        let project = site.parse(&WIRING, WIRING.file);
        let user = site.parse(&WIRING, "~/.gemini/settings.json");
        let mut obstacles = Vec::new();
        if hooks_enabled(&project).or(hooks_enabled(&user)) == Some(false) {
            obstacles.push("hooksConfig.enabled is false in Gemini's settings; remove it".into());
        }
        let checks_trust = user["security"]["folderTrust"]["enabled"] != false;
        if checks_trust && !site.is_user_file(&WIRING, file) && !is_trusted(site) {
            obstacles.push("the folder is not trusted; start Gemini CLI here and trust it".into());
        }
        obstacles
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "run_shell_command" => arguments.shell(None),
        "read_file" => read_file(arguments),
        "read_many_files" => Some(read_many_files(arguments)),
        "read_mcp_resource" => arguments.resource(),
        "replace" => arguments.edit(),
        "write_file" => arguments.write(),
        "grep_search" | "search_file_content" => arguments.search(!arguments.flag("names_only")),
        "glob" | "list_directory" => arguments.search_names(),
        "web_fetch" => arguments.fetch(),
        "google_web_search" => Some(Action::WebSearch),
        "invoke_agent" => Some(Action::Delegate),
        "read_background_output" | "list_background_processes" => Some(Action::Wait),
        "complete_task" => Some(Action::Finish),
        "write_todos" | "ask_user" | "activate_skill" | "enter_plan_mode" | "exit_plan_mode"
        | "update_topic" | "get_internal_docs" | "list_mcp_resources" => Some(Action::Inert),
        name if name.starts_with("tracker_") => Some(Action::Inert),
        _ => None,
    }
}

fn read_file(arguments: Arguments) -> Option<Action> {
    let first = arguments.count("start_line").unwrap_or(1).max(1);
    let end_of_page = first.saturating_add(PAGE_LINES - 1);
    let last = arguments.count("end_line").unwrap_or(end_of_page);
    arguments.read_lines(first, Some(last))
}

/// This tool shows whole files that match globs, as a search that matches every line would.
fn read_many_files(arguments: Arguments) -> Action {
    let glob = match arguments.list("include") {
        [Value::String(only)] => Some(only.clone()),
        _ => None,
    };
    Action::Search {
        path: None,
        glob,
        shows_lines: true,
    }
}

fn call(payload: &Payload) -> Call {
    let json = &payload.json;
    let mcp = json.object("mcp_context");
    let tool = match (mcp.text("server_name"), mcp.text("tool_name")) {
        (Some(server), Some(tool)) => format!("mcp__{server}__{tool}"),
        _ => json.text("tool_name").unwrap_or_default(),
    };
    Call {
        stamp: json.text("timestamp"),
        ..payload.tools.call(tool, json.input("tool_input"))
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let content = response.content("llmContent");
    let text = without_untrusted_tags(&content);
    if response.has("error") {
        let message = response.object("error").text("message");
        return results::failure(message.unwrap_or_else(|| text.to_owned()));
    }
    match call.action {
        Action::Shell(_) => command_outcome(text),
        Action::Read { .. } => read_outcome(text),
        _ => results::success(text.to_owned()),
    }
}

fn without_untrusted_tags(text: &str) -> &str {
    let text = text.strip_prefix("<untrusted_context>\n").unwrap_or(text);
    text.strip_suffix("\n</untrusted_context>").unwrap_or(text)
}

/// Part of a file comes after a notice that says which lines it is.
fn read_outcome(text: &str) -> Outcome {
    if let Some(rest) = text.strip_prefix(PARTIAL_READ_OPENING)
        && let Some((notice, content)) = rest.split_once(PARTIAL_READ_SEPARATOR)
    {
        return results::read(content.to_owned(), results::shown_lines(notice));
    }
    results::read(text.to_owned(), None)
}

/// A command's result is its output, and then a labelled line for each thing worth saying.
fn command_outcome(text: &str) -> Outcome {
    let Some(mut output) = text.strip_prefix("Output: ") else {
        return results::remark(status_without_output(text), text.to_owned());
    };
    pop_labelled_line(&mut output, "Process Group PGID: ");
    pop_labelled_line(&mut output, "Background PIDs: ");
    let was_killed = pop_labelled_line(&mut output, "Signal: ").is_some();
    let exit_code = pop_labelled_line(&mut output, "Exit Code: ").and_then(results::leading_number);
    if output == "(empty)" {
        output = "";
    }
    let mut outcome = results::command(output.to_owned(), exit_code, was_killed);
    outcome.truncated |= text.len() > MAX_OUTPUT_BYTES;
    outcome
}

fn status_without_output(text: &str) -> Status {
    if text.starts_with("Command moved to background") {
        Status::Running
    } else if text.starts_with("Command was") {
        Status::Failed
    } else {
        Status::Unknown
    }
}

/// If the last line of `text` starts with `label`, removes that line and returns the rest of it.
fn pop_labelled_line<'a>(text: &mut &'a str, label: &str) -> Option<&'a str> {
    let (before, last_line) = text.rsplit_once('\n')?;
    let value = last_line.strip_prefix(label)?;
    *text = before;
    Some(value)
}

fn hooks_enabled(settings: &Value) -> Option<bool> {
    settings["hooksConfig"]["enabled"].as_bool()
}

/// Whether the user trusts the project. Of the rules that cover it, the nearest folder's decides.
fn is_trusted(site: &Site) -> bool {
    let rules = site.parse(&WIRING, "~/.gemini/trustedFolders.json");
    let mut is_trusted = false;
    let mut nearest_depth = 0;
    for (folder, level) in rules.as_object().into_iter().flatten() {
        let Some(covered) = covered_folder(Path::new(folder), level) else {
            continue;
        };
        let depth = covered.components().count();
        if site.project.starts_with(covered) && depth >= nearest_depth {
            nearest_depth = depth;
            is_trusted = level != "DO_NOT_TRUST";
        }
    }
    is_trusted
}

fn covered_folder<'a>(folder: &'a Path, level: &Value) -> Option<&'a Path> {
    if level == "TRUST_PARENT" {
        return folder.parent();
    }
    Some(folder)
}
