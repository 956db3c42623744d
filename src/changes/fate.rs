//! What became of the unsaved work in a file that changed.
//!
//! Work is lost when it is no longer anywhere that its owner would look: not in the file, not under
//! another name, not in a commit or the stash. Git is asked only about files that seem to have lost it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::checkpoint::Checkpoint;
use super::lines::AddedLines;
use super::precious::is_side_file_of_database;
use super::scan::{Difference, Scanned};
use super::store::Store;
use super::version::Version;
use crate::util::{Time, text};
use crate::workspace::{Blob, RecentCommit, Repository, Workspace};

/// A larger file is not compared line by line. Its work is lost only if its content is destroyed.
const MAX_TEXT_BYTES: u64 = 1 << 20;
/// So many blobs are fetched from git at a time, which bounds the memory that they take.
const BLOBS_AT_ONCE: usize = 32;
/// Finding a file that was both renamed and edited takes a comparison with each new file.
const MAX_MOVE_COMPARISONS: usize = 400;

/// Where a file's unsaved work is after a change.
#[derive(Clone, Debug, PartialEq)]
pub enum Fate {
    /// It is still in the file, or there was none to speak of.
    Kept,
    MovedTo(PathBuf),
    /// This commit holds it. It may be a stash entry or a part of one.
    Committed(String),
    Lost,
}

/// Looks for the work that changed files held, for one look at the disk.
pub struct FateFinder<'a, 'j> {
    pub workspace: &'a Workspace,
    pub store: &'a Store,
    pub checkpoint: &'a mut Checkpoint<'j>,
    pub scanned: &'a Scanned,
    /// No commit made before this can have saved the work.
    pub since: Time,
    /// By repository, each with the blob that a recent commit gave a path.
    pub recent_commits: BTreeMap<PathBuf, BTreeMap<PathBuf, Vec<Saved>>>,
    pub move_comparisons: usize,
}

/// The content that one commit gave a file.
#[derive(Clone)]
pub struct Saved {
    commit: String,
    blob: Blob,
}

/// A file's earlier content, as far as it can be compared.
enum Work {
    Lines(AddedLines),
    /// Binary or large content, or a link.
    Opaque,
}

impl FateFinder<'_, '_> {
    /// A fate for each of `differences`, in their order.
    pub fn fates(&mut self, differences: &[&Difference]) -> Vec<Fate> {
        if differences.is_empty() {
            return Vec::new();
        }
        let holders = self.holders_by_object();
        let mut fates = Vec::with_capacity(differences.len());
        for batch in differences.chunks(BLOBS_AT_ONCE) {
            let committed = self.committed_texts(batch);
            for (difference, committed) in batch.iter().zip(committed) {
                let work = self.work_in(&difference.change.before, &committed);
                fates.push(self.fate(difference, &work, &committed, &holders));
            }
        }
        fates
    }

    fn fate(
        &mut self,
        difference: &Difference,
        work: &Work,
        committed: &str,
        holders: &BTreeMap<String, PathBuf>,
    ) -> Fate {
        let change = &difference.change;
        if !self.has_left(difference, work) || is_side_file_of_database(&change.path) {
            return self.fate_of_staged(difference, committed);
        }
        if let Some(holder) = change
            .before
            .object()
            .and_then(|object| holders.get(object))
        {
            return Fate::MovedTo(holder.clone());
        }
        if let Some(arrival) = self.renamed_without_copy(&change.before) {
            return Fate::MovedTo(arrival);
        }
        if let Some(commit) = self.commit_with(&change.path, work) {
            return Fate::Committed(commit);
        }
        self.new_file_with(difference, work)
            .map_or(Fate::Lost, Fate::MovedTo)
    }

    /// Whether the file no longer has its work.
    fn has_left(&self, difference: &Difference, work: &Work) -> bool {
        let change = &difference.change;
        if !change.changes_file() || !change.before.has_content() {
            return false;
        }
        let Work::Lines(added) = work else {
            return difference.is_destructive();
        };
        let after = change.after.as_ref().unwrap_or(&Version::Absent);
        if added.is_empty() {
            let is_more_than_layout = self
                .text_of(&change.before)
                .is_some_and(|before| !added.is_as_committed(&before));
            return is_more_than_layout && difference.is_destructive();
        }
        match self.text_of(after) {
            Some(after) => !added.any_is_left_in(&after),
            None => difference.is_destructive(),
        }
    }

    /// Content that only the index had is lost if the index goes back to `HEAD`. Staging the file again
    /// is everyday use of git.
    fn fate_of_staged(&mut self, difference: &Difference, committed: &str) -> Fate {
        let change = &difference.change;
        let Some(index) = change
            .index
            .as_ref()
            .filter(|it| it.after == difference.committed)
        else {
            return Fate::Kept;
        };
        let Some(copy) = &index.copy else {
            return Fate::Kept;
        };
        let work = self.work_in(copy, committed);
        let on_disk = change.after.as_ref().and_then(|after| self.text_of(after));
        match (&work, on_disk) {
            (Work::Lines(added), Some(text))
                if !added.is_empty() && !added.any_is_left_in(&text) =>
            {
                self.commit_with(&change.path, &work)
                    .map_or(Fate::Lost, Fate::Committed)
            }
            _ => Fate::Kept,
        }
    }

    fn work_in(&self, version: &Version, committed: &str) -> Work {
        match self.text_of(version) {
            Some(content) => Work::Lines(AddedLines::between(committed, &content)),
            None => Work::Opaque,
        }
    }

