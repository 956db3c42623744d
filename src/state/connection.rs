//! Connecting to SQLite: its settings, its journal mode, and waiting for other hooks' locks.

use std::ffi::{c_int, c_void};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, OpenFlags, ffi};

use super::location::Location;

/// A hook writes a few small rows, and the next one reads and sums every page that the log holds. So
/// pages are a quarter of SQLite's usual size.
const PAGE_BYTES: u32 = 1024;

const BUSY_PAUSE: Duration = Duration::from_micros(250);
/// These take about three seconds.
const BUSY_ATTEMPTS: i32 = 10_000;
/// A hook counts as a newcomer, and pauses longer, until it has tried this often.
const NEWCOMER_ATTEMPTS: i32 = 8;
const NEWCOMER_PAUSE: Duration = Duration::from_millis(2);

/// How SQLite makes a transaction atomic.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JournalMode {
    /// The faster one. All its users must share memory, which a network file system cannot offer.
    WriteAhead,
    Rollback,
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

/// Opens the database, which must exist, for reading and writing.
pub fn open(location: &Location, mode: JournalMode) -> rusqlite::Result<Connection> {
    if mode == JournalMode::Rollback {
        retry_while_busy(|| leave_wal(location))?;
    }
    let mut connection = connect(location)?;
    connection.busy_handler(Some(wait_for_lock))?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.execute_batch("PRAGMA synchronous=NORMAL")?;
    Ok(connection)
}

pub fn open_read_only(location: &Location) -> rusqlite::Result<Connection> {
    Connection::open_with_flags(location.file(), OpenFlags::SQLITE_OPEN_READ_ONLY)
}

/// Sets up a new database. An older one keeps its page size.
///
/// The switch bypasses the busy handler, so hooks that race to create the file must retry it.
pub fn switch_to_wal(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "page_size", PAGE_BYTES)?;
    retry_while_busy(|| connection.query_row("PRAGMA journal_mode=WAL", [], |_| Ok(())))
}

fn connect(location: &Location) -> rusqlite::Result<Connection> {
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Connection::open_with_flags(location.file(), flags)
}

/// Folds a write-ahead log, if there is one, into the database. As SQLite's documentation says, a
/// connection that locks exclusively from the start can do that without shared memory.
fn leave_wal(location: &Location) -> rusqlite::Result<()> {
    let connection = connect(location)?;
    // Such a connection never gives up a lock, so two that waited would wait for each other.
    connection.busy_timeout(Duration::ZERO)?;
    connection.execute_batch("PRAGMA locking_mode=EXCLUSIVE; PRAGMA journal_mode=DELETE")
}

fn retry_while_busy(attempt: impl Fn() -> rusqlite::Result<()>) -> rusqlite::Result<()> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        let result = attempt();
        let is_busy = result
            .as_ref()
            .is_err_and(|error| error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy));
        if !is_busy || !wait_for_lock(attempts) {
            return result;
        }
    }
}

/// Pauses, and returns whether to try again.
fn wait_for_lock(attempts: i32) -> bool {
    // In a crowd, newcomers hold back so that those who have waited longest get their turn.
    let is_newcomer = (1..NEWCOMER_ATTEMPTS).contains(&attempts);
    std::thread::sleep(if is_newcomer {
        NEWCOMER_PAUSE
    } else {
        BUSY_PAUSE
    });
    attempts < BUSY_ATTEMPTS
}
