//! Ending the calls that an event shows to be over, and scanning at a start, a prompt and a stop.

use std::path::PathBuf;

use anyhow::Result;

use super::access::with_journal;
use super::before::{new_call, reach_of};
use crate::analysis::Case;
use crate::changes::{Caller, Ending, Journal, Milestone, News, Watch};
use crate::engine::inputs::Engine;
use crate::engine::session_state::{SessionState, id_of};
use crate::model::{Action, Call, Event, EventKind, Outcome, Status};
use crate::state::OpenCall;
use crate::workspace::Workspace;

/// What an event means to the journal.
enum Step<'e> {
    Result(&'e Call, &'e Outcome),
    /// The calls of this agent that have these ids, or all of them, will send no result.
    GiveUp(Option<Vec<u32>>),
    SessionEnd,
    Milestone(Milestone),
    /// Something in the background may have finished.
    CatchUp,
}

/// Ends the calls that this event shows to be over, and scans at a start, a prompt and a stop.
pub fn observe(engine: &Engine, case: &Case, session: &SessionState) -> News {
    let Some(step) = step_for(engine, case, session) else {
        return News::default();
    };
    let caller = session.caller();
    with_journal(engine, |journal| match step {
        Step::Result(call, outcome) => end_call(journal, engine, case, session, call, outcome),
        Step::GiveUp(ids) => journal.end(
            &caller,
            |watch| is_given_up(watch, &caller, ids.as_deref()),
            &Ending::Unconfirmed,
        ),
        Step::SessionEnd => journal.end(&caller, |_| true, &Ending::Unconfirmed),
        Step::Milestone(milestone) => journal.reach(milestone, &caller),
        Step::CatchUp => journal.end(&caller, |_| false, &Ending::Unconfirmed),
    })
}

/// Ends the watch of the call whose result has come.
fn end_call(
    mut journal: Journal,
    engine: &Engine,
    case: &Case,
    session: &SessionState,
    call: &Call,
    outcome: &Outcome,
) -> Result<News> {
    let caller = session.caller();
    let id = id_of(call);
    let at = session.open_call(case).map_or(engine.now, |open| open.at);
    let ending = match outcome.status {
        Status::Blocked => Ending::Unconfirmed,
        Status::Running => Ending::GoesOn,
        Status::Succeeded | Status::Failed | Status::Unknown => Ending::Finished,
    };
    let has_watch = journal.has_watch(|watch| watch.is_call(&caller, id, at));
    // Its watch was closed too early, on the assumption that no result would come.
    if !has_watch && ending != Ending::Unconfirmed {
        let reach = reach_of(call, case, engine.workspace);
        journal.resume(new_call(engine, case, call, reach), &caller, at);
    }
    journal.end(&caller, |watch| watch.is_call(&caller, id, at), &ending)
}

/// Whether `watch` is one of those that [`Step::GiveUp`] means.
fn is_given_up(watch: &Watch, caller: &Caller, ids: Option<&[u32]>) -> bool {
    watch.is_in_foreground()
        && watch.caller.agent == caller.agent
        && ids.is_none_or(|ids| ids.contains(&watch.id))
}

/// `None` if the event is nothing to the journal.
fn step_for<'e>(engine: &Engine, case: &Case<'e>, session: &SessionState) -> Option<Step<'e>> {
    let mut watched = session.agent.open.iter().filter(|open| open.watched);
    let is_main_agent = case.event.agent.is_none();
    match &case.event.kind {
        EventKind::After(call, outcome) if session.open_call(case).is_some_and(|it| it.watched) => {
            Some(Step::Result(call, outcome))
        }
        EventKind::After(call, _) if call.action == Action::Wait => Some(Step::CatchUp),
        EventKind::BatchEnd(calls) => {
            let ids: Vec<u32> = calls.iter().map(|(call, _)| id_of(call)).collect();
            let is_left_open = watched.any(|open| ids.contains(&open.id));
            is_left_open.then_some(Step::GiveUp(Some(ids)))
        }
        EventKind::Stop { .. } if is_main_agent => Some(Step::Milestone(Milestone::Stop)),
        EventKind::Stop { .. } | EventKind::AgentStop if watched.next().is_some() => {
            Some(Step::GiveUp(None))
        }
        EventKind::SessionStart(_) if is_main_agent => {
            Some(Step::Milestone(Milestone::SessionStart))
        }
        EventKind::Prompt { .. }
            if is_main_agent && session.progress.turn_started == engine.now =>
        {
            Some(Step::Milestone(Milestone::Prompt))
        }
        EventKind::Prompt { .. } => Some(Step::CatchUp),
        EventKind::SessionEnd => Some(Step::SessionEnd),
        _ => None,
    }
}

/// Without a post hook, the next event closes the calls before it.
pub fn assume_finished(engine: &Engine, event: &Event, session: &SessionState) -> News {
    if !session.has_calls_to_assume(event) {
        return News::default();
    }
    let open = session
        .agent
        .open
        .iter()
        .filter(|open| open.watched && !open.assumed);
    let open: Vec<&OpenCall> = open.collect();
    if open.is_empty() {
        return News::default();
    }
    let caller = session.caller();
    let ending = Ending::Assumed {
        written_by_another: written_by_another(engine.workspace, &open),
    };
    with_journal(engine, |journal| {
        journal.end(&caller, |watch| is_one_of(watch, &caller, &open), &ending)
    })
}

fn is_one_of(watch: &Watch, caller: &Caller, calls: &[&OpenCall]) -> bool {
    calls
        .iter()
        .any(|call| watch.is_call(caller, call.id, call.at))
}

/// With no result to mark an edit's end, a content that it would not have left shows that somebody else
/// has been at the file.
fn written_by_another(workspace: &Workspace, calls: &[&OpenCall]) -> Vec<PathBuf> {
    let writes = calls.iter().flat_map(|open| &open.pending.writes);
    let surprises = writes.filter(|write| {
        let content = workspace.content(&write.path).filter(|it| it.is_complete());
        write
            .foreseen
            .zip(content)
            .is_some_and(|(foreseen, it)| ![foreseen.before, foreseen.after].contains(&it.hash()))
    });
    surprises.map(|write| write.path.clone()).collect()
}
