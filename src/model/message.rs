//! What the model is told: `toolrail[rule]: What happened. Next: what to do.`
//!
//! Every [`Message`] has this shape, and is cut to one line of bounded length when it is displayed.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::limits;
use crate::util::text;

const MAX_RULE_CHARS: usize = 60;
/// However long the advice is, this much of what happened is shown.
const SHORTEST_ACCOUNT_CHARS: usize = 90;

/// One refusal or note.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    /// The id of the rule that speaks.
    pub rule: String,
    /// The account of what happened.
    pub what: String,
    /// The advice: a next step that the policy allows.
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
