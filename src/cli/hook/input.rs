//! Reading a payload within its limits, and recording it for a later replay.
//!
//! A payload comes from standard input, or from a file when a person tries a hook by hand.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, IsTerminal, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};
use serde_json::json;

use crate::model::{Event, Hook, limits};
use crate::util::{Time, text};
use crate::workspace::files;

/// Nearly every payload fits in this much, and so is read without growing the buffer.
const USUAL_BYTES: usize = 16 << 10;
/// One byte past the limit tells a payload that is too large from one that just fits.
const MAX_READ_BYTES: u64 = limits::PAYLOAD_BYTES as u64 + 1;
/// How much more of a payload that is too large is read and thrown away.
const MAX_DRAINED_BYTES: u64 = 16 * MAX_READ_BYTES;

/// What the host sent, or the start of it if it is too large.
pub struct Payload {
    bytes: Vec<u8>,
    hook: Hook,
}

impl Payload {
    /// Reads `file`, or standard input if there is none or it is `-`. An empty payload is an error.
    pub fn read(file: Option<&Path>, hook: Hook) -> Result<Payload> {
        let bytes = match file {
            Some(path) if path != Path::new("-") => {
                read_file(path).with_context(|| format!("cannot read {}", path.display()))?
            }
            _ => read_stdin().context("cannot read the payload")?,
        };
        if bytes.trim_ascii().is_empty() {
            bail!(
                "no payload; a hook reads JSON, as in: echo '{}' | toolrail {}",
                example_for(hook),
                hook.subcommand()
            );
        }
        Ok(Payload { bytes, hook })
    }

    /// Whether it is over the limit, so that only its start was read.
    pub fn is_cut(&self) -> bool {
        self.bytes.len() > limits::PAYLOAD_BYTES
    }

    /// The JSON text, or `None` if it is too large to be of use.
    pub fn text(&self) -> Option<Cow<'_, str>> {
        if !self.is_cut() {
            return Some(text::decode(&self.bytes));
        }
        if self.hook != Hook::Post {
            return None;
        }
        // Of a result, the call that precedes the huge output is still good.
        let start = text::decode(&self.bytes[..limits::COMMAND_BYTES]);
        let (call, _) = start.split_once(r#""tool_response""#)?;
        Some(format!(r#"{call}"tool_response":""}}"#).into())
    }
}

fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_within_limit(File::open(path)?)
}

fn read_stdin() -> io::Result<Vec<u8>> {
    if io::stdin().is_terminal() || !wait_for_input() {
        return Ok(Vec::new());
    }
    let bytes = read_within_limit(io::stdin())?;
    if bytes.len() > limits::PAYLOAD_BYTES {
        // The host may not survive a pipe that closes early.
        io::copy(&mut io::stdin().take(MAX_DRAINED_BYTES), &mut io::sink()).ok();
    }
    Ok(bytes)
}

fn read_within_limit(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(USUAL_BYTES);
    source.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn example_for(hook: Hook) -> &'static str {
    if hook == Hook::Stop {
        return "{}";
    }
    r#"{"tool_name":"Bash","tool_input":{"command":"ls"}}"#
}

/// Whether parsing the text would take too much memory.
///
/// It counts the commas and opening brackets outside strings, which is about the number of values.
pub fn has_too_many_values(json: &str) -> bool {
    // A value takes two bytes at least, so an ordinary payload need not be looked at.
    if json.len() <= 2 * limits::PAYLOAD_VALUES {
        return false;
    }
    let mut values = 0;
    let mut in_string = false;
    let mut bytes = json.bytes();
    while let Some(byte) = bytes.next() {
        match byte {
            b'\\' => {
                // An escaped quote does not end a string.
                bytes.next();
            }
            b'"' => in_string = !in_string,
            b',' | b'[' | b'{' if !in_string => values += 1,
            _ => {}
        }
    }
    values > limits::PAYLOAD_VALUES
}

/// False if standard input stays open and silent for five seconds, as when nothing is piped in.
#[cfg(unix)]
fn wait_for_input() -> bool {
    const TIMEOUT_MILLISECONDS: i32 = 5000;
    let mut input = libc::pollfd {
        fd: libc::STDIN_FILENO,
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: the pointer is to one `pollfd` that outlives the call, and the count says one.
    unsafe { libc::poll(&raw mut input, 1, TIMEOUT_MILLISECONDS) != 0 }
}

#[cfg(not(unix))]
fn wait_for_input() -> bool {
    true
}

/// Appends the payload as one line. A last key, `toolrail`, holds what a replay could not tell from it.
pub fn record(file: &Path, payload: &str, hook: Hook, event: &Event) -> io::Result<()> {
    let circumstances = json!({
        "at": Time::now(),
        "hook": hook.subcommand(),
        "host": event.host.name,
        "start_dir": event.start_dir.as_deref().map(Path::to_string_lossy),
        "cwd": event.cwd.as_deref().map(Path::to_string_lossy),
    });
    // The payload is spliced, not parsed and printed again, so that it stays as the host wrote it.
    let fields = payload
        .trim()
        .strip_suffix('}')
        .unwrap_or_default()
        .trim_end()
        .replace(['\r', '\n'], " ");
    let comma = if fields.ends_with('{') { "" } else { "," };
    files::open_private(file)?
        .write_all(format!("{fields}{comma}\"toolrail\":{circumstances}}}\n").as_bytes())
}
