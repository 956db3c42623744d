//! The user's own folders, from the environment alone. Without `HOME`, `dirs` would ask the user
//! database, and that can crash a statically linked program.

use std::path::PathBuf;

fn is_named_by(variable: &str) -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|dir| PathBuf::from(dir).is_absolute());
    cfg!(windows) || is_set("HOME") || cfg!(target_os = "linux") && is_set(variable)
}

pub fn home() -> Option<PathBuf> {
    is_named_by("HOME").then(dirs::home_dir)?
}

pub fn policy_file() -> Option<PathBuf> {
    Some(
        is_named_by("XDG_CONFIG_HOME")
            .then(dirs::config_dir)??
            .join("toolrail/config.toml"),
    )
}

pub fn state_dir() -> Option<PathBuf> {
    Some(
        is_named_by("XDG_STATE_HOME")
            .then(|| dirs::state_dir().or_else(dirs::data_local_dir))??
            .join("toolrail"),
    )
}
