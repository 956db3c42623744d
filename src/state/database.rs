//! Opening, migrating and locking the database.
//!
//! A query that fails does not return an error. It answers "nothing", and [`State`] keeps the first
//! [`Fault`]. So a rule needs no error handling, and a transaction is rolled back as a whole.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, Params};

use super::connection::{self, JournalMode};
use super::fault::Fault;
use super::file_names::WAL_FILE;
use super::file_system;
use super::location::Location;
use super::progress::AgentProgress;

/// The n-th takes a database from format n to the next. A released one is never edited.
const MIGRATIONS: [&str; 2] = [include_str!("format-1.sql"), include_str!("format-2.sql")];

/// Below this size the write-ahead log is left for the next hook, which spares this one four `fsync`s.
const WAL_BYTES: u64 = 128 << 10;

/// An open database: a project's own, or a scratch one for a dry run or a replay.
pub struct State {
    pub(super) connection: Connection,
    /// The state folder, or `None` for scratch state.
    pub(super) dir: Option<PathBuf>,
    /// Why the first failed query failed.
    fault: RefCell<Option<Fault>>,
    /// Scratch state keeps agents' progress here, by session and agent, and not in the database.
    /// Encoding it for every event would take a quarter of a replay.
    pub(super) scratch_progress: RefCell<BTreeMap<(String, String), AgentProgress>>,
}

/// A mark that changes whenever another process writes to the state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Revision(i64);

impl State {
    /// Creates the state if there is none. `location` may move to its fallback.
    pub fn open(location: &mut Location) -> Result<State, Fault> {
        location
            .prepare()
            .map_err(|error| Fault::Unavailable(error.to_string()))?;
        if file_system::is_remote(&location.dir) {
            return State::open_with(location, JournalMode::Rollback);
        }
        match State::open_with(location, JournalMode::WriteAhead) {
            Err(Fault::NoSharedMemory) => State::open_with(location, JournalMode::Rollback),
            opened => opened,
        }
    }

    fn open_with(location: &Location, mode: JournalMode) -> Result<State, Fault> {
        let connection = connection::open(location, mode)?;
        State::migrated(connection, Some(location), mode)
    }

    /// Returns `None` if no hook has run in the project yet.
    pub fn open_existing(location: &Location) -> Result<Option<State>, Fault> {
        if !location.file().exists() {
            location.take_over_after_rename();
        }
        if !location.file().exists() {
            return Ok(None);
        }
        State::open(&mut location.without_fallback()).map(Some)
    }

    /// An empty state that vanishes when it is dropped. It spills to disk rather than grow in memory.
    pub fn scratch() -> Result<State, Fault> {
        let state = State::migrated(Connection::open("")?, None, JournalMode::Rollback)?;
        state.connection.execute_batch("PRAGMA journal_mode=OFF")?;
        Ok(state)
    }

    /// A scratch copy of a project's state.
    pub fn copy_of(location: &Location) -> Result<State, Fault> {
        let mut copy = Connection::open("")?;
        if location.file().is_file() {
            let original = connection::open_read_only(location)?;
            rusqlite::backup::Backup::new(&original, &mut copy)?.step(-1)?;
        }
        State::migrated(copy, None, JournalMode::Rollback)
    }

    fn migrated(
        connection: Connection,
        location: Option<&Location>,
        mode: JournalMode,
    ) -> Result<State, Fault> {
        let state = State {
            connection,
            dir: location.map(|location| location.dir.clone()),
            fault: RefCell::default(),
            scratch_progress: RefCell::default(),
        };
        if state.format()? < MIGRATIONS.len() {
            // The state is new, or comes from a version that did not know its project's identity.
            if let Some(location) = location {
                location.record_identity();
            }
            if mode == JournalMode::WriteAhead {
                connection::switch_to_wal(&state.connection)?;
            }
            state.transaction(|| state.migrate())??;
        }
        Ok(state)
    }

    /// How many migrations the database has had.
    fn format(&self) -> Result<usize, Fault> {
        let format: u32 = self
            .connection
            .query_row("PRAGMA user_version", [], |row| row.get(0))?;
        if format as usize > MIGRATIONS.len() {
            return Err(Fault::Newer);
        }
        Ok(format as usize)
    }

    /// Runs under the lock, and asks for the format again because another hook may have come first.
    fn migrate(&self) -> Result<(), Fault> {
        for step in &MIGRATIONS[self.format()?..] {
            self.connection.execute_batch(step)?;
        }
        let set_format = format!("PRAGMA user_version={}", MIGRATIONS.len());
        Ok(self.connection.execute_batch(&set_format)?)
    }

