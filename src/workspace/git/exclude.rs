//! Our lines in `.git/info/exclude`, git's list of ignored files that is never committed.
//!
//! Each of ours follows a comment that marks it, so the user's own lines are never taken out.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::folders::GitFolders;
use crate::workspace::files;

const MARK: &[u8] = b"# Personal, added by `toolrail install`:";

/// The list as it is on disk, with any changes that have not been saved yet.
pub struct ExcludeFile {
    pub path: PathBuf,
    /// Each line includes its line ending.
    lines: Vec<Vec<u8>>,
}

impl ExcludeFile {
    /// The list that the work tree at `top` shares with its linked ones.
    pub fn open(top: &Path) -> Result<ExcludeFile> {
        let folders = GitFolders::of(top).context("its .git names no repository")?;
        ensure!(
            folders.belong_to(top),
            "its .git leads to a folder that is not known to be this project's repository"
        );
        let info = dunce::canonicalize(&folders.common)?.join("info");
        let path = info.join("exclude");
        ensure!(
            !info.is_symlink() && !path.is_symlink(),
            "{} is reached through a link",
            path.display()
        );
        let bytes = match files::read_start(&path, u64::MAX) {
            Ok((bytes, _)) => bytes,
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            Err(error) => return Err(error).context(format!("cannot read {}", path.display())),
        };
        let lines = bytes.split_inclusive(|&byte| byte == b'\n');
        Ok(ExcludeFile {
            path,
            lines: lines.map(<[u8]>::to_vec).collect(),
        })
    }

    /// Lists `file`, given from the top of the work tree. False if it was listed already.
    pub fn add(&mut self, file: &str) -> bool {
        let pattern = format!("/{file}");
        if self
            .lines
            .iter()
            .any(|line| line_is(line, pattern.as_bytes()))
        {
            return false;
        }
        if let Some(last) = self.lines.last_mut()
            && !last.ends_with(b"\n")
        {
            last.push(b'\n');
        }
        self.lines.push([MARK, b"\n"].concat());
        self.lines.push(format!("{pattern}\n").into());
        true
    }

    /// Takes `file` off the list. False if no line of ours lists it.
    pub fn remove(&mut self, file: &str) -> bool {
        let pattern = format!("/{file}");
        let found = self
            .lines
            .windows(2)
            .position(|pair| line_is(&pair[0], MARK) && line_is(&pair[1], pattern.as_bytes()));
        let Some(index) = found else {
            return false;
        };
        self.lines.drain(index..index + 2);
        true
    }

    /// Replaces the file on disk in one step.
    pub fn save(&self) -> Result<()> {
        self.write()
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        // Unlike a plain temporary file, this one gets the mode that the user's umask gives.
        let mut draft =
            tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        if let Ok(metadata) = self.path.metadata() {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(&self.lines.concat())?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

fn line_is(line: &[u8], text: &[u8]) -> bool {
    line.trim_ascii_end() == text
}
