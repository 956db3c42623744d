//! What we tell a host, before its dialect is put on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Input, limits};
use crate::util::text;

const MAX_RULE_CHARS: usize = 60;
/// However long the advice is, this much of what happened is shown.
const SHORTEST_ACCOUNT_CHARS: usize = 90;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    #[default]
    Pass,
    Ask,
    Deny,
}

/// Already fitted to the host's capabilities: an encoder delivers all that it finds here.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub decision: Decision,
    /// A refusal's reason comes first. The others are notes.
    pub messages: Vec<Message>,
    /// The whole input with which the call should run instead.
    pub input: Option<Input>,
    /// The text that the model should see instead of the output.
    pub output: Option<String>,
    pub end_turn: bool,
    /// For the user, not the model: protection is degraded, or work is unverified.
    pub warnings: Vec<String>,
}

impl Verdict {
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

/// `toolrail[rule]: What happened. Next: what to do.`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub rule: String,
    pub what: String,
    pub next: String,
}

impl Message {
    pub fn new(
        rule: impl Into<String>,
        what: impl Into<String>,
        next: impl Into<String>,
    ) -> Message {
        Message {
            rule: rule.into(),
            what: what.into(),
            next: next.into(),
        }
    }

    /// The message with each part as it is displayed. Where both do not fit, the account gives way
    /// before the advice does.
    pub fn shortened(&self) -> Message {
        let rule = text::excerpt(&self.rule, MAX_RULE_CHARS);
        let room = limits::MESSAGE_CHARS - "toolrail[]:  Next: ".len() - rule.chars().count();
        let kept_for_account = self.what.chars().count().min(SHORTEST_ACCOUNT_CHARS);
        let next = text::excerpt(&self.next, room - kept_for_account);
        let what = text::excerpt(&self.what, room - next.chars().count());
        Message { rule, what, next }
    }

    /// Reads back a message as it is displayed.
    pub fn parse(shown: &str) -> Option<Message> {
        let (rule, rest) = shown.strip_prefix("toolrail[")?.split_once("]: ")?;
        let (what, next) = rest.split_once(" Next: ")?;
        Some(Message::new(rule, what, next))
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Message { rule, what, next } = self.shortened();
        write!(f, "toolrail[{rule}]: {what} Next: {next}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_message_keeps_its_shape_and_its_advice() {
        let shown = Message::new("a-rule", "é\u{1b}[0m".repeat(500), "do this.").to_string();
        assert_eq!(shown.chars().count(), limits::MESSAGE_CHARS);
        assert!(shown.starts_with("toolrail[a-rule]: é") && shown.ends_with("… Next: do this."));
        assert!(!shown.contains('\u{1b}'));
    }
}
