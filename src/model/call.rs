//! One use of a tool by an agent.
//!
//! Hosts name their tools and arguments differently. A [`Call`] keeps both as they were sent, and adds an
//! [`Action`], which says the same thing in the same way for every host.

use std::borrow::Cow;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::dialect::{Dialect, PosixShell};
use super::text_change::TextChange;
use super::text_step::Lines;
use crate::util::secrets;

/// The names that hosts give to the argument with an edit's new text.
const NEW_TEXT_KEYS: &[&str] = &["new_string", "new_str", "newString"];

/// How many arguments a summary shows, and how much of a text among them.
const SUMMARY_ARGUMENTS: usize = 8;
const SUMMARY_ARGUMENT_CHARS: usize = 1000;

/// A tool's arguments, by name.
pub type Input = serde_json::Map<String, Value>;

/// A tool, and what it is asked to do.
#[derive(Clone, Debug)]
pub struct Call {
    /// The host's id, which pairs a result with its call. Without one they are paired by content.
    pub id: Option<String>,
    /// For a call without an id, a text that is equal only when one payload reaches us through two hooks.
    pub stamp: Option<String>,
    /// The host's name for the tool, except that an MCP tool is always `mcp__server__tool`.
    pub tool: String,
    /// The arguments as the host sent them.
    pub input: Input,
    pub action: Action,
}

impl Call {
    /// What a file tool would leave in the one file that it changes, where its arguments tell.
    pub fn content_after(&self, before: &str) -> Option<Cow<'_, str>> {
        let Action::Edit(edits) = &self.action else {
            return None;
        };
        let [edit] = edits.as_slice() else {
            return None;
        };
        match &edit.change {
            EditKind::Whole { key: Some(key) } => self.text_argument(key).map(Cow::Borrowed),
            EditKind::Anchored { anchors } if anchors.len() == 1 => {
                let new = NEW_TEXT_KEYS
                    .iter()
                    .find_map(|key| self.text_argument(key))?;
                Some(before.replace(&anchors[0], new).into())
            }
            _ => None,
        }
    }

    /// The argument `key`, if it is a string.
    pub fn text_argument(&self, key: &str) -> Option<&str> {
        self.input.get(key)?.as_str()
    }

    /// Whether the argument `key` is given as `true`.
    pub fn has_flag(&self, key: &str) -> bool {
        self.input.get(key) == Some(&Value::Bool(true))
    }

    /// What the call is about, for people: its command, its paths, its address or else its arguments.
    pub fn summary(&self) -> String {
        match &self.action {
            Action::Shell(shell) => shell.command.clone(),
            Action::Read { path, .. } => path.display().to_string(),
            Action::Edit(edits) => {
                let paths = edits.iter().map(|edit| edit.path.to_string_lossy());
                paths.collect::<Vec<_>>().join(" ")
            }
            Action::Fetch { url } => url.clone(),
            _ => self.summary_of_arguments(),
        }
    }

    fn summary_of_arguments(&self) -> String {
        let mut shown = Vec::new();
        for (key, value) in self.input.iter().take(SUMMARY_ARGUMENTS) {
            shown.push(format!("{key}={}", self.summary_of_value(key, value)));
        }
        shown.join(" ")
    }

    /// A secret is masked here, while it is still known where the value ends.
    fn summary_of_value(&self, key: &str, value: &Value) -> String {
        let is_stored_secret = key == "value" && self.tool.to_ascii_lowercase().contains("secret");
        if is_stored_secret || secrets::is_secret_name(key) {
            return secrets::MASK.to_owned();
        }
        match value {
            Value::String(text) => text.chars().take(SUMMARY_ARGUMENT_CHARS).collect(),
            other => other.to_string(),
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
    /// Looks through files, which `glob` may narrow. `shows_lines` is false when only names or counts come back.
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
    /// Hands a task to a subagent.
    Delegate,
    /// Waits for, or fetches the output of, something already running.
    Wait,
    /// Ends the agent's turn.
    Finish,
    /// Touches nothing that we guard: thinking, a to-do list, a question to the user.
    Inert,
    /// A tool of an MCP server.
    Mcp {
        server: String,
    },
    /// A tool that we do not know.
    Other,
}

/// A command for a shell, and how the host will run it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Shell {
    pub command: String,
    pub dialect: Dialect,
    pub posix_shell: PosixShell,
    /// A directory for this call alone.
    pub dir: Option<PathBuf>,
    /// The host's background mode is on.
    pub background: bool,
    /// `None` where the tool takes no timeout.
    pub timeout: Option<Timeout>,
}

/// How long a host waits for a command, and how a call can change that.
#[derive(Clone, Debug, PartialEq)]
pub struct Timeout {
    /// The argument that sets it.
    pub key: &'static str,
    /// What 1 means in that argument.
    pub unit: Duration,
    /// How long the host will wait: as asked, else its default. `None` is for ever.
    pub limit: Option<Duration>,
}

/// What a file tool is asked to do to one file.
#[derive(Clone, Debug, PartialEq)]
pub struct FileEdit {
    pub path: PathBuf,
    pub change: EditKind,
    /// What it does to the file's text. It is empty unless the arguments show that.
    pub text: Vec<TextChange>,
}

/// How a file tool edits a file.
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
