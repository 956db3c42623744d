//! One tree while it is being scanned, and what git holds of its files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::changes::checkpoint::InGit;
use crate::changes::listing::Listing;
use crate::changes::snapshot::IndexChange;
use crate::util::Time;
use crate::workspace::{CommittedChange, Repository, TrackedFile};

/// One tree while it is being scanned.
pub struct Tree<'t> {
    pub top: &'t Path,
    pub git: Option<Repository<'t>>,
    pub listing: Listing,
    /// Between the last scan's `HEAD` and this one's.
    pub commit_changes: BTreeMap<PathBuf, CommittedChange>,
    pub head_moved: bool,
    /// `None` if nothing is known of earlier times.
    pub last_scanned: Option<Time>,
}

impl Tree<'_> {
    pub fn tracked(&self, path: &Path) -> Option<&TrackedFile> {
        self.listing.files.get(path)?.as_ref()
    }

    /// What git held of a file that had no record, and so was clean or absent.
    pub fn git_before(&self, path: &Path) -> InGit {
        InGit::clean(match self.commit_changes.get(path) {
            Some(change) => change.before.clone(),
            None => self.tracked(path).and_then(|file| file.committed.clone()),
        })
    }

    pub fn git_now(&self, path: &Path, before: Option<&InGit>) -> InGit {
        if let Some(file) = self.tracked(path) {
            return InGit {
                committed: file.committed.clone(),
                indexed: file.indexed.clone(),
                staged_copy: None,
            };
        }
        if self.listing.files.contains_key(path) {
            return InGit::default();
        }
        InGit::clean(match self.commit_changes.get(path) {
            Some(change) => change.after.clone(),
            None => before.and_then(|git| git.committed.clone()),
        })
    }
}

/// An index that merely follows `HEAD` to another commit has not changed in any way worth undoing.
pub fn index_change(before: &InGit, now: &InGit, tree: &Tree) -> Option<IndexChange> {
    let had_staged_work = before.indexed != before.committed;
    if before.indexed == now.indexed || tree.head_moved && !had_staged_work {
        return None;
    }
    Some(IndexChange {
        before: before.indexed.clone(),
        after: now.indexed.clone(),
        copy: before.staged_copy.clone(),
    })
}

/// Sorts tracked files first, and the others by how many share their top folder, so that one dump of
/// data does not take the place of the few files that somebody wrote.
pub fn put_crowds_last(paths: &mut [&PathBuf], tree: &Tree) {
    let mut crowds: BTreeMap<&Path, usize> = BTreeMap::new();
    for path in paths.iter() {
        *crowds.entry(top_folder(path, tree.top)).or_default() += 1;
    }
    paths.sort_by_cached_key(|path| match tree.tracked(path) {
        Some(_) => 0,
        None => crowds[top_folder(path, tree.top)],
    });
}

fn top_folder<'p>(path: &'p Path, top: &Path) -> &'p Path {
    let mut ancestors = path.ancestors();
    ancestors
        .find(|it| it.parent() == Some(top))
        .unwrap_or(path)
}
