//! Tells the change journal of each event, and turns what it saw into records for the rules.
//!
//! [`observe`] runs before the rules, so that they can speak of what a call really did. [`begin`] runs
//! after them, for a call that may go ahead. A call that only reads causes neither any work.

mod access;
mod after;
mod before;
mod records;

pub use after::{assume_finished, observe};
pub use before::{Begun, Requests, begin, cancel};
pub use records::{records_of, records_of_undo};
