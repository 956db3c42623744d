//! Reading the log lines of format 1, which kept a message only as it was displayed.
//!
//! This is the one place that takes our own wording apart. The wordings here are those of the
//! releases that wrote format 1, so they stay as they are when a rule's message changes.

use crate::model::{Cause, CauseKind, Message};

/// The words around the refused thing in a rule's message.
struct Wording {
    rule: &'static str,
    before: &'static str,
    after: &'static str,
    kind: CauseKind,
}

const fn wording(
    rule: &'static str,
    before: &'static str,
    after: &'static str,
    kind: CauseKind,
) -> Wording {
    Wording {
        rule,
        before,
        after,
        kind,
    }
}

/// The first that fits counts.
#[rustfmt::skip]
const WORDINGS: &[Wording] = &[
    wording("budget", "The budget of ", " calls ", CauseKind::CallBudget),
    wording("command-scope", "does not allow `", "`.", CauseKind::DeniedCommand),
    wording("command-scope", "`", "` is not among", CauseKind::UnlistedCommand),
    wording("env-scope", "the variable ", ", which", CauseKind::UnlistedVariable),
    wording("file-scope", "policy protects (", ").", CauseKind::DeniedWrite),
    wording("file-scope", "keeps closed (", ").", CauseKind::DeniedRead),
    wording("file-scope", "would change ", ", which the policy does not", CauseKind::UnlistedWrite),
    wording("file-scope", "would read ", ", which the policy does not", CauseKind::UnlistedRead),
    wording("network-scope", "would reach ", ", which", CauseKind::Host),
    wording("protected-branch", "protected branch ", ".", CauseKind::ProtectedBranch),
    wording("secret-file", "would show ", ", which holds", CauseKind::SecretFile),
    wording("secret-file", "would upload ", ", which holds", CauseKind::SecretFile),
    wording("secret-file", "", " holds secrets, so", CauseKind::SecretFile),
    wording("tool-scope", "the tool ", ".", CauseKind::Tool),
];

/// Reads back `toolrail[rule]: What happened. Next: what to do.`
pub fn message(rule: String, shown: &str) -> Message {
    let text = shown.split_once("]: ").map_or(shown, |(_, text)| text);
    let (what, next) = text.split_once(" Next: ").unwrap_or((text, ""));
    Message::new(rule, what, next)
}

/// The refused thing that a message names.
pub fn cause(message: &Message) -> Option<Cause> {
    let mut wordings = WORDINGS
        .iter()
        .filter(|wording| wording.rule == message.rule);
    wordings.find_map(|wording| {
        let (_, rest) = message.what.split_once(wording.before)?;
        let (name, _) = rest.rsplit_once(wording.after)?;
        Some(Cause {
            kind: wording.kind,
            name: name.to_owned(),
        })
    })
}

/// The subcommand of an override, with which its summary starts.
pub fn subcommand(summary: &str) -> Option<String> {
    summary.split(' ').next().map(str::to_owned)
}
