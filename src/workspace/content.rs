//! A file's content, read within bounds.

use std::cell::OnceCell;
use std::path::Path;

use super::files;
use crate::model::LayoutHash;
use crate::util::Time;
use crate::util::nesting::Language;

/// Of a larger file only this much is read; its size stands in for the rest.
const MAX_BYTES: u64 = 4 << 20;

pub struct Content {
    pub bytes: Vec<u8>,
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

    pub fn is_complete(&self) -> bool {
        self.size <= MAX_BYTES
    }

    /// Unchanged by a change of layout.
    pub fn hash(&self) -> LayoutHash {
        let unread = if self.is_complete() { 0 } else { self.size };
        *self
            .hash
            .get_or_init(|| LayoutHash::in_language(self.language, &self.bytes, unread))
    }

    /// Up to the last line that is not blank.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let text = self.bytes.trim_ascii_end();
        text.split(|&byte| byte == b'\n')
            .filter(move |_| !text.is_empty())
    }
}
