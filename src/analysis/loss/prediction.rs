//! Goes through a call's effects, and adds what each would destroy to a [`Tally`].

use std::path::Path;

use super::losses::Losses;
use super::prior_steps::CommandLine;
use super::tally::{Removal, Tally};
use super::{by_git, without_git};
use crate::model::{EffectKind, Effects, Git, WriteKind};
use crate::workspace::Workspace;

/// What a call with these effects would lose. On an absent machine, nothing is known to be lost.
pub fn predict(workspace: &Workspace, effects: &Effects) -> Losses {
    if !workspace.is_present() {
        return Losses::default();
    }
    let line = CommandLine::new(effects);
    let mut tally = Tally::new(workspace, &line);
    for (index, kind) in effects.kinds().enumerate() {
        add_effect(&mut tally, index, kind);
    }
    tally.finish()
}

fn add_effect(tally: &mut Tally, index: usize, kind: &EffectKind) {
    match kind {
        EffectKind::Delete { target, recursive } => {
            let removal = if *recursive {
                Removal::DeleteTrees
            } else {
                Removal::DeleteFiles
            };
            tally.doom(index, tally.workspace.members(target), removal);
        }
        EffectKind::Write(write) if write.kind == WriteKind::Replace => {
            let mut paths = tally.workspace.members(&write.target);
            paths.retain(|path| !gets_same_content(tally, index, path));
            tally.doom(index, paths, Removal::Overwrite);
        }
        EffectKind::Git(git) => add_git_command(tally, index, git),
        _ => {}
    }
}

/// Whether the write at `index` is a copy or a move that puts the very same bytes at `path`.
fn gets_same_content(tally: &Tally, index: usize, path: &Path) -> bool {
    if tally.line.puts_back(index, path) {
        return true;
    }
    let Some(source) = tally.line.source_of_write(index, path) else {
        return false;
    };
    let Some(old) = tally.workspace.content(path) else {
        return false;
    };
    let new = tally.workspace.content(source);
    new.is_some_and(|new| old.is_complete() && old.bytes == new.bytes)
}

fn add_git_command(tally: &mut Tally, index: usize, git: &Git) {
    let Some(repository) = tally.workspace.repository(&git.dir) else {
        return;
    };
    if !git.dir.is_dir() {
        return;
    }
    by_git::add_losses(tally, index, git, &repository);
    if repository.has_failed() {
        without_git::add_named_files(tally, git, &repository.top);
    }
}
