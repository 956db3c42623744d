//! Questions about the stash.
//!
//! A stash entry is a commit of the work tree. Its first parent is the commit that was checked out, and
//! its third parent, if it has one, holds the untracked files.

use std::path::Path;

use super::history::{Commits, parse_time};
use super::repository::Repository;

/// Comparing a file takes a process, so a stash of more files than this counts as not applied.
const MAX_COMPARED_FILES: usize = 50;

impl Repository<'_> {
    /// The names of the entries, starting with `stash@{0}`.
    pub fn stash_names(&self) -> Vec<String> {
        self.ask_for_text(&["stash", "list", "--format=%gd"])
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    /// What the entry with that name holds.
    pub fn stash(&self, name: &str) -> Option<Commits> {
        let describe = [
            "log",
            "-1",
            "--format=%H %ct",
            "--end-of-options",
            name,
            "--",
        ];
        let line = self.ask_for_text(&describe)?;
        let (tip, time) = line.split_once(' ')?;
        let mut files = self.changed_between(&format!("{tip}^"), tip);
        let untracked = untracked_commit(tip);
        files.extend(self.ask_for_paths(&["ls-tree", "-r", "--name-only", "-z", &untracked]));
        Some(Commits {
            tip: tip.to_owned(),
            ids: vec![tip.to_owned()],
            times: vec![parse_time(time)?],
            files,
        })
    }

    /// Whether the work tree already holds all that a stash does.
    pub fn has_applied(&self, stash: &Commits) -> bool {
        stash.files.len() <= MAX_COMPARED_FILES
            && stash
                .files
                .iter()
                .all(|path| self.is_as_stashed(stash, path))
    }

    fn is_as_stashed(&self, stash: &Commits, path: &Path) -> bool {
        let stashed = self
            .committed_hash(&stash.tip, path)
            .or_else(|| self.committed_hash(&untracked_commit(&stash.tip), path));
        stashed == self.workspace.content(path).map(|content| content.hash())
    }
}

fn untracked_commit(stash: &str) -> String {
    format!("{stash}^3")
}
