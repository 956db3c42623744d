//! The list of hosts. A new host is added to [`ALL`].

use std::env;
use std::path::{Path, PathBuf};

use super::claude_code::ClaudeCode;
use super::codex::Codex;
use super::copilot::{self, Copilot};
use super::cursor::Cursor;
use super::deepseek::DeepSeek;
use super::gemini::Gemini;
use super::hermes::Hermes;
use super::host::Host;
use super::opencode::OpenCode;
use super::openhands::OpenHands;
use super::plugin;
use super::site::Site;
use super::strands::Strands;

/// The host that is assumed when nothing points to another.
pub const DEFAULT: &dyn Host = &ClaudeCode;

/// The hosts that can be installed. Where two recognise a payload or a tool, the earlier one wins.
pub static ALL: &[&dyn Host] = &[
    DEFAULT, &OpenHands, &Codex, &Gemini, &OpenCode, &Hermes, &DeepSeek, &Strands, &Copilot,
];

/// Programs that run the hooks in the default host's settings, but send payloads of their own.
pub static GUESTS: &[&dyn Host] = &[&Cursor, &Copilot];

/// Finds a host by the name that `--host` takes.
pub fn by_name(name: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.name() == name)
}

/// The exit code by which a hook that has failed lets the call go ahead.
///
/// Copilot denies a call on any code but 0. The payload may be what failed, so it is not consulted.
pub fn failure_exit_code() -> u8 {
    let serves_copilot = env::var_os(copilot::VARIABLE).is_some()
        || env::args_os().any(|word| word == Copilot.name());
    if serves_copilot { 0 } else { 1 }
}

/// Every file of any host that may hold our entries or list our plugin, whether or not it exists.
pub fn settings_files(project: &Path, home: Option<&Path>) -> Vec<PathBuf> {
    let site = Site { project, home };
    let mut paths = Vec::new();
    for host in ALL {
        let wiring = host.wiring();
        paths.extend(wiring.files().filter_map(|file| site.locate(wiring, file)));
    }
    paths.extend(site.locate(DEFAULT.wiring(), plugin::INSTALLED_LIST));
    paths
}
