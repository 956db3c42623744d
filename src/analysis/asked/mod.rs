//! What the user asked for in their latest prompt.
//!
//! A prompt is read once, when it arrives, and only a few facts are stored: never its text. Rules get
//! them as an [`Asked`] from [`Context::asked`](super::Context::asked).
//!
//! `words.rs` splits the text into sentences, and `clauses.rs` tells instructions from questions,
//! statements and prohibitions. `requests.rs`, `paths.rs` and `typed.rs` then read each clause. Instructions are
//! understood only in English, and whatever is doubtful is no request: the cost of that is one question
//! to the user, while a request that was never made could lose their work.

mod clauses;
mod facts;
mod offers;
mod paths;
mod prompt;
mod requests;
mod resolver;
#[cfg(test)]
mod tests;
mod typed;
mod words;

pub use facts::{Asked, Request};
pub use offers::{Offer, offer_in};
pub use prompt::{Prompt, derive, says_yes};
pub use resolver::Resolver;
