//! Google's Gemini CLI. It has no call ids, and hangs when a hook asks.

use std::path::Path;

use serde_json::{Value, json};

use super::answer::{self, Answer};
use super::arguments::Arguments;
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::settings::{self, Entry};
use super::wiring::{Format, Groups, Relocation, Site, TIMEOUT_SECONDS, Wiring};
use super::{Host, results, worktrees};
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Outcome, Status,
    Verdict,
};

pub struct Gemini;

static ABILITIES: Capabilities = Capabilities {
    rewrite_input: true,
    note_after: true,
    refuse_stop: true,
    end_turn: true,
    background: Some("is_background: true"),
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    folders,
    ..Capabilities::none("gemini")
};

const EVENTS: &[(&str, Hook)] = &[
    ("BeforeTool", Hook::Pre),
    ("AfterTool", Hook::Post),
    ("AfterAgent", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("BeforeAgent", Hook::Session),
    ("SessionEnd", Hook::Session),
];

const GROUPS: Groups = Groups {
    timeout: TIMEOUT_SECONDS * 1000,
    allows_comments: true,
    fails_closed: true,
    ..Groups::of(EVENTS)
};

static WIRING: Wiring = Wiring {
    other_files: &["~/.gemini/settings.json"],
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

const PAGE_LINES: usize = 2000;

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        plans: site.folders(&WIRING, &["~/.gemini/tmp"]),
        chosen_plans: site.chosen_folder(&WIRING, "/general/plan/directory"),
        memory: site.folders(&WIRING, &["~/.gemini/tmp/*/memory"]),
        ..HostFolders::default()
    }
}

impl Host for Gemini {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        let name = json.text("hook_event_name").unwrap_or_default();
        let is_shared_name =
            name.starts_with("Session") && json.has("timestamp") && json.has("transcript_path");
        is_shared_name
            || name.starts_with("Before")
            || name.starts_with("After")
            || name == "PreCompress"
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "run_shell_command" => arguments.shell(None),
            "read_file" => {
                let first = arguments.count("start_line").unwrap_or(1).max(1);
                let last = arguments
                    .count("end_line")
                    .unwrap_or(first.saturating_add(PAGE_LINES - 1));
                arguments.read_lines(first, Some(last))
            }
            "read_many_files" => {
                let glob = match arguments.list("include") {
                    [Value::String(only)] => Some(only.clone()),
                    _ => None,
                };
                Some(Action::Search {
                    path: None,
                    glob,
                    shows_lines: true,
                })
            }
            "read_mcp_resource" => arguments.resource(),
            "replace" => arguments.edit(),
            "write_file" => arguments.write(),
            "grep_search" | "search_file_content" => {
                arguments.search(!arguments.flag("names_only"))
            }
            "glob" | "list_directory" => arguments.search(false),
            "web_fetch" => arguments.fetch(),
            "google_web_search" => Some(Action::WebSearch),
            "invoke_agent" => Some(Action::Delegate),
            "read_background_output" | "list_background_processes" => Some(Action::Wait),
            "complete_task" => Some(Action::Finish),
            "write_todos" | "ask_user" | "activate_skill" | "enter_plan_mode"
            | "exit_plan_mode" | "update_topic" | "get_internal_docs" | "list_mcp_resources" => {
                Some(Action::Inert)
            }
            _ => tool.starts_with("tracker_").then_some(Action::Inert),
        }
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        // `PreCompress` fires before every request to the model, so it says nothing.
        let kind = match payload.name().as_str() {
            "BeforeTool" | "PreToolUse" => EventKind::Before(call(json)),
            "AfterTool" | "PostToolUse" => {
                let call = call(json);
                let outcome = outcome(&call, &json.object("tool_response"));
                EventKind::After(call, outcome)
            }
            "AfterAgent" => EventKind::Stop {
                answer: json.text("prompt_response"),
            },
            "BeforeAgent" => payload::prompt(json.text("prompt")),
            name => payload.kind(self, name, |_| {
                results::outcome(json.content("error"), None, true)
            }),
        };
        let event = payload.event(&ABILITIES, kind);
        Event {
            start_dir: payload::directory(env, "GEMINI_PROJECT_DIR").or(event.cwd.clone()),
            ..event
        }
    }

    fn encode(&self, payload: &Payload, _: &Event, verdict: &Verdict) -> Answer {
        let mut body = if verdict.decision == Decision::Deny {
            answer::block(verdict)
        } else {
            let fields =
                json!({"tool_input": verdict.input, "additionalContext": answer::note(verdict)});
            json!({"hookSpecificOutput": answer::specific(&payload.name(), fields)})
        };
        answer::add_user_fields(&mut body, verdict);
        Answer::new(verdict, body)
    }

    fn worktree_remedy(&self, _main: &Path, linked: &Path) -> Option<String> {
        let is_wired = worktrees::is_wired(&WIRING, linked);
        (!is_wired).then(|| "run `toolrail install --host gemini` there".into())
    }

    fn obstacles(&self, site: &Site, file: &Path, _: &[Entry]) -> Vec<String> {
        let read = |file| settings::parse(&site.read(&WIRING, file));
        let (project, user) = (read(WIRING.file), read("~/.gemini/settings.json"));
        let mut obstacles = Vec::new();
        if [&project, &user]
            .iter()
            .find_map(|settings| settings["hooksConfig"]["enabled"].as_bool())
            == Some(false)
        {
            obstacles.push("hooksConfig.enabled is false in Gemini's settings; remove it".into());
        }
        let needs_trust =
            file.starts_with(site.project) && user["security"]["folderTrust"]["enabled"] != false;
        if needs_trust && !is_trusted(site.project, &read("~/.gemini/trustedFolders.json")) {
            obstacles.push("the folder is not trusted; start Gemini CLI here and trust it".into());
        }
        obstacles
    }
}

