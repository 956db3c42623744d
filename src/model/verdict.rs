//! What we tell a host, before its dialect is put on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Input, limits};
use crate::util::text;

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

    /// `pass`, `note`, `rewrite`, `ask` or `deny`.
    pub fn label(&self) -> &'static str {
        match self.decision {
            Decision::Deny => "deny",
            Decision::Ask => "ask",
            Decision::Pass if self.input.is_some() || self.output.is_some() => "rewrite",
            Decision::Pass if !self.messages.is_empty() => "note",
            Decision::Pass => "pass",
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

    /// Reads back a message as it is displayed.
    pub fn parse(shown: &str) -> Option<Message> {
        let (rule, rest) = shown.strip_prefix("toolrail[")?.split_once("]: ")?;
        let (what, next) = rest.split_once(" Next: ")?;
        Some(Message::new(rule, what, next))
    }
}

impl fmt::Display for Message {
    /// Where both parts do not fit, the account gives way before the advice does.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHORTEST_ACCOUNT: usize = 90;
        let head = format!("toolrail[{}]: ", text::excerpt(&self.rule, 60));
        let room = limits::MESSAGE_CHARS - head.chars().count() - " Next: ".len();
        let next = text::excerpt(
            &self.next,
            room - self.what.chars().count().min(SHORTEST_ACCOUNT),
        );
        let what = text::excerpt(&self.what, room - next.chars().count());
        write!(f, "{head}{what} Next: {next}")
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
