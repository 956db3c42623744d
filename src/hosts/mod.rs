//! The programs that run our hooks, such as Claude Code and Codex CLI.
//!
//! Each host has a file that implements [`Host`]: how to read its payloads, how to answer it, and
//! where its hooks are configured. Outside this module there are only `Event`s and `Verdict`s.
//!
//! A hook calls [`decode()`] on its standard input, and later [`Decoded::answer`] with the verdict.
//! `protocol` holds what the hosts' payloads and answers have in common. Installing uses the other
//! half: a host's [`wiring`] describes its settings files, and [`settings`] edits them.

mod claude_code;
mod codex;
mod codex_transcript;
mod copilot;
mod cursor;
mod decode;
mod deepseek;
mod gemini;
mod hermes;
mod host;
mod opencode;
mod openhands;
pub mod plugin;
mod protocol;
mod registry;
pub mod settings;
mod site;
mod strands;
#[cfg(test)]
mod tests;
#[cfg(test)]
mod tool_lists;
pub mod wiring;
pub mod worktrees;

pub use decode::{Decoded, decode, named_call};
pub use host::Host;
pub use protocol::answer::deny_unread;
pub use protocol::payload::prompt;
pub use protocol::results::outcome;
pub use protocol::{Answer, Object, file_path};
pub use registry::{ALL, DEFAULT, by_name, failure_exit_code, settings_files};
pub use settings::entries;
pub use site::{Site, find_on_path};
