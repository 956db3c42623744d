//! `toolrail changes`: what changed in the latest session or turn, and who changed it.

mod command;
mod diff;

pub use command::{Args, run};
