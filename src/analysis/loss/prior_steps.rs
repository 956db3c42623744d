//! How the earlier steps of a command line bear on a later one.
//!
//! A *step* is an effect that moves or copies a file, or goes through git. It can protect a file, as in
//! `git commit -am wip && git reset --hard`, but only if it must have succeeded first: after `;` it
//! protects nothing. A step that adds to the danger counts whether it must have succeeded or not.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::losses::VcsStatus;
use crate::model::{EffectKind, Effects, Git, GitAction, Role, Run};
use crate::util::paths;
use crate::workspace::covers;

/// How far back a step is looked for, which keeps the work on a long line linear.
const MAX_LOOK_BACK: usize = 512;
/// On a line of thousands of steps, this many looks back are shared among them.
const SHARED_LOOKS: usize = 1 << 18;
/// How many names of one path are followed through moves.
const MAX_NAMES: usize = 64;

/// A call's effects, indexed for looking back from any one of them.
pub struct CommandLine<'e> {
    effects: &'e Effects,
    /// The indices of the effects that are steps, in order.
    steps: Vec<usize>,
    /// Each path that the line deletes, and the index of the last effect that does.
    last_deletions: BTreeMap<&'e Path, usize>,
}

impl<'e> CommandLine<'e> {
    pub fn new(effects: &'e Effects) -> CommandLine<'e> {
        let mut steps = Vec::new();
        let mut last_deletions = BTreeMap::new();
        for (index, kind) in effects.kinds().enumerate() {
            match kind {
                EffectKind::Move { .. } | EffectKind::Copy { .. } | EffectKind::Git(_) => {
                    steps.push(index);
                }
                EffectKind::Delete { target, .. } => {
                    for path in target.paths() {
                        last_deletions.insert(path.as_path(), index);
                    }
                }
                _ => {}
            }
        }
        CommandLine {
            effects,
            steps,
            last_deletions,
        }
    }

    /// The steps that come before the effect at `index`.
    pub fn before(&self, index: usize) -> PriorSteps<'_> {
        PriorSteps { line: self, index }
    }

    /// The file that is put at `path`, if the write at `index` is part of a copy or a move.
    pub fn source_of_write(&self, index: usize, path: &Path) -> Option<&'e Path> {
        match &self.effects.list.get(index + 1)?.kind {
            EffectKind::Move { from, to } | EffectKind::Copy { from, to } if to == path => {
                Some(from)
            }
            _ => None,
        }
    }

    /// Whether the write at `index` only puts back a copy of `path` that the line has made.
    pub fn puts_back(&self, index: usize, path: &Path) -> bool {
        self.effects.puts_back(index, path)
    }

    fn step(&self, index: usize) -> Step<'e> {
        let effect = &self.effects.list[index];
        Step {
            index,
            kind: &effect.kind,
            by: effect.by,
            is_in_script: effect.script.is_some(),
        }
    }

    /// Whether an effect after `index` deletes `path`, or a folder above it.
    fn deletes_after(&self, index: usize, path: &Path) -> bool {
        path.ancestors()
            .filter_map(|dir| self.last_deletions.get(dir))
            .any(|&deletion| deletion > index)
    }
}

/// An effect that moves or copies a file, or goes through git.
#[derive(Clone, Copy)]
pub struct Step<'e> {
    index: usize,
    kind: &'e EffectKind,
    /// The index of the run that causes it. A file tool's steps have none.
    by: Option<usize>,
    is_in_script: bool,
}

impl<'e> Step<'e> {
    /// The git command, if the step is one.
    pub fn git(self) -> Option<&'e Git> {
        match self.kind {
            EffectKind::Git(git) => Some(git),
            _ => None,
        }
    }
}

/// What the earlier steps last did to a file's place in the index.
#[derive(Clone, Copy, PartialEq)]
pub enum Staging {
    Staged,
    Unstaged,
    Unchanged,
}

/// The steps that come before one effect.
#[derive(Clone, Copy)]
pub struct PriorSteps<'e> {
    line: &'e CommandLine<'e>,
    index: usize,
}

