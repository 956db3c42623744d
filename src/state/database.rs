//! Opening, migrating and locking the database, and what happens when that fails.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::path::PathBuf;
use std::time::Duration;
use std::{fmt, fs};

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use super::location::FILE_NAME;
use super::{AgentProgress, Location, file_system};
use crate::util::Time;
use crate::workspace::files;

/// The n-th takes a database from version n to the next. A released one is never edited.
const MIGRATIONS: [&str; 1] = [include_str!("schema.sql")];

const BUSY_PAUSE: Duration = Duration::from_micros(250);
/// About three seconds.
const BUSY_ATTEMPTS: i32 = 10_000;
/// Below this size the log is left for the next hook, which spares this one four `fsync`s.
const WAL_BYTES: u64 = 128 << 10;
/// Its time says when state last failed to record something.
const GAP_FILE: &str = "gap";

pub struct State {
    pub(super) connection: Connection,
    /// `None` for scratch state.
    dir: Option<PathBuf>,
    /// The first query that failed. Reads answer "nothing" instead, so the engine checks this.
    fault: RefCell<Option<Fault>>,
    /// In scratch state, by session and agent. Encoding it for every event would take a quarter of a replay.
    pub(super) progress: RefCell<BTreeMap<(String, String), AgentProgress>>,
}

#[derive(Clone, Debug)]
pub enum Fault {
    Corrupt,
    Newer,
    /// The file system cannot map the file that a write-ahead log needs.
    NoSharedMemory,
    Unavailable(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Fault::Corrupt => write!(f, "the state is corrupt (the next hook moves it aside)"),
            Fault::Newer => write!(f, "the state needs a newer toolrail than this one"),
            Fault::NoSharedMemory => write!(f, "the state's file system cannot share memory"),
            Fault::Unavailable(cause) => write!(f, "the state is unavailable ({cause})"),
        }
    }
}

impl std::error::Error for Fault {}

impl From<rusqlite::Error> for Fault {
    fn from(error: rusqlite::Error) -> Fault {
        // The other errors about shared memory also come from a full disk, which is no reason to change.
        if error.sqlite_error().map(|it| it.extended_code.get()) == Some(ffi::SQLITE_IOERR_SHMMAP) {
            return Fault::NoSharedMemory;
        }
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Fault::Corrupt,
            _ => Fault::Unavailable(error.to_string()),
        }
    }
}

/// How SQLite makes a transaction atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
enum JournalMode {
    /// The faster one. All its users must share memory, which a network file system cannot offer.
    WriteAhead,
    Rollback,
}

fn connect(location: &Location) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(location.file(), flags)
}

/// Folds a write-ahead log, if there is one, into the database. As SQLite's documentation says, a
/// connection that locks exclusively from the start can do that without shared memory.
fn leave_wal(location: &Location) -> rusqlite::Result<()> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        // Such a connection never gives up a lock, so two that waited would wait for each other.
        let connection = connect(location)?;
        connection.busy_timeout(Duration::ZERO)?;
        let left =
            connection.execute_batch("PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=DELETE");
        drop(connection);
        match left {
            Err(error)
                if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                    && wait_for_lock(attempts) => {}
            done => return done,
        }
    }
}

fn wait_for_lock(attempts: i32) -> bool {
    // In a crowd, newcomers hold back so that those who have waited longest get their turn.
    std::thread::sleep(if (1..8).contains(&attempts) {
        BUSY_PAUSE * 8
    } else {
        BUSY_PAUSE
    });
    attempts < BUSY_ATTEMPTS
}

