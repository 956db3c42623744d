//! Looks up a finished command in Codex's transcript.
//!
//! Codex tells a hook a command's output, but not its exit code or where it ran. Both are in the
//! transcript, a file of JSON lines that can be very large. The command has only just ended, so only
//! the end of that file is read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::protocol::{Object, file_path};

/// How many bytes to read, in turn. A record holds the command's output, so it may need the longer.
const TAIL_SIZES: [u64; 2] = [64 * 1024, 4 * 1024 * 1024];

/// What only the transcript says about a command.
#[derive(Default)]
pub struct CommandRecord {
    pub exit_code: Option<i32>,
    pub dir: Option<PathBuf>,
}

/// The latest record of the command with this call `id`.
pub fn find_command(transcript: &Path, id: &str) -> Option<CommandRecord> {
    let metadata = transcript.metadata().ok()?;
    // Opening anything but a regular file could wait for ever.
    if !metadata.is_file() {
        return None;
    }
    let mut file = File::open(transcript).ok()?;
    for size in TAIL_SIZES {
        let start = metadata.len().saturating_sub(size);
        if let Ok(tail) = read_at(&mut file, start, size)
            && let Some(record) = find_in(&String::from_utf8_lossy(&tail), id)
        {
            return Some(record);
        }
    }
    None
}

fn read_at(file: &mut File, start: u64, size: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(start))?;
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The first line may be cut and the last half written. Neither parses, so both are passed over.
fn find_in(tail: &str, id: &str) -> Option<CommandRecord> {
    tail.lines()
        .rev()
        .filter(|line| line.contains(id))
        .find_map(|line| parse_record(line, id))
}

fn parse_record(line: &str, id: &str) -> Option<CommandRecord> {
    let item = Object::of(line).object("payload").object("item");
    if item.text("type")? != "CommandExecution" || item.text("id")? != id {
        return None;
    }
    Some(CommandRecord {
        exit_code: item.get("exit_code"),
        dir: item.text("cwd").and_then(|url| file_path(&url)),
    })
}
