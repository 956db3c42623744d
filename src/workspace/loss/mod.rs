//! What a call would destroy that is saved nowhere else. Whose it is, the rules decide.

mod by_git;
mod prior_steps;
mod survey;
mod without_git;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use self::prior_steps::PriorSteps;
use super::{Commits, Workspace};
use crate::model::{Effect, EffectKind, Effects, FileKind, WriteKind};

#[derive(Debug, Default)]
pub struct Losses {
    pub files: Vec<Loss>,
    pub commits: Vec<Kept>,
    /// Changes that a reset takes off their only branch: the commit on which each was made, and the file.
    pub rewound: Vec<(String, PathBuf)>,
    /// Repositories whose index loses content that is not in the work tree either.
    pub indexes: Vec<PathBuf>,
    /// Every path that is removed or replaced, whether it matters or not. A folder stands for all in it.
    pub doomed: Vec<PathBuf>,
}

#[derive(Clone, Debug)]
pub struct Loss {
    pub path: PathBuf,
    pub standing: VcsStatus,
    /// It is overwritten rather than deleted.
    pub replaced: bool,
    /// An earlier step on the line has copied it.
    pub copied: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VcsStatus {
    /// Tracked, and modified or staged.
    Modified,
    Untracked,
    Ignored,
    /// Not ignored, but named like build output or a log.
    Generated,
    /// In a project without git.
    Unversioned,
    /// A `.git` folder, or a part of one that holds commits.
    History,
    Outside,
}

/// Commits that only a stash entry or a branch keeps.
#[derive(Clone, Debug)]
pub struct Kept {
    pub repository: PathBuf,
    /// `stash@{0}`, or the branch.
    pub name: String,
    pub commits: Commits,
}

impl Workspace {
    pub fn losses(&self, effects: &Effects) -> Losses {
        let mut tally = Tally {
            workspace: self,
            prior_steps: PriorSteps::new(effects),
            waiting: Vec::new(),
            losses: Losses::default(),
        };
        if self.is_present() {
            effects
                .list
                .iter()
                .enumerate()
                .for_each(|(index, effect)| tally.add(index, effect));
        }
        tally.finish()
    }
}

/// A path that an effect removes or replaces.
struct Doomed {
    path: PathBuf,
    effect: usize,
    replaced: bool,
    /// It is lost under a name that an earlier step gave it, so that step does not save it.
    renamed: bool,
}

struct Tally<'a> {
    workspace: &'a Workspace,
    prior_steps: PriorSteps<'a>,
    /// Gathered first, so that git is asked once about all of them.
    waiting: Vec<Doomed>,
    losses: Losses,
}

impl Tally<'_> {
    fn add(&mut self, index: usize, effect: &Effect) {
        match &effect.kind {
            EffectKind::Delete { target, recursive } => {
                self.doom(self.workspace.members(target), index, *recursive, false)
            }
            EffectKind::Write(write) if write.kind == WriteKind::Replace => {
                let mut paths = self.workspace.members(&write.target);
                paths.retain(|path| !self.is_rewritten_as_it_is(index, path));
                self.doom(paths, index, false, true);
            }
            EffectKind::Git(git) => {
                if let Some(repository) = self
                    .workspace
                    .repository(&git.dir)
                    .filter(|_| git.dir.is_dir())
                {
                    self.add_git(index, git, &repository);
                    if repository.has_failed() {
                        self.add_named_files(git, &repository.top);
                    }
                }
            }
            _ => {}
        }
    }

    fn doom(&mut self, paths: Vec<PathBuf>, effect: usize, recursive: bool, replaced: bool) {
        for path in paths {
            let former = self
                .prior_steps
                .former_names(effect, &path)
                .into_iter()
                .map(|path| (path, true));
            for (path, renamed) in former.chain([(path, false)]) {
                let kind = self.workspace.kind(&path);
                if kind.is_some_and(|kind| {
                    matches!(kind, FileKind::File | FileKind::Link)
                        || recursive && kind == FileKind::Directory
                }) {
                    self.waiting.push(Doomed {
                        path,
                        effect,
                        replaced,
                        renamed,
                    });
                }
            }
        }
    }

    /// Whether a copy or a move puts the very same bytes at `path`.
    fn is_rewritten_as_it_is(&self, index: usize, path: &Path) -> bool {
        let Some(source) = self.prior_steps.source_of_write(index, path) else {
            return false;
        };
        let both = self
            .workspace
            .content(path)
            .and_then(|old| Some((old, self.workspace.content(source)?)));
        both.is_some_and(|(old, new)| old.is_complete() && old.bytes == new.bytes)
    }

    fn lose(&mut self, doomed: &Doomed, path: PathBuf, standing: VcsStatus) {
        if doomed.renamed || !self.prior_steps.saves(doomed.effect, &path, standing) {
            let copied = self.prior_steps.copies(doomed.effect, &path);
            self.losses.files.push(Loss {
                path,
                standing,
                replaced: doomed.replaced,
                copied,
            });
        }
    }

    fn finish(mut self) -> Losses {
        let mut waiting = std::mem::take(&mut self.waiting);
        waiting.sort_by(|a, b| a.path.cmp(&b.path));
        let roots: BTreeSet<PathBuf> = waiting.iter().map(|doomed| doomed.path.clone()).collect();
        for (path, standing) in survey::unsaved(self.workspace, &roots) {
            for top in path.clone().ancestors() {
                let start = waiting.partition_point(|doomed| doomed.path.as_path() < top);
                for doomed in waiting[start..]
                    .iter()
                    .take(8)
                    .take_while(|doomed| doomed.path == top)
                {
                    self.lose(doomed, path.clone(), standing);
                }
            }
        }
        self.losses.doomed.extend(roots);
        self.losses
            .files
            .sort_by(|a, b| (&a.path, a.copied, a.replaced).cmp(&(&b.path, b.copied, b.replaced)));
        self.losses.files.dedup_by(|a, b| a.path == b.path);
        self.losses
    }
}
