//! Installs into, and uninstalls from, settings as people write them.

use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::command::{Executable, HookOptions};
use super::entry::entries;
use super::syntax::parse;
use super::wire::{unwired, wired, with_plugin};
use crate::hosts::by_name;
use crate::model::{Hook, HookSource};

fn wire(host_name: &str, text: &str) -> Result<String> {
    let format = &by_name(host_name).unwrap().wiring().format;
    let executable = Executable::At("/my tools/toolrail".into());
    let options = HookOptions {
        host_name,
        source: HookSource::Project,
    };
    wired(text, format, options, &executable)
}

/// Wiring keeps every line, a second run changes nothing, and unwiring gives the text back.
fn assert_round_trip(host: &str, text: &str) {
    let wired = wire(host, text).unwrap();
    assert!(
        entries(&wired)
            .iter()
            .any(|entry| entry.hook() == Some(Hook::Pre)),
        "{wired}"
    );
    assert_eq!(wire(host, &wired).unwrap(), wired);
    assert_eq!(unwired(&wired).unwrap(), text);
}

#[test]
fn json_keeps_its_order_indentation_line_endings_and_comments() {
    let other = "{\n\t\"z\": 1.50,\n\t\"hooks\": {\n\t\t\"PreToolUse\": [\n\t\t\t{\"hooks\": [{\"command\": \"mine\"}]}\n\t\t]\n\t},\n\t\"a\": []\n}\n";
    assert_round_trip("claude-code", other);
    assert_round_trip("claude-code", &other.replace('\n', "\r\n"));
    assert_round_trip(
        "gemini",
        "{\n    // Dark is easier on the eyes.\n    \"theme\": \"dark\"\n}\n",
    );
}

#[test]
fn yaml_keeps_its_comments_and_either_style_of_list() {
    assert_round_trip("hermes", "# Mine.\nmodel: a  # the big one\n");
    assert_round_trip(
        "hermes",
        "hooks:\n    # Mine.\n    pre_tool_call:\n        - command: mine\n\n# Next.\nlsp: {}\n",
    );
    assert_round_trip(
        "hermes",
        "hooks:\r\n  pre_tool_call:\r\n  - {command: mine}\r\nlsp:\r\n  hooks: 1\r\n",
    );
    assert_round_trip("hermes", "{\n \"model\": \"written as JSON\"\n}");
}

#[test]
fn an_empty_yaml_table_is_filled() {
    let wired = wire("hermes", "hooks: {}  # None yet.\nlsp: 1\n").unwrap();
    assert!(
        wired.starts_with("hooks:  # None yet.\n  pre_tool_call:\n    - command: "),
        "{wired}"
    );
}

#[test]
fn entries_are_found_after_the_host_has_folded_their_lines() {
    let folded = "hooks:\n  pre_verify:\n  - command: /opt/toolrail stop --host\n      hermes\n    timeout: 30\nlsp: 1\n";
    assert_eq!(unwired(folded).unwrap(), "lsp: 1\n");
}

#[test]
fn a_plugin_joins_the_list() {
    for text in [
        "[]\n",
        "# None yet.\n[]\n",
        "# Mine.\n- id: llm\n  config: {key: !!js process.env.KEY}\n",
    ] {
        let wired = with_plugin(text, "bridge", Path::new("/a b/hooks.json")).unwrap();
        assert_eq!(entries(&wired)[0].command, "/a b/hooks.json");
        assert_eq!(unwired(&wired).unwrap(), text);
    }
}

#[test]
fn what_cannot_be_edited_is_refused_with_the_cause() {
    for (host, text, cause) in [
        ("claude-code", "{\"a\": 1,}", "not valid JSON"),
        ("claude-code", "// no\n{}", "not valid JSON"),
        ("claude-code", "[1]", "JSON object"),
        (
            "claude-code",
            "{\"hooks\": []}",
            "\"hooks\" is not an object",
        ),
        (
            "codex",
            "{\"hooks\": {\"Stop\": {}}}",
            "\"Stop\" is not a list",
        ),
        ("hermes", "a: [", "not valid YAML"),
        (
            "hermes",
            "hooks: {pre_tool_call: [{command: mine}]}\n",
            "cannot edit safely",
        ),
        ("opencode", "export const Mine = 1\n", "did not write"),
    ] {
        let error = wire(host, text).unwrap_err().to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn bare_events_are_not_hidden_behind_a_hooks_key() {
    let bare = r#"{"pre_tool_use": [{"hooks": [{"command": "mine"}]}]}"#;
    let wired = parse(&wire("openhands", bare).unwrap());
    assert_eq!(wired["pre_tool_use"].as_array().unwrap().len(), 2);
    assert!(wired.get("hooks").is_none() && wired.get("PreToolUse").is_none());
}

fn stop_hooks(commands: &[&str]) -> Value {
    let hooks: Value = commands
        .iter()
        .map(|command| json!({"command": command}))
        .collect();
    json!({"hooks": {"Stop": [{"matcher": "*", "hooks": hooks}]}})
}

#[test]
fn only_our_own_commands_are_removed() {
    let theirs = [
        "toolrail-audit pre-tool-use",
        "toolrail pre-tool-use | tee log",
        "echo toolrail stop",
    ];
    let mixed = stop_hooks(&[&theirs[..], &["/old/toolrail stop"]].concat());
    assert_eq!(
        parse(&unwired(&mixed.to_string()).unwrap()),
        stop_hooks(&theirs)
    );
}
