//! `toolrail replay`: what a policy says, or would have said, with no side effects.
//!
//! [`Input`] reads the logs, and a [`Player`] has the engine judge each step against scratch state.
//! The judgement becomes a `Ruling`, which `listing` prints at once and `totals` adds up. No step is
//! kept, so a replay of any length runs in bounded memory. `toolrail report` shares the first two.

mod command;
mod input;
mod listing;
mod player;
mod progress;
mod ruling;
mod totals;

pub use command::{Args, run};
pub use input::Input;
pub use player::{Player, Stage};
