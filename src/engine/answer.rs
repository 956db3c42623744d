//! From findings to a verdict that this host can deliver. All degrading happens here.

use super::findings::{self, Findings};
use crate::model::{Decision, EventKind, Message, Status, Verdict};
use crate::rules::{Act, Context};

const MAX_KEPT_NOTES: usize = 4;
/// A longer value does not fit in a message.
const MAX_QUOTED_VALUE: usize = 200;

/// `kept` holds the notes that could not be delivered so far.
pub fn fit(cx: &Context, findings: &Findings, kept: &mut Vec<Message>) -> Verdict {
    let host = cx.event.host;
    let mut verdict = findings::verdict_of(findings.in_force());
    apply_acts(cx, findings, &mut verdict);
    if verdict.decision == Decision::Ask && !host.ask {
        verdict.decision = Decision::Deny;
        verdict.messages[0].next =
            "ask the user. If they agree, they run `toolrail allow` and you repeat the same call.".into();
    }
    if verdict.decision == Decision::Deny && cx.is_stop() && !host.refuse_stop {
        verdict.decision = Decision::Pass;
        verdict.warnings.extend(verdict.messages.iter().map(|message| message.what.clone()));
    }
    verdict.end_turn &= host.end_turn;

    let reaches_model = match &cx.event.kind {
        _ if verdict.decision == Decision::Deny => true,
        EventKind::Before(_) => host.note_before && verdict.decision == Decision::Pass,
        EventKind::After(_, outcome) if outcome.status == Status::Blocked => false,
        EventKind::After(_, outcome) if outcome.status == Status::Failed && outcome.exit_code.is_none() => {
            host.note_after_failure
        }
        EventKind::After(..) | EventKind::BatchEnd(_) => host.note_after,
        EventKind::Prompt { .. } => host.note_on_prompt,
        _ => false,
    };
    if reaches_model {
        // A refusal says all that an earlier note of the same rule did.
        kept.retain(|note| verdict.messages.iter().all(|message| message.rule != note.rule));
        verdict.messages.append(kept);
    } else if verdict.decision == Decision::Pass {
        kept.retain(|note| !verdict.messages.contains(note));
        kept.append(&mut verdict.messages);
        kept.drain(..kept.len().saturating_sub(MAX_KEPT_NOTES));
    }
    verdict
}

fn apply_acts(cx: &Context, findings: &Findings, verdict: &mut Verdict) {
    for found in findings.in_force() {
        for act in &found.finding.acts {
            match (act, cx.before(), &found.finding.message) {
                (Act::Warn(warning), ..) => verdict.warnings.push(warning.clone()),
                _ if verdict.decision == Decision::Deny => {}
                (Act::SetArgument { key, value }, Some(call), _) if cx.event.host.rewrite_input => {
                    verdict
                        .input
                        .get_or_insert_with(|| call.input.clone())
                        .insert(key.clone(), value.clone());
                }
                (Act::SetArgument { key, value }, Some(_), Some(message)) => {
                    let corrected = Some(value.to_string()).filter(|value| value.len() <= MAX_QUOTED_VALUE);
                    let next = corrected.map_or_else(
                        || message.next.clone(),
                        |value| format!("make the same call with {key} set to {value}."),
                    );
                    *verdict = Verdict {
                        warnings: std::mem::take(&mut verdict.warnings),
                        ..Verdict::deny(Message { next, ..message.clone() })
                    };
                }
                (Act::SetOutput(text), None, _) => verdict.output = Some(text.clone()),
                _ => {}
            }
        }
    }
}
