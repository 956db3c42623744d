//! Decides what an undo restores and what it leaves. Nothing here changes a file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use crate::changes::checkpoint::FileRecord;
use crate::changes::copies;
use crate::changes::precious::is_database;
use crate::changes::record::{JournalRecord, Turn};
use crate::changes::snapshot::{Actor, Change, Snapshot};
use crate::changes::store::Store;
use crate::changes::version::Version;
use crate::state::{Memory, State};
use crate::util::Time;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Options {
    /// If any are given, only files at or below these are restored.
    pub paths: Vec<PathBuf>,
    pub force: bool,
}

impl Options {
    pub fn wants(&self, path: &Path) -> bool {
        self.paths.is_empty() || self.paths.iter().any(|wanted| path.starts_with(wanted))
    }

    fn names(&self, path: &Path) -> bool {
        self.paths.iter().any(|wanted| path == wanted)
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
pub struct Step {
    /// Its version before is what the step restores.
    pub change: Change,
    /// What is there as the plan is made. If that changes meanwhile, the step is not carried out.
    pub present: Version,
}

impl Step {
    /// Whether it removes a file that was created.
    pub fn removes(&self) -> bool {
        self.change.before.is_absent() && self.changes_file()
    }

    /// False if only the index is restored.
    pub fn changes_file(&self) -> bool {
        self.change.after.as_ref() != Some(&self.change.before)
            && self.present != self.change.before
    }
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
            snapshot.actor != Actor::User
                && (is_undo || snapshot.holds_copy())
                && snapshot
                    .changes
                    .iter()
                    .any(|change| options.wants(&change.path))
                && self.has_happened(snapshot)
        });
        let newest = candidates.next()?;
        if matches!(newest.actor, Actor::Undo { .. }) {
            return Some(newest);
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
        let later = LaterChanges::after(snapshot.id, &self.snapshots);
        let has_loss = snapshot.has_loss();
        // A file that has taken the place of one of these must go, or the work cannot come back.
        let lost = snapshot.changes.iter().filter(|change| change.lost);
        let lost_folders: BTreeSet<&Path> =
            lost.flat_map(|it| it.path.ancestors().skip(1)).collect();
        for change in snapshot
            .changes
            .iter()
            .filter(|change| options.wants(&change.path))
        {
            let Some(step) = self.step_for(change.clone()) else {
                continue;
            };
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
        let mut earliest: BTreeMap<(&Path, Option<&str>), (&Snapshot, Change)> = BTreeMap::new();
        let of_turn = self
            .snapshots
            .iter()
            .filter(|it| self.is_of_latest_turn(it) && self.has_happened(it));
        for snapshot in of_turn {
            plan.undoes.push(snapshot.id);
            for change in snapshot
                .changes
                .iter()
                .filter(|change| options.wants(&change.path))
            {
                let known = earliest.entry((&change.path, commit_of(change)));
                let (first, whole) = known.or_insert_with(|| (snapshot, change.clone()));
                // Until a call changes the file itself, the user's later versions are the ones to restore.
                if !whole.changes_file() && change.changes_file() {
                    *first = snapshot;
                    whole.before = change.before.clone();
                }
                whole.extend_with(change);
            }
        }
        let first_id = plan.undoes.first().copied().unwrap_or_default();
        let later = LaterChanges::after(first_id, &self.snapshots);
        for (first, change) in earliest.into_values() {
            let Some(step) = self.step_for(change) else {
                continue;
            };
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
        Ok(plan)
    }

    /// `None` if there is nothing to do.
    fn step_for(&self, change: Change) -> Option<Step> {
        let present = copies::present_version(&change, self.workspace);
        let step = Step { change, present };
        let is_there = matches!(
            (&step.change.before, &step.present),
            (Version::Folder { .. }, Version::Folder { .. })
        );
        let restores_index = step
            .change
            .index
            .as_ref()
            .is_some_and(|it| it.before != it.after);
        (step.changes_file() && !is_there || restores_index).then_some(step)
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
}

fn commit_of(change: &Change) -> Option<&str> {
    match &change.before {
        Version::Commit { commit, .. } => Some(commit),
        _ => None,
    }
}

/// The changes to each file in the snapshots after a given one.
struct LaterChanges<'s> {
    by_path: BTreeMap<&'s Path, Vec<(&'s Snapshot, &'s Change)>>,
}

impl<'s> LaterChanges<'s> {
    fn after(id: u64, snapshots: &'s [Snapshot]) -> LaterChanges<'s> {
        let mut by_path: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for snapshot in snapshots.iter().filter(|snapshot| snapshot.id > id) {
            for change in snapshot
                .changes
                .iter()
                .filter(|it| it.changes_file() && it.after.is_some())
            {
                by_path
                    .entry(&change.path)
                    .or_default()
                    .push((snapshot, change));
            }
        }
        LaterChanges { by_path }
    }

    /// Whether the journal saw somebody else change the file, or the file is not as the journal last saw it.
    fn changed_by_another(&self, step: &Step, since: &Snapshot) -> bool {
        // Format 1 and copies made without the state tell nothing of what came afterwards.
        let Some(mut last_seen) = step.change.after.as_ref() else {
            return false;
        };
        let later = self
            .by_path
            .get(step.change.path.as_path())
            .into_iter()
            .flatten();
        for (snapshot, change) in later.filter(|(snapshot, _)| snapshot.id > since.id) {
            if is_another(&snapshot.actor, &since.actor) {
                return true;
            }
            last_seen = change.after.as_ref().unwrap_or(last_seen);
        }
        // A change to a committed file would have been in the journal.
        let is_comparable = !matches!(last_seen, Version::Committed { .. });
        let is_folder = matches!(step.present, Version::Folder { .. });
        is_comparable && !is_folder && *last_seen != step.present
    }
}

fn is_another(later: &Actor, first: &Actor) -> bool {
    match (later, first) {
        (Actor::Agent { session, .. }, Actor::Agent { session: first, .. }) => session != first,
        (Actor::User, _) => true,
        _ => false,
    }
}
