//! Scans a whole work tree: what git lists in it, what the checkpoint has of it, and what commits changed.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use super::departures::Departures;
use super::findings::{Difference, repository_move};
use super::scanner::{Scanner, change_of};
use super::tree::{Tree, index_change, put_crowds_last};
use crate::changes::checkpoint::{Coverage, InGit, TreeRecord};
use crate::changes::listing::is_repository;
use crate::changes::snapshot::Change;
use crate::changes::store;
use crate::changes::version::{Stamp, Version};
use crate::util::Time;
use crate::workspace::{Blob, Repository, TrackedFile};

pub const MAX_CHECKPOINT_FILES: usize = 10_000;
/// Starting git in one more repository takes about as long as looking at this many files.
const SIZE_OF_A_REPOSITORY: usize = 1000;
/// Repositories inside the project are followed this deep.
const MAX_NESTING: usize = 4;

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
            // `git rm --cached` leaves the file alone, so the file's times do not tell when it ran.
            let has_left_index = index.as_ref().is_some_and(|index| index.after.is_none());
            self.found.differences.push(Difference {
                change: Change {
                    after: Some(record.version.clone()),
                    index,
                    ..Change::predicted(path.to_owned(), before)
                },
                committed: git_before.committed,
                is_clean: false,
                first_stamp: if is_untouched || has_left_index {
                    None
                } else {
                    stamp
                },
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

fn is_as_indexed_and_committed(file: Option<&TrackedFile>) -> bool {
    file.is_some_and(|file| !file.is_modified && file.indexed == file.committed)
}
