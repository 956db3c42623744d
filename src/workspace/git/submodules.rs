//! The repositories that are nested in another and recorded in its index.
//!
//! Git is never left to enter them by itself, since each has a configuration of its own.

use std::path::{Path, PathBuf};

use super::folders::GitFolders;
use super::repository::Repository;
use crate::workspace::files;

/// The mode of a submodule's entry, as the index stores it and as `git ls-files` prints it.
const STORED_MODE: [u8; 4] = 0o160_000_u32.to_be_bytes();
const PRINTED_MODE: &[u8] = b"160000 ";
const MAX_INDEX_BYTES: u64 = 64 << 20;

impl Repository<'_> {
    /// The submodules that are checked out, whether `.gitmodules` lists them or not.
    pub fn submodules(&self) -> Vec<PathBuf> {
        if !self.may_have_submodules() {
            return Vec::new();
        }
        self.ask(&self.top, ["ls-files", "--stage", "-z"])
            .unwrap_or_default()
            .split(|&byte| byte == 0)
            .filter_map(submodule_name)
            .map(|name| self.top.join(files::path_from_bytes(name)))
            .filter(|dir| !dir.is_symlink() && *dir != self.top && dir.join(".git").exists())
            .collect()
    }

    /// Searching the index for the mode saves a process in the many repositories that have none.
    fn may_have_submodules(&self) -> bool {
        let Some(GitFolders { own, .. }) = GitFolders::of(&self.top) else {
            return false;
        };
        let Ok((index, metadata)) = files::read_start(&own.join("index"), MAX_INDEX_BYTES) else {
            return false;
        };
        has_split_index(&own)
            || metadata.len() > MAX_INDEX_BYTES
            || index
                .windows(STORED_MODE.len())
                .any(|bytes| bytes == STORED_MODE)
    }
}

/// The name in a line that reads `MODE HASH STAGE<tab>NAME`, if the mode is a submodule's.
fn submodule_name(line: &[u8]) -> Option<&[u8]> {
    let rest = line.strip_prefix(PRINTED_MODE)?;
    rest.splitn(2, |&byte| byte == b'\t').nth(1)
}

/// A split index keeps most of its entries in another file.
fn has_split_index(git_dir: &Path) -> bool {
    files::entries(git_dir).any(|file| {
        let name = file.file_name().unwrap_or_default();
        name.as_encoded_bytes().starts_with(b"sharedindex.")
    })
}
