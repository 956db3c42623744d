//! `toolrail stats`: what the hooks have done in this project, and what came of it.
//!
//! One pass over the log feeds the counts, the agents' reactions to refusals, and the
//! suggestions for the policy.

mod command;
mod counts;
mod loosen;
mod reactions;
mod tables;

pub use command::{Args, Span, run};
