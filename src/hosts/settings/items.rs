//! The list items in a settings file that are ours.
//!
//! Every host keeps its hooks in lists, so installing appends items and uninstalling removes them.
//! The JSON and YAML editors share what is here: which items to take out, and what to put in.

use serde_json::Value;

use super::command;

/// The id of our item in a list of plugins.
pub const PLUGIN_ID: &str = "toolrail";

/// An item to append to a list.
pub struct Addition {
    /// The keys that lead from the top of the document to the list.
    pub keys: Vec<String>,
    pub item: Value,
}

/// The command line of a hook. Copilot names the key after the shell that runs it.
pub fn command_of(item: &Value) -> Option<&str> {
    item["command"].as_str().or(item["bash"].as_str())
}

/// Whether an item is one of our hooks, or the plugin that loads them.
pub fn is_entry(item: &Value) -> bool {
    let runs_toolrail = command_of(item).and_then(command::parse).is_some();
    let is_our_plugin = item["id"] == PLUGIN_ID && item["config"]["configPath"].is_string();
    runs_toolrail || is_our_plugin
}

/// Whether an item can be removed whole: it is our entry, or a group that holds only our entries.
pub fn is_ours(item: &Value) -> bool {
    is_entry(item) || is_group_of_entries(item)
}

fn is_group_of_entries(item: &Value) -> bool {
    let Some(members) = item["hooks"].as_array().or(item["insert"].as_array()) else {
        return false;
    };
    !members.is_empty() && members.iter().all(is_entry)
}
