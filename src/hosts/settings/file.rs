//! Reads and writes a settings file on disk.
//!
//! A [`PlannedEdit`] separates working out a change from making it, so that a subcommand can plan
//! every file before it touches one. A file is replaced all at once, and keeps its mode. If it is
//! a symbolic link, as with a dotfile manager, the link stays and its target is written.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

const BYTE_ORDER_MARK: char = '\u{FEFF}';

/// The most paths in a chain of links that are looked at, so that a loop of links ends.
const MAX_LINK_CHAIN: usize = 40;

/// A change to a file that has been worked out but not yet made.
pub struct PlannedEdit {
    pub path: PathBuf,
    pub new_text: String,
    old_text: String,
}

impl PlannedEdit {
    /// Reads the file and has `change` work out its new text. A missing file counts as empty.
    pub fn new(path: PathBuf, change: impl FnOnce(&str) -> Result<String>) -> Result<PlannedEdit> {
        let old_text = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            result => result.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let body = old_text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&old_text);
        let mut new_text =
            change(body).with_context(|| format!("{} was left as it is", path.display()))?;
        if old_text.starts_with(BYTE_ORDER_MARK) {
            new_text.insert(0, BYTE_ORDER_MARK);
        }
        Ok(PlannedEdit {
            path,
            new_text,
            old_text,
        })
    }

    pub fn changes_anything(&self) -> bool {
        self.new_text != self.old_text
    }

    /// Makes the change. A file in which nothing is left is removed, unless it is a link.
    pub fn apply(&self) -> Result<()> {
        let result = if says_nothing(&self.new_text) && !self.path.is_symlink() {
            fs::remove_file(&self.path)
        } else {
            write_atomically(&link_target(&self.path), &self.new_text)
        };
        result.with_context(|| format!("cannot write {}", self.path.display()))
    }
}

/// Reads a regular file. Anything else is an error, since opening a FIFO would wait for ever.
pub fn read(path: &Path) -> io::Result<String> {
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    fs::read_to_string(path)
}

fn says_nothing(text: &str) -> bool {
    text.chars()
        .all(|c| c.is_whitespace() || matches!(c, '{' | '}' | '[' | ']' | BYTE_ORDER_MARK))
}

fn write_atomically(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // Unlike a plain temporary file, this one gets the mode that the user's umask gives.
    let mut draft = tempfile::Builder::new()
        .prefix(".toolrail-")
        .make_in(folder, |draft| fs::File::create_new(draft))?;
    if let Ok(metadata) = path.metadata() {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Where a chain of links ends, even if no file is there yet.
fn link_target(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    for _ in 1..MAX_LINK_CHAIN {
        let (Some(folder), Ok(target)) = (path.parent(), fs::read_link(&path)) else {
            break;
        };
        path = folder.join(target);
    }
    path
}
