//! The Claude Code plugin: its files, its script, and what `doctor` and `self-protection` make of it.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::lab::{Lab, Ran, feed, program_under_test};

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/plugin");
const ROOT: &str = ".claude/plugins/cache/toolrail/toolrail/0.1.0";
const ENABLED: &str =
    r#"{"model": "opus", "enabledPlugins": {"other@shop": true, "toolrail@toolrail": true}}"#;

fn parse(file: impl AsRef<Path>) -> Value {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

/// A lab as `claude plugin install toolrail` leaves it.
fn with_plugin() -> Lab {
    let lab = Lab::clean();
    let root = lab.home.join(ROOT);
    fs::create_dir_all(root.parent().unwrap()).unwrap();
    fs::create_dir(lab.home.join("data")).unwrap();
    let mut copy = lab.program("cp");
    assert!(
        copy.arg("-R")
            .arg(PLUGIN)
            .arg(&root)
            .status()
            .unwrap()
            .success()
    );
    let list = json!({"plugins": {"toolrail@toolrail": [{"scope": "user", "installPath": root}]}});
    lab.put(
        "../.claude/plugins/installed_plugins.json",
        list.to_string(),
    );
    lab.put("../.claude/settings.json", ENABLED);
    lab
}

/// A program that finds nothing on its `PATH` but what a test puts in `~/bin`.
fn program(lab: &Lab, path: impl AsRef<Path>) -> Command {
    let mut command = lab.program(path.as_ref());
    command.env("PATH", lab.home.join("bin"));
    command
}

fn doctor(lab: &Lab) -> Ran {
    feed(program(lab, program_under_test()).arg("doctor"), b"")
}

fn link_toolrail(lab: &Lab, folder: &str) {
    fs::create_dir_all(lab.home.join(folder)).unwrap();
    symlink(program_under_test(), lab.home.join(folder).join("toolrail")).unwrap();
}

fn fire(lab: &Lab, event: &str) -> Ran {
    let hooks = parse(lab.home.join(ROOT).join("hooks/hooks.json"));
    let line = hooks["hooks"][event][0]["hooks"][0]["command"].as_str();
    let mut shell = program(lab, "/bin/sh");
    shell
        .args(["-c", line.unwrap()])
        .env("CLAUDE_PLUGIN_ROOT", lab.home.join(ROOT))
        .env("CLAUDE_PLUGIN_DATA", lab.home.join("data"));
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}});
    feed(&mut shell, lab.payload(event, &call).to_string().as_bytes())
}

#[test]
fn it_has_this_version_and_the_hooks_that_install_writes() {
    let manifest = parse(format!("{PLUGIN}/.claude-plugin/plugin.json"));
    assert_eq!(manifest["version"], env!("CARGO_PKG_VERSION"));

    let expected = include_str!("../../hooks.example.json")
        .replace(
            "command -v toolrail >/dev/null || exit 0; exec toolrail",
            r#"\"${CLAUDE_PLUGIN_ROOT}/hooks/toolrail-hook\""#,
        )
        .replace("--host claude-code", "--host claude-code --via plugin");
    let expected: Value = serde_json::from_str(&expected).unwrap();
    assert_eq!(parse(format!("{PLUGIN}/hooks/hooks.json")), expected);
}

#[test]
fn without_the_program_the_user_is_told_and_calls_pass() {
    let lab = with_plugin();
    for event in ["SessionStart", "UserPromptSubmit", "PreToolUse", "Stop"] {
        let answer = fire(&lab, event).exits(0).json();
        let warning = answer["systemMessage"].as_str().unwrap();
        assert!(warning.contains("nothing is guarded"), "{warning}");
    }
    doctor(&lab)
        .exits(1)
        .says("cannot find the toolrail program");

    link_toolrail(&lab, ".local/bin");
    fire(&lab, "PreToolUse")
        .exits(2)
        .says("toolrail[catastrophe]");
}

