//! Which project a state folder belongs to, so that the state can follow a project that is renamed.
//!
//! A state folder is named after its project's path. It also holds an [`Identity`], which tells the
//! project's folder by what a rename keeps and a copy does not. No ordinary call reads it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::file_names::IDENTITY_FILE;
use crate::util::Time;
use crate::workspace::files;

const MAX_FILE_BYTES: u64 = 64 << 10;

#[derive(PartialEq, Serialize, Deserialize)]
struct Identity {
    /// Where the project was last seen.
    #[serde(with = "files::any_path")]
    path: PathBuf,
    /// Where it was when this file was first written.
    #[serde(with = "files::any_path")]
    first_path: PathBuf,
    folder: Option<FolderId>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct FolderId {
    device: u64,
    inode: u64,
    born: Time,
}

impl FolderId {
    /// `None` on a file system that keeps no time of birth. The inode of a deleted folder is soon used
    /// again, so without that time a new project could pass for an old one.
    fn of(folder: &Path) -> Option<FolderId> {
        let metadata = fs::metadata(folder).ok()?;
        let born = Time::from(metadata.created().ok()?);
        if born == Time::default() {
            return None;
        }
        Some(FolderId {
            device: files::device(&metadata),
            inode: files::inode(&metadata),
            born,
        })
    }
}

impl Identity {
    fn read(state_dir: &Path) -> Option<Identity> {
        let (json, _) = files::read_start(&state_dir.join(IDENTITY_FILE), MAX_FILE_BYTES).ok()?;
        serde_json::from_slice(&json).ok()
    }

    fn write(&self, state_dir: &Path) -> io::Result<()> {
        let mut file = NamedTempFile::new_in(state_dir)?;
        file.write_all(&serde_json::to_vec(self)?)?;
        file.persist(state_dir.join(IDENTITY_FILE))?;
        Ok(())
    }

    /// A link that was left at the old path does not count, since a project is known by its real path.
    fn is_still_at_its_path(&self) -> bool {
        dunce::canonicalize(&self.path).is_ok_and(|real| real == self.path)
            && FolderId::of(&self.path) == self.folder
    }
}

/// Notes that the state in `state_dir` belongs to the folder that is now at `project`.
pub fn record(state_dir: &Path, project: &Path) -> io::Result<()> {
    // A host may outlive the rename, and still call its hooks with the old path.
    if !project.is_dir() {
        return Ok(());
    }
    let known = Identity::read(state_dir);
    let first_path = known.as_ref().map_or(project, |it| &it.first_path);
    let present = Identity {
        path: project.to_owned(),
        first_path: first_path.to_owned(),
        folder: FolderId::of(project),
    };
    if known.as_ref() == Some(&present) {
        return Ok(());
    }
    present.write(state_dir)
}

/// The state folder in `parent` that `project` had under an earlier name.
pub fn find_left_behind(parent: &Path, project: &Path) -> Option<PathBuf> {
    let folder = FolderId::of(project)?;
    let entries = fs::read_dir(parent).ok()?.flatten();
    entries.map(|entry| entry.path()).find(|state_dir| {
        Identity::read(state_dir)
            .is_some_and(|it| it.folder == Some(folder) && !it.is_still_at_its_path())
    })
}

/// The earliest path that the project of the state in `state_dir` is known to have had.
pub fn first_project_path(state_dir: &Path) -> Option<PathBuf> {
    Some(Identity::read(state_dir)?.first_path)
}
