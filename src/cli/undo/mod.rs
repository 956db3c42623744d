//! `toolrail undo`: take back one call, or the agent's latest turn.

mod command;
mod list;
mod telling;

pub use command::{Args, run};
