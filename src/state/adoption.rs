//! Whether a state folder inside a project may be used.
//!
//! State says what `undo` writes and what pruning deletes, so a folder that came with a clone or an
//! archive must never be taken for ours. A folder that has passed gets a *seal*: a small file that
//! holds facts about this disk which nobody could have known beforehand. While the seal fits, git
//! need not be asked again.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use walkdir::WalkDir;

use super::file_names::{DATABASE_FILE, SEAL_FILE};
use crate::util::{hash, text};
use crate::workspace::files;
use crate::workspace::trust::{self, Origin};

/// Deep enough for every folder that we write in, without listing the stored content.
const FOLDER_DEPTH: usize = 2;

/// How a folder passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adopted {
    Sealed,
    /// It is new or has been examined in full, and should be sealed once it is open.
    Unsealed,
}

/// The error says why the folder must not be used. Changes nothing.
pub fn examine(project: &Path, dir: &Path) -> Result<Adopted, String> {
    if fs::symlink_metadata(dir).is_err() {
        return Ok(Adopted::Unsealed);
    }
    check_entries(project, dir, FOLDER_DEPTH)?;
    if is_sealed(dir) {
        return Ok(Adopted::Sealed);
    }
    match trust::origin(project, dir) {
        Origin::Repository => return Err("git tracks files in it".into()),
        Origin::Unknown if !was_made_here(dir) => {
            return Err("it seems to have been copied or unpacked here".into());
        }
        Origin::Unknown | Origin::User => {}
    }
    check_entries(project, dir, usize::MAX)?;
    Ok(Adopted::Unsealed)
}

/// A seal that cannot be written only means that the next call examines the folder again.
pub fn seal(dir: &Path) {
    fs::write(dir.join(SEAL_FILE), current_seal(dir)).ok();
}

fn is_sealed(dir: &Path) -> bool {
    files::read_start(&dir.join(SEAL_FILE), 64)
        .is_ok_and(|(stored, _)| stored == current_seal(dir).as_bytes())
}

/// It covers git's index, because a later pull can bring tracked files into an ignored folder.
fn current_seal(dir: &Path) -> String {
    let mut facts = String::new();
    for path in [dir, &dir.join(DATABASE_FILE)] {
        if let Ok(metadata) = fs::symlink_metadata(path) {
            facts += &format!("{} {:?} ", files::inode(&metadata), metadata.created().ok());
        }
    }
    if let Some(Ok(index)) = trust::index_for(dir).map(fs::metadata) {
        let modified = index.modified().ok();
        facts += &format!("{} {} {modified:?}", files::inode(&index), index.len());
    }
    format!("{:016x}\n", hash::stable(facts))
}

/// Everything must be a plain file or folder of the user's own.
fn check_entries(project: &Path, dir: &Path, depth: usize) -> Result<(), String> {
    let walk = WalkDir::new(dir).follow_root_links(false).max_depth(depth);
    // An entry that cannot be read was removed by another hook, or is of no use to us either.
    for entry in walk.into_iter().flatten() {
        let kind = entry.file_type();
        let problem = if kind.is_symlink() {
            "is a symbolic link"
        } else if !kind.is_dir() && !kind.is_file() {
            "is not a regular file"
        } else if entry.depth() < depth && entry.metadata().is_ok_and(|it| !files::is_users(&it)) {
            "belongs to another user"
        } else {
            continue;
        };
        let path = entry.path().strip_prefix(project).unwrap_or(entry.path());
        let name = text::excerpt(&path.to_string_lossy(), 80);
        return Err(format!("{name} {problem}"));
    }
    Ok(())
}

/// The evidence that is left without git. We make state private, and never set its times. Unpacking
/// either loses the private mode, or sets the old time of modification, which the time of the last
/// change to the inode then gives away.
#[cfg(unix)]
fn was_made_here(dir: &Path) -> bool {
    let witness = fs::metadata(dir.join(DATABASE_FILE)).or_else(|_| fs::metadata(dir));
    witness.is_ok_and(|it| {
        it.mode() & 0o077 == 0 && it.mtime() == it.ctime() && it.mtime_nsec() == it.ctime_nsec()
    })
}

/// There is no such evidence here, so only a folder without any state in it passes.
#[cfg(not(unix))]
fn was_made_here(dir: &Path) -> bool {
    let mut entries = fs::read_dir(dir).into_iter().flatten().flatten();
    entries.all(|entry| entry.file_name() == ".gitignore" || entry.file_name() == "documents")
}
