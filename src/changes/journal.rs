//! The steps of the change journal: a call begins, calls end, a milestone is reached.
//!
//! Each step holds the store's lock, looks at as much of the disk as it must, gives each change to whoever
//! made it, and saves. Snapshots are saved before the checkpoint moves on, so a hook that is killed in
//! between leaves a change to be found twice, never one that is missed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::checkpoint::{Checkpoint, key_of};
use super::copies;
use super::ownership::Ownership;
use super::precious::Precious;
use super::prune::{self, InUse};
use super::reach::Reach;
use super::record::JournalRecord;
use super::renaming;
use super::snapshot::{Actor, Change, Snapshot};
use super::store::{LockedStore, Store};
use super::version::{Owner, Version};
use super::watch::{Caller, Phase, Span, Watch};
use crate::state::{Entry, Memory, State};
use crate::util::Time;
use crate::workspace::{Keep, Workspace};

/// More calls than this are never in progress, so the oldest have been abandoned.
const MAX_WATCHES: usize = 64;
/// A milestone scans at most this many of the project's other work trees.
const MAX_OTHER_WORK_TREES: usize = 16;

/// What the journal works with.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub workspace: &'a Workspace,
    pub store: &'a Store,
    pub precious: &'a Precious<'a>,
    pub now: Time,
}

/// A call that is about to run, or that the user is about to be asked about.
#[derive(Default)]
pub struct NewCall {
    /// The hash of the host's id for it, or 0.
    pub id: u32,
    /// The call, in a form that is safe to store.
    pub reason: String,
    pub reach: Reach,
    /// It edits through a file tool, so its files are kept even if they are named like build output.
    pub is_edit: bool,
    /// What it is predicted to destroy.
    pub copies: Vec<Keep>,
    pub asked: bool,
    /// If so, a call whose result never comes may not have run.
    pub host_sends_results: bool,
    /// Files that it knowingly replaces, or has copied first.
    pub excused: Vec<PathBuf>,
    /// Files whose loss a note is announcing.
    pub announced: Vec<PathBuf>,
    /// The stash entries that it applies, by commit.
    pub applied_stashes: Vec<String>,
}

/// How calls come to an end.
#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    /// The result has come.
    Finished,
    /// The result says that it goes on in the background.
    GoesOn,
    /// The host sends no results, so a call that was let through is taken to have run. Somebody else
    /// is known to have written these of its files.
    Assumed { written_by_another: Vec<PathBuf> },
    /// No result came, or the host says that it never ran.
    Unconfirmed,
}

/// The events at which every tree is scanned, however large.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Milestone {
    SessionStart,
    Prompt,
    Stop,
}

/// What a call really changed.
#[derive(Clone, Debug)]
pub struct Report {
    pub snapshot: Snapshot,
    /// Empty for the main agent.
    pub agent: String,
    /// The user agreed to it.
    pub asked: bool,
    /// Unless it is [`Phase::Running`], the user may have made the changes.
    pub phase: Phase,
    /// Files whose loss a note announced before the call.
    pub announced: Vec<PathBuf>,
}

/// What a step has to tell.
#[derive(Debug, Default)]
pub struct News {
    pub reports: Vec<Report>,
    /// For the user: what is not protected.
    pub warnings: Vec<String>,
    /// The snapshot with the copies that were made before a call.
    pub snapshot: Option<u64>,
    /// Why those copies could not be made.
    pub copy_error: Option<anyhow::Error>,
}

impl News {
    /// Adds the reports and warnings of a later step.
    pub fn extend(&mut self, later: News) {
        self.reports.extend(later.reports);
        self.warnings.extend(later.warnings);
    }
}

pub struct Journal<'a> {
    pub(super) site: Site<'a>,
    pub(super) store: LockedStore<'a>,
    pub(super) memory: Memory<'a>,
    pub(super) record: JournalRecord,
    pub(super) checkpoint: Checkpoint<'a>,
    /// Changes that have been found and are not in a snapshot yet, by their watch's place.
    pub(super) unsaved: BTreeMap<usize, Vec<Change>>,
    pub(super) entries: Vec<Entry>,
    pub(super) news: News,
    /// The trees that this step has scanned in full.
    pub(super) scanned: BTreeSet<PathBuf>,
    as_loaded: JournalRecord,
    last_id_when_opened: u64,
}

