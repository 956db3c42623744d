//! Turns the text of a payload into an event, whichever host sent it.
//!
//! Installed hooks name their host and their subcommand. A payload that is typed by hand or replayed
//! may come with neither, and then both are inferred from its fields.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::host::Host;
use super::protocol::{Answer, Arguments, Env, Object, Payload, Tools};
use super::registry::{ALL, DEFAULT, GUESTS};
use crate::model::{
    Action, Call, Capabilities, Event, EventKind, Hook, Input, PosixShell, Verdict,
};
use crate::util::paths;

/// An event, together with what is needed to answer it.
pub struct Decoded<'a> {
    pub host: &'static dyn Host,
    pub event: Event,
    payload: Payload<'a>,
}

impl Decoded<'_> {
    /// Words the verdict for the host that sent the event.
    pub fn answer(&self, verdict: &Verdict) -> Answer {
        self.host.encode(&self.payload, &self.event, verdict)
    }
}

/// Reads one payload. It is an error if that is no JSON object, or is a call that names no tool.
pub fn decode<'a>(
    payload: &'a str,
    hook: Option<Hook>,
    host: Option<&'static dyn Host>,
    env: Env,
) -> Result<Decoded<'a>> {
    let json = parse(payload)?;
    let host = sender(&json, host);
    let payload = Payload {
        hook: hook.unwrap_or_else(|| implied_hook(&json)),
        tools: tools_of(host),
        json,
    };
    let mut event = host.decode(&payload, env).with_system_shell();
    if event.call().is_some_and(|call| call.tool.is_empty()) {
        bail!("the payload has no tool_name");
    }
    if let EventKind::Before(call) | EventKind::After(call, _) = &mut event.kind
        && let Action::Shell(shell) = &mut call.action
    {
        shell.posix_shell = posix_shell(event.host, env);
    }
    Ok(Decoded {
        host,
        event,
        payload,
    })
}

/// A call to one of `host`'s tools, for a source that has no payloads.
pub fn named_call(host: &dyn Host, tool: String, input: Input) -> Call {
    tools_of(host).call(tool, input)
}

/// Which shell the host runs commands in. Some hosts use bash whatever the user's own is.
fn posix_shell(host: &Capabilities, env: Env) -> PosixShell {
    let chosen = host.shell_variable.and_then(env).or_else(|| env("SHELL"));
    match chosen.as_deref().map(|path| paths::name(Path::new(path))) {
        Some("bash" | "bash.exe") => PosixShell::Bash,
        Some("zsh") if host.shell_variable.is_some() => PosixShell::Zsh,
        _ => PosixShell::Unknown,
    }
}

fn parse(payload: &str) -> Result<Object<'_>> {
    let text = payload.trim_start_matches('\u{FEFF}').trim();
    if text.is_empty() {
        bail!("the payload is empty");
    }
    if !text.starts_with('{') {
        bail!("the payload is not a JSON object");
    }
    Object::parse(text).map_err(|error| anyhow!("the payload is not valid JSON: {error}"))
}

/// The host that sent a payload, given the one that the hook's command line names.
fn sender(json: &Object, named: Option<&'static dyn Host>) -> &'static dyn Host {
    let Some(named) = named else {
        return recognise(ALL, json)
            .or_else(|| recognise(GUESTS, json))
            .unwrap_or(DEFAULT);
    };
    // Guests run the default host's entries, so its name on the command line proves nothing.
    if named.name() == DEFAULT.name() {
        return recognise(GUESTS, json).unwrap_or(named);
    }
    named
}

fn recognise(hosts: &[&'static dyn Host], json: &Object) -> Option<&'static dyn Host> {
    hosts.iter().copied().find(|host| host.recognises(json))
}

fn implied_hook(json: &Object) -> Hook {
    if json.has_any(&["tool_response", "error", "tool_calls", "toolResult"]) {
        Hook::Post
    } else if json.has_any(&["tool_name", "tool_input", "toolName"]) {
        Hook::Pre
    } else if json.has_any(&["prompt", "source"]) {
        Hook::Session
    } else {
        Hook::Stop
    }
}

fn tools_of(host: &dyn Host) -> Tools {
    Tools {
        own: host.tool_decoder(),
        fallback: action_in_any_host,
    }
}

/// A payload typed by hand may use one host's fields and another's name for a tool.
fn action_in_any_host(tool: &str, arguments: Arguments) -> Option<Action> {
    ALL.iter()
        .find_map(|host| host.tool_decoder()(tool, arguments))
}
