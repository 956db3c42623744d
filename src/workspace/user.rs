//! The user's own folders, found from the environment alone.
//!
//! Without `HOME`, the `dirs` crate would ask the system's user database, and that can crash a
//! statically linked program. So it is called only when it will find its answer in a variable.

use std::env;
use std::path::PathBuf;

/// The home directory.
pub fn home() -> Option<PathBuf> {
    find_dir("HOME", "USERPROFILE", dirs::home_dir)
}

/// The folder for temporary files, if the environment names one.
pub fn temp_dir() -> Option<PathBuf> {
    named_dir(if cfg!(windows) { "TEMP" } else { "TMPDIR" })
}

/// Where the user's own policy belongs. The file need not exist.
pub fn policy_file() -> Option<PathBuf> {
    let base = find_dir("XDG_CONFIG_HOME", "APPDATA", dirs::config_dir)?;
    Some(base.join("toolrail").join("config.toml"))
}

/// Where our state belongs. The folder need not exist.
pub fn state_dir() -> Option<PathBuf> {
    let lookup = || dirs::state_dir().or_else(dirs::data_local_dir);
    Some(find_dir("XDG_STATE_HOME", "LOCALAPPDATA", lookup)?.join("toolrail"))
}

/// The folder that `lookup` finds, if it can safely be asked. Each system has a variable for it.
fn find_dir(
    linux_variable: &str,
    windows_variable: &str,
    lookup: fn() -> Option<PathBuf>,
) -> Option<PathBuf> {
    if cfg!(windows) {
        // `dirs` would ask the system and pass over the variable, which the hosts follow.
        return named_dir(windows_variable).or_else(lookup);
    }
    let is_named_on_linux = cfg!(target_os = "linux") && named_dir(linux_variable).is_some();
    if named_dir("HOME").is_none() && !is_named_on_linux {
        return None;
    }
    lookup()
}

fn named_dir(variable: &str) -> Option<PathBuf> {
    let dir = PathBuf::from(env::var_os(variable)?);
    dir.is_absolute().then_some(dir)
}
