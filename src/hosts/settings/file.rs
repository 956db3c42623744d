//! A settings file on disk: changed all at once, with its mode and any link to it kept.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, iter};

use anyhow::{Context, Result};

const BYTE_ORDER_MARK: &str = "\u{FEFF}";

/// A change that has been worked out but not yet made.
pub struct Edit {
    pub path: PathBuf,
    pub new: String,
    old: String,
}

impl Edit {
    /// A missing file counts as an empty one.
    pub fn plan(path: PathBuf, change: impl FnOnce(&str) -> Result<String>) -> Result<Edit> {
        let old = match read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        let (mark, text) = old
            .strip_prefix(BYTE_ORDER_MARK)
            .map_or(("", &*old), |text| (BYTE_ORDER_MARK, text));
        let new = change(text).with_context(|| format!("{} was left as it is", path.display()))?;
        Ok(Edit {
            path,
            new: format!("{mark}{new}"),
            old,
        })
    }

    pub fn changes_anything(&self) -> bool {
        self.new != self.old
    }

    /// A file in which nothing is left is removed, unless it is a link.
    pub fn apply(&self) -> Result<()> {
        let is_empty = self
            .new
            .chars()
            .all(|c| c.is_whitespace() || "{}[]\u{FEFF}".contains(c));
        let done = if is_empty && !self.path.is_symlink() {
            fs::remove_file(&self.path)
        } else {
            self.write()
        };
        done.with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&self) -> io::Result<()> {
        let target = link_target(&self.path);
        let folder = target.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        // Unlike a plain temporary file, this one gets the mode that the user's umask gives.
        let create = |path: &Path| fs::File::create_new(path);
        let mut draft = tempfile::Builder::new()
            .prefix(".toolrail-")
            .make_in(folder, create)?;
        if let Ok(metadata) = target.metadata() {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(self.new.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&target)?;
        Ok(())
    }
}

/// Never waits, as opening a FIFO would.
pub fn read(path: &Path) -> io::Result<String> {
    if fs::metadata(path)?.is_file() {
        fs::read_to_string(path)
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

/// Where a chain of links ends, even if no file is there yet.
fn link_target(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    iter::successors(Some(path.to_owned()), next)
        .take(MOST_LINKS)
        .last()
        .unwrap_or_default()
}
