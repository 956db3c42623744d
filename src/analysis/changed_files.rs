//! Which files the session has changed since some moment, and has left changed.
//!
//! The [`Wrote`] records say when a file was last written. The journal's snapshots say what it held
//! before, so that a change which was taken back is none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::context::Context;
use crate::changes::{Actor, Snapshot, Store, Version};
use crate::state::{Window, Wrote};
use crate::util::Time;
use crate::workspace::{files, is_cache, is_generated};

/// Comparing a file may start git. Past this many, a file that was written counts as changed.
const MAX_COMPARED: usize = 100;
/// With this many changed files there is enough to tell, so the others are not compared.
const ENOUGH_CHANGED: usize = 8;

/// The files for which `is_wanted` holds that the session's calls have changed after `since`.
pub fn since(cx: &Context, since: Time, is_wanted: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let mut written = written_since(cx, since);
    written.retain(|path| is_wanted(path));
    let changed = without_those_taken_back(cx, written, since);
    if !changed.is_empty() || cx.ownership().has_seen_all_at(&cx.workspace().project.root) {
        return changed;
    }
    let mut unscanned = unscanned_changes(cx, since);
    unscanned.retain(|path| is_wanted(path));
    without_those_taken_back(cx, unscanned, since)
}

/// Every path that the session's calls have written or deleted after `since`, whatever it holds now.
pub fn written_since(cx: &Context, since: Time) -> Vec<PathBuf> {
    let Some(memory) = cx.session().memory else {
        return Vec::new();
    };
    let writes = memory.all::<Wrote>("").into_iter();
    writes
        .filter(|(_, wrote)| wrote.at > since)
        .map(|(path, _)| PathBuf::from(path))
        .collect()
}

/// Whether a path is part of the project's own work, and no cache, log or build output.
pub fn is_source(cx: &Context, path: &Path) -> bool {
    let Some(inside) = cx.workspace().project.relative(path) else {
        return false;
    };
    if is_cache(inside) || inside.starts_with(".git") {
        return false;
    }
    // The name only suggests output, since `src/build/` and `app/env/` often hold code.
    let suspects = inside.ancestors().zip(path.ancestors());
    let mut suspects = suspects.filter(|(part, _)| {
        part.file_name()
            .is_some_and(|name| is_generated(name.as_ref()))
    });
    suspects.all(|(part, full)| {
        let is_nested_folder = part != inside && part.iter().count() > 1;
        holds_sources(cx, full, is_nested_folder)
    })
}

/// Git's word decides. What it does not track yet is taken for code only deep in the project.
fn holds_sources(cx: &Context, path: &Path, is_nested_folder: bool) -> bool {
    let workspace = cx.workspace();
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return is_nested_folder;
    };
    let Some(name) = repository.name_of(path) else {
        return is_nested_folder;
    };
    let name = format!(":(literal){}", name.display());
    repository.tracks_name(&name) || (is_nested_folder && repository.is_untracked_name(&name))
}

fn without_those_taken_back(cx: &Context, mut paths: Vec<PathBuf>, since: Time) -> Vec<PathBuf> {
    let Some(store) = cx.store().filter(|_| !paths.is_empty() && !cx.lacks_disk()) else {
        return paths;
    };
    let mut comparison = Comparison {
        cx,
        earlier: versions_at(cx, &store, since),
        store,
        compared: 0,
    };
    let mut changed = 0;
    paths.retain(|path| {
        let is_changed = changed >= ENOUGH_CHANGED || !comparison.is_as_before(path);
        changed += usize::from(is_changed);
        is_changed
    });
    paths
}

/// What each file held before the session first changed it after `since`.
fn versions_at(cx: &Context, store: &Store, since: Time) -> BTreeMap<PathBuf, Version> {
    let since = since.max(cx.session().progress.started);
    let newest_first = store.snapshots(cx.workspace()).rev();
    let later = newest_first.take_while(|snapshot| snapshot.at >= since);
    let mut versions = BTreeMap::new();
    for snapshot in later.filter(|snapshot| is_by_session(cx, snapshot)) {
        let changes = snapshot
            .changes
            .into_iter()
            .filter(|change| change.changes_file());
        versions.extend(changes.map(|change| (change.path, change.before)));
    }
    versions
}

/// An undo does not say who ran it.
fn is_by_session(cx: &Context, snapshot: &Snapshot) -> bool {
    match &snapshot.actor {
        Actor::Agent { session, .. } => {
            cx.session().memory.is_some_and(|it| it.session == *session)
        }
        Actor::Undo { .. } => true,
        Actor::User | Actor::Unknown => false,
    }
}

/// Compares files with their earlier versions.
struct Comparison<'c> {
    cx: &'c Context<'c>,
    store: Store,
    earlier: BTreeMap<PathBuf, Version>,
    compared: usize,
}

impl Comparison<'_> {
    /// Whether the file, or each changed file in the folder, is known to be as it was.
    fn is_as_before(&mut self, path: &Path) -> bool {
        let from_path = self.earlier.range(path.to_owned()..);
        let below = from_path.take_while(|(file, _)| file.starts_with(path));
        let below: Vec<_> = below.take(MAX_COMPARED + 1).collect();
        self.compared += below.len();
        !below.is_empty()
            && self.compared <= MAX_COMPARED
            && below
                .iter()
                .all(|(file, version)| self.holds(file, version))
    }

    fn holds(&self, path: &Path, version: &Version) -> bool {
        let workspace = self.cx.workspace();
        if version.is_absent() {
            return workspace.metadata(path).is_none();
        }
        let Some(content) = workspace.content(path).filter(|it| it.is_complete()) else {
            return false;
        };
        self.store.content(path, version, workspace).as_ref() == Some(&content.bytes)
    }
}

/// What scripts have changed in a tree that is too large to scan after each call. Only git's status
/// shows that, and only the files' times tell it from the user's own edits.
fn unscanned_changes(cx: &Context, since: Time) -> Vec<PathBuf> {
    let windows = cx.windows().iter();
    let later_calls: Vec<&Window> = windows.filter(|call| call.until > since).collect();
    if later_calls.is_empty() {
        return Vec::new();
    }
    let workspace = cx.workspace();
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return Vec::new();
    };

    let mut changed = Vec::new();
    for entry in repository.unsaved() {
        // A deleted file has no time, but its deletion has changed that of the folder above.
        let metadata = entry
            .path
            .ancestors()
            .find_map(|path| workspace.metadata(path));
        let modified = metadata.as_ref().map(files::modified).unwrap_or_default();
        if modified > since && is_during(&later_calls, modified) {
            changed.push(entry.path);
        }
    }
    changed
}

fn is_during(calls: &[&Window], time: Time) -> bool {
    calls
        .iter()
        .any(|call| (call.from..=call.until).contains(&time))
}
