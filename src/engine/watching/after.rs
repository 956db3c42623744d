//! Ending the calls that an event shows to be over, and scanning at a start, a prompt and a stop.

use std::path::PathBuf;

use super::access::with_journal;
use super::before::{new_call, reach_of};
use crate::analysis::Case;
use crate::changes::{Ending, Milestone, News, Watch};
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
    with_journal(engine, |mut journal| match step {
        Step::Result(call, outcome) => {
            let at = session.open_call(case).map_or(engine.now, |open| open.at);
            let is_this_call = |watch: &Watch| watch.is_call(&caller, id_of(call), at);
            let ending = match outcome.status {
                Status::Blocked => Ending::Unconfirmed,
                Status::Running => Ending::GoesOn,
                Status::Succeeded | Status::Failed | Status::Unknown => Ending::Finished,
            };
            // Its watch was closed too early, on the assumption that no result would come.
            if !journal.has_watch(is_this_call) && ending != Ending::Unconfirmed {
                let reach = reach_of(call, case, engine.workspace);
                journal.resume(new_call(engine, case, call, reach), &caller, at);
            }
            journal.end(&caller, is_this_call, &ending)
        }
        Step::GiveUp(ids) => {
            let is_over = |watch: &Watch| {
                watch.is_in_foreground()
                    && watch.caller.agent == caller.agent
                    && ids.as_ref().is_none_or(|ids| ids.contains(&watch.id))
            };
            journal.end(&caller, is_over, &Ending::Unconfirmed)
        }
        Step::SessionEnd => journal.end(&caller, |_| true, &Ending::Unconfirmed),
        Step::Milestone(milestone) => journal.reach(milestone, &caller),
        Step::CatchUp => journal.end(&caller, |_| false, &Ending::Unconfirmed),
    })
}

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
    let is_over = |watch: &Watch| {
        open.iter()
            .any(|open| watch.is_call(&caller, open.id, open.at))
    };
    with_journal(engine, |journal| journal.end(&caller, is_over, &ending))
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
