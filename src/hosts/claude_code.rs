//! Anthropic's Claude Code, the default host. Payloads that are typed by hand use its fields too.
//!
//! A result arrives in one of three events. `PostToolUse` has a structured response for a call that
//! succeeded, and `PostToolUseFailure` has the text of an error. `PostToolBatch` then lists all calls
//! of the model's turn, and is the only sign of those that Claude Code itself rejected.

use std::path::Path;

use serde_json::{Value, json};

use super::host::Host;
use super::protocol::{
    Answer, Arguments, Env, MILLISECONDS, Object, Payload, TimeoutArgument, ToolDecoder, answer,
    payload, results,
};
use super::settings::Entry;
use super::site::Site;
use super::wiring::{Events, Format, Groups, Relocation, Wiring};
use crate::model::{
    Action, Call, Capabilities, Decision, EditKind, Event, EventKind, FileEdit, Hook, HostFolders,
    Lines, Outcome, Status, Verdict,
};

pub struct ClaudeCode;

static CAPABILITIES: Capabilities = Capabilities {
    name: "claude-code",
    shell_variable: Some("CLAUDE_CODE_SHELL"),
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
    shows_mentions: true,
    instruction_files: &[
        &["CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md"],
        &[".claude/CLAUDE.md"],
        &["CLAUDE.local.md"],
        &["~/.claude/CLAUDE.md"],
    ],
    powershell_on_windows: false,
    hidden_cd: false,
    hides_subagent_calls: false,
    cd_moves_file_tools: false,
    runs_hooks_at_start: false,
    folders,
};

const EVENTS: Events = &[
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
    team_file: Some(".claude/settings.json"),
    user_file: Some("~/.claude/settings.json"),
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

const TIMEOUT: TimeoutArgument = TimeoutArgument {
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

/// How many lines the read tool shows when it is given no limit.
const PAGE_LINES: usize = 2000;

/// A command's output is cut at this length, which JavaScript counts in UTF-16 units.
const MAX_OUTPUT_UNITS: usize = 30_000;

/// The fields by which a response says that its call failed after all.
const FAILURE_FLAGS: &[&str] = &["interrupted", "isError", "is_error"];

const FIRST_HTTP_ERROR: u16 = 400;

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
        added: site.all_listed(&WIRING, "/permissions/additionalDirectories"),
        login: site.locate(&WIRING, "~/.claude/.credentials.json"),
    }
}

