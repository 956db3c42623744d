//! What a record is: a small typed value, stored under a key for as long as its scope lasts.
//!
//! A new kind of record needs only an `impl Record`, and no migration.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// Stored as JSON. A field may be added if it has a default; a released one keeps its name and meaning.
pub trait Record: Serialize + DeserializeOwned {
    /// The name under which it is stored.
    const KIND: &'static str;
    const SCOPE: Scope;
}

/// Whose a record is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    Project,
    /// The project, for as long as the record is not removed. Age does not make it obsolete.
    Checkpoint,
    Session,
    Agent,
    /// An agent, until the user's next prompt.
    Turn,
}

/// A change to one record, not yet made.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub(super) scope: Scope,
    pub(super) kind: &'static str,
    pub(super) key: String,
    /// The record as JSON, or `None` to remove it.
    pub(super) value: Option<String>,
}

impl Entry {
    /// Stores a record, in place of any that has the same key.
    pub fn put<R: Record>(key: impl Into<String>, record: &R) -> Entry {
        Entry {
            scope: R::SCOPE,
            kind: R::KIND,
            key: key.into(),
            value: serde_json::to_string(record).ok(),
        }
    }

    /// Removes a record, if there is one.
    pub fn remove<R: Record>(key: impl Into<String>) -> Entry {
        Entry {
            scope: R::SCOPE,
            kind: R::KIND,
            key: key.into(),
            value: None,
        }
    }
}
