//! The log: a [`Line`] for every decision, from which `log`, `stats` and `report` answer.
//!
//! Its table is named `journal`, but has nothing to do with the change journal in `changes/`.
//!
//! What every line has is in columns. What only some have is JSON in the `details` column, because
//! each further column costs every hook a little. The `message` column is that of format 1, and is
//! no longer written.

use rusqlite::{Row, params};
use serde::de::DeserializeOwned;
use serde::de::value::{Error as NameError, StrDeserializer};
use serde::{Deserialize, Serialize};

use super::database::State;
use super::line::{Kind, Line};
use super::old_lines;
use crate::model::{Cause, Lift, Message};
use crate::shell;
use crate::util::Time;

/// A time during which a finished call may have written files.
#[derive(Clone, Debug)]
pub struct Window {
    pub agent: String,
    pub from: Time,
    pub until: Time,
    /// The call could make commits or stash entries.
    pub commits: bool,
}

/// Which lines to read. The default is all of them, oldest first.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub id: Option<i64>,
    /// The start of a session's id.
    pub session: Option<String>,
    pub since: Option<Time>,
    pub newest_first: bool,
}

/// The `details` column. A field may be added without a migration.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<Message>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<Cause>,
    #[serde(skip_serializing_if = "Option::is_none")]
    subcommand: Option<String>,
}

impl State {
    /// Adds a line, and returns its id.
    pub fn log(&self, line: &Line) -> i64 {
        self.keep_fault(self.insert_line(line)).unwrap_or_default()
    }

    fn insert_line(&self, line: &Line) -> rusqlite::Result<i64> {
        let mut insert = self.connection.prepare_cached(
            "INSERT INTO journal VALUES (NULL,?,?,?,?,?,?,?,?,?,?,NULL,?,?,?,NULL,NULL,NULL,?)",
        )?;
        insert.insert(params![
            line.at.0,
            line.host,
            line.session,
            line.agent,
            line.kind.name(),
            line.tool,
            line.summary,
            line.fingerprint.cast_signed(),
            line.verdict.name(),
            line.rule(),
            line.lifted.map(Lift::name),
            line.micros,
            line.failed,
            Details::json_of(line),
        ])
    }

    /// Adds to a call's line how it ended, and when it may have written files.
    pub fn log_result(&self, id: i64, failed: Option<bool>, window: Option<&Window>) {
        self.execute(
            "UPDATE journal SET failed=?, busy_from=?, busy_until=?, commits=? WHERE id=?",
            params![
                failed,
                window.map(|window| window.from.0),
                window.map(|window| window.until.0),
                window.map(|window| window.commits),
                id
            ],
        );
    }

    /// The id of the latest line, or 0 if there is none.
    pub fn last_line_id(&self) -> i64 {
        let sql = "SELECT coalesce(max(id), 0) FROM journal";
        let id = self.connection.query_row(sql, [], |row| row.get(0));
        self.keep_fault(id).unwrap_or_default()
    }

    /// Shows lines to `visit` until it returns false.
    pub fn each_line(&self, filter: &Filter, visit: impl FnMut(Line) -> bool) {
        self.keep_fault(self.select_lines(filter, visit));
    }

    fn select_lines(
        &self,
        filter: &Filter,
        mut visit: impl FnMut(Line) -> bool,
    ) -> rusqlite::Result<()> {
        let order = if filter.newest_first { "DESC" } else { "ASC" };
        let mut query = self.connection.prepare(&format!(
            "SELECT * FROM journal WHERE id BETWEEN ?1 AND ?2 AND at >= ?3 \
             AND substr(session, 1, length(?4)) = ?4 ORDER BY id {order}"
        ))?;
        let mut rows = query.query(params![
            filter.id.unwrap_or(0),
            filter.id.unwrap_or(i64::MAX),
            filter.since.map_or(i64::MIN, |since| since.0),
            filter.session.as_deref().unwrap_or("")
        ])?;
        while let Some(row) = rows.next()? {
            if !visit(read_line(row)?) {
                break;
            }
        }
        Ok(())
    }

    /// The line with this id, unless it has been pruned.
    pub fn line(&self, id: i64) -> Option<Line> {
        let filter = Filter {
            id: Some(id),
            ..Filter::default()
        };
        let mut found = None;
        self.each_line(&filter, |line| {
            found = Some(line);
            false
        });
        found
    }

    /// The windows of a session's calls. `after_line` spares a look at lines older than the session.
    pub fn windows(&self, session: &str, after_line: i64) -> Vec<Window> {
        self.keep_fault(self.select_windows(session, after_line))
            .unwrap_or_default()
    }

    fn select_windows(&self, session: &str, after_line: i64) -> rusqlite::Result<Vec<Window>> {
        let mut query = self.connection.prepare_cached(
            "SELECT agent, busy_from, busy_until, commits FROM journal \
             WHERE id>? AND session=? AND busy_from NOT NULL",
        )?;
        query
            .query_map(params![after_line, session], read_window)?
            .collect()
    }
}

