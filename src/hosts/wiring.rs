//! Where and how a host's hooks are configured.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::settings;
use crate::model::Hook;
use crate::util::{paths, text};

/// A host gives up on a hook after this long.
pub const TIMEOUT_SECONDS: u32 = 30;

/// Paths are relative to the project, or start with `~/`.
pub struct Wiring {
    pub title: &'static str,
    /// The file that `install` writes.
    pub file: &'static str,
    /// Other files in which the host would find our entries. `--shared` writes the first that is in
    /// the project, and `file` if none is.
    pub other_files: &'static [&'static str],
    pub format: Format,
    /// The variables that move the host's folders out of the home directory.
    pub relocations: &'static [Relocation],
    /// The host's executable, if it has one.
    pub program: Option<&'static str>,
    /// The Python package, if the host is a library.
    pub package: Option<&'static str>,
    /// What is left for the user to do after `install`.
    pub last_step: Option<&'static str>,
}

/// When `variable` is set, its value takes the place of `folder`, which starts with `~`.
pub struct Relocation {
    pub variable: &'static str,
    pub folder: &'static str,
}

impl Relocation {
    fn apply(&self, file: &str) -> Option<PathBuf> {
        let rest = Path::new(file).strip_prefix(self.folder).ok()?;
        let folder = env::var_os(self.variable).filter(|folder| !folder.is_empty())?;
        // Joining an empty rest would add a slash, and the variable may name a file.
        Some(Path::new(&folder).iter().chain(rest).collect())
    }
}

pub type Events = &'static [(&'static str, Hook)];

pub enum Format {
    /// JSON laid out as in Claude Code.
    Groups(Groups),
    /// The same, in a file that the host reads only if the YAML list in `loader` holds our `plugin`.
    Bridged {
        groups: Groups,
        loader: &'static str,
        plugin: &'static str,
    },
    /// YAML with a list of commands under each event. No shell runs them.
    Commands(Events),
    /// Source code that we write whole.
    Adapter(&'static str),
}

pub struct Groups {
    pub events: Events,
    /// In the host's own unit.
    pub timeout: u32,
    pub allows_comments: bool,
    /// Events may also stand at the top level, in either case style. A `hooks` key would hide those.
    pub allows_bare_events: bool,
    /// The host takes the shell's "not found" for a denial.
    pub fails_closed: bool,
}

impl Groups {
    pub const fn of(events: Events) -> Groups {
        let timeout = TIMEOUT_SECONDS;
        Groups {
            events,
            timeout,
            allows_comments: false,
            allows_bare_events: false,
            fails_closed: false,
        }
    }
}

impl Wiring {
    pub const fn new(title: &'static str, file: &'static str, format: Format) -> Wiring {
        Wiring {
            title,
            file,
            other_files: &[],
            format,
            relocations: &[],
            program: None,
            package: None,
            last_step: None,
        }
    }

    /// Every file that can hold our entries.
    pub fn files(&self) -> impl Iterator<Item = &'static str> {
        let loader = if let Format::Bridged { loader, .. } = self.format {
            Some(loader)
        } else {
            None
        };
        std::iter::once(self.file)
            .chain(self.other_files.iter().copied())
            .chain(loader)
    }

    pub fn shared_file(&self) -> &'static str {
        self.other_files
            .iter()
            .copied()
            .find(|file| !is_per_user(file))
            .unwrap_or(self.file)
    }

    /// Whether the host has no project file, so that its hooks apply wherever the user runs it.
    pub fn is_per_user(&self) -> bool {
        is_per_user(self.file)
    }
}

pub fn is_per_user(file: &str) -> bool {
    file.starts_with("~/")
}

/// A project, and the home directory of the user who works in it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub project: &'a Path,
    pub home: Option<&'a Path>,
}

impl Site<'_> {
    /// `None` for a file in the home directory when there is none.
    pub fn locate(&self, wiring: &Wiring, file: &str) -> Option<PathBuf> {
        let Some(in_home) = file.strip_prefix("~/") else {
            return Some(self.project.join(file));
        };
        let moved = wiring.relocations.iter().find_map(|it| it.apply(file));
        moved.or_else(|| Some(self.home?.join(in_home)))
    }

    /// Locates those of `folders` that are in the home directory, and leaves the others relative.
    pub fn folders(&self, wiring: &Wiring, folders: &[&str]) -> Vec<PathBuf> {
        let mut located = Vec::new();
        for folder in folders {
            if is_per_user(folder) {
                located.extend(self.locate(wiring, folder));
            } else {
                located.push(PathBuf::from(folder));
            }
        }
        located
    }

    /// The folder that the first of the host's settings files to have the JSON `pointer` names there.
    /// It is relative to the project, and `None` unless it lies below the project's root.
    pub fn chosen_folder(&self, wiring: &Wiring, pointer: &str) -> Option<PathBuf> {
        let chosen = wiring
            .files()
            .find_map(|file| self.setting(wiring, file, pointer))?;
        let folder = paths::normalize(&self.project.join(chosen));
        let inside = folder.strip_prefix(self.project).ok()?;
        (folder != self.project).then(|| inside.to_owned())
    }

    /// The text at the JSON `pointer` in one settings file.
    pub fn setting(&self, wiring: &Wiring, file: &str, pointer: &str) -> Option<String> {
        let settings = settings::parse(&self.read(wiring, file));
        settings.pointer(pointer)?.as_str().map(str::to_owned)
    }

    /// Empty if the file cannot be read.
    pub fn read(&self, wiring: &Wiring, file: &str) -> String {
        let path = self.locate(wiring, file).filter(|path| path.is_file());
        let bytes = path
            .and_then(|path| fs::read(path).ok())
            .unwrap_or_default();
        text::decode(&bytes).into_owned()
    }

    /// Whether the host is installed, or has left its folder here or at home.
    pub fn uses(&self, wiring: &Wiring) -> bool {
        const MANIFESTS: [&str; 3] = ["pyproject.toml", "requirements.txt", "setup.py"];
        let folder_exists = |file: &str| {
            let top = if is_per_user(file) {
                Path::new(file).parent()
            } else {
                Path::new(file).iter().next().map(Path::new)
            };
            top.and_then(|top| self.locate(wiring, &format!("{}/", top.display())))
                .is_some_and(|top| top.is_dir())
        };
        let depends_on = |package| {
            MANIFESTS
                .iter()
                .any(|file| self.read(wiring, file).contains(package))
        };
        wiring.files().any(folder_exists)
            || wiring.program.and_then(on_path).is_some()
            || wiring.package.is_some_and(depends_on)
    }
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}
