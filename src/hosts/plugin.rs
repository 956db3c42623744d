//! toolrail as a plugin of Claude Code.
//!
//! The plugin is the repository's `plugin/` folder, which Claude Code installs by itself. Its hooks
//! are in no settings file. A settings file only says whether it is enabled, under an id such as
//! `toolrail@MARKETPLACE`, and a list in the home directory says where its files are.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::claude_code::ClaudeCode;
use super::host::Host;
use super::settings;
use super::site::Site;

pub(super) const INSTALLED_LIST: &str = "~/.claude/plugins/installed_plugins.json";

/// Where Claude Code keeps its copy of each version that comes from our own marketplace.
const FOLDER: &str = "~/.claude/plugins/cache/toolrail";

/// The variable by which a plugin's hooks name its folder.
pub const ROOT_VARIABLE: &str = "CLAUDE_PLUGIN_ROOT";

/// What the settings say about the plugin.
pub struct Plugin {
    pub id: String,
    pub is_enabled: bool,
    /// The settings file that decides whether it is enabled.
    pub decided_in: &'static str,
    /// Its files, if it is installed for this project.
    pub root: Option<PathBuf>,
}

impl Plugin {
    /// `None` if no settings file mentions it, or if `host` has no such plugin.
    pub fn find(host: &dyn Host, site: &Site) -> Option<Plugin> {
        if host.name() != ClaudeCode.name() {
            return None;
        }
        let mut mentioned: Vec<Plugin> = Vec::new();
        // The files are in order of precedence, so the first that has an id decides.
        for file in host.wiring().files() {
            let document = site.parse(host.wiring(), file);
            for (id, value) in settings::our_plugins(&document[settings::ENABLED_PLUGINS]) {
                if mentioned.iter().all(|earlier| earlier.id != id) {
                    mentioned.push(Plugin {
                        id: id.to_owned(),
                        is_enabled: *value == true,
                        decided_in: file,
                        root: installed_root(id, site),
                    });
                }
            }
        }
        let plugins = mentioned.into_iter();
        plugins.max_by_key(|plugin| (plugin.is_enabled, plugin.root.is_some()))
    }

    pub fn hooks_file(&self) -> Option<PathBuf> {
        Some(self.root.as_ref()?.join("hooks/hooks.json"))
    }
}

/// The list is the user's own, so a repository cannot choose the folder.
fn installed_root(id: &str, site: &Site) -> Option<PathBuf> {
    let list = site.parse(ClaudeCode.wiring(), INSTALLED_LIST);
    let applies_here = |installation: &&Value| {
        let project = installation["projectPath"].as_str();
        project.is_none_or(|project| Path::new(project).starts_with(site.project))
    };
    let installation = list["plugins"][id].as_array()?.iter().find(applies_here)?;
    installation["installPath"].as_str().map(PathBuf::from)
}

/// The folder that holds the installed plugin, whether or not it exists.
pub fn folder(project: &Path, home: Option<&Path>) -> Option<PathBuf> {
    Site { project, home }.locate(ClaudeCode.wiring(), FOLDER)
}