#[test]
fn calls_do_not_go_through_a_launcher() {
    let lab = with_plugin();
    let native = program_under_test();
    let launcher = format!(
        "#!/bin/sh\necho \"$1\" >> ~/launched\nexec '{}' \"$@\"\n",
        native.display()
    );
    lab.put("../launcher", launcher);
    fs::create_dir(lab.home.join("bin")).unwrap();
    let mut install = lab.program("install");
    assert!(
        install
            .args(["../launcher", "../bin/toolrail"])
            .status()
            .unwrap()
            .success()
    );

    fire(&lab, "SessionStart").exits(0);
    fire(&lab, "PreToolUse").exits(2);
    assert_eq!(lab.text("../launched"), "native-path\n");
}

#[test]
fn doctor_tries_it_and_says_when_it_is_off() {
    let lab = with_plugin();
    link_toolrail(&lab, "bin");
    doctor(&lab)
        .exits(0)
        .says("Claude Code: the plugin toolrail@toolrail")
        .says("toolrail[catastrophe]");
    lab.cli(&["uninstall"])
        .says("claude plugin uninstall toolrail");

    let local = ".claude/settings.local.json";
    lab.put(local, r#"{"enabledPlugins": {"toolrail@toolrail": false}}"#);
    doctor(&lab)
        .exits(1)
        .says(&format!("is disabled in {local}"));
    lab.put(local, r#"{"disableAllHooks": true}"#);
    doctor(&lab).exits(1).says("disableAllHooks");
    lab.put(local, "{}");
    fs::remove_dir_all(lab.home.join(ROOT)).unwrap();
    doctor(&lab).exits(1).says("enabled, but not installed");
}

#[test]
fn the_agent_cannot_switch_it_off() {
    let lab = with_plugin();
    for command in [
        "claude plugin disable toolrail",
        "claude plugins uninstall -s user toolrail@toolrail",
        "claude plugin remove toolrail --keep-data",
        "claude plugin disable -a",
        "claude plugin marketplace rm toolrail",
        "cd src && sh -c 'claude plugin disable toolrail'",
        "rm -rf ~/.claude/plugins",
        "rm ~/.claude/plugins/installed_plugins.json",
        "chmod -x ~/.claude/plugins/cache/toolrail/toolrail/0.1.0/hooks/toolrail-hook",
        "sed -i s/true/false/ ~/.claude/settings.json",
        r#"jq '.enabledPlugins["toolrail@toolrail"] = false' a.json > .claude/settings.json"#,
    ] {
        lab.bash(command).pre().denies("self-protection");
    }
    let settings = "../.claude/settings.json";
    lab.read(settings).run().passes();
    for (old, new) in [
        ("toolrail\": true", "toolrail\": false"),
        (", \"toolrail@toolrail\": true", ""),
    ] {
        lab.edit(settings, old, new).pre().denies("self-protection");
    }
    let switch = r#"{"enabledPlugins": {"toolrail@toolrail": false}}"#;
    lab.write(".claude/settings.local.json", switch)
        .pre()
        .denies("self-protection");
}

#[test]
fn other_plugins_are_not_our_business() {
    let lab = with_plugin();
    for command in [
        "claude plugin list",
        "claude plugin disable other@shop",
        "claude plugin update toolrail",
        "claude plugin disable --help",
        "claude -p 'plugin disable toolrail'",
        "cat ~/.claude/plugins/cache/toolrail/toolrail/0.1.0/hooks/hooks.json",
    ] {
        lab.bash(command).pre().silent();
    }
    let switch = r#"{"enabledPlugins": {"other@shop": false}}"#;
    lab.write(".claude/settings.local.json", switch)
        .pre()
        .silent();
    Lab::clean()
        .bash("claude plugin disable --all")
        .pre()
        .silent();
}

#[test]
fn no_package_manager_removes_or_pauses_toolrail_for_the_agent() {
    let lab = Lab::clean();
    for command in [
        "uv tool uninstall ruff toolrail",
        "pipx uninstall toolrail",
        "npm -g rm toolrail",
        "cargo uninstall toolrail",
        "npx toolrail pause",
        "npx -y toolrail@latest uninstall --user",
        "uvx toolrail@0.1.0 allow",
        "uvx --from ./toolrail.whl toolrail pause",
        "uv tool run toolrail pause",
        "pipx run toolrail pause",
    ] {
        lab.bash(command).pre().denies("self-protection");
    }
    for command in [
        "uv tool upgrade toolrail",
        "npm uninstall toolrail",
        "npx toolrail doctor",
    ] {
        lab.bash(command).pre().passes();
    }
}
