//! The two ways to settle a call, with a result or without, and the steps that they share.

use std::borrow::Cow;
use std::path::PathBuf;

use super::settlement::{Changes, FinishedCall, Settlement};
use super::{checks, reads, writes};
use crate::analysis::{Context, test_runs};
use crate::engine::inputs::Engine;
use crate::engine::predict;
use crate::engine::session_state::SessionState;
use crate::model::{Action, Outcome, Status};
use crate::state::{Entry, OpenCall, Seen};

/// This many assumed calls stay open, in case a first result is on its way after all.
const MAX_ASSUMED_CALLS: usize = 8;

/// Settles a call whose result has come. `open` is `None` if the call never reached the pre hook,
/// and `is_cut` says that we have cut its output.
pub fn with_result(
    cx: &Context,
    open: Option<&OpenCall>,
    outcome: &Outcome,
    is_cut: bool,
) -> Changes {
    let Some(memory) = cx.session().memory else {
        return Changes::default();
    };
    if outcome.status == Status::Blocked {
        return Changes::default();
    }
    let mut changes = settle(&FinishedCall {
        workspace: cx.workspace(),
        memory,
        compactions: cx.session().agent.compactions,
        now: cx.now(),
        open: &as_it_ran(cx, open),
        outcome: Some(outcome),
        result: Some(cx),
        is_cut,
    });
    changes.entries.extend(test_runs::to_remember(cx));
    changes
}

/// Settles the open calls as if they had succeeded. The write lock must be held.
pub fn assume_success(engine: &Engine, session: &mut SessionState) {
    let Some(memory) = session.memory.clone() else {
        return;
    };
    let mut open_calls = std::mem::take(&mut session.agent.open);
    for open in &mut open_calls {
        if open.assumed || open.asked {
            continue;
        }
        let changes = settle(&FinishedCall {
            workspace: engine.workspace,
            memory: &memory,
            compactions: session.agent.compactions,
            now: engine.now,
            open,
            outcome: None,
            result: None,
            is_cut: false,
        });
        memory
            .state
            .log_result(open.line, None, changes.window.as_ref());
        changes.apply(session, engine.now);
        open.assumed = true;
    }
    open_calls.drain(..open_calls.len().saturating_sub(MAX_ASSUMED_CALLS));
    session.agent.open = open_calls;
}

/// The call's prediction, made now if there is none, and corrected if the result shows it wrong.
fn as_it_ran<'o>(cx: &Context, open: Option<&'o OpenCall>) -> Cow<'o, OpenCall> {
    let Some(open) = open else {
        return Cow::Owned(OpenCall {
            at: cx.now(),
            cwd: cx.cwd().to_owned(),
            pending: predict::pending_effects(cx),
            ..OpenCall::default()
        });
    };
    if !ran_elsewhere(cx, open) {
        return Cow::Borrowed(open);
    }
    // A host may tell where a command ran only with its result, and then other files were shown.
    let predicted = predict::pending_effects(cx);
    let mut corrected = open.clone();
    corrected.pending.reads = predicted.reads;
    corrected.pending.searched = predicted.searched;
    Cow::Owned(corrected)
}

fn ran_elsewhere(cx: &Context, open: &OpenCall) -> bool {
    let Some(Action::Shell(shell)) = cx.call().map(|call| &call.action) else {
        return false;
    };
    shell.dir.as_ref().is_some_and(|dir| *dir != open.cwd)
}

fn settle(call: &FinishedCall) -> Changes {
    let pending = call.pending();
    let mut settlement = Settlement::default();
    // A failed file tool did nothing; a failed command may have done any part.
    if call.status() != Status::Failed || pending.through_shell {
        writes::settle(call, &mut settlement);
        reads::settle(call, &mut settlement);
    } else if call.open.assumed {
        // It was wrongly taken to have shown these files.
        for read in &pending.reads {
            let unseen = Entry::remove::<Seen>(read.path.to_string_lossy());
            settlement.changes.entries.push(unseen);
        }
    }
    checks::settle(call, &mut settlement);
    if pending.may_write {
        settlement.widen_window(call, call.open.at, call.now);
    }
    settlement.changes.shell_dir = shell_dir(call);
    settlement.finish()
}

/// Where the shell is now: as the host reports it, or else as predicted.
fn shell_dir(call: &FinishedCall) -> Option<PathBuf> {
    if let Some(reported) = call.outcome.and_then(|outcome| outcome.shell_dir.clone()) {
        return Some(reported);
    }
    let predicted = call.pending().end_dir.clone();
    predicted.filter(|dir| !call.workspace.is_present() || dir.is_dir())
}
