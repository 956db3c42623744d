//! One call that reaches us twice, because two of the project's settings files hold our hook.
//!
//! The second arrival, the *echo*, gets the verdict of the first and is not counted. Hooks that
//! can be told apart by their command lines are sorted out earlier, in `deliveries`.

use std::time::Duration;

use super::inputs::Engine;
use super::session_state::{SessionState, id_of};
use crate::analysis::Case;
use crate::model::{Decision, EventKind, Verdict, VerdictKind};
use crate::state::{CallRecord, Line, Traits};

/// Two hooks for one call run within this time of each other.
const ECHO_TIME: Duration = Duration::from_secs(30);

/// The verdict already given, if the event is an echo.
pub fn verdict_already_given(
    engine: &Engine,
    case: &Case,
    session: &mut SessionState,
) -> Option<Verdict> {
    let state = engine.state?;
    let history = &mut session.agent.history;
    let index = first_arrival(case, history)?;
    let first = history[index];
    if first.traits.has(Traits::ECHOED) {
        // No host has three hooks of ours: someone is piping one payload by hand, and each time counts.
        history.insert(index, first);
        session.agent.calls += 1;
        return None;
    }
    let line = state.line(first.line)?;
    if engine.now.since(line.at) >= ECHO_TIME {
        return None;
    }
    // If anything has happened since a refusal, it may no longer hold.
    if line.is_refusal() && state.last_line_id() != line.id {
        return None;
    }
    history[index].traits = first.traits.with(Traits::ECHOED, true);
    Some(verdict_in(line))
}

/// The place in `history` of this very call, if it is there just once and has no result yet.
fn first_arrival(case: &Case, history: &[CallRecord]) -> Option<usize> {
    let EventKind::Before(call) = &case.event.kind else {
        return None;
    };
    let (id, key) = (id_of(call), CallRecord::key(case.fingerprint));
    if id == 0 {
        return None;
    }
    let mut arrivals = history
        .iter()
        .enumerate()
        .filter(|(_, record)| record.id == id && record.call == key);
    let (index, record) = arrivals.next()?;
    if record.result != 0 || arrivals.next().is_some() {
        return None;
    }
    Some(index)
}

/// Only a refusal is repeated. The first hook has delivered any note or rewrite.
fn verdict_in(line: Line) -> Verdict {
    if !line.is_refusal() {
        return Verdict::default();
    }
    let Some(message) = line.message else {
        return Verdict::default();
    };
    let mut verdict = Verdict::deny(message);
    if line.verdict == VerdictKind::Ask {
        verdict.decision = Decision::Ask;
    }
    verdict
}
