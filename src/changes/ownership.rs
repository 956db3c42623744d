//! Whose work a file, a stash entry or a commit is, as one session sees it.
//!
//! The answer comes from the checkpoint. A file without a record, or one that has changed since its
//! record was made, changed between calls, and so is the user's. The journal does not look outside the
//! project or into ignored folders, and there all that is known is whether a file came into being
//! while one of the session's calls ran.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::checkpoint::{Coverage, FileRecord};
use super::provenance::{HoldsOthersWork, SessionsStash, UnsavedOn, is_own_stash};
use super::record::JournalRecord;
use super::store;
use super::version::{Owner, Stamp};
use super::watch::{Caller, SESSION_LIFE};
use crate::state::{Memory, SessionProgress, Window};
use crate::util::Time;
use crate::workspace::{Commits, Workspace};

/// Whose work something is, as one session sees it. The stored form is an [`Owner`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Users,
    /// Another session's, which is still at work.
    LiveSessions,
    /// Left by a session that has ended, and untouched since. It is the user's by now.
    EndedSessions,
    /// It changed while one of this session's scripts ran, which was probably the script's doing.
    ProbablyOwn,
    Own,
}

impl Whose {
    /// Whether this session must not discard it without the user's word.
    pub fn is_protected(self) -> bool {
        !matches!(self, Whose::Own | Whose::ProbablyOwn)
    }
}

/// Answers, for one caller, whose work a file, a stash entry or a commit is.
pub struct Ownership<'a> {
    workspace: &'a Workspace,
    /// `None` if the state is unavailable. Everything is then the user's.
    memory: Option<&'a Memory<'a>>,
    caller: Caller,
    now: Time,
    cache: &'a OwnershipCache,
}

/// What is read from the state once for an event.
#[derive(Default)]
pub struct OwnershipCache {
    windows: OnceCell<Vec<Window>>,
    journal: OnceCell<JournalRecord>,
}

