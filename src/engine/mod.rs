//! One event in, one verdict out. Hooks, `check` and `replay` all come through here.
//!
//! Start with [`judge`], which lists the steps. State is read unlocked, most rules run, and slow
//! acts are carried out. Only then is the write lock taken, for one short transaction in which the
//! rules that count run and the event is recorded.

mod acts;
mod answer;
mod conclude;
mod deliveries;
mod echo;
mod escalation;
mod findings;
mod gather;
mod inputs;
mod judge;
mod logging;
mod notices;
mod predict;
mod prompts;
mod record;
mod scripts;
mod session_state;
mod settle;
mod watching;

pub use inputs::{Delivery, Engine, Mode, ParsedCall};
pub use judge::Judgement;
