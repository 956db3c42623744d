//! What a scan has found.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::changes::checkpoint::{FileRecord, TreeRecord};
use crate::changes::snapshot::Change;
use crate::changes::version::{Stamp, Version};
use crate::state::Entry;
use crate::workspace::Blob;

/// A file that is not as the checkpoint had it.
pub struct Difference {
    pub change: Change,
    /// The version in `HEAD` before the change, against which somebody's own lines are told.
    pub committed: Option<Blob>,
    /// The file is now as `HEAD` has it.
    pub is_clean: bool,
    /// For a file that had no record: its stamp now, which shows how long ago it changed.
    pub first_stamp: Option<Stamp>,
}

impl Difference {
    /// Whether the content went, rather than changed: the file is gone, empty or back at `HEAD`.
    pub fn is_destructive(&self) -> bool {
        let is_empty = !self.change.after.as_ref().is_some_and(Version::has_content);
        self.change.changes_file()
            && self.change.before.has_content()
            && (is_empty || self.is_clean)
    }
}

/// What happened to a repository's `HEAD` and its stash.
pub struct RepositoryMove {
    pub top: PathBuf,
    pub old_head: Option<String>,
    pub new_head: Option<String>,
    pub new_stashes: Vec<String>,
    pub dropped_stashes: Vec<String>,
}

#[derive(Default)]
pub struct Scanned {
    pub differences: Vec<Difference>,
    /// Unsaved files that had no record although nothing has touched them: all of them in a first scan,
    /// and later those that a reset or a changed ignore rule has brought to light.
    pub discovered: Vec<PathBuf>,
    /// The records of files that a commit now holds as they are.
    pub committed: Vec<FileRecord>,
    pub repositories: Vec<RepositoryMove>,
    /// Files whose content is newly found to be too large or unreadable.
    pub not_kept: Vec<PathBuf>,
    /// The trees that were scanned in full.
    pub trees: BTreeSet<PathBuf>,
    /// Folders that were found to have no link on their way.
    pub(super) real_folders: BTreeSet<PathBuf>,
    /// What to remember besides the checkpoint.
    pub entries: Vec<Entry>,
    /// Why the store could not be written.
    pub store_error: Option<anyhow::Error>,
}

pub fn repository_move(old: &TreeRecord, new: &TreeRecord) -> Option<RepositoryMove> {
    if old.head == new.head && old.stashes == new.stashes {
        return None;
    }
    Some(RepositoryMove {
        top: new.top.clone(),
        old_head: old.head.clone(),
        new_head: new.head.clone(),
        new_stashes: without(&new.stashes, &old.stashes),
        dropped_stashes: without(&old.stashes, &new.stashes),
    })
}

fn without(all: &[String], left_out: &[String]) -> Vec<String> {
    let kept = all.iter().filter(|commit| !left_out.contains(commit));
    kept.cloned().collect()
}
