//! Claude Code, whose dialect is also the one for payloads typed by hand.

use std::path::Path;

use serde_json::{Value, json};

use super::answer::{self, Answer};
use super::arguments::{Arguments, MILLISECONDS, Timer};
use super::json::Object;
use super::payload::{self, Env, Payload};
use super::settings::{self, Entry};
use super::wiring::{Format, Groups, Relocation, Site, Wiring};
use super::{Host, results};
use crate::model::{
    Action, Call, Capabilities, Decision, EditKind, Event, EventKind, FileEdit, Hook, HostFolders,
    Lines, Outcome, Status, Verdict,
};

pub struct ClaudeCode;

static ABILITIES: Capabilities = Capabilities {
    name: "claude-code",
    ask: true,
    rewrite_input: true,
    note_before: true,
    note_after: true,
    note_after_failure: true,
    note_on_prompt: true,
    refuse_stop: true,
    end_turn: true,
    background: Some("run_in_background: true"),
    reads_pdf: true,
    reads_images: true,
    pages_reads: true,
    hidden_cd: false,
    cd_moves_file_tools: false,
    runs_hooks_at_start: false,
    folders,
};

const EVENTS: &[(&str, Hook)] = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("PostToolUseFailure", Hook::Post),
    ("PostToolBatch", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
    ("SubagentStart", Hook::Session),
    ("SubagentStop", Hook::Session),
    ("SessionEnd", Hook::Session),
];

static WIRING: Wiring = Wiring {
    other_files: &[".claude/settings.json", "~/.claude/settings.json"],
    relocations: &[Relocation {
        variable: "CLAUDE_CONFIG_DIR",
        folder: "~/.claude",
    }],
    program: Some("claude"),
    ..Wiring::new(
        "Claude Code",
        ".claude/settings.local.json",
        Format::Groups(Groups::of(EVENTS)),
    )
};

const TIMER: Timer = Timer {
    key: "timeout",
    unit: MILLISECONDS,
    default: Some(120_000),
};
const MEMORY_FOLDERS: &[&str] = &[
    "~/.claude/projects/*/memory",
    "~/.claude/agent-memory",
    ".claude/agent-memory",
    ".claude/agent-memory-local",
];
const PAGE_LINES: usize = 2000;
/// A command's output is cut here, counted in UTF-16 units.
const OUTPUT_UNITS: usize = 30_000;

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    let mut memory = site.folders(&WIRING, MEMORY_FOLDERS);
    // Only the user's own settings may move it, since a repository could name any folder.
    let moved = site.setting(&WIRING, "~/.claude/settings.json", "/autoMemoryDirectory");
    memory.extend(moved.and_then(|folder| site.locate(&WIRING, &folder)));
    HostFolders {
        plans: site.folders(&WIRING, &["~/.claude/plans"]),
        chosen_plans: site.chosen_folder(&WIRING, "/plansDirectory"),
        memory,
        login: site.locate(&WIRING, "~/.claude/.credentials.json"),
    }
}

