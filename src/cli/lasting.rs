//! Finds a path to this executable that will still be there when a hook needs it.
//!
//! `npx` and `uvx` run toolrail from a cache, and a version manager keeps it in a folder that goes
//! with the next upgrade. A hook that named such a path would one day stop running, so in those
//! cases hooks name a copy. [`Program::find`] decides, and [`Program::put_in_place`] copies.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};

use crate::workspace::user;

/// Folders whose contents are thrown away sooner or later, by a program or by the user.
const PASSING_FOLDERS: &[&str] = &[".cache", "Caches", "_npx", "dlx", "Downloads"];

/// The system's folders for temporary files, besides the one that `TMPDIR` names.
const TEMPORARY_FOLDERS: &[&str] = &["/tmp", "/var/tmp"];

/// `uv tool` and pipx leave one of these in an environment that they keep, and upgrade in place.
const TOOL_RECEIPTS: &[&str] = &["uv-receipt.toml", "pipx_metadata.json"];

/// How long an executable can be expected to stay where it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stay {
    /// Until the user removes it. An upgrade replaces it in place.
    Lasting,
    /// It belongs to a project's dependencies, or to one version of Node.js or Python.
    Movable,
    /// It was fetched to be run once.
    Passing,
}

/// This executable, and the path by which hooks should run it.
pub struct Program {
    running: PathBuf,
    pub path: PathBuf,
}

impl Program {
    pub fn find() -> Result<Program> {
        let running = env::current_exe().context("cannot tell where toolrail is; use --shared")?;
        let path = match stay_of(&running) {
            Stay::Lasting => Some(running.clone()),
            // The user has a `toolrail` command, which a copy on the PATH could hide after an upgrade.
            Stay::Movable => private_copy(),
            // The user has no such command yet, and needs one. A link is another installer's.
            Stay::Passing => command_copy()
                .filter(|copy| !copy.is_symlink())
                .or_else(private_copy),
        };
        let path = path.with_context(|| {
            let running = running.display();
            format!("{running} will not last, and there is nowhere to copy it; set HOME")
        })?;
        Ok(Program { running, path })
    }

    /// Whether [`Program::path`] holds something other than this executable, or nothing.
    pub fn needs_copying(&self) -> bool {
        self.path != self.running && !have_same_content(&self.running, &self.path)
    }

    /// The folder that holds the user's `toolrail` command, if that is the copy.
    pub fn command_folder(&self) -> Option<&Path> {
        if command_copy()? != self.path {
            return None;
        }
        self.path.parent()
    }

    /// Copies the executable to [`Program::path`], unless it is there already.
    pub fn put_in_place(&self) -> Result<()> {
        if !self.needs_copying() {
            return Ok(());
        }
        copy_atomically(&self.running, &self.path)
            .with_context(|| format!("cannot copy toolrail to {}", self.path.display()))
    }
}

/// The places to which toolrail may have copied itself.
pub fn copies() -> impl Iterator<Item = PathBuf> {
    [command_copy(), private_copy()].into_iter().flatten()
}

/// The same place that `install.sh` uses.
fn command_copy() -> Option<PathBuf> {
    Some(in_user_folder("XDG_BIN_HOME", ".local/bin")?.join(file_name()))
}

fn private_copy() -> Option<PathBuf> {
    let data = in_user_folder("XDG_DATA_HOME", ".local/share")?;
    Some(data.join("toolrail/bin").join(file_name()))
}

fn file_name() -> String {
    format!("toolrail{}", env::consts::EXE_SUFFIX)
}

fn in_user_folder(variable: &str, below_home: &str) -> Option<PathBuf> {
    named_folder(variable).or_else(|| Some(user::home()?.join(below_home)))
}

fn named_folder(variable: &str) -> Option<PathBuf> {
    Some(PathBuf::from(env::var_os(variable)?)).filter(|folder| folder.is_absolute())
}

pub fn stay_of(executable: &Path) -> Stay {
    let home = real(&user::home().unwrap_or_default());
    let executable = real(executable);
    // No place lasts longer than the home directory, so the folders around that do not count.
    let shared = executable.iter().zip(&home).take_while(|(a, b)| a == b);
    let folders: Vec<&str> = executable
        .iter()
        .skip(shared.count())
        .filter_map(OsStr::to_str)
        .collect();

    let is_in_scratch = scratch_folders()
        .any(|folder| executable.starts_with(&folder) && !home.starts_with(&folder));
    if is_in_scratch || folders.iter().copied().any(is_passing_folder) {
        return Stay::Passing;
    }
    if folders.iter().copied().any(is_version)
        || is_node_dependency(&folders)
        || is_python_dependency(&executable)
    {
        return Stay::Movable;
    }
    Stay::Lasting
}

fn real(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

fn scratch_folders() -> impl Iterator<Item = PathBuf> {
    let system = TEMPORARY_FOLDERS.iter().map(PathBuf::from);
    let chosen = [env::temp_dir()].into_iter();
    let folders = system.chain(chosen).chain(named_folder("XDG_CACHE_HOME"));
    folders.map(|folder| real(&folder))
}

fn is_passing_folder(name: &str) -> bool {
    // Wherever uv's cache is, it keeps environments in a folder such as `archive-v0`.
    PASSING_FOLDERS.contains(&name) || name.starts_with("archive-v")
}

/// Whether a folder has a name such as `v22.3.0` or `3.12`.
fn is_version(name: &str) -> bool {
    let mut numbers = name.trim_start_matches('v').split('.');
    name.contains('.') && numbers.all(|number| number.parse::<u32>().is_ok())
}

/// Only `npm install --global` keeps a package in `lib/node_modules`, or on Windows below `Roaming`.
fn is_node_dependency(folders: &[&str]) -> bool {
    let Some(first) = folders.iter().position(|name| *name == "node_modules") else {
        return false;
    };
    !matches!(folders[..first], [.., "lib"] | [.., "Roaming", _])
}

fn is_python_dependency(executable: &Path) -> bool {
    let Some(environment) = executable.ancestors().nth(2) else {
        return false;
    };
    let holds = |name: &str| environment.join(name).exists();
    holds("pyvenv.cfg") && !TOOL_RECEIPTS.iter().copied().any(holds)
}

fn have_same_content(a: &Path, b: &Path) -> bool {
    matches!((fs::read(a), fs::read(b)), (Ok(a), Ok(b)) if a == b)
}

/// Hooks may be running the file that is replaced, so the copy is renamed into place.
fn copy_atomically(from: &Path, to: &Path) -> Result<()> {
    let folder = to.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::with_prefix_in(".toolrail-", folder)?.into_temp_path();
    fs::copy(from, &draft)?;
    Ok(draft.persist(to)?)
}
