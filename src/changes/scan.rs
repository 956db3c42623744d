//! Compares the disk with the checkpoint, and brings the checkpoint up to date.
//!
//! A [`Scanner`] only finds out what differs. Who made each difference, and so who owns each file now,
//! is for `attribution` to say.

mod departures;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::path::{Path, PathBuf};

use self::departures::Departures;
use super::checkpoint::{Checkpoint, Coverage, FileRecord, InGit, TreeRecord};
use super::listing::{Lister, Listing, is_repository};
use super::snapshot::{Change, IndexChange};
use super::store::{self, LockedStore, MAX_FILE_BYTES};
use super::version::{Owner, Stamp, Version};
use crate::state::Entry;
use crate::util::Time;
use crate::workspace::{Blob, CommittedChange, Repository, TrackedFile};

/// A checkpoint takes at most half of the store, so that the rest is left for what has changed.
const MAX_CHECKPOINT_BYTES: u64 = 512 << 20;
/// Large files leave this much of it to small ones, which is what people write by hand.
const ROOM_FOR_SMALL_FILES: u64 = 64 << 20;
const SMALL_FILE_BYTES: u64 = 1 << 20;
pub const MAX_CHECKPOINT_FILES: usize = 10_000;
/// Starting git in one more repository takes about as long as looking at this many files.
const SIZE_OF_A_REPOSITORY: usize = 1000;
/// Repositories inside the project are followed this deep.
const MAX_NESTING: usize = 4;

/// A file that is not as the checkpoint had it.
pub struct Difference {
    pub change: Change,
    /// The version in `HEAD` before the change, against which somebody's own lines are told.
    pub committed: Option<Blob>,
    /// The file is now as `HEAD` has it.
    pub is_clean: bool,
    /// For a file that had no record: its stamp now, which shows how long ago it changed.
    pub first_stamp: Option<Stamp>,
}

impl Difference {
    /// Whether the content went, rather than changed: the file is gone, empty or back at `HEAD`.
    pub fn is_destructive(&self) -> bool {
        let is_empty = !self.change.after.as_ref().is_some_and(Version::has_content);
        self.change.changes_file()
            && self.change.before.has_content()
            && (is_empty || self.is_clean)
    }
}

/// What happened to a repository's `HEAD` and its stash.
pub struct RepositoryMove {
    pub top: PathBuf,
    pub old_head: Option<String>,
    pub new_head: Option<String>,
    pub new_stashes: Vec<String>,
    pub dropped_stashes: Vec<String>,
}

#[derive(Default)]
pub struct Scanned {
    pub differences: Vec<Difference>,
    /// Unsaved files that had no record although nothing has touched them: all of them in a first scan,
    /// and later those that a reset or a changed ignore rule has brought to light.
    pub discovered: Vec<PathBuf>,
    /// The records of files that a commit now holds as they are.
    pub committed: Vec<FileRecord>,
    pub repositories: Vec<RepositoryMove>,
    /// Files whose content is newly found to be too large or unreadable.
    pub not_kept: Vec<PathBuf>,
    /// The trees that were scanned in full.
    pub trees: BTreeSet<PathBuf>,
    /// Folders that were found to have no link on their way.
    real_folders: BTreeSet<PathBuf>,
    /// What to remember besides the checkpoint.
    pub entries: Vec<Entry>,
    /// Why the store could not be written.
    pub store_error: Option<anyhow::Error>,
}

pub struct Scanner<'a, 'j> {
    pub lister: Lister<'a>,
    pub store: &'a LockedStore<'j>,
    pub checkpoint: &'a mut Checkpoint<'j>,
    pub trees: &'a mut Vec<TreeRecord>,
    /// Paths that calls in progress are about to write. Their records stay even if they are clean.
    pub reserved: BTreeSet<PathBuf>,
    /// Also make sure that each file's copy is still in the store.
    pub verifies_copies: bool,
    pub now: Time,
    pub found: Scanned,
    /// The paths that have been looked at, so that none is compared twice.
    pub seen: BTreeSet<PathBuf>,
    /// How many more bytes the checkpoint may take. It is worked out when it first matters.
    pub room: Option<u64>,
}

/// One tree while it is being scanned.
struct Tree<'t> {
    top: &'t Path,
    git: Option<Repository<'t>>,
    listing: Listing,
    /// Between the last scan's `HEAD` and this one's.
    commit_changes: BTreeMap<PathBuf, CommittedChange>,
    head_moved: bool,
    /// `None` if nothing is known of earlier times.
    last_scanned: Option<Time>,
}

