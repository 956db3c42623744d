//! Carrying on after state has failed.
//!
//! A failure leaves a *gap*: an event that was not recorded. Rules that would refuse a call because
//! something is missing from the state ask about gaps first. A corrupt database is moved aside.

use std::fs;
use std::path::PathBuf;

use super::connection;
use super::database::State;
use super::fault::Fault;
use super::file_names::{DATABASE_FILE, GAP_FILE};
use super::location::Location;
use crate::util::Time;
use crate::workspace::files;

/// SQLite keeps files with these endings beside a database.
const COMPANION_ENDINGS: [&str; 2] = ["-wal", "-shm"];

impl State {
    /// When state last failed to record something, so that its silence proves nothing.
    pub fn last_gap(&self) -> Option<Time> {
        let metadata = fs::metadata(self.dir.as_ref()?.join(GAP_FILE)).ok()?;
        Some(files::modified(&metadata))
    }

    /// Notes a gap. If the database is corrupt, it also moves that aside and returns its new path.
    pub fn recover(location: &Location, fault: &Fault, now: Time) -> Option<PathBuf> {
        // Windows cannot lock a file that is open only for appending.
        let gap = files::open_private_to_update(&location.dir.join(GAP_FILE)).ok()?;
        gap.set_modified(now.into()).ok()?;
        // Of several hooks that find the damage, only the first may move the file.
        gap.lock().ok()?;
        if !matches!(fault, Fault::Corrupt) || !is_corrupt(location) {
            return None;
        }
        let new_name = format!("corrupt-{}.db", now.0);
        for ending in COMPANION_ENDINGS {
            let from = location.dir.join(format!("{DATABASE_FILE}{ending}"));
            fs::rename(from, location.dir.join(format!("{new_name}{ending}"))).ok();
        }
        let aside = location.dir.join(new_name);
        fs::rename(location.file(), &aside).ok()?;
        Some(aside)
    }
}

fn is_corrupt(location: &Location) -> bool {
    match quick_check(location) {
        Ok(answer) => answer != "ok",
        Err(error) => matches!(error.into(), Fault::Corrupt),
    }
}

fn quick_check(location: &Location) -> rusqlite::Result<String> {
    connection::open_read_only(location)?.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))
}
