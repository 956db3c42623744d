//! A file per host: how to read its payloads, how to answer it, and where its hooks are configured.

mod adapter;
mod answer;
mod arguments;
mod claude_code;
mod codex;
mod copilot;
mod cursor;
mod deepseek;
mod gemini;
mod hermes;
mod json;
mod opencode;
mod openhands;
mod patch;
mod payload;
mod results;
pub mod settings;
mod strands;
pub mod wiring;
pub mod worktrees;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};

pub use self::answer::Answer;
use self::arguments::Arguments;
pub use self::codex::file_path;
pub use self::json::Object;
use self::payload::{Env, Payload};
pub use self::payload::{named_call, prompt};
pub use self::results::outcome;
use self::settings::Entry;
pub use self::settings::entries;
use self::wiring::{Site, Wiring};
use crate::model::{Action, Capabilities, Event, Hook, Message, Verdict};

/// The first is the default.
pub static ALL: &[&dyn Host] = &[
    &claude_code::ClaudeCode,
    &openhands::OpenHands,
    &codex::Codex,
    &gemini::Gemini,
    &opencode::OpenCode,
    &hermes::Hermes,
    &deepseek::DeepSeek,
    &strands::Strands,
];

/// Programs that run the hooks in the default host's settings, with payloads of their own.
static GUESTS: &[&dyn Host] = &[&cursor::Cursor, &copilot::Copilot];

pub trait Host: Sync {
    fn capabilities(&self) -> &'static Capabilities;

    fn wiring(&self) -> &'static Wiring;

    /// Whether a payload has a mark that only this host leaves.
    fn recognises(&self, json: &Object) -> bool;

    /// What one of the host's own tools is asked to do.
    fn action(&self, tool: &str, arguments: Arguments) -> Option<Action>;

    fn decode(&self, payload: &Payload, env: Env) -> Event;

    fn encode(&self, payload: &Payload, event: &Event, verdict: &Verdict) -> Answer;

    /// What would make the host run hooks in a `linked` work tree of `main`, if it would run none.
    fn worktree_remedy(&self, _main: &Path, _linked: &Path) -> Option<String> {
        None
    }

    /// Why the host would skip our `entries` in `file`, each with the remedy.
    fn obstacles(&self, _site: &Site, _file: &Path, _entries: &[Entry]) -> Vec<String> {
        Vec::new()
    }
}

pub fn by_name(name: &str) -> Option<&'static dyn Host> {
    ALL.iter()
        .copied()
        .find(|host| host.capabilities().name == name)
}

/// Every file that may hold our entries. [`entries`] tells which ones a text holds.
pub fn settings_files(project: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let site = Site { project, home };
    let wirings = ALL.iter().map(|host| host.wiring());
    wirings
        .flat_map(|wiring| {
            wiring
                .files()
                .filter_map(move |file| site.locate(wiring, file))
        })
        .collect()
}

pub struct Decoded<'a> {
    pub host: &'static dyn Host,
    pub event: Event,
    payload: Payload<'a>,
}

impl Decoded<'_> {
    pub fn answer(&self, verdict: &Verdict) -> Answer {
        self.host.encode(&self.payload, &self.event, verdict)
    }
}

/// Reads one payload. Without a `host` its shape decides, and without a `hook` its fields do.
pub fn decode<'a>(
    payload: &'a str,
    hook: Option<Hook>,
    host: Option<&'static dyn Host>,
    env: &dyn Fn(&str) -> Option<String>,
) -> Result<Decoded<'a>> {
    let text = payload.trim_start_matches('\u{FEFF}').trim();
    if text.is_empty() {
        bail!("the payload is empty");
    }
    if !text.starts_with('{') {
        bail!("the payload is not a JSON object");
    }
    let json =
        Object::parse(text).map_err(|error| anyhow!("the payload is not valid JSON: {error}"))?;
    let recognised =
        |hosts: &[&'static dyn Host]| hosts.iter().copied().find(|host| host.recognises(&json));
    let host = match host {
        Some(host) if host.capabilities().name != ALL[0].capabilities().name => host,
        Some(default) => recognised(GUESTS).unwrap_or(default),
        None => recognised(ALL)
            .or_else(|| recognised(GUESTS))
            .unwrap_or(ALL[0]),
    };
    let payload = Payload {
        hook: hook.unwrap_or_else(|| implied_hook(&json)),
        json,
    };
    let event = host.decode(&payload, env);
    if event.call().is_some_and(|call| call.tool.is_empty()) {
        bail!("the payload has no tool_name");
    }
    Ok(Decoded {
        host,
        event,
        payload,
    })
}

fn implied_hook(json: &Object) -> Hook {
    let has_any = |keys: &[&str]| keys.iter().any(|key| json.has(key));
    if has_any(&["tool_response", "error", "tool_calls", "toolResult"]) {
        Hook::Post
    } else if has_any(&["tool_name", "tool_input", "toolName"]) {
        Hook::Pre
    } else if has_any(&["prompt", "source"]) {
        Hook::Session
    } else {
        Hook::Stop
    }
}

/// Denies a call whose payload could not be read. One answer blocks in every host, so the host need
/// not be known.
pub fn deny_unread(message: &Message) -> Answer {
    let verdict = Verdict::deny(message.clone());
    Answer::new(&verdict, answer::block(&verdict))
}

#[cfg(test)]
mod tests;
#[cfg(test)]
mod tool_lists;
