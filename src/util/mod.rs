//! Helpers for text, time, paths, addresses and secrets. They know nothing of agents, and do no I/O.

pub mod glob;
pub mod hash;
pub mod nesting;
pub mod paths;
pub mod secrets;
pub mod text;
mod time;
pub mod url;

pub use time::Time;
