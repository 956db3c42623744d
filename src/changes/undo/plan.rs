//! Decides what an undo restores and what it leaves. Nothing here changes a file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::databases;
use super::later::{LaterChanges, Recorded, is_no_file, may_be_same};
use super::step::Step;
use crate::changes::checkpoint::FileRecord;
use crate::changes::copies;
use crate::changes::precious::{database_of, is_database};
use crate::changes::record::{JournalRecord, Turn};
use crate::changes::snapshot::{Actor, Change, Snapshot};
use crate::changes::store::Store;
use crate::changes::version::Version;
use crate::state::{Memory, State};
use crate::util::Time;
use crate::workspace::{Blob, Workspace};

#[derive(Default)]
pub struct Options {
    /// If any are given, only files at or below these are restored.
    pub paths: Vec<PathBuf>,
    pub force: bool,
}

impl Options {
    pub fn wants(&self, path: &Path) -> bool {
        self.paths.is_empty()
            || self.names(path)
            || self.paths.iter().any(|wanted| path.starts_with(wanted))
    }

    /// To name a database is to name its log.
    fn names(&self, path: &Path) -> bool {
        self.paths
            .iter()
            .any(|wanted| path == wanted || database_of(path) == *wanted)
    }
}

#[derive(Debug, Default)]
pub struct Plan {
    /// The snapshots that it takes back.
    pub undoes: Vec<u64>,
    pub steps: Vec<Step>,
    pub left: Vec<Left>,
}

#[derive(Debug)]
pub struct Left {
    pub path: PathBuf,
    pub because: LeftBecause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LeftBecause {
    /// The user or another session has changed it since.
    ChangedSince,
    /// A server may have it open, and may have written rows that matter.
    Database,
    /// It changed while the call that lost other work ran, perhaps in the user's editor, and nothing
    /// of it was destroyed.
    MayBeUsers,
}

/// All the snapshots of a project, and its latest turn.
pub struct History<'a> {
    workspace: &'a Workspace,
    /// Oldest first.
    pub snapshots: Vec<Snapshot>,
    checkpoint: Vec<FileRecord>,
    turn: Option<Turn>,
    pruned_through: Time,
}

