//! The JSON that a host sends to a hook, and the fields that most hosts took over from Claude Code.
//!
//! A host's `decode` handles the events that are peculiar to it, and leaves the others to
//! [`Payload::common_kind`]. It then takes [`Payload::event`] and corrects the fields that differ.

use std::path::PathBuf;

use super::json::Object;
use super::tools::Tools;
use crate::model::{Agent, Call, Capabilities, Event, EventKind, Hook, Outcome, Session, Start};

/// How the prompts begin that a host writes by itself.
const AUTOMATIC_PROMPTS: &[&str] = &[
    "<task-notification>",
    "<system_notification>",
    "<hook_prompt",
    "Stop hook feedback:",
    "[Stop hook feedback]",
];

/// Looks up a variable in the hook's own environment.
pub type Env<'a> = &'a dyn Fn(&str) -> Option<String>;

/// A parsed payload on its way to a host's decoder.
pub struct Payload<'a> {
    pub json: Object<'a>,
    /// The subcommand, or what the fields suggest. It counts only where the payload names no event.
    pub hook: Hook,
    /// The tools of the host that sent it.
    pub tools: Tools,
}

impl Payload<'_> {
    /// The event's name. If the payload has none, this is the one that Claude Code would have used.
    pub fn event_name(&self) -> String {
        let json = &self.json;
        let given = json
            .text("hook_event_name")
            .or_else(|| json.text("event_type"));
        match given {
            Some(name) => name.trim().to_owned(),
            None => self.implied_event_name().to_owned(),
        }
    }

    /// The event's name with a capital first letter, for a host that writes `preToolUse`.
    pub fn capitalised_event_name(&self) -> String {
        let mut name = self.event_name();
        if let Some(first) = name.get_mut(..1) {
            first.make_ascii_uppercase();
        }
        name
    }

    fn implied_event_name(&self) -> &'static str {
        match self.hook {
            Hook::Pre => "PreToolUse",
            Hook::Post if self.json.has("tool_calls") => "PostToolBatch",
            Hook::Post if self.json.has("error") => "PostToolUseFailure",
            Hook::Post => "PostToolUse",
            Hook::Stop => "Stop",
            Hook::Session if self.json.has("prompt") => "UserPromptSubmit",
            Hook::Session if self.json.has("source") => "SessionStart",
            Hook::Session => "",
        }
    }

    /// The call that the payload is about.
    pub fn call(&self) -> Call {
        self.tools.call_in(&self.json)
    }

    /// Decodes the event that has this `name` in Claude Code.
    ///
    /// No two hosts report a result alike, so the caller supplies `read_outcome` for that.
    pub fn common_kind(
        &self,
        name: &str,
        read_outcome: impl FnOnce(&Call) -> Outcome,
    ) -> EventKind {
        let json = &self.json;
        match name {
            "PreToolUse" => EventKind::Before(self.call()),
            "PostToolUse" | "PostToolUseFailure" => after(self.call(), read_outcome),
            "Stop" => EventKind::Stop {
                answer: json.get("last_assistant_message"),
            },
            "SessionStart" => match json.text("source").as_deref() {
                Some("compact") => EventKind::Compaction,
                Some("resume") => EventKind::SessionStart(Start::Resumed),
                Some("clear" | "fork") => EventKind::SessionStart(Start::Successor),
                _ => EventKind::SessionStart(Start::New),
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
        let session_id = json.id("session_id");
        Event {
            session: session_id.map_or(Session::Anonymous, Session::Named),
            agent: json.id("agent_id").map(|id| Agent {
                id,
                kind: json.text("agent_type"),
            }),
            prompt_id: json.id("prompt_id"),
            cwd: json.path("cwd"),
            plan_mode: json.field_is("permission_mode", "plan"),
            ..Event::bare(host, kind)
        }
    }
}

/// The event for a call that has ended. How a result is read depends on what the call was.
pub fn after(call: Call, read_outcome: impl FnOnce(&Call) -> Outcome) -> EventKind {
    let outcome = read_outcome(&call);
    EventKind::After(call, outcome)
}

/// The event for a prompt, which is marked as automatic if the host wrote it and not the user.
pub fn prompt(text: Option<String>) -> EventKind {
    let text = text.unwrap_or_default();
    let automatic = AUTOMATIC_PROMPTS
        .iter()
        .any(|opening| text.trim_start().starts_with(opening));
    EventKind::Prompt { text, automatic }
}

/// The directory that a variable names, unless it is unset or empty.
pub fn directory_in(env: Env, variable: &str) -> Option<PathBuf> {
    env(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
