//! Settling a call: turning its prediction and its result into what the agent has now seen,
//! written and checked.
//!
//! [`with_result`] is the usual way. Where no post hook is wired, [`assume_success`] settles a call
//! when the next one comes. Both yield [`Changes`].

mod calls;
mod checks;
mod patches;
mod reads;
mod settlement;
mod writes;

pub use calls::{assume_success, with_result};
pub use settlement::Changes;
