//! What git's own commands would lose.

use std::path::{Path, PathBuf};

use super::{Doomed, Kept, Loss, Tally, VcsStatus};
use crate::model::{Git, GitAction, Ignored, Spared};
use crate::workspace::{Commits, Repository, StatusEntry, covers};

impl Tally<'_> {
    pub(super) fn add_git(&mut self, index: usize, git: &Git, repository: &Repository) {
        match &git.action {
            GitAction::Discard { .. } => self.overwrite(index, git, repository),
            GitAction::CheckoutEither { name, pathspecs } => {
                let source = repository.commit(name).map(|_| name.clone());
                let pathspecs: Vec<String> = source
                    .is_none()
                    .then_some(name)
                    .into_iter()
                    .chain(pathspecs)
                    .cloned()
                    .collect();
                if !pathspecs.is_empty() {
                    let action = GitAction::Discard {
                        pathspecs,
                        staged_too: source.is_some(),
                        source,
                        spares: Spared::NewlyAdded,
                    };
                    self.add_git(
                        index,
                        &Git {
                            dir: git.dir.clone(),
                            action,
                        },
                        repository,
                    );
                }
            }
            GitAction::Remove {
                pathspecs,
                force: true,
            } => {
                let entries = repository.changes(&git.dir, pathspecs).into_iter();
                self.discard(
                    index,
                    entries
                        .filter(|entry| entry.is_modified() || entry.is_staged())
                        .map(|entry| entry.path),
                );
            }
            GitAction::Clean {
                options,
                pathspecs,
                ignored,
            } => {
                let mut paths = repository.cleaned(&git.dir, options, pathspecs, *ignored);
                if self.prior_steps.touches_index(index) {
                    let staging =
                        |path: &Path| self.prior_steps.staging(index, path, VcsStatus::Untracked);
                    paths.retain(|path| *ignored != Ignored::Kept || staging(path) != Some(true));
                    let added = repository
                        .changes(&git.dir, pathspecs)
                        .into_iter()
                        .filter(|it| it.index == b'A');
                    paths.extend(
                        added
                            .map(|entry| entry.path)
                            .filter(|path| staging(path) == Some(false)),
                    );
                }
                paths.extend(
                    self.prior_steps
                        .newly_untracked(index, git, pathspecs)
                        .filter(|_| *ignored != Ignored::Only),
                );
                self.doom(paths, index, true, false);
            }
            GitAction::RemoveWorktree(path) => self.doom(vec![path.clone()], index, true, false),
            GitAction::DropStash { entry } => self.drop_stash(index, entry.as_deref(), repository),
            GitAction::DeleteBranches(names) => {
                for name in names
                    .iter()
                    .filter(|name| !self.prior_steps.saves_branch(index, name))
                    .collect::<Vec<_>>()
                {
                    self.keep(repository, name, repository.only_on(name, names));
                }
            }
            _ => {}
        }
    }

    fn overwrite(&mut self, index: usize, git: &Git, repository: &Repository) {
        let GitAction::Discard {
            pathspecs,
            source,
            staged_too,
            spares,
        } = &git.action
        else {
            return;
        };
        let other = source.as_deref().filter(|source| *source != "HEAD");
        let is_lost = |entry: &StatusEntry| match spares {
            Spared::NewlyAdded if source.is_some() && other.is_none() && entry.index == b'A' => {
                false
            }
            Spared::Conflicts if entry.is_conflicted() => false,
            _ if *staged_too => entry.is_modified() || entry.is_staged(),
            _ => match self
                .prior_steps
                .staging(index, &entry.path, VcsStatus::Modified)
            {
                Some(true) => false,
                Some(false) => entry.is_modified() || entry.index == b'M',
                None => entry.is_modified(),
            },
        };
        let mut entries = repository.changes(&git.dir, pathspecs);
        entries.retain(is_lost);
        if *staged_too
            && entries
                .iter()
                .any(|entry| entry.is_staged() && entry.tree != b' ')
        {
            self.losses.indexes.push(repository.top.clone());
        }
        if *staged_too && pathspecs.is_empty() && self.prior_steps.touches_index(index) {
            let is_added = |it: &StatusEntry| {
                self.prior_steps
                    .staging(index, &it.path, VcsStatus::Untracked)
                    == Some(true)
            };
            entries.extend(
                repository
                    .unsaved()
                    .into_iter()
                    .filter(|it| !it.is_tracked() && is_added(it)),
            );
        }
        self.discard(index, entries.into_iter().map(|entry| entry.path));
        if let Some(source) = other {
            self.doom(
                repository.only_in(&git.dir, source, pathspecs),
                index,
                false,
                false,
            );
            if self.prior_steps.rewinds(index) {
                self.losses.rewound.extend(repository.only_beyond(source));
            }
        }
        if let Some(name) = self.prior_steps.popped_stash(index) {
            let is_undone =
                |stash: &Commits| stash.files.iter().any(|path| covers(git, pathspecs, path));
            self.keep(repository, name, repository.stash(name).filter(is_undone));
        }
    }

    fn discard(&mut self, effect: usize, paths: impl Iterator<Item = PathBuf>) {
        for path in paths {
            self.losses.doomed.push(path.clone());
            self.lose(
                &Doomed {
                    path: path.clone(),
                    effect,
                    replaced: false,
                    renamed: false,
                },
                path,
                VcsStatus::Modified,
            );
        }
    }

    fn drop_stash(&mut self, index: usize, entry: Option<&str>, repository: &Repository) {
        let is_newest = entry.is_none_or(|entry| entry == "stash@{0}");
        let mut line_made_it = false;
        // A stash made on this very line holds what the work tree does now.
        if is_newest && self.prior_steps.has_stashed(index) {
            for entry in repository.unsaved() {
                let standing = if entry.is_tracked() {
                    VcsStatus::Modified
                } else {
                    VcsStatus::Untracked
                };
                if self.prior_steps.is_stashed(index, &entry.path, standing) {
                    self.losses.files.push(Loss {
                        path: entry.path,
                        standing,
                        replaced: false,
                        copied: false,
                    });
                    line_made_it = true;
                }
            }
        }
        let names = match entry {
            Some(_) if line_made_it => Vec::new(),
            Some(entry) => vec![self.prior_steps.name_now(index, entry)],
            None => repository.stash_names(),
        };
        for name in names
            .iter()
            .filter(|name| !self.prior_steps.applies_stash(index, name))
            .collect::<Vec<_>>()
        {
            self.keep(
                repository,
                name,
                repository
                    .stash(name)
                    .filter(|stash| !repository.has_applied(stash)),
            );
        }
    }

    fn keep(&mut self, repository: &Repository, name: &str, commits: Option<Commits>) {
        self.losses.commits.extend(commits.map(|commits| Kept {
            repository: repository.top.clone(),
            name: name.to_owned(),
            commits,
        }));
    }
}
