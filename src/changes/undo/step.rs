//! One file, folder, branch or stash entry that an undo is to put back.

use crate::changes::snapshot::Change;
use crate::changes::version::Version;

#[derive(Debug)]
pub struct Step {
    /// Its version before is what the step restores.
    pub change: Change,
    /// What is there as the plan is made. If that changes meanwhile, the step is not carried out.
    pub present: Version,
}

impl Step {
    /// Whether it removes a file that was created.
    pub fn removes(&self) -> bool {
        self.change.before.is_absent() && self.changes_file()
    }

    /// False if only the index is restored.
    pub fn changes_file(&self) -> bool {
        self.change.after.as_ref() != Some(&self.change.before)
            && self.present != self.change.before
            && !self.finds_folder_in_order()
    }

    /// A folder that is there needs no restoring, and goes only with its files.
    fn finds_folder_in_order(&self) -> bool {
        matches!(self.present, Version::Folder { .. })
            && matches!(self.change.before, Version::Folder { .. } | Version::Absent)
    }

    pub(super) fn puts_file_back(&self) -> bool {
        !matches!(self.change.before, Version::Absent | Version::Folder { .. })
    }

    pub(super) fn does_anything(&self) -> bool {
        self.changes_file() || self.change.index.is_some()
    }
}
