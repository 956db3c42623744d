//! From findings to a verdict that this host can deliver.
//!
//! Hosts differ in what a hook may do, and whatever one lacks is made up for here. A question may
//! become a denial, a rewrite may become advice, and a note may wait for a later event. A note
//! that cannot wait becomes a denial of whatever the agent does next.

use super::findings::{self, Findings};
use crate::analysis::Context;
use crate::model::{Decision, EventKind, Message, Status, Verdict, limits};
use crate::policy::Level;
use crate::rules::{Act, Finding};

const MAX_WAITING_NOTES: usize = 4;
/// These rules' notes tell of damage and of the undo for it, which gets harder the longer the agent works on.
const URGENT_RULES: &[&str] = &["lost-work", "self-protection"];
/// A longer value does not fit in a message.
const MAX_QUOTED_VALUE: usize = 200;

/// Makes the verdict. `waiting` holds the notes that could not be delivered so far: they are taken
/// from it if they can go now, and new ones are added to it if they cannot.
pub fn fit(cx: &Context, findings: &Findings, waiting: &mut Vec<Message>) -> Verdict {
    let mut verdict = findings::verdict_of(findings.in_force());
    apply_acts(cx, findings, &mut verdict);
    fit_decision(cx, &mut verdict);
    if reaches_model(cx, verdict.decision) {
        deliver_notes(waiting, &mut verdict);
    } else if verdict.decision == Decision::Pass {
        hold_back_notes(waiting, &mut verdict);
    }
    verdict
}

/// Whether an urgent note in `waiting` calls for the denial of this call or stop. In a host that takes
/// no note around a call, nothing else reaches the model before the user's next prompt.
pub fn needs_interruption(cx: &Context, waiting: &[Message], verdict: &Verdict) -> bool {
    let host = cx.host();
    let takes_notes = host.note_before || host.note_after;
    let can_refuse = cx.is_before_call() || cx.is_stop() && host.refuse_stop;
    !takes_notes
        && can_refuse
        && verdict.decision == Decision::Pass
        && waiting.iter().any(is_urgent)
}

/// Turns the verdict into a denial whose reason is the oldest urgent note. That note waits no longer.
pub fn interrupt(cx: &Context, waiting: &mut Vec<Message>, verdict: &mut Verdict) {
    let Some(place) = waiting.iter().position(is_urgent) else {
        return;
    };
    let mut note = waiting.remove(place);
    if cx.is_before_call() {
        note.next += " This call was not run, only so that you hear of it; you may repeat it.";
    }
    verdict.decision = Decision::Deny;
    verdict.input = None;
    verdict.messages = vec![note];
    deliver_notes(waiting, verdict);
}

fn is_urgent(note: &Message) -> bool {
    URGENT_RULES.contains(&note.rule.as_str())
}

/// Where the host cannot rewrite a call, a rewrite becomes a denial that gives the corrected call.
pub fn fit_rewrite(cx: &Context, mut finding: Finding) -> Finding {
    if cx.host().rewrite_input {
        return finding;
    }
    let rewrite = finding.acts.iter().find_map(|act| match act {
        Act::SetArgument { key, value } => Some((key, value.to_string())),
        _ => None,
    });
    let (Some((key, value)), Some(message)) = (rewrite, &mut finding.message) else {
        return finding;
    };
    if value.len() <= MAX_QUOTED_VALUE {
        message.next = format!("make the same call with {key} set to {value}.");
    }
    finding.level = Level::Deny;
    finding.acts.clear();
    finding.about([cx.fingerprint().to_string()])
}

/// Puts warnings, and rewritten input or output, into the verdict.
fn apply_acts(cx: &Context, findings: &Findings, verdict: &mut Verdict) {
    let goes_ahead = verdict.decision != Decision::Deny;
    for (_, act) in findings.acts_in_force() {
        match (act, cx.before()) {
            (Act::Warn(warning), _) => verdict.warnings.push(warning.clone()),
            (Act::SetArgument { key, value }, Some(call)) if goes_ahead => {
                let input = verdict.input.get_or_insert_with(|| call.input.clone());
                input.insert(key.clone(), value.clone());
            }
            (Act::SetOutput(text), None) if goes_ahead => verdict.output = Some(text.clone()),
            _ => {}
        }
    }
}

fn fit_decision(cx: &Context, verdict: &mut Verdict) {
    let host = cx.host();
    if verdict.decision == Decision::Ask && !host.ask {
        verdict.decision = Decision::Deny;
        verdict.messages[0].next =
            "ask the user. If they agree, they run `toolrail allow` and you repeat the same call."
                .into();
    }
    if verdict.decision == Decision::Deny && cx.is_stop() && !host.refuse_stop {
        verdict.decision = Decision::Pass;
        let reasons = verdict.messages.iter().map(|message| message.what.clone());
        verdict.warnings.extend(reasons);
    }
    verdict.end_turn &= host.end_turn;
}

/// Whether the host shows the model what we say about this event.
fn reaches_model(cx: &Context, decision: Decision) -> bool {
    if decision == Decision::Deny {
        return true;
    }
    let host = cx.host();
    match &cx.event().kind {
        EventKind::Before(_) => host.note_before && decision == Decision::Pass,
        EventKind::After(_, outcome) => match outcome.status {
            Status::Blocked => false,
            Status::Failed if outcome.exit_code.is_none() => host.note_after_failure,
            _ => host.note_after,
        },
        EventKind::BatchEnd(_) => host.note_after,
        EventKind::Prompt { .. } => host.note_on_prompt,
        _ => false,
    }
}

fn deliver_notes(waiting: &mut Vec<Message>, verdict: &mut Verdict) {
    waiting.retain(|note| !verdict.messages.iter().any(|new| replaces(new, note)));
    if verdict.decision != Decision::Deny {
        verdict.messages.append(waiting);
        return;
    }
    // A host may cut a denial short, so a note that does not fit waits for the next message.
    let mut room = limits::MESSAGE_CHARS.saturating_sub(verdict.text().chars().count());
    for note in std::mem::take(waiting) {
        let chars_with_newline = note.to_string().chars().count() + 1;
        if chars_with_newline <= room {
            room -= chars_with_newline;
            verdict.messages.push(note);
        } else {
            waiting.push(note);
        }
    }
}

/// A new message says all that an earlier note of the same rule did, unless that names an undo of its own.
fn replaces(new: &Message, earlier: &Message) -> bool {
    new == earlier || new.rule == earlier.rule && !is_urgent(earlier)
}

fn hold_back_notes(waiting: &mut Vec<Message>, verdict: &mut Verdict) {
    waiting.retain(|note| !verdict.messages.contains(note));
    waiting.append(&mut verdict.messages);
    while waiting.len() > MAX_WAITING_NOTES {
        let oldest_ordinary = waiting.iter().position(|note| !is_urgent(note));
        waiting.remove(oldest_ordinary.unwrap_or(0));
    }
}
