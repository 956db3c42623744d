//! How much a snapshot is worth keeping.

use crate::changes::precious::is_database;
use crate::changes::snapshot::{Actor, Change, Snapshot};
use crate::changes::version::{Owner, Version};

/// From the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Routine,
    /// It holds a version of the user's database. Any run of their tests may make another.
    UsersDatabase,
    /// It holds a version of the user's work that a call has changed since.
    UsersVersion,
    /// It may hold the only copy of somebody's work.
    OnlyCopy,
    /// A call in progress needs it, or it is the newest.
    InUse,
}

pub fn value_of(snapshot: &Snapshot) -> Value {
    // Format 1 did not record whose a file was, and an undo may have replaced anything.
    if matches!(snapshot.actor, Actor::Unknown | Actor::Undo { .. }) {
        return Value::OnlyCopy;
    }
    let changes = snapshot.changes.iter();
    let values = changes.map(|change| value_of_change(change, &snapshot.actor));
    values.max().unwrap_or(Value::Routine)
}

fn value_of_change(change: &Change, actor: &Actor) -> Value {
    if change.lost {
        return Value::OnlyCopy;
    }
    let is_gone = !change.after.as_ref().is_some_and(Version::has_content);
    let is_users = match (actor, &change.owner) {
        // The user's own deletion may in truth be that of a command left running.
        (Actor::User, _) => is_gone,
        (_, Some(owner)) => *owner == Owner::User,
        // An ignored file, or one outside the project, is copied without anybody knowing whose it is.
        (_, None) => is_gone && change.before.object().is_some(),
    };
    if !is_users || !change.before.has_content() {
        Value::Routine
    } else if is_database(&change.path) {
        Value::UsersDatabase
    } else {
        Value::UsersVersion
    }
}
