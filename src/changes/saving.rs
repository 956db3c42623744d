//! The end of each of the journal's steps: saving what was found, and closing the watches that are over.
//!
//! Snapshots are saved before the checkpoint moves on, so a hook that is killed in between leaves a change
//! to be found twice, never one that is missed.

use std::path::Path;

use anyhow::Result;

use super::copies;
use super::journal::{Journal, Site};
use super::news::News;
use super::prune::{self, InUse};
use super::reach::Reach;
use super::snapshot::{Actor, Change, Snapshot};
use super::watch::{Caller, Phase, Span, Watch};
use crate::state::Entry;

impl Journal<'_> {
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
            Snapshot::new(watch.caller.actor(), &watch.reason, watch.at, workspace)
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