impl Tree<'_> {
    fn tracked(&self, path: &Path) -> Option<&TrackedFile> {
        self.listing.files.get(path)?.as_ref()
    }

    /// What git held of a file that had no record, and so was clean or absent.
    fn git_before(&self, path: &Path) -> InGit {
        InGit::clean(match self.commit_changes.get(path) {
            Some(change) => change.before.clone(),
            None => self.tracked(path).and_then(|file| file.committed.clone()),
        })
    }

    fn git_now(&self, path: &Path, before: Option<&InGit>) -> InGit {
        if let Some(file) = self.tracked(path) {
            return InGit {
                committed: file.committed.clone(),
                indexed: file.indexed.clone(),
                staged_copy: None,
            };
        }
        if self.listing.files.contains_key(path) {
            return InGit::default();
        }
        InGit::clean(match self.commit_changes.get(path) {
            Some(change) => change.after.clone(),
            None => before.and_then(|git| git.committed.clone()),
        })
    }
}

impl Scanner<'_, '_> {
    /// Scans a work tree of the project, and the repositories inside it. `other_work_trees` are left out,
    /// even where they lie inside it.
    pub fn scan_work_tree(&mut self, top: &Path, other_work_trees: &[PathBuf]) {
        self.scan_tree(top, other_work_trees, None, 0);
    }

    /// Returns the tree's size. A repository that is new inside a known tree was not there when that
    /// tree was last scanned, which is `parent_scanned`.
    fn scan_tree(
        &mut self,
        top: &Path,
        other_work_trees: &[PathBuf],
        parent_scanned: Option<Time>,
        depth: usize,
    ) -> usize {
        let old = self.trees.iter().find(|tree| tree.top == top).cloned();
        let Some(mut tree) = self.list(top, old.as_ref()) else {
            return old.map_or(0, |old| old.size);
        };
        let covered_before = old.as_ref().filter(|old| old.coverage != Coverage::None);
        tree.last_scanned = covered_before.map(|old| old.scanned_at).or(parent_scanned);
        let inner_work_trees = other_work_trees
            .iter()
            .filter(|it| *it != top && it.starts_with(top));
        tree.listing.nested.extend(inner_work_trees.cloned());

        let findings_before = self.found.differences.len() + self.found.discovered.len();
        self.compare_recorded(&tree);
        let coverage = self.add_unrecorded(&tree);
        self.add_commit_changes(&tree);
        let found_news =
            self.found.differences.len() + self.found.discovered.len() > findings_before;

        let mut size = tree.listing.size;
        for nested in &tree.listing.nested {
            if depth < MAX_NESTING && !other_work_trees.contains(nested) {
                size += SIZE_OF_A_REPOSITORY;
                size += self.scan_tree(nested, other_work_trees, tree.last_scanned, depth + 1);
            }
        }
        let is_quiet = !found_news && !tree.head_moved;
        let record = TreeRecord {
            top: top.to_owned(),
            head: tree.listing.head,
            stashes: tree
                .git
                .iter()
                .flat_map(Repository::stash_commits)
                .collect(),
            scanned_at: match covered_before {
                Some(old) if is_quiet => old.scanned_at,
                _ => self.now,
            },
            size,
            coverage,
        };
        self.found
            .repositories
            .extend(old.and_then(|old| repository_move(&old, &record)));
        self.found.trees.insert(top.to_owned());
        self.set_tree(record);
        size
    }

