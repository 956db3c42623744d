//! The repositories that are nested in another and recorded in its index.
//!
//! Git is never left to enter them by itself, since each has a configuration of its own.

use std::fs;
use std::path::PathBuf;

use super::Repository;
use super::config::GitFolders;
use crate::workspace::files;

/// The mode of a submodule's entry, as the index stores it.
const STORED_MODE: [u8; 4] = 0o160_000_u32.to_be_bytes();
const MAX_INDEX_BYTES: u64 = 64 << 20;

impl Repository<'_> {
    /// The submodules that are checked out, whether `.gitmodules` lists them or not.
    pub fn submodules(&self) -> Vec<PathBuf> {
        if !self.may_have_submodules() {
            return Vec::new();
        }
        let listing = self.ask(&self.top, ["ls-files", "--stage", "-z"]);
        listing
            .unwrap_or_default()
            .split(|&byte| byte == 0)
            .filter(|line| line.starts_with(b"160000 "))
            .filter_map(|line| line.splitn(2, |&byte| byte == b'\t').nth(1))
            .map(|name| self.top.join(files::path_from_bytes(name)))
            .filter(|dir| !dir.is_symlink() && *dir != self.top && dir.join(".git").exists())
            .collect()
    }

    /// Whether a submodule at any depth names a program that we would switch off.
    pub(super) fn has_submodule_with_programs(&self) -> bool {
        self.submodules().into_iter().any(|top| {
            let submodule = Repository::new(top, self.workspace);
            submodule.overrides(&submodule.top) != Ok(Vec::new())
                || submodule.has_submodule_with_programs()
        })
    }

    /// Searching the index for the mode saves a process in the many repositories that have none.
    fn may_have_submodules(&self) -> bool {
        let Some(GitFolders { own, .. }) = GitFolders::of(&self.top) else {
            return false;
        };
        let Ok((index, metadata)) = files::read_start(&own.join("index"), MAX_INDEX_BYTES) else {
            return false;
        };
        // A split index keeps most of its entries in another file.
        let is_split = fs::read_dir(&own)
            .into_iter()
            .flatten()
            .flatten()
            .any(|file| {
                let name = file.file_name();
                name.as_encoded_bytes().starts_with(b"sharedindex.")
            });
        is_split
            || metadata.len() > MAX_INDEX_BYTES
            || index.windows(4).any(|bytes| bytes == STORED_MODE)
    }
}