impl Host for ClaudeCode {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        json.has("prompt_id")
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool {
            "Bash" => arguments.shell(Some(TIMER)),
            "Monitor" => arguments.background_shell(),
            "Read" => arguments.read(Some(PAGE_LINES)),
            "NotebookRead" => arguments.read(None),
            "Edit" | "MultiEdit" | "NotebookEdit" => arguments.edit(),
            "Write" => arguments.write(),
            "Grep" => arguments.search(arguments.text(&["output_mode"]) == Some("content")),
            "Glob" | "LS" => arguments.search(false),
            "WebFetch" => arguments.fetch(),
            "WebSearch" => Some(Action::WebSearch),
            "ReadMcpResourceTool" => arguments.resource(),
            "SendUserFile" | "SendFile" => arguments.upload(&["files"]),
            "Projects" => arguments.upload(&["local_path"]),
            "Artifact" => artifact(arguments),
            // Without this flag the host itself refuses to remove a work tree that holds work.
            "ExitWorktree" if arguments.flag("discard_changes") => {
                (arguments.text(&["action"])? == "remove").then_some(Action::DiscardWorktree)
            }
            "Agent" | "Task" | "Workflow" => Some(Action::Delegate),
            "TaskOutput" | "BashOutput" | "AgentOutputTool" | "Sleep" | "ScheduleWakeup"
            | "ReadNotifications" => Some(Action::Wait),
            "StructuredOutput" => Some(Action::Finish),
            "TodoWrite"
            | "TodoRead"
            | "TaskCreate"
            | "TaskGet"
            | "TaskList"
            | "TaskUpdate"
            | "EnterPlanMode"
            | "ExitPlanMode"
            | "AskUserQuestion"
            | "ToolSearch"
            | "Skill"
            | "LSP"
            | "CronList"
            | "OfferChromeSetup"
            | "ProposeGoal"
            | "ProposeSkills"
            | "ReadMcpResourceDirTool"
            | "RefreshMcpTools"
            | "ReportFindings"
            | "ShowOnboardingRolePicker"
            | "ListMcpResourcesTool" => Some(Action::Inert),
            _ => None,
        }
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let kind = match payload.name().as_str() {
            "PostToolBatch" => EventKind::BatchEnd(
                payload
                    .json
                    .objects("tool_calls")
                    .iter()
                    .map(batched)
                    .collect(),
            ),
            "PostToolUseFailure" => payload.kind(self, "PostToolUse", |_| {
                failure(payload.json.content("error"))
            }),
            name => payload.kind(self, name, |call| success(call, &payload.json)),
        };
        Event {
            start_dir: payload::directory(env, "CLAUDE_PROJECT_DIR"),
            ..payload.event(&ABILITIES, kind)
        }
    }

    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let name = payload.name();
        let mut body = match (&event.kind, verdict.decision) {
            (EventKind::Before(_), Decision::Ask | Decision::Deny) => {
                let fields = json!({
                    "permissionDecision": verdict.decision,
                    "permissionDecisionReason": verdict.text(),
                    "updatedInput": verdict.input,
                });
                json!({"hookSpecificOutput": answer::specific(&name, fields)})
            }
            (_, Decision::Deny) => answer::block(verdict),
            // Context given at a stop would send the agent back to work.
            (EventKind::Stop { .. } | EventKind::AgentStop, _) => json!({}),
            _ => {
                let output = verdict.output.as_ref().zip(event.call());
                let fields = json!({
                    "additionalContext": answer::note(verdict),
                    "updatedInput": verdict.input,
                    "updatedToolOutput": output.map(|(text, call)| reshaped(text, call, &payload.json)),
                });
                json!({"hookSpecificOutput": answer::specific(&name, fields)})
            }
        };
        answer::add_user_fields(&mut body, verdict);
        Answer::new(verdict, body)
    }

    fn obstacles(&self, site: &Site, _: &Path, _: &[Entry]) -> Vec<String> {
        let setting = |file| {
            Some((
                file,
                settings::parse(&site.read(&WIRING, file))["disableAllHooks"].as_bool()?,
            ))
        };
        let disabling = WIRING
            .files()
            .find_map(setting)
            .filter(|&(_, disabled)| disabled);
        disabling
            .map(|(file, _)| format!("disableAllHooks is true in {file}; remove it"))
            .into_iter()
            .collect()
    }
}

/// One tool publishes pages, sends files for them, and fetches those files back.
fn artifact(arguments: Arguments) -> Option<Action> {
    match arguments.text(&["action"]).unwrap_or("publish") {
        "publish" | "upload_asset" => arguments.upload(&["file_path", "file_paths"]),
        "read_asset" => {
            // The file's ending depends on the asset's type, which the call does not show.
            let folder = Path::new(arguments.text(&["out_dir"])?);
            Some(Action::Edit(vec![FileEdit {
                path: folder.join(arguments.text(&["asset_id"])?),
                change: EditKind::Whole { key: None },
            }]))
        }
        _ => None,
    }
}

/// The field of a tool's response that holds its text, where that text can be replaced.
fn text_field(action: &Action) -> Option<&'static str> {
    match action {
        Action::Shell(_) => Some("stdout"),
        Action::Search {
            shows_lines: true, ..
        } => Some("content"),
        Action::Fetch { .. } => Some("result"),
        _ => None,
    }
}

