//! What SQL text would do. It is tokenised, not parsed, so that every dialect's statements are judged.

mod destroys;
mod limit;
mod read_only;
mod tokens;

pub use destroys::destroys;
pub use limit::limited;
pub use read_only::first_write;
