//! Our lines in `.git/info/exclude`, git's list of ignored files that is never committed.
//!
//! Each of ours follows a comment that marks it, so the user's own lines are never taken out.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::config::GitFolders;
use crate::workspace::files;

const MARK: &[u8] = b"# Personal, added by `toolrail install`:";

/// The list as it is on disk, with any changes that have not been saved yet.
pub struct ExcludeFile {
    pub path: PathBuf,
    /// Each with its line ending.
    lines: Vec<Vec<u8>>,
}

impl ExcludeFile {
    /// The list that the work tree at `top` shares with its linked ones.
    pub fn open(top: &Path) -> Result<ExcludeFile> {
        let folders = GitFolders::of(top).context("its .git names no repository")?;
        ensure!(
            belongs_to(&folders, top),
            "its .git leads to a folder that is not known to be this project's repository"
        );
        let info = fs::canonicalize(&folders.common)?.join("info");
        let path = info.join("exclude");
        ensure!(
            !info.is_symlink() && !path.is_symlink(),
            "{} is reached through a link",
            path.display()
        );
        let bytes = match files::read_start(&path, u64::MAX) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => {
                read.with_context(|| format!("cannot read {}", path.display()))?
                    .0
            }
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
        if self.lines.iter().any(|line| is(line, pattern.as_bytes())) {
            return false;
        }
        if let Some(last) = self.lines.last_mut().filter(|it| !it.ends_with(b"\n")) {
            last.push(b'\n');
        }
        self.lines.push([MARK, b"\n"].concat());
        self.lines.push(format!("{pattern}\n").into());
        true
    }

    /// False if no line of ours lists `file`.
    pub fn remove(&mut self, file: &str) -> bool {
        let pattern = format!("/{file}");
        let found = self
            .lines
            .windows(2)
            .position(|pair| is(&pair[0], MARK) && is(&pair[1], pattern.as_bytes()));
        let Some(index) = found else {
            return false;
        };
        self.lines.drain(index..index + 2);
        true
    }

    pub fn save(&self) -> Result<()> {
        self.write()
            .with_context(|| format!("cannot write {}", self.path.display()))
    }

    fn write(&self) -> io::Result<()> {
        let folder = self.path.parent().ok_or(io::ErrorKind::NotFound)?;
        fs::create_dir_all(folder)?;
        // Unlike a plain temporary file, this one gets the mode that the user's umask gives.
        let mut draft = tempfile::Builder::new().make_in(folder, |it| fs::File::create_new(it))?;
        if let Ok(metadata) = self.path.metadata() {
            draft.as_file().set_permissions(metadata.permissions())?;
        }
        draft.write_all(&self.lines.concat())?;
        draft.persist(&self.path)?;
        Ok(())
    }
}

fn is(line: &[u8], text: &[u8]) -> bool {
    line.trim_ascii_end() == text
}

/// A `.git` that came in an archive could point at any folder of the user's.
fn belongs_to(folders: &GitFolders, top: &Path) -> bool {
    let (Ok(own), Ok(common)) = (
        fs::canonicalize(&folders.own),
        fs::canonicalize(&folders.common),
    ) else {
        return false;
    };
    let dot_git = top.join(".git");
    let is_submodule = top
        .ancestors()
        .skip(1)
        .any(|above| common.starts_with(above.join(".git/modules")));
    // A linked work tree's folder lies in the repository, and points back.
    let is_linked = own.starts_with(common.join("worktrees"))
        && fs::read_to_string(own.join("gitdir")).is_ok_and(|back| {
            fs::canonicalize(own.join(back.trim_end())).is_ok_and(|back| back == dot_git)
        });
    common == dot_git || is_submodule || is_linked
}
