//! How earlier steps on a line bear on a later one. A step protects only what runs after its success.

use std::path::{Path, PathBuf};

use super::Standing;
use crate::model::text::among;
use crate::model::{EffectKind, Effects, Git, GitAction, paths};

/// How far back a step is looked for, which keeps a long line linear.
const REACH: usize = 512;
const MAX_NAMES: usize = 64;

pub struct Earlier<'e> {
    effects: &'e Effects,
    /// The indices of effects that move, copy or go through git.
    steps: Vec<usize>,
}

impl<'e> Earlier<'e> {
    pub fn new(effects: &'e Effects) -> Earlier<'e> {
        let matters = |kind: &EffectKind| {
            matches!(kind, EffectKind::Move { .. } | EffectKind::Copy { .. } | EffectKind::Git(_))
        };
        let steps =
            effects.kinds().enumerate().filter(|(_, kind)| matters(kind)).map(|(index, _)| index).collect();
        Earlier { effects, steps }
    }

    /// Latest first.
    fn before(&self, index: usize) -> impl Iterator<Item = usize> {
        self.steps[..self.steps.partition_point(|&step| step < index)].iter().copied().rev().take(REACH)
    }

    fn kinds_before(&self, index: usize) -> impl Iterator<Item = &'e EffectKind> {
        self.before(index).map(|step| &self.effects.list[step].kind)
    }

    fn succeeded_runs(&self, index: usize) -> Vec<usize> {
        self.effects.chain(self.effects.list[index].after).take(REACH).collect()
    }

