//! OpenAI's Codex CLI. It discards an answer that has one key too many.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::json;

use super::answer::{self, Answer};
use super::arguments::Arguments;
use super::json::Object;
use super::payload::{Env, Payload};
use super::settings::{self, Entry};
use super::wiring::{Format, Groups, Relocation, Site, Wiring};
use super::{Host, results, worktrees};
use crate::model::{
    Action, Capabilities, Decision, Event, EventKind, Hook, HostFolders, Outcome, Status, Verdict,
};

pub struct Codex;

static ABILITIES: Capabilities = Capabilities {
    // It takes a new input only together with "allow", which we never say.
    rewrite_input: false,
    note_before: true,
    note_after: true,
    note_after_failure: true,
    refuse_stop: true,
    reads_images: true,
    runs_hooks_at_start: true,
    folders,
    ..Capabilities::none("codex")
};

const EVENTS: &[(&str, Hook)] = &[
    ("PreToolUse", Hook::Pre),
    ("PostToolUse", Hook::Post),
    ("Stop", Hook::Stop),
    ("SessionStart", Hook::Session),
    ("UserPromptSubmit", Hook::Session),
    ("SubagentStart", Hook::Session),
    ("SubagentStop", Hook::Session),
];

static WIRING: Wiring = Wiring {
    other_files: &["~/.codex/hooks.json"],
    relocations: &[Relocation {
        variable: "CODEX_HOME",
        folder: "~/.codex",
    }],
    program: Some("codex"),
    last_step: Some("Start Codex, trust this project, and approve the hooks with /hooks."),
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
        ..HostFolders::default()
    }
}

