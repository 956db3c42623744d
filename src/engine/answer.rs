//! From findings to a verdict that this host can deliver. All degrading happens here.

use super::findings::{self, Findings};
use crate::analysis::Context;
use crate::model::{Decision, EventKind, Message, Status, Verdict, limits};
use crate::policy::Level;
use crate::rules::{Act, Finding};

const MAX_KEPT_NOTES: usize = 4;
/// A longer value does not fit in a message.
const MAX_QUOTED_VALUE: usize = 200;

/// `kept` holds the notes that could not be delivered so far.
pub fn fit(cx: &Context, findings: &Findings, kept: &mut Vec<Message>) -> Verdict {
    let host = cx.host();
    let mut verdict = findings::verdict_of(findings.in_force());
    apply_acts(cx, findings, &mut verdict);
    if verdict.decision == Decision::Ask && !host.ask {
        verdict.decision = Decision::Deny;
        verdict.messages[0].next =
            "ask the user. If they agree, they run `toolrail allow` and you repeat the same call."
                .into();
    }
    if verdict.decision == Decision::Deny && cx.is_stop() && !host.refuse_stop {
        verdict.decision = Decision::Pass;
        verdict
            .warnings
            .extend(verdict.messages.iter().map(|message| message.what.clone()));
    }
    verdict.end_turn &= host.end_turn;

    let reaches_model = match &cx.event().kind {
        _ if verdict.decision == Decision::Deny => true,
        EventKind::Before(_) => host.note_before && verdict.decision == Decision::Pass,
        EventKind::After(_, outcome) if outcome.status == Status::Blocked => false,
        EventKind::After(_, outcome)
            if outcome.status == Status::Failed && outcome.exit_code.is_none() =>
        {
            host.note_after_failure
        }
        EventKind::After(..) | EventKind::BatchEnd(_) => host.note_after,
        EventKind::Prompt { .. } => host.note_on_prompt,
        _ => false,
    };
    if reaches_model {
        // A refusal says all that an earlier note of the same rule did.
        kept.retain(|note| {
            verdict
                .messages
                .iter()
                .all(|message| message.rule != note.rule)
        });
        let is_denial = verdict.decision == Decision::Deny;
        // A host may cut a denial short, so a note that does not fit waits for the next message.
        let mut room = limits::MESSAGE_CHARS.saturating_sub(verdict.text().chars().count());
        let mut fits = |note: &mut Message| {
            room.checked_sub(note.to_string().chars().count() + 1)
                .inspect(|left| room = *left)
                .is_some()
        };
        verdict
            .messages
            .extend(kept.extract_if(.., |note| !is_denial || fits(note)));
    } else if verdict.decision == Decision::Pass {
        kept.retain(|note| !verdict.messages.contains(note));
        kept.append(&mut verdict.messages);
        kept.drain(..kept.len().saturating_sub(MAX_KEPT_NOTES));
    }
    verdict
}

/// Where the host cannot rewrite a call, a rewrite becomes a denial that gives the corrected call.
pub fn fit_rewrite(cx: &Context, mut finding: Finding) -> Finding {
    let rewrite = finding.acts.iter().find_map(|act| match act {
        Act::SetArgument { key, value } if !cx.host().rewrite_input => {
            Some((key, value.to_string()))
        }
        _ => None,
    });
    let (Some((key, value)), Some(message)) = (rewrite, &mut finding.message) else {
        return finding;
    };
    if value.len() <= MAX_QUOTED_VALUE {
        message.next = format!("make the same call with {key} set to {value}.");
    }
    Finding {
        level: Level::Deny,
        acts: Vec::new(),
        ..finding
    }
    .about([cx.fingerprint().to_string()])
}

fn apply_acts(cx: &Context, findings: &Findings, verdict: &mut Verdict) {
    for (_, act) in findings.acts_in_force() {
        match (act, cx.before()) {
            (Act::Warn(warning), _) => verdict.warnings.push(warning.clone()),
            _ if verdict.decision == Decision::Deny => {}
            (Act::SetArgument { key, value }, Some(call)) => {
                verdict
                    .input
                    .get_or_insert_with(|| call.input.clone())
                    .insert(key.clone(), value.clone());
            }
            (Act::SetOutput(text), None) => verdict.output = Some(text.clone()),
            _ => {}
        }
    }
}
