//! What the journal tells the engine after each step.

use std::path::PathBuf;

use super::snapshot::Snapshot;
use super::watch::{Phase, Watch};

/// What a call really changed.
#[derive(Clone, Debug)]
pub struct Report {
    pub snapshot: Snapshot,
    /// Empty for the main agent.
    pub agent: String,
    /// The user agreed to it.
    pub asked: bool,
    /// Unless it is [`Phase::Running`], the user may have made the changes.
    pub phase: Phase,
    /// Files whose loss a note announced before the call.
    pub announced: Vec<PathBuf>,
}

/// What a step has to tell.
#[derive(Debug, Default)]
pub struct News {
    pub reports: Vec<Report>,
    /// For the user: what is not protected.
    pub warnings: Vec<String>,
    /// The snapshot with the copies that were made before a call.
    pub snapshot: Option<u64>,
    /// Why those copies could not be made.
    pub copy_error: Option<anyhow::Error>,
}

impl News {
    /// Adds the reports and warnings of a later step.
    pub fn extend(&mut self, later: News) {
        self.reports.extend(later.reports);
        self.warnings.extend(later.warnings);
    }
}

impl Watch {
    pub(super) fn report(&self, snapshot: Snapshot) -> Report {
        Report {
            snapshot,
            agent: self.caller.agent.clone(),
            asked: self.asked,
            phase: self.phase,
            announced: self.announced.clone(),
        }
    }
}