/// Keeps SQLite from setting up pools, each page of which costs a short-lived process a fault.
/// It has no effect once a database has been opened.
pub fn start_lean() {
    let none: c_int = 0;
    // SAFETY: each option gets the arguments that SQLite documents, and no other thread uses SQLite.
    unsafe {
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_MEMSTATUS, none);
        ffi::sqlite3_config(ffi::SQLITE_CONFIG_LOOKASIDE, none, none);
        ffi::sqlite3_config(
            ffi::SQLITE_CONFIG_PAGECACHE,
            std::ptr::null_mut::<c_void>(),
            none,
            none,
        );
    }
}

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
        if mode == JournalMode::Rollback {
            leave_wal(location)?;
        }
        let mut connection = connect(location)?;
        connection.busy_handler(Some(wait_for_lock))?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
        connection.execute_batch("PRAGMA synchronous=NORMAL")?;
        State::migrated(connection, Some(location.dir.clone()), mode)
    }

    /// `None` if no hook has run in the project yet.
    pub fn open_existing(location: &Location) -> Result<Option<State>, Fault> {
        location
            .file()
            .exists()
            .then(|| State::open(&mut location.clone()))
            .transpose()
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
            let original =
                Connection::open_with_flags(location.file(), OpenFlags::SQLITE_OPEN_READ_ONLY)?;
            rusqlite::backup::Backup::new(&original, &mut copy)?.step(-1)?;
        }
        State::migrated(copy, None, JournalMode::Rollback)
    }

    fn migrated(
        connection: Connection,
        dir: Option<PathBuf>,
        mode: JournalMode,
    ) -> Result<State, Fault> {
        let state = State {
            connection,
            dir,
            fault: RefCell::default(),
            progress: RefCell::default(),
        };
        let version = || match state
            .connection
            .query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))?
            as usize
        {
            version if version > MIGRATIONS.len() => Err(Fault::Newer),
            version => Ok(version),
        };
        if version()? < MIGRATIONS.len() {
            if mode == JournalMode::WriteAhead {
                state.switch_to_wal()?;
            }
            state.transaction(|| -> Result<(), Fault> {
                MIGRATIONS[version()?..]
                    .iter()
                    .try_for_each(|step| state.connection.execute_batch(step))?;
                Ok(state
                    .connection
                    .execute_batch(&format!("PRAGMA user_version={}", MIGRATIONS.len()))?)
            })??;
        }
        Ok(state)
    }

    /// The switch bypasses the busy handler, so hooks that race to create the file must retry it.
    fn switch_to_wal(&self) -> rusqlite::Result<()> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self
                .connection
                .query_row("PRAGMA journal_mode=WAL", [], |_| Ok(()))
            {
                Err(error)
                    if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy)
                        && wait_for_lock(attempts) => {}
                done => return done,
            }
        }
    }

    /// Runs `work` with the write lock held, and keeps its writes only if every one succeeded.
    pub fn transaction<T>(&self, work: impl FnOnce() -> T) -> Result<T, Fault> {
        self.check()?;
        let run = |sql| {
            self.note(
                self.connection
                    .prepare_cached(sql)
                    .and_then(|mut it| it.execute([])),
            )
        };
        run("BEGIN IMMEDIATE");
        self.check()?;
        let result = work();
        run(if self.check().is_ok() {
            "COMMIT"
        } else {
            "ROLLBACK"
        });
        self.check().map(|()| result)
    }

    pub(super) fn note<T>(&self, result: rusqlite::Result<T>) -> Option<T> {
        let keep_first = |error: rusqlite::Error| {
            self.fault
                .replace_with(|first| first.take().or(Some(error.into())))
        };
        result.map_err(keep_first).ok()
    }

    /// No other process can see it.
    pub fn is_scratch(&self) -> bool {
        self.dir.is_none()
    }

    /// Whether every query so far has succeeded.
    pub fn check(&self) -> Result<(), Fault> {
        self.fault.borrow().clone().map_or(Ok(()), Err)
    }

    /// When state last failed to record something, so that its silence proves nothing.
    pub fn last_gap(&self) -> Option<Time> {
        Some(files::modified(
            &fs::metadata(self.dir.as_ref()?.join(GAP_FILE)).ok()?,
        ))
    }

    /// Notes the gap, and moves a corrupt file aside. Returns its new name.
    pub fn recover(location: &Location, fault: &Fault, now: Time) -> Option<PathBuf> {
        let gap = files::open_private(&location.dir.join(GAP_FILE)).ok()?;
        gap.set_modified(now.into()).ok()?;
        // Of several hooks that find the damage, only the first may move the file.
        gap.lock().ok()?;
        if !matches!(fault, Fault::Corrupt) || is_sound(location) {
            return None;
        }
        let aside = |ending: &str| location.dir.join(format!("corrupt-{}.db{ending}", now.0));
        for ending in ["-wal", "-shm"] {
            fs::rename(
                location.dir.join(format!("{FILE_NAME}{ending}")),
                aside(ending),
            )
            .ok();
        }
        fs::rename(location.file(), aside(""))
            .ok()
            .map(|()| aside(""))
    }
}

fn is_sound(location: &Location) -> bool {
    let connection = Connection::open_with_flags(location.file(), OpenFlags::SQLITE_OPEN_READ_ONLY);
    match connection
        .and_then(|it| it.query_row("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0)))
    {
        Ok(verdict) => verdict == "ok",
        Err(error) => !matches!(error.into(), Fault::Corrupt),
    }
}

impl Drop for State {
    fn drop(&mut self) {
        let log = self
            .dir
            .as_ref()
            .and_then(|dir| fs::metadata(dir.join(format!("{FILE_NAME}-wal"))).ok());
        if log.is_some_and(|log| log.len() >= WAL_BYTES) {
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
}
