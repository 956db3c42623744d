//! Where a project's state lives.
//!
//! That is usually the user's state directory. A folder inside the project is used only once
//! [`adoption`] has found that it did not come with the repository. A project that has been renamed
//! finds its folder again by its [`identity`].

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::adoption::{self, Adopted};
use super::file_names::DATABASE_FILE;
use super::identity;
use crate::util::{hash, paths, text};
use crate::workspace::{files, trust, user};

const PROJECT_FOLDER: &str = ".toolrail";
/// Stands in for the folder when no usable one is left. Nothing can be read or made below it.
const NOWHERE: &str = if cfg!(windows) {
    r"\\.\NUL\toolrail"
} else {
    "/dev/null/toolrail"
};

/// The folder that holds one project's state.
#[derive(Clone, Debug)]
pub struct Location {
    /// The folder of `state.db` and the snapshots.
    pub dir: PathBuf,
    /// Why a folder inside the project was passed over, for the user.
    pub refusal: Option<String>,
    project: PathBuf,
    /// `Some` if `dir` lies in the project.
    adopted: Option<Adopted>,
    /// Whether to go to the project's folder if `dir` cannot be written at all, as in a sandbox with
    /// a read-only home.
    may_fall_back: bool,
}

impl Location {
    /// Finds the folder for a project, without making or changing anything.
    pub fn of(project: &Path) -> Location {
        let name = format!(
            "{}-{:016x}",
            text::excerpt(paths::name(project), 40),
            hash::stable(project.as_os_str().as_encoded_bytes())
        );
        let users = user::state_dir().map(|dir| dir.join(&name));
        let has_users = users.is_some();
        let mut location = Location {
            dir: users.unwrap_or_else(|| NOWHERE.into()),
            refusal: None,
            project: project.to_owned(),
            adopted: None,
            may_fall_back: false,
        };
        let in_project = project.join(PROJECT_FOLDER);
        if let Some(chosen) = std::env::var_os("TOOLRAIL_STATE_DIR").filter(|it| !it.is_empty()) {
            location.move_to_chosen(&project.join(chosen), &name);
        } else if !has_users || fs::symlink_metadata(in_project.join(DATABASE_FILE)).is_ok() {
            // Once a sandboxed hook has used the project's folder, commands outside the sandbox must too.
            location.adopt(in_project);
        } else {
            location.may_fall_back = true;
        }
        location
    }

    fn move_to_chosen(&mut self, chosen: &Path, name: &str) {
        if let Err(link) = trust::check_links(&self.project, chosen) {
            self.refusal = Some(format!("TOOLRAIL_STATE_DIR is not used: {link}"));
            return;
        }
        let real = dunce::canonicalize(chosen).unwrap_or_else(|_| paths::normalize(chosen));
        if trust::is_exposed(&self.project, &real) {
            self.adopt(real.join(name));
        } else {
            self.dir = chosen.join(name);
        }
    }

    /// Moves to a folder inside the project, or notes why not. Returns whether it moved.
    fn adopt(&mut self, dir: PathBuf) -> bool {
        match adoption::examine(&self.project, &dir) {
            Ok(adopted) => {
                self.dir = dir;
                self.adopted = Some(adopted);
                true
            }
            Err(reason) => {
                let name = dir.strip_prefix(&self.project).unwrap_or(&dir).display();
                self.refusal = Some(format!(
                    "{name} is not used for state, because {reason}; remove it from the project"
                ));
                false
            }
        }
    }

    /// The database.
    pub fn file(&self) -> PathBuf {
        self.dir.join(DATABASE_FILE)
    }

    /// The same folder, with no fallback. New state in the project would hide the state that is here.
    pub(super) fn without_fallback(&self) -> Location {
        Location {
            may_fall_back: false,
            ..self.clone()
        }
    }

    /// Notes which folder the project is. A failure only means that the state cannot follow a rename.
    pub fn record_identity(&self) {
        identity::record(&self.dir, &self.project).ok();
    }

    /// For a project without state: takes over the folder that it had under an earlier name, if any.
    pub(super) fn take_over_after_rename(&self) {
        let parent = self.dir.parent().filter(|parent| *parent != self.project);
        let Some(former) = parent.and_then(|it| identity::find_left_behind(it, &self.project))
        else {
            return;
        };
        if self.adopted.is_some() && adoption::examine(&self.project, &former).is_err() {
            return;
        }
        // Of several hooks that try this at once, one succeeds, and the others find the folder in place.
        if fs::rename(former, &self.dir).is_ok() {
            self.record_identity();
        }
    }

    /// Makes sure that the file exists and can be written, moving to the fallback if need be.
    pub(super) fn prepare(&mut self) -> io::Result<()> {
        let Err(error) = self.create() else {
            return Ok(());
        };
        let is_unusable =
            error.kind() == io::ErrorKind::ReadOnlyFilesystem || !self.file().exists();
        if self.may_fall_back && is_unusable && error.kind() != io::ErrorKind::StorageFull {
            self.may_fall_back = false;
            if self.adopt(self.project.join(PROJECT_FOLDER)) {
                return self.prepare();
            }
        }
        Err(match &self.refusal {
            Some(refusal) if self.dir == Path::new(NOWHERE) => io::Error::other(refusal.clone()),
            Some(refusal) => {
                io::Error::other(format!("{}: {error}; {refusal}", self.dir.display()))
            }
            None => io::Error::other(format!("{}: {error}", self.dir.display())),
        })
    }

    fn create(&mut self) -> io::Result<()> {
        match files::open_private(&self.file()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.take_over_after_rename();
                if self.adopted.is_some() {
                    // A project that has been deleted is not brought back for the sake of its state.
                    fs::metadata(&self.project)?;
                    files::create_ignored_dir(&self.dir)?;
                } else {
                    files::create_private_dir(&self.dir)?;
                }
                files::open_private(&self.file())?;
            }
            opened => drop(opened?),
        }
        if self.adopted == Some(Adopted::Unsealed) {
            adoption::seal(&self.dir);
            self.adopted = Some(Adopted::Sealed);
        }
        Ok(())
    }
}
