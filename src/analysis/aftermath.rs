//! What a call turned out to change although nothing foretold it.
//!
//! The rules about files could not judge such a change beforehand, so they look at it afterwards. It is
//! too late to refuse, but a note can say what happened and name the way back.

use std::path::PathBuf;

use super::context::Context;
use crate::changes::{self, Change, Phase, Report};

/// Unforeseen changes of one call that a rule objects to.
pub struct Overstep {
    pub files: Vec<PathBuf>,
    /// The id that `toolrail undo` takes.
    pub snapshot: u64,
}

impl Overstep {
    /// The command that takes the call back, as a message quotes it.
    pub fn undo_command(&self) -> String {
        format!("`toolrail undo {}`", self.snapshot)
    }
}

/// The first call that has just ended and made an unforeseen change for which `is_forbidden` holds.
pub fn overstep(cx: &Context, is_forbidden: impl Fn(&Change) -> bool) -> Option<Overstep> {
    cx.reports().iter().find_map(|report| {
        let forbidden = unforeseen(report).filter(|change| is_forbidden(change));
        let files: Vec<PathBuf> = forbidden.map(|change| change.path.clone()).collect();
        if files.is_empty() {
            return None;
        }
        let snapshot = report.snapshot.id;
        Some(Overstep { files, snapshot })
    })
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
