//! Keeps the store within its limits, by dropping what is worth least.
//!
//! A snapshot that holds lost work outlasts any number of routine ones, and one with an earlier version
//! of the user's work outlasts those with only an agent's. Within each kind, old ones go before new ones.
//! Large copies are weighed apart from their snapshots, so that a database which changes with every call
//! takes no small file with it.

mod limits;
#[cfg(test)]
mod tests;
mod value;

pub use limits::{InUse, LIMITS, SNAPSHOTS_BETWEEN_PRUNINGS, TIME_BETWEEN_PRUNINGS, objects_of};
