//! What git's own commands would lose: changes, untracked files, stash entries and branches.
//!
//! Git is asked about the repository as it is now. The command will meet it as the earlier steps of
//! the line leave it, so each answer is corrected by what [`PriorSteps`] knows of those.

use std::path::{Path, PathBuf};

use super::losses::{Kept, Loss, VcsStatus};
use super::prior_stashes::{NEWEST_ENTRY, PriorStashes};
use super::prior_steps::{PriorSteps, Staging};
use super::tally::{Removal, Tally};
use crate::model::{Git, GitAction, Ignored, Operation, Spared};
use crate::workspace::{Commits, Repository, StatusEntry, covers};

/// Adds what `git`, the effect at `index`, would lose.
pub fn add_losses(tally: &mut Tally, index: usize, git: &Git, repository: &Repository) {
    let mut command = GitCommand {
        prior: tally.line.before(index),
        tally,
        index,
        git,
        repository,
    };
    match &git.action {
        GitAction::Discard {
            pathspecs,
            source,
            staged_too,
            spares,
        } => command.discard(&Discard {
            pathspecs,
            source: source.as_deref(),
            staged_too: *staged_too,
            spares: *spares,
        }),
        GitAction::CheckoutEither { name, pathspecs } => command.check_out(name, pathspecs),
        GitAction::Remove { pathspecs, force } => command.remove(pathspecs, *force),
        GitAction::Abort(operation) => command.abort(*operation),
        GitAction::NarrowCheckout { folders } => {
            command.doom(
                repository.ignored_outside(&git.dir, folders),
                Removal::DeleteTrees,
            );
        }
        GitAction::Clean {
            options,
            pathspecs,
            ignored,
        } => command.clean(options, pathspecs, *ignored),
        GitAction::RemoveWorktree(path) => command.doom(vec![path.clone()], Removal::DeleteTrees),
        GitAction::DropStash { entry: Some(entry) } => command.drop_stash(entry),
        GitAction::DropStash { entry: None } => command.drop_all_stashes(),
        GitAction::DeleteBranches(names) => command.delete_branches(names),
        _ => {}
    }
}

/// One git command, and the tally to which its losses go.
struct GitCommand<'c, 'a> {
    tally: &'c mut Tally<'a>,
    index: usize,
    prior: PriorSteps<'a>,
    git: &'c Git,
    repository: &'c Repository<'c>,
}

/// The fields of a [`GitAction::Discard`].
struct Discard<'d> {
    pathspecs: &'d [String],
    source: Option<&'d str>,
    staged_too: bool,
    spares: Spared,
}

