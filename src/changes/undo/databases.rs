//! Keeps a database and its log in step when an undo restores either.
//!
//! SQLite applies whatever `-wal` file it finds beside a database. Restoring one of the two without
//! the other would bring back rows that were undone, or damage the database.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::step::Step;
use crate::changes::precious::{database_of, files_of_database, is_database};
use crate::changes::snapshot::Change;
use crate::changes::store;
use crate::changes::version::Version;
use crate::util::Time;
use crate::workspace::{Workspace, files};

/// The steps that the databases among `steps` need as well, to be as they were at the time `at`.
/// `recorded` are the changes that the steps were made from.
pub(super) fn missing_steps(
    steps: &[Step],
    recorded: &[&Change],
    at: Time,
    workspace: &Workspace,
) -> Vec<Step> {
    let restored = steps.iter().filter(|step| step.changes_file());
    let databases: BTreeSet<PathBuf> = restored
        .map(|step| &step.change.path)
        .filter(|path| is_database(path))
        .map(|path| database_of(path))
        .collect();
    let mut missing = Vec::new();
    for path in databases.iter().flat_map(|it| files_of_database(it)) {
        if steps.iter().any(|step| step.change.path == path) {
            continue;
        }
        let before = match recorded.iter().find(|change| change.path == path) {
            Some(change) => change.before.clone(),
            None if is_later_log(&path, at, workspace) => Version::Absent,
            None => continue,
        };
        let present = store::identify(&path);
        if present != before {
            let change = Change {
                after: Some(present.clone()),
                ..Change::predicted(path, before)
            };
            missing.push(Step { change, present });
        }
    }
    missing
}

/// Whether `path` is a log that has been written to since `at`.
fn is_later_log(path: &Path, at: Time, workspace: &Workspace) -> bool {
    let metadata = workspace.metadata(path);
    database_of(path) != path
        && metadata.is_some_and(|it| it.len() > 0 && files::modified(&it) > at)
}
