//! Where a project's state lives.

use std::io;
use std::path::{Path, PathBuf};

use crate::util::{paths, text};
use crate::workspace::{files, user};

pub const FILE_NAME: &str = "state.db";
const PROJECT_FOLDER: &str = ".toolrail";

#[derive(Clone, Debug)]
pub struct Location {
    /// The folder of `state.db` and the snapshots.
    pub dir: PathBuf,
    /// Where to go if `dir` cannot be written at all, as in a sandbox with a read-only home.
    fallback: Option<PathBuf>,
}

impl Location {
    /// Touches nothing.
    pub fn of(project: &Path) -> Location {
        let variable = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let name = format!(
            "{}-{:016x}",
            text::excerpt(paths::name(project), 40),
            text::hash(project.as_os_str().as_encoded_bytes())
        );
        if let Some(chosen) = variable("TOOLRAIL_STATE_DIR") {
            return Location {
                dir: project.join(chosen).join(name),
                fallback: None,
            };
        }
        let in_project = project.join(PROJECT_FOLDER);
        match user::state_dir() {
            // Once a sandboxed hook has used the project's folder, commands outside the sandbox must too.
            Some(users) if !in_project.join(FILE_NAME).exists() => Location {
                dir: users.join(name),
                fallback: Some(in_project),
            },
            _ => Location {
                dir: in_project,
                fallback: None,
            },
        }
    }

    pub fn file(&self) -> PathBuf {
        self.dir.join(FILE_NAME)
    }

    /// Makes sure that the file exists and can be written, moving to the fallback if need be.
    pub(super) fn prepare(&mut self) -> io::Result<()> {
        let Err(error) = self.create() else {
            return Ok(());
        };
        let is_unusable =
            error.kind() == io::ErrorKind::ReadOnlyFilesystem || !self.file().exists();
        match self
            .fallback
            .take()
            .filter(|_| is_unusable && error.kind() != io::ErrorKind::StorageFull)
        {
            Some(fallback) => {
                self.dir = fallback;
                self.create()
            }
            None => Err(error),
        }
    }

    fn create(&self) -> io::Result<()> {
        match files::open_private(&self.file()) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                if self.dir.ends_with(PROJECT_FOLDER) {
                    // A project that has been deleted is not brought back for the sake of its state.
                    self.dir.parent().map(std::fs::metadata).transpose()?;
                    files::create_ignored_dir(&self.dir)?;
                } else {
                    files::create_private_dir(&self.dir)?;
                }
                files::open_private(&self.file()).map(drop)
            }
            opened => opened.map(drop),
        }
    }
}
