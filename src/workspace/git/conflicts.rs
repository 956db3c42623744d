//! A merge, rebase or the like that has stopped half way, and what has been done by hand since.
//!
//! `git status` shows all that the operation has changed, but git can make that again. Only content
//! that differs from what git left, and from both sides of the conflict, is somebody's work.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::command::NO_SUBMODULE_CONTENT;
use super::folders::GitFolders;
use super::repository::Repository;
use super::status::StatusEntry;
use crate::model::Operation;
use crate::workspace::files;

/// The tree that git last wrote to the work tree in a merge, conflict markers included.
const MERGE_RESULT: &str = "AUTO_MERGE";
const CONFLICT_MARKER: &[u8] = b"<<<<<<< ";
const MAX_SEARCHED_BYTES: u64 = 16 << 20;

/// One side of a conflict, or their common ancestor.
struct Side {
    path: PathBuf,
    blob: String,
}

impl Repository<'_> {
    /// Whether such an operation has stopped half way. Starts no process.
    pub fn is_in(&self, operation: Operation) -> bool {
        let signs: &[&str] = match operation {
            Operation::Rebase => &["rebase-merge", "rebase-apply/rebasing"],
            Operation::Merge => &["MERGE_HEAD"],
            Operation::Pick => &["CHERRY_PICK_HEAD", "REVERT_HEAD"],
            Operation::Mailbox => &["rebase-apply/applying"],
        };
        signs.iter().any(|name| self.has_git_file(name))
    }

    pub(super) fn has_git_file(&self, name: &str) -> bool {
        GitFolders::of(&self.top).is_some_and(|folders| folders.own.join(name).exists())
    }

    /// Whether a stash would fail on a conflict, or take the state of an operation with it.
    pub fn is_mid_operation(&self) -> bool {
        Operation::ALL
            .into_iter()
            .any(|operation| self.is_in(operation))
            || self
                .changes(&self.top, &[])
                .iter()
                .any(StatusEntry::is_conflicted)
    }

    /// Those of `entries` whose content git has not written itself.
    pub fn changed_by_hand(&self, entries: &[StatusEntry]) -> BTreeSet<PathBuf> {
        if entries.is_empty() {
            return BTreeSet::new();
        }
        let sides = self.conflict_sides();
        let differing = self.differing_from_merge_result();
        let mut changed: BTreeSet<PathBuf> = entries
            .iter()
            .filter(|entry| match &differing {
                Some(differing) => differing.contains(&entry.path),
                None => self.seems_changed_by_hand(entry, &sides),
            })
            .map(|entry| entry.path.clone())
            .filter(|path| self.workspace.kind(path).is_some())
            .collect();
        for (path, blob) in self.blob_ids(changed.iter().cloned()) {
            if sides
                .iter()
                .any(|side| side.path == path && side.blob == blob)
            {
                changed.remove(&path);
            }
        }
        changed
    }

    /// `None` where git keeps no such tree: before version 2.34, and when it applies patches.
    fn differing_from_merge_result(&self) -> Option<BTreeSet<PathBuf>> {
        if self.has_git_file("rebase-apply") {
            return None;
        }
        let tree = self.ask_for_text(&["rev-parse", "--quiet", "--verify", MERGE_RESULT])?;
        let mut args = vec!["diff", "--name-only", "-z", "--no-renames", "--no-ext-diff"];
        args.extend(["--no-textconv", NO_SUBMODULE_CONTENT, &tree, "--"]);
        Some(self.ask_for_paths(&args).into_iter().collect())
    }

    fn seems_changed_by_hand(&self, entry: &StatusEntry, sides: &[Side]) -> bool {
        if sides.iter().any(|side| side.path == entry.path) {
            return !has_conflict_marker(&entry.path);
        }
        // A patch that fails without a conflict stages nothing.
        entry.is_modified() || (sides.is_empty() && self.has_git_file("rebase-apply"))
    }

    /// The sides of each conflict, also of those that have been marked as resolved.
    fn conflict_sides(&self) -> Vec<Side> {
        let listing = self.ask(
            &self.top,
            ["ls-files", "-z", "--unmerged", "--resolve-undo"],
        );
        let listing = listing.unwrap_or_default();
        let lines = listing.split(|&byte| byte == 0);
        lines.filter_map(|line| self.parse_side(line)).collect()
    }

    /// Reads `MODE ID STAGE<tab>NAME`.
    fn parse_side(&self, line: &[u8]) -> Option<Side> {
        let mut fields = line.splitn(4, |byte| b" \t".contains(byte));
        let blob = String::from_utf8_lossy(fields.nth(1)?).into_owned();
        let path = self.top.join(files::path_from_bytes(fields.nth(1)?));
        Some(Side { path, blob })
    }
}

fn has_conflict_marker(path: &Path) -> bool {
    files::read_start(path, MAX_SEARCHED_BYTES).is_ok_and(|(content, _)| {
        let mut lines = content.split(|&byte| byte == b'\n');
        lines.any(|line| line.starts_with(CONFLICT_MARKER))
    })
}
