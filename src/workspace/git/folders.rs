//! Where a work tree's repository is stored.
//!
//! Unlike `refs`, this reads the paths exactly as git reads them. Safety depends on it: any tidying
//! would let a repository show us one folder and git another.

use std::fs;
use std::path::{Path, PathBuf};

use crate::workspace::files;

const MAX_POINTER_BYTES: u64 = 1 << 20;

/// The folders of one work tree's repository. Usually both are its `.git`.
pub struct GitFolders {
    /// It holds this work tree's `HEAD` and index.
    pub own: PathBuf,
    /// It holds what linked work trees share.
    pub common: PathBuf,
}

impl GitFolders {
    /// The folders for the work tree at `top`, or `None` if its `.git` names none.
    pub fn of(top: &Path) -> Option<GitFolders> {
        let mut own = top.join(".git");
        if !own.is_dir() {
            own = top.join(read_pointer(&own, b"gitdir: ")?);
        }
        let pointer = own.join("commondir");
        let common = if pointer.exists() {
            own.join(read_pointer(&pointer, b"")?)
        } else {
            own.clone()
        };
        Some(GitFolders { own, common })
    }

    /// Whether they really are the repository of the work tree at `top`.
    ///
    /// A `.git` that came in an archive could point at any folder of the user's.
    pub fn belong_to(&self, top: &Path) -> bool {
        let Ok(own) = dunce::canonicalize(&self.own) else {
            return false;
        };
        let Ok(common) = dunce::canonicalize(&self.common) else {
            return false;
        };
        let dot_git = top.join(".git");
        let is_submodule = top
            .ancestors()
            .skip(1)
            .any(|above| common.starts_with(above.join(".git/modules")));
        let is_linked = own.starts_with(common.join("worktrees")) && points_back(&own, &dot_git);
        common == dot_git || is_submodule || is_linked
    }
}

/// Whether the folder of a linked work tree names `dot_git` as its own.
fn points_back(own: &Path, dot_git: &Path) -> bool {
    let Ok(pointer) = fs::read_to_string(own.join("gitdir")) else {
        return false;
    };
    dunce::canonicalize(own.join(pointer.trim_end())).is_ok_and(|named| named == dot_git)
}

/// The path that follows `prefix` in `file`.
fn read_pointer(file: &Path, prefix: &[u8]) -> Option<PathBuf> {
    let (bytes, _) = files::read_start(file, MAX_POINTER_BYTES).ok()?;
    let mut path = bytes.strip_prefix(prefix)?;
    while let [rest @ .., b'\n' | b'\r'] = path {
        path = rest;
    }
    if path.contains(&0) {
        return None;
    }
    Some(files::path_from_bytes(path))
}
