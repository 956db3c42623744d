//! The content store: copies of files, each kept once under its hash.
//!
//! It lies in `snapshots/` beside the state, and only the user can read it. A copy gets its name in one
//! step, when it is complete, so a process that is killed leaves no half file that anything refers to.
//!
//! Whoever writes to the store holds its lock. The lock also puts the journal's steps in order: a hook
//! looks at the disk and records what it saw before another may look.

use std::cell::Cell;
use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{Xxh3Default, xxh3_128};

use super::version::Version;
use crate::workspace::{Workspace, files};

/// A larger file is not copied.
pub const MAX_FILE_BYTES: u64 = 100 << 20;
/// A file up to this size is hashed in memory, and is not written if the store has it already.
const SMALL_FILE_BYTES: u64 = 1 << 20;
const LOCK_PAUSE: Duration = Duration::from_micros(500);
/// About ten seconds.
const LOCK_ATTEMPTS: u32 = 18_000;

/// The folder that holds a project's copies and snapshots.
pub struct Store {
    dir: PathBuf,
}

impl Store {
    /// Touches nothing.
    pub fn beside(state_dir: &Path) -> Store {
        Store {
            dir: state_dir.join("snapshots"),
        }
    }

    pub(super) fn dir(&self) -> &Path {
        &self.dir
    }

    pub(super) fn objects_dir(&self) -> PathBuf {
        self.dir.join("objects")
    }

    pub(super) fn object_path(&self, object: &str) -> PathBuf {
        self.objects_dir().join(object)
    }

    /// Whether the copy that `version` names is there. A version that needs no copy always is.
    pub(super) fn holds(&self, version: &Version) -> bool {
        let Version::File { object, size, .. } = version else {
            return true;
        };
        self.has_object(object, *size)
    }

    fn has_object(&self, object: &str, size: u64) -> bool {
        fs::symlink_metadata(self.object_path(object))
            .is_ok_and(|stored| stored.is_file() && stored.len() == size)
    }

    /// A copy's content. It is checked against its name, since a power cut can damage a recent copy.
    pub fn read(&self, object: &str) -> Result<Vec<u8>> {
        // Any other name could lead out of the store.
        if !object.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            bail!("its copy is damaged");
        }
        let (content, _) = files::read_start(&self.object_path(object), u64::MAX)
            .context("its copy is missing")?;
        if object_name(&content) != object {
            bail!("its copy is damaged");
        }
        Ok(content)
    }

    /// A version's content, from the store or from git. `None` if neither has it.
    pub fn content(
        &self,
        path: &Path,
        version: &Version,
        workspace: &Workspace,
    ) -> Option<Vec<u8>> {
        match version {
            Version::Absent => Some(Vec::new()),
            Version::File { object, .. } => self.read(object).ok(),
            Version::Committed { blob } => workspace
                .repository(path.parent()?)?
                .checked_out(blob, path),
            _ => None,
        }
    }

    /// Waits for the lock, and creates the store if there is none.
    pub(super) fn lock(&self) -> Result<LockedStore<'_>> {
        let path = self.dir.join("lock");
        let opened = match files::open_private_to_update(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                files::create_private_dir(&self.objects_dir())
                    .and_then(|()| files::open_private_to_update(&path))
            }
            opened => opened,
        };
        let mut lock = opened.with_context(|| format!("cannot open {}", path.display()))?;
        wait_for(&lock)?;
        let tally = Tally::read(&mut lock);
        Ok(LockedStore {
            store: self,
            lock,
            tally_when_locked: tally,
            tally: Cell::new(tally),
        })
    }
}

fn wait_for(lock: &File) -> Result<()> {
    for _ in 0..LOCK_ATTEMPTS {
        match lock.try_lock() {
            Ok(()) => return Ok(()),
            Err(TryLockError::WouldBlock) => std::thread::sleep(LOCK_PAUSE),
            Err(TryLockError::Error(error)) => return Err(error).context("cannot lock the store"),
        }
    }
    bail!("another hook has held the store for too long")
}

/// Two numbers in the lock file, which spare each hook a listing of the store. Both are only hints:
/// an id that is taken is skipped, and pruning counts the bytes afresh.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Tally {
    pub last_id: u64,
    pub bytes: u64,
}

impl Tally {
    fn read(file: &mut File) -> Tally {
        let mut numbers = [[0; 8]; 2];
        match file.read_exact(numbers.as_flattened_mut()) {
            Ok(()) => Tally {
                last_id: u64::from_le_bytes(numbers[0]),
                bytes: u64::from_le_bytes(numbers[1]),
            },
            Err(_) => Tally::default(),
        }
    }

    fn write(self, file: &mut File) -> io::Result<()> {
        file.rewind()?;
        file.write_all([self.last_id.to_le_bytes(), self.bytes.to_le_bytes()].as_flattened())
    }
}

/// The store while this process alone may write to it.
pub(super) struct LockedStore<'s> {
    pub store: &'s Store,
    lock: File,
    tally_when_locked: Tally,
    pub tally: Cell<Tally>,
}

