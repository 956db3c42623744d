//! What we tell a host, before its dialect is put on.
//!
//! The engine makes one [`Verdict`] of all that the rules found in an event, and the host's file in `hosts/`
//! encodes it.

use serde::{Deserialize, Serialize};

use super::call::Input;
use super::message::Message;

/// Whether a call may go ahead, from the mildest answer to the strictest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    Pass,
    Ask,
    Deny,
}

/// The answer to one event. It is already fitted to the host's capabilities, so an encoder delivers all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    /// A refusal's reason comes first. The others are notes.
    pub messages: Vec<Message>,
    /// The whole input with which the call should run instead.
    pub input: Option<Input>,
    /// The text that the model should see instead of the output.
    pub output: Option<String>,
    /// The denial also ends the agent's turn.
    pub end_turn: bool,
    /// What the user is told, and not the model: that protection is degraded, or work is unverified.
    pub warnings: Vec<String>,
}

impl Verdict {
    /// A denial for one reason.
    pub fn deny(message: Message) -> Verdict {
        Verdict {
            decision: Decision::Deny,
            messages: vec![message],
            ..Verdict::default()
        }
    }

    /// All that the model should read, a message to a line.
    pub fn text(&self) -> String {
        self.messages
            .iter()
            .map(Message::to_string)
            .collect::<Vec<_>>()
            .join("\n")
    }

    /// The strongest thing that the verdict does.
    pub fn kind(&self) -> VerdictKind {
        match self.decision {
            Decision::Deny => VerdictKind::Deny,
            Decision::Ask => VerdictKind::Ask,
            Decision::Pass if self.input.is_some() || self.output.is_some() => VerdictKind::Rewrite,
            Decision::Pass if !self.messages.is_empty() => VerdictKind::Note,
            Decision::Pass => VerdictKind::Pass,
        }
    }

    /// `pass`, `note`, `rewrite`, `ask` or `deny`.
    pub fn label(&self) -> &'static str {
        self.kind().name()
    }
}

/// A verdict in one word, as it is logged and printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum VerdictKind {
    #[default]
    Pass,
    Note,
    Rewrite,
    Ask,
    Deny,
    /// In place of `Pass`, where a rule could not tell without the disk.
    NotJudged,
}

impl VerdictKind {
    pub fn name(self) -> &'static str {
        match self {
            VerdictKind::Pass => "pass",
            VerdictKind::Note => "note",
            VerdictKind::Rewrite => "rewrite",
            VerdictKind::Ask => "ask",
            VerdictKind::Deny => "deny",
            VerdictKind::NotJudged => "not-judged",
        }
    }

    /// Whether it holds the agent up.
    pub fn refuses(self) -> bool {
        matches!(self, VerdictKind::Ask | VerdictKind::Deny)
    }
}

/// A way in which the user keeps the rules' findings from the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lift {
    /// The policy says `mode = "observe"`.
    Observe,
    /// `TOOLRAIL_SKIP` is set.
    Skip,
    /// `toolrail pause` is in force.
    Pause,
    /// `toolrail allow` lets this one call through.
    Allow,
}

impl Lift {
    pub fn name(self) -> &'static str {
        match self {
            Lift::Observe => "observe",
            Lift::Skip => "skip",
            Lift::Pause => "pause",
            Lift::Allow => "allow",
        }
    }
}
