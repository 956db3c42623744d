//! Settings that switch our hooks off while their entries stay as they are.
//!
//! The `self-protection` rule compares these before and after an edit of a settings file.

use serde_json::Value;

use super::syntax;

/// The switch for all hooks in Claude Code and Copilot.
pub const DISABLE_ALL: &str = "disableAllHooks";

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

    // The host passes these variables on to its hooks.
    for (name, value) in document["env"].as_object().into_iter().flatten() {
        if name.starts_with(VARIABLE_PREFIX) {
            switches.push(format!("{name}={value}"));
        }
    }
    switches
}

/// Whether a command or a patch may set such a switch.
///
/// The file that it would leave is not known, so this goes by the words in it.
pub fn may_switch_off(command: &str) -> bool {
    let mut after_each_mention = command.split(DISABLE_ALL).skip(1);
    command.contains(VARIABLE_PREFIX) || !after_each_mention.all(assigns_false)
}

fn assigns_false(after_key: &str) -> bool {
    after_key
        .trim_start_matches(ASSIGNMENT_PUNCTUATION)
        .starts_with("false")
}
