//! Helpers for text, time, paths, addresses and secrets. They know nothing of agents, and do no I/O.

mod byte_set;
pub mod glob;
pub mod hash;
mod layout;
pub mod line_diff;
pub mod nesting;
pub mod paths;
mod platform;
pub mod secrets;
pub mod text;
mod time;
pub mod url;

pub use layout::LayoutHash;
pub use platform::Platform;
pub use time::Time;
