//! What a call turned out to change although nothing foretold it.
//!
//! The rules about files could not judge such a change beforehand, so they look at it afterwards. It is
//! too late to refuse, but a note can say what happened and name the way back.

use std::path::PathBuf;

use super::context::Context;
use crate::changes::{self, Change, Phase, Report, Version};

/// Unforeseen changes of one call that a rule objects to.
pub struct Overstep {
    pub files: Vec<PathBuf>,
    /// The id that `toolrail undo` takes.
    snapshot: u64,
    /// The call lost work too, and a plain undo of it would leave some of these files as they are.
    needs_force: bool,
}

impl Overstep {
    /// The command that takes the call back, as a message quotes it.
    pub fn undo_command(&self) -> String {
        let force = if self.needs_force { " --force" } else { "" };
        format!("`toolrail undo {}{force}`", self.snapshot)
    }

    /// The start of a next step. Only the user may force an undo.
    pub fn way_back(&self) -> String {
        let undo = self.undo_command();
        if self.needs_force {
            format!("ask the user to run {undo} to take that command back")
        } else {
            format!("take that command back with {undo}")
        }
    }
}

/// The first call that has just ended and made an unforeseen change for which `is_forbidden` holds.
pub fn overstep(cx: &Context, is_forbidden: impl Fn(&Change) -> bool) -> Option<Overstep> {
    cx.reports().iter().find_map(|report| {
        let forbidden: Vec<&Change> = unforeseen(report).filter(|it| is_forbidden(it)).collect();
        if forbidden.is_empty() {
            return None;
        }
        Some(Overstep {
            files: forbidden.iter().map(|it| it.path.clone()).collect(),
            snapshot: report.snapshot.id,
            needs_force: report.snapshot.has_loss()
                && forbidden.iter().any(|it| is_spared_by_a_rescue(it)),
        })
    })
}

/// The undo of a loss leaves what the call merely edited or created, since the user may have written it.
fn is_spared_by_a_rescue(change: &Change) -> bool {
    !change.lost && change.after.as_ref().is_some_and(Version::has_content)
}

/// Files that only follow `HEAD` are git's doing, and tests write to their database whenever they run.
fn unforeseen(report: &Report) -> impl Iterator<Item = &Change> {
    let has_run = matches!(report.phase, Phase::Running | Phase::Unscanned);
    report.snapshot.changes.iter().filter(move |change| {
        has_run
            && change.uncertain
            && change.changes_file()
            && !change.follows_head
            && !changes::is_database(&change.path)
    })
}
