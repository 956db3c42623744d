//! What toolrail remembers between hooks: one SQLite file for each project. All SQL is here.
//!
//! [`Location`] finds the file and [`State`] opens it. It has two tables. *Records* are small typed
//! values, which are read and written through a [`Memory`]. The *log* has a [`Line`] for every
//! decision.

mod adoption;
mod connection;
mod database;
mod fault;
mod file_names;
mod file_system;
mod history;
mod identity;
mod line;
mod location;
mod log;
mod memory;
mod old_lines;
mod pending;
mod progress;
mod pruning;
mod record;
mod records;
mod recovery;

pub use connection::start_lean;
pub use database::{Revision, State};
pub use fault::Fault;
pub use history::{CallRecord, Ending, Traits};
pub use identity::first_project_path;
pub use line::{Kind, Line};
pub use location::Location;
pub use log::{Filter, Window};
pub use memory::Memory;
pub use pending::{
    ContentChange, PendingCheck, PendingEffects, PendingMove, PendingRead, PendingWrite,
};
pub use progress::{AgentProgress, Delegation, OpenCall, SessionProgress};
pub use record::{Entry, Record, Scope};
pub use records::{
    Allowance, Check, CheckRun, Child, HostActivity, Pause, Seen, TestEnding, TestRun, Wrote,
};
