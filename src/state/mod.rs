//! One SQLite file per project. All SQL is in this module.

mod adoption;
mod database;
mod file_system;
mod history;
mod journal;
mod location;
mod memory;
mod progress;
mod records;

pub use database::{Fault, State, start_lean};
pub use history::{CallRecord, Ending, Traits};
pub use journal::{Filter, Kind, Line, Window};
pub use location::Location;
pub use memory::{Entry, Memory, Record, Scope};
pub use progress::{
    AgentProgress, Delegation, OpenCall, PendingEffects, PendingRead, PendingWrite, SessionProgress,
};
pub use records::{Allowance, Check, CheckRun, Child, HostActivity, Pause, Seen, Wrote};
