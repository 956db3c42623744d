//! What a host tells us, with its dialect removed.
//!
//! Each file in `hosts/` decodes its host's payloads to an [`Event`], and nothing further on knows which host
//! it came from. Most events are about a [`Call`] of a tool, before it runs or after.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::call::{Action, Call};
use super::capabilities::Capabilities;
use super::dialect::Dialect;
use super::outcome::Outcome;
use crate::util::Platform;

/// The subcommand through which a payload arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hook {
    Pre,
    Post,
    Stop,
    Session,
}

impl Hook {
    pub const ALL: [Hook; 4] = [Hook::Pre, Hook::Post, Hook::Stop, Hook::Session];

    pub fn subcommand(self) -> &'static str {
        match self {
            Hook::Pre => "pre-tool-use",
            Hook::Post => "post-tool-use",
            Hook::Stop => "stop",
            Hook::Session => "session",
        }
    }
}

/// The installation whose hook delivered a payload. A host runs those of every installation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum HookSource {
    /// The host's settings in the project, or the only settings that the host has.
    #[default]
    Project,
    /// The settings that `install --user` writes.
    User,
    Plugin,
    /// The settings of another host, as when Copilot runs Claude Code's hooks.
    Borrowed,
}

impl HookSource {
    /// The sources that a hook's command line names, as in `--via user`.
    pub const NAMED: [(&str, HookSource); 2] =
        [("user", HookSource::User), ("plugin", HookSource::Plugin)];

    pub fn by_name(name: &str) -> Option<HookSource> {
        let (_, source) = Self::NAMED.into_iter().find(|(known, _)| *known == name)?;
        Some(source)
    }

    pub fn name(self) -> Option<&'static str> {
        let (name, _) = Self::NAMED.into_iter().find(|(_, known)| *known == self)?;
        Some(name)
    }
}

/// One thing that has happened in a session, or is about to.
#[derive(Clone, Debug)]
pub struct Event {
    pub host: &'static Capabilities,
    pub session: Session,
    /// The subagent that it concerns, or `None` for the main agent.
    pub agent: Option<Agent>,
    /// An id that changes with each of the user's prompts, where the host has one.
    pub prompt_id: Option<String>,
    /// Where the host started, which fixes the project.
    pub start_dir: Option<PathBuf>,
    /// The base of the call's relative paths.
    pub cwd: Option<PathBuf>,
    /// The user has asked the agent to plan, and to change nothing yet.
    pub plan_mode: bool,
    pub kind: EventKind,
}

impl Event {
    /// An event about which nothing else is known.
    pub fn bare(host: &'static Capabilities, kind: EventKind) -> Event {
        Event {
            host,
            session: Session::Anonymous,
            agent: None,
            prompt_id: None,
            start_dir: None,
            cwd: None,
            plan_mode: false,
            kind,
        }
    }

    /// Takes the command for PowerShell if that is what the host runs on Windows, and it is on Windows.
    pub fn with_system_shell(mut self) -> Event {
        let platform = self.cwd.as_deref().map(Platform::of_working_dir);
        if self.host.powershell_on_windows
            && platform == Some(Platform::Windows)
            && let EventKind::Before(call) | EventKind::After(call, _) = &mut self.kind
            && let Action::Shell(shell) = &mut call.action
            // A list of words goes through no shell, and we have joined it as for bash.
            && !call.input.get("command").is_some_and(|command| command.is_array())
        {
            shell.dialect = Dialect::PowerShell;
        }
        self
    }

    /// The call that is about to run or has just ended, if the event is about one.
    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            EventKind::Before(call) | EventKind::After(call, _) => Some(call),
            _ => None,
        }
    }
}

/// The session that an event belongs to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Session {
    /// The host's id for the session. A subagent has the id of the main agent's.
    Named(String),
    /// Calls without an id share one session, which expires.
    Anonymous,
    /// A subagent whose parent the host does not name. It joins the session that is delegating.
    Inherited,
}

/// A subagent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    pub id: String,
    /// The subagent's type, which may choose a profile.
    pub kind: Option<String>,
}

/// What happened.
#[derive(Clone, Debug)]
pub enum EventKind {
    /// A call is about to run, and can still be refused.
    Before(Call),
    /// A call has ended.
    After(Call, Outcome),
    /// Every call of one turn of the model has ended. The list includes those that the host rejected.
    BatchEnd(Vec<(Call, Outcome)>),
    /// The agent wants to finish, with this answer if the host shows it.
    Stop {
        answer: Option<String>,
    },
    SessionStart(Start),
    /// The user has written to the agent. `automatic` marks what the host wrote, such as a task notification.
    Prompt {
        text: String,
        automatic: bool,
    },
    /// The conversation is replaced by a summary, so the model forgets what it has read.
    Compaction,
    /// A subagent starts.
    AgentStart,
    /// A subagent ends.
    AgentStop,
    SessionEnd,
    /// An event that we have no use for, or do not know.
    Unknown,
}

/// How a session begins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    New,
    /// An earlier conversation goes on under its own id.
    Resumed,
    /// An earlier session was cleared or forked. The id is new, and the host does not name the old one.
    Successor,
}
