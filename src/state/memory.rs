//! Typed records, each kept for a project, a session, an agent or one prompt.

use std::time::Duration;

use rusqlite::{OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{AgentProgress, SessionProgress, State};
use crate::util::Time;

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const MAX_JOURNAL_LINES: i64 = 1_000_000;
/// Lines dropped at one go, so that no hook pays for a long backlog.
const PRUNED_LINES: i64 = 20_000;

/// Stored as JSON. A field may be added if it has a default; a released one keeps its name and meaning.
pub trait Record: Serialize + DeserializeOwned {
    const KIND: &'static str;
    const SCOPE: Scope;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    Session,
    Agent,
    /// An agent, until the user's next prompt.
    Turn,
}

/// A change to one record, not yet made.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    scope: Scope,
    kind: &'static str,
    key: String,
    value: Option<String>,
}

impl Entry {
    pub fn put<R: Record>(key: impl Into<String>, record: &R) -> Entry {
        Entry {
            scope: R::SCOPE,
            kind: R::KIND,
            key: key.into(),
            value: serde_json::to_string(record).ok(),
        }
    }

    pub fn remove<R: Record>(key: impl Into<String>) -> Entry {
        Entry {
            scope: R::SCOPE,
            kind: R::KIND,
            key: key.into(),
            value: None,
        }
    }
}

/// The state as one agent sees it.
#[derive(Clone)]
pub struct Memory<'s> {
    pub state: &'s State,
    pub session: String,
    /// Empty for the main agent.
    pub agent: String,
    pub turn: u64,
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

    fn place(&self, scope: Scope) -> (&str, String) {
        match scope {
            Scope::Project => ("", String::new()),
            Scope::Session => (&self.session, String::new()),
            Scope::Agent => (&self.session, format!("@{}", self.agent)),
            Scope::Turn => (&self.session, format!("{}@{}", self.turn, self.agent)),
        }
    }

    pub fn get<R: Record>(&self, key: &str) -> Option<R> {
        serde_json::from_str(&self.text(R::SCOPE, R::KIND, key)?).ok()
    }

    fn text(&self, scope: Scope, kind: &str, key: &str) -> Option<String> {
        let (session, owner) = self.place(scope);
        let query = self.state.connection.prepare_cached(
            "SELECT value FROM records WHERE session=? AND owner=? AND kind=? AND key=?",
        );
        self.state.note(query.and_then(|mut query| {
            query
                .query_row([session, &owner, kind, key], |row| row.get(0))
                .optional()
        }))?
    }

    /// Every record of a kind whose key starts with `prefix`.
    pub fn all<R: Record>(&self, prefix: &str) -> Vec<(String, R)> {
        let (session, owner) = self.place(R::SCOPE);
        let query = self.state.connection.prepare_cached(
            "SELECT key, value FROM records WHERE session=? AND owner=? AND kind=? AND key BETWEEN ? AND ?",
        );
        let rows = query.and_then(|mut query| {
            let bounds = [
                session,
                &owner,
                R::KIND,
                prefix,
                &format!("{prefix}{}", char::MAX),
            ];
            query
                .query_map(bounds, |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?
                .collect::<Result<Vec<_>, _>>()
        });
        let rows = self.state.note(rows).unwrap_or_default().into_iter();
        rows.filter_map(|(key, value)| Some((key, serde_json::from_str(&value).ok()?)))
            .collect()
    }

    pub fn write(
        &self,
        Entry {
            scope,
            kind,
            key,
            value,
        }: &Entry,
        now: Time,
    ) {
        let (session, owner) = self.place(*scope);
        let connection = &self.state.connection;
        self.state.note(match value {
            Some(value) => connection
                .prepare_cached("REPLACE INTO records VALUES (?,?,?,?,?,?)")
                .and_then(|mut put| put.execute(params![session, owner, kind, key, value, now.0])),
            None => connection.execute(
                "DELETE FROM records WHERE session=? AND owner=? AND kind=? AND key=?",
                params![session, owner, kind, key],
            ),
        });
    }

    pub fn progress(&self) -> Option<AgentProgress> {
        let unwritten = self
            .state
            .progress
            .borrow()
            .get(&(self.session.clone(), self.agent.clone()))
            .cloned();
        unwritten.or_else(|| self.get(""))
    }

    pub fn keep_progress(&self, progress: AgentProgress, now: Time) {
        if self.state.is_scratch() {
            self.state
                .progress
                .borrow_mut()
                .insert((self.session.clone(), self.agent.clone()), progress);
        } else {
            self.write(&Entry::put("", &progress), now);
        }
    }

    /// Forgets what a session's agents have read and counted, and keeps whose work is whose.
    pub fn forget_agents(&self) {
        self.state.note(self.state.connection.execute(
            "DELETE FROM records WHERE session=? AND owner<>''",
            [&self.session],
        ));
    }

    pub fn forget_session(&self) {
        self.state
            .progress
            .borrow_mut()
            .retain(|(session, _), _| *session != self.session);
        self.state.note(
            self.state
                .connection
                .execute("DELETE FROM records WHERE session=?", [&self.session]),
        );
    }

    /// Drops sessions, project records and journal lines that are old or too many.
    pub fn prune(&self, now: Time) {
        if self.state.is_scratch() {
            return;
        }
        let (connection, cutoff) = (&self.state.connection, (now - KEPT_FOR).0);
        self.state.note(connection.execute(
            "DELETE FROM records WHERE session IN (SELECT key FROM records WHERE session='' AND owner='' AND kind=? AND at<?)",
            params![SessionProgress::KIND, cutoff],
        ));
        self.state
            .note(connection.execute("DELETE FROM records WHERE session='' AND at<?", [cutoff]));
        let edges = "SELECT id, at, (SELECT max(id) FROM journal) FROM journal ORDER BY id LIMIT 1";
        let edges = connection
            .query_row(edges, [], |row| <(i64, i64, i64)>::try_from(row))
            .optional();
        if let Some((first, oldest, last)) = self.state.note(edges).flatten()
            && (oldest < cutoff || last - first > MAX_JOURNAL_LINES)
        {
            let bounds = [first + PRUNED_LINES, cutoff, last - MAX_JOURNAL_LINES];
            self.state.note(
                connection.execute("DELETE FROM journal WHERE id<? AND (at<? OR id<?)", bounds),
            );
        }
    }
}
