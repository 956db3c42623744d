//! How earlier steps on a line bear on a later one. A step protects only what runs after its success.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::VcsStatus;
use crate::model::{EffectKind, Effects, Git, GitAction, Role};
use crate::util::paths;
use crate::workspace::covers;

/// How far back a step is looked for, which keeps a long line linear.
const REACH: usize = 512;
/// On a line of thousands of steps, this many looks back are shared among them.
const LOOKS: usize = 1 << 20;
const MAX_NAMES: usize = 64;

pub struct PriorSteps<'e> {
    effects: &'e Effects,
    /// The indices of effects that move, copy or go through git.
    steps: Vec<usize>,
    /// Each path that the line deletes, and the index of the last effect that does.
    deleted: BTreeMap<&'e Path, usize>,
}

impl<'e> PriorSteps<'e> {
    pub fn new(effects: &'e Effects) -> PriorSteps<'e> {
        let matters = |kind: &EffectKind| {
            matches!(
                kind,
                EffectKind::Move { .. } | EffectKind::Copy { .. } | EffectKind::Git(_)
            )
        };
        let steps = effects
            .kinds()
            .enumerate()
            .filter(|(_, kind)| matters(kind))
            .map(|(index, _)| index)
            .collect();
        let mut deleted = BTreeMap::new();
        for (index, kind) in effects.kinds().enumerate() {
            if let EffectKind::Delete { target, .. } = kind {
                deleted.extend(target.paths().iter().map(|path| (path.as_path(), index)));
            }
        }
        PriorSteps {
            effects,
            steps,
            deleted,
        }
    }

    /// Latest first.
    fn before(&self, index: usize) -> impl Iterator<Item = usize> {
        let reach = REACH.min(LOOKS / self.steps.len().max(1));
        self.steps[..self.steps.partition_point(|&step| step < index)]
            .iter()
            .copied()
            .rev()
            .take(reach)
    }

    fn kinds_before(&self, index: usize) -> impl Iterator<Item = &'e EffectKind> {
        self.before(index).map(|step| &self.effects.list[step].kind)
    }

    fn succeeded_runs(&self, index: usize) -> Vec<usize> {
        self.effects
            .chain(self.effects.list[index].after)
            .take(REACH)
            .collect()
    }

    /// Those that must have succeeded, latest first. A patch's steps succeed or fail together.
    fn succeeded_steps(&self, index: usize) -> impl Iterator<Item = usize> {
        let runs = if self.steps.is_empty() {
            Vec::new()
        } else {
            self.succeeded_runs(index)
        };
        let has_succeeded = move |run: usize| runs.binary_search_by(|it| run.cmp(it)).is_ok();
        self.before(index)
            .filter(move |&step| self.effects.list[step].by.is_none_or(&has_succeeded))
    }