    /// `None` if git fails, or if the tree is not to be covered, which is then recorded.
    fn list<'t>(&mut self, top: &'t Path, old: Option<&TreeRecord>) -> Option<Tree<'t>>
    where
        Self: 't,
    {
        let workspace = self.lister.workspace;
        let holds_home = workspace.home().is_some_and(|home| home.starts_with(top));
        let git = workspace.repository(top).filter(|_| is_repository(top));
        let listing = match &git {
            _ if holds_home => None,
            Some(git) => Some(self.lister.repository(git, &mut self.found.entries)?),
            None => self.lister.folder(top),
        };
        let Some(listing) = listing else {
            self.set_tree(TreeRecord {
                top: top.to_owned(),
                coverage: Coverage::None,
                ..TreeRecord::default()
            });
            return None;
        };
        let old_head = old.and_then(|old| old.head.as_ref());
        let head_moved = old.is_some() && old_head != listing.head.as_ref();
        let commit_changes = match (&git, old_head, &listing.head) {
            (Some(git), Some(old), Some(new)) if head_moved => git.changes_between(old, new),
            _ => Vec::new(),
        };
        let by_path = commit_changes.into_iter().map(|it| (it.path.clone(), it));
        Some(Tree {
            top,
            git,
            listing,
            commit_changes: by_path.collect(),
            head_moved,
            last_scanned: None,
        })
    }

    fn set_tree(&mut self, record: TreeRecord) {
        match self.trees.iter_mut().find(|tree| tree.top == record.top) {
            Some(known) => *known = record,
            None => self.trees.push(record),
        }
    }

    fn compare_recorded(&mut self, tree: &Tree) {
        for path in self.checkpoint.paths_below(tree.top) {
            if tree.listing.is_in_nested_tree(&path) || !self.seen.insert(path.clone()) {
                continue;
            }
            let Some(old) = self.checkpoint.get(&path).cloned() else {
                continue;
            };
            let mut new = self.refreshed(&old);
            let git_now = self.with_staged_copy(tree, &path, old.git.as_ref());
            let index = match (&old.git, &old.owner) {
                (Some(git), _) => index_change(git, &git_now, tree),
                // It was clean when a call named it.
                (None, None) => index_change(&tree.git_before(&path), &git_now, tree),
                (None, Some(_)) => None,
            };
            let is_listed = tree.listing.files.contains_key(&path);
            let is_clean = !is_listed && !tree.listing.is_out_of_view(&path);
            if new.version != old.version || index.is_some() {
                let committed = match &old.git {
                    Some(git) => git.committed.clone(),
                    None => tree.git_before(&path).committed,
                };
                self.found.differences.push(Difference {
                    change: Change {
                        index,
                        ..change_of(&old, &new)
                    },
                    committed,
                    is_clean: is_clean || is_as_indexed_and_committed(tree.tracked(&path)),
                    first_stamp: None,
                });
            } else if is_clean && old.version.has_content() {
                self.found.committed.push(old.clone());
            } else if is_listed && old.owner.is_none() && !self.reserved.contains(&path) {
                self.found.discovered.push(path.clone());
            }
            let is_unsaved = is_listed || !is_clean && new.version.has_content();
            if is_unsaved || self.reserved.contains(&path) {
                new.git = Some(git_now).filter(|_| is_listed);
                new.owner = new.owner.filter(|_| is_unsaved);
                self.checkpoint.put(new);
            } else {
                self.checkpoint.remove(&path);
            }
        }
    }

    /// Records the listed files that have no record yet. Returns whether there was room for all.
    fn add_unrecorded(&mut self, tree: &Tree) -> Coverage {
        let listed = tree.listing.files.keys();
        let mut paths: Vec<&PathBuf> = listed
            .filter(|path| !self.seen.contains(*path) && !tree.listing.is_in_nested_tree(path))
            .collect();
        if paths.is_empty() {
            return Coverage::Whole;
        }
        let room = MAX_CHECKPOINT_FILES.saturating_sub(self.checkpoint.all().count());
        let coverage = if paths.len() > room {
            put_crowds_last(&mut paths, tree);
            paths.truncate(room);
            Coverage::Partial
        } else {
            Coverage::Whole
        };
        let mut files: Vec<(&PathBuf, Option<Metadata>)> = paths
            .into_iter()
            .map(|path| (path, store::metadata_in_place(path)))
            .collect();
        // If the bytes run out, it is the large files that go without a copy.
        files.sort_by_key(|(_, metadata)| metadata.as_ref().map_or(0, Metadata::len));
        let mut departures = Departures::among(self.found.differences.iter().map(|it| &it.change));
        for (path, metadata) in &files {
            if metadata.is_none() && tree.git_before(path).committed.is_some() {
                departures.add_committed(path);
            }
        }
        for (path, metadata) in files {
            self.add_record(tree, path, metadata.as_ref(), &departures);
        }
        coverage
    }

    fn add_record(
        &mut self,
        tree: &Tree,
        path: &Path,
        metadata: Option<&Metadata>,
        departures: &Departures,
    ) {
        self.seen.insert(path.to_owned());
        let mut record = self.record_of(path, metadata, None);
        let git_before = tree.git_before(path);
        let git_now = self.with_staged_copy(tree, path, None);
        let stamp = tree
            .last_scanned
            .and_then(|since| departures.stamp_of_moved_folder(&record, tree.top, since))
            .or(record.stamp);
        let is_untouched = match (tree.last_scanned, stamp) {
            (None, _) => true,
            (Some(last_scanned), Some(stamp)) => stamp.is_older_than(last_scanned),
            (Some(_), None) => git_before.committed.is_none(),
        };
        let index =
            index_change(&git_before, &git_now, tree).filter(|_| tree.last_scanned.is_some());
        if is_untouched {
            self.found.discovered.push(path.to_owned());
        }
        if !is_untouched || index.is_some() {
            let before = if is_untouched {
                record.version.clone()
            } else {
                Version::of_blob(git_before.committed.clone())
            };
            self.found.differences.push(Difference {
                change: Change {
                    after: Some(record.version.clone()),
                    index,
                    ..Change::predicted(path.to_owned(), before)
                },
                committed: git_before.committed,
                is_clean: false,
                first_stamp: stamp.filter(|_| !is_untouched),
            });
        }
        record.git = Some(git_now);
        self.checkpoint.put(record);
    }

    /// Files that were clean and are clean, but changed with `HEAD`.
    fn add_commit_changes(&mut self, tree: &Tree) {
        let unseen = tree
            .commit_changes
            .values()
            .filter(|it| !self.seen.contains(&it.path));
        for change in unseen.take(MAX_CHECKPOINT_FILES) {
            let before = Version::of_blob(change.before.clone());
            let metadata = self.lister.workspace.metadata(&change.path);
            self.found.differences.push(Difference {
                change: Change {
                    after: Some(Version::of_blob(change.after.clone())),
                    follows_head: true,
                    ..Change::predicted(change.path.clone(), before)
                },
                committed: change.before.clone(),
                is_clean: true,
                first_stamp: metadata.as_ref().map(Stamp::of),
            });
        }
    }

    /// Compares one recorded file without asking git.
    pub fn compare_file(&mut self, path: &Path) {
        let Some(old) = self.checkpoint.get(path).cloned() else {
            return;
        };
        if !self.seen.insert(path.to_owned()) {
            return;
        }
        let new = self.refreshed(&old);
        if new.version != old.version {
            self.found.differences.push(Difference {
                change: change_of(&old, &new),
                committed: old.git.and_then(|git| git.committed),
                is_clean: false,
                first_stamp: None,
            });
        }
        self.checkpoint.put(new);
    }

    /// The record as it should be now. The file is read only if its stamp does not vouch for it.
    pub fn refreshed(&mut self, old: &FileRecord) -> FileRecord {
        let metadata = self.lister.workspace.metadata(&old.path);
        let has_copy = !self.verifies_copies || self.store.store.holds(&old.version);
        if has_copy && old.is_current(metadata.as_ref()) && !self.is_behind_link(old) {
            return old.clone();
        }
        let metadata = store::metadata_in_place(&old.path);
        FileRecord {
            owner: old.owner.clone(),
            was_moved: old.was_moved,
            git: old.git.clone(),
            ..self.record_of(&old.path, metadata.as_ref(), Some(&old.version))
        }
    }

    /// A file keeps its stamp when its folder is moved away and a link to it is left in its place.
    fn is_behind_link(&mut self, record: &FileRecord) -> bool {
        let Some(folder) = record.path.parent().filter(|_| record.stamp.is_some()) else {
            return false;
        };
        if self.found.real_folders.contains(folder) {
            return false;
        }
        for part in folder.ancestors() {
            let is_top = self.trees.iter().any(|tree| tree.top == part);
            if is_top || self.found.real_folders.contains(part) {
                break;
            }
            if part.is_symlink() {
                return true;
            }
        }
        self.found
            .real_folders
            .extend(folder.ancestors().map(Path::to_owned));
        false
    }

    /// Copies a file into the store. A folder that has taken a file's place counts as no file.
    pub fn record_of(
        &mut self,
        path: &Path,
        metadata: Option<&Metadata>,
        replaces: Option<&Version>,
    ) -> FileRecord {
        let freed = replaces.map_or(0, Version::stored_size);
        let size = metadata.map_or(0, Metadata::len);
        let room = self.room_for(size).map(|room| room + freed);
        let limit = room.map_or(MAX_FILE_BYTES, largest_file_for);
        let mut failed = false;
        let version = match self.store.keep(path, metadata, limit) {
            Ok(Version::Folder { .. }) => Version::Absent,
            Ok(version) => version,
            Err(error) => {
                failed = true;
                self.found.store_error = Some(error);
                let stamp = metadata.map(Stamp::of);
                Version::NotKept {
                    size: stamp.map_or(0, |stamp| stamp.size),
                    modified: stamp.map_or(self.now, |stamp| stamp.modified),
                }
            }
        };
        self.room = room.map(|room| room.saturating_sub(version.stored_size()));
        let was_kept = !matches!(replaces, Some(Version::NotKept { .. }));
        if matches!(version, Version::NotKept { .. }) && was_kept && !failed {
            self.found.not_kept.push(path.to_owned());
        }
        let mut record = FileRecord::new(path, version, metadata, self.now);
        // The next scan tries again.
        record.is_racy |= failed;
        record
    }

    /// `None` while a file of this size is sure to fit, which spares an edit the reading of all records.
    fn room_for(&mut self, size: u64) -> Option<u64> {
        let in_store = self.store.tally.get().bytes;
        if self.room.is_none() && in_store + size + ROOM_FOR_SMALL_FILES > MAX_CHECKPOINT_BYTES {
            let held = self.checkpoint.all().map(|it| it.version.stored_size());
            self.room = Some(MAX_CHECKPOINT_BYTES.saturating_sub(held.sum()));
        }
        self.room
    }

    /// What git holds of a file now, with a copy of content that only the index has.
    fn with_staged_copy(&self, tree: &Tree, path: &Path, before: Option<&InGit>) -> InGit {
        let mut now = tree.git_now(path, before);
        let is_only_staged =
            now.indexed != now.committed && tree.tracked(path).is_some_and(|file| file.is_modified);
        if !is_only_staged {
            return now;
        }
        now.staged_copy = before
            .filter(|before| before.indexed == now.indexed)
            .and_then(|before| before.staged_copy.clone())
            .or_else(|| self.copy_blob(tree.git.as_ref()?, now.indexed.as_ref()?));
        now
    }

    fn copy_blob(&self, git: &Repository, blob: &Blob) -> Option<Version> {
        let content = git.blob_contents(&[blob]).pop()??;
        let stored = self.store.keep_bytes(&content).ok()?;
        Some(Version::File {
            object: stored.object,
            mode: blob.mode & 0o777,
            size: stored.size,
        })
    }
}

