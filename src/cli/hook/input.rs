//! Reading a payload within its limit, and recording it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::model::{Event, Hook, limits};
use crate::util::{Time, text};
use crate::workspace::files;

pub struct Payload {
    bytes: Vec<u8>,
    hook: Hook,
}

impl Payload {
    pub fn read(file: Option<&Path>, hook: Hook) -> Result<Payload> {
        let mut bytes = Vec::with_capacity(16 << 10);
        let most = limits::PAYLOAD_BYTES as u64 + 1;
        if let Some(path) = file.filter(|path| *path != Path::new("-")) {
            let read = File::open(path).and_then(|file| file.take(most).read_to_end(&mut bytes));
            read.with_context(|| format!("cannot read {}", path.display()))?;
        } else if !io::stdin().is_terminal() && input_comes() {
            io::stdin()
                .take(most)
                .read_to_end(&mut bytes)
                .context("cannot read the payload")?;
            if bytes.len() > limits::PAYLOAD_BYTES {
                // The host may not survive a pipe that closes early.
                io::copy(&mut io::stdin().take(16 * most), &mut io::sink()).ok();
            }
        }
        if bytes.trim_ascii().is_empty() {
            let example = if hook == Hook::Stop {
                "{}"
            } else {
                r#"{"tool_name":"Bash","tool_input":{"command":"ls"}}"#
            };
            bail!(
                "no payload; a hook reads JSON, as in: echo '{example}' | toolrail {}",
                hook.subcommand()
            );
        }
        Ok(Payload { bytes, hook })
    }

    pub fn is_cut(&self) -> bool {
        self.bytes.len() > limits::PAYLOAD_BYTES
    }

    /// `None` if it is too large. Of a result, the call that precedes the output is still good.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        if !self.is_cut() {
            return Some(text::decode(&self.bytes));
        }
        let start = text::decode(&self.bytes[..limits::COMMAND_BYTES]);
        let (call, _) = start
            .split_once("\"tool_response\"")
            .filter(|_| self.hook == Hook::Post)?;
        Some(format!("{call}\"tool_response\":\"\"}}").into())
    }
}

/// Counts the commas and opening brackets outside strings, which is about the number of values.
pub fn has_too_many_values(json: &str) -> bool {
    if json.len() <= 2 * limits::PAYLOAD_VALUES {
        return false;
    }
    let (mut values, mut in_string) = (0, false);
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => drop(bytes.next()),
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values > limits::PAYLOAD_VALUES
}

/// False if standard input stays open and silent for five seconds, as when nothing is piped in.
#[cfg(unix)]
fn input_comes() -> bool {
    let mut input = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one `pollfd` that outlives the call, and the count says one.
    unsafe { libc::poll(&raw mut input, 1, 5000) != 0 }
}

#[cfg(not(unix))]
fn input_comes() -> bool {
    true
}

/// Appends the payload as one line. A last key, `toolrail`, holds what a replay could not tell from it.
pub fn record(file: &Path, payload: &str, hook: Hook, event: &Event) -> io::Result<()> {
    let place = |dir: Option<&Path>| dir.map(|dir| dir.to_string_lossy().into_owned());
    let setting = json!({
        "at": Time::now(),
        "hook": hook.subcommand(),
        "host": event.host.name,
        "start_dir": place(event.start_dir.as_deref()),
        "cwd": place(event.cwd.as_deref()),
    });
    let fields = payload
        .trim()
        .strip_suffix('}')
        .unwrap_or_default()
        .trim_end()
        .replace(['\r', '\n'], " ");
    let comma = if fields.ends_with('{') { "" } else { "," };
    files::open_private(file)?
        .write_all(format!("{fields}{comma}\"toolrail\":{setting}}}\n").as_bytes())
}
