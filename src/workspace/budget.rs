//! The work that one call may cause on the disk.
//!
//! Every walk, glob and search draws on one [`Budget`]. It counts steps, not time, so that a verdict does not
//! depend on the machine's load. A path that a command names outright costs nothing, and is always judged.

use std::cell::Cell;

use walkdir::DirEntry;

use crate::model::limits::Work;

/// About a second's work, or 500,000 directory entries.
const STEPS: usize = 1_500_000;
/// Beyond that, what has been found already may still be judged for this many steps.
const RESERVE: usize = 500_000;
const ENTRY_STEPS: usize = 3;
const FOLDER_STEPS: usize = 12;
const FILE_STEPS: usize = 4;
const COMPARISONS_PER_STEP: usize = 128;

/// What it takes to visit `entry` in a walk.
pub fn visit_of(entry: &DirEntry) -> Work {
    if entry.file_type().is_dir() {
        Work::Folder
    } else {
        Work::Entries(1)
    }
}

/// The steps that the current event has used.
#[derive(Default)]
pub struct Budget {
    spent: Cell<usize>,
}

impl Budget {
    /// Pays for `work`. Returns false if the budget is spent, and the work is to be left undone.
    pub fn spend(&self, work: Work) -> bool {
        let steps = match work {
            Work::Entries(count) => ENTRY_STEPS * count,
            Work::Folder => FOLDER_STEPS,
            Work::Files(count) => FILE_STEPS * count,
            Work::Comparisons(count) => count / COMPARISONS_PER_STEP,
        };
        self.spent.update(|spent| spent.saturating_add(steps));
        !self.is_spent()
    }

    /// How many more files that have been found may be handed to the rules.
    pub fn files_left(&self) -> usize {
        (STEPS + RESERVE).saturating_sub(self.spent.get()) / FILE_STEPS
    }

    /// Whether work has been refused. All further work is then refused too.
    pub fn is_spent(&self) -> bool {
        self.spent.get() > STEPS
    }

    /// Starts again, for the next event.
    pub fn renew(&self) {
        self.spent.set(0);
    }
}
