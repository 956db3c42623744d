//! The lines that differ between versions that git holds, as in a commit that is about to be made.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use super::file_diff::{FileDiff, discount_moved};
use crate::model::Operation;
use crate::workspace::{ChangedFile, Newer, Repository, Source};

/// Files are read from git this many at a time, which bounds the memory that their bytes take.
const FILES_AT_ONCE: usize = 500;

/// The differences in those of `changed` that are text. Deleting a whole file changes no line of it.
pub fn in_git(repository: &Repository, mut changed: Vec<ChangedFile>) -> Vec<FileDiff> {
    changed.retain(|file| file.after != file.before);
    let (mut deleted, changed): (Vec<_>, Vec<_>) = changed
        .into_iter()
        .partition(|file| file.after == Source::Absent);
    let mut diffs = Vec::new();
    for batch in changed.chunks(FILES_AT_ONCE) {
        for (file, versions) in batch.iter().zip(repository.versions(batch)) {
            diffs.extend(
                versions.and_then(|it| FileDiff::of_bytes(&file.path, &it.before, &it.after)),
            );
        }
    }
    discount_moved(&mut diffs, || {
        deleted.truncate(FILES_AT_ONCE);
        let versions = repository.versions(&deleted).into_iter().flatten();
        versions.map(|versions| versions.before).collect()
    });
    diffs
}

/// The differences that a commit of `changed` would be the first to have. Unlike [`in_git`], it leaves
/// out what a merge in progress takes over from the other branch.
pub fn in_commit(repository: &Repository, changed: Vec<ChangedFile>) -> Vec<FileDiff> {
    let Some(from_other) = changed_since_merged_branch(repository) else {
        return in_git(repository, changed);
    };
    let mut from_other: HashMap<PathBuf, Source> = from_other
        .into_iter()
        .map(|file| (file.path, file.before))
        .collect();
    let mut against_other = changed.clone();
    for file in &mut against_other {
        match (from_other.remove(&file.path), &file.after) {
            (Some(theirs), _) => file.before = theirs,
            // It is not listed, so the index has it as the other branch does.
            (None, after) => file.before = after.clone(),
        }
    }
    let against_other: HashMap<PathBuf, FileDiff> = in_git(repository, against_other)
        .into_iter()
        .map(|diff| (diff.path.clone(), diff))
        .collect();
    let mut diffs = in_git(repository, changed);
    diffs.retain_mut(|diff| {
        against_other
            .get(&diff.path)
            .map(|other| keep_shared(diff, other))
            .is_some()
    });
    diffs
}

/// In a merge, the files that differ from the branch which is being merged. Otherwise `None`.
pub fn changed_since_merged_branch(repository: &Repository) -> Option<Vec<ChangedFile>> {
    if !repository.is_in(Operation::Merge) {
        return None;
    }
    repository.changed_since(Some("MERGE_HEAD"), Newer::Index)
}

/// Keeps the lines that the change adds to both parents, or removes from both.
fn keep_shared(diff: &mut FileDiff, other: &FileDiff) {
    let sides = [
        (&mut diff.lines.added, &other.lines.added),
        (&mut diff.lines.removed, &other.lines.removed),
    ];
    for (lines, others) in sides {
        let others: HashSet<&str> = others.iter().map(|line| line.text.as_str()).collect();
        lines.retain(|line| others.contains(line.text.as_str()));
    }
    diff.lines.reformatted.clear();
}
