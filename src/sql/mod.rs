//! Tells what SQL text would do.
//!
//! The text is tokenised and not parsed, because no parser takes every dialect, and a statement that
//! is rejected cannot be judged. `script` splits it into statements of tokens. Three questions are
//! then answered from patterns of keywords: whether it [`destroys`] data, what its [`first_write`]
//! is, and how it reads when its results are [`limited`].

mod destroys;
mod limit;
mod read_only;
mod script;
mod statement;
mod token;

pub use destroys::destroys;
pub use limit::limited;
pub use read_only::first_write;
