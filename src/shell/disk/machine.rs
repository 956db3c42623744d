//! All that the interpreter may ask of the real machine.
//!
//! `workspace/` implements [`Disk`], and tests implement it with a few imaginary files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::model::limits::Work;
use crate::model::{FileKind, Target};
use crate::util::Platform;

/// A read-only view of the machine. All paths are absolute.
pub trait Disk {
    /// The system by whose rules a path is read.
    fn platform(&self) -> Platform {
        Platform::Linux
    }

    /// Whether `path` is the same file in whatever case it is written. It need not exist.
    fn ignores_case(&self, _path: &Path) -> bool {
        false
    }

    /// How the disk spells the last name of `path`, if that differs from how it is written.
    fn stored_name(&self, _path: &Path) -> Option<String> {
        None
    }

    /// The user's home directory.
    fn home(&self) -> Option<&Path>;

    /// `TMPDIR`, or on Windows `TEMP`, if it is set.
    fn temp_dir(&self) -> Option<&Path>;

    /// A variable of the environment that the hook shares with the agent, unless it is empty.
    fn variable(&self, name: &str) -> Option<String>;

    /// False in a replay of another machine's session, where nothing is known to exist or not to exist.
    fn is_present(&self) -> bool;

    /// What is at `path`. A link is not followed.
    fn kind(&self, path: &Path) -> Option<FileKind>;

    /// Where `path` points, if it is a symbolic link.
    fn link_target(&self, path: &Path) -> Option<PathBuf>;

    /// The names in `dir`, in any order.
    fn list(&self, dir: &Path) -> Vec<String>;

    /// The size in bytes, if `path` is a regular file.
    fn size(&self, path: &Path) -> Option<u64>;

    /// How long ago the file was last written.
    fn age(&self, _path: &Path) -> Option<Duration> {
        None
    }

    /// The text of a script, a Makefile or the like. `None` unless it is a regular file of modest size that
    /// a message may quote from. `path` is given as it was named, with its links.
    fn script(&self, path: &Path) -> Option<String>;

    /// The value in the last line `key=value` of a file. That may hold secrets, so no message may quote it.
    fn setting_in(&self, file: &Path, key: &str) -> Option<String>;

    /// Whether `path` is in a folder for temporary files.
    fn is_temporary(&self, path: &Path) -> bool;

    /// Draws on the call's budget for work. Returns false if the work is to be left undone.
    fn spend(&self, work: Work) -> bool;

    /// The paths that `target` stands for. This carries out a search, or opens a list of names.
    fn members(&self, target: &Target) -> Vec<PathBuf>;

    /// The top of the git work tree that holds `dir`.
    fn work_tree(&self, dir: &Path) -> Option<PathBuf>;

    /// The address of a remote of the repository that holds `dir`.
    fn remote_url(&self, dir: &Path, remote: &str) -> Option<String>;

    /// The value of a key in that repository's configuration, or in the user's. This starts git.
    fn git_setting(&self, dir: &Path, key: &str) -> Option<String>;

    /// That repository's submodules, as far as they are checked out. This may start git.
    fn submodules(&self, dir: &Path) -> Vec<PathBuf>;

    /// The tops of the work trees that are linked to that repository.
    fn linked_work_trees(&self, dir: &Path) -> Vec<PathBuf>;

    /// That repository's local branches, apart from the current one.
    fn other_branches(&self, dir: &Path) -> Vec<String>;
}
