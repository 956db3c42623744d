//! Whose work a predicted loss is, and which losses the agent causes with open eyes.
//!
//! The journal knows the owners. This file picks the right question for each kind of [`Loss`].

use std::path::{Path, PathBuf};

use super::context::Context;
use super::destruction;
use super::loss::{Kept, Loss, VcsStatus};
use crate::changes::Whose;
use crate::model::{EffectKind, Git, GitAction, Target, WriteKind};
use crate::util::paths;

pub fn whose(cx: &Context, loss: &Loss) -> Whose {
    let ownership = cx.ownership();
    match loss.status {
        VcsStatus::Modified | VcsStatus::Untracked | VcsStatus::Unversioned => {
            ownership.of_unsaved_file(&loss.path)
        }
        VcsStatus::Ignored | VcsStatus::Generated | VcsStatus::History | VcsStatus::Outside => {
            ownership.of_unlisted_file(&loss.path)
        }
    }
}

/// Whether a stash entry, or the commits that only a branch has, hold somebody else's work.
pub fn holds_others_work(cx: &Context, kept: &Kept) -> bool {
    if kept.is_stash() {
        return !cx.ownership().is_own_stash(&kept.commits);
    }
    !cx.ownership().are_own_commits(&kept.commits)
}

/// Whether the call names this very file, rather than a folder or a pattern that takes it in.
pub fn is_named_exactly(cx: &Context, file: &Path) -> bool {
    cx.effects().kinds().any(|kind| match kind {
        EffectKind::Delete { target, .. } => is_exactly(target, file),
        EffectKind::Write(write) => is_exactly(&write.target, file),
        EffectKind::Git(git) => has_pathspec_for(git, file),
        _ => false,
    })
}

fn is_exactly(target: &Target, file: &Path) -> bool {
    matches!(target, Target::Path(path) if path == file)
}

/// Whether `name`, as an operand of this git command, stands for `file`.
fn is_name_of(git: &Git, name: &str, file: &Path) -> bool {
    paths::normalize(&git.dir.join(name)) == file
}

fn has_pathspec_for(git: &Git, file: &Path) -> bool {
    match &git.action {
        GitAction::CheckoutEither { name, pathspecs } => {
            is_name_of(git, name, file) || pathspecs.iter().any(|name| is_name_of(git, name, file))
        }
        GitAction::Discard { pathspecs, .. }
        | GitAction::Remove { pathspecs, .. }
        | GitAction::Clean { pathspecs, .. } => {
            pathspecs.iter().any(|name| is_name_of(git, name, file))
        }
        _ => false,
    }
}

/// The files whose content the agent gives up knowingly, so that its going is no accident: those that
/// it changes with an edit tool, replaces after reading them in full, or has copied first. An
/// untouched conflict counts too, since git can make it again.
pub fn knowingly_discarded(cx: &Context) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for write in cx.effects().writes() {
        if matches!(write.kind, WriteKind::Change { .. }) && !cx.through_shell() {
            files.extend_from_slice(write.target.paths());
        }
    }
    if destruction::may_destroy(cx) {
        let losses = cx.losses().files.iter();
        let known = losses.filter(|loss| destruction::is_copied_or_known(cx, loss));
        files.extend(known.map(|loss| loss.path.clone()));
        files.extend_from_slice(&cx.losses().left_by_merge);
    }
    files
}
