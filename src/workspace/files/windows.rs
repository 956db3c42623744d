//! What stands in for Unix's file operations on Windows. `unix.rs` says what each is for.
//!
//! A new file inherits the permissions of its folder. Our state lies in the user's profile, which is
//! closed to other users, so nothing more is done to make it private.

use std::fs::{self, DirBuilder, FileType, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::{symlink_dir, symlink_file};
use std::path::{Path, PathBuf};

use crate::util::Time;

pub(super) fn is_block_device(_: FileType) -> bool {
    false
}

pub(super) fn open_options() -> OpenOptions {
    OpenOptions::new()
}

pub(super) fn open_options_for_no_link() -> OpenOptions {
    OpenOptions::new()
}

pub(super) fn private_dir_builder() -> DirBuilder {
    DirBuilder::new()
}

/// There are no permission bits, so every file counts as an ordinary one.
pub fn mode(_: &Metadata) -> u32 {
    0o644
}

/// Of the bits, only the owner's right to write has a counterpart.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    let mut permissions = fs::metadata(path)?.permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    fs::set_permissions(path, permissions)
}

/// A file that is marked read-only cannot be replaced. If the mark stays, the rename will say so.
pub fn allow_replacing(path: &Path) {
    if fs::symlink_metadata(path).is_ok_and(|it| it.is_file() && it.permissions().readonly()) {
        set_mode(path, 0o644).ok();
    }
}

/// Links to folders are a kind of their own. Either kind needs Developer Mode or an administrator.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    if path.with_file_name(target).is_dir() {
        symlink_dir(target, path)
    } else {
        symlink_file(target, path)
    }
}

/// Git's slashes are turned round, since records are found by a path's text.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).replace('/', "\\").into()
}

/// The standard library does not give this time, so the later of the other two stands in for it.
pub fn changed(metadata: &Metadata) -> Time {
    let times = [metadata.modified(), metadata.created()];
    let latest = times.into_iter().flatten().max();
    latest.map(Time::from).unwrap_or_default()
}

/// The standard library gives no such number. Callers compare times as well.
pub fn inode(_: &Metadata) -> u64 {
    0
}

/// The standard library gives no such number.
pub fn device(_: &Metadata) -> u64 {
    0
}

/// The standard library does not name a file's owner.
pub fn is_users(_: &Metadata) -> bool {
    true
}
