//! Turns saved hook payloads and other programs' logs into events, for a replay.
//!
//! A [`Reader`] walks files and folders, and hands each event to a [`Listener`] as a [`Step`].
//! Logs can be large, so they are streamed a document at a time. On the way, `documents` splits a
//! file into JSON objects, `file` finds out which format they have, that format's module says what
//! each one means, and `emitter` makes the events that the host's hooks would have sent.

mod claude_code;
mod codex;
mod conversation;
mod documents;
mod emitter;
mod fields;
mod file;
mod opencode;
mod opencode_export;
mod opencode_parts;
mod openhands;
mod payloads;
mod reader;
mod runs;
mod step;

pub use reader::{Reader, history_folders};
pub use step::{History, Listener, Origin, Step};
