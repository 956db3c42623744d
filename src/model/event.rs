//! What a host tells us, with its dialect removed.

use std::path::PathBuf;
use std::time::Duration;

use super::{Capabilities, Lines};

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

#[derive(Clone, Debug)]
pub struct Event {
    pub host: &'static Capabilities,
    pub session: Session,
    /// `None` for the main agent.
    pub agent: Option<Agent>,
    /// Changes with each user prompt, where the host has such an id.
    pub prompt_id: Option<String>,
    /// Where the host started, which fixes the project.
    pub start_dir: Option<PathBuf>,
    /// The base of the call's relative paths.
    pub cwd: Option<PathBuf>,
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

    pub fn call(&self) -> Option<&Call> {
        match &self.kind {
            EventKind::Before(call) | EventKind::After(call, _) => Some(call),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Session {
    /// Subagents carry their root's id.
    Named(String),
    /// Calls without an id share one session, which expires.
    Anonymous,
    /// A subagent whose parent the host does not name. It joins the session that is delegating.
    Inherited,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Agent {
    pub id: String,
    /// The subagent's type, which may choose a profile.
    pub kind: Option<String>,
}

#[derive(Clone, Debug)]
pub enum EventKind {
    Before(Call),
    After(Call, Outcome),
    /// Every call of one model turn has ended. Lists those that the host itself rejected, too.
    BatchEnd(Vec<(Call, Outcome)>),
    /// The agent wants to finish, with this answer if the host shows it.
    Stop {
        answer: Option<String>,
    },
    /// `fresh` is false when an earlier conversation is resumed.
    SessionStart {
        fresh: bool,
    },
    /// `automatic` marks what the host itself wrote, such as a task notification.
    Prompt {
        text: String,
        automatic: bool,
    },
    Compaction,
    AgentStart,
    AgentStop,
    SessionEnd,
    Unknown,
}

pub type Input = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug)]
pub struct Call {
    /// Pairs a result with its call. Without one they are paired by content.
    pub id: Option<String>,
    /// Where there is no id: anything that is equal only when one payload reaches us through two hooks.
    pub stamp: Option<String>,
    /// The host's name for the tool, except that an MCP tool is always `mcp__server__tool`.
    pub tool: String,
    /// The arguments as the host sent them.
    pub input: Input,
    pub action: Action,
}

impl Call {
    /// What a file tool would leave in the one file that it changes, where its arguments tell.
    pub fn content_after(&self, before: &str) -> Option<String> {
        let Action::Edit(changes) = &self.action else {
            return None;
        };
        let given = |key: &str| self.input.get(key)?.as_str();
        match &changes.first().filter(|_| changes.len() == 1)?.change {
            EditKind::Whole { key } => given((*key)?).map(str::to_owned),
            EditKind::Anchored { anchors } if anchors.len() == 1 => {
                let new = ["new_string", "new_str", "newString"]
                    .into_iter()
                    .find_map(given)?;
                Some(before.replace(&anchors[0], new))
            }
            _ => None,
        }
    }
}

/// What a call asks for. Paths are as the model wrote them, so they may be relative.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Shell(Shell),
    Read {
        path: PathBuf,
        lines: Lines,
    },
    /// An edit, a write, or a patch of several files.
    Edit(Vec<FileEdit>),
    /// `shows_lines` is false when only names or counts come back; `glob` narrows the files.
    Search {
        path: Option<PathBuf>,
        glob: Option<String>,
        shows_lines: bool,
    },
    Fetch {
        url: String,
    },
    WebSearch,
    /// Sends local files off this machine.
    Upload(Vec<PathBuf>),
    /// Shows a variable of the environment, or all of them.
    ShowVariable(Option<String>),
    /// Removes the linked work tree that the agent is in, and its branch, whatever they hold.
    DiscardWorktree,
    /// A program in Python or JavaScript, run by a tool of its own.
    Code {
        source: String,
    },
    Delegate,
    /// Waits for, or fetches the output of, something already running.
    Wait,
    /// Ends the agent's turn.
    Finish,
    /// Touches nothing that we guard: thinking, a to-do list, a question to the user.
    Inert,
    Mcp {
        server: String,
    },
    Other,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shell {
    pub command: String,
    /// A directory for this call alone.
    pub dir: Option<PathBuf>,
    /// The host's background mode is on.
    pub background: bool,
    /// `None` where the tool takes no timeout.
    pub timeout: Option<Timeout>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Timeout {
    /// The argument that sets it, and what 1 means there.
    pub key: &'static str,
    pub unit: Duration,
    /// How long the host will wait: as asked, else its default. `None` is for ever.
    pub limit: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub path: PathBuf,
    pub change: EditKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EditKind {
    /// Part of the file. `anchors` are the texts that must be there; an edit by line number has none.
    Anchored {
        anchors: Vec<String>,
    },
    /// The whole file, new or not. `key` is the argument that holds the content, if one does.
    Whole {
        key: Option<&'static str>,
    },
    Delete,
    MoveTo(PathBuf),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    pub status: Status,
    pub exit_code: Option<i32>,
    /// The output or the error, without the host's wrapping.
    pub text: String,
    /// The payload leaves it out, as one typed by hand may.
    pub omitted: bool,
    /// The model was shown less than the tool produced.
    pub truncated: bool,
    /// The host has moved it to a file, and shows the model only a preview.
    pub paged: bool,
    /// The lines that a read tool says it showed.
    pub lines: Option<Lines>,
    /// The host would show the model another text if we handed one back.
    pub rewritable: bool,
    /// Where the shell now is, if the result says.
    pub shell_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Status {
    #[default]
    Succeeded,
    /// A tool's error, or a command's non-zero exit.
    Failed,
    /// It went on in the background.
    Running,
    /// It ended, and the host does not say how.
    Unknown,
    /// It never ran: a hook or the user refused it.
    Blocked,
}
