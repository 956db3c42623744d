//! A line of the log: one decision of ours, or one command of the user's.

use serde::{Deserialize, Serialize};

use crate::model::{Cause, Lift, Message, VerdictKind};
use crate::util::Time;

/// What a line is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Call,
    /// Something said after a call.
    Result,
    Stop,
    /// The user's `allow`, `pause`, `resume`, `reset` or `undo`.
    Override,
}

impl Kind {
    pub(super) fn name(self) -> &'static str {
        match self {
            Kind::Call => "call",
            Kind::Result => "result",
            Kind::Stop => "stop",
            Kind::Override => "override",
        }
    }
}

/// One line. Whoever logs it keeps its texts short, and redacts them.
#[derive(Clone, Debug, Default)]
pub struct Line {
    /// The log assigns it.
    pub id: i64,
    pub at: Time,
    pub host: String,
    pub session: String,
    /// Empty for the main agent.
    pub agent: String,
    pub kind: Kind,
    pub tool: String,
    /// What the call is about: its command or its path, say.
    pub summary: String,
    /// Equal for the same call in the same directory.
    pub fingerprint: u64,
    /// What was answered, or would have been had it not been lifted.
    pub verdict: VerdictKind,
    /// The message that decided the verdict.
    pub message: Option<Message>,
    /// What the policy did not allow, if the rule that refused has named it.
    pub cause: Option<Cause>,
    pub lifted: Option<Lift>,
    /// For an override, the subcommand that the user ran.
    pub subcommand: Option<String>,
    /// How long the decision took.
    pub micros: i64,
    /// `None` until a result comes.
    pub failed: Option<bool>,
}

impl Line {
    /// The rule that spoke, if any did.
    pub fn rule(&self) -> Option<&str> {
        self.message.as_ref().map(|message| message.rule.as_str())
    }

    /// Whether the agent was really stopped.
    pub fn is_refusal(&self) -> bool {
        self.lifted.is_none() && self.verdict.refuses()
    }
}
