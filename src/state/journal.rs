//! A line for every decision, from which `log` and `stats` answer.

use rusqlite::{Row, params};
use serde::{Deserialize, Serialize};

use super::State;
use crate::shell;
use crate::util::Time;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Call,
    /// Something said after a call.
    Result,
    Stop,
    /// The user's `allow`, `pause`, `resume`, `reset` or `undo`.
    Override,
}

const KINDS: [(Kind, &str); 4] = [
    (Kind::Call, "call"),
    (Kind::Result, "result"),
    (Kind::Stop, "stop"),
    (Kind::Override, "override"),
];

/// Its texts are short and redacted.
#[derive(Clone, Debug, Default)]
pub struct Line {
    pub id: i64,
    pub at: Time,
    pub host: String,
    pub session: String,
    /// Empty for the main agent.
    pub agent: String,
    pub kind: Kind,
    pub tool: String,
    pub summary: String,
    /// Equal for the same call in the same directory.
    pub fingerprint: u64,
    /// `pass`, `note`, `rewrite`, `ask` or `deny`: what was answered, or would have been had it not been lifted.
    pub verdict: String,
    pub rule: Option<String>,
    pub message: Option<String>,
    /// `observe`, `skip`, `pause` or `allow`.
    pub lifted: Option<String>,
    /// How long the decision took.
    pub micros: i64,
    /// `None` until a result comes.
    pub failed: Option<bool>,
}

impl Line {
    /// Whether the agent was really stopped.
    pub fn is_refusal(&self) -> bool {
        self.lifted.is_none() && matches!(self.verdict.as_str(), "ask" | "deny")
    }

    /// The texts are redacted again, since an earlier version may have known fewer credentials.
    fn from_row(row: &Row) -> rusqlite::Result<Line> {
        let summary: String = row.get("summary")?;
        let message: Option<String> = row.get("message")?;
        let kind: String = row.get("kind")?;
        Ok(Line {
            id: row.get("id")?,
            at: Time(row.get("at")?),
            host: row.get("host")?,
            session: row.get("session")?,
            agent: row.get("agent")?,
            kind: KINDS
                .iter()
                .find(|(_, name)| *name == kind)
                .map_or(Kind::Call, |(kind, _)| *kind),
            tool: row.get("tool")?,
            summary: shell::redact(&summary),
            fingerprint: row.get::<_, i64>("fingerprint")?.cast_unsigned(),
            verdict: row.get("verdict")?,
            rule: row.get("rule")?,
            message: message.map(|message| shell::redact_message(&message, &summary)),
            lifted: row.get("lifted")?,
            micros: row.get("micros")?,
            failed: row.get("failed")?,
        })
    }
}

/// A time during which a finished call may have written files.
#[derive(Clone, Debug)]
pub struct Window {
    pub agent: String,
    pub from: Time,
    pub until: Time,
    /// The call could make commits or stash entries.
    pub commits: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub id: Option<i64>,
    /// The start of a session's id.
    pub session: Option<String>,
    pub since: Option<Time>,
    pub newest_first: bool,
}

impl State {
    /// Returns the line's id.
    pub fn log(&self, line: &Line) -> i64 {
        let kind = KINDS
            .iter()
            .find(|(kind, _)| *kind == line.kind)
            .map(|(_, name)| name);
        let Line {
            at,
            host,
            session,
            agent,
            tool,
            summary,
            verdict,
            rule,
            message,
            lifted,
            micros,
            failed,
            ..
        } = line;
        let fingerprint = line.fingerprint.cast_signed();
        let insert = self.connection.prepare_cached(
            "INSERT INTO journal VALUES (NULL,?,?,?,?,?,?,?,?,?,?,?,?,?,?,NULL,NULL,NULL)",
        );
        let values = params![
            at.0,
            host,
            session,
            agent,
            kind,
            tool,
            summary,
            fingerprint,
            verdict,
            rule,
            message,
            lifted,
            micros,
            failed
        ];
        self.note(insert.and_then(|mut insert| insert.insert(values)))
            .unwrap_or_default()
    }

    pub fn log_result(&self, id: i64, failed: Option<bool>, window: Option<&Window>) {
        let update = self.connection.prepare_cached(
            "UPDATE journal SET failed=?, busy_from=?, busy_until=?, commits=? WHERE id=?",
        );
        let values = params![
            failed,
            window.map(|it| it.from.0),
            window.map(|it| it.until.0),
            window.map(|it| it.commits),
            id
        ];
        self.note(update.and_then(|mut update| update.execute(values)));
    }

    pub fn last_line_id(&self) -> i64 {
        self.note(self.connection.query_row(
            "SELECT coalesce(max(id), 0) FROM journal",
            [],
            |row| row.get(0),
        ))
        .unwrap_or_default()
    }

    /// Shows lines to `visit` until it returns false.
    pub fn each_line(&self, filter: &Filter, mut visit: impl FnMut(Line) -> bool) {
        let sql = format!(
            "SELECT * FROM journal WHERE id BETWEEN ?1 AND ?2 AND at >= ?3 AND substr(session, 1, length(?4)) = ?4 ORDER BY id {}",
            if filter.newest_first { "DESC" } else { "ASC" }
        );
        let since = filter.since.map_or(i64::MIN, |since| since.0);
        let values = params![
            filter.id.unwrap_or(0),
            filter.id.unwrap_or(i64::MAX),
            since,
            filter.session.as_deref().unwrap_or("")
        ];
        self.note(self.connection.prepare(&sql).and_then(|mut query| {
            let mut rows = query.query(values)?;
            while rows
                .next()?
                .map(Line::from_row)
                .transpose()?
                .is_some_and(&mut visit)
            {}
            Ok(())
        }));
    }

    pub fn line(&self, id: i64) -> Option<Line> {
        let mut found = None;
        self.each_line(
            &Filter {
                id: Some(id),
                ..Filter::default()
            },
            |line| found.replace(line).is_some(),
        );
        found
    }

    /// `after_line` spares a look at lines older than the session.
    pub fn windows(&self, session: &str, after_line: i64) -> Vec<Window> {
        let query = self.connection.prepare_cached("SELECT agent, busy_from, busy_until, commits FROM journal WHERE id>? AND session=? AND busy_from NOT NULL");
        let window = |row: &Row| {
            Ok(Window {
                agent: row.get(0)?,
                from: Time(row.get(1)?),
                until: Time(row.get(2)?),
                commits: row.get(3)?,
            })
        };
        self.note(query.and_then(|mut query| {
            query
                .query_map(params![after_line, session], window)?
                .collect()
        }))
        .unwrap_or_default()
    }
}