    /// Runs `work` with the write lock held, and keeps its writes only if every one succeeded.
    pub fn transaction<T>(&self, work: impl FnOnce() -> T) -> Result<T, Fault> {
        self.check()?;
        self.execute("BEGIN IMMEDIATE", []);
        self.check()?;
        let result = work();
        let ending = if self.check().is_ok() {
            "COMMIT"
        } else {
            "ROLLBACK"
        };
        self.execute(ending, []);
        self.check()?;
        Ok(result)
    }

    /// While this stays the same, what was read after taking it still holds, our own writes aside.
    pub fn revision(&self) -> Revision {
        if self.is_scratch() {
            return Revision::default();
        }
        let query = self.connection.prepare_cached("PRAGMA data_version");
        let version = query.and_then(|mut query| query.query_row([], |row| row.get(0)));
        Revision(self.keep_fault(version).unwrap_or_default())
    }

    /// Runs a statement that returns no rows.
    pub(super) fn execute(&self, sql: &str, values: impl Params) {
        let statement = self.connection.prepare_cached(sql);
        self.keep_fault(statement.and_then(|mut statement| statement.execute(values)));
    }

    /// Turns a failure into `None`, and keeps it for [`State::check`] if it is the first.
    pub(super) fn keep_fault<T>(&self, result: rusqlite::Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.fault.borrow_mut().get_or_insert_with(|| error.into());
                None
            }
        }
    }

    /// Whether this state is private to the process, and vanishes with it.
    pub fn is_scratch(&self) -> bool {
        self.dir.is_none()
    }

    /// Fails if any query so far has failed.
    pub fn check(&self) -> Result<(), Fault> {
        self.fault.borrow().clone().map_or(Ok(()), Err)
    }
}

impl Drop for State {
    /// Lets SQLite fold the write-ahead log into the database, once it has grown large enough.
    fn drop(&mut self) {
        let Some(dir) = &self.dir else {
            return;
        };
        if fs::metadata(dir.join(WAL_FILE)).is_ok_and(|log| log.len() >= WAL_BYTES) {
            self.connection
                .set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)
                .ok();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::state::{Entry, Memory, Pause};
    use crate::util::Time;

    fn journal_mode(state: &State) -> String {
        let query = "PRAGMA journal_mode";
        state
            .connection
            .query_row(query, [], |row| row.get(0))
            .unwrap()
    }

    #[test]
    fn falling_back_keeps_what_the_log_held_and_lets_others_in() {
        let scratch = tempfile::tempdir().unwrap();
        let mut location = Location::of(scratch.path());
        location.dir = scratch.path().join("state");
        location.prepare().unwrap();
        let pause = Entry::put("", &Pause { until: Time(7) });
        let state = State::open_with(&location, JournalMode::WriteAhead).unwrap();
        Memory::of_project(&state).write(&pause, Time(1));
        assert_eq!(journal_mode(&state), "wal");
        drop(state);
        assert!(location.dir.join("state.db-wal").exists());

        let first = State::open_with(&location, JournalMode::Rollback).unwrap();
        let second = State::open_with(&location, JournalMode::Rollback).unwrap();
        for state in [&first, &second] {
            assert_eq!(journal_mode(state), "delete");
            let memory = Memory::of_project(state);
            assert_eq!(memory.get::<Pause>("").unwrap().until, Time(7));
            state.transaction(|| memory.write(&pause, Time(2))).unwrap();
        }
        assert!(!location.dir.join("state.db-wal").exists());
    }

    #[test]
    fn the_revision_changes_only_when_another_connection_writes() {
        let scratch = tempfile::tempdir().unwrap();
        let mut location = Location::of(scratch.path());
        location.dir = scratch.path().join("state");
        location.prepare().unwrap();
        for mode in [JournalMode::WriteAhead, JournalMode::Rollback] {
            let ours = State::open_with(&location, mode).unwrap();
            let theirs = State::open_with(&location, mode).unwrap();
            let pause = Entry::put("", &Pause { until: Time(7) });
            let before = ours.revision();
            Memory::of_project(&ours).write(&pause, Time(1));
            assert_eq!(ours.transaction(|| ours.revision()).unwrap(), before);
            Memory::of_project(&theirs).write(&pause, Time(2));
            assert_ne!(ours.transaction(|| ours.revision()).unwrap(), before);
        }
    }
}
