//! Whose work has left the working tree: for a commit, for the stash, or for somewhere unknown.
//!
//! The journal writes these records when it sees work leave. They say whose a file is when its content
//! comes back, and whether deleting a commit or a stash entry would lose somebody else's work.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::version::{Owner, Version};
use super::watch::Caller;
use crate::state::{Entry, Memory, Record, Scope};

/// Whose some content was when it left, by its name in the store.
#[derive(Serialize, Deserialize)]
pub struct ContentOwner(Owner);

impl Record for ContentOwner {
    const KIND: &'static str = "content-owner";
    const SCOPE: Scope = Scope::Project;
}

impl ContentOwner {
    pub fn entry(version: &Version, owner: &Owner) -> Option<Entry> {
        Some(Entry::put(version.object()?, &ContentOwner(owner.clone())))
    }

    pub fn recall(memory: &Memory, version: &Version) -> Option<Owner> {
        let ContentOwner(owner) = memory.get(version.object()?)?;
        Some(owner)
    }
}

/// A stash entry that holds nothing but one session's work, by its commit.
#[derive(Serialize, Deserialize)]
pub struct SessionsStash {
    pub session: String,
}

impl Record for SessionsStash {
    const KIND: &'static str = "sessions-stash";
    const SCOPE: Scope = Scope::Project;
}

/// An entry that the journal did not see being made is the user's.
pub fn is_own_stash(memory: &Memory, caller: &Caller, commit: &str) -> bool {
    let stash = memory.get::<SessionsStash>(commit);
    stash.is_some_and(|stash| caller.is_own_session(&stash.session))
}

/// A commit in which a call saved work that was not its own, by the commit's id.
#[derive(Serialize, Deserialize)]
pub struct HoldsOthersWork;

impl Record for HoldsOthersWork {
    const KIND: &'static str = "holds-others-work";
    const SCOPE: Scope = Scope::Project;
}

/// A call committed somebody else's changes to a file on top of a commit.
#[derive(Serialize, Deserialize)]
pub struct UnsavedOn;

impl Record for UnsavedOn {
    const KIND: &'static str = "committed-on";
    const SCOPE: Scope = Scope::Project;
}

impl UnsavedOn {
    pub fn key(parent: &str, path: &Path) -> String {
        format!("{parent} {}", path.display())
    }
}
