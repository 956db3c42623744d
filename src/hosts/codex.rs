//! OpenAI's Codex CLI.
//!
//! Its payloads are close to Claude Code's, but the result of a command has no exit code, so that is
//! looked up in the transcript. It discards an answer that has one key too many, and runs a hook only
//! once the user has approved it.

use std::path::Path;

use serde_json::{Value, json};

use super::host::Host;
use super::protocol::{Answer, Arguments, Env, Object, Payload, ToolDecoder, answer, results};
use super::settings::{self, Entry};
use super::site::{self, Site};
use super::wiring::{Events, Format, Groups, Relocation, Wiring};
use super::{codex_transcript, worktrees};
use crate::model::{
    Action, Call, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Outcome, Status,
    Verdict,
};

pub struct Codex;

static CAPABILITIES: Capabilities = Capabilities {
    // It takes a new input only together with "allow", which we never say.
    rewrite_input: false,
    note_before: true,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    reads_images: true,
    runs_hooks_at_start: true,
    folders,
    instruction_files: &[
        &["AGENTS.override.md", "AGENTS.md"],
        &["~/.codex/AGENTS.md"],
    ],
    powershell_on_windows: true,
    ..Capabilities::none("codex")
};

const EVENTS: Events = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
    ("SubagentStart", Hook::Session),
    ("SubagentStop", Hook::Session),
];

static WIRING: Wiring = Wiring {
    user_file: Some("~/.codex/hooks.json"),
    relocations: &[Relocation {
        variable: "CODEX_HOME",
        folder: "~/.codex",
    }],
    program: Some("codex"),
    last_step: Some("Start Codex, trust this project, and approve the hooks with /hooks."),
    last_user_step: Some("Start Codex, and approve the hooks with /hooks."),
    ..Wiring::new(
        "Codex CLI",
        ".codex/hooks.json",
        Format::Groups(Groups::of(EVENTS)),
    )
};

fn folders(project: &Path, home: Option<&Path>) -> HostFolders {
    let site = Site { project, home };
    HostFolders {
        memory: site.folders(&WIRING, &["~/.codex/memories"]),
        login: site.locate(&WIRING, "~/.codex/auth.json"),
        added: site::strings(&user_config(&site)["sandbox_workspace_write"]["writable_roots"]),
        ..HostFolders::default()
    }
}

impl Host for Codex {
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
        let transcript = json.raw("transcript_path").unwrap_or_default();
        json.has("turn_id") || transcript.contains("/rollout-")
    }

    fn decode(&self, payload: &Payload, _env: Env) -> Event {
        let json = &payload.json;
        let mut kind = payload.common_kind(&payload.event_name(), |_| outcome(json));
        if let EventKind::After(call, outcome) = &mut kind {
            complete_from_transcript(call, outcome, json);
        }
        let mut event = payload.event(&CAPABILITIES, kind);
        event.prompt_id = match event.agent {
            // A subagent's turns are its own, and not the user's prompts.
            Some(_) => None,
            None => json.id("turn_id"),
        };
        // This is one call's `workdir`, so it does not tell where the session started.
        event.cwd = json.path("workspace_cwd").or(event.cwd);
        event
    }

    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        if verdict.decision == Decision::Deny {
            return Answer::new(verdict, answer::block(verdict));
        }
        let mut body = if event.call().is_some() {
            let fields = json!({"additionalContext": answer::note(verdict)});
            answer::hook_specific(&payload.event_name(), fields)
        } else {
            json!({})
        };
        body["systemMessage"] = json!(answer::warnings(verdict));
        Answer::new(verdict, body)
    }

    /// In a linked work tree Codex runs the main checkout's hooks, and only if the tree has a `.codex`.
    fn worktree_remedy(&self, main: &Path, linked: &Path) -> Option<String> {
        if !worktrees::is_wired(&WIRING, main) {
            return Some(format!(
                "it reads only the main checkout's, so run `toolrail install --host codex` in {}",
                main.display()
            ));
        }
        if !linked.join(".codex").is_dir() {
            return Some("run `mkdir .codex` there".into());
        }
        None
    }

    fn obstacles(&self, site: &Site, file: &Path, entries: &[Entry]) -> Vec<String> {
        let config = user_config(site);
        let mut obstacles = Vec::new();
        if !site.is_user_file(&WIRING, file) && !is_trusted(&config, site.project) {
            obstacles.push("the project is not trusted; start Codex here and trust it".into());
        }
        if !entries
            .iter()
            .all(|entry| is_approved(&config, file, entry))
        {
            obstacles
                .push("hooks that are not approved are skipped; approve them with /hooks".into());
        }
        if config["features"]["hooks"] == false {
            obstacles.push("features.hooks is false in Codex's config.toml; remove it".into());
        }
        for key in unknown_keys(file) {
            obstacles.push(format!(
                "the key \"{key}\" makes Codex reject the file; remove it"
            ));
        }
        obstacles
    }
}

