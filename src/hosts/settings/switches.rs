//! Settings that switch our hooks off while their entries stay as they are.
//!
//! The `self-protection` rule compares these before and after an edit of a settings file.

use serde_json::Value;

use super::syntax;

/// The switch for all hooks in Claude Code and Copilot.
pub const DISABLE_ALL: &str = "disableAllHooks";

/// Claude Code's table of plugins, with `true` or `false` for each id.
pub const ENABLED_PLUGINS: &str = "enabledPlugins";

/// A plugin's id is its name and that of its marketplace.
const PLUGIN_ID_START: &str = "toolrail@";

/// Every variable that changes how toolrail behaves starts with this.
const VARIABLE_PREFIX: &str = "TOOLRAIL_";

/// What may stand between a key and its value in JSON, jq, Python or a quoted command.
const ASSIGNMENT_PUNCTUATION: [char; 7] = ['"', '\'', '\\', ']', ':', '=', ' '];

/// Describes each setting in the text of a settings file that could switch us off.
pub fn off_switches(text: &str) -> Vec<String> {
    let document = syntax::parse(text);
    let mut switches = Vec::new();
    if !matches!(document[DISABLE_ALL], Value::Null | Value::Bool(false)) {
        switches.push(DISABLE_ALL.to_owned());
    }

    // Gemini CLI has a switch for all hooks, and a list of single hooks that are off.
    let hooks_config = &document["hooksConfig"];
    if hooks_config["enabled"] == false {
        switches.push("hooksConfig.enabled".to_owned());
    }
    for disabled in hooks_config["disabled"].as_array().into_iter().flatten() {
        let disabled = disabled.to_string();
        if disabled.contains("toolrail") {
            switches.push(disabled);
        }
    }

    for (id, value) in our_plugins(&document[ENABLED_PLUGINS]) {
        if *value != true {
            switches.push(id.to_owned());
        }
    }

    // The host passes these variables on to its hooks.
    for (name, value) in document["env"].as_object().into_iter().flatten() {
        if name.starts_with(VARIABLE_PREFIX) {
            switches.push(format!("{name}={value}"));
        }
    }
    switches
}

/// The rows that are about our plugin, in a table whose keys are plugins' ids.
pub fn our_plugins(table: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let rows = table.as_object().into_iter().flatten();
    rows.filter(|(id, _)| id.starts_with(PLUGIN_ID_START))
        .map(|(id, value)| (id.as_str(), value))
}

/// Describes each row that keeps our plugin running, in a settings file or the list of installed plugins.
pub fn plugin_records(text: &str) -> Vec<String> {
    if !text.contains(PLUGIN_ID_START) {
        return Vec::new();
    }
    let document = syntax::parse(text);
    our_plugins(&document[ENABLED_PLUGINS])
        .chain(our_plugins(&document["plugins"]))
        .filter(|(_, value)| **value != false)
        .map(|(id, value)| format!("{id} {value}"))
        .collect()
}

/// Whether a command or a patch may set such a switch.
///
/// The file that it would leave is not known, so this goes by the words in it.
pub fn may_switch_off(command: &str) -> bool {
    let mut after_each_mention = command.split(DISABLE_ALL).skip(1);
    let may_disable_plugin =
        command.contains(PLUGIN_ID_START) && command.to_lowercase().contains("false");
    command.contains(VARIABLE_PREFIX)
        || may_disable_plugin
        || !after_each_mention.all(assigns_false)
}

fn assigns_false(after_key: &str) -> bool {
    after_key
        .trim_start_matches(ASSIGNMENT_PUNCTUATION)
        .starts_with("false")
}
