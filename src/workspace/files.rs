//! File operations that differ by platform, or that must not hang or be left half done.
//!
//! A path in a project may be anything, such as a FIFO that blocks whoever opens it. Read files through
//! [`read_start`] or [`open_regular`], which refuse those. What differs by system is in `files/`.

#[cfg_attr(unix, path = "files/unix.rs")]
#[cfg_attr(windows, path = "files/windows.rs")]
mod system;

use std::fs::{self, File, FileType, Metadata, OpenOptions};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

pub use self::system::{
    allow_replacing, changed, device, inode, is_users, link, mode, path_from_bytes, set_mode,
};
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
    if system::is_block_device(file_type) {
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
    // The file may have been swapped for a FIFO since the check.
    Ok((system::open_options().read(true).open(path)?, metadata))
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
    system::private_dir_builder().recursive(true).create(dir)
}

/// Opens a file for appending, for its owner alone if it is new.
pub fn open_private(path: &Path) -> io::Result<File> {
    system::open_options().create(true).append(true).open(path)
}

/// Opens a file to read and write it, for its owner alone if it is new.
pub fn open_private_to_update(path: &Path) -> io::Result<File> {
    system::open_options_for_no_link()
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
