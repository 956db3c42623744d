//! The lines that a call turned out to change although it did not show them, as the journal has them.

use std::path::Path;

use super::context::Context;
use super::diffs::{FileDiff, discount_moved};
use crate::changes::{Change, Phase, Report, Store, Version};
use crate::model::{Nature, Role, TextChange, Write};
use crate::workspace::Blob;

/// Further files of one call are not compared. A commit that holds them still is.
const MAX_FILES: usize = 200;
const MAX_FILE_BYTES: u64 = 4 << 20;

/// What the calls that have just ended did to the files for which `is_wanted` holds, apart from the
/// text that could be judged before they ran.
pub fn diffs(cx: &Context, is_wanted: impl Fn(&Path) -> bool) -> Vec<FileDiff> {
    let mut diffs = Vec::new();
    for report in cx.reports() {
        if matches!(report.phase, Phase::Running | Phase::Unscanned) && !brings_back_old_lines(cx) {
            diffs.extend(in_report(cx, report, &is_wanted).unwrap_or_default());
        }
    }
    diffs
}

fn in_report(
    cx: &Context,
    report: &Report,
    is_wanted: impl Fn(&Path) -> bool,
) -> Option<Vec<FileDiff>> {
    let changes = report
        .snapshot
        .changes
        .iter()
        .filter(|change| !change.follows_head);
    let written: Vec<&Change> = changes
        .clone()
        .filter(|change| change.changes_file() && !is_deletion(change))
        .filter(|change| !was_shown(cx, change) && is_wanted(&change.path))
        .take(MAX_FILES)
        .collect();
    if written.is_empty() {
        return None;
    }
    let store = cx.store()?;
    let befores = contents(
        cx,
        &store,
        written.iter().map(|it| (it.path.as_path(), &it.before)),
    );
    let afters = written
        .iter()
        .map(|it| (it.path.as_path(), it.after.as_ref().unwrap_or(&it.before)));
    let afters = contents(cx, &store, afters);

    let mut diffs = Vec::new();
    for ((change, before), after) in written.iter().zip(befores).zip(afters) {
        if let (Some(before), Some(after)) = (before, after) {
            diffs.extend(FileDiff::of_bytes(&change.path, &before, &after));
        }
    }
    discount_moved(&mut diffs, || {
        let deleted = changes.filter(|change| is_deletion(change)).take(MAX_FILES);
        let contents = contents(
            cx,
            &store,
            deleted.map(|it| (it.path.as_path(), &it.before)),
        );
        contents.into_iter().flatten().collect()
    });
    Some(diffs)
}

fn is_deletion(change: &Change) -> bool {
    change.after == Some(Version::Absent)
}

/// Whether the file's new text was known, and so was judged, before the call.
fn was_shown(cx: &Context, change: &Change) -> bool {
    if change.uncertain {
        return false;
    }
    // Without the result of this very call, there is no telling what it showed.
    if cx.after().is_none() {
        return true;
    }
    let mut writes = cx
        .effects()
        .writes()
        .filter(|write| write.target.paths().contains(&change.path))
        .peekable();
    writes.peek().is_some() && writes.all(shows_text)
}

fn shows_text(write: &Write) -> bool {
    !matches!(write.text[..], [] | [TextChange::Partly(_)])
}

/// A stash, a merge or a checkout brings back lines that somebody wrote earlier.
fn brings_back_old_lines(cx: &Context) -> bool {
    if cx.after().is_none() {
        return false;
    }
    let effects = cx.effects();
    let replays = effects
        .runs()
        .any(|run| run.has_role(Role::CreatesCommits) && !run.has_role(Role::CommitsWork));
    let is_git_alone = effects.git_steps().next().is_some()
        && effects.writes().next().is_none()
        && effects.runs().all(|run| run.nature != Nature::Opaque);
    replays || is_git_alone
}

/// The content of each version, or `None` for one that was not kept or is too large.
fn contents<'c>(
    cx: &Context,
    store: &Store,
    versions: impl Iterator<Item = (&'c Path, &'c Version)>,
) -> Vec<Option<Vec<u8>>> {
    let versions: Vec<(&Path, &Version)> = versions.collect();
    let committed: Vec<(&Path, &Blob)> = versions
        .iter()
        .filter_map(|&(path, version)| match version {
            Version::Committed { blob } => Some((path, blob)),
            _ => None,
        })
        .collect();
    let blobs: Vec<&Blob> = committed.iter().map(|&(_, blob)| blob).collect();
    let repository = committed
        .first()
        .and_then(|(path, _)| cx.workspace().repository(path));
    let mut from_git = repository
        .map(|git| git.contents_of_small(&blobs))
        .unwrap_or_default()
        .into_iter();

    let read = |&(_, version): &(&Path, &Version)| match version {
        Version::Absent => Some(Vec::new()),
        Version::File { object, size, .. } if *size <= MAX_FILE_BYTES => store.read(object).ok(),
        Version::Committed { .. } => from_git.next()?,
        _ => None,
    };
    versions.iter().map(read).collect()
}
