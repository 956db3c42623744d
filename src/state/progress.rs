//! How far a session and each of its agents have come.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{CallRecord, Record, Scope};
use crate::model::{LayoutHash, Lines, Message};
use crate::util::Time;

/// By the session's id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionProgress {
    pub host: String,
    pub started: Time,
    /// The last journal line before it started.
    pub after_line: i64,
    /// We saw it begin, so it has no reads from before.
    pub seen_from_start: bool,
    /// To within a minute.
    pub last_call: Time,
    /// Counts the user's prompts.
    pub turn: u64,
    pub turn_started: Time,
    pub prompt_id: Option<String>,
    /// The host tells us of prompts, so a stop need not stand for one.
    pub announces_prompts: bool,
    /// Started in this turn, by any agent.
    pub subagents: u64,
    pub delegations: Vec<Delegation>,
}

impl Record for SessionProgress {
    const KIND: &'static str = "session";
    const SCOPE: Scope = Scope::Project;
}

/// A call that starts a subagent, while that subagent may still show up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delegation {
    pub line: i64,
    pub at: Time,
    /// The depth of the subagent.
    pub depth: u64,
    pub claimed: bool,
}

/// Under the empty key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentProgress {
    /// 0 for the main agent.
    pub depth: u64,
    pub compactions: u64,
    /// Where its shell is, if the host hides that.
    pub shell_dir: Option<PathBuf>,
    /// The session's turn to which the counts below belong.
    pub turn: u64,
    pub turn_started: Time,
    pub calls: u64,
    pub output_bytes: u64,
    /// Its latest calls, oldest first.
    #[serde(with = "super::history")]
    pub history: Vec<CallRecord>,
    /// Calls that passed, and whose results have not come.
    pub open: Vec<OpenCall>,
    /// Notes that the host could not deliver yet.
    pub notes: Vec<Message>,
}

impl Record for AgentProgress {
    const KIND: &'static str = "agent";
    const SCOPE: Scope = Scope::Agent;
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    pub line: i64,
    /// The hash of the host's id for it, or 0.
    pub id: u32,
    /// The call's fingerprint as it will come back, after any rewrite.
    pub content: u64,
    pub at: Time,
    pub cwd: PathBuf,
    pub receipt: PendingEffects,
    /// The user was asked, so it may never run.
    pub asked: bool,
    /// With no post hook in sight it was taken to have succeeded.
    pub assumed: bool,
}

/// What a call does to our knowledge, worked out before it runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PendingEffects {
    pub through_shell: bool,
    /// It may write files that are not listed here.
    pub may_write: bool,
    pub commits: bool,
    /// It goes on after the call has returned.
    pub background: bool,
    pub sightings: Vec<PendingRead>,
    /// Hashes of the lines that it prints by itself, as in `|| echo none`.
    pub echoes: Vec<u64>,
    /// Folders whose files count as seen if the output names them.
    pub searched: Vec<PathBuf>,
    pub writes: Vec<PendingWrite>,
    pub moves: Vec<(PathBuf, PathBuf)>,
    /// Required checks: the pattern, the position of the run, and whether success proves that it passed.
    pub checks: Vec<(String, usize, bool)>,
    pub end_dir: Option<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PendingRead {
    pub path: PathBuf,
    pub lines: Lines,
    /// It is a search, or a condition decides whether it runs, so nothing may be shown.
    pub maybe: bool,
    /// The file's hash beforehand, taken only while no post hook is in sight.
    pub hash: Option<LayoutHash>,
}

/// A write or a deletion.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PendingWrite {
    pub path: PathBuf,
    /// Among the call's effects.
    pub position: usize,
    /// Nothing is left of what the file held before.
    pub whole: bool,
    /// An edit tool changes a file that is as the agent last saw it, so the agent knows the result.
    pub was_current: bool,
    pub copied: bool,
    /// Someone else had changed the file since the agent saw it.
    pub was_stale: bool,
    /// The file's hash before the call and as it should leave it, taken only while no post hook is in sight.
    pub foreseen: Option<[LayoutHash; 2]>,
}