impl Host for ClaudeCode {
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
        json.has("prompt_id")
    }

    fn decode(&self, payload: &Payload, env: Env) -> Event {
        let json = &payload.json;
        let kind = match payload.event_name().as_str() {
            "PostToolBatch" => batch(payload),
            "PostToolUseFailure" => {
                EventKind::After(payload.call(), error_outcome(json.content("error")))
            }
            name => payload.common_kind(name, |call| response_outcome(call, json)),
        };
        Event {
            start_dir: payload::directory_in(env, "CLAUDE_PROJECT_DIR"),
            ..payload.event(&CAPABILITIES, kind)
        }
    }

    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        let mut body = match (&event.kind, verdict.decision) {
            (EventKind::Before(_), Decision::Ask | Decision::Deny) => {
                permission_body(payload, verdict)
            }
            (_, Decision::Deny) => answer::block(verdict),
            // Context given at a stop would send the agent back to work.
            (EventKind::Stop { .. } | EventKind::AgentStop, _) => json!({}),
            _ => passing_body(payload, event, verdict),
        };
        answer::add_user_fields(&mut body, verdict);
        Answer::new(verdict, body)
    }

    fn obstacles(&self, site: &Site, _file: &Path, _entries: &[Entry]) -> Vec<String> {
        Vec::from_iter(site.all_hooks_disabled(&WIRING, WIRING.files()))
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    match tool {
        "Bash" => arguments.shell(Some(TIMEOUT)),
        "PowerShell" => arguments.powershell(Some(TIMEOUT)),
        "Monitor" => arguments.background_shell(),
        "Read" => arguments.read(Some(PAGE_LINES)),
        "NotebookRead" => arguments.read(None),
        "Edit" | "MultiEdit" | "NotebookEdit" => arguments.edit(),
        "Write" => arguments.write(),
        "Grep" => arguments.search(arguments.text("output_mode") == Some("content")),
        "Glob" | "LS" => arguments.search_names(),
        "WebFetch" => arguments.fetch(),
        "WebSearch" => Some(Action::WebSearch),
        "ReadMcpResourceTool" => arguments.resource(),
        "SendUserFile" | "SendFile" => arguments.upload(&["files"]),
        "Projects" => arguments.upload(&["local_path"]),
        "Artifact" => artifact(arguments),
        "ExitWorktree" => exit_worktree(arguments),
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

/// Unless changes are to be discarded, the host itself refuses to remove a work tree that holds work.
fn exit_worktree(arguments: Arguments) -> Option<Action> {
    if arguments.flag("discard_changes") && arguments.text("action") == Some("remove") {
        return Some(Action::DiscardWorktree);
    }
    None
}

/// One tool publishes pages, sends files for them, and fetches those files back.
fn artifact(arguments: Arguments) -> Option<Action> {
    match arguments.text("action").unwrap_or("publish") {
        "publish" | "upload_asset" => arguments.upload(&["file_path", "file_paths"]),
        "read_asset" => {
            // The file's ending depends on the asset's type, which the call does not show.
            let folder = Path::new(arguments.text("out_dir")?);
            Some(Action::Edit(vec![FileEdit {
                path: folder.join(arguments.text("asset_id")?),
                change: EditKind::Whole { key: None },
                text: Vec::new(),
            }]))
        }
        _ => None,
    }
}

/// The field of a tool's response that holds its text, for the tools whose text we can replace.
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

/// Reads the result in a `PostToolUse` payload.
fn response_outcome(call: &Call, json: &Object) -> Outcome {
    let response = json.object("tool_response");
    if matches!(call.action, Action::Read { .. }) && response.has("file") {
        let file = response.object("file");
        return results::read(file.content("content"), lines_read(&file));
    }

    let field = text_field(&call.action).filter(|field| response.has(field));
    let text = match field {
        Some(field) => with_stderr(response.content(field), &response),
        None => unstructured_text(call, json, &response),
    };
    let exit_code = response
        .get("exit_code")
        .or_else(|| response.get("exitCode"));
    let failed = FAILURE_FLAGS.iter().any(|key| response.flag(key));
    let mut outcome = Outcome {
        omitted: !json.has("tool_response"),
        rewritable: !failed && (field.is_some() || matches!(call.action, Action::Mcp { .. })),
        ..results::outcome(text, exit_code, failed)
    };

    match call.action {
        Action::Shell(_) if response.has("backgroundTaskId") => outcome.status = Status::Running,
        Action::Shell(_) => mark_long_output(&mut outcome, &response),
        Action::Delegate if is_async_agent(&response) => outcome.status = Status::Running,
        Action::Fetch { .. } => mark_http_error(&mut outcome, &response),
        _ => {}
    }
    outcome
}

fn with_stderr(mut text: String, response: &Object) -> String {
    if let Some(stderr) = response.text("stderr") {
        text.push('\n');
        text.push_str(&stderr);
    }
    text
}

/// The text of a response that has no [`text_field`].
fn unstructured_text(call: &Call, json: &Object, response: &Object) -> String {
    // The response to an edit repeats the whole file, of which the model sees nothing.
    if matches!(call.action, Action::Edit(_)) {
        return String::new();
    }
    if response.has("content") {
        return response.content("content");
    }
    json.content("tool_response")
}

fn lines_read(file: &Object) -> Option<Lines> {
    let count: usize = file.get("numLines")?;
    if count == 0 {
        return Some(Lines::Some);
    }
    let first = file.get::<usize>("startLine").unwrap_or(1).max(1);
    let last = first.saturating_add(count - 1);
    Some(results::page(first, last, file.get("totalLines")))
}

fn mark_long_output(outcome: &mut Outcome, response: &Object) {
    let reaches_limit = outcome
        .text
        .encode_utf16()
        .nth(MAX_OUTPUT_UNITS - 1)
        .is_some();
    outcome.paged = response.has("persistedOutputPath");
    outcome.truncated |= reaches_limit || outcome.paged;
}

fn is_async_agent(response: &Object) -> bool {
    response.flag("isAsync") || response.field_is("status", "async_launched")
}

/// Claude Code reports an HTTP error as a page like any other.
fn mark_http_error(outcome: &mut Outcome, response: &Object) {
    if let Some(code) = response.get::<u16>("code")
        && code >= FIRST_HTTP_ERROR
    {
        let reason = response.content("codeText");
        outcome.text = format!("HTTP {code} {reason}\n{}", outcome.text);
        outcome.status = Status::Failed;
        outcome.rewritable = false;
    }
}

/// Reads the text of an error. A command's has `Exit code N` on its first line, and then its output.
fn error_outcome(error: String) -> Outcome {
    let exit_code = error
        .strip_prefix("Exit code ")
        .and_then(results::leading_number);
    if exit_code.is_none() {
        return results::failure(error);
    }
    let output = error.split_once('\n').map_or("", |(_, output)| output);
    Outcome {
        exit_code,
        ..results::failure(output.to_owned())
    }
}

fn batch(payload: &Payload) -> EventKind {
    let mut calls = Vec::new();
    for entry in payload.json.objects("tool_calls") {
        let outcome = batched_outcome(entry.content("tool_response"));
        calls.push((payload.tools.call_in(&entry), outcome));
    }
    EventKind::BatchEnd(calls)
}

/// A batch shows each result as the model saw it, with no status.
fn batched_outcome(text: String) -> Outcome {
    if let Some(error) = text.strip_prefix("<tool_use_error>") {
        return error_outcome(error.trim_end_matches("</tool_use_error>").to_owned());
    }
    if text.starts_with("PreToolUse:") {
        return results::remark(Status::Blocked, text);
    }
    results::remark(Status::Unknown, text)
}

/// The answer that denies a call, or has the user asked about it.
fn permission_body(payload: &Payload, verdict: &Verdict) -> Value {
    let fields = json!({
        "permissionDecision": verdict.decision,
        "permissionDecisionReason": verdict.text(),
        "updatedInput": verdict.input,
    });
    answer::hook_specific(&payload.event_name(), fields)
}

/// The answer that lets an event pass, perhaps with a note or with a new input or output.
fn passing_body(payload: &Payload, event: &Event, verdict: &Verdict) -> Value {
    let new_response = match (&verdict.output, event.call()) {
        (Some(text), Some(call)) => response_with_text(text, call, &payload.json),
        _ => Value::Null,
    };
    let fields = json!({
        "additionalContext": answer::note(verdict),
        "updatedInput": verdict.input,
        "updatedToolOutput": new_response,
    });
    answer::hook_specific(&payload.event_name(), fields)
}

/// The call's response with `text` in place of its own. One of another shape would be ignored.
fn response_with_text(text: &str, call: &Call, json: &Object) -> Value {
    let Some(field) = text_field(&call.action) else {
        return text.into();
    };
    let mut response = json.object("tool_response").values_with(field, text.into());
    // The new text stands for all of the old one, so the other ways to that are removed.
    response.retain(|key, _| !key.starts_with("persistedOutput"));
    if let Some(stderr) = response.get_mut("stderr") {
        *stderr = "".into();
    }
    response.into()
}