fn success(call: &Call, json: &Object) -> Outcome {
    let response = json.object("tool_response");
    if matches!(call.action, Action::Read { .. }) && response.has("file") {
        return read(&response);
    }
    let field = text_field(&call.action).filter(|&field| response.has(field));
    let text = match (field, &call.action) {
        (Some(field), _) => {
            let mut text = response.content(field);
            text.extend(
                response
                    .text("stderr")
                    .iter()
                    .flat_map(|stderr| ["\n", stderr]),
            );
            text
        }
        // The response repeats the whole file, of which the model sees nothing.
        (None, Action::Edit(_)) => String::new(),
        (None, _) if response.has("content") => response.content("content"),
        (None, _) => json.content("tool_response"),
    };
    let exit_code = response
        .get("exit_code")
        .or_else(|| response.get("exitCode"));
    let failed = ["interrupted", "isError", "is_error"]
        .iter()
        .any(|key| response.flag(key));
    let mut outcome = results::outcome(text, exit_code, failed);
    outcome.omitted = !json.has("tool_response");
    outcome.rewritable = !failed && (field.is_some() || matches!(call.action, Action::Mcp { .. }));
    match call.action {
        Action::Shell(_) if response.has("backgroundTaskId") => outcome.status = Status::Running,
        Action::Shell(_) => {
            let is_long = outcome.text.encode_utf16().nth(OUTPUT_UNITS - 1).is_some();
            outcome.paged = response.has("persistedOutputPath");
            outcome.truncated |= is_long || outcome.paged;
        }
        Action::Delegate
            if response.flag("isAsync") || response.raw("status") == Some("\"async_launched\"") =>
        {
            outcome.status = Status::Running;
        }
        // An HTTP error is reported as a page like any other.
        Action::Fetch { .. } => {
            if let Some(code) = response.get::<u16>("code").filter(|&code| code >= 400) {
                outcome.text = format!(
                    "HTTP {code} {}\n{}",
                    response.content("codeText"),
                    outcome.text
                );
                (outcome.status, outcome.rewritable) = (Status::Failed, false);
            }
        }
        _ => {}
    }
    outcome
}

fn read(response: &Object) -> Outcome {
    let file = response.object("file");
    let lines = match (
        file.get::<usize>("startLine"),
        file.get::<usize>("numLines"),
    ) {
        (_, Some(0)) => Some(Lines::Some),
        (first, Some(count)) => {
            let first = first.unwrap_or(1).max(1);
            Some(results::page(
                first,
                first.saturating_add(count - 1),
                file.get("totalLines"),
            ))
        }
        _ => None,
    };
    Outcome {
        text: file.content("content"),
        lines,
        ..Outcome::default()
    }
}

fn failure(error: String) -> Outcome {
    let exit_code = error
        .strip_prefix("Exit code ")
        .and_then(results::leading_number);
    let text = match exit_code {
        Some(_) => error
            .split_once('\n')
            .map(|(_, output)| output.to_owned())
            .unwrap_or_default(),
        None => error,
    };
    results::outcome(text, exit_code, true)
}

/// A batch shows each result as the model saw it, with no status.
fn batched(entry: &Object) -> (Call, Outcome) {
    let text = entry.content("tool_response");
    let rejection = text
        .strip_prefix("<tool_use_error>")
        .map(|rest| rest.trim_end_matches("</tool_use_error>"));
    let outcome = match rejection {
        Some(error) => failure(error.to_owned()),
        None if text.starts_with("PreToolUse:") => Outcome {
            status: Status::Blocked,
            text,
            ..Outcome::default()
        },
        None => Outcome {
            status: Status::Unknown,
            text,
            ..Outcome::default()
        },
    };
    (payload::call(&ClaudeCode, entry), outcome)
}

/// A new output is ignored unless it has the shape of the old one.
fn reshaped(text: &str, call: &Call, json: &Object) -> Value {
    let Some(field) = text_field(&call.action) else {
        return text.into();
    };
    let mut response = json.input("tool_response");
    response.insert(field.into(), text.into());
    response.retain(|key, _| !key.starts_with("persistedOutput"));
    if let Some(stderr) = response.get_mut("stderr") {
        *stderr = "".into();
    }
    response.into()
}
