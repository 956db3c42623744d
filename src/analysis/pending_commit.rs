//! The lines that the call's `git commit` would add and remove.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::diffs::{self, FileDiff};
use super::staging::TakenFile;
use crate::model::{EffectKind, GitAction};
use crate::workspace::{ChangedFile, Newer, Repository, Source};

/// What the call would commit of the files for which `is_wanted` holds.
pub fn diffs(cx: &Context, is_wanted: impl Fn(&Path) -> bool) -> Vec<FileDiff> {
    let mut steps = cx.effects().git_steps();
    let Some(commit) = steps.find(|git| matches!(git.action, GitAction::Commit { .. })) else {
        return Vec::new();
    };
    let restages = restages(cx);
    let taken: Vec<&TakenFile> = cx
        .taken_files()
        .iter()
        .filter(|file| file.is_committed && !(restages && is_changed_unseen(cx, file.path())))
        .collect();
    if !taken.iter().any(|file| is_wanted(file.path())) {
        return Vec::new();
    }
    let Some(repository) = cx.workspace().repository(&commit.dir) else {
        return Vec::new();
    };
    let mut changed = versions_of(&repository, &taken);
    // A file that is deleted tells which lines of a new one have only moved.
    changed.retain(|file| is_wanted(&file.path) || file.after == Source::Absent);
    let mut diffs = diffs::in_commit(&repository, changed);
    for written in cx.diffs().iter().filter(|_| restages) {
        if let Some(diff) = diffs.iter_mut().find(|diff| diff.path == written.path) {
            *diff = FileDiff::between(
                diff.path.clone(),
                diff.before.clone(),
                written.after.clone(),
            );
        }
    }
    diffs
}

/// Whether the call stages anything, so that what it writes first may be what it commits.
fn restages(cx: &Context) -> bool {
    cx.effects().git_steps().any(|git| match &git.action {
        GitAction::Add { .. } => true,
        GitAction::Commit { all, pathspecs, .. } => *all || !pathspecs.is_empty(),
        _ => false,
    })
}

/// In `sed -i /print/d a.py && git commit -a`, the file as it is now is not the one that is committed.
fn is_changed_unseen(cx: &Context, file: &Path) -> bool {
    cx.effects().kinds().any(|kind| match kind {
        EffectKind::Write(write) => {
            write.text.is_empty() && write.target.paths().iter().any(|path| path == file)
        }
        EffectKind::Delete { target, .. } => {
            target.paths().iter().any(|path| file.starts_with(path))
        }
        _ => false,
    })
}

fn versions_of(repository: &Repository, taken: &[&TakenFile]) -> Vec<ChangedFile> {
    let head = repository.current_commit();
    let list = |newer, is_needed: bool| -> HashMap<PathBuf, ChangedFile> {
        let changed = is_needed.then(|| repository.changed_since(head.as_deref(), newer));
        let changed = changed.flatten().unwrap_or_default().into_iter();
        changed.map(|file| (file.path.clone(), file)).collect()
    };
    let mut staged = list(Newer::Index, taken.iter().any(|file| !file.is_from_disk));
    let mut on_disk = list(
        Newer::WorkTree,
        taken
            .iter()
            .any(|file| file.is_from_disk && file.status.is_tracked()),
    );

    let mut changed = Vec::new();
    for file in taken {
        if !file.is_from_disk {
            changed.extend(staged.remove(file.path()));
        } else if file.status.is_tracked() {
            changed.extend(on_disk.remove(file.path()));
        } else {
            changed.push(ChangedFile {
                path: file.path().to_owned(),
                renamed_from: None,
                before: Source::Absent,
                after: Source::Disk,
            });
        }
    }
    changed
}
