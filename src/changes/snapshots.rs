//! Copies of what a call is about to destroy, and putting them back.
//!
//! Content is stored once under its hash. A snapshot is a list of entries, written last and under its
//! final name in one step, so every snapshot that can be listed can be restored.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::util::Time;
use crate::workspace::keep::{MAX_BYTES, MAX_FILES};
use crate::workspace::{Keep, Workspace, files};

const STORE_BYTES: u64 = 1 << 30;
const STORE_COUNT: usize = 500;
const STORE_AGE: Duration = Duration::from_hours(30 * 24);

#[derive(Debug)]
pub struct TooLarge;

impl std::fmt::Display for TooLarge {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "a snapshot holds at most {MAX_FILES} files and {} MiB",
            MAX_BYTES >> 20
        )
    }
}

impl std::error::Error for TooLarge {}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Snapshot {
    #[serde(skip)]
    pub id: u64,
    pub at: Time,
    /// The call before which it was taken.
    pub reason: String,
    entries: Vec<Entry>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Entry {
    #[serde(with = "any_path")]
    path: PathBuf,
    #[serde(flatten)]
    held: Held,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum Held {
    File {
        object: String,
        mode: u32,
        size: u64,
    },
    Link {
        #[serde(with = "any_path")]
        target: PathBuf,
    },
    Folder {
        mode: u32,
    },
    /// Nothing was there, so undoing an undo removes what it brought back.
    Absent,
    /// The path is the repository, which keeps the commit until its garbage is collected.
    Commit {
        name: String,
        commit: String,
    },
}

impl Snapshot {
    /// What it holds, as messages name it.
    pub fn names(&self, workspace: &Workspace) -> Vec<String> {
        let name = |entry: &Entry| match &entry.held {
            Held::Folder { .. } => None,
            Held::Commit { name, .. } => Some(name.clone()),
            Held::Absent => Some(format!("the absence of {}", workspace.show(&entry.path))),
            _ => Some(workspace.show(&entry.path)),
        };
        self.entries.iter().filter_map(name).collect()
    }

    fn objects(&self) -> impl Iterator<Item = (&str, u64)> {
        self.entries.iter().filter_map(|entry| match &entry.held {
            Held::File { object, size, .. } => Some((object.as_str(), *size)),
            _ => None,
        })
    }
}

pub struct Snapshots {
    dir: PathBuf,
}

impl Snapshots {
    pub fn beside(state_dir: &Path) -> Snapshots {
        Snapshots {
            dir: state_dir.join("snapshots"),
        }
    }

    /// Every path in `keep`, folders unpacked, if they fit one snapshot.
    pub fn unpack(keep: &[Keep]) -> Result<Vec<PathBuf>, TooLarge> {
        let roots = keep.iter().filter_map(|keep| {
            if let Keep::Path(path) = keep {
                Some(path)
            } else {
                None
            }
        });
        let (mut paths, mut bytes) = (Vec::new(), 0);
        for entry in roots
            .flat_map(|root| WalkDir::new(root).follow_root_links(false))
            .flatten()
        {
            bytes += entry
                .metadata()
                .ok()
                .filter(fs::Metadata::is_file)
                .map_or(0, |metadata| metadata.len());
            paths.push(entry.into_path());
            if paths.len() > MAX_FILES || bytes > MAX_BYTES {
                return Err(TooLarge);
            }
        }
        Ok(paths)
    }

    pub fn take(
        &self,
        keep: &[Keep],
        reason: &str,
        now: Time,
        workspace: &Workspace,
    ) -> Result<()> {
        let mut entries = self.store(&Snapshots::unpack(keep)?)?;
        entries.extend(keep.iter().filter_map(|keep| match keep.clone() {
            Keep::Commit {
                repository,
                name,
                commit,
            } => Some(Entry {
                path: repository,
                held: Held::Commit { name, commit },
            }),
            Keep::Staged(repository) => {
                let commit = workspace.repository(&repository)?.unlisted_stash()?;
                Some(Entry {
                    path: repository,
                    held: Held::Commit {
                        name: "stash@{0}".into(),
                        commit,
                    },
                })
            }
            Keep::Path(_) => None,
        }));
        if let Some(taken) = self.add(entries, reason, now)?
            && (taken.id % 16 == 0
                || taken.objects().map(|(_, size)| size).sum::<u64>() > MAX_BYTES / 16)
        {
            self.prune(now);
        }
        Ok(())
    }

    fn store(&self, paths: &[PathBuf]) -> Result<Vec<Entry>> {
        let objects = self.dir.join("objects");
        files::create_private_dir(&objects)
            .with_context(|| format!("cannot create {}", objects.display()))?;
        let mut entries = Vec::new();
        for path in paths {
            let held = match fs::symlink_metadata(path) {
                Err(_) => Held::Absent,
                Ok(metadata) if metadata.is_dir() => Held::Folder {
                    mode: files::mode(&metadata),
                },
                Ok(metadata) if metadata.is_symlink() => Held::Link {
                    target: fs::read_link(path)?,
                },
                Ok(metadata) if metadata.is_file() => store_file(&objects, path)
                    .with_context(|| format!("cannot copy {}", path.display()))?,
                Ok(_) => continue,
            };
            entries.push(Entry {
                path: path.clone(),
                held,
            });
        }
        Ok(entries)
    }

    /// Lists the entries under the next free id, unless the latest snapshot has the very same.
    fn add(&self, entries: Vec<Entry>, reason: &str, at: Time) -> Result<Option<Snapshot>> {
        let latest = self.ids().first().copied().unwrap_or(0);
        if entries.is_empty()
            || self
                .load(latest)
                .is_ok_and(|latest| latest.entries == entries)
        {
            return Ok(None);
        }
        let mut snapshot = Snapshot {
            id: latest,
            at,
            reason: reason.to_owned(),
            entries,
        };
        let mut list = NamedTempFile::new_in(self.dir.join("objects"))?;
        list.write_all(&serde_json::to_vec(&snapshot)?)?;
        loop {
            snapshot.id += 1;
            match list.persist_noclobber(self.path(snapshot.id)) {
                Ok(_) => return Ok(Some(snapshot)),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    list = taken.file
                }
                Err(failed) => return Err(failed.error.into()),
            }
        }
    }

    fn path(&self, id: u64) -> PathBuf {
        self.dir.join(format!("{id}.json"))
    }

    /// Newest first.
    pub fn ids(&self) -> Vec<u64> {
        let entries = fs::read_dir(&self.dir).into_iter().flatten().flatten();
        let mut ids: Vec<u64> = entries
            .filter_map(|entry| {
                entry
                    .file_name()
                    .to_str()?
                    .strip_suffix(".json")?
                    .parse()
                    .ok()
            })
            .collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    pub fn load(&self, id: u64) -> Result<Snapshot> {
        let bytes =
            fs::read(self.path(id)).with_context(|| format!("there is no snapshot {id}"))?;
        let stored: Snapshot =
            serde_json::from_slice(&bytes).with_context(|| format!("snapshot {id} is damaged"))?;
        // An earlier version may have known fewer credentials.
        let reason = crate::shell::redact(&stored.reason);
        Ok(Snapshot {
            id,
            reason,
            ..stored
        })
    }

    /// Puts a snapshot back, after taking one of what that replaces.
    pub fn restore(&self, snapshot: &Snapshot, workspace: &Workspace) -> Result<()> {
        if snapshot.objects().any(|(object, size)| {
            // Any other name could lead out of the store.
            let is_hash = object.bytes().all(|byte| byte.is_ascii_hexdigit());
            let stored = fs::symlink_metadata(self.dir.join("objects").join(object));
            !is_hash || !stored.is_ok_and(|it| it.is_file() && it.len() == size)
        }) {
            bail!(
                "snapshot {} is damaged: some of its content is missing",
                snapshot.id
            );
        }
        let on_disk = snapshot
            .entries
            .iter()
            .filter(|entry| !matches!(entry.held, Held::Commit { .. } | Held::Folder { .. }));
        let paths: Vec<PathBuf> = on_disk.map(|entry| entry.path.clone()).collect();
        if let Some(blocked) = paths
            .iter()
            .find(|path| fs::symlink_metadata(path).is_ok_and(|it| it.is_dir()))
        {
            bail!(
                "{} is now a folder; move it away and run this again",
                workspace.show(blocked)
            );
        }
        for entry in &snapshot.entries {
            check_way(&entry.path, workspace)?;
        }
        self.add(
            self.store(&paths)?,
            &format!("toolrail undo {}", snapshot.id),
            Time::now(),
        )?;
        for entry in &snapshot.entries {
            self.put_back(entry, workspace)
                .with_context(|| format!("cannot restore {}", workspace.show(&entry.path)))?;
            workspace.finish_queries();
        }
        Ok(())
    }

    fn put_back(&self, Entry { path, held }: &Entry, workspace: &Workspace) -> Result<()> {
        // An earlier entry may have put a link on the way.
        check_way(path, workspace)?;
        let dir = path.parent().unwrap_or(path);
        if *held != Held::Absent {
            fs::create_dir_all(dir)?;
        }
        match held {
            Held::File { object, mode, .. } => {
                let mut file = NamedTempFile::new_in(dir)?;
                io::copy(
                    &mut File::open(self.dir.join("objects").join(object))?,
                    file.as_file_mut(),
                )?;
                files::set_mode(file.path(), *mode)?;
                file.persist(path)?;
            }
            Held::Link { target } => tempfile::Builder::new()
                .make_in(dir, |link| files::link(target, link))?
                .persist(path)
                .map_err(|failed| failed.error)?,
            Held::Folder { mode } if !path.is_dir() => {
                fs::create_dir(path).and_then(|()| files::set_mode(path, mode | 0o700))?
            }
            Held::Absent if fs::symlink_metadata(path).is_ok() => fs::remove_file(path)?,
            Held::Commit { name, commit }
                if !workspace
                    .repository(path)
                    .is_some_and(|git| git.restore_commit(name, commit)) =>
            {
                bail!("git would not put {name} back at {commit}");
            }
            _ => {}
        }
        Ok(())
    }

    /// Drops the oldest snapshots, then content that none of the rest names.
    fn prune(&self, now: Time) {
        let (mut wanted, mut bytes) = (BTreeSet::new(), 0);
        for (rank, id) in self.ids().into_iter().enumerate() {
            let Ok(snapshot) = self.load(id) else {
                continue;
            };
            let is_spare =
                rank >= STORE_COUNT || bytes > STORE_BYTES || now.since(snapshot.at) > STORE_AGE;
            if !is_spare || fs::remove_file(self.path(id)).is_err() {
                bytes += snapshot
                    .objects()
                    .filter(|(object, _)| wanted.insert((*object).to_owned()))
                    .map(|(_, size)| size)
                    .sum::<u64>();
            }
        }
        // Recent content may belong to a snapshot that another hook is still writing.
        let is_settled = |entry: &fs::DirEntry| {
            entry
                .metadata()
                .is_ok_and(|it| now.since(files::modified(&it)) > Duration::from_mins(10))
        };
        for entry in fs::read_dir(self.dir.join("objects"))
            .into_iter()
            .flatten()
            .flatten()
        {
            if !wanted.contains(entry.file_name().to_string_lossy().as_ref()) && is_settled(&entry)
            {
                fs::remove_file(entry.path()).ok();
            }
        }
    }
}

/// A snapshot holds real paths, so a link on the way to one is new, and leads somewhere else.
fn check_way(path: &Path, workspace: &Workspace) -> Result<()> {
    if !path.is_absolute() {
        bail!("the snapshot is damaged: it holds a relative path");
    }
    for dir in path.ancestors().skip(1) {
        if fs::symlink_metadata(dir).is_ok_and(|it| !it.is_dir()) {
            bail!(
                "{} is no longer a folder; move it away and run this again",
                workspace.show(dir)
            );
        }
    }
    Ok(())
}

fn store_file(objects: &Path, path: &Path) -> io::Result<Held> {
    let (mut source, metadata) = files::open_regular(path)?;
    let mut copy = NamedTempFile::new_in(objects)?;
    let (mut hasher, mut buffer, mut size) =
        (xxhash_rust::xxh3::Xxh3Default::new(), vec![0; 1 << 16], 0);
    while let count @ 1.. = source.read(&mut buffer)? {
        hasher.update(&buffer[..count]);
        copy.write_all(&buffer[..count])?;
        size += count as u64;
    }
    let object = format!("{:032x}", hasher.digest128());
    copy.persist(objects.join(&object))?;
    Ok(Held::File {
        object,
        mode: files::mode(&metadata),
        size,
    })
}

/// A path as text, or as bytes if it is not UTF-8.
mod any_path {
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
            Written::Bytes(bytes) => crate::workspace::files::path_from_bytes(&bytes),
        })
    }
}