fn read_window(row: &Row) -> rusqlite::Result<Window> {
    Ok(Window {
        agent: row.get(0)?,
        from: Time(row.get(1)?),
        until: Time(row.get(2)?),
        commits: row.get(3)?,
    })
}

/// The texts are redacted again, since the version that wrote them may have known fewer credentials.
fn read_line(row: &Row) -> rusqlite::Result<Line> {
    let kind = read_name(row, "kind")?.unwrap_or_default();
    let summary: String = row.get("summary")?;
    let details = match row.get::<_, Option<String>>("details")? {
        Some(json) => Details::from_json(&json, &summary),
        None => Details::from_format_1(row, kind, &summary)?,
    };
    Ok(Line {
        id: row.get("id")?,
        at: Time(row.get("at")?),
        host: row.get("host")?,
        session: row.get("session")?,
        agent: row.get("agent")?,
        kind,
        tool: row.get("tool")?,
        summary: shell::redact(&summary),
        fingerprint: row.get::<_, i64>("fingerprint")?.cast_unsigned(),
        verdict: read_name(row, "verdict")?.unwrap_or_default(),
        message: details.message,
        cause: details.cause,
        lifted: read_name(row, "lifted")?,
        subcommand: details.subcommand,
        micros: row.get("micros")?,
        failed: row.get("failed")?,
    })
}

/// Reads an enum from a column that holds the name of one of its variants.
fn read_name<T: DeserializeOwned>(row: &Row, column: &str) -> rusqlite::Result<Option<T>> {
    let name: Option<String> = row.get(column)?;
    Ok(name.and_then(|name| T::deserialize(StrDeserializer::<NameError>::new(&name)).ok()))
}

impl Details {
    /// Returns `None` for the ordinary line, which has no details.
    fn json_of(line: &Line) -> Option<String> {
        let details = Details {
            message: line.message.clone(),
            cause: line.cause.clone(),
            subcommand: line.subcommand.clone(),
        };
        if details == Details::default() {
            return None;
        }
        serde_json::to_string(&details).ok()
    }

    fn from_json(json: &str, summary: &str) -> Details {
        let mut details: Details = serde_json::from_str(json).unwrap_or_default();
        if let Some(message) = &mut details.message {
            message.what = shell::redact_message(&message.what, summary);
            message.next = shell::redact_message(&message.next, summary);
        }
        if let Some(cause) = &mut details.cause {
            cause.name = shell::redact_message(&cause.name, summary);
        }
        details
    }

    fn from_format_1(row: &Row, kind: Kind, summary: &str) -> rusqlite::Result<Details> {
        let mut details = Details::default();
        if kind == Kind::Override {
            details.subcommand = old_lines::subcommand(summary);
        }
        if let Some(shown) = row.get::<_, Option<String>>("message")? {
            let message =
                old_lines::message(row.get("rule")?, &shell::redact_message(&shown, summary));
            details.cause = old_lines::cause(&message);
            details.message = Some(message);
        }
        Ok(details)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CauseKind, VerdictKind};

    #[test]
    fn a_line_comes_back_as_it_was_logged_whatever_its_words() {
        let state = State::scratch().unwrap();
        let logged = Line {
            verdict: VerdictKind::Deny,
            message: Some(Message::new(
                "file-scope",
                "A file is named a Next: b.",
                "leave it.",
            )),
            cause: Some(Cause {
                kind: CauseKind::UnlistedWrite,
                name: "a Next: b".into(),
            }),
            lifted: Some(Lift::Observe),
            ..Line::default()
        };
        let read = state.line(state.log(&logged)).unwrap();
        assert_eq!((read.verdict, read.lifted), (logged.verdict, logged.lifted));
        assert_eq!((read.message, read.cause), (logged.message, logged.cause));
    }

    #[test]
    fn a_line_of_format_1_gets_its_fields_from_its_words() {
        let state = State::scratch().unwrap();
        let shown = "toolrail[network-scope]: This would reach example.com, which the policy \
                     does not allow. Next: ask the user.";
        let refusal = state.log(&Line::default());
        state.execute(
            "UPDATE journal SET verdict='deny', rule='network-scope', message=?",
            [shown],
        );
        let pause = state.log(&Line {
            kind: Kind::Override,
            summary: "pause 10m".into(),
            ..Line::default()
        });

        let refusal = state.line(refusal).unwrap();
        assert!(refusal.is_refusal());
        assert_eq!(refusal.message.unwrap().to_string(), shown);
        assert_eq!(
            refusal.cause,
            Some(Cause {
                kind: CauseKind::Host,
                name: "example.com".into()
            })
        );
        assert_eq!(state.line(pause).unwrap().subcommand.unwrap(), "pause");
    }
}
