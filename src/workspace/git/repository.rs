//! The handle on one git work tree, to which the other files of this folder add questions.

use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use crate::workspace::machine::Workspace;
use crate::workspace::{files, refs};

/// A work tree that git can be asked about. Making one starts no process.
///
/// If git cannot answer, a question gives `None` or an empty list, and the user is told. Code that
/// relies on an empty list must therefore look at [`Repository::has_failed`].
#[derive(Clone)]
pub struct Repository<'w> {
    /// The top folder of the work tree.
    pub top: PathBuf,
    /// The index to ask about in place of the usual one. Git gives its hooks one for `git commit -a`.
    pub index_file: Option<PathBuf>,
    pub(super) workspace: &'w Workspace,
    pub(super) failed: Cell<bool>,
}

impl Workspace {
    /// The repository whose work tree holds `path`.
    pub fn repository(&self, path: &Path) -> Option<Repository<'_>> {
        if !self.is_present() {
            return None;
        }
        let top = refs::work_tree(path)?;
        Some(Repository::new(top.to_owned(), self))
    }
}

impl<'w> Repository<'w> {
    /// The repository at `top`, which is already known to be the top of a work tree.
    pub fn new(top: PathBuf, workspace: &'w Workspace) -> Repository<'w> {
        Repository {
            top,
            index_file: None,
            workspace,
            failed: Cell::new(false),
        }
    }

    /// Whether any question so far found git broken, so that an empty answer proves nothing.
    pub fn has_failed(&self) -> bool {
        self.failed.get()
    }

    /// The value of a key in git's configuration, whichever file sets it.
    pub fn setting(&self, key: &str) -> Option<String> {
        self.ask_for_text(&["config", "--get", key])
    }

    /// The file that the index or a commit calls `name`. Where the disk ignores case, git keeps the
    /// spelling that it first saw, so the name is brought to the one that the disk has now.
    pub(super) fn tracked_path(&self, name: &[u8]) -> PathBuf {
        let inside = files::path_from_bytes(name);
        self.workspace.stored_path(&self.top, &inside)
    }

    /// What git calls the file at `path`: its way from the top, with forward slashes on every system.
    pub fn name_of(&self, path: &Path) -> Option<OsString> {
        let names: Vec<&OsStr> = path.strip_prefix(&self.top).ok()?.iter().collect();
        Some(names.join(OsStr::new("/")))
    }

    /// Tells the user of a problem, which continues a sentence that starts with "git".
    pub(super) fn report(&self, problem: &str) {
        let sentence = format!("git {problem}, so unsaved work may have gone unseen");
        self.workspace.report_problem(sentence);
    }
}
