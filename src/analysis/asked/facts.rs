//! The facts that are kept of a prompt, and the questions that rules ask of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::state::{Record, Scope};
use crate::util::{hash, paths};

/// What the user's latest prompt names and requests. It is empty if the host sends no prompts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Asked {
    /// The session's turn that the prompt began. The facts hold for no other.
    pub turn: u64,
    pub(super) requests: BTreeSet<Request>,
    pub(super) paths: Vec<NamedPath>,
    /// Those of a policy's `unless_prompt` words that the prompt uses.
    pub(super) words: BTreeSet<String>,
}

impl Record for Asked {
    const KIND: &'static str = "asked";
    const SCOPE: Scope = Scope::Session;
}

/// Something that the user has told the agent to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Request {
    /// Throw away their changes to tracked files, wherever those are.
    DiscardChanges,
    /// Throw away the files that git does not track, too.
    DiscardUntracked,
    /// Commit their own changes along with the agent's.
    CommitEverything,
    /// Publish a package or an image, or make a release.
    Publish,
    /// Take a published version of a package back.
    Unpublish,
    /// Deploy to production, or apply infrastructure.
    Deploy,
    /// Merge past a branch's protection.
    ForceMerge,
    SkipHooks,
    /// Skip or remove tests, or their assertions.
    WeakenTests,
}

/// A path in the prompt, and what the user wants done with it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct NamedPath {
    pub name: Name,
    pub wish: Wish,
}

/// How a path was named. A folder stands for all that is in it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Name {
    /// It was there when the prompt came.
    Exact(PathBuf),
    /// The end of a path, such as `ideas.md` for `notes/ideas.md`. Only a hash is kept, since a word
    /// that merely looks like a file's name may be a password.
    Ending(u64),
    /// The entries of a folder that match a shell pattern.
    Pattern { folder: PathBuf, pattern: String },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Wish {
    /// The prompt only speaks of it.
    Unknown,
    Keep,
    Remove,
    DiscardChanges,
}

/// What one clause of a prompt says.
#[derive(Default)]
pub(super) struct Reading {
    pub paths: Vec<NamedPath>,
    pub requests: Vec<Request>,
}

impl Reading {
    pub fn add(&mut self, names: Vec<Name>, wish: Wish) {
        let named = names.into_iter().map(|name| NamedPath { name, wish });
        self.paths.extend(named);
    }
}

impl Asked {
    /// Adds the facts of something that the user has agreed to.
    pub fn extend(&mut self, agreed: Asked) {
        self.paths.extend(agreed.paths);
        self.requests.extend(agreed.requests);
    }

    pub(super) fn add(&mut self, reading: Reading) {
        self.paths.extend(reading.paths);
        self.requests.extend(reading.requests);
    }

    pub fn requests(&self, request: Request) -> bool {
        self.requests.contains(&request)
    }

    /// Whether the prompt names the path or a folder that holds it, other than to have it kept.
    pub fn names(&self, path: &Path) -> bool {
        self.paths.iter().any(|named| named.name.covers(path)) && !self.wants_kept(path)
    }

    /// Whether the prompt says to delete the path, or a folder that holds it.
    pub fn requests_removal_of(&self, path: &Path) -> bool {
        self.wishes(Wish::Remove, path) && !self.wants_kept(path)
    }

    /// Whether the prompt says to throw away the changes to this file, or to all files.
    pub fn requests_discarding(&self, path: &Path) -> bool {
        let is_covered =
            self.requests(Request::DiscardChanges) || self.wishes(Wish::DiscardChanges, path);
        is_covered && !self.wants_kept(path)
    }

    /// Whether the prompt says to leave the path alone. That outweighs whatever else it says.
    pub fn wants_kept(&self, path: &Path) -> bool {
        self.wishes(Wish::Keep, path)
    }

    /// Whether the prompt uses one of the words that were given to [`derive`](super::derive).
    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    fn wishes(&self, wish: Wish, path: &Path) -> bool {
        let mut all = self.paths.iter();
        all.any(|named| named.wish == wish && named.name.covers(path))
    }
}

impl Name {
    pub fn ending(relative: &Path) -> Name {
        Name::Ending(hash_of_names(relative.iter()))
    }

    fn covers(&self, path: &Path) -> bool {
        match self {
            Name::Exact(named) => path.starts_with(named),
            Name::Ending(hash) => path.ancestors().any(|path| has_ending(path, *hash)),
            Name::Pattern { folder, pattern } => path.ancestors().any(|path| {
                path.parent() == Some(folder) && paths::wildcard(pattern, paths::name(path))
            }),
        }
    }
}

fn has_ending(path: &Path, hash: u64) -> bool {
    let length = path.iter().count();
    (0..length).any(|skipped| hash_of_names(path.iter().skip(skipped)) == hash)
}

/// The same on every system, whichever way its slashes lean.
fn hash_of_names<'a>(names: impl Iterator<Item = &'a std::ffi::OsStr>) -> u64 {
    let names: Vec<_> = names.map(|name| name.to_string_lossy()).collect();
    hash::stable(names.join("/"))
}
