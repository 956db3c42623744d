//! The bookkeeping while one call is settled, and the [`Changes`] that come of it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::analysis::Context;
use crate::engine::session_state::SessionState;
use crate::model::{Outcome, Status};
use crate::state::{Entry, Memory, OpenCall, PendingEffects, Record, Seen, Window};
use crate::util::Time;
use crate::workspace::Workspace;

/// What to store about a call that has run.
#[derive(Default)]
pub struct Changes {
    pub entries: Vec<Entry>,
    /// When it may have written files.
    pub window: Option<Window>,
    /// Where it has left the shell, if that is known.
    pub shell_dir: Option<PathBuf>,
}

impl Changes {
    /// Stores all but the window, which belongs to the call's line in the log.
    pub fn apply(&self, session: &mut SessionState, now: Time) {
        session.write_all(&self.entries, now);
        if self.shell_dir.is_some() {
            session.agent.shell_dir.clone_from(&self.shell_dir);
        }
    }
}

/// A call that has run, and all that is known of it.
pub struct FinishedCall<'a> {
    pub workspace: &'a Workspace,
    pub memory: &'a Memory<'a>,
    /// The agent's count of compactions.
    pub compactions: u64,
    pub now: Time,
    pub open: &'a OpenCall,
    /// `None` if success is assumed.
    pub outcome: Option<&'a Outcome>,
    /// The event that brought the outcome.
    pub result: Option<&'a Context<'a>>,
    /// We have cut the output, so the model sees less of it than `outcome` holds.
    pub is_cut: bool,
}

impl FinishedCall<'_> {
    pub fn pending(&self) -> &PendingEffects {
        &self.open.pending
    }

    /// A command that was put in the background has not finished, whatever the host says.
    pub fn status(&self) -> Status {
        match self
            .outcome
            .map_or(Status::Succeeded, |outcome| outcome.status)
        {
            Status::Succeeded if self.pending().background => Status::Running,
            status => status,
        }
    }

    /// The moment of an effect: the call's end, less a little for each later effect, to keep their order.
    pub fn moment(&self, position: usize) -> Time {
        let writes = self.pending().writes.iter().map(|write| write.position);
        let checks = self.pending().checks.iter().map(|check| check.position);
        let last = writes.chain(checks).max().unwrap_or(0);
        self.now - Duration::from_micros(last.saturating_sub(position) as u64)
    }
}

/// The changes so far. One call may touch a file several times, so each step sees the earlier ones.
#[derive(Default)]
pub struct Settlement {
    /// What the agent now knows of the files that this call touched.
    pub seen: BTreeMap<PathBuf, Seen>,
    pub changes: Changes,
}

impl Settlement {
    /// What the agent knows of a file, from this call or an earlier one.
    pub fn known(&self, call: &FinishedCall, path: &Path) -> Option<Seen> {
        match self.seen.get(path) {
            Some(seen) => Some(seen.clone()),
            None => call.memory.get(&path.to_string_lossy()),
        }
    }

    /// Stores a record about a file.
    pub fn put<R: Record>(&mut self, path: &Path, record: &R) {
        self.changes
            .entries
            .push(Entry::put(path.to_string_lossy(), record));
    }

    /// Widens the time during which the call may have written files.
    pub fn widen_window(&mut self, call: &FinishedCall, from: Time, until: Time) {
        let window = self.changes.window.get_or_insert_with(|| Window {
            agent: call.memory.agent.clone(),
            from,
            until,
            commits: call.pending().commits,
        });
        window.from = window.from.min(from);
        window.until = window.until.max(until);
    }

    pub fn finish(mut self) -> Changes {
        for (path, seen) in std::mem::take(&mut self.seen) {
            self.put(&path, &seen);
        }
        self.changes
    }
}
