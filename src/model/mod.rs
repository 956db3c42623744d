//! The vocabulary that every other module shares. No I/O.

mod capabilities;
mod cause;
mod conventions;
mod declaration;
mod effect;
mod event;
mod fingerprint;
mod git;
pub mod github;
mod layout;
pub mod limits;
mod role;
mod search;
mod target;
mod verdict;

pub use capabilities::{Capabilities, HostFolders};
pub use cause::{Cause, CauseKind};
pub use conventions::Conventions;
pub use declaration::{Declaration, DeclaredPath, DeclaredPrograms, NoDeclarations, ProgramKind};
pub use effect::{
    Effect, EffectKind, Effects, Hazard, Lines, Nature, Read, Run, View, Word, Write, WriteKind,
};
pub use event::{
    Action, Agent, Call, EditKind, Event, EventKind, FileEdit, Hook, Input, Outcome, Session,
    Shell, Status, Timeout,
};
pub use git::{Git, GitAction, Ignored, Refspec, Spared};
pub use layout::LayoutHash;
pub use role::{Role, Roles};
pub use search::{Entries, Filter, Search};
pub use target::{Comparison, FileKind, Find, FindTest, Target};
pub use verdict::{Decision, Lift, Message, Verdict, VerdictKind};
