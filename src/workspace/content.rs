//! A file's content, read within bounds.
//!
//! Rules compare what a file holds now with what the agent saw of it. [`Content`] gives them its lines,
//! and a hash that a formatter does not change.

use std::cell::OnceCell;
use std::path::Path;

use super::files;
use crate::util::nesting::Language;
use crate::util::{LayoutHash, Time, text};

/// Of a larger file only this much is read; its size stands in for the rest.
const MAX_BYTES: u64 = 4 << 20;

/// What a regular file held when it was read.
pub struct Content {
    /// Only the start of the file, unless [`Content::is_complete`].
    pub bytes: Vec<u8>,
    /// The size of the whole file.
    pub size: u64,
    pub modified: Time,
    language: Option<Language>,
    hash: OnceCell<LayoutHash>,
}

impl Content {
    pub(super) fn read(path: &Path) -> Option<Content> {
        let (bytes, metadata) = files::read_start(path, MAX_BYTES).ok()?;
        Some(Content {
            bytes,
            size: metadata.len(),
            modified: files::modified(&metadata),
            language: Language::of(path),
            hash: OnceCell::new(),
        })
    }

    /// Whether the whole file was read.
    pub fn is_complete(&self) -> bool {
        self.size <= MAX_BYTES
    }

    /// A hash that stays the same when only the file's layout changes.
    pub fn hash(&self) -> LayoutHash {
        let unread = if self.is_complete() { 0 } else { self.size };
        *self
            .hash
            .get_or_init(|| LayoutHash::in_language(self.language, &self.bytes, unread))
    }

    /// The whole lines that were read, decoded and with LF endings. It is empty for a binary file.
    pub fn text(&self) -> String {
        let mut text = text::of_file(&self.bytes).unwrap_or_default();
        if !self.is_complete() {
            text.truncate(text.rfind('\n').map_or(0, |last| last + 1));
        }
        text
    }

    /// The lines, up to the last one that is not blank.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.bytes
            .trim_ascii_end()
            .split_inclusive(|&byte| byte == b'\n')
            .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
    }
}
