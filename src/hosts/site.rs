//! Finds and reads a host's files on this machine.
//!
//! A [`Wiring`] names files as `.claude/settings.json` or `~/.claude/settings.json`. A [`Site`] knows
//! the project and the home directory, and so turns those names into paths. A file that is missing
//! or unreadable counts as empty here.

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::Value;

use super::settings;
use super::wiring::{Relocation, Wiring, is_per_user};
use crate::util::{paths, text};

/// The files in which a project would name a host that is a Python library.
const PYTHON_MANIFESTS: &[&str] = &["pyproject.toml", "requirements.txt", "setup.py"];

/// A top folder that many tools share, so that it is no sign of any one host.
const SHARED_FOLDER: &str = ".github/";

/// A project, and the home directory of the user who works in it.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    pub project: &'a Path,
    pub home: Option<&'a Path>,
}

impl Site<'_> {
    /// The path of one of a host's files. It is `None` if that needs a home and there is none.
    pub fn locate(&self, wiring: &Wiring, file: &str) -> Option<PathBuf> {
        let Some(in_home) = file.strip_prefix("~/") else {
            return Some(self.project.join(file));
        };
        for relocation in wiring.relocations {
            if let Some(moved) = relocate(relocation, file) {
                return Some(moved);
            }
        }
        Some(self.home?.join(in_home))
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

    /// The folder that the host's settings name at the JSON `pointer`, relative to the project.
    ///
    /// The first file that has the setting decides. A repository may have written it, so the result
    /// is `None` unless the folder lies below the project's root.
    pub fn chosen_folder(&self, wiring: &Wiring, pointer: &str) -> Option<PathBuf> {
        let chosen = wiring
            .files()
            .find_map(|file| self.setting(wiring, file, pointer))?;
        let folder = paths::normalize(&self.project.join(chosen));
        if folder == self.project {
            return None;
        }
        folder.strip_prefix(self.project).ok().map(Path::to_owned)
    }

    /// The string at the JSON `pointer` in one settings file.
    pub fn setting(&self, wiring: &Wiring, file: &str, pointer: &str) -> Option<String> {
        let settings = self.parse(wiring, file);
        settings.pointer(pointer)?.as_str().map(str::to_owned)
    }

    /// The strings in the list at the JSON `pointer`, in all of the host's settings files.
    pub fn all_listed(&self, wiring: &Wiring, pointer: &str) -> Vec<String> {
        let mut listed = Vec::new();
        for file in wiring.files() {
            if let Some(list) = self.parse(wiring, file).pointer(pointer) {
                listed.extend(strings(list));
            }
        }
        listed
    }

    /// The contents of a JSON or YAML file, or null.
    pub fn parse(&self, wiring: &Wiring, file: &str) -> Value {
        settings::parse(&self.read(wiring, file))
    }

    /// The text of a file.
    pub fn read(&self, wiring: &Wiring, file: &str) -> String {
        // Opening anything but a regular file could wait for ever.
        let Some(path) = self.locate(wiring, file).filter(|path| path.is_file()) else {
            return String::new();
        };
        text::decode(&fs::read(path).unwrap_or_default()).into_owned()
    }

    /// Whether a settings file holds any of our entries.
    pub fn has_entries(&self, wiring: &Wiring, file: &str) -> bool {
        !settings::entries(&self.read(wiring, file)).is_empty()
    }

    /// Whether `path` is the file that `install --user` writes.
    pub fn is_user_file(&self, wiring: &Wiring, path: &Path) -> bool {
        let user_file = wiring.user_file.and_then(|file| self.locate(wiring, file));
        user_file.is_some_and(|file| file == path)
    }

    /// The obstacle, if `disableAllHooks` is true in the first of `files` that sets it.
    pub fn all_hooks_disabled(
        &self,
        wiring: &Wiring,
        files: impl Iterator<Item = &'static str>,
    ) -> Option<String> {
        for file in files {
            if let Some(is_disabled) = self.parse(wiring, file)[settings::DISABLE_ALL].as_bool() {
                return is_disabled
                    .then(|| format!("disableAllHooks is true in {file}; remove it"));
            }
        }
        None
    }

    /// Whether the host has left a folder here or at home, is installed, or is a dependency.
    pub fn uses(&self, wiring: &Wiring) -> bool {
        wiring.files().any(|file| self.has_folder_for(wiring, file))
            || wiring.program.and_then(find_on_path).is_some()
            || self.depends_on_package(wiring)
    }

    /// Whether the host's folder for `file` exists: its parent at home, its top folder in a project.
    fn has_folder_for(&self, wiring: &Wiring, file: &str) -> bool {
        let folder = if is_per_user(file) || file.starts_with(SHARED_FOLDER) {
            file.rsplit_once('/')
        } else {
            file.split_once('/')
        };
        let folder = folder.map_or(file, |(folder, _)| folder);
        self.locate(wiring, &format!("{folder}/"))
            .is_some_and(|path| path.is_dir())
    }

    fn depends_on_package(&self, wiring: &Wiring) -> bool {
        let Some(package) = wiring.package else {
            return false;
        };
        PYTHON_MANIFESTS
            .iter()
            .any(|manifest| self.read(wiring, manifest).contains(package))
    }
}

/// The strings in a list of settings. There are none if it is something else.
pub fn strings(list: &Value) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    items.filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Where `file` is, if it lies in the relocation's folder and the variable is set.
fn relocate(relocation: &Relocation, file: &str) -> Option<PathBuf> {
    let rest = Path::new(file).strip_prefix(relocation.folder).ok()?;
    let folder = env::var_os(relocation.variable).filter(|folder| !folder.is_empty())?;
    // Joining an empty rest would add a slash, and the variable may name a file.
    Some(Path::new(&folder).iter().chain(rest).collect())
}

/// The first file of this name in a folder on `PATH`.
pub fn find_on_path(program: &str) -> Option<PathBuf> {
    let name = format!("{program}{}", env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_file())
}
