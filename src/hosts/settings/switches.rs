//! Settings that switch our hooks off while their entries stay as they are.

use serde_json::Value;

use super::parse;

/// Claude Code's switch for all hooks.
const DISABLE_ALL: &str = "disableAllHooks";
/// The start of each variable that changes how toolrail behaves.
const OUR_VARIABLES: &str = "TOOLRAIL_";

/// Each such setting in the text of a settings file, with its value.
pub fn off_switches(text: &str) -> Vec<String> {
    let document = parse(text);
    let mut switches = Vec::new();
    if !matches!(document[DISABLE_ALL], Value::Null | Value::Bool(false)) {
        switches.push(DISABLE_ALL.to_owned());
    }
    let gemini = &document["hooksConfig"];
    if gemini["enabled"] == false {
        switches.push("hooksConfig.enabled".to_owned());
    }
    let disabled = gemini["disabled"].as_array().into_iter().flatten();
    switches.extend(
        disabled
            .map(Value::to_string)
            .filter(|it| it.contains("toolrail")),
    );
    for (name, value) in document["env"].as_object().into_iter().flatten() {
        if name.starts_with(OUR_VARIABLES) {
            switches.push(format!("{name}={value}"));
        }
    }
    switches
}

/// Whether a command or a patch may set one. Its result is not known, so there is no file to parse.
pub fn may_switch_off(command: &str) -> bool {
    let mut values = command.split(DISABLE_ALL).skip(1);
    command.contains(OUR_VARIABLES)
        || values.any(|rest| {
            !rest
                .trim_start_matches(['"', '\'', '\\', ']', ':', '=', ' '])
                .starts_with("false")
        })
}
