//! The files that a call's `git add` and `git commit` would take.
//!
//! Git is asked how things stand now, and the steps of the line are then played over that answer. A file
//! that the same line has yet to create is not among them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::model::{Effects, Git, GitAction};
use crate::util::paths;
use crate::workspace::{StatusEntry, Workspace, covers};

/// How many of a line's git commands are followed. Each may start git once.
const MAX_STEPS: usize = 16;

/// A file whose change the call would stage or commit.
#[derive(Clone, Debug)]
pub struct TakenFile {
    /// How git sees it before the call.
    pub status: StatusEntry,
    /// What goes in is the file on the disk. Otherwise it is what was staged earlier.
    pub is_from_disk: bool,
    /// The folder through which it is taken, if the command takes it without naming it.
    pub swept_from: Option<PathBuf>,
    /// The line commits it, and does not only stage it.
    pub is_committed: bool,
}

impl TakenFile {
    pub fn path(&self) -> &Path {
        &self.status.path
    }
}

/// Whether the effects stage or commit anything. It does not look at the disk.
pub fn may_take_files(effects: &Effects) -> bool {
    let mut steps = effects.git_steps();
    steps.any(|git| matches!(git.action, GitAction::Add { .. } | GitAction::Commit { .. }))
}

/// The files that the call takes, sorted by path. Rules ask `Context::taken_files`.
pub(super) fn taken_files(workspace: &Workspace, effects: &Effects) -> Vec<TakenFile> {
    let mut taken = BTreeMap::new();
    for git in effects.git_steps().take(MAX_STEPS) {
        match &git.action {
            GitAction::Add {
                pathspecs,
                untracked,
                force,
            } => {
                let mut entries = status(workspace, git, pathspecs, *force);
                entries.retain(|entry| {
                    entry.differs_from_index() && (*untracked || entry.is_tracked())
                });
                take_from_disk(&mut taken, git, pathspecs, entries);
            }
            GitAction::Commit { all, pathspecs } => {
                let mut entries = status(workspace, git, pathspecs, false);
                entries.retain(|entry| entry.is_tracked() && !is_unstaged_by_line(effects, entry));
                commit(&mut taken, git, *all, pathspecs, entries);
            }
            GitAction::Unstage { pathspecs }
            | GitAction::Remove { pathspecs, .. }
            | GitAction::Stash { pathspecs, .. } => {
                taken.retain(|path, file: &mut TakenFile| {
                    file.is_committed || !covers(git, pathspecs, path)
                });
            }
            _ => {}
        }
    }
    taken.into_values().collect()
}

type Taken = BTreeMap<PathBuf, TakenFile>;

fn status(
    workspace: &Workspace,
    git: &Git,
    pathspecs: &[String],
    with_ignored: bool,
) -> Vec<StatusEntry> {
    match workspace.repository(&git.dir) {
        Some(repository) if git.dir.is_dir() => {
            repository.stageable(&git.dir, pathspecs, with_ignored)
        }
        _ => Vec::new(),
    }
}

fn commit(
    taken: &mut Taken,
    git: &Git,
    all: bool,
    pathspecs: &[String],
    tracked: Vec<StatusEntry>,
) {
    if all || !pathspecs.is_empty() {
        let changed = tracked.iter().filter(|entry| entry.differs_from_index());
        take_from_disk(taken, git, pathspecs, changed.cloned().collect());
    }
    for entry in tracked {
        if entry.index != b' ' {
            taken.entry(entry.path.clone()).or_insert(TakenFile {
                status: entry,
                is_from_disk: false,
                swept_from: None,
                is_committed: false,
            });
        }
    }
    for (path, file) in taken {
        file.is_committed |= covers(git, pathspecs, path);
    }
}

/// Whether the line takes all of the file's change out of the index before it commits.
fn is_unstaged_by_line(effects: &Effects, entry: &StatusEntry) -> bool {
    let mut before_commit = effects
        .git_steps()
        .take(MAX_STEPS)
        .take_while(|git| !matches!(git.action, GitAction::Commit { .. }));
    !entry.differs_from_index()
        && before_commit.any(|git| match &git.action {
            GitAction::Unstage { pathspecs } => covers(git, pathspecs, &entry.path),
            _ => false,
        })
}

fn take_from_disk(taken: &mut Taken, git: &Git, pathspecs: &[String], entries: Vec<StatusEntry>) {
    let named: Vec<PathBuf> = pathspecs
        .iter()
        .map(|pathspec| paths::normalize(&git.dir.join(pathspec.trim_start_matches(":(literal)"))))
        .collect();
    for entry in entries {
        let nearest = entry
            .path
            .ancestors()
            .find(|path| named.iter().any(|name| name == path));
        let swept_from = match nearest {
            Some(path) if path == entry.path => None,
            Some(folder) => Some(folder.to_owned()),
            None => Some(git.dir.clone()),
        };
        taken.entry(entry.path.clone()).or_insert(TakenFile {
            status: entry,
            is_from_disk: true,
            swept_from,
            is_committed: false,
        });
    }
}
