//! A call in progress, as the journal follows it.
//!
//! A [`Watch`] opens when a call that may change files is let through, and closes when its result comes
//! or can no longer be expected. The watches of all sessions are stored together, because whichever hook
//! next looks at the disk must know who else is at work.

use std::ops::Not;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::checkpoint::key_of;
use super::reach::{Move, Reach};
use super::scan::Difference;
use super::snapshot::Actor;
use super::version::{Owner, Stamp, Version};
use crate::state::{Memory, SessionProgress};
use crate::util::{Time, paths};

/// No host lets a command run this long in the foreground.
const LONGEST_CALL: Duration = Duration::from_mins(15);
/// A session that has been idle for this long is no longer live.
pub const SESSION_LIFE: Duration = Duration::from_mins(30);
const MAX_SPANS: usize = 64;

/// Who makes a call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Caller {
    pub session: String,
    /// The sessions that this one was cleared or forked from. Their work is its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub predecessors: Vec<String>,
    /// Empty for the main agent.
    pub agent: String,
    /// When the turn started.
    pub turn: Time,
}

impl Caller {
    /// The caller as a snapshot names it.
    pub(super) fn actor(&self) -> Actor {
        Actor::Agent {
            session: self.session.clone(),
            turn: self.turn,
        }
    }

    /// The agent that `memory` belongs to. Without state it has no name.
    pub fn of(memory: Option<&Memory>, progress: &SessionProgress) -> Caller {
        Caller {
            session: memory.map(|it| it.session.clone()).unwrap_or_default(),
            predecessors: progress.predecessors.clone(),
            agent: memory.map(|it| it.agent.clone()).unwrap_or_default(),
            turn: progress.turn_started,
        }
    }

    pub fn is_own_session(&self, session: &str) -> bool {
        self.session == session || self.predecessors.iter().any(|it| it == session)
    }

    /// Whether a file is beyond doubt this caller's to discard.
    pub fn surely_owns(&self, owner: &Owner) -> bool {
        matches!(owner, Owner::Session(session) if self.is_own_session(session))
    }
}

/// How sure it is that a call is running, which decides what can be laid at its door.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// It runs or has run, so changes within its reach are its own.
    #[default]
    Running,
    /// The user was asked, or no result came, so it may never have run. Only destruction is its own.
    Unconfirmed,
    /// It has returned and left something running. The user works too, so only losses are its own.
    Background,
    /// It stands for a session's finished calls in a tree that is too large to scan after each. At the
    /// next scan, the files that changed while they ran are theirs.
    Unscanned,
}

/// The time for which one call ran.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Span {
    pub from: Time,
    pub until: Time,
}

/// A call that may be changing files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Watch {
    pub caller: Caller,
    /// The hash of the host's id for the call, or 0.
    pub id: u32,
    pub at: Time,
    /// The call, in a form that is safe to store.
    pub reason: String,
    pub phase: Phase,
    pub reach: Reach,
    /// The work trees in which it runs or names files, by [`key_of`].
    pub trees: Vec<String>,
    #[serde(skip_serializing_if = "Not::not")]
    pub asked: bool,
    /// If so, a call whose result never comes may not have run.
    pub host_sends_results: bool,
    /// Files that it knowingly replaces, or has copied first. Their going is no loss.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub excused: Vec<PathBuf>,
    /// Files whose loss a note has already announced.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub announced: Vec<PathBuf>,
    /// The stash entries that it applies, by commit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub applied_stashes: Vec<String>,
    /// When the calls ran, in [`Phase::Unscanned`].
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub spans: Vec<Span>,
    /// The snapshot that holds what it has changed so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<u64>,
    /// This hook closes it.
    #[serde(skip)]
    pub is_closing: bool,
}

/// How good a watch's claim to a change is. The best claim wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It holds only if the change lost somebody's work.
    IfLost,
    /// It holds only if the file is gone, empty or back at `HEAD`, and was not saved elsewhere.
    IfDestroyed,
    /// The call may have changed any file in the tree.
    Possible,
    /// The call was predicted to change this file.
    Predicted,
}

impl Watch {
    /// Whether it follows the call with this id, or, for a call without one, the one made at `at`.
    pub fn is_call(&self, caller: &Caller, id: u32, at: Time) -> bool {
        self.is_in_foreground()
            && self.caller.session == caller.session
            && self.caller.agent == caller.agent
            && self.id == id
            && (id != 0 || self.at == at)
    }

    pub fn is_in_foreground(&self) -> bool {
        matches!(self.phase, Phase::Running | Phase::Unconfirmed)
    }

    /// How good this call's claim to a change is, or `None` if it cannot have made it.
    ///
    /// `tree` is the work tree that the file lies in, if any.
    pub fn claim(&self, difference: &Difference, tree: Option<&Path>) -> Option<Claim> {
        let stamp = difference.first_stamp;
        let is_named = self.reach.names(&difference.change.path);
        // A folder that is moved brings files that have not changed for a long time.
        if !is_named && stamp.is_some_and(|stamp| stamp.is_older_than(self.at)) {
            return None;
        }
        let is_in_tree = tree.is_some_and(|tree| self.covers(tree));
        let may_reach_unnamed = self.reach.is_opaque && tree.is_some();
        if !is_named && !may_reach_unnamed {
            return None;
        }
        match self.phase {
            Phase::Running if is_named => Some(Claim::Predicted),
            Phase::Running if is_in_tree => Some(Claim::Possible),
            Phase::Running | Phase::Background => Some(Claim::IfLost),
            // The user has probably said no, and what they then do elsewhere is their own doing.
            Phase::Unconfirmed if self.asked && !is_named => None,
            Phase::Unconfirmed => Some(Claim::IfDestroyed),
            Phase::Unscanned if is_in_tree && self.may_have_made(difference, stamp) => {
                Some(Claim::Possible)
            }
            Phase::Unscanned => None,
        }
    }

    /// Whether the call runs, or names files, in this work tree.
    pub fn covers(&self, tree: &Path) -> bool {
        self.trees.contains(&key_of(tree))
    }

    /// Recorded files were compared after each call, so a change to one of them now is somebody else's.
    fn may_have_made(&self, difference: &Difference, stamp: Option<Stamp>) -> bool {
        let Some(stamp) = stamp else {
            return matches!(difference.change.before, Version::Committed { .. });
        };
        self.spans
            .iter()
            .any(|span| !stamp.is_older_than(span.from) && stamp.changed <= span.until)
    }

    /// Notes when one more call ran. If there are too many, the oldest two are joined.
    pub fn add_span(&mut self, span: Span) {
        self.spans.push(span);
        if self.spans.len() > MAX_SPANS {
            self.spans[1].from = self.spans[0].from;
            self.spans.remove(0);
        }
    }

    /// Where a predicted move takes the file that arrives at `path` from.
    pub fn source_of(&self, path: &Path) -> Option<PathBuf> {
        let mut moves = self.reach.moves.iter().rev();
        moves.find_map(|Move { from, to }| paths::rebase(path, to, from))
    }

    /// Whether its session has gone without a word, as when a host is killed.
    pub fn is_abandoned(&self, now: Time) -> bool {
        match self.phase {
            Phase::Running => now.since(self.at) > LONGEST_CALL,
            Phase::Background => now.since(self.at) > SESSION_LIFE,
            // A question may wait for its answer overnight.
            Phase::Unconfirmed | Phase::Unscanned => now.since(self.at) > Duration::from_hours(24),
        }
    }
}