fn action(tool: &str, arguments: Arguments) -> Option<Action> {
    // The tools for subagents may come with their namespace, as in `collaborationspawn_agent`.
    match tool.strip_prefix("collaboration").unwrap_or(tool) {
        "Bash" | "exec_command" | "shell_command" => arguments.shell(None),
        "apply_patch" => arguments.patch(),
        "view_image" => arguments.read(None),
        "web_search" => Some(Action::WebSearch),
        "spawn_agent" => Some(Action::Delegate),
        "read_mcp_resource" => arguments.resource(),
        // This types into a running program, which may do anything with the keys.
        "write_stdin" if arguments.text("chars").is_some() => Some(Action::Other),
        "wait_agent"
        | "wait_for_environment"
        | "wait"
        | "write_stdin"
        | "list_agents"
        | "sleep" => Some(Action::Wait),
        "update_plan"
        | "request_user_input"
        | "tool_search"
        | "list_mcp_resources"
        | "list_mcp_resource_templates"
        | "current_time"
        | "get_context_remaining"
        | "list_agent_models"
        | "list_available_plugins_to_install"
        | "request_user_input_async"
        | "send_message_to_user_async" => Some(Action::Inert),
        _ => None,
    }
}

fn outcome(json: &Object) -> Outcome {
    let response = json.object("tool_response");
    let text = if response.has("content") {
        response.content("content")
    } else {
        json.content("tool_response")
    };
    results::outcome(text, None, response.flag("isError"))
}

/// Adds a command's exit code and directory. Without its record, how it ended is unknown.
fn complete_from_transcript(call: &mut Call, outcome: &mut Outcome, json: &Object) {
    let Action::Shell(shell) = &mut call.action else {
        return;
    };
    let record = match (json.path("transcript_path"), &call.id) {
        (Some(transcript), Some(id)) => codex_transcript::find_command(&transcript, id),
        _ => None,
    };
    let record = record.unwrap_or_default();
    outcome.exit_code = record.exit_code;
    outcome.status = match record.exit_code {
        Some(0) => Status::Succeeded,
        Some(_) => Status::Failed,
        None => Status::Unknown,
    };
    if record.dir.is_some() {
        shell.dir = record.dir;
    }
}

/// The user's `config.toml`, as JSON because a missing key is then null and not a panic.
fn user_config(site: &Site) -> Value {
    let text = site.read(&WIRING, "~/.codex/config.toml");
    let config: toml::Table = text.parse().unwrap_or_default();
    json!(config)
}

fn is_trusted(config: &Value, project: &Path) -> bool {
    config["projects"][&*project.to_string_lossy()]["trust_level"] == "trusted"
}

/// Codex keeps an approval under a key such as `/app/.codex/hooks.json:pre_tool_use:0:0`.
fn is_approved(config: &Value, file: &Path, entry: &Entry) -> bool {
    let event = entry.snake_case_event();
    let key = format!("{}:{event}:{}", file.display(), entry.position);
    let state = &config["hooks"]["state"][key];
    state["trusted_hash"].is_string() && state["enabled"] != false
}

/// The keys at the top of a hooks file that Codex does not know.
fn unknown_keys(file: &Path) -> Vec<String> {
    let Value::Object(fields) = settings::parse(&settings::read(file).unwrap_or_default()) else {
        return Vec::new();
    };
    let keys = fields.into_iter().map(|(key, _)| key);
    keys.filter(|key| !matches!(key.as_str(), "hooks" | "description"))
        .collect()
}
