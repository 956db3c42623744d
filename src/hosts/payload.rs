//! A payload on its way to a decoder, and the fields that most hosts took over from Claude Code.

use std::path::PathBuf;

use super::arguments::Arguments;
use super::json::Object;
use super::{ALL, Host};
use crate::model::{
    Action, Agent, Call, Capabilities, Event, EventKind, Hook, Input, Outcome, Session,
};

pub struct Payload<'a> {
    pub json: Object<'a>,
    /// The subcommand, or what the fields suggest. It counts only where the payload names no event.
    pub hook: Hook,
}

/// The hook's own environment.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

impl Payload<'_> {
    fn event_name(&self) -> Option<String> {
        let name = self
            .json
            .text("hook_event_name")
            .or_else(|| self.json.text("event_type"))?;
        Some(name.trim().to_owned())
    }

    /// The event's name, or the one that Claude Code would have given it.
    pub fn name(&self) -> String {
        self.event_name().unwrap_or_else(|| {
            let name = match self.hook {
                Hook::Pre => "PreToolUse",
                Hook::Post if self.json.has("tool_calls") => "PostToolBatch",
                Hook::Post if self.json.has("error") => "PostToolUseFailure",
                Hook::Post => "PostToolUse",
                Hook::Stop => "Stop",
                Hook::Session if self.json.has("prompt") => "UserPromptSubmit",
                Hook::Session if self.json.has("source") => "SessionStart",
                Hook::Session => "",
            };
            name.to_owned()
        })
    }

    /// The event of this name in Claude Code. `outcome` reads the result of a call.
    pub fn kind(
        &self,
        host: &dyn Host,
        name: &str,
        outcome: impl Fn(&Call) -> Outcome,
    ) -> EventKind {
        let json = &self.json;
        match name {
            "PreToolUse" => EventKind::Before(call(host, json)),
            "PostToolUse" | "PostToolUseFailure" => {
                let call = call(host, json);
                let outcome = outcome(&call);
                EventKind::After(call, outcome)
            }
            "Stop" => EventKind::Stop {
                answer: json.text("last_assistant_message"),
            },
            "SessionStart" => match json.text("source").as_deref() {
                Some("compact") => EventKind::Compaction,
                source => EventKind::SessionStart {
                    fresh: source != Some("resume"),
                },
            },
            "UserPromptSubmit" => prompt(json.text("prompt").or_else(|| json.text("message"))),
            "PostCompact" => EventKind::Compaction,
            "SubagentStart" => EventKind::AgentStart,
            "SubagentStop" => EventKind::AgentStop,
            "SessionEnd" => EventKind::SessionEnd,
            _ => EventKind::Unknown,
        }
    }

    /// An event with the common fields filled in.
    pub fn event(&self, host: &'static Capabilities, kind: EventKind) -> Event {
        let json = &self.json;
        Event {
            session: json
                .id("session_id")
                .map_or(Session::Anonymous, Session::Named),
            agent: json.id("agent_id").map(|id| Agent {
                id,
                kind: json.text("agent_type"),
            }),
            prompt_id: json.id("prompt_id"),
            cwd: json.path("cwd"),
            plan_mode: json.raw("permission_mode") == Some("\"plan\""),
            ..Event::bare(host, kind)
        }
    }
}

pub fn prompt(text: Option<String>) -> EventKind {
    const HOSTS_OWN: [&str; 4] = [
        "<task-notification>",
        "<hook_prompt",
        "Stop hook feedback:",
        "[Stop hook feedback]",
    ];
    let text = text.unwrap_or_default();
    let automatic = HOSTS_OWN
        .iter()
        .any(|opening| text.trim_start().starts_with(opening));
    EventKind::Prompt { text, automatic }
}

pub fn call(host: &dyn Host, json: &Object) -> Call {
    let tool = json.text("tool_name").unwrap_or_default().trim().to_owned();
    Call {
        id: json.id("tool_use_id"),
        ..named_call(host, tool, json.input("tool_input"))
    }
}

/// A tool that is not the host's own may be another host's, in a payload typed by hand.
pub fn named_call(host: &dyn Host, tool: String, input: Input) -> Call {
    let arguments = Arguments(&input);
    let action = match tool.strip_prefix("mcp__") {
        Some(rest) => Action::Mcp {
            server: rest.split("__").next().unwrap_or(rest).to_owned(),
        },
        None => host
            .action(&tool, arguments)
            .or_else(|| ALL.iter().find_map(|other| other.action(&tool, arguments)))
            .unwrap_or(Action::Other),
    };
    Call {
        id: None,
        stamp: None,
        tool,
        input,
        action,
    }
}

pub fn directory(env: Env, variable: &str) -> Option<PathBuf> {
    env(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}

pub fn capitalised(name: &str) -> String {
    let mut chars = name.chars();
    chars
        .next()
        .map(|first| first.to_ascii_uppercase())
        .into_iter()
        .chain(chars)
        .collect()
}
