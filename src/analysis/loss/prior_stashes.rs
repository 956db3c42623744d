//! What the earlier steps of a command line do to the stash.
//!
//! Entries are numbered from the newest, so each one that is made or dropped renames the others. In
//! `git stash && git stash drop stash@{1}`, the entry that goes is the one that is `stash@{0}` now.

use std::path::Path;

use super::losses::VcsStatus;
use super::prior_steps::{PriorSteps, Step, stashes};
use crate::model::{Git, GitAction};

/// The name of the entry that was made last.
pub const NEWEST_ENTRY: &str = "stash@{0}";

/// The stash as one effect will find it.
#[derive(Clone, Copy)]
pub struct PriorStashes<'e> {
    steps: PriorSteps<'e>,
}

impl<'e> PriorStashes<'e> {
    pub fn new(steps: PriorSteps<'e>) -> PriorStashes<'e> {
        PriorStashes { steps }
    }

    /// An entry from before the line that has been popped, and so is only in the work tree.
    pub fn popped_entry(self) -> Option<&'e str> {
        let mut changes = self.steps.stash_changes();
        let GitAction::Unstash { entry, .. } = &changes.next()?.action else {
            return None;
        };
        // After another change, it may be an entry that the line made itself.
        if changes.next().is_some() {
            return None;
        }
        Some(entry)
    }

    /// The name that an entry has now, given the one that it will have after the earlier steps.
    pub fn present_name(self, entry: &str) -> String {
        let Some(number) = entry_number(entry) else {
            return entry.to_owned();
        };
        let number = self.steps.stash_changes().fold(number, number_before);
        format!("stash@{{{number}}}")
    }

    /// Whether the line has made an entry that it has not applied, popped or dropped since.
    pub fn has_pending_entry(self) -> bool {
        self.steps.stash_changes().next().is_some()
            && !self.steps.undoes_latest_stash()
            && !self.applies(NEWEST_ENTRY)
    }

    /// Whether an entry that the line makes holds the file.
    pub fn holds(self, path: &Path, status: VcsStatus) -> bool {
        self.steps
            .stash_changes()
            .any(|git| stashes(git, path, status))
    }

    /// Whether the entry must have been applied to the work tree.
    pub fn applies(self, name: &str) -> bool {
        self.steps
            .succeeded()
            .filter_map(Step::git)
            .any(|git| matches!(&git.action, GitAction::Unstash { entry, .. } if entry == name))
    }
}

/// The 2 in `stash@{2}`.
fn entry_number(entry: &str) -> Option<usize> {
    let digits = entry.strip_prefix("stash@{")?.strip_suffix('}')?;
    digits.parse().ok()
}

/// An entry's number before `change`, given its number afterwards.
fn number_before(number: usize, change: &Git) -> usize {
    match &change.action {
        GitAction::Stash { .. } => number.saturating_sub(1),
        GitAction::DropStash { entry: Some(gone) } | GitAction::Unstash { entry: gone, .. }
            if gone == NEWEST_ENTRY =>
        {
            number.saturating_add(1)
        }
        _ => number,
    }
}
