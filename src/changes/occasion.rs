//! What the engine tells the journal: a call is about to run, calls have ended, a milestone is reached.

use std::path::PathBuf;

use super::reach::Reach;
use super::watch::{Phase, Watch};
use crate::workspace::Keep;

/// A call that is about to run, or that the user is about to be asked about.
#[derive(Default)]
pub struct NewCall {
    /// The hash of the host's id for it, or 0.
    pub id: u32,
    /// The call, in a form that is safe to store.
    pub reason: String,
    pub reach: Reach,
    /// It edits through a file tool, so its files are kept even if they are named like build output.
    pub is_edit: bool,
    /// What it is predicted to destroy.
    pub copies: Vec<Keep>,
    pub asked: bool,
    /// If so, a call whose result never comes may not have run.
    pub host_sends_results: bool,
    /// Files that it knowingly replaces, or has copied first.
    pub excused: Vec<PathBuf>,
    /// Files whose loss a note is announcing.
    pub announced: Vec<PathBuf>,
    /// The stash entries that it applies, by commit.
    pub applied_stashes: Vec<String>,
}

/// How calls come to an end.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// The result has come.
    Finished,
    /// The result says that it goes on in the background.
    GoesOn,
    /// The host sends no results, so a call that was let through is taken to have run. Somebody else
    /// is known to have written these of its files.
    Assumed { written_by_another: Vec<PathBuf> },
    /// No result came, or the host says that it never ran.
    Unconfirmed,
}

/// The events at which every tree is scanned, however large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    SessionStart,
    Prompt,
    Stop,
}

impl Watch {
    pub(super) fn end(&mut self, ending: &Ending) {
        match ending {
            Ending::Finished | Ending::GoesOn => {
                self.phase = Phase::Running;
                self.reach.goes_on |= *ending == Ending::GoesOn;
                self.is_closing = true;
            }
            Ending::Assumed { written_by_another } => {
                self.reach
                    .named
                    .retain(|path| !written_by_another.contains(path));
                self.is_closing = true;
            }
            Ending::Unconfirmed => self.close_unconfirmed(),
        }
    }

    pub(super) fn close_unconfirmed(&mut self) {
        if self.phase == Phase::Running && self.host_sends_results {
            self.phase = Phase::Unconfirmed;
        }
        self.is_closing = true;
    }
}
