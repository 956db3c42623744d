//! The steps of the change journal: a call begins, calls end, a milestone is reached.
//!
//! Each step holds the store's lock, looks at as much of the disk as it must, gives each change to whoever
//! made it, and saves. The looking is in `look.rs`, and the saving in `saving.rs`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::checkpoint::{Checkpoint, key_of};
use super::copies;
use super::news::News;
use super::occasion::{Ending, Milestone, NewCall};
use super::ownership::Ownership;
use super::precious::Precious;
use super::record::JournalRecord;
use super::renaming;
use super::snapshot::{Change, Snapshot};
use super::store::{LockedStore, Store};
use super::version::{Owner, Version};
use super::watch::{Caller, Phase, Watch};
use crate::state::{Entry, Memory, State};
use crate::util::Time;
use crate::workspace::Workspace;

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
    pub(super) as_loaded: JournalRecord,
    pub(super) last_id_when_opened: u64,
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
        ..Snapshot::new(caller.actor(), &call.reason, site.now, site.workspace)
    })
}