    fn succeeded(&self, index: usize) -> impl Iterator<Item = &'e EffectKind> {
        self.succeeded_steps(index)
            .map(|step| &self.effects.list[step].kind)
    }

    fn git_steps(&self, index: usize) -> impl Iterator<Item = &'e Git> {
        self.kinds_before(index).filter_map(|kind| {
            if let EffectKind::Git(git) = kind {
                Some(git)
            } else {
                None
            }
        })
    }

    /// Where the files that will be at or below `path` are now.
    pub fn former_names(&self, index: usize, path: &Path) -> Vec<PathBuf> {
        let mut names = vec![path.to_owned()];
        for kind in self.kinds_before(index) {
            if let EffectKind::Move { from, to } = kind {
                let former = |name: &PathBuf| {
                    paths::rebase(name, to, from)
                        .or_else(|| to.starts_with(name).then(|| from.clone()))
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
                .is_some_and(|run| run.has_role(Role::TracksItsMoves))
        };
        self.before(index)
            .filter_map(move |step| match &self.effects.list[step].kind {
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
            EffectKind::Move { from, to } | EffectKind::Copy { from, to } if to == path => {
                Some(from)
            }
            _ => None,
        }
    }

    /// Whether the file has been copied to a place that outlasts the line.
    pub fn copies(&self, index: usize, path: &Path) -> bool {
        self.succeeded_steps(index)
            .any(|step| match &self.effects.list[step].kind {
                EffectKind::Copy { from, to } => {
                    path.starts_with(from)
                        && to
                            .ancestors()
                            .all(|it| self.deleted.get(it).is_none_or(|&at| at < step))
                }
                _ => false,
            })
    }

    pub fn touches_index(&self, index: usize) -> bool {
        self.git_steps(index).any(|git| {
            matches!(
                git.action,
                GitAction::Add { .. } | GitAction::Unstage { .. }
            )
        })
    }

    /// Whether the line has last staged the file, or unstaged it. `None` if it has done neither.
    pub fn staging(&self, index: usize, path: &Path, standing: VcsStatus) -> Option<bool> {
        let succeeded: Vec<usize> = self.succeeded_steps(index).collect();
        self.before(index).find_map(|step| {
            let EffectKind::Git(git) = &self.effects.list[step].kind else {
                return None;
            };
            match &git.action {
                GitAction::Add {
                    pathspecs,
                    untracked,
                } if succeeded.contains(&step) => {
                    let taken = standing == VcsStatus::Modified
                        || *untracked && standing == VcsStatus::Untracked;
                    (taken && covers(git, pathspecs, path)).then_some(true)
                }
                GitAction::Unstage { pathspecs } => covers(git, pathspecs, path).then_some(false),
                _ => None,
            }
        })
    }

    /// Whether the file has been moved away, stashed or committed.
    pub fn saves(&self, index: usize, path: &Path, standing: VcsStatus) -> bool {
        let (mut unstashed, rewinds) = (self.unstashes(index), self.rewinds(index));
        self.succeeded_steps(index).any(|step| {
            let is_staged = || self.staging(step, path, standing) == Some(true);
            match &self.effects.list[step].kind {
                EffectKind::Move { from, .. } => path.starts_with(from),
                EffectKind::Git(git) => match &git.action {
                    GitAction::Stash { pathspecs, .. } => {
                        !std::mem::take(&mut unstashed)
                            && (stashes(git, path, standing) || pathspecs.is_empty() && is_staged())
                    }
                    GitAction::Commit { .. } if rewinds => false,
                    GitAction::Commit { all, pathspecs } if pathspecs.is_empty() => {
                        *all && standing == VcsStatus::Modified || is_staged()
                    }
                    GitAction::Commit { pathspecs, .. } => {
                        (standing == VcsStatus::Modified || is_staged())
                            && covers(git, pathspecs, path)
                    }
                    _ => false,
                },
                _ => false,
            }
        })
    }

    /// Whether the branch is reset past its latest commit, of which the line has not taken hold first.
    pub fn rewinds(&self, index: usize) -> bool {
        let runs = self.effects.list[index]
            .by
            .into_iter()
            .chain(self.succeeded_runs(index));
        let mut from_rewind = runs
            .filter_map(|run| self.effects.run_at(run))
            .take_while(|run| !run.has_role(Role::CommitsWork))
            .skip_while(|run| !run.has_role(Role::RewindsBranch));
        from_rewind.next().is_some() && !from_rewind.any(|run| run.has_role(Role::KeepsHead))
    }

    fn stash_steps(&self, index: usize) -> impl Iterator<Item = &'e Git> {
        use GitAction::{DropStash, Stash, Unstash};
        self.git_steps(index).filter(|git| {
            matches!(
                git.action,
                Stash { .. } | DropStash { .. } | Unstash { keep: false, .. }
            )
        })
    }

    /// Whether the latest stash made on the line has been popped or dropped again.
    fn unstashes(&self, index: usize) -> bool {
        self.stash_steps(index)
            .next()
            .is_some_and(|git| !matches!(git.action, GitAction::Stash { .. }))
    }

    /// An entry from before the line that is now only in the work tree.
    pub fn popped_stash(&self, index: usize) -> Option<&'e str> {
        let mut steps = self.stash_steps(index);
        match (&steps.next()?.action, steps.next()) {
            (GitAction::Unstash { entry, .. }, None) => Some(entry),
            _ => None,
        }
    }

    /// The present name of the entry that will be `entry` once the line's earlier steps have run.
    pub fn name_now(&self, index: usize, entry: &str) -> String {
        let number = entry
            .strip_prefix("stash@{")
            .and_then(|rest| rest.strip_suffix('}')?.parse::<usize>().ok());
        let before = |number: usize, git: &Git| match &git.action {
            GitAction::Stash { .. } => number.saturating_sub(1),
            GitAction::DropStash { entry: Some(gone) } | GitAction::Unstash { entry: gone, .. }
                if gone == "stash@{0}" =>
            {
                number.saturating_add(1)
            }
            _ => number,
        };
        number.map_or_else(
            || entry.to_owned(),
            |it| format!("stash@{{{}}}", self.stash_steps(index).fold(it, before)),
        )
    }

    pub fn has_stashed(&self, index: usize) -> bool {
        self.stash_steps(index).next().is_some()
            && !self.unstashes(index)
            && !self.applies_stash(index, "stash@{0}")
    }

    pub fn is_stashed(&self, index: usize, path: &Path, standing: VcsStatus) -> bool {
        self.stash_steps(index)
            .any(|git| stashes(git, path, standing))
    }

    pub fn applies_stash(&self, index: usize, name: &str) -> bool {
        self.succeeded(index).any(|kind| matches!(kind, EffectKind::Git(Git { action: GitAction::Unstash { entry, .. }, .. }) if entry == name))
    }

    /// Whether the branch's commits have been merged, pushed or given another name.
    pub fn saves_branch(&self, index: usize, branch: &str) -> bool {
        self.succeeded_runs(index)
            .into_iter()
            .filter_map(|run| self.effects.run_at(run))
            .filter(|run| run.has_role(Role::KeepsNamedBranch))
            .any(|run| run.operands().any(|operand| operand == branch))
    }
}

fn stashes(git: &Git, path: &Path, standing: VcsStatus) -> bool {
    let GitAction::Stash {
        pathspecs,
        untracked,
        ignored,
        ..
    } = &git.action
    else {
        return false;
    };
    let taken = match standing {
        VcsStatus::Modified => true,
        VcsStatus::Untracked | VcsStatus::Generated => *untracked,
        VcsStatus::Ignored => *ignored,
        VcsStatus::Unversioned | VcsStatus::History | VcsStatus::Outside => false,
    };
    taken && covers(git, pathspecs, path)
}