fn largest_file_for(room: u64) -> u64 {
    let for_large = room.saturating_sub(ROOM_FOR_SMALL_FILES);
    for_large.clamp(SMALL_FILE_BYTES, MAX_FILE_BYTES).min(room)
}

fn change_of(old: &FileRecord, new: &FileRecord) -> Change {
    let owner: Option<Owner> = old.owner.clone().filter(|_| !old.version.is_absent());
    Change {
        after: Some(new.version.clone()),
        owner,
        ..Change::predicted(old.path.clone(), old.version.clone())
    }
}

/// An index that merely follows `HEAD` to another commit has not changed in any way worth undoing.
fn index_change(before: &InGit, now: &InGit, tree: &Tree) -> Option<IndexChange> {
    let had_staged_work = before.indexed != before.committed;
    if before.indexed == now.indexed || tree.head_moved && !had_staged_work {
        return None;
    }
    Some(IndexChange {
        before: before.indexed.clone(),
        after: now.indexed.clone(),
        copy: before.staged_copy.clone(),
    })
}

fn is_as_indexed_and_committed(file: Option<&TrackedFile>) -> bool {
    file.is_some_and(|file| !file.is_modified && file.indexed == file.committed)
}

fn repository_move(old: &TreeRecord, new: &TreeRecord) -> Option<RepositoryMove> {
    if old.head == new.head && old.stashes == new.stashes {
        return None;
    }
    Some(RepositoryMove {
        top: new.top.clone(),
        old_head: old.head.clone(),
        new_head: new.head.clone(),
        new_stashes: without(&new.stashes, &old.stashes),
        dropped_stashes: without(&old.stashes, &new.stashes),
    })
}

fn without(all: &[String], left_out: &[String]) -> Vec<String> {
    let kept = all.iter().filter(|commit| !left_out.contains(commit));
    kept.cloned().collect()
}

/// Sorts tracked files first, and the others by how many share their top folder, so that one dump of
/// data does not take the place of the few files that somebody wrote.
fn put_crowds_last(paths: &mut [&PathBuf], tree: &Tree) {
    let mut crowds: BTreeMap<&Path, usize> = BTreeMap::new();
    for path in paths.iter() {
        *crowds.entry(top_folder(path, tree.top)).or_default() += 1;
    }
    paths.sort_by_cached_key(|path| match tree.tracked(path) {
        Some(_) => 0,
        None => crowds[top_folder(path, tree.top)],
    });
}

fn top_folder<'p>(path: &'p Path, top: &Path) -> &'p Path {
    let mut ancestors = path.ancestors();
    ancestors
        .find(|it| it.parent() == Some(top))
        .unwrap_or(path)
}
