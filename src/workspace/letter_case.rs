//! Disks that ignore case, on which `rm -r SRC` deletes `src`.
//!
//! Each path is brought to the spelling that the disk has stored, once, when a command's words are
//! resolved or git's answers are read. All other code can then compare paths exactly. Only a name that
//! does not exist yet has no stored spelling, and [`Workspace::is_same_path`] allows for that.
//!
//! The disk decides, and not the system: macOS can have volumes that heed case, and Linux mounts ones
//! that do not. A project on a disk that heeds case pays for one look at its `.git`, and nothing per path.

use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use super::machine::Workspace;
use super::query_cache::Spellings;
use crate::policy::Place;
use crate::util::{Platform, paths};

/// How many names of one folder are read. Beyond them the system is asked for a name's spelling, which
/// is quicker than a long listing, but which Linux cannot tell.
const MAX_LISTED_NAMES: usize = if cfg!(target_os = "linux") {
    100_000
} else {
    500
};
/// How many of a folder's entries are searched for one with a letter in its name.
const MAX_PROBED_NAMES: usize = 16;

impl Workspace {
    /// Whether the disk takes `path` for the same file in whatever case it is written. It need not exist.
    pub fn ignores_case(&self, path: &Path) -> bool {
        if !self.is_present() {
            // Such are the disks that macOS and Windows come with.
            return self.platform() != Platform::Linux;
        }
        let root = &self.project.root;
        if path.starts_with(root) {
            return *self.project_ignores_case.get_or_init(|| probe_folder(root));
        }
        path.ancestors().find_map(probe).unwrap_or(false)
    }

    /// Whether the disk takes the two for the same file. Neither need exist.
    pub fn is_same_path(&self, path: &Path, other: &Path) -> bool {
        path == other || (paths::equal_but_for_case(path, other) && self.ignores_case(path))
    }

    /// `path` in the form that a policy's globs are matched against.
    pub fn place<'a>(&'a self, path: &'a Path) -> Place<'a> {
        Place {
            absolute: path,
            relative: self.project.relative(path),
            home: self.home(),
            platform: self.platform(),
            ignores_case: self.ignores_case(path),
        }
    }

    /// How the disk spells the last name of `path`, if that differs. Its folder is spelled as stored.
    pub fn stored_name(&self, path: &Path) -> Option<String> {
        let root = &self.project.root;
        let name = path.file_name()?.to_str()?;
        if root.starts_with(path) {
            return None;
        }
        // Outside the project every folder may be on another disk.
        let may_differ = if self.is_present() && !path.starts_with(root) {
            probe(path) == Some(true)
        } else {
            self.ignores_case(path)
        };
        if !may_differ {
            return None;
        }
        let stored = match self.known_folder_like(path) {
            Some(known) => paths::name(known).to_owned(),
            None => self.name_on_disk(path)?,
        };
        (stored != name).then_some(stored)
    }

    /// `inside`, which starts from the folder `top`, as a full path that is spelled as stored.
    pub fn stored_path(&self, top: &Path, inside: &Path) -> PathBuf {
        if !self.ignores_case(top) {
            return top.join(inside);
        }
        let mut path = top.to_owned();
        for name in inside {
            path.push(name);
            if let Some(stored) = self.stored_name(&path) {
                path.set_file_name(stored);
            }
        }
        path
    }

    /// The folder on the way to the project or the home directory that `path` spells differently.
    fn known_folder_like(&self, path: &Path) -> Option<&Path> {
        let to_home = self.home().into_iter().flat_map(Path::ancestors);
        let mut known = self.project.root.ancestors().chain(to_home);
        known.find(|folder| paths::equal_but_for_case(folder, path))
    }

    fn name_on_disk(&self, path: &Path) -> Option<String> {
        if !self.is_present() {
            return None;
        }
        let dir = path.parent()?;
        let names = self.queries.spellings(dir, || list(dir));
        let listed = names.get(&paths::name(path).to_lowercase());
        listed.cloned().or_else(|| name_from_system(path))
    }
}

fn list(dir: &Path) -> Spellings {
    let mut names = Spellings::new();
    for entry in files::entries(dir).take(MAX_LISTED_NAMES) {
        let name = paths::name(&entry);
        names.insert(name.to_lowercase(), name.to_owned());
    }
    names
}

/// The system also knows the long name for one of Windows' short ones, such as `PROGRA~1`.
fn name_from_system(path: &Path) -> Option<String> {
    if fs::symlink_metadata(path).ok()?.is_symlink() {
        return None;
    }
    let real = dunce::canonicalize(path).ok()?;
    let (written, stored) = (paths::name(path), paths::name(&real));
    let is_same_name = written.contains('~') || written.to_lowercase() == stored.to_lowercase();
    is_same_name.then(|| stored.to_owned())
}

/// Whether the names in `dir` ignore case.
fn probe_folder(dir: &Path) -> bool {
    if let Some(ignores_case) = probe(&dir.join(".git")) {
        return ignores_case;
    }
    let mut entries = files::entries(dir).take(MAX_PROBED_NAMES);
    let by_entry = entries.find_map(|entry| probe(&entry));
    by_entry.or_else(|| probe(dir)).unwrap_or(false)
}

/// Whether the file at `path` is also found under its name in the other case. `None` if there is no
/// such file, or if its name has no other case.
fn probe(path: &Path) -> Option<bool> {
    let name = paths::name(path);
    let other_name = [name.to_ascii_uppercase(), name.to_ascii_lowercase()]
        .into_iter()
        .find(|other| other != name)?;
    let other = path.with_file_name(other_name);
    fs::symlink_metadata(path).ok()?;
    Some(fs::symlink_metadata(&other).is_ok() && !are_two_files(path, &other))
}

/// On a disk that heeds case, `readme` may have a `README` beside it. Where their inodes differ the
/// folder must be listed to tell, since some drivers make up an inode for each spelling.
fn are_two_files(path: &Path, other: &Path) -> bool {
    let inode = |path| fs::symlink_metadata(path).ok().map(|it| files::inode(&it));
    if inode(path) == inode(other) {
        return false;
    }
    let entries = files::entries(path.parent().unwrap_or(path)).take(MAX_LISTED_NAMES);
    let namesakes = entries.filter(|entry| entry == path || entry == other);
    namesakes.count() == 2
}
