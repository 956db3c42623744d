//! File operations that differ by platform, or that must not hang or be left half done.
//!
//! A path in a project may be anything, such as a FIFO that blocks whoever opens it. Read files through
//! [`read_start`] or [`open_regular`], which refuse those.

use std::fs::{self, DirBuilder, File, FileType, Metadata, OpenOptions};
use std::io::{self, Read, Write};
#[cfg(unix)]
use std::os::unix::fs::{DirBuilderExt, FileTypeExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::model::FileKind;
use crate::util::Time;

/// Our own name for a file's type.
pub fn kind_of(file_type: FileType) -> FileKind {
    if file_type.is_file() {
        return FileKind::File;
    }
    if file_type.is_dir() {
        return FileKind::Directory;
    }
    if file_type.is_symlink() {
        return FileKind::Link;
    }
    #[cfg(unix)]
    if file_type.is_block_device() {
        return FileKind::BlockDevice;
    }
    FileKind::Special
}

/// When the file was last written, or the earliest time if the system does not say.
pub fn modified(metadata: &Metadata) -> Time {
    metadata.modified().map(Time::from).unwrap_or_default()
}

/// Opens a regular file. A FIFO or a device is an error, and is never waited for.
pub fn open_regular(path: &Path) -> io::Result<(File, Metadata)> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("not a regular file"));
    }
    let mut options = OpenOptions::new();
    // The file may have been swapped for a FIFO since the check.
    #[cfg(unix)]
    options.custom_flags(libc::O_NONBLOCK);
    Ok((options.read(true).open(path)?, metadata))
}

/// Up to `max` bytes from the start of a regular file, and its metadata.
pub fn read_start(path: &Path, max: u64) -> io::Result<(Vec<u8>, Metadata)> {
    let (file, metadata) = open_regular(path)?;
    let length = metadata.len().min(max);
    let mut bytes = Vec::with_capacity(usize::try_from(length).unwrap_or(0));
    file.take(length).read_to_end(&mut bytes)?;
    Ok((bytes, metadata))
}

/// Whether `wanted` occurs anywhere in a file's `bytes`.
pub(super) fn contains_bytes(bytes: &[u8], wanted: &[u8]) -> bool {
    bytes.windows(wanted.len()).any(|window| window == wanted)
}

/// The paths directly in `dir`. What cannot be read is left out.
pub(super) fn entries(dir: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = fs::read_dir(dir).into_iter().flatten();
    listing.filter_map(Result::ok).map(|entry| entry.path())
}

/// Makes a folder, and any that lead to it, for its owner alone.
pub fn create_private_dir(dir: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(dir)
}

/// Opens a file for appending, for its owner alone if it is new.
pub fn open_private(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options.mode(0o600).custom_flags(libc::O_NONBLOCK);
    options.create(true).append(true).open(path)
}

/// Opens a file to read and write it, for its owner alone if it is new.
pub fn open_private_to_update(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    options
        .mode(0o600)
        .custom_flags(libc::O_NONBLOCK | libc::O_NOFOLLOW);
    options
        .create(true)
        .truncate(false)
        .read(true)
        .write(true)
        .open(path)
}

/// Waits until a file is on the disk.
pub fn sync(path: &Path) -> io::Result<()> {
    OpenOptions::new().write(true).open(path)?.sync_data()
}

/// Makes a private folder that git ignores, such as a project's `.toolrail/`.
pub fn create_ignored_dir(dir: &Path) -> io::Result<()> {
    create_private_dir(dir)?;
    match File::create_new(dir.join(".gitignore")) {
        Ok(mut file) => file.write_all(b"*\n"),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        Err(error) => Err(error),
    }
}

/// The file's permission bits.
#[cfg(unix)]
pub fn mode(metadata: &Metadata) -> u32 {
    metadata.permissions().mode() & 0o7777
}

/// Windows has no permission bits, so every file counts as an ordinary one.
#[cfg(windows)]
pub fn mode(_: &Metadata) -> u32 {
    0o644
}

/// Sets the file's permission bits.
#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
    fs::set_permissions(path, fs::Permissions::from_mode(mode))
}

/// Does nothing, since Windows has no permission bits.
#[cfg(windows)]
pub fn set_mode(_: &Path, _: u32) -> io::Result<()> {
    Ok(())
}

/// Makes a symbolic link at `path` that leads to `target`.
#[cfg(unix)]
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

/// Makes a symbolic link at `path` that leads to `target`.
#[cfg(windows)]
pub fn link(target: &Path, path: &Path) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, path)
}

/// A path that another program printed, which need not be UTF-8.
#[cfg(unix)]
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    use std::os::unix::ffi::OsStrExt;

    std::ffi::OsStr::from_bytes(bytes).into()
}

/// A path that another program printed. Git's slashes are turned round, since records are found by
/// a path's text.
#[cfg(windows)]
pub fn path_from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).replace('/', "\\").into()
}

/// When the file's content, mode or name last changed. No program can set this time.
#[cfg(unix)]
pub fn changed(metadata: &Metadata) -> Time {
    use std::os::unix::fs::MetadataExt;
    Time(metadata.ctime().saturating_mul(1_000_000) + metadata.ctime_nsec() / 1000)
}

/// The standard library does not give the time of the last change here, so the later of the other two
/// stands in for it.
#[cfg(windows)]
pub fn changed(metadata: &Metadata) -> Time {
    modified(metadata).max(metadata.created().map(Time::from).unwrap_or_default())
}

/// The number by which the file system knows the file, whatever its name.
#[cfg(unix)]
pub fn inode(metadata: &Metadata) -> u64 {
    std::os::unix::fs::MetadataExt::ino(metadata)
}

/// The standard library gives no such number here.
#[cfg(windows)]
pub fn inode(_: &Metadata) -> u64 {
    0
}

/// Stores a path as text, or as bytes if it is not UTF-8. For `#[serde(with = …)]`.
pub mod any_path {
    use std::path::{Path, PathBuf};

    use serde::{Deserialize, Deserializer, Serializer};

    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Written {
        Text(PathBuf),
        Bytes(Vec<u8>),
    }

    pub fn serialize<S: Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
        match path.to_str() {
            Some(text) => serializer.serialize_str(text),
            None => serializer.serialize_bytes(path.as_os_str().as_encoded_bytes()),
        }
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PathBuf, D::Error> {
        Ok(match Written::deserialize(deserializer)? {
            Written::Text(path) => path,
            Written::Bytes(bytes) => super::path_from_bytes(&bytes),
        })
    }
}