impl<'a> Ownership<'a> {
    pub fn new(
        workspace: &'a Workspace,
        memory: Option<&'a Memory<'a>>,
        caller: Caller,
        now: Time,
        cache: &'a OwnershipCache,
    ) -> Ownership<'a> {
        Ownership {
            workspace,
            memory,
            caller,
            now,
            cache,
        }
    }

    pub fn caller(&self) -> &Caller {
        &self.caller
    }

    /// For a file that git lists as modified or untracked, or that is precious.
    pub fn of_unsaved_file(&self, path: &Path) -> Whose {
        if let Some(whose) = self.as_recorded(path) {
            return whose;
        }
        if !self.is_checkpointed(path) {
            return self.by_birth(path);
        }
        let stamp = self.workspace.metadata(path).as_ref().map(Stamp::of);
        match stamp {
            Some(stamp) if self.is_awaiting_scan(path, stamp) && self.was_born_in_a_call(path) => {
                Whose::Own
            }
            Some(stamp) if self.is_awaiting_scan(path, stamp) => Whose::ProbablyOwn,
            _ => Whose::Users,
        }
    }

    /// For what no scan lists: an ignored file, a `.git` folder, or a file outside the project.
    pub fn of_unlisted_file(&self, path: &Path) -> Whose {
        self.as_recorded(path)
            .unwrap_or_else(|| self.by_birth(path))
    }

    /// Whether the checkpoint has the file. If not, the journal cannot have seen a script change it.
    pub fn has_record_of(&self, path: &Path) -> bool {
        self.memory
            .is_some_and(|memory| FileRecord::load(memory, path).is_some())
    }

    fn as_recorded(&self, path: &Path) -> Option<Whose> {
        let record = FileRecord::load(self.memory?, path)?;
        let metadata = self.workspace.metadata(path);
        if !record.is_current(metadata.as_ref()) && store::identify(path) != record.version {
            return Some(Whose::Users);
        }
        Some(self.of_owner(record.owner.as_ref()?))
    }

    /// What a stored owner is to this caller.
    pub fn of_owner(&self, owner: &Owner) -> Whose {
        match owner {
            Owner::Session(session) if self.caller.is_own_session(session) => Whose::Own,
            Owner::DuringCall(session) if self.caller.is_own_session(session) => Whose::ProbablyOwn,
            Owner::Session(session) | Owner::DuringCall(session) if self.is_live(session) => {
                Whose::LiveSessions
            }
            Owner::Session(_) => Whose::EndedSessions,
            Owner::DuringCall(_) | Owner::User => Whose::Users,
        }
    }

    fn is_live(&self, session: &str) -> bool {
        let progress = self
            .memory
            .and_then(|memory| memory.get::<SessionProgress>(session));
        progress.is_some_and(|it| it.ended.is_none() && self.now.since(it.last_call) < SESSION_LIFE)
    }

    /// Without a record, a file is the session's own only if one of its calls created it.
    fn by_birth(&self, path: &Path) -> Whose {
        if self.was_born_in_a_call(path) {
            Whose::Own
        } else {
            Whose::Users
        }
    }

    /// False on a file system that does not record when a file was created.
    fn was_born_in_a_call(&self, path: &Path) -> bool {
        let born = self
            .workspace
            .metadata(path)
            .and_then(|it| it.created().ok());
        born.is_some_and(|born| self.calls_at(born.into()).next().is_some())
    }

    /// The finished calls of this session that may have been writing files at a moment.
    fn calls_at(&self, moment: Time) -> impl Iterator<Item = &Window> {
        let windows = self.windows().iter();
        windows.filter(move |call| (call.from..=call.until).contains(&moment))
    }

    fn windows(&self) -> &[Window] {
        self.cache.windows.get_or_init(|| {
            let Some(memory) = self.memory else {
                return Vec::new();
            };
            let mut windows = Vec::new();
            for session in self
                .caller
                .predecessors
                .iter()
                .chain([&self.caller.session])
            {
                let progress = memory.get::<SessionProgress>(session).unwrap_or_default();
                let all = memory.state.windows(session, progress.after_line);
                windows.extend(
                    all.into_iter()
                        .filter(|call| call.until >= progress.started),
                );
            }
            windows
        })
    }

    fn journal(&self) -> &JournalRecord {
        self.cache
            .journal
            .get_or_init(|| self.memory.map(JournalRecord::load).unwrap_or_default())
    }

    fn is_checkpointed(&self, path: &Path) -> bool {
        let tree = self.journal().tree_of(path);
        self.workspace.project.work_tree_of(path).is_some()
            && tree.is_none_or(|tree| tree.coverage != Coverage::None)
    }

    /// Whether the journal has seen all that this session's calls did in the tree that holds `path`.
    pub fn has_seen_all_at(&self, path: &Path) -> bool {
        let tree = self.workspace.project.work_tree_of(path);
        let scanned = tree.and_then(|top| self.journal().tree_of(top));
        scanned.is_some_and(|tree| tree.coverage == Coverage::Whole && !tree.is_large())
    }

    /// In a large tree, a file that changed during a call has no record until the turn's last scan.
    fn is_awaiting_scan(&self, path: &Path, stamp: Stamp) -> bool {
        let tree = self.workspace.project.work_tree_of(path);
        let scanned = tree.and_then(|top| self.journal().tree_of(top));
        scanned.is_some_and(|tree| tree.is_large() || tree.coverage == Coverage::Partial)
            && self.calls_at(stamp.changed).next().is_some()
    }

    /// Files of other people's that were moved to or below `dir`, where git may not miss them.
    pub fn moved_below(&self, dir: &Path) -> Vec<PathBuf> {
        let records = self
            .memory
            .map(|memory| FileRecord::load_below(memory, dir));
        let moved = records.into_iter().flatten().filter(|record| {
            let owner = record.owner.as_ref();
            record.was_moved && owner.is_some_and(|owner| self.of_owner(owner).is_protected())
        });
        moved
            .map(|record| record.path)
            .filter(|path| self.workspace.kind(path).is_some())
            .collect()
    }

    /// The files below `dir` that hold the unsaved work of other sessions that are still live.
    pub fn live_sessions_files(&self, dir: &Path) -> BTreeSet<PathBuf> {
        let records = self
            .memory
            .map(|memory| FileRecord::load_below(memory, dir));
        let theirs = records.into_iter().flatten().filter(|record| {
            let owner = record.owner.as_ref();
            owner.is_some_and(|owner| self.of_owner(owner) == Whose::LiveSessions)
        });
        theirs.map(|record| record.path).collect()
    }

    /// Whether another session that is still live made the stash entry with this commit.
    pub fn is_live_sessions_stash(&self, commit: &str) -> bool {
        let stash = self
            .memory
            .and_then(|memory| memory.get::<SessionsStash>(commit));
        stash.is_some_and(|stash| {
            self.of_owner(&Owner::Session(stash.session)) == Whose::LiveSessions
        })
    }

    pub fn is_own_stash(&self, stash: &Commits) -> bool {
        self.memory
            .is_some_and(|memory| is_own_stash(memory, &self.caller, &stash.tip))
    }

    /// Whether this session's calls made all of these commits, and put nobody else's work in them.
    pub fn are_own_commits(&self, commits: &Commits) -> bool {
        let Some(memory) = self.memory else {
            return false;
        };
        commits
            .times
            .iter()
            .all(|&time| self.could_have_committed_at(time))
            && commits
                .ids
                .iter()
                .all(|id| memory.get::<HoldsOthersWork>(id).is_none())
    }

    fn could_have_committed_at(&self, time: Time) -> bool {
        // Git keeps whole seconds.
        let latest = time + Duration::from_secs(1);
        let mut calls = self.windows().iter().filter(|call| call.commits);
        calls.any(|call| latest > call.from && time <= call.until)
    }

    /// Whether a call committed somebody else's changes to this file on top of `parent`.
    pub fn was_committed(&self, path: &Path, parent: &str) -> bool {
        let key = UnsavedOn::key(parent, path);
        self.memory
            .is_some_and(|memory| memory.get::<UnsavedOn>(&key).is_some())
    }
}
