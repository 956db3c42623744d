//! What a call would do, however it is spelled.
//!
//! `shell/` predicts the [`Effects`] of each call, and rules judge those rather than its text. A host's tool
//! for writing files, `tee` and `sed -i` all make a [`Write`]. Effects refer to each other by their indices
//! in the list.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::git::Git;
use super::role::Role;
use super::run::{Nature, Run};
use super::search::Search;
use super::target::Target;
use super::text_change::TextChange;
use super::text_step::{Lines, TextStep};

/// A call's effects, in the order in which they would happen.
#[derive(Debug, Default)]
pub struct Effects {
    pub list: Vec<Effect>,
    /// The index of the last [`Run`] that must have succeeded if the whole call succeeds.
    pub proven: Option<usize>,
    /// Where the shell is afterwards, if that is known.
    pub end_dir: Option<PathBuf>,
    /// Why the command was not read to its end, if it was not. The text completes "The command …".
    pub past_limit: Option<String>,
    /// It may change files that no effect names, even if no run is opaque. Rules judge what is listed,
    /// but the change journal must look at the whole tree.
    pub may_change_more: bool,
    /// A run may start one of the project's scripts. What that does is not listed: see `ScriptReading`.
    pub may_start_script: bool,
}

impl Effects {
    pub fn kinds(&self) -> impl DoubleEndedIterator<Item = &EffectKind> {
        self.list.iter().map(|effect| &effect.kind)
    }

    pub fn runs(&self) -> impl Iterator<Item = &Run> {
        self.kinds().filter_map(|kind| match kind {
            EffectKind::Run(run) => Some(run),
            _ => None,
        })
    }

    pub fn reads(&self) -> impl Iterator<Item = &Read> {
        self.kinds().filter_map(|kind| match kind {
            EffectKind::Read(read) => Some(read),
            _ => None,
        })
    }

    pub fn writes(&self) -> impl Iterator<Item = &Write> {
        self.kinds().filter_map(|kind| match kind {
            EffectKind::Write(write) => Some(write),
            _ => None,
        })
    }

    /// What the call's git commands do, in order.
    pub fn git_steps(&self) -> impl Iterator<Item = &Git> {
        self.kinds().filter_map(|kind| match kind {
            EffectKind::Git(git) => Some(git),
            _ => None,
        })
    }

    /// The effect at `index`, if it is a run.
    pub fn run_at(&self, index: usize) -> Option<&Run> {
        match &self.list.get(index)?.kind {
            EffectKind::Run(run) => Some(run),
            _ => None,
        }
    }

    /// The run that causes an effect. A file tool's effects have none.
    pub fn cause_of(&self, effect: &Effect) -> Option<&Run> {
        self.run_at(effect.by?)
    }

    /// Whether the write at `index` only puts back the copy of `path` that the call has made, as the last
    /// step of `cp a /tmp/a && git checkout a && make; cp /tmp/a a` does.
    pub fn puts_back(&self, index: usize, path: &Path) -> bool {
        /// A backup and its return are never further apart than this many effects.
        const MAX_DISTANCE: usize = 64;

        let copy = match self.list.get(index + 1).map(|effect| &effect.kind) {
            Some(EffectKind::Copy { from, to } | EffectKind::Move { from, to }) if to == path => {
                from
            }
            _ => return false,
        };
        for earlier in self.list[..index].iter().rev().take(MAX_DISTANCE) {
            match &earlier.kind {
                EffectKind::Copy { from, to } if to == copy => return from == path,
                EffectKind::Write(write) if write.target.paths().contains(copy) => return false,
                _ => {}
            }
        }
        false
    }

    /// Whether a write names this file.
    pub fn writes_to(&self, path: &Path) -> bool {
        self.writes()
            .flat_map(|write| write.target.paths())
            .any(|written| written == path)
    }

    /// Whether any of the runs has the role.
    pub fn has_role(&self, role: Role) -> bool {
        self.runs().any(|run| run.has_role(role))
    }

    /// The indices of `last` and of every run that had to succeed before it, latest first.
    pub fn chain(&self, last: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(last, |&index| self.list[index].after)
    }

    /// Whether the call is known to change nothing, and to send no file away.
    pub fn only_reads(&self) -> bool {
        self.kinds().all(|kind| match kind {
            EffectKind::Run(run) => !matches!(run.nature, Nature::Opaque | Nature::Reformats),
            EffectKind::Read(read) => read.view != View::Uploaded,
            EffectKind::Credentials(credentials) => credentials.view != View::Uploaded,
            EffectKind::Reach { .. } | EffectKind::Variable(_) => true,
            _ => false,
        })
    }
}

