//! Helpers for text, time, paths and addresses. They know nothing of agents, and do no I/O.

pub mod paths;
pub mod text;
mod time;
pub mod url;

pub use time::Time;
