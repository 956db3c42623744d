//! Guesses the effects of a tool that its host does not describe, such as an MCP server's.
//!
//! Three things can be told from a call alone. Servers for local files have customary names for their tools
//! and arguments, so have those that run commands, and an argument that is a URL is most likely fetched.

use std::path::Path;

use serde_json::Value as Json;

use super::{commands, files};
use crate::model::{Call, EditKind, FileEdit, Lines, TextChange, WriteKind};
use crate::shell::interpreter::Interpreter;
use crate::shell::value::{Stream, Value};
use crate::util::url;

/// The arguments of the tools for local files. Any other, such as `repo`, may mean files elsewhere.
const LOCAL_FILE_KEYS: &[&str] = &[
    "path",
    "paths",
    "content",
    "edits",
    "dryRun",
    "head",
    "tail",
    "offset",
    "length",
    "source",
    "destination",
    "encoding",
    "mode",
];
/// A tool with one of these in its name, or its server's, works on another machine's files.
const REMOTE_HINTS: &[&str] = &["sandbox", "remote", "ssh", "cloud", "container", "e2b"];

/// Notes the files and hosts that the arguments of `call` point to.
pub fn guess_effects(interpreter: &mut Interpreter, call: &Call) {
    if may_use_local_files(call) {
        note_file_tool(interpreter, call);
    }
    for argument in call.input.values() {
        reach_urls(interpreter, argument);
    }
    if let Some(address) = call.text_argument("url")
        && lacks_scheme(address)
    {
        interpreter.reach(&Value::known(format!("https://{address}")));
    }
    commands::read_command(interpreter, call);
}

fn may_use_local_files(call: &Call) -> bool {
    let mut keys = call.input.keys();
    keys.all(|key| LOCAL_FILE_KEYS.contains(&key.as_str()))
        && !REMOTE_HINTS.iter().any(|hint| call.tool.contains(hint))
        && !call.has_flag("dryRun")
}

fn note_file_tool(interpreter: &mut Interpreter, call: &Call) {
    // An MCP tool is named `mcp__server__tool`.
    let tool = call.tool.rsplit("__").next().unwrap_or_default();
    let path = call.text_argument("path").map(Path::new);
    match (tool, path) {
        ("read_file" | "read_text_file", Some(path)) => {
            files::read(interpreter, path, lines_read(call));
        }
        ("read_multiple_files", _) => read_several(interpreter, call),
        ("write_file", Some(path)) => write_file(interpreter, call, path),
        ("edit_file", Some(path)) => {
            let anchors = Vec::new();
            edit(
                interpreter,
                path,
                EditKind::Anchored { anchors },
                replacements(call),
            );
        }
        ("delete_file", Some(path)) => edit(interpreter, path, EditKind::Delete, Vec::new()),
        ("move_file", _) => move_file(interpreter, call),
        _ => {}
    }
}

/// Any argument besides the path, such as `head`, may narrow the read.
fn lines_read(call: &Call) -> Lines {
    if call.input.len() == 1 {
        Lines::All
    } else {
        Lines::Some
    }
}

fn read_several(interpreter: &mut Interpreter, call: &Call) {
    let Some(Json::Array(paths)) = call.input.get("paths") else {
        return;
    };
    for path in paths.iter().filter_map(Json::as_str) {
        files::read(interpreter, Path::new(path), lines_read(call));
    }
}

fn write_file(interpreter: &mut Interpreter, call: &Call, path: &Path) {
    let kind = match call.text_argument("mode") {
        Some("append") => WriteKind::Append,
        _ => WriteKind::Replace,
    };
    let file = files::value_of(interpreter, path);
    let content = call
        .text_argument("content")
        .map_or_else(Stream::unknown, Stream::text);
    interpreter.writing(content.written(&kind), |interpreter| {
        interpreter.write(&file, &kind)
    });
}

fn edit(interpreter: &mut Interpreter, path: &Path, change: EditKind, text: Vec<TextChange>) {
    let path = path.to_owned();
    files::edit(interpreter, &FileEdit { path, change, text });
}

fn replacements(call: &Call) -> Vec<TextChange> {
    let Some(Json::Array(edits)) = call.input.get("edits") else {
        return Vec::new();
    };
    edits.iter().filter_map(replacement).collect()
}

fn replacement(edit: &Json) -> Option<TextChange> {
    Some(TextChange::Replace {
        old: edit["oldText"].as_str()?.to_owned(),
        new: edit["newText"].as_str()?.to_owned(),
        everywhere: false,
    })
}

fn move_file(interpreter: &mut Interpreter, call: &Call) {
    if let Some(source) = call.text_argument("source")
        && let Some(destination) = call.text_argument("destination")
    {
        let kind = EditKind::MoveTo(destination.into());
        edit(interpreter, Path::new(source), kind, Vec::new());
    }
}

/// Notes the values that are URLs, at any depth. A URL that is only mentioned in a text is not reached.
fn reach_urls(interpreter: &mut Interpreter, value: &Json) {
    match value {
        Json::String(text) if url::is_url(text.trim()) => {
            interpreter.reach(&Value::known(text.trim()));
        }
        Json::Array(items) => {
            for item in items {
                reach_urls(interpreter, item);
            }
        }
        Json::Object(fields) => {
            for field in fields.values() {
                reach_urls(interpreter, field);
            }
        }
        _ => {}
    }
}

/// Whether `address` is like `example.com/page`.
fn lacks_scheme(address: &str) -> bool {
    !address.contains([':', ' '])
        && url::host(address).is_some_and(|host| host.contains('.') && !host.starts_with('.'))
}
