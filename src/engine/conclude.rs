//! What happens under the write lock: the rules that count run, and the verdict is given and recorded.
//!
//! Hooks of one session may run at the same time, and the lock makes their counts exact. Whatever is
//! slow has been done beforehand, and arrives here as [`Updates`].

use super::findings::Findings;
use super::inputs::Engine;
use super::prompts::Heard;
use super::record::Recorder;
use super::session_state::SessionState;
use super::settle::Changes;
use super::{answer, echo, escalation, gather, logging};
use crate::analysis::Case;
use crate::model::{Decision, EventKind, Lift, Verdict};
use crate::rules::Act;
use crate::state::{Allowance, Entry, PendingEffects};

/// What was worked out about an event before the lock was taken.
#[derive(Default)]
pub struct Updates {
    /// Before a call: what it will have read and written.
    pub pending: PendingEffects,
    /// Before a call: the change journal is watching it.
    pub is_watched: bool,
    /// After a call: what it has read and written.
    pub changes: Changes,
    /// At a prompt: what the user has asked for.
    pub prompt: Option<Heard>,
    /// At a stop: what the agent offers to do next.
    pub offer: Option<Entry>,
}

/// Gives the verdict, and brings the records, the log and `session` up to date.
pub fn under_lock(
    engine: &Engine,
    case: &Case,
    session: &mut SessionState,
    findings: &mut Findings,
    updates: Updates,
) -> Verdict {
    if let Some(verdict) = echo::verdict_already_given(engine, case, session) {
        return verdict;
    }
    if let Some(prompt) = updates.prompt {
        prompt.store(session, engine.now);
    }
    session.write_all(&updates.offer, engine.now);
    let is_judged = !session.has_nothing_to_judge(case);
    let mut waiting_notes = std::mem::take(&mut session.agent.notes);
    let cx = session
        .context(engine, case)
        .with_refusal(findings.refuses());
    if is_judged {
        gather::run_rules(engine, &cx, findings, |rule| rule.counts);
    }
    gather::apply_lift(engine, &cx, findings);
    let refusal_counts = escalation::escalate(&cx, findings);
    let verdict = if is_judged {
        let mut verdict = answer::fit(&cx, findings, &mut waiting_notes);
        // Under an override the user wants nothing refused, so the note waits on.
        if answer::needs_interruption(&cx, &waiting_notes, &verdict)
            && findings.lift.is_none()
            && !gather::is_paused(&cx)
        {
            answer::interrupt(&cx, &mut waiting_notes, &mut verdict);
        }
        verdict
    } else {
        Verdict::default()
    };

    let call_runs = verdict.decision != Decision::Deny || engine.mode.runs_denied_calls();
    session.write_all(&refusal_counts, engine.now);
    session.write_all(entries_to_remember(findings, call_runs), engine.now);
    if findings.lift == Some(Lift::Allow) {
        let used_up = Entry::remove::<Allowance>(case.fingerprint.to_string());
        session.write_all([&used_up], engine.now);
    }
    session.agent.notes = waiting_notes
        .into_iter()
        .map(|note| logging::redacted(note, case))
        .collect();

    let mut recorder = Recorder {
        engine,
        case,
        session,
        findings,
        verdict: &verdict,
    };
    match &case.event.kind {
        EventKind::Before(call) if call_runs => {
            recorder.open_call(call, updates.pending, updates.is_watched)
        }
        EventKind::Before(call) => recorder.denied_call(call),
        EventKind::After(call, outcome) => recorder.result(call, outcome, &updates.changes),
        EventKind::Stop { .. } if case.event.agent.is_none() => recorder.stop(),
        EventKind::BatchEnd(calls) => recorder.batch_end(calls),
        EventKind::Compaction => recorder.compaction(),
        _ => {}
    }
    verdict
}

/// The records that the rules want stored, whether or not their findings are lifted.
fn entries_to_remember(findings: &Findings, call_runs: bool) -> impl Iterator<Item = &Entry> {
    let acts = findings.all().flat_map(|found| &found.finding.acts);
    acts.filter_map(move |act| match act {
        Act::Remember(entry) => Some(entry),
        Act::RememberIfItRuns(entry) if call_runs => Some(entry),
        _ => None,
    })
}
