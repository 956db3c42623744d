//! OpenCode's SQLite database, which holds the sessions of every project.
//!
//! A session has messages, and a message has parts: a text, a tool call with its result, the end of
//! a step. A subagent is a session with a parent. The database is only ever read.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OpenFlags, Row};

use super::emitter::Emitter;
use super::opencode_parts;
use super::step::History;
use crate::hosts::Object;
use crate::model::Agent;
use crate::util::Time;

const HAS_OPENCODE_TABLES: &str =
    "SELECT count(*) >= 3 FROM sqlite_master WHERE name IN ('session', 'message', 'part')";
const ROOT_SESSIONS: &str =
    "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created, id";
const CHILD_SESSIONS: &str = "SELECT id FROM session WHERE parent_id = ? ORDER BY time_created, id";
const PARTS: &str = "SELECT part.rowid, part.time_created, part.data, message.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id";

/// A row of [`PARTS`].
struct PartRow {
    number: u32,
    created: Time,
    part_json: String,
    message_json: String,
}

impl PartRow {
    fn from_row(row: &Row) -> rusqlite::Result<PartRow> {
        Ok(PartRow {
            number: row.get(0)?,
            created: Time::from_millis(row.get(1)?),
            part_json: row.get(2)?,
            message_json: row.get(3)?,
        })
    }
}

/// Reads the database at the emitter's path, and returns whether it is OpenCode's.
pub fn read(emitter: &mut Emitter) -> Result<bool> {
    let error = match read_database(emitter) {
        Ok(is_opencode) => return Ok(is_opencode),
        Err(error) => error,
    };
    // A damaged database is reported and left. Any other error is the listener's, and is passed on.
    let damage = error.downcast::<rusqlite::Error>()?;
    emitter.skip(&format!("the rest cannot be read ({damage})"));
    Ok(true)
}

fn read_database(emitter: &mut Emitter) -> Result<bool> {
    let database = open(&emitter.path)?;
    let is_opencode: bool = database.query_row(HAS_OPENCODE_TABLES, [], |row| row.get(0))?;
    if !is_opencode {
        return Ok(false);
    }
    let mut statement = database.prepare(ROOT_SESSIONS)?;
    let mut sessions = statement.query([])?;
    while let Some(session) = sessions.next()? {
        let id: String = session.get(0)?;
        let directory: String = session.get(1)?;
        let history = History::started_in(Some(PathBuf::from(directory)));
        emitter.begin("opencode", id.clone(), history);
        if !emitter.conversation.is_unwanted {
            read_session(emitter, &database, &id)?;
        }
    }
    Ok(true)
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let name = path.to_string_lossy();
    let escaped = name
        .replace('%', "%25")
        .replace('?', "%3F")
        .replace('#', "%23")
        .replace('/', "%2F");
    // Even a reader creates a write-ahead log where there is none, unless the file is immutable.
    let has_log = Path::new(&format!("{name}-wal")).exists();
    let uri = format!("file:{escaped}?immutable={}", u8::from(!has_log));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(uri, flags)
}

/// Reads a session. Each child session is read within the call that started it, or else last.
fn read_session(emitter: &mut Emitter, database: &Connection, id: &str) -> Result<()> {
    let mut unread_children: Vec<String> = database
        .prepare(CHILD_SESSIONS)?
        .query_map([id], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for row in database
        .prepare(PARTS)?
        .query_map([id], PartRow::from_row)?
    {
        read_part(emitter, database, &row?, &mut unread_children)?;
    }
    emitter.conversation.answer = None;
    for child in &unread_children {
        read_child_session(emitter, database, child, None)?;
    }
    Ok(())
}

fn read_child_session(
    emitter: &mut Emitter,
    database: &Connection,
    id: &str,
    kind: Option<String>,
) -> Result<()> {
    let agent = Agent {
        id: id.to_owned(),
        kind,
    };
    emitter.in_subagent(agent, |emitter| read_session(emitter, database, id))
}

fn read_part(
    emitter: &mut Emitter,
    database: &Connection,
    row: &PartRow,
    unread_children: &mut Vec<String>,
) -> Result<()> {
    emitter.origin.line = row.number as usize;
    emitter.conversation.advance_to(row.created);
    let Ok(part) = Object::parse(&row.part_json) else {
        emitter.skip("this row of the table `part` is not valid JSON");
        return Ok(());
    };
    let message = Object::of(&row.message_json);
    opencode_parts::read(emitter, &part, &message, |emitter, state| {
        read_started_child(emitter, database, state, unread_children)
    })
}

/// Reads the session that the call with this `state` started, if it started one.
fn read_started_child(
    emitter: &mut Emitter,
    database: &Connection,
    state: &Object,
    unread_children: &mut Vec<String>,
) -> Result<()> {
    let child = state.object("metadata").text("sessionId");
    let Some(index) = unread_children
        .iter()
        .position(|unread| Some(unread) == child.as_ref())
    else {
        return Ok(());
    };
    let kind = state.object("input").text("subagent_type");
    read_child_session(emitter, database, &unread_children.remove(index), kind)
}