    /// Those that must have succeeded, latest first. A patch's steps succeed or fail together.
    fn succeeded(&self, index: usize) -> impl Iterator<Item = &'e EffectKind> {
        let runs = if self.steps.is_empty() { Vec::new() } else { self.succeeded_runs(index) };
        let steps = self.before(index).map(|step| &self.effects.list[step]);
        steps.filter(move |step| step.by.is_none_or(|run| runs.contains(&run))).map(|step| &step.kind)
    }

    /// Where the files that will be at or below `path` are now.
    pub fn former_names(&self, index: usize, path: &Path) -> Vec<PathBuf> {
        let mut names = vec![path.to_owned()];
        for kind in self.kinds_before(index) {
            if let EffectKind::Move { from, to } = kind {
                let former = |name: &PathBuf| {
                    paths::rebase(name, to, from).or_else(|| to.starts_with(name).then(|| from.clone()))
                };
                for name in names.iter().filter_map(former).collect::<Vec<_>>() {
                    if names.len() < MAX_NAMES && !names.contains(&name) {
                        names.push(name);
                    }
                }
            }
        }
        names.split_off(1)
    }

    /// New names that a plain `mv` has given to files, which git cannot know of yet.
    pub fn newly_untracked(
        &self,
        index: usize,
        git: &Git,
        pathspecs: &[String],
    ) -> impl Iterator<Item = PathBuf> {
        let by_git = |step: usize| {
            self.effects.list[step]
                .by
                .and_then(|run| self.effects.run_at(run))
                .is_some_and(|run| run.program == "git")
        };
        self.before(index).filter_map(move |step| match &self.effects.list[step].kind {
            EffectKind::Move { to, .. }
                if !by_git(step) && to.starts_with(&git.dir) && covers(git, pathspecs, to) =>
            {
                Some(to.clone())
            }
            _ => None,
        })
    }

    /// The file that a copy or a move puts at `path`, by the write at `index`.
    pub fn source_of_write(&self, index: usize, path: &Path) -> Option<&'e Path> {
        match &self.effects.list.get(index + 1)?.kind {
            EffectKind::Move { from, to } | EffectKind::Copy { from, to } if to == path => Some(from),
            _ => None,
        }
    }

    pub fn copies(&self, index: usize, path: &Path) -> bool {
        self.succeeded(index)
            .any(|kind| matches!(kind, EffectKind::Copy { from, .. } if path.starts_with(from)))
    }

    /// Whether the file has been moved away, stashed or committed.
    pub fn saves(&self, index: usize, path: &Path, standing: Standing) -> bool {
        let mut committed = false;
        let mut unstashed = self.unstashes(index);
        self.succeeded(index).any(|kind| match kind {
            EffectKind::Move { from, .. } => path.starts_with(from),
            EffectKind::Git(git) => match &git.action {
                GitAction::Stash { .. } => !std::mem::take(&mut unstashed) && stashes(git, path, standing),
                GitAction::Commit { all, pathspecs } => {
                    committed |= pathspecs.is_empty();
                    standing == Standing::Modified
                        && (*all || !pathspecs.is_empty() && covers(git, pathspecs, path))
                }
                GitAction::Add { pathspecs, untracked } => {
                    let taken =
                        standing == Standing::Modified || *untracked && standing == Standing::Untracked;
                    committed && taken && covers(git, pathspecs, path)
                }
                _ => false,
            },
            _ => false,
        })
    }

    fn stash_steps(&self, index: usize) -> impl Iterator<Item = &'e Git> {
        self.kinds_before(index).filter_map(|kind| match kind {
            EffectKind::Git(
                git @ Git { action: GitAction::Stash { .. } | GitAction::Unstash { keep: false, .. }, .. },
            ) => Some(git),
            _ => None,
        })
    }

    /// Whether the latest stash made on the line has been popped again.
    fn unstashes(&self, index: usize) -> bool {
        self.stash_steps(index).next().is_some_and(|git| matches!(git.action, GitAction::Unstash { .. }))
    }

    pub fn has_stashed(&self, index: usize) -> bool {
        self.stash_steps(index).next().is_some()
            && !self.unstashes(index)
            && !self.applies_stash(index, "stash@{0}")
    }

    pub fn is_stashed(&self, index: usize, path: &Path, standing: Standing) -> bool {
        self.stash_steps(index).any(|git| stashes(git, path, standing))
    }

    pub fn applies_stash(&self, index: usize, name: &str) -> bool {
        self.succeeded(index).any(|kind| matches!(kind, EffectKind::Git(Git { action: GitAction::Unstash { entry, .. }, .. }) if entry == name))
    }

    /// Whether the branch's commits have been merged, pushed or given another name.
    pub fn saves_branch(&self, index: usize, branch: &str) -> bool {
        self.succeeded_runs(index).into_iter().filter_map(|run| self.effects.run_at(run)).any(|run| {
            let keeps = run
                .operands()
                .next()
                .is_some_and(|subcommand| among(subcommand, "merge rebase push tag branch"));
            let deletes = run.args.iter().any(|word| among(&word.text, "-d -D --delete"));
            run.program == "git" && keeps && !deletes && run.operands().any(|operand| operand == branch)
        })
    }
}

fn stashes(git: &Git, path: &Path, standing: Standing) -> bool {
    let GitAction::Stash { pathspecs, untracked, ignored, .. } = &git.action else { return false };
    let taken = match standing {
        Standing::Modified => true,
        Standing::Untracked | Standing::Generated => *untracked,
        Standing::Ignored => *ignored,
        Standing::Unversioned | Standing::History | Standing::Outside => false,
    };
    taken && covers(git, pathspecs, path)
}

fn covers(git: &Git, pathspecs: &[String], path: &Path) -> bool {
    let top = super::super::refs::work_tree(&git.dir);
    let names = |spec: &String| {
        let spec = paths::normalize(&git.dir.join(spec.trim_start_matches(":(literal)")));
        path.starts_with(&spec) || paths::wildcard(&spec.to_string_lossy(), &path.to_string_lossy())
    };
    let in_repository = top == path.parent().and_then(super::super::refs::work_tree);
    let excludes = pathspecs.iter().any(|spec| spec.starts_with(":!") || spec.starts_with(":(exclude"));
    in_repository
        && !excludes
        && (pathspecs.is_empty() || pathspecs.iter().any(|spec| spec == ":/" || names(spec)))
}
