//! What a call would lose in the project, and how much of that is the user's.
//!
//! [`Context::losses`] lists what is saved nowhere else, and the journal tells whose a file is.
//! [`Stakes`] joins the two, and adds the user's work that the agent's own earlier calls have hidden
//! from git's status, by moving or committing it.

use std::path::{Path, PathBuf};

use super::context::Context;
use super::loss::{Kept, Loss, VcsStatus};
use super::{backups, destruction, whose_loss};
use crate::changes::Whose;
use crate::model::EffectKind;

/// How many of the paths that a call removes are searched for files that were moved there.
const MAX_PATHS_TO_SEARCH: usize = 200;

/// What is at stake in one call.
pub struct Stakes<'a> {
    /// Every file in the project that the call would lose, whoever made it.
    pub files: Vec<Loss>,
    /// Those of `files` that are the user's work, and that a snapshot alone does not protect enough.
    pub users_files: Vec<Loss>,
    /// Whether all of `users_files` is in fact the work of other sessions that are still live.
    pub is_other_sessions_work: bool,
    /// Whether any of them is.
    pub includes_other_sessions_work: bool,
    /// Files that may be the user's work, and that go with a copy and a note.
    pub doubtful_files: Vec<PathBuf>,
    /// The stash entries and branches that would go, and that alone hold commits of the user's.
    pub users_commits: Vec<&'a Kept>,
}

impl<'a> Stakes<'a> {
    /// Works out the stakes of a call that is about to run. It may ask git.
    pub fn assess(cx: &Context<'a>) -> Self {
        let losses = cx.losses();
        let mut files = losses.files.clone();
        files.retain(|loss| loss.status != VcsStatus::Outside);
        let mut users_files = Vec::new();
        let mut doubtful_files = Vec::new();
        let mut live_sessions_files = 0;
        for loss in files.iter().filter(|loss| is_work(cx, loss)) {
            match whose_loss::whose(cx, loss) {
                Whose::Own => {}
                Whose::ProbablyOwn => doubtful_files.push(loss.path.clone()),
                // Whoever names a file that an earlier session left means to be rid of just that.
                Whose::EndedSessions if whose_loss::is_named_exactly(cx, &loss.path) => {
                    doubtful_files.push(loss.path.clone());
                }
                Whose::Users if is_named_backup(cx, loss) => doubtful_files.push(loss.path.clone()),
                Whose::EndedSessions | Whose::Users => users_files.push(loss.clone()),
                Whose::LiveSessions => {
                    live_sessions_files += 1;
                    users_files.push(loss.clone());
                }
            }
        }

        let mut hidden = hidden_by_a_move(cx, &files);
        hidden.extend(hidden_by_a_commit(cx));
        files.extend_from_slice(&hidden);
        users_files.extend(hidden);

        let users_commits = losses
            .commits
            .iter()
            .filter(|kept| whose_loss::holds_others_work(cx, kept))
            .collect();
        Stakes {
            files,
            is_other_sessions_work: live_sessions_files > 0
                && live_sessions_files == users_files.len(),
            includes_other_sessions_work: live_sessions_files > 0,
            doubtful_files,
            users_files,
            users_commits,
        }
    }

    /// Whether any file or commit of the user's would be lost.
    pub fn include_users_work(&self) -> bool {
        !self.users_files.is_empty() || !self.users_commits.is_empty()
    }
}

/// Whether the file is one that somebody would miss, and that the call does not give up knowingly.
fn is_work(cx: &Context, loss: &Loss) -> bool {
    let would_be_missed = match loss.status {
        VcsStatus::Ignored => destruction::is_precious(cx, &loss.path),
        // Without git every file is unsaved, so refusing would stop all work.
        VcsStatus::Generated | VcsStatus::Unversioned => false,
        VcsStatus::Modified | VcsStatus::Untracked | VcsStatus::History | VcsStatus::Outside => {
            true
        }
    };
    would_be_missed && !destruction::is_copied_or_known(cx, loss)
}

/// Whether the call deletes, by its name, an old version that an editor or a person left beside a file.
fn is_named_backup(cx: &Context, loss: &Loss) -> bool {
    loss.status == VcsStatus::Untracked
        && !loss.replaced
        && !destruction::is_precious(cx, &loss.path)
        && whose_loss::is_named_exactly(cx, &loss.path)
        && backups::original_of(cx, &loss.path).is_some()
}

/// The user's files that an agent has moved into a temporary directory or into build output, where
/// deleting them would look like housekeeping. `listed` are the losses that are known already.
fn hidden_by_a_move(cx: &Context, listed: &[Loss]) -> Vec<Loss> {
    let mut hidden = Vec::new();
    for removed in cx.losses().doomed.iter().take(MAX_PATHS_TO_SEARCH) {
        for path in cx.ownership().moved_below(removed) {
            if !is_in_plain_sight(listed, &path) && !is_rescued(cx, &path) {
                hidden.push(Loss {
                    path,
                    status: VcsStatus::Ignored,
                    replaced: false,
                    copied: false,
                });
            }
        }
    }
    hidden
}

/// Whether `path` is among the losses as an ordinary file, and so has been judged as one.
fn is_in_plain_sight(listed: &[Loss], path: &Path) -> bool {
    listed.iter().any(|loss| {
        loss.path == path
            && matches!(
                loss.status,
                VcsStatus::Modified | VcsStatus::Untracked | VcsStatus::Unversioned
            )
    })
}

/// Whether the call itself moves or copies `path` somewhere else.
fn is_rescued(cx: &Context, path: &Path) -> bool {
    cx.effects().kinds().any(|kind| match kind {
        EffectKind::Move { from, .. } | EffectKind::Copy { from, .. } => path.starts_with(from),
        _ => false,
    })
}

/// The user's changes that an agent has committed, where the call would reset that commit away.
fn hidden_by_a_commit(cx: &Context) -> Vec<Loss> {
    let mut hidden = Vec::new();
    for change in &cx.losses().rewound {
        if cx.ownership().was_committed(&change.path, &change.parent) {
            hidden.push(Loss {
                path: change.path.clone(),
                status: VcsStatus::History,
                replaced: false,
                copied: false,
            });
        }
    }
    hidden
}
