//! What toolrail needs to know about a host.
//!
//! An implementation is a unit struct, listed in `registry`. It translates and never judges: what
//! the host cannot do is declared in its `Capabilities`, and the engine makes up for it.

use std::path::Path;

use super::protocol::{Answer, Env, Object, Payload, ToolDecoder};
use super::settings::Entry;
use super::site::Site;
use super::wiring::Wiring;
use crate::model::{Capabilities, Event, Verdict};

/// A program that runs an agent, and starts our hooks around its calls.
pub trait Host: Sync {
    /// What a hook may do in this host.
    fn capabilities(&self) -> &'static Capabilities;

    /// The name that `--host` takes.
    fn name(&self) -> &'static str {
        self.capabilities().name
    }

    /// Where and how its hooks are configured.
    fn wiring(&self) -> &'static Wiring;

    /// Whether a payload has a mark that only this host leaves.
    fn recognises(&self, json: &Object) -> bool;

    /// The function that tells what each of the host's own tools does.
    fn tool_decoder(&self) -> ToolDecoder;

    /// Reads a payload. This cannot fail, because an odd field counts as a missing one.
    fn decode(&self, payload: &Payload, env: Env) -> Event;

    /// Words the verdict on `event`, which was decoded from `payload`.
    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer;

    /// If the host would run no hooks in a `linked` work tree of `main`, what the user can do.
    fn worktree_remedy(&self, _main: &Path, _linked: &Path) -> Option<String> {
        None
    }

    /// The reasons why the host would skip our `entries` in `file`, each with its remedy.
    fn obstacles(&self, _site: &Site, _file: &Path, _entries: &[Entry]) -> Vec<String> {
        Vec::new()
    }
}
