//! Searches the end of a host's transcript, for what its payloads leave out.
//!
//! A transcript is a file of JSON lines that can be very large. What a hook needs has only just
//! happened, so only the end is read.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

/// How many bytes to read, in turn. A line may hold a command's output, and so need the longer.
const TAIL_SIZES: [u64; 2] = [64 * 1024, 4 * 1024 * 1024];

/// What `parse` makes of the latest line that it accepts.
///
/// The first line that it is given may be half written, and the last one cut.
pub fn find_latest<T>(transcript: &Path, parse: impl Fn(&str) -> Option<T>) -> Option<T> {
    let metadata = transcript.metadata().ok()?;
    // Opening anything but a regular file could wait for ever.
    if !metadata.is_file() {
        return None;
    }
    let mut file = File::open(transcript).ok()?;
    for size in TAIL_SIZES {
        let start = metadata.len().saturating_sub(size);
        if let Ok(tail) = read_at(&mut file, start, size)
            && let Some(found) = String::from_utf8_lossy(&tail)
                .lines()
                .rev()
                .find_map(&parse)
        {
            return Some(found);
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
