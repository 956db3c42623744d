//! Dropping what is old, so that the database stays small. The first hook of each session does it.

use std::time::Duration;

use rusqlite::{OptionalExtension, params};

use super::database::State;
use super::progress::SessionProgress;
use super::record::Record;
use crate::util::Time;

const KEPT_FOR: Duration = Duration::from_hours(30 * 24);
const MAX_LOG_LINES: i64 = 1_000_000;
/// No more lines than this are dropped at one go, so that no hook pays for a long backlog.
const MAX_PRUNED_LINES: i64 = 20_000;

impl State {
    /// Drops sessions, project records and log lines that are old or too many.
    pub fn prune(&self, now: Time) {
        if self.is_scratch() {
            return;
        }
        let cutoff = now - KEPT_FOR;
        self.execute(
            "DELETE FROM records WHERE session IN \
             (SELECT key FROM records WHERE session='' AND owner='' AND kind=? AND at<?)",
            params![SessionProgress::KIND, cutoff.0],
        );
        self.execute(
            "DELETE FROM records WHERE session='' AND owner='' AND at<?",
            [cutoff.0],
        );
        self.prune_log(cutoff);
    }

    fn prune_log(&self, cutoff: Time) {
        let edges = self.connection.query_row(
            "SELECT id, at, (SELECT max(id) FROM journal) FROM journal ORDER BY id LIMIT 1",
            [],
            |row| <(i64, i64, i64)>::try_from(row),
        );
        let Some((first_id, first_at, last_id)) = self.keep_fault(edges.optional()).flatten()
        else {
            return;
        };
        if first_at < cutoff.0 || last_id - first_id > MAX_LOG_LINES {
            self.execute(
                "DELETE FROM journal WHERE id<? AND (at<? OR id<?)",
                [
                    first_id + MAX_PRUNED_LINES,
                    cutoff.0,
                    last_id - MAX_LOG_LINES,
                ],
            );
        }
    }
}
