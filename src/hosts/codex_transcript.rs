//! Looks up a finished command in Codex's transcript.
//!
//! Codex tells a hook a command's output, but not its exit code or where it ran. Both are in the
//! transcript.

use std::path::{Path, PathBuf};

use super::protocol::{Object, file_path, transcript};

/// What only the transcript says about a command.
#[derive(Default)]
pub struct CommandRecord {
    pub exit_code: Option<i32>,
    pub dir: Option<PathBuf>,
}

/// The latest record of the command with this call `id`.
pub fn find_command(file: &Path, id: &str) -> Option<CommandRecord> {
    transcript::find_latest(file, |line| parse_record(line, id))
}

fn parse_record(line: &str, id: &str) -> Option<CommandRecord> {
    if !line.contains(id) {
        return None;
    }
    let item = Object::of(line).object("payload").object("item");
    if item.text("type")? != "CommandExecution" || item.text("id")? != id {
        return None;
    }
    Some(CommandRecord {
        exit_code: item.get("exit_code"),
        dir: item.text("cwd").and_then(|url| file_path(&url)),
    })
}
