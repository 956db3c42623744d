//! Why a call failed, sorted by what the agent should do next.
//!
//! [`of_network`] reads the errors of fetch tools, MCP tools and network commands, and [`of_setup`]
//! those of a command that lacked a program or could not read its configuration. Both give a
//! [`Failure`]. Only errors are read: a page or a test's output may contain any words.

mod kind;
mod network;
mod output;
mod setup;
mod signs;

pub use kind::{Failure, Kind};
pub use network::{of_network, uses_network};
pub use setup::{COMMAND_NOT_FOUND, of_setup};
