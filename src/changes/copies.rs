//! Copies of what a call is predicted to destroy, made before it runs.
//!
//! The checkpoint has most of it already. These copies add what it leaves out, such as ignored files,
//! files outside the project and branches, and they are made even when the state is unavailable.

use std::collections::BTreeSet;
use std::fmt;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use walkdir::WalkDir;

use super::precious::database_of;
use super::snapshot::{Change, Snapshot};
use super::store::{self, LockedStore, MAX_FILE_BYTES};
use super::version::Version;
use crate::workspace::keep::{MAX_BYTES, MAX_FILES};
use crate::workspace::{Keep, Workspace};

/// The error when there is more to copy than one snapshot may hold.
#[derive(Debug)]
pub struct TooLarge;

impl fmt::Display for TooLarge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mebibytes = MAX_BYTES >> 20;
        write!(
            f,
            "a snapshot holds at most {MAX_FILES} files and {mebibytes} MiB"
        )
    }
}

impl std::error::Error for TooLarge {}

/// Every path in `keep`, with folders unpacked, if they all fit in one snapshot.
pub fn paths_to_copy(keep: &[Keep]) -> Result<Vec<PathBuf>, TooLarge> {
    let mut paths = Vec::new();
    let mut bytes = 0;
    for item in keep {
        let Keep::Path(top) = item else { continue };
        for entry in WalkDir::new(top)
            .follow_root_links(false)
            .into_iter()
            .flatten()
        {
            if entry.file_type().is_file() {
                bytes += entry.metadata().map_or(0, |metadata| metadata.len());
            }
            paths.push(entry.into_path());
            if paths.len() > MAX_FILES || bytes > MAX_BYTES {
                return Err(TooLarge);
            }
        }
    }
    Ok(paths)
}

/// Whether a snapshot would hold all of these, with none left out as too large or unreadable.
pub fn can_copy_all(keep: &[Keep]) -> bool {
    paths_to_copy(keep).is_ok_and(|paths| paths.iter().all(|path| can_copy(path)))
}

fn can_copy(path: &Path) -> bool {
    match fs::symlink_metadata(path) {
        Ok(file) if file.is_file() => file.len() <= MAX_FILE_BYTES && fs::File::open(path).is_ok(),
        _ => true,
    }
}

/// A predicted change for each item. A file that cannot be read is listed as not kept, and does not
/// stand in the way of the others.
pub(super) fn copy(store: &LockedStore, keep: &[Keep]) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for path in paths_to_copy(keep)? {
        let metadata = fs::symlink_metadata(&path).ok();
        let version = store.keep(&path, metadata.as_ref(), MAX_FILE_BYTES)?;
        if !version.is_absent() {
            changes.push(Change::predicted(path, version));
        }
    }
    for item in keep {
        if let Keep::Commit {
            repository,
            name,
            commit,
        } = item.clone()
        {
            changes.push(Change::predicted(
                repository,
                Version::Commit { name, commit },
            ));
        }
    }
    Ok(changes)
}

/// Once a call is over, drops the predictions that did not come true, and notes what the others led to.
pub(super) fn settle(snapshot: &mut Snapshot, has_run: bool, workspace: &Workspace) {
    snapshot.changes.retain_mut(|change| {
        if change.after.is_none() {
            let now = present_version(change, workspace);
            if !has_run && !is_destroyed(change, &now, workspace) {
                return false;
            }
            change.after = Some(now);
        }
        true
    });
    // A database's log is of use only with the database as it then was, so that stays though unchanged.
    let changed = snapshot.changes.iter().filter(|it| has_changed(it));
    let changed: BTreeSet<PathBuf> = changed.map(|it| database_of(&it.path)).collect();
    snapshot.changes.retain(|change| {
        has_changed(change)
            || (change.before.object().is_some() && changed.contains(&database_of(&change.path)))
    });
    snapshot.unconfirmed = false;
}

fn has_changed(change: &Change) -> bool {
    let index = change.index.as_ref();
    change.after.as_ref() != Some(&change.before) || index.is_some_and(|it| it.before != it.after)
}

/// Whether a call that may never have run has, to judge by the disk, done what was predicted.
pub(super) fn has_come_true(snapshot: &Snapshot, workspace: &Workspace) -> bool {
    snapshot.changes.iter().any(|change| {
        change.after.is_some()
            || is_destroyed(change, &present_version(change, workspace), workspace)
    })
}

pub(super) fn present_version(change: &Change, workspace: &Workspace) -> Version {
    let Version::Commit { name, commit } = &change.before else {
        return store::identify(&change.path);
    };
    let exists = workspace.repository(&change.path).is_some_and(|git| {
        if name.starts_with("stash@{") {
            git.stash_commits().contains(commit)
        } else {
            git.commit(&format!("refs/heads/{name}")).is_some()
        }
    });
    if exists {
        change.before.clone()
    } else {
        Version::Absent
    }
}

/// Gone, emptied or back at `HEAD`. Any other difference could be the user's further work.
fn is_destroyed(change: &Change, now: &Version, workspace: &Workspace) -> bool {
    *now != change.before && (!now.has_content() || is_as_committed(&change.path, workspace))
}

fn is_as_committed(path: &Path, workspace: &Workspace) -> bool {
    let git = path
        .parent()
        .and_then(|folder| workspace.repository(folder));
    let unsaved = git.and_then(|git| git.unsaved_below(&[path.to_owned()]));
    unsaved.is_some_and(|entries| entries.is_empty())
}