    fn text_of(&self, version: &Version) -> Option<String> {
        match version {
            Version::Absent => Some(String::new()),
            Version::File { object, size, .. } if *size <= MAX_TEXT_BYTES => {
                as_text(&self.store.read(object).ok()?)
            }
            _ => None,
        }
    }

    /// Each file's version in `HEAD`, or an empty text if it had none.
    fn committed_texts(&self, batch: &[&Difference]) -> Vec<String> {
        let mut texts = vec![String::new(); batch.len()];
        let mut by_repository: BTreeMap<PathBuf, Vec<(usize, &Blob)>> = BTreeMap::new();
        for (place, difference) in batch.iter().enumerate() {
            if let Some(blob) = &difference.committed
                && difference.change.before.stored_size() <= MAX_TEXT_BYTES
                && let Some(git) = self.repository_of(&difference.change.path)
            {
                by_repository
                    .entry(git.top)
                    .or_default()
                    .push((place, blob));
            }
        }
        for (top, wanted) in by_repository {
            let blobs: Vec<&Blob> = wanted.iter().map(|(_, blob)| *blob).collect();
            let git = self.workspace.repository(&top);
            let contents = git.map(|git| git.blob_contents(&blobs)).unwrap_or_default();
            for ((place, _), content) in wanted.iter().zip(contents) {
                texts[*place] = content.as_deref().and_then(as_text).unwrap_or_default();
            }
        }
        texts
    }

    fn repository_of(&self, file: &Path) -> Option<Repository<'_>> {
        self.workspace.repository(file.parent()?)
    }

    /// A file that has each content now.
    fn holders_by_object(&mut self) -> BTreeMap<String, PathBuf> {
        let records = self.checkpoint.all().map(|it| (&it.version, &it.path));
        let changed = self.scanned.differences.iter().map(|it| &it.change);
        let arrivals = changed.filter_map(|it| Some((it.after.as_ref()?, &it.path)));
        // A file that has just arrived comes last, so that it wins over an older copy.
        records
            .chain(arrivals)
            .filter_map(|(version, path)| Some((version.object()?.to_owned(), path.clone())))
            .collect()
    }

    /// A link, or a file too large to hash, that turns up unchanged under another name.
    fn renamed_without_copy(&self, before: &Version) -> Option<PathBuf> {
        if before.object().is_some() {
            return None;
        }
        let mut changes = self.scanned.differences.iter().map(|it| &it.change);
        let arrival = changes.find(|it| it.changes_file() && it.after.as_ref() == Some(before))?;
        Some(arrival.path.clone())
    }

    /// A recent commit or stash entry that holds this work under the same path.
    fn commit_with(&mut self, path: &Path, work: &Work) -> Option<String> {
        let git = self.workspace.repository(path.parent()?)?;
        if !self.recent_commits.contains_key(&git.top) {
            let by_path = self.recently_saved(&git);
            self.recent_commits.insert(git.top.clone(), by_path);
        }
        let candidates = self.recent_commits[&git.top].get(path)?;
        let added = match work {
            Work::Lines(added) if !added.is_empty() => added,
            _ => return Some(candidates.first()?.commit.clone()),
        };
        let blobs: Vec<&Blob> = candidates.iter().map(|saved| &saved.blob).collect();
        let contents = git.blob_contents(&blobs).into_iter();
        let (saved, _) = candidates.iter().zip(contents).find(|(_, content)| {
            let text = content.as_deref().and_then(as_text);
            text.is_some_and(|text| added.any_is_left_in(&text))
        })?;
        Some(saved.commit.clone())
    }

    fn recently_saved(&self, git: &Repository) -> BTreeMap<PathBuf, Vec<Saved>> {
        let moved = self
            .scanned
            .repositories
            .iter()
            .find(|it| it.top == git.top);
        let new_stashes = moved.map_or(&[][..], |moved| &moved.new_stashes);
        // Git keeps whole seconds.
        let mut commits = git.commits_since(self.since - Duration::from_secs(1), new_stashes);
        // A commit may carry any date, so the move of `HEAD` counts as one more.
        if let Some(moved) = moved
            && let (Some(old), Some(new)) = (&moved.old_head, &moved.new_head)
            && old != new
        {
            commits.push(RecentCommit {
                id: new.clone(),
                changes: git.changes_between(old, new),
            });
        }
        let mut by_path: BTreeMap<PathBuf, Vec<Saved>> = BTreeMap::new();
        for RecentCommit { id, changes } in commits {
            for change in changes {
                let Some(blob) = change.after else { continue };
                let commit = id.clone();
                by_path
                    .entry(change.path)
                    .or_default()
                    .push(Saved { commit, blob });
            }
        }
        by_path
    }

    /// Another file that changed at the same time, and has most of the lines.
    fn new_file_with(&mut self, gone: &Difference, work: &Work) -> Option<PathBuf> {
        let Work::Lines(added) = work else {
            return None;
        };
        for Difference { change, .. } in &self.scanned.differences {
            let has_content = change.after.as_ref().is_some_and(Version::has_content);
            if !has_content || !change.changes_file() || change.path == gone.change.path {
                continue;
            }
            if self.move_comparisons >= MAX_MOVE_COMPARISONS {
                return None;
            }
            self.move_comparisons += 1;
            let content = self.workspace.content(&change.path);
            let text = content.and_then(|content| as_text(&content.bytes));
            if text.is_some_and(|text| added.most_are_in(&text)) {
                return Some(change.path.clone());
            }
        }
        None
    }
}

/// `None` for binary content.
fn as_text(content: &[u8]) -> Option<String> {
    let text = text::decode(content);
    if text.contains('\0') {
        return None;
    }
    Some(text.into_owned())
}
