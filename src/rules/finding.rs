//! What a rule has to say, and what it wants done.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Context;
use crate::model::Message;
use crate::policy::Level;
use crate::state::{Entry, Record};
use crate::workspace::{Keep, pdf};

#[derive(Clone, Debug)]
pub struct Finding {
    pub level: Level,
    /// The engine fills in the rule's id, unless it is given. `None` if there are only acts.
    pub message: Option<Message>,
    /// What is refused, however it is worded: paths, say. Without any, the message stands for it.
    pub subjects: Vec<String>,
    /// No mode, skip, pause or allowance lifts it.
    pub locked: bool,
    pub ends_turn: bool,
    pub acts: Vec<Act>,
}

/// Carried out by the engine. Unless it says otherwise, only if the call goes ahead.
#[derive(Clone, Debug)]
pub enum Act {
    Snapshot(Vec<Keep>),
    /// Whatever the verdict.
    Remember(Entry),
    RememberIfItRuns(Entry),
    SetArgument {
        key: String,
        value: serde_json::Value,
    },
    SetOutput(String),
    /// Cuts the output to its head and tail, and keeps all of it in `whole`.
    Cut {
        whole: PathBuf,
    },
    /// Converts a PDF, unless another rule refuses the call. What came of it replaces the message.
    Convert {
        pdf: PathBuf,
        tell: Teller,
    },
    Wait(Duration),
    /// Tells the user, not the model. Whatever the verdict.
    Warn(String),
}

/// Words a conversion's result as what happened and what to do next.
type Teller = fn(&Context, &Path, Result<PathBuf, pdf::Failure>) -> (String, String);

impl Act {
    /// Whether the agent would notice it.
    pub fn is_felt(&self) -> bool {
        matches!(
            self,
            Act::SetArgument { .. } | Act::SetOutput(_) | Act::Wait(_)
        )
    }
}

impl Finding {
    /// `what` and `next` are whole sentences; `next` follows "Next:", so it starts in lower case.
    pub fn new(level: Level, what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding {
            level,
            message: Some(Message::new("", what, next)),
            ..Finding::silent()
        }
    }

    pub fn deny(what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding::new(Level::Deny, what, next)
    }

    pub fn ask(what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding::new(Level::Ask, what, next)
    }

    pub fn note(what: impl Into<String>, next: impl Into<String>) -> Finding {
        Finding::new(Level::Note, what, next)
    }

    pub fn silent() -> Finding {
        Finding {
            level: Level::Note,
            message: None,
            subjects: Vec::new(),
            locked: false,
            ends_turn: false,
            acts: Vec::new(),
        }
    }

    #[must_use]
    pub fn about(mut self, subjects: impl IntoIterator<Item = String>) -> Finding {
        self.subjects.extend(subjects);
        self
    }

    #[must_use]
    pub fn with(mut self, act: Act) -> Finding {
        self.acts.push(act);
        self
    }

    #[must_use]
    pub fn remember<R: Record>(self, key: impl Into<String>, record: &R) -> Finding {
        self.with(Act::Remember(Entry::put(key, record)))
    }

    pub fn refuses(&self) -> bool {
        matches!(self.level, Level::Ask | Level::Deny)
    }
}
