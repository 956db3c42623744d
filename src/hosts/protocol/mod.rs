//! What the hosts' payloads and answers have in common.
//!
//! Most hosts modelled their hooks on Claude Code's, so a host's file is built from these parts and
//! spells out only where it differs. A [`Payload`] gives the common fields, [`Tools`] and
//! [`Arguments`] read a call, [`results`] reads what came of it, and [`Answer`] is the reply.
//! Nothing here knows a particular host.

pub mod adapter;
pub mod answer;
mod arguments;
mod file_url;
mod json;
pub mod payload;
pub mod results;
mod tools;
pub mod transcript;

pub use answer::Answer;
pub use arguments::{Arguments, MILLISECONDS, SECONDS, TimeoutArgument};
pub use file_url::file_path;
pub use json::Object;
pub use payload::{Env, Payload};
pub use tools::{ToolDecoder, Tools};
