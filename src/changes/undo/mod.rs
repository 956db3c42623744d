//! Taking changes back. `plan` decides what to restore and what to leave, and `restore` carries it out.
//!
//! An undo must never be the accident. It keeps what it replaces, leaves a file that somebody else has
//! changed since, and writes through no link.

mod databases;
mod later;
mod plan;
mod restore;
mod step;

pub use plan::{History, LeftBecause, Options, Plan};
pub use restore::{Restored, restore};
pub use step::Step;
