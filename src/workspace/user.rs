//! The user's own folders, found from the environment alone.
//!
//! Without `HOME`, the `dirs` crate would ask the system's user database, and that can crash a
//! statically linked program. So it is called only when it will find its answer in a variable.

use std::env;
use std::path::{Path, PathBuf};

/// The home directory.
pub fn home() -> Option<PathBuf> {
    if !can_find_dir("HOME") {
        return None;
    }
    dirs::home_dir()
}

/// The folder for temporary files, if the environment names one.
pub fn temp_dir() -> Option<PathBuf> {
    let variable = if cfg!(windows) { "TEMP" } else { "TMPDIR" };
    let dir = PathBuf::from(env::var_os(variable)?);
    dir.is_absolute().then_some(dir)
}

/// Where the user's own policy belongs. The file need not exist.
pub fn policy_file() -> Option<PathBuf> {
    if !can_find_dir("XDG_CONFIG_HOME") {
        return None;
    }
    Some(dirs::config_dir()?.join("toolrail/config.toml"))
}

/// Where our state belongs. The folder need not exist.
pub fn state_dir() -> Option<PathBuf> {
    if !can_find_dir("XDG_STATE_HOME") {
        return None;
    }
    let base = dirs::state_dir().or_else(dirs::data_local_dir)?;
    Some(base.join("toolrail"))
}

/// Whether `dirs` can safely be asked for the folder that `linux_variable` names on Linux.
fn can_find_dir(linux_variable: &str) -> bool {
    if cfg!(windows) || names_dir("HOME") {
        return true;
    }
    cfg!(target_os = "linux") && names_dir(linux_variable)
}

fn names_dir(variable: &str) -> bool {
    env::var_os(variable).is_some_and(|dir| Path::new(&dir).is_absolute())
}