/// The rule for the nearest folder decides.
fn is_trusted(project: &Path, rules: &Value) -> bool {
    let rules = rules
        .as_object()
        .into_iter()
        .flatten()
        .filter_map(|(folder, level)| {
            let folder = Path::new(folder);
            let covered = if level == "TRUST_PARENT" {
                folder.parent()?
            } else {
                folder
            };
            project
                .starts_with(covered)
                .then(|| (covered.components().count(), level != "DO_NOT_TRUST"))
        });
    rules
        .max_by_key(|&(depth, _)| depth)
        .is_some_and(|(_, trusted)| trusted)
}

fn call(json: &Object) -> Call {
    let mcp = json.object("mcp_context");
    let tool = match (mcp.text("server_name"), mcp.text("tool_name")) {
        (Some(server), Some(tool)) => format!("mcp__{server}__{tool}"),
        _ => json.text("tool_name").unwrap_or_default(),
    };
    Call {
        stamp: json.text("timestamp"),
        ..payload::named_call(&Gemini, tool, json.input("tool_input"))
    }
}

fn outcome(call: &Call, response: &Object) -> Outcome {
    let content = response.content("llmContent");
    let text = content
        .strip_prefix("<untrusted_context>\n")
        .unwrap_or(&content);
    let text = text.strip_suffix("\n</untrusted_context>").unwrap_or(text);
    if response.has("error") {
        let message = response.object("error").text("message");
        return results::outcome(message.unwrap_or_else(|| text.to_owned()), None, true);
    }
    match call.action {
        Action::Shell(_) => command(text),
        Action::Read { .. } => {
            let notice =
                text.strip_prefix("\nIMPORTANT: The file content has been truncated.\nStatus: ");
            let shown =
                notice.and_then(|notice| notice.split_once("--- FILE CONTENT (truncated) ---\n"));
            let (lines, text) = shown.map_or((None, text), |(notice, text)| {
                (results::shown_lines(notice), text)
            });
            Outcome {
                text: text.to_owned(),
                lines,
                ..Outcome::default()
            }
        }
        _ => results::outcome(text.to_owned(), None, false),
    }
}

/// A command's result is prose: its output, then a line for each thing worth saying.
fn command(text: &str) -> Outcome {
    /// Longer output reaches the hook whole, and the model cut.
    const OUTPUT_BYTES: usize = 40_000;
    let Some(mut output) = text.strip_prefix("Output: ") else {
        let status = match text {
            _ if text.starts_with("Command moved to background") => Status::Running,
            _ if text.starts_with("Command was") => Status::Failed,
            _ => Status::Unknown,
        };
        return Outcome {
            status,
            text: text.to_owned(),
            ..Outcome::default()
        };
    };
    let mut take = |label: &str| {
        let (before, line) = output.rsplit_once('\n')?;
        let value = line.strip_prefix(label)?;
        output = before;
        Some(value)
    };
    take("Process Group PGID: ");
    take("Background PIDs: ");
    let killed = take("Signal: ").is_some();
    let exit_code = take("Exit Code: ")
        .and_then(results::leading_number)
        .or((!killed).then_some(0));
    let output = if output == "(empty)" { "" } else { output };
    let outcome = results::outcome(output.to_owned(), exit_code, killed);
    Outcome {
        truncated: outcome.truncated || text.len() > OUTPUT_BYTES,
        ..outcome
    }
}
