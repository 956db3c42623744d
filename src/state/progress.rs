//! How far a session and each of its agents have come.
//!
//! Every hook loads these two records and writes them back. A *turn* lasts from one of the user's
//! prompts to the next.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::history::CallRecord;
use super::pending::PendingEffects;
use super::record::{Record, Scope};
use crate::model::Message;
use crate::util::Time;

/// What all the agents of a session share. Its key is the session's id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SessionProgress {
    pub host: String,
    pub started: Time,
    /// The last log line before it started.
    pub after_line: i64,
    /// We saw it begin, so it has no reads from before.
    pub seen_from_start: bool,
    /// When a hook last ran, to within a minute.
    pub last_call: Time,
    /// Counts the user's prompts.
    pub turn: u64,
    pub turn_started: Time,
    pub prompt_id: Option<String>,
    /// The host tells us of prompts, so a stop need not stand for one.
    pub announces_prompts: bool,
    /// How many subagents were started in this turn, by any agent.
    pub subagents: u64,
    pub delegations: Vec<Delegation>,
    /// When the host said that it had ended, unless it has been heard from since.
    pub ended: Option<Time>,
    /// The sessions that it was cleared or forked from, latest first. Their work is its own.
    pub predecessors: Vec<String>,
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
    /// A subagent has shown up, and was taken to be this one.
    pub claimed: bool,
}

/// The counts and recent calls of one agent. Its key is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct AgentProgress {
    /// 0 for the main agent.
    pub depth: u64,
    /// How often the host has compacted its context.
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

/// A call that was not denied, and whose result has not come yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    /// Its line in the log.
    pub line: i64,
    /// The hash of the host's id for it, or 0.
    pub id: u32,
    /// The call's fingerprint as it will come back, after any rewrite.
    pub content: u64,
    pub at: Time,
    pub cwd: PathBuf,
    #[serde(rename = "receipt")]
    pub pending: PendingEffects,
    /// The user was asked, so it may never run.
    pub asked: bool,
    /// With no post hook in sight it was taken to have succeeded.
    pub assumed: bool,
    /// It may change files, so the change journal has a watch for it.
    pub watched: bool,
}