impl Host for Codex {
    fn capabilities(&self) -> &'static Capabilities {
        &ABILITIES
    }

    fn wiring(&self) -> &'static Wiring {
        &WIRING
    }

    fn recognises(&self, json: &Object) -> bool {
        json.has("turn_id")
            || json
                .raw("transcript_path")
                .is_some_and(|path| path.contains("/rollout-"))
    }

    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action> {
        match tool.strip_prefix("collaboration").unwrap_or(tool) {
            "Bash" | "exec_command" | "shell_command" => arguments.shell(None),
            "apply_patch" => arguments.patch(),
            "view_image" => arguments.read(None),
            "web_search" => Some(Action::WebSearch),
            "spawn_agent" => Some(Action::Delegate),
            "read_mcp_resource" => arguments.resource(),
            // Keys for a program that is running, which may do anything with them.
            "write_stdin" if arguments.text(&["chars"]).is_some() => Some(Action::Other),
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

    fn decode(&self, payload: &Payload, _: Env) -> Event {
        let json = &payload.json;
        let mut kind = payload.kind(self, &payload.name(), |_| {
            let response = json.object("tool_response");
            let text = if response.has("content") {
                response.content("content")
            } else {
                json.content("tool_response")
            };
            results::outcome(text, None, response.flag("isError"))
        });
        if let EventKind::After(call, outcome) = &mut kind
            && let Action::Shell(shell) = &mut call.action
        {
            let found = json.path("transcript_path").zip(call.id.as_deref());
            let execution = found
                .and_then(|(path, id)| execution(&path, id))
                .unwrap_or_default();
            finish(outcome, execution.exit_code);
            shell.dir = execution.dir.or(shell.dir.take());
        }
        let event = payload.event(&ABILITIES, kind);
        Event {
            // A subagent's turns are its own, not the user's prompts.
            prompt_id: json.id("turn_id").filter(|_| event.agent.is_none()),
            // This is one call's `workdir`, so it does not tell where the session started.
            cwd: json.path("workspace_cwd").or_else(|| event.cwd.clone()),
            ..event
        }
    }

    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer {
        if verdict.decision == Decision::Deny {
            return Answer::new(verdict, answer::block(verdict));
        }
        let context = json!({"additionalContext": event.call().and(answer::note(verdict))});
        let specific = answer::specific(&payload.name(), context);
        Answer::new(
            verdict,
            json!({"hookSpecificOutput": specific, "systemMessage": answer::warnings(verdict)}),
        )
    }

    /// In a linked work tree Codex runs the main checkout's hooks, and only if the tree has a `.codex`.
    fn worktree_remedy(&self, main: &Path, linked: &Path) -> Option<String> {
        if !worktrees::is_wired(&WIRING, main) {
            return Some(format!(
                "it reads only the main checkout's, so run `toolrail install --host codex` in {}",
                main.display()
            ));
        }
        let has_folder = linked.join(".codex").is_dir();
        (!has_folder).then(|| "run `mkdir .codex` there".into())
    }

    fn obstacles(&self, site: &Site, file: &Path, entries: &[Entry]) -> Vec<String> {
        let config: toml::Table = site
            .read(&WIRING, "~/.codex/config.toml")
            .parse()
            .unwrap_or_default();
        let config = json!(config);
        let mut obstacles = Vec::new();
        let trusted =
            |dir: &Path| config["projects"][&*dir.to_string_lossy()]["trust_level"] == "trusted";
        if file.starts_with(site.project) && !trusted(site.project) {
            obstacles.push("the project is not trusted; start Codex here and trust it".into());
        }
        let prefix = format!("{}:", file.display());
        let states = config["hooks"]["state"].as_object().into_iter().flatten();
        let approved: Vec<&str> = states
            .filter(|(_, state)| state["trusted_hash"].is_string() && state["enabled"] != false)
            .filter_map(|(key, _)| key.strip_prefix(&prefix))
            .collect();
        let key =
            |entry: &Entry| format!("{}:{}", settings::snake_case(&entry.event), entry.position);
        if entries
            .iter()
            .any(|entry| !approved.contains(&key(entry).as_str()))
        {
            obstacles
                .push("hooks that are not approved are skipped; approve them with /hooks".into());
        }
        if config["features"]["hooks"] == false {
            obstacles.push("features.hooks is false in Codex's config.toml; remove it".into());
        }
        let document = settings::parse(&settings::read(file).unwrap_or_default());
        let keys = document
            .as_object()
            .into_iter()
            .flat_map(|fields| fields.keys());
        let unknown = keys.filter(|key| !matches!(key.as_str(), "hooks" | "description"));
        obstacles.extend(
            unknown.map(|key| format!("the key \"{key}\" makes Codex reject the file; remove it")),
        );
        obstacles
    }
}

fn finish(outcome: &mut Outcome, exit_code: Option<i32>) {
    outcome.exit_code = exit_code;
    outcome.status = match exit_code {
        Some(0) => Status::Succeeded,
        Some(_) => Status::Failed,
        None => Status::Unknown,
    };
}

/// What only the transcript says about a command.
#[derive(Default)]
struct Execution {
    exit_code: Option<i32>,
    dir: Option<PathBuf>,
}

/// The command's record holds its output, so a longer tail is tried when the short one lacks it.
fn execution(transcript: &Path, id: &str) -> Option<Execution> {
    const TAIL_BYTES: [u64; 2] = [64 << 10, 4 << 20];
    let length = transcript
        .metadata()
        .ok()
        .filter(|metadata| metadata.is_file())?
        .len();
    let mut file = File::open(transcript).ok()?;
    TAIL_BYTES.into_iter().find_map(|size| {
        let mut tail = Vec::new();
        file.seek(SeekFrom::Start(length.saturating_sub(size)))
            .ok()?;
        file.by_ref().take(size).read_to_end(&mut tail).ok()?;
        let tail = String::from_utf8_lossy(&tail);
        tail.lines()
            .rev()
            .filter(|line| line.contains(id))
            .find_map(|line| {
                let item = Object::of(line).object("payload").object("item");
                let is_ours = item.text("type")? == "CommandExecution" && item.text("id")? == id;
                is_ours.then(|| Execution {
                    exit_code: item.get("exit_code"),
                    dir: item.text("cwd").and_then(|url| file_path(&url)),
                })
            })
    })
}

/// The path in a `file://` URL.
pub fn file_path(url: &str) -> Option<PathBuf> {
    let mut pieces = url.strip_prefix("file://")?.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for piece in pieces {
        let (hex, rest) = piece.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok().map(PathBuf::from)
}
