//! Reading and writing records on behalf of one agent.
//!
//! A [`Memory`] knows the session, the agent and the turn, so a record's type and key are enough
//! to find it.

use rusqlite::{OptionalExtension, params};

use super::database::State;
use super::progress::AgentProgress;
use super::record::{Entry, Record, Scope};
use crate::util::Time;

/// The state as one agent sees it.
#[derive(Clone)]
pub struct Memory<'s> {
    pub state: &'s State,
    pub session: String,
    /// Empty for the main agent.
    pub agent: String,
    /// The number of the user's current prompt.
    pub turn: u64,
}

/// The columns of the `records` table that say whose a record is.
struct Holder<'m> {
    /// Empty for a record of the project.
    session: &'m str,
    /// Empty for a record of the project or of a whole session.
    owner: String,
}

impl<'s> Memory<'s> {
    /// For the project's own records.
    pub fn of_project(state: &'s State) -> Memory<'s> {
        Memory {
            state,
            session: String::new(),
            agent: String::new(),
            turn: 0,
        }
    }

    fn holder(&self, scope: Scope) -> Holder<'_> {
        let session = if matches!(scope, Scope::Project | Scope::Checkpoint) {
            ""
        } else {
            &self.session
        };
        let owner = match scope {
            Scope::Project | Scope::Session => String::new(),
            Scope::Checkpoint => "checkpoint".to_owned(),
            Scope::Agent => format!("@{}", self.agent),
            Scope::Turn => format!("{}@{}", self.turn, self.agent),
        };
        Holder { session, owner }
    }

    /// The record under `key`. One that cannot be decoded counts as absent.
    pub fn get<R: Record>(&self, key: &str) -> Option<R> {
        let json = self
            .state
            .keep_fault(self.select(R::SCOPE, R::KIND, key))??;
        serde_json::from_str(&json).ok()
    }

    fn select(&self, scope: Scope, kind: &str, key: &str) -> rusqlite::Result<Option<String>> {
        let Holder { session, owner } = self.holder(scope);
        let mut query = self.state.connection.prepare_cached(
            "SELECT value FROM records WHERE session=? AND owner=? AND kind=? AND key=?",
        )?;
        query
            .query_row([session, &owner, kind, key], |row| row.get(0))
            .optional()
    }

    /// Every record of a kind whose key starts with `prefix`, each after its key.
    pub fn all<R: Record>(&self, prefix: &str) -> Vec<(String, R)> {
        let rows = self.select_all(R::SCOPE, R::KIND, prefix);
        let rows = self.state.keep_fault(rows).unwrap_or_default();
        rows.into_iter()
            .filter_map(|(key, json)| Some((key, serde_json::from_str(&json).ok()?)))
            .collect()
    }

    fn select_all(
        &self,
        scope: Scope,
        kind: &str,
        prefix: &str,
    ) -> rusqlite::Result<Vec<(String, String)>> {
        let Holder { session, owner } = self.holder(scope);
        let mut query = self.state.connection.prepare_cached(
            "SELECT key, value FROM records WHERE session=? AND owner=? AND kind=? AND key BETWEEN ? AND ?",
        )?;
        let last_key = format!("{prefix}{}", char::MAX);
        query
            .query_map([session, &owner, kind, prefix, &last_key], |row| {
                Ok((row.get(0)?, row.get(1)?))
            })?
            .collect()
    }

    /// Stores or removes a record.
    pub fn write(&self, entry: &Entry, now: Time) {
        let Holder { session, owner } = self.holder(entry.scope);
        match &entry.value {
            Some(json) => self.state.execute(
                "REPLACE INTO records VALUES (?,?,?,?,?,?)",
                params![session, owner, entry.kind, entry.key, json, now.0],
            ),
            None => self.state.execute(
                "DELETE FROM records WHERE session=? AND owner=? AND kind=? AND key=?",
                params![session, owner, entry.kind, entry.key],
            ),
        }
    }

    /// The agent's progress, or `None` if this is the first that we hear of it.
    pub fn progress(&self) -> Option<AgentProgress> {
        let key = (self.session.clone(), self.agent.clone());
        if let Some(progress) = self.state.scratch_progress.borrow().get(&key) {
            return Some(progress.clone());
        }
        self.get("")
    }

    /// Stores the agent's progress.
    pub fn keep_progress(&self, progress: &AgentProgress, now: Time) {
        if self.state.is_scratch() {
            let key = (self.session.clone(), self.agent.clone());
            self.state
                .scratch_progress
                .borrow_mut()
                .insert(key, progress.clone());
        } else {
            self.write(&Entry::put("", progress), now);
        }
    }

    /// Forgets what a session's agents have read and counted, and keeps whose work is whose.
    pub fn forget_agents(&self) {
        self.state.execute(
            "DELETE FROM records WHERE session=? AND owner<>''",
            [&self.session],
        );
    }

    /// Forgets every record of the session and of its agents.
    pub fn forget_session(&self) {
        self.state
            .scratch_progress
            .borrow_mut()
            .retain(|(session, _), _| *session != self.session);
        self.state
            .execute("DELETE FROM records WHERE session=?", [&self.session]);
    }
}
