//! What the journal keeps for a whole project: its trees, the calls in progress, and the latest turns.
//!
//! It is one record in the state, so that a hook reads and writes it once.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::checkpoint::{TreeRecord, key_of};
use super::watch::{Caller, Watch};
use crate::state::{Entry, Memory, Record, Scope};
use crate::util::Time;
use crate::workspace::Workspace;

/// Only the latest turn can be undone. A few more are kept for sessions that work side by side.
const MAX_TURNS: usize = 4;

/// All that the journal stores in the state, apart from the records of single files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct JournalRecord {
    pub trees: Vec<TreeRecord>,
    /// Oldest first.
    pub watches: Vec<Watch>,
    /// Each session's latest turn, oldest first.
    pub turns: Vec<Turn>,
    pub pruned_at: Time,
    /// The time of the newest snapshot of a call that pruning has dropped.
    pub pruned_through: Time,
}

impl Record for JournalRecord {
    const KIND: &'static str = "changes";
    const SCOPE: Scope = Scope::Project;
}

/// From one prompt of the user's to the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub session: String,
    pub predecessors: Vec<String>,
    pub started: Time,
    /// Where `HEAD` was in each work tree when the turn first came to it.
    pub heads: BTreeMap<String, Option<String>>,
}

impl Turn {
    /// Whether this is the turn that the caller is in.
    fn is_of(&self, caller: &Caller) -> bool {
        self.session == caller.session && self.started == caller.turn
    }

    /// Whether any work tree is on another commit than when the turn came to it.
    pub fn has_head_moved(&self, workspace: &Workspace) -> bool {
        self.heads.iter().any(|(top, head)| {
            let git = workspace.repository(Path::new(top));
            git.is_some_and(|git| git.top == Path::new(top) && git.current_commit() != *head)
        })
    }
}

impl JournalRecord {
    pub fn load(memory: &Memory) -> JournalRecord {
        memory.get("").unwrap_or_default()
    }

    pub fn entry(&self) -> Entry {
        Entry::put("", self)
    }

    /// The innermost tree that holds `path`.
    pub fn tree_of(&self, path: &Path) -> Option<&TreeRecord> {
        let around = self.trees.iter().filter(|tree| path.starts_with(&tree.top));
        around.max_by_key(|tree| tree.top.as_os_str().len())
    }

    pub fn tree_at(&self, top: &Path) -> Option<&TreeRecord> {
        self.trees.iter().find(|tree| tree.top == top)
    }

    /// Notes that the caller's turn is at work in the work tree at `top`.
    pub fn enter_turn(&mut self, caller: &Caller, top: &Path, workspace: &Workspace) {
        if !self.turns.iter().any(|turn| turn.is_of(caller)) {
            self.turns.retain(|turn| turn.session != caller.session);
            self.turns
                .drain(..self.turns.len().saturating_sub(MAX_TURNS - 1));
            self.turns.push(Turn {
                session: caller.session.clone(),
                predecessors: caller.predecessors.clone(),
                started: caller.turn,
                heads: BTreeMap::new(),
            });
            self.turns.sort_by_key(|turn| turn.started);
        }
        if let Some(turn) = self.turns.iter_mut().find(|turn| turn.is_of(caller)) {
            turn.heads
                .entry(key_of(top))
                .or_insert_with(|| workspace.repository(top)?.current_commit());
        }
    }
}
