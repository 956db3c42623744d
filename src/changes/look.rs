//! How much of the disk each step of the journal looks at.
//!
//! A look runs a [`Scanner`] over some trees and files, and hands what it found to the [`Attributor`].

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::attribution::Attributor;
use super::checkpoint::{Coverage, key_of};
use super::journal::Journal;
use super::listing::{Lister, MAX_BYTES_WITHOUT_GIT, MAX_FILES_WITHOUT_GIT};
use super::ownership::{Ownership, Whose};
use super::scan::{MAX_CHECKPOINT_FILES, Scanned, Scanner};
use super::store::MAX_FILE_BYTES;
use super::version::{Owner, Stamp};
use super::watch::{Caller, Phase, Watch};
use crate::model::FileKind;
use crate::state::{Entry, Record, Scope};
use crate::util::{paths, text};
use crate::workspace::{Zone, is_cache, is_generated};

/// The user has been told that this file or tree is not kept, by its path.
#[derive(Serialize, Deserialize)]
struct Told;

impl Record for Told {
    const KIND: &'static str = "told-not-kept";
    const SCOPE: Scope = Scope::Project;
}

/// What one look takes in.
#[derive(Default)]
struct Extent {
    /// Work trees to scan.
    trees: BTreeSet<PathBuf>,
    /// Recorded files at or below these paths are compared.
    paths: Vec<PathBuf>,
    /// Every recorded file is compared.
    all_records: bool,
    verifies_copies: bool,
}