impl<'a> GitCommand<'_, 'a> {
    /// The first name is a revision if git knows it as one, and otherwise one more path.
    fn check_out(&mut self, name: &str, pathspecs: &[String]) {
        if self.repository.commit(name).is_none() {
            self.discard(&Discard {
                pathspecs: &[&[name.to_owned()], pathspecs].concat(),
                source: None,
                staged_too: false,
                spares: Spared::NewlyAdded,
            });
        } else if !pathspecs.is_empty() {
            self.discard(&Discard {
                pathspecs,
                source: Some(name),
                staged_too: true,
                spares: Spared::NewlyAdded,
            });
        }
    }

    fn discard(&mut self, discard: &Discard) {
        let mut lost = self.repository.changes(&self.git.dir, discard.pathspecs);
        if discard.spares == Spared::Conflicts {
            let conflicts: Vec<_> = lost.extract_if(.., |entry| entry.is_conflicted()).collect();
            self.discard_work_by_hand(conflicts);
        }
        lost.retain(|entry| self.is_discarded(entry, discard));
        self.discard_hidden_changes(discard.pathspecs);
        if discard.staged_too && discard.pathspecs.is_empty() {
            lost.extend(self.files_added_by_line());
        }
        for entry in lost {
            self.tally.discard(self.index, entry.path);
        }
        if let Some(source) = discard.source
            && source != "HEAD"
        {
            self.take_from_other_commit(source, discard.pathspecs);
        }
        self.undo_popped_stash(discard.pathspecs);
    }

    fn is_discarded(&self, entry: &StatusEntry, discard: &Discard) -> bool {
        let is_spared = discard.spares == Spared::NewlyAdded
            && discard.source == Some("HEAD")
            && entry.is_newly_added();
        if is_spared {
            return false;
        }
        if discard.staged_too {
            return entry.is_modified() || entry.is_staged();
        }
        // The file is restored from the index, so what is staged by then survives.
        match self.prior.staging(&entry.path, VcsStatus::Modified) {
            Staging::Staged => false,
            Staging::Unstaged => entry.is_modified() || entry.is_edited_in_index(),
            Staging::Unchanged => entry.is_modified(),
        }
    }

    /// The untracked files that the line stages first, and that a hard reset therefore removes.
    fn files_added_by_line(&self) -> Vec<StatusEntry> {
        if !self.prior.touches_index() {
            return Vec::new();
        }
        let mut entries = self.repository.unsaved();
        entries.retain(|entry| {
            !entry.is_tracked() && self.staging_of_new_file(&entry.path) == Staging::Staged
        });
        entries
    }

    /// Another commit's files overwrite untracked ones of the same name, and a reset to it drops commits.
    fn take_from_other_commit(&mut self, source: &str, pathspecs: &[String]) {
        let incoming = self.repository.only_in(&self.git.dir, source, pathspecs);
        self.doom(incoming, Removal::DeleteFiles);
        if self.prior.rewinds_branch() {
            let rewound = self.repository.only_beyond(source);
            self.tally.losses.rewound.extend(rewound);
        }
    }

    /// A stash that the line has popped is only in the work tree by now, and is discarded with it.
    fn undo_popped_stash(&mut self, pathspecs: &[String]) {
        if let Some(name) = self.prior_stashes().popped_entry()
            && let Some(stash) = self.repository.stash(name)
            && stash
                .files
                .iter()
                .any(|path| covers(self.git, pathspecs, path))
        {
            self.lose_commits(name, stash);
        }
    }

    /// A rebase resets every file. The other operations leave changes that were never staged.
    fn abort(&mut self, operation: Operation) {
        if !self.repository.is_in(operation) {
            return;
        }
        let mut entries = self.repository.changes(&self.git.dir, &[]);
        if operation != Operation::Rebase {
            entries.retain(|entry| entry.is_staged() || entry.is_conflicted());
        }
        self.discard_work_by_hand(entries);
    }

    fn discard_work_by_hand(&mut self, entries: Vec<StatusEntry>) {
        let by_hand = self.repository.changed_by_hand(&entries);
        for entry in entries {
            if by_hand.contains(&entry.path) {
                self.tally.discard(self.index, entry.path);
            } else {
                self.tally.losses.left_by_merge.push(entry.path);
            }
        }
    }

    /// No earlier stash or commit saves these, since git does not see them.
    fn discard_hidden_changes(&mut self, pathspecs: &[String]) {
        for change in self.repository.hidden_changes(&self.git.dir, pathspecs) {
            if !change.skips_worktree {
                self.tally.losses.files.push(Loss {
                    copied: self.prior.copies(&change.path),
                    ..Loss::outright(change.path, VcsStatus::Modified)
                });
            }
        }
    }

    /// Unless it is forced, git stops at the changes that it sees.
    fn remove(&mut self, pathspecs: &[String], force: bool) {
        self.discard_hidden_changes(pathspecs);
        if !force {
            return;
        }
        for entry in self.repository.changes(&self.git.dir, pathspecs) {
            if entry.is_modified() || entry.is_staged() {
                self.tally.discard(self.index, entry.path);
            }
        }
    }

    fn clean(&mut self, options: &[String], pathspecs: &[String], ignored: Ignored) {
        let dir = &self.git.dir;
        let mut paths = self.repository.cleaned(dir, options, pathspecs, ignored);
        if self.prior.touches_index() {
            // A file that the line stages is tracked by then, and one that it unstages is not.
            if ignored == Ignored::Kept {
                paths.retain(|path| self.staging_of_new_file(path) != Staging::Staged);
            }
            for entry in self.repository.changes(dir, pathspecs) {
                if entry.is_newly_added()
                    && self.staging_of_new_file(&entry.path) == Staging::Unstaged
                {
                    paths.push(entry.path);
                }
            }
        }
        if ignored != Ignored::Only {
            paths.extend(self.prior.newly_untracked(self.git, pathspecs));
        }
        self.doom(paths, Removal::DeleteTrees);
    }

    fn drop_stash(&mut self, entry: &str) {
        if entry == NEWEST_ENTRY && self.drop_stash_made_by_line() {
            return;
        }
        let name = self.prior_stashes().present_name(entry);
        self.drop_existing_stash(&name);
    }

    fn drop_all_stashes(&mut self) {
        self.drop_stash_made_by_line();
        for name in self.repository.stash_names() {
            self.drop_existing_stash(&name);
        }
    }

    /// A stash that this very line makes holds what the work tree does now.
    ///
    /// Returns whether there is such a stash. There is none if there is nothing to put in it.
    fn drop_stash_made_by_line(&mut self) -> bool {
        let stashes = self.prior_stashes();
        if !stashes.has_pending_entry() {
            return false;
        }
        let mut is_made = false;
        for entry in self.repository.unsaved() {
            let status = if entry.is_tracked() {
                VcsStatus::Modified
            } else {
                VcsStatus::Untracked
            };
            if stashes.holds(&entry.path, status) {
                self.tally
                    .losses
                    .files
                    .push(Loss::outright(entry.path, status));
                is_made = true;
            }
        }
        is_made
    }

    fn drop_existing_stash(&mut self, name: &str) {
        if !self.prior_stashes().applies(name)
            && let Some(stash) = self.repository.stash(name)
            && !self.repository.has_applied(&stash)
        {
            self.lose_commits(name, stash);
        }
    }

    fn delete_branches(&mut self, names: &[String]) {
        for name in names {
            if !self.prior.saves_branch(name)
                && let Some(commits) = self.repository.only_on(name, names)
            {
                self.lose_commits(name, commits);
            }
        }
    }

    fn doom(&mut self, paths: Vec<PathBuf>, removal: Removal) {
        self.tally.doom(self.index, paths, removal);
    }

    fn lose_commits(&mut self, name: &str, commits: Commits) {
        self.tally.losses.commits.push(Kept {
            repository: self.repository.top.clone(),
            name: name.to_owned(),
            commits,
        });
    }

    fn staging_of_new_file(&self, path: &Path) -> Staging {
        self.prior.staging(path, VcsStatus::Untracked)
    }

    fn prior_stashes(&self) -> PriorStashes<'a> {
        PriorStashes::new(self.prior)
    }
}