/// One thing that a call would do, and on what that depends.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub kind: EffectKind,
    /// False if a condition that we cannot evaluate decides whether it happens.
    pub certain: bool,
    /// The index of the [`Run`] that causes it. A file tool's effects have none.
    pub by: Option<usize>,
    /// The index of the last [`Run`] that must succeed before this happens, as through `&&`.
    pub after: Option<usize>,
    /// In a `ScriptReading`, the index of the command line's [`Run`] whose script causes it.
    pub script: Option<usize>,
}

/// The things that a call can do.
#[derive(Clone, Debug, PartialEq)]
pub enum EffectKind {
    /// A program starts. What it is known to do follows as effects of their own.
    Run(Run),
    Read(Read),
    Credentials(Credentials),
    Write(Write),
    Delete {
        target: Target,
        recursive: bool,
    },
    /// A file is renamed. `to` is its full new name, and a [`Write`] of that comes first.
    Move {
        from: PathBuf,
        to: PathBuf,
    },
    /// A file is copied. `to` is the full name of the copy, or of an archive that holds it.
    Copy {
        from: PathBuf,
        to: PathBuf,
    },
    /// A change of mode or owner.
    Permissions {
        target: Target,
        recursive: bool,
    },
    /// A write or a deletion on another machine, of the path as it was written.
    RemoteWrite(String),
    Git(Git),
    /// A connection to another machine. `host` is in lower case, and `None` if it cannot be determined.
    Reach {
        host: Option<String>,
        url: Option<String>,
    },
    /// A read of a variable that the command did not set. `None` stands for all of them.
    Variable(Option<String>),
    /// Statements for a database; `None` if they cannot be determined.
    Sql(Option<String>),
    /// A task is handed to a subagent.
    Delegate,
    Hazard(Hazard),
}

/// A read of a file's content.
#[derive(Clone, Debug, PartialEq)]
pub struct Read {
    /// A directory stands for a search of the files below it.
    pub target: Target,
    pub lines: Lines,
    pub view: View,
    /// What is looked for, if the read is a search.
    pub search: Option<Search>,
    /// For each way by which the content reaches the model, what is done to it on that way.
    pub ways: Vec<Vec<TextStep>>,
}

/// Where the content of a file ends up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    /// Before the model, as text.
    Shown,
    /// Before the model, but only the lines that match a search.
    Matches,
    /// Before the model, encoded or dumped: `base64`, `xxd`.
    Encoded,
    /// In a program or another file. If the read has `ways`, they are meant to print only names.
    Hidden,
    Uploaded,
}

/// A change to a file's content, or its creation.
#[derive(Clone, Debug, PartialEq)]
pub struct Write {
    /// A link that would be written through is already followed.
    pub target: Target,
    pub kind: WriteKind,
    /// What it does to the file's text. It is empty unless the call shows that.
    pub text: Rc<[TextChange]>,
}

/// What a write does to the content that was there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WriteKind {
    /// Leaves an existing file's content alone: `touch`, `cp -n`.
    Create,
    MakeDirectory,
    Append,
    /// Changes part of the file. `anchors` are the texts that must be there, where they are known.
    Change {
        anchors: Vec<String>,
    },
    /// Creates the file, or discards what it held.
    Replace,
}

/// A danger that is not about files in the project.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hazard {
    /// It wrecks the machine. The text completes "This would …".
    Ruin(&'static str),
    /// It destroys something that no snapshot holds. The text completes "This would …".
    Irreversible(&'static str),
    /// A policy says that this command does the same. It holds the pattern as it was written.
    DeclaredIrreversible(String),
    /// It puts something before other people, from whom it cannot be taken back.
    Publish(Shipment),
    /// A policy says that this command does the same. It holds the pattern as it was written.
    DeclaredPublish(String),
    /// Downloaded text goes straight into an interpreter.
    RemoteScript,
    /// `while true` with no way out.
    EndlessLoop,
}

/// What a command publishes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shipment {
    Package,
    /// A container's image, or a chart.
    Image,
    /// A release on a code host or in an app store.
    Release,
    /// A deploy to production.
    Deploy,
    /// A change to infrastructure whose plan nobody has seen.
    Infrastructure,
    /// A merge past a branch's protection.
    ForcedMerge,
}

impl Shipment {
    /// Completes "This would …".
    pub fn describe(self) -> &'static str {
        match self {
            Shipment::Package => "publish a package",
            Shipment::Image => "push an image to a registry",
            Shipment::Release => "make a public release",
            Shipment::Deploy => "deploy to production",
            Shipment::Infrastructure => "change infrastructure without a review of the plan",
            Shipment::ForcedMerge => "merge past the branch's protection",
        }
    }
}

/// Secrets that a program prints from a store of its own, such as a keychain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Credentials {
    /// Completes "This would show …".
    pub what: &'static str,
    /// It is one token or password, which is fetched in order to be sent to its service.
    pub is_meant_for_sending: bool,
    pub view: View,
}
