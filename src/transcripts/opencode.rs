//! OpenCode's SQLite database, which holds the sessions of every project.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OpenFlags};
use serde_json::json;

use super::{History, Reader};
use crate::hosts::Object;
use crate::model::{Agent, EventKind};
use crate::util::Time;

const ROOTS: &str =
    "SELECT id, directory FROM session WHERE parent_id IS NULL ORDER BY time_created, id";
const CHILDREN: &str = "SELECT id FROM session WHERE parent_id = ? ORDER BY time_created, id";
const PARTS: &str = "SELECT part.rowid, part.time_created, part.data, message.data
    FROM message JOIN part ON part.message_id = message.id
    WHERE message.session_id = ? ORDER BY message.time_created, message.id, part.id";

/// Returns whether the database is OpenCode's.
pub(super) fn read(reader: &mut Reader) -> Result<bool> {
    let read = open(&reader.path)
        .map_err(Into::into)
        .and_then(|database| sessions(reader, &database));
    match read.map_err(anyhow::Error::downcast::<rusqlite::Error>) {
        Ok(is_known) => Ok(is_known),
        Err(Ok(error)) => {
            reader.skip(&format!("the rest cannot be read ({error})"));
            Ok(true)
        }
        Err(Err(other)) => Err(other),
    }
}

fn open(path: &Path) -> rusqlite::Result<Connection> {
    let name = path.to_string_lossy();
    let escaped = name
        .replace('%', "%25")
        .replace('?', "%3F")
        .replace('#', "%23")
        .replace('/', "%2F");
    // Even a reader would leave a log beside a database that has none, unless it takes the file as fixed.
    let is_fixed = u8::from(!Path::new(&format!("{name}-wal")).exists());
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    Connection::open_with_flags(format!("file:{escaped}?immutable={is_fixed}"), flags)
}

fn sessions(reader: &mut Reader, database: &Connection) -> Result<bool> {
    let tables = "SELECT count(*) FROM sqlite_master WHERE name IN ('session', 'message', 'part')";
    if database.query_row(tables, [], |row| row.get::<_, u32>(0))? < 3 {
        return Ok(false);
    }
    for root in database
        .prepare(ROOTS)?
        .query_map([], |row| <(String, String)>::try_from(row))?
    {
        let (id, directory) = root?;
        reader.begin(
            "opencode",
            id.clone(),
            History {
                root: Some(PathBuf::from(directory)),
                outcome: None,
            },
        );
        if !reader.conversation.is_unwanted {
            session(reader, database, &id)?;
        }
    }
    Ok(true)
}

fn session(reader: &mut Reader, database: &Connection, id: &str) -> Result<()> {
    let mut children: Vec<String> = database
        .prepare(CHILDREN)?
        .query_map([id], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    let child = |reader: &mut Reader, id: String, kind| {
        reader.aside(
            Agent {
                id: id.clone(),
                kind,
            },
            |reader| session(reader, database, &id),
        )
    };
    for row in database
        .prepare(PARTS)?
        .query_map([id], |row| <(u32, i64, String, String)>::try_from(row))?
    {
        let (number, milliseconds, part, message) = row?;
        reader.origin.line = number as usize;
        reader
            .conversation
            .set_time(Time(milliseconds.saturating_mul(1000)));
        let Ok(part) = Object::parse(&part) else {
            reader.skip("this row of the table `part` is not valid JSON");
            continue;
        };
        match part.text("type").unwrap_or_default().as_str() {
            "text" => said(reader, &part, &Object::of(&message))?,
            "tool" => {
                let (call, state) = (part.id("callID").unwrap_or_default(), part.object("state"));
                reader.called(
                    &call,
                    &part.content("tool"),
                    state.raw("input").unwrap_or("{}"),
                )?;
                let started = state.object("metadata").text("sessionId");
                if let Some(index) = children.iter().position(|id| Some(id) == started.as_ref()) {
                    child(
                        reader,
                        children.remove(index),
                        state.object("input").text("subagent_type"),
                    )?;
                }
                result(reader, &call, &state)?;
            }
            "step-finish" if part.raw("reason") == Some("\"stop\"") => reader.stopped()?,
            "compaction" => reader.emit(EventKind::Compaction)?,
            _ => {}
        }
    }
    reader.conversation.answer = None;
    children
        .into_iter()
        .try_for_each(|id| child(reader, id, None))
}

fn said(reader: &mut Reader, part: &Object, message: &Object) -> Result<()> {
    if message.raw("role") != Some("\"user\"") {
        reader.conversation.answer = part.text("text");
        return Ok(());
    }
    reader.conversation.plan_mode = message.raw("agent") == Some("\"plan\"");
    if part.flag("synthetic") {
        Ok(())
    } else {
        reader.prompted(part.content("text"))
    }
}

/// In the form that our plugin gives it.
fn result(reader: &mut Reader, call: &str, state: &Object) -> Result<()> {
    let ended = state.object("time").get::<i64>("end").unwrap_or_default();
    reader
        .conversation
        .set_time(Time(ended.saturating_mul(1000)));
    let (metadata, error) = (state.object("metadata"), state.content("error"));
    let response = match state.text("status").as_deref() {
        _ if error.contains("toolrail[") || error.starts_with("The user rejected") => {
            return reader.blocked(call);
        }
        Some("error") => json!({"text": error, "failed": true}),
        Some("completed") => json!({
            "text": state.content("output"),
            "exit_code": metadata.get::<i32>("exit"),
            "truncated": metadata.flag("truncated"),
        }),
        _ => return Ok(()),
    };
    reader.returned(call, "tool_response", &response.to_string())
}
