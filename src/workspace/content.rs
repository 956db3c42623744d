//! A file's content, read within bounds.

use std::path::Path;

use super::files;
use crate::model::layout_hash;
use crate::util::Time;

/// Of a larger file only this much is read; its size stands in for the rest.
const MAX_BYTES: u64 = 4 << 20;

pub struct Content {
    pub bytes: Vec<u8>,
    pub size: u64,
    pub modified: Time,
}

impl Content {
    pub(super) fn read(path: &Path) -> Option<Content> {
        let (bytes, metadata) = files::read_start(path, MAX_BYTES).ok()?;
        Some(Content {
            bytes,
            size: metadata.len(),
            modified: files::modified(&metadata),
        })
    }

    pub fn is_complete(&self) -> bool {
        self.size <= MAX_BYTES
    }

    /// Unchanged by a change of layout.
    pub fn hash(&self) -> u64 {
        layout_hash(&self.bytes) ^ if self.is_complete() { 0 } else { self.size }
    }

    /// Up to the last line that is not blank.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let text = self.bytes.trim_ascii_end();
        text.split(|&byte| byte == b'\n')
            .filter(move |_| !text.is_empty())
    }
}