impl Journal<'_> {
    /// Before a call: catches up with the user, and records the files that the call names.
    pub(super) fn look_before(
        &mut self,
        watch: &mut Watch,
        is_edit: bool,
        ownership: &Ownership,
    ) -> Result<()> {
        let mut extent = Extent {
            paths: watch.reach.named.clone(),
            ..Extent::default()
        };
        if watch.reach.needs_scan {
            self.widen_for_scan(&mut extent, watch);
        }
        // Without a first checkpoint, nothing would tell the user's unsaved files from clean ones.
        let project = &self.site.workspace.project;
        let named_trees = watch
            .reach
            .named
            .iter()
            .filter_map(|path| project.work_tree_of(path));
        let unknown = named_trees.filter(|top| self.record.tree_at(top).is_none());
        if is_edit
            || watch
                .reach
                .named
                .iter()
                .any(|path| self.is_worth_keeping(path, false))
        {
            extent.trees.extend(unknown.map(Path::to_owned));
        }
        for path in &watch.reach.named {
            extent
                .trees
                .extend(self.tree_with_unscanned_change_to(path));
        }
        self.look(&extent)?;

        let arrivals = self.arrivals_of_recorded_files(watch);
        for path in &watch.reach.named {
            if self.is_worth_keeping(path, is_edit) {
                self.record_before_write(path, ownership);
            }
        }
        for path in arrivals {
            self.record_before_write(&path, ownership);
        }
        Ok(())
    }

    /// In a large tree, an earlier script's change to this file may not be in the journal yet. It must
    /// get there before the next change does.
    fn tree_with_unscanned_change_to(&mut self, path: &Path) -> Option<PathBuf> {
        let workspace = self.site.workspace;
        let top = workspace.project.work_tree_of(path)?;
        let mut watches = self.record.watches.iter();
        let unscanned = watches.find(|it| it.phase == Phase::Unscanned && it.covers(top))?;
        let metadata = workspace.metadata(path);
        let is_ruled_out =
            metadata.is_some_and(|it| it.is_dir() || Stamp::of(&it).is_older_than(unscanned.at));
        if is_ruled_out || self.checkpoint.get(path).is_some() || self.is_saved_or_ignored(path) {
            return None;
        }
        Some(top.to_owned())
    }

    /// After calls: looks wherever those that are closing, or that go on in the background, may have been.
    pub(super) fn look_after(&mut self, caller: &Caller, named: &[PathBuf]) -> Result<()> {
        let mut extent = Extent {
            paths: named.to_vec(),
            ..Extent::default()
        };
        let is_over = self.record.watches.iter().any(|watch| watch.is_closing);
        for watch in self.record.watches.clone() {
            let goes_on =
                watch.phase == Phase::Background && watch.caller.session == caller.session;
            if watch.reach.needs_scan && (watch.is_closing || (goes_on && !is_over)) {
                self.widen_for_scan(&mut extent, &watch);
            }
        }
        self.look(&extent)
    }

    /// Scans the work trees at `tops`, and compares every recorded file.
    pub(super) fn look_everywhere(
        &mut self,
        tops: &[PathBuf],
        verifies_copies: bool,
    ) -> Result<()> {
        self.look(&Extent {
            trees: tops.iter().cloned().collect(),
            paths: Vec::new(),
            all_records: true,
            verifies_copies,
        })
    }

    /// A call's own trees are scanned unless they are large. Any tree is scanned once something has
    /// happened in it that only git can explain.
    fn widen_for_scan(&mut self, extent: &mut Extent, watch: &Watch) {
        extent.all_records = true;
        for top in self.site.workspace.project.work_trees() {
            let is_wanted = match self.record.tree_at(top) {
                None => watch.covers(top),
                Some(tree) if tree.coverage == Coverage::None => false,
                Some(tree) if watch.covers(top) && !tree.is_large() => true,
                Some(_) => {
                    (watch.covers(top) && self.has_repository_moved(top))
                        || self.has_others_work_changed(top, watch)
                }
            };
            if is_wanted {
                extent.trees.insert(top.clone());
            }
        }
    }

    fn has_repository_moved(&self, top: &Path) -> bool {
        let (Some(tree), Some(git)) = (
            self.record.tree_at(top),
            self.site.workspace.repository(top),
        ) else {
            return false;
        };
        git.current_commit() != tree.head || git.stash_commits() != tree.stashes
    }

    /// If so, only a scan can tell whether the work was lost or has moved.
    fn has_others_work_changed(&mut self, top: &Path, watch: &Watch) -> bool {
        let workspace = self.site.workspace;
        self.checkpoint.all().any(|record| {
            let is_others = record
                .owner
                .as_ref()
                .is_some_and(|it| !watch.caller.surely_owns(it));
            is_others
                && record.path.starts_with(top)
                && record.stamp != workspace.metadata(&record.path).as_ref().map(Stamp::of)
        })
    }

    /// Finds what differs within `extent`, and gives each change to a watch or to the user.
    fn look(&mut self, extent: &Extent) -> Result<()> {
        let scanned = self.scan(extent);
        self.tell_what_is_not_kept(&scanned);
        let attributed = Attributor {
            workspace: self.site.workspace,
            store: self.site.store,
            memory: &self.memory,
            checkpoint: &mut self.checkpoint,
            watches: &self.record.watches,
            scanned: &scanned,
        }
        .attribute();
        self.memory.state.check()?;
        self.forget_released(extent);
        self.entries
            .extend(scanned.entries.into_iter().chain(attributed.entries));
        self.scanned.extend(scanned.trees);
        for (place, changes) in attributed.by_watch {
            self.unsaved.entry(place).or_default().extend(changes);
        }
        self.save_users_changes(attributed.by_user)
    }

    fn scan(&mut self, extent: &Extent) -> Scanned {
        let work_trees: Vec<PathBuf> = self.site.workspace.project.work_trees().cloned().collect();
        let mut scanner = self.scanner();
        scanner.verifies_copies = extent.verifies_copies;
        for top in &extent.trees {
            scanner.scan_work_tree(top, &work_trees);
        }
        let mut paths = Vec::new();
        if extent.all_records {
            paths.extend(scanner.checkpoint.all().map(|record| record.path.clone()));
        } else {
            for named in &extent.paths {
                paths.extend(scanner.checkpoint.paths_below(named));
            }
        }
        for path in paths {
            scanner.compare_file(&path);
        }
        scanner.found
    }

    /// Drops the records that were made for a write which has not happened, and those of files that are
    /// gone from where no scan would notice.
    fn forget_released(&mut self, extent: &Extent) {
        let reserved = self.reserved_paths();
        let paths: Vec<PathBuf> = if extent.all_records {
            self.checkpoint
                .all()
                .map(|record| record.path.clone())
                .collect()
        } else {
            extent.paths.clone()
        };
        for path in paths {
            let is_in_project = self
                .site
                .workspace
                .project
                .relative_in_any_tree(&path)
                .is_some();
            let is_idle = self.checkpoint.get(&path).is_some_and(|record| {
                record.owner.is_none() || (record.version.is_absent() && !is_in_project)
            });
            if is_idle && !path.ancestors().any(|part| reserved.contains(part)) {
                self.checkpoint.remove(&path);
            }
        }
    }

    /// The paths that calls in progress are about to write.
    fn reserved_paths(&self) -> BTreeSet<PathBuf> {
        let open = self.record.watches.iter().filter(|watch| !watch.is_closing);
        open.flat_map(|watch| watch.reach.named.iter().cloned())
            .collect()
    }

    /// The new names of recorded files that the call moves, which may be outside the project.
    fn arrivals_of_recorded_files(&mut self, watch: &Watch) -> Vec<PathBuf> {
        let mut arrivals: Vec<PathBuf> = Vec::new();
        for step in &watch.reach.moves {
            let recorded = self.checkpoint.paths_below(&step.from).into_iter();
            let moved: Vec<PathBuf> = recorded
                .chain(arrivals.iter().cloned())
                .filter_map(|path| paths::rebase(&path, &step.from, &step.to))
                .collect();
            arrivals.extend(moved);
            arrivals.truncate(MAX_CHECKPOINT_FILES);
        }
        arrivals
    }

    /// Logs, caches and temporary files are written all day, and nobody wants them back.
    fn is_worth_keeping(&self, path: &Path, is_edit: bool) -> bool {
        let workspace = self.site.workspace;
        match workspace.project.relative_in_any_tree(path) {
            Some(inside) if inside.starts_with(".git") || inside.starts_with(".toolrail") => false,
            Some(inside) if is_cache(inside) || is_generated(inside) => {
                is_edit || self.site.precious.includes(path)
            }
            Some(_) => true,
            None => workspace.zone(path) != Zone::Temporary && !is_cache(path),
        }
    }

    /// Keeps a file that has no record, so that there is something to compare it with afterwards.
    fn record_before_write(&mut self, path: &Path, ownership: &Ownership) {
        let workspace = self.site.workspace;
        let metadata = workspace.metadata(path);
        let is_file_or_none = matches!(
            workspace.kind(path),
            None | Some(FileKind::File | FileKind::Link)
        );
        if !is_file_or_none || self.checkpoint.get(path).is_some() {
            return;
        }
        let mut scanner = self.scanner();
        let mut record = scanner.record_of(path, metadata.as_ref(), None);
        let found = scanner.found;
        self.tell_what_is_not_kept(&found);
        if let Some(stamp) = record.stamp {
            record.owner = self.owner_of_unrecorded(path, stamp, ownership);
        }
        self.checkpoint.put(record);
    }

    /// `None` if the file holds no unsaved work. Git is asked only if the file has been touched since
    /// the last scan, which would have recorded it otherwise.
    fn owner_of_unrecorded(
        &self,
        path: &Path,
        stamp: Stamp,
        ownership: &Ownership,
    ) -> Option<Owner> {
        let is_in_project = self.site.workspace.zone(path) == Zone::Project;
        let whose = if is_in_project
            && let Some(tree) = self.record.tree_of(path)
            && tree.coverage != Coverage::None
        {
            let is_vouched_for =
                self.scanned.contains(&tree.top) || stamp.is_older_than(tree.scanned_at);
            if (tree.coverage == Coverage::Whole && is_vouched_for)
                || self.is_saved_or_ignored(path)
            {
                return None;
            }
            ownership.of_unsaved_file(path)
        } else {
            if is_in_project && self.is_saved_or_ignored(path) {
                return None;
            }
            ownership.of_unlisted_file(path)
        };
        let session = ownership.caller().session.clone();
        Some(match whose {
            Whose::Own => Owner::Session(session),
            Whose::ProbablyOwn => Owner::DuringCall(session),
            Whose::Users | Whose::LiveSessions | Whose::EndedSessions => Owner::User,
        })
    }

    fn is_saved_or_ignored(&self, path: &Path) -> bool {
        let git = path
            .parent()
            .and_then(|folder| self.site.workspace.repository(folder));
        let Some(entries) = git.and_then(|git| git.unsaved_below(&[path.to_owned()])) else {
            return false;
        };
        entries
            .iter()
            .all(|entry| entry.is_ignored() && !self.site.precious.includes(path))
    }

    fn tell_what_is_not_kept(&mut self, scanned: &Scanned) {
        if let Some(error) = &scanned.store_error {
            let warning = format!("some unsaved work could not be kept: {error:#}");
            if !self.news.warnings.contains(&warning) {
                self.news.warnings.push(warning);
            }
        }
        self.tell_of_files_not_kept(&scanned.not_kept);
        for tree in self.record.trees.clone() {
            let name = self.site.workspace.show(&tree.top);
            let warning = match tree.coverage {
                Coverage::Whole => continue,
                Coverage::Partial => format!(
                    "{name} has over {MAX_CHECKPOINT_FILES} unsaved files, so those in its most crowded \
                     folders cannot be brought back; commit or ignore them"
                ),
                Coverage::None => format!(
                    "what scripts do here cannot be undone, because this is the home directory, or a folder \
                     without git that has over {MAX_FILES_WITHOUT_GIT} files or {} MiB; start the agent in a \
                     git repository",
                    MAX_BYTES_WITHOUT_GIT >> 20
                ),
            };
            if self.mark_as_told(&tree.top) {
                self.news.warnings.push(warning);
            }
        }
    }

    /// Warns the user, once for each file, that it has no copy.
    pub(super) fn tell_of_files_not_kept(&mut self, files: &[PathBuf]) {
        let workspace = self.site.workspace;
        let untold = files.iter().filter(|file| self.mark_as_told(file));
        let names: Vec<String> = untold.map(|file| workspace.show(file)).collect();
        if !names.is_empty() {
            self.news.warnings.push(format!(
                "no copy is kept of {}: unreadable, over {} MiB, or more than the store has room for",
                text::list(&names, 160),
                MAX_FILE_BYTES >> 20
            ));
        }
    }

    /// Notes that the user is told about `path`. Returns false if they have been told before.
    fn mark_as_told(&mut self, path: &Path) -> bool {
        let entry = Entry::put(key_of(path), &Told);
        let is_untold =
            self.memory.get::<Told>(&key_of(path)).is_none() && !self.entries.contains(&entry);
        if is_untold {
            self.entries.push(entry);
        }
        is_untold
    }
}

impl<'j> Journal<'j> {
    pub(super) fn scanner(&mut self) -> Scanner<'_, 'j> {
        Scanner {
            reserved: self.reserved_paths(),
            lister: Lister {
                workspace: self.site.workspace,
                precious: self.site.precious,
                memory: &self.memory,
            },
            store: &self.store,
            checkpoint: &mut self.checkpoint,
            trees: &mut self.record.trees,
            verifies_copies: false,
            now: self.site.now,
            found: Scanned::default(),
            seen: BTreeSet::new(),
            room: None,
        }
    }
}