impl<'e> PriorSteps<'e> {
    /// The steps that may have run, latest first.
    fn all(self) -> impl Iterator<Item = Step<'e>> {
        let steps = &self.line.steps;
        let look_back = MAX_LOOK_BACK.min(SHARED_LOOKS / steps.len().max(1));
        let end = steps.partition_point(|&step| step < self.index);
        let latest_first = steps[..end].iter().rev().take(look_back);
        latest_first.map(move |&step| self.line.step(step))
    }

    /// The steps that must have succeeded, latest first. A patch's steps succeed or fail together.
    ///
    /// A script's steps all count, since a loss that one of them may prevent is not certain.
    pub fn succeeded(self) -> impl Iterator<Item = Step<'e>> {
        let mut runs = Vec::new();
        if !self.line.steps.is_empty() {
            runs.extend(self.succeeded_runs());
            runs.reverse();
        }
        self.all().filter(move |step| {
            step.is_in_script || step.by.is_none_or(|run| runs.binary_search(&run).is_ok())
        })
    }

    /// The indices of the runs that must have succeeded, latest first.
    fn succeeded_runs(self) -> impl Iterator<Item = usize> {
        let effects = self.line.effects;
        effects
            .chain(effects.list[self.index].after)
            .take(MAX_LOOK_BACK)
    }

    fn run_at(self, index: usize) -> Option<&'e Run> {
        self.line.effects.run_at(index)
    }

    /// Where the files that will be at or below `path` are now, before the line has moved them there.
    pub fn former_names(self, path: &Path) -> Vec<PathBuf> {
        let mut names = vec![path.to_owned()];
        for step in self.all() {
            let EffectKind::Move { from, to } = step.kind else {
                continue;
            };
            let earlier: Vec<PathBuf> = names
                .iter()
                .filter_map(|name| name_before_move(name, from, to))
                .collect();
            for name in earlier {
                if names.len() < MAX_NAMES && !names.contains(&name) {
                    names.push(name);
                }
            }
        }
        names.remove(0);
        names
    }

    /// The new names that the line gives to files behind git's back, of those that `git` works on.
    pub fn newly_untracked(self, git: &Git, pathspecs: &[String]) -> Vec<PathBuf> {
        let mut names = Vec::new();
        for step in self.all() {
            if let EffectKind::Move { to, .. } = step.kind
                && !self.is_tracked_move(step)
                && to.starts_with(&git.dir)
                && covers(git, pathspecs, to)
            {
                names.push(to.clone());
            }
        }
        names
    }

    fn is_tracked_move(self, step: Step) -> bool {
        let run = step.by.and_then(|run| self.run_at(run));
        run.is_some_and(|run| run.has_role(Role::TracksItsMoves))
    }

    /// Whether the file has been copied to a place that outlasts the line.
    pub fn copies(self, path: &Path) -> bool {
        self.succeeded().any(|step| {
            let EffectKind::Copy { from, to } = step.kind else {
                return false;
            };
            path.starts_with(from) && !self.line.deletes_after(step.index, to)
        })
    }

    /// Whether any file may have been staged or unstaged.
    pub fn touches_index(self) -> bool {
        self.all().filter_map(Step::git).any(|git| {
            matches!(
                git.action,
                GitAction::Add { .. } | GitAction::Unstage { .. }
            )
        })
    }

    /// Whether the file, whose status is now `status`, has last been staged or unstaged.
    pub fn staging(self, path: &Path, status: VcsStatus) -> Staging {
        let succeeded: Vec<usize> = self.succeeded().map(|step| step.index).collect();
        for step in self.all() {
            let Some(git) = step.git() else { continue };
            if succeeded.contains(&step.index) && stages(git, path, status) {
                return Staging::Staged;
            }
            if let GitAction::Unstage { pathspecs } = &git.action
                && covers(git, pathspecs, path)
            {
                return Staging::Unstaged;
            }
        }
        Staging::Unchanged
    }

    /// Whether the file has been moved away, stashed or committed.
    pub fn saves(self, path: &Path, status: VcsStatus) -> bool {
        let mut is_stash_undone = self.undoes_latest_stash();
        let is_commit_undone = self.rewinds_branch();
        for step in self.succeeded() {
            if let EffectKind::Move { from, .. } = step.kind
                && path.starts_with(from)
            {
                return true;
            }
            let Some(git) = step.git() else { continue };
            let is_undone = match git.action {
                // Only the latest stash is undone: the ones before it still count.
                GitAction::Stash { .. } => std::mem::take(&mut is_stash_undone),
                GitAction::Commit { .. } => is_commit_undone,
                _ => continue,
            };
            if !is_undone && self.line.before(step.index).is_taken_by(git, path, status) {
                return true;
            }
        }
        false
    }

    /// Whether `git`, a stash or a commit that follows these steps, takes the file's content.
    fn is_taken_by(self, git: &Git, path: &Path, status: VcsStatus) -> bool {
        let is_modified = status == VcsStatus::Modified;
        match &git.action {
            GitAction::Stash { pathspecs, .. } => {
                stashes(git, path, status)
                    || (pathspecs.is_empty() && self.has_staged(path, status))
            }
            GitAction::Commit { all, pathspecs } if pathspecs.is_empty() => {
                (*all && is_modified) || self.has_staged(path, status)
            }
            GitAction::Commit { pathspecs, .. } => {
                (is_modified || self.has_staged(path, status)) && covers(git, pathspecs, path)
            }
            _ => false,
        }
    }

    fn has_staged(self, path: &Path, status: VcsStatus) -> bool {
        self.staging(path, status) == Staging::Staged
    }

    /// The git commands that add an entry to the stash or remove one, latest first.
    pub fn stash_changes(self) -> impl Iterator<Item = &'e Git> {
        self.all().filter_map(Step::git).filter(|git| {
            matches!(
                git.action,
                GitAction::Stash { .. }
                    | GitAction::DropStash { .. }
                    | GitAction::Unstash { keep: false, .. }
            )
        })
    }

    /// Whether the latest change to the stash pops or drops an entry.
    pub fn undoes_latest_stash(self) -> bool {
        let latest = self.stash_changes().next();
        latest.is_some_and(|git| !matches!(git.action, GitAction::Stash { .. }))
    }

    /// Whether the branch is reset past its latest commit, here or earlier on the line, without that
    /// commit having been given another name first.
    pub fn rewinds_branch(self) -> bool {
        let own_run = self.line.effects.list[self.index].by;
        let runs = own_run.into_iter().chain(self.succeeded_runs());
        let mut since_commit = runs
            .filter_map(|run| self.run_at(run))
            .take_while(|run| !run.has_role(Role::CommitsWork));
        if !since_commit.any(|run| run.has_role(Role::RewindsBranch)) {
            return false;
        }
        // What is left of the runs came before the reset.
        !since_commit.any(|run| run.has_role(Role::KeepsHead))
    }

    /// Whether the branch's commits have been merged, pushed or given another name.
    pub fn saves_branch(self, branch: &str) -> bool {
        self.succeeded_runs()
            .filter_map(|run| self.run_at(run))
            .filter(|run| run.has_role(Role::KeepsNamedBranch))
            .any(|run| run.operands().any(|operand| operand == branch))
    }
}