impl<'a> Journal<'a> {
    /// Waits for the store's lock.
    pub fn open(site: Site<'a>, state: &'a State) -> Result<Journal<'a>> {
        let store = site.store.lock()?;
        let memory = Memory::of_project(state);
        let mut record = JournalRecord::load(&memory);
        renaming::follow_project(&memory, &mut record, &site.workspace.project.main, site.now)?;
        // An unreadable checkpoint must not pass for an empty one.
        state.check()?;
        let mut journal = Journal {
            site,
            last_id_when_opened: store.tally.get().last_id,
            store,
            checkpoint: Checkpoint::new(memory.clone()),
            memory,
            as_loaded: record.clone(),
            record,
            unsaved: BTreeMap::new(),
            entries: Vec::new(),
            news: News::default(),
            scanned: BTreeSet::new(),
        };
        journal.close_abandoned();
        Ok(journal)
    }

    fn close_abandoned(&mut self) {
        let surplus = self.record.watches.len().saturating_sub(MAX_WATCHES);
        for (place, watch) in self.record.watches.iter_mut().enumerate() {
            if place < surplus || watch.is_abandoned(self.site.now) {
                watch.close_unconfirmed();
            }
        }
    }

    /// Makes sure that all that the call may change is kept, and opens a watch for it.
    pub fn begin(mut self, call: &NewCall, ownership: &Ownership) -> Result<News> {
        let caller = ownership.caller();
        let twin = self.record.watches.iter().find(|watch| {
            call.id != 0 && watch.is_call(caller, call.id, watch.at) && watch.reason == call.reason
        });
        // The same call arrives twice where two hooks are wired.
        if let Some(twin) = twin.filter(|twin| self.site.now.since(twin.at).as_secs() < 2) {
            self.news.snapshot = twin.snapshot;
            return self.commit(None);
        }
        let mut watch = self.new_watch(call, caller);
        self.look_before(&mut watch, call.is_edit, ownership)?;
        match self.save_copies(call, caller) {
            Ok(snapshot) => watch.snapshot = snapshot,
            Err(error) => self.news.copy_error = Some(error),
        }
        self.news.snapshot = watch.snapshot;
        for top in &watch.trees {
            self.record
                .enter_turn(caller, Path::new(top), self.site.workspace);
        }
        self.record.watches.push(watch);
        self.commit(None)
    }

    pub fn has_watch(&self, is_wanted: impl Fn(&Watch) -> bool) -> bool {
        self.record.watches.iter().any(is_wanted)
    }

    /// Watches a call again that began at `at`, so that it can be ended.
    pub fn resume(&mut self, mut call: NewCall, caller: &Caller, at: Time) {
        // The records of its clean files are gone, so only a scan can tell what became of them.
        call.reach.needs_scan = true;
        self.record.watches.push(Watch {
            at,
            ..self.new_watch(&call, caller)
        });
    }

    fn new_watch(&self, call: &NewCall, caller: &Caller) -> Watch {
        let project = &self.site.workspace.project;
        let places = call.reach.folders.iter().chain(&call.reach.named);
        let mut trees: Vec<String> = places
            .filter_map(|path| project.work_tree_of(path))
            .map(key_of)
            .collect();
        trees.sort_unstable();
        trees.dedup();
        if trees.is_empty() {
            trees.push(key_of(&project.root));
        }
        let storable = |paths: &[PathBuf]| {
            let as_text = paths.iter().filter(|path| path.to_str().is_some());
            as_text.cloned().collect()
        };
        Watch {
            caller: caller.clone(),
            id: call.id,
            at: self.site.now,
            reason: call.reason.clone(),
            phase: if call.asked {
                Phase::Unconfirmed
            } else {
                Phase::Running
            },
            reach: call.reach.clone(),
            trees,
            asked: call.asked,
            host_sends_results: call.host_sends_results,
            excused: storable(&call.excused),
            announced: storable(&call.announced),
            applied_stashes: call.applied_stashes.clone(),
            ..Watch::default()
        }
    }

    fn save_copies(&mut self, call: &NewCall, caller: &Caller) -> Result<Option<u64>> {
        if call.copies.is_empty() {
            return Ok(None);
        }
        let mut snapshot = predicted_snapshot(self.site, &self.store, call, caller)?;
        for change in &mut snapshot.changes {
            let record = self.checkpoint.get(&change.path);
            change.owner = record.and_then(|record| record.owner.clone());
        }
        let mut owners = snapshot
            .changes
            .iter()
            .filter_map(|change| change.owner.as_ref());
        let holds_others_work = call.asked || owners.any(|owner| !caller.surely_owns(owner));
        let unreadable = snapshot
            .changes
            .iter()
            .filter(|it| matches!(it.before, Version::NotKept { .. }));
        let unreadable: Vec<PathBuf> = unreadable.map(|change| change.path.clone()).collect();
        self.tell_of_files_not_kept(&unreadable);
        self.store.save(&mut snapshot)?;
        if holds_others_work {
            self.store.sync(&snapshot)?;
        }
        Ok(Some(snapshot.id))
    }

    /// Ends those of the caller's session's calls that `is_over` picks, and reports what they changed.
    pub fn end(
        mut self,
        caller: &Caller,
        is_over: impl Fn(&Watch) -> bool,
        ending: &Ending,
    ) -> Result<News> {
        let mut also_compare = Vec::new();
        for watch in &mut self.record.watches {
            if watch.caller.session == caller.session && is_over(watch) {
                also_compare.extend(watch.reach.named.iter().cloned());
                watch.end(ending);
            }
        }
        self.look_after(caller, &also_compare)?;
        self.commit(Some(caller))
    }

    /// Scans every work tree. Calls of the session that cannot be running any more are closed.
    pub fn reach(mut self, milestone: Milestone, caller: &Caller) -> Result<News> {
        // With no call at work, it is the user who has moved the project away. Its files are not deleted.
        if self.record.watches.is_empty() && !self.site.workspace.project.main.is_dir() {
            return Ok(self.news);
        }
        for watch in &mut self.record.watches {
            let is_over = match milestone {
                Milestone::SessionStart | Milestone::Prompt => true,
                // Subagents, and commands in the background, go on after the main agent has stopped.
                Milestone::Stop => {
                    watch.caller.agent.is_empty() && watch.phase != Phase::Background
                }
            };
            let is_sessions = watch.caller.session == caller.session;
            if is_sessions && (is_over || watch.phase == Phase::Unscanned) {
                watch.close_unconfirmed();
            }
        }
        let project = &self.site.workspace.project;
        let others = project.work_trees().filter(|top| **top != project.root);
        let others = others.filter(|top| top.is_dir()).take(MAX_OTHER_WORK_TREES);
        let tops: Vec<PathBuf> = [&project.root].into_iter().chain(others).cloned().collect();
        self.look_everywhere(&tops, milestone != Milestone::Stop)?;
        if milestone == Milestone::Prompt {
            self.record
                .enter_turn(caller, &project.root, self.site.workspace);
        }
        self.commit(Some(caller))
    }

    /// Brings the journal up to date for one of the user's own commands.
    pub fn catch_up(mut self, is_for_undo: bool) -> Result<News> {
        // A call whose result is overdue may have been declined. An undo must not take the user's later
        // work for that call's.
        let mut doubted = Vec::new();
        for (place, watch) in self.record.watches.iter_mut().enumerate() {
            if is_for_undo && watch.phase == Phase::Running && watch.host_sends_results {
                watch.phase = Phase::Unconfirmed;
                doubted.push(place);
            }
        }
        let project = &self.site.workspace.project;
        let known = project
            .work_trees()
            .filter(|top| self.record.tree_at(top).is_some());
        let tops: Vec<PathBuf> = known.cloned().collect();
        self.look_everywhere(&tops, false)?;
        for place in doubted {
            self.record.watches[place].phase = Phase::Running;
        }
        self.commit(None)
    }

    pub(super) fn save_users_changes(&self, changes: Vec<Change>) -> Result<()> {
        if !changes.iter().any(Change::changes_file) {
            return Ok(());
        }
        let mut snapshot = Snapshot::new(Actor::User, "", self.site.now, self.site.workspace);
        snapshot.changes = changes;
        self.store.save(&mut snapshot)
    }

    /// Saves snapshots and then the checkpoint. `listener` is the session to which reports can be given.
    pub(super) fn commit(mut self, listener: Option<&Caller>) -> Result<News> {
        for (place, mut watch) in std::mem::take(&mut self.record.watches)
            .into_iter()
            .enumerate()
        {
            let seen = self.unsaved.remove(&place).unwrap_or_default();
            let is_heard = listener.is_some_and(|it| it.session == watch.caller.session);
            let snapshot = self.save_snapshot_of(&mut watch, seen, is_heard)?;
            let is_due = watch.is_closing || watch.phase == Phase::Background;
            if let Some(snapshot) = snapshot.filter(|_| is_heard && is_due) {
                self.news.reports.push(watch.report(snapshot));
                watch.snapshot = None;
            }
            self.keep_what_is_left_of(watch);
        }
        self.prune_if_due();
        let mut entries: Vec<Entry> = self.checkpoint.entries_to_save().collect();
        entries.append(&mut self.entries);
        if self.record != self.as_loaded {
            entries.push(self.record.entry());
        }
        if !entries.is_empty() {
            self.memory.state.transaction(|| {
                for entry in &entries {
                    self.memory.write(entry, self.site.now);
                }
            })?;
        }
        Ok(self.news)
    }

    /// Adds `seen` to the watch's snapshot. `None` if it has none, or if nobody needs it read.
    fn save_snapshot_of(
        &self,
        watch: &mut Watch,
        seen: Vec<Change>,
        is_heard: bool,
    ) -> Result<Option<Snapshot>> {
        let workspace = self.site.workspace;
        let is_changing = watch.is_closing || !seen.is_empty();
        let has_news_to_tell = is_heard && watch.phase == Phase::Background;
        if !is_changing && !has_news_to_tell {
            return Ok(None);
        }
        let saved = watch
            .snapshot
            .and_then(|id| self.site.store.load(id, workspace).ok());
        if !is_changing {
            return Ok(saved);
        }
        let mut snapshot = saved.unwrap_or_else(|| {
            Snapshot::new(actor_of(&watch.caller), &watch.reason, watch.at, workspace)
        });
        snapshot.add(seen);
        if watch.is_closing {
            copies::settle(&mut snapshot, watch.phase != Phase::Unconfirmed, workspace);
        }
        if snapshot.changes.is_empty() {
            if let Some(id) = watch.snapshot.take() {
                self.store.remove(id).ok();
            }
            return Ok(None);
        }
        self.store.save(&mut snapshot)?;
        if snapshot.has_loss() {
            self.store.sync(&snapshot).ok();
        }
        watch.snapshot = Some(snapshot.id);
        Ok(Some(snapshot))
    }

    /// A call that has ended may still have changes to come: from what it left running, or in a large
    /// tree at the next scan.
    fn keep_what_is_left_of(&mut self, watch: Watch) {
        if !watch.is_closing {
            return self.record.watches.push(watch);
        }
        if watch.phase != Phase::Running {
            return;
        }
        let is_unscanned = |top: &String| {
            let tree = self.record.tree_at(Path::new(top));
            tree.is_some_and(|tree| tree.is_large() && !self.scanned.contains(&tree.top))
        };
        if watch.reach.needs_scan && watch.trees.iter().any(is_unscanned) {
            self.leave_for_next_scan(&watch);
        }
        if watch.reach.goes_on {
            self.record.watches.push(Watch {
                at: self.site.now,
                phase: Phase::Background,
                snapshot: None,
                is_closing: false,
                ..watch
            });
        }
    }

    fn leave_for_next_scan(&mut self, call: &Watch) {
        let span = Span {
            from: call.at,
            until: self.site.now,
        };
        let known = self.record.watches.iter_mut().find(|watch| {
            watch.phase == Phase::Unscanned
                && watch.caller == call.caller
                && watch.trees == call.trees
        });
        if let Some(watch) = known {
            watch.reason = "(one of this turn's commands)".to_owned();
            return watch.add_span(span);
        }
        self.record.watches.push(Watch {
            caller: call.caller.clone(),
            at: call.at,
            reason: call.reason.clone(),
            phase: Phase::Unscanned,
            reach: Reach {
                is_opaque: true,
                ..Reach::default()
            },
            trees: call.trees.clone(),
            spans: vec![span],
            ..Watch::default()
        });
    }

    fn prune_if_due(&mut self) {
        let tally = self.store.tally.get();
        let round = |id: u64| id / prune::SNAPSHOTS_BETWEEN_PRUNINGS;
        let is_due = tally.bytes > prune::LIMITS.bytes
            || round(tally.last_id) != round(self.last_id_when_opened)
            || self.site.now.since(self.record.pruned_at) > prune::TIME_BETWEEN_PRUNINGS;
        if !is_due {
            return;
        }
        let versions = self.checkpoint.all().flat_map(|record| {
            let staged = record.git.as_ref().and_then(|git| git.staged_copy.as_ref());
            [&record.version].into_iter().chain(staged)
        });
        let in_use = InUse {
            objects: prune::objects_of(versions),
            snapshots: self
                .record
                .watches
                .iter()
                .filter_map(|watch| watch.snapshot)
                .collect(),
        };
        // Without the whole checkpoint, its copies would be taken for garbage.
        if self.memory.state.check().is_err() {
            return;
        }
        let Site { now, workspace, .. } = self.site;
        let dropped_through = self.store.prune(in_use, &prune::LIMITS, now, workspace);
        self.record.pruned_at = now;
        self.record.pruned_through = self
            .record
            .pruned_through
            .max(dropped_through.unwrap_or_default());
        self.record.trees.retain(|tree| tree.top.is_dir());
    }
}