impl LockedStore<'_> {
    /// Keeps what is at `path`, whose metadata is given if it exists. A file that cannot be read, or is
    /// over `limit`, is [`Version::NotKept`]. An error means that the store cannot be written.
    pub fn keep(&self, path: &Path, metadata: Option<&Metadata>, limit: u64) -> Result<Version> {
        let Some(metadata) = metadata.filter(|metadata| metadata.is_file()) else {
            return Ok(version_without_content(path, metadata));
        };
        let not_kept = Version::NotKept {
            size: metadata.len(),
            modified: files::modified(metadata),
        };
        if metadata.len() > limit {
            return Ok(not_kept);
        }
        let stored = if metadata.len() <= SMALL_FILE_BYTES {
            let Ok((content, _)) = files::read_start(path, SMALL_FILE_BYTES) else {
                return Ok(not_kept);
            };
            self.keep_bytes(&content)
        } else if files::open_regular(path).is_ok() {
            self.keep_large_file(path)
        } else {
            return Ok(not_kept);
        };
        let Stored { object, size } =
            stored.with_context(|| format!("cannot copy {}", path.display()))?;
        let mode = files::mode(metadata);
        Ok(Version::File { object, mode, size })
    }

    pub fn keep_bytes(&self, content: &[u8]) -> io::Result<Stored> {
        let stored = Stored {
            object: object_name(content),
            size: content.len() as u64,
        };
        if !self.store.has_object(&stored.object, stored.size) {
            let mut copy = self.temporary_file()?;
            copy.write_all(content)?;
            copy.persist(self.store.object_path(&stored.object))?;
            self.count(stored.size);
        }
        Ok(stored)
    }

    /// Shares the file's blocks where the file system can. It is the copy that is hashed, so the name
    /// fits the content even if the file is being written.
    fn keep_large_file(&self, path: &Path) -> io::Result<Stored> {
        let copy = tempfile::Builder::new()
            .make_in(self.store.objects_dir(), |copy| {
                reflink_copy::reflink_or_copy(path, copy)
            })?
            .into_temp_path();
        files::set_mode(&copy, 0o600)?;
        let stored = hash_file(&copy)?;
        if !self.store.has_object(&stored.object, stored.size) {
            copy.persist(self.store.object_path(&stored.object))?;
            self.count(stored.size);
        }
        Ok(stored)
    }

    /// A file that only the user can read. If its process is killed, pruning removes it.
    pub fn temporary_file(&self) -> io::Result<NamedTempFile> {
        let objects = self.store.objects_dir();
        NamedTempFile::new_in(&objects).or_else(|_| {
            files::create_private_dir(&objects)?;
            NamedTempFile::new_in(&objects)
        })
    }

    pub fn count(&self, bytes: u64) {
        self.tally.update(|tally| Tally {
            bytes: tally.bytes + bytes,
            ..tally
        });
    }
}

impl Drop for LockedStore<'_> {
    fn drop(&mut self) {
        if self.tally.get() != self.tally_when_locked {
            self.tally.get().write(&mut self.lock).ok();
        }
    }
}

pub(super) struct Stored {
    pub object: String,
    pub size: u64,
}

/// The version that [`LockedStore::keep`] would give, without copying anything.
pub(super) fn identify(path: &Path) -> Version {
    let metadata = metadata_in_place(path);
    let Some(metadata) = metadata.as_ref().filter(|metadata| metadata.is_file()) else {
        return version_without_content(path, metadata.as_ref());
    };
    if metadata.len() <= MAX_FILE_BYTES
        && let Ok(Stored { object, size }) = hash_file(path)
    {
        let mode = files::mode(metadata);
        return Version::File { object, mode, size };
    }
    Version::NotKept {
        size: metadata.len(),
        modified: files::modified(metadata),
    }
}

/// `None` also if a link has taken the place of one of the path's folders. What lies behind that link is
/// another file, which may be anywhere.
pub(super) fn metadata_in_place(path: &Path) -> Option<Metadata> {
    let metadata = fs::symlink_metadata(path).ok()?;
    let folder = path.parent()?;
    (dunce::canonicalize(folder).ok()? == folder).then_some(metadata)
}

/// A FIFO, a socket or a device holds nobody's work, and counts as absent.
fn version_without_content(path: &Path, metadata: Option<&Metadata>) -> Version {
    match metadata {
        Some(metadata) if metadata.is_dir() => Version::Folder {
            mode: files::mode(metadata),
        },
        Some(metadata) if metadata.is_symlink() => {
            fs::read_link(path).map_or(Version::Absent, |target| Version::Link { target })
        }
        _ => Version::Absent,
    }
}

fn object_name(content: &[u8]) -> String {
    format!("{:032x}", xxh3_128(content))
}

fn hash_file(path: &Path) -> io::Result<Stored> {
    let (mut file, _) = files::open_regular(path)?;
    let mut hasher = Xxh3Default::new();
    let size = io::copy(&mut file, &mut hasher)?;
    let object = format!("{:032x}", hasher.digest128());
    Ok(Stored { object, size })
}
