//! The vocabulary that every other module shares: types and their own methods, and no I/O.
//!
//! A host's payload is decoded to an [`Event`], which usually holds a [`Call`]. `shell/` predicts that call's
//! [`Effects`], and the engine answers with a [`Verdict`].

mod call;
mod capabilities;
mod cause;
mod conventions;
mod declaration;
mod dialect;
mod effect;
mod event;
mod file_kind;
mod filter;
mod find;
mod fingerprint;
mod git;
pub mod github;
pub mod limits;
mod message;
mod outcome;
pub mod patch;
mod role;
mod run;
mod script;
mod search;
mod target;
mod text_change;
mod text_step;
mod verdict;

pub use call::{Action, Call, EditKind, FileEdit, Input, Shell, Timeout};
pub use capabilities::{Capabilities, HostFolders};
pub use cause::{Cause, CauseKind};
pub use conventions::Conventions;
pub use declaration::{Declaration, DeclaredPath, DeclaredPrograms, NoDeclarations, ProgramKind};
pub use dialect::{Dialect, PosixShell};
pub use effect::{
    Credentials, Effect, EffectKind, Effects, Hazard, Read, Shipment, View, Write, WriteKind,
};
pub use event::{Agent, Event, EventKind, Hook, HookSource, Session, Start};
pub use file_kind::FileKind;
pub use filter::{Entries, Filter};
pub use find::{Comparison, Find, FindRoot, FindTest};
pub use git::{Git, GitAction, Ignored, Operation, Refspec, Spared};
pub use message::Message;
pub use outcome::{Outcome, Status};
pub use role::Role;
pub use run::{Nature, Run, Word};
pub use script::{ScriptReading, StartedScript};
pub use search::Search;
pub use target::Target;
pub use text_change::{Hunk, TextChange};
pub use text_step::{ANY_KEY, LineMatch, Lines, Substitution, TextStep};
pub use verdict::{Decision, Lift, Verdict, VerdictKind};
