//! Reads `file://` URLs, by which MCP resources and Codex's transcripts name local files.

use std::path::PathBuf;

/// The path in a `file://` URL, with its percent escapes decoded.
///
/// Returns `None` for any other address, a broken escape, or a path that is not UTF-8.
pub fn file_path(url: &str) -> Option<PathBuf> {
    let mut pieces = url.strip_prefix("file://")?.split('%');
    let mut bytes = pieces.next()?.as_bytes().to_vec();
    for after_percent in pieces {
        let (hex, rest) = after_percent.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(hex, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    String::from_utf8(bytes).ok().map(PathBuf::from)
}
