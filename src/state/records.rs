//! Records that the engine or the user's commands write. A rule's own records live with the rule.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::record::{Record, Scope};
use crate::model::HookSource;
use crate::util::{LayoutHash, Time};

/// What an agent has seen of a file, by its real path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    /// The layout hash of the content that it saw.
    pub hash: LayoutHash,
    /// The first and last line of each part that it saw, in order and without overlap.
    pub ranges: Vec<(usize, usize)>,
    /// It has seen every line, or wrote the file itself.
    pub whole: bool,
    /// The agent's count of compactions at the time. After another, only the fact of having seen it is left.
    pub compactions: u64,
    /// Its own command has changed the file since, in ways that it has not seen.
    pub outdated: bool,
    /// Someone else had changed the file too, before that command.
    pub stale: bool,
}

impl Seen {
    /// Adds lines of a file that has `total` of them.
    pub fn add(&mut self, first: usize, last: usize, total: usize) {
        self.ranges.push((first, last));
        self.ranges.sort_unstable();
        self.ranges.dedup_by(|(next_first, next_last), (_, last)| {
            let touches = *next_first <= last.saturating_add(1);
            if touches {
                *last = (*last).max(*next_last);
            }
            touches
        });
        self.whole |= self.first_unseen() > total;
    }

    /// The number of the first line that the agent has not seen.
    pub fn first_unseen(&self) -> usize {
        match self.ranges.first() {
            Some(&(first, last)) if first <= 1 => last.saturating_add(1),
            _ => 1,
        }
    }
}

impl Record for Seen {
    const KIND: &'static str = "seen";
    const SCOPE: Scope = Scope::Agent;
}

/// The session's last known write, move or deletion of a path.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wrote {
    /// The file's time afterwards.
    pub modified: Time,
    pub at: Time,
    /// All of its content came from an agent, not from another file.
    pub composed: bool,
}

impl Record for Wrote {
    const KIND: &'static str = "wrote";
    const SCOPE: Scope = Scope::Session;
}

/// A required check, by its pattern.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Check {
    /// When it last passed, unless it has failed since.
    pub passed: Option<Time>,
    pub last: Option<CheckRun>,
}

/// How a run of a required check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CheckRun {
    Passed,
    Failed,
    /// A pipe, `|| true` or a later command hid its status.
    Hidden,
    /// The host did not say, or it ran in the background.
    Unknown,
    /// A filter, a path or an option such as `--help` kept it from doing all of its work.
    Partial,
}

impl Record for Check {
    const KIND: &'static str = "check";
    const SCOPE: Scope = Scope::Session;
}

/// The latest run of one selection of tests. Its key is a hash of that selection.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TestRun {
    /// In a form that is safe to show, as `failures` are.
    pub command: String,
    /// `None` for a runner such as `make`, which may run the tests of any language.
    pub language: Option<String>,
    /// Nothing in the command left tests out.
    pub is_whole: bool,
    /// The files and folders that the command names.
    pub files: Vec<PathBuf>,
    pub ending: TestEnding,
    /// How many tests passed, if the output said.
    pub passed_tests: Option<usize>,
    /// The last lines of the output that report a failure, the last first.
    pub failures: Vec<String>,
    pub at: Time,
    /// The number of the user's prompt.
    pub turn: u64,
    /// When these tests last passed, in this run or an earlier one.
    pub passed_at: Option<Time>,
}

/// How a run of tests ended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum TestEnding {
    Passed,
    Failed,
    #[default]
    Unknown,
}

impl Record for TestRun {
    const KIND: &'static str = "tests";
    const SCOPE: Scope = Scope::Session;
}

/// What we have heard from a host. Its key is the host's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostActivity {
    /// When a hook last ran, to within a minute.
    pub last_call: Time,
    /// A result has come at least once, so a post hook is wired.
    pub reports_results: bool,
    /// The installation through which all of its recent events came, if there is just one.
    pub only_source: Option<HookSource>,
}

impl Record for HostActivity {
    const KIND: &'static str = "host";
    const SCOPE: Scope = Scope::Project;
}

/// The session that a subagent joined, by the subagent's id.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Child {
    pub session: String,
}

impl Record for Child {
    const KIND: &'static str = "child";
    const SCOPE: Scope = Scope::Project;
}

/// `toolrail pause` has lifted the rules. Its key is empty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pause {
    pub until: Time,
}

impl Record for Pause {
    const KIND: &'static str = "pause";
    const SCOPE: Scope = Scope::Project;
}

/// Lets one call through, by its fingerprint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Allowance {
    pub until: Time,
}

impl Record for Allowance {
    const KIND: &'static str = "allowance";
    const SCOPE: Scope = Scope::Project;
}
