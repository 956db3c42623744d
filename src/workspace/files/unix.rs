//! The file operations that only Unix has. `windows.rs` has the same functions.

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, FileType, Metadata, OpenOptions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::util::Time;

pub(super) fn is_block_device(file_type: FileType) -> bool {
    file_type.is_block_device()
}

/// Options with which a FIFO is not waited for, and a new file is for its owner alone.
pub(super) fn open_options() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600).custom_flags(libc::O_NONBLOCK);
    options
}

/// Like [`open_options`], but a link is an error.
pub(super) fn open_options_for_no_link() -> OpenOptions {
    let mut options = open_options();
    options.custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW);
    options
}

pub(super) fn private_dir_builder() -> DirBuilder {
    let mut builder = DirBuilder::new();
    builder.mode(0o700);
    builder
}

/// The file's permission bits.
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.mode() & 0o7777
}

/// Sets the file's permission bits.
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

/// Lets a rename replace the file. Here its own permissions are no obstacle.
pub fn allow_replacing(_: &Path) {}

/// Makes a symbolic link at `path` that leads to `target`.
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// A path that another program printed, which need not be UTF-8.
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes).into()
}

/// When the file's content, mode or name last changed. No program can set this time.
pub fn changed(metadata: &Metadata) -> Time {
    Time(metadata.ctime().saturating_mul(1_000_000) + metadata.ctime_nsec() / 1000)
}

/// The number by which the file system knows the file, whatever its name.
pub fn inode(metadata: &Metadata) -> u64 {
    metadata.ino()
}

/// The number of the file system that holds the file.
pub fn device(metadata: &Metadata) -> u64 {
    metadata.dev()
}

/// Whether the file belongs to the user that we run as.
pub fn is_users(metadata: &Metadata) -> bool {
    // SAFETY: `geteuid` takes no argument and cannot fail.
    metadata.uid() == unsafe { libc::geteuid() }
}