impl<'a> History<'a> {
    pub fn load(store: &Store, state: Option<&State>, workspace: &'a Workspace) -> History<'a> {
        let memory = state.map(Memory::of_project);
        let mut record = memory.as_ref().map(JournalRecord::load).unwrap_or_default();
        let files = memory.map(|memory| FileRecord::load_below(&memory, Path::new("")));
        History {
            workspace,
            snapshots: store.snapshots(workspace).collect(),
            checkpoint: files.unwrap_or_default(),
            turn: record.turns.pop(),
            pruned_through: record.pruned_through,
        }
    }

    /// Every version of every file that the snapshots or the checkpoint know.
    pub fn versions(&self) -> impl Iterator<Item = (&Path, &Version)> {
        let changes = self.snapshots.iter().flat_map(|snapshot| &snapshot.changes);
        let past = changes.flat_map(|it| it.versions().map(|version| (it.path.as_path(), version)));
        past.chain(
            self.checkpoint
                .iter()
                .map(|it| (it.path.as_path(), &it.version)),
        )
    }

    /// The turn that the latest prompt began.
    pub fn latest_turn(&self) -> Option<&Turn> {
        self.turn.as_ref()
    }

    fn is_of_latest_turn(&self, snapshot: &Snapshot) -> bool {
        let (Actor::Agent { session, turn }, Some(latest)) = (&snapshot.actor, &self.turn) else {
            return false;
        };
        *session == latest.session && *turn == latest.started
    }

    /// False for the copies that were made before a call that the user declined.
    pub fn has_happened(&self, snapshot: &Snapshot) -> bool {
        !snapshot.unconfirmed || copies::has_come_true(snapshot, self.workspace)
    }

    /// What a plain `undo` takes back: the undo that has just been made; else the latest turn's loss, if
    /// one is not undone yet; else the latest copy.
    pub fn latest(&self, options: &Options) -> Option<&Snapshot> {
        let mut candidates = self.snapshots.iter().rev().filter(|snapshot| {
            let is_undo = matches!(snapshot.actor, Actor::Undo { .. });
            // An undo that turned out to change nothing is still the one that a second undo means.
            let is_wanted = options.paths.is_empty()
                || snapshot.changes.iter().any(|it| options.wants(&it.path));
            snapshot.actor != Actor::User
                && (is_undo || snapshot.holds_copy())
                && is_wanted
                && self.has_happened(snapshot)
        });
        let newest = candidates.next()?;
        if let Actor::Undo { of } = &newest.actor {
            return match of.as_slice() {
                [id] => self.partly_rescued(*id, newest).or(Some(newest)),
                _ => Some(newest),
            };
        }
        let is_open_loss = |snapshot: &&Snapshot| {
            snapshot.has_loss() && self.is_of_latest_turn(snapshot) && !self.is_undone(snapshot.id)
        };
        [newest]
            .into_iter()
            .chain(candidates)
            .find(is_open_loss)
            .or(Some(newest))
    }

    /// The loss of which `undo` has brought back only some files, as with `--path`. Whoever goes on with a
    /// plain undo wants the others, and not to lose the first ones again.
    fn partly_rescued(&self, id: u64, undo: &Snapshot) -> Option<&Snapshot> {
        let is_still_lost = |change: &Change| {
            change.lost
                && undo
                    .changes
                    .iter()
                    .all(|restored| restored.path != change.path)
                && change.after.as_ref() == Some(&copies::present_version(change, self.workspace))
        };
        let loss = self.snapshots.iter().find(|snapshot| snapshot.id == id)?;
        (!undo.changes.is_empty() && loss.changes.iter().any(is_still_lost)).then_some(loss)
    }

    /// An undo that was itself undone does not count.
    pub fn is_undone(&self, id: u64) -> bool {
        self.snapshots.iter().any(|snapshot| match &snapshot.actor {
            Actor::Undo { of } => {
                snapshot.id > id && of.contains(&id) && !self.is_undone(snapshot.id)
            }
            _ => false,
        })
    }

    pub fn plan_for(&self, snapshot: &Snapshot, options: &Options) -> Plan {
        let mut plan = Plan {
            undoes: vec![snapshot.id],
            ..Plan::default()
        };
        let later = LaterChanges::starting_at(snapshot.id, &self.snapshots);
        let has_loss = snapshot.has_loss();
        // A file that has taken the place of one of these must go, or the work cannot come back.
        let lost = snapshot.changes.iter().filter(|change| change.lost);
        let lost_folders: BTreeSet<&Path> =
            lost.flat_map(|it| it.path.ancestors().skip(1)).collect();
        let wanted = snapshot.changes.iter().filter(|it| options.wants(&it.path));
        let staged = self.staged_now(wanted.clone());
        for change in wanted {
            let step = self.step_for(change.clone(), &staged, options);
            if !step.does_anything() {
                continue;
            }
            // If the file is gone, restoring it replaces nobody's work.
            let is_changed = !step.present.is_absent() && later.changed_by_another(&step, snapshot);
            let is_doubtful = has_loss
                && change.uncertain
                && !change.lost
                && step.present.has_content()
                && !lost_folders.contains(change.path.as_path());
            let because = if is_changed {
                Some(LeftBecause::ChangedSince)
            } else if is_doubtful && !options.names(&change.path) {
                Some(LeftBecause::MayBeUsers)
            } else {
                None
            };
            plan.add(step, because.filter(|_| !options.force));
        }
        let recorded: Vec<&Change> = snapshot.changes.iter().collect();
        let missing = databases::missing_steps(&plan.steps, &recorded, snapshot.at, self.workspace);
        plan.keep_databases_whole(missing, options);
        plan
    }

    pub fn plan_for_turn(&self, options: &Options) -> Result<Plan> {
        let turn = self
            .turn
            .as_ref()
            .context("no agent has taken a turn in this project yet")?;
        if !options.force && turn.has_head_moved(self.workspace) {
            bail!(
                "HEAD has moved since the turn began, so restoring its files would mix two states of the \
                 project; go back with git, or add --force"
            );
        }
        if !options.force && self.pruned_through >= turn.started {
            bail!("the store no longer has all of this turn; add --force to take back the rest");
        }
        let mut plan = Plan::default();
        let mut by_file: BTreeMap<(&Path, Option<&str>), Vec<Recorded>> = BTreeMap::new();
        let of_turn = self
            .snapshots
            .iter()
            .filter(|it| self.is_of_latest_turn(it) && self.has_happened(it));
        for snapshot in of_turn {
            plan.undoes.push(snapshot.id);
            for change in snapshot.changes.iter().filter(|it| options.wants(&it.path)) {
                let changes = by_file.entry((&change.path, commit_of(change)));
                changes.or_default().push(Recorded { snapshot, change });
            }
        }
        for changes in by_file.values_mut() {
            changes.sort_by_key(Recorded::seen_at);
        }
        let first_id = plan.undoes.first().copied().unwrap_or_default();
        let later = LaterChanges::starting_at(first_id, &self.snapshots);
        let staged = self.staged_now(by_file.values().flatten().map(|it| it.change));
        for (first, change) in by_file.values().filter_map(|changes| join(changes)) {
            let step = self.step_for(change, &staged, options);
            if !step.does_anything() {
                continue;
            }
            let path = &step.change.path;
            let because = if is_database(path) && !step.present.is_absent() && !options.names(path)
            {
                Some(LeftBecause::Database)
            } else if !options.force && later.changed_by_another(&step, first) {
                Some(LeftBecause::ChangedSince)
            } else {
                None
            };
            plan.add(step, because);
        }
        let recorded: Vec<&Change> = by_file.values().map(|changes| changes[0].change).collect();
        let missing =
            databases::missing_steps(&plan.steps, &recorded, turn.started, self.workspace);
        plan.keep_databases_whole(missing, options);
        plan.drop_folders_without_a_place();
        Ok(plan)
    }

    /// What git's index has now, at each path where one of these changes touched it.
    fn staged_now<'c>(&self, changes: impl Iterator<Item = &'c Change>) -> BTreeMap<PathBuf, Blob> {
        let of_index = changes.filter(|change| change.index.is_some());
        let paths: BTreeSet<&Path> = of_index.map(|change| change.path.as_path()).collect();
        let mut asked = BTreeSet::new();
        let mut staged = BTreeMap::new();
        for folder in paths.iter().filter_map(|path| path.parent()) {
            let Some(git) = self.workspace.repository(folder) else {
                continue;
            };
            if !asked.insert(git.top.clone()) {
                continue;
            }
            git.each_index_entry(|entry| {
                if paths.contains(entry.path.as_path()) {
                    staged.extend(entry.blob.map(|blob| (entry.path, blob)));
                }
            });
        }
        staged
    }