/// Where what will be at or below `name` is before a move, if the move puts anything there.
fn name_before_move(name: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    if let Some(former) = paths::rebase(name, to, from) {
        return Some(former);
    }
    if to.starts_with(name) {
        return Some(from.to_owned());
    }
    None
}

/// Whether `git` stages the file.
fn stages(git: &Git, path: &Path, status: VcsStatus) -> bool {
    let GitAction::Add {
        pathspecs,
        untracked,
        ..
    } = &git.action
    else {
        return false;
    };
    let takes_such_files = match status {
        VcsStatus::Modified => true,
        VcsStatus::Untracked => *untracked,
        _ => false,
    };
    takes_such_files && covers(git, pathspecs, path)
}

/// Whether `git` stashes the file.
pub fn stashes(git: &Git, path: &Path, status: VcsStatus) -> bool {
    let GitAction::Stash {
        pathspecs,
        untracked,
        ignored,
        ..
    } = &git.action
    else {
        return false;
    };
    let takes_such_files = match status {
        VcsStatus::Modified => true,
        VcsStatus::Untracked | VcsStatus::Generated => *untracked,
        VcsStatus::Ignored => *ignored,
        VcsStatus::Unversioned | VcsStatus::History | VcsStatus::Outside => false,
    };
    takes_such_files && covers(git, pathspecs, path)
}