/// Makes the predicted copies when there is no state, and so no journal. Returns the snapshot's id.
pub fn copy_without_state(site: Site, call: &NewCall, caller: &Caller) -> Result<Option<u64>> {
    if call.copies.is_empty() {
        return Ok(None);
    }
    let store = site.store.lock()?;
    let mut snapshot = predicted_snapshot(site, &store, call, caller)?;
    for change in &mut snapshot.changes {
        change.owner = Some(Owner::User);
    }
    store.save(&mut snapshot)?;
    store.sync(&snapshot)?;
    Ok(Some(snapshot.id))
}

fn predicted_snapshot(
    site: Site,
    store: &LockedStore,
    call: &NewCall,
    caller: &Caller,
) -> Result<Snapshot> {
    Ok(Snapshot {
        unconfirmed: call.asked || call.host_sends_results,
        changes: copies::copy(store, &call.copies)?,
        ..Snapshot::new(actor_of(caller), &call.reason, site.now, site.workspace)
    })
}

fn actor_of(caller: &Caller) -> Actor {
    Actor::Agent {
        session: caller.session.clone(),
        turn: caller.turn,
    }
}

impl Watch {
    fn end(&mut self, ending: &Ending) {
        match ending {
            Ending::Finished | Ending::GoesOn => {
                self.phase = Phase::Running;
                self.reach.goes_on |= *ending == Ending::GoesOn;
                self.is_closing = true;
            }
            Ending::Assumed { written_by_another } => {
                self.reach
                    .named
                    .retain(|path| !written_by_another.contains(path));
                self.is_closing = true;
            }
            Ending::Unconfirmed => self.close_unconfirmed(),
        }
    }

    fn close_unconfirmed(&mut self) {
        if self.phase == Phase::Running && self.host_sends_results {
            self.phase = Phase::Unconfirmed;
        }
        self.is_closing = true;
    }

    fn report(&self, snapshot: Snapshot) -> Report {
        Report {
            snapshot,
            agent: self.caller.agent.clone(),
            asked: self.asked,
            phase: self.phase,
            announced: self.announced.clone(),
        }
    }
}