    /// The index is restored only where nobody has staged something else since.
    fn step_for(
        &self,
        mut change: Change,
        staged: &BTreeMap<PathBuf, Blob>,
        options: &Options,
    ) -> Step {
        let staged = staged.get(&change.path);
        if let Some(mut index) = change.index.take()
            && index.before.as_ref() != staged
            && (options.force || index.after.as_ref() == staged)
        {
            index.after = staged.cloned();
            change.index = Some(index);
        }
        // A file that has taken a folder's place must go before the folder's files come back.
        let left_file = change.after.as_ref().is_some_and(|it| !is_no_file(it));
        if left_file && matches!(change.before, Version::Folder { .. }) {
            change.before = Version::Absent;
        }
        let present = copies::present_version(&change, self.workspace);
        Step { change, present }
    }
}

impl Plan {
    fn add(&mut self, step: Step, left_because: Option<LeftBecause>) {
        match left_because {
            Some(because) if step.changes_file() => self.left.push(Left {
                path: step.change.path,
                because,
            }),
            _ => self.steps.push(step),
        }
    }

    /// Restores all of a database's files or none. The `missing` ones have been written to since.
    fn keep_databases_whole(&mut self, missing: Vec<Step>, options: &Options) {
        for step in missing {
            if self.left.iter().all(|left| left.path != step.change.path) {
                self.add(step, (!options.force).then_some(LeftBecause::ChangedSince));
            }
        }
        let left = self.left.iter().filter(|left| is_database(&left.path));
        let reasons: BTreeMap<PathBuf, LeftBecause> = left
            .map(|left| (database_of(&left.path), left.because))
            .collect();
        for step in std::mem::take(&mut self.steps) {
            // A database that is gone is brought back whatever lies beside it.
            let is_gone =
                step.present.is_absent() && database_of(&step.change.path) == step.change.path;
            let because = reasons.get(&database_of(&step.change.path)).copied();
            self.add(step, because.filter(|_| !is_gone));
        }
    }

    /// A folder that the turn made in a file's place, and then deleted, is not brought back.
    fn drop_folders_without_a_place(&mut self) {
        let files = self
            .steps
            .iter()
            .filter(|it| it.changes_file() && it.puts_file_back());
        let files: BTreeSet<PathBuf> = files.map(|it| it.change.path.clone()).collect();
        self.steps.retain(|step| {
            !matches!(step.change.before, Version::Folder { .. })
                || !step.change.path.ancestors().any(|it| files.contains(it))
        });
    }
}

fn commit_of(change: &Change) -> Option<&str> {
    match &change.before {
        Version::Commit { commit, .. } => Some(commit),
        _ => None,
    }
}

/// One change that does what all of a turn's changes to a file did, and the snapshot in which they began.
fn join<'s>(changes: &[Recorded<'s>]) -> Option<(&'s Snapshot, Change)> {
    let mut first = *changes.first()?;
    let mut whole = first.change.clone();
    for &later in &changes[1..] {
        // Until a call changes the file itself, the user's later versions are the ones to restore.
        if !whole.changes_file() && later.change.changes_file() {
            first = later;
            whole.before.clone_from(&later.change.before);
            whole.owner.clone_from(&later.change.owner);
        }
        whole.extend_with(later.change);
    }
    if whole.changes_file() {
        return Some((first.snapshot, whole));
    }
    // The turn ends where it began, but on its way it may have destroyed a version of the user's.
    let interruption = changes
        .windows(2)
        .rposition(|pair| !follows(pair[1].change, pair[0].change));
    if let Some(place) = interruption {
        let (snapshot, rest) = join(&changes[place + 1..])?;
        return Some((
            snapshot,
            Change {
                index: whole.index,
                ..rest
            },
        ));
    }
    Some((first.snapshot, whole))
}

fn follows(later: &Change, earlier: &Change) -> bool {
    let after = earlier.after.as_ref();
    after.is_none_or(|after| may_be_same(after, &later.before))
}
