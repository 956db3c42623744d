//! `install`, `uninstall` and `doctor`.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::dialect::HOSTS;
use crate::lab::{Lab, Ran, program_under_test};

const LOCAL: &str = ".claude/settings.local.json";
const THEIRS: &str = r#"{
    "model": "opus",
    "hooks": {
        "Stop": [
            {"hooks": [{"type": "command", "command": "notify-send done"}]}
        ]
    },
    "env": {}
}
"#;

/// Whether it succeeded, and all that it printed. No host is on its `PATH`.
fn toolrail(lab: &Lab, args: &[&str]) -> (bool, String) {
    let ran: Ran = lab
        .toolrail()
        .args(args)
        .env("PATH", lab.home.join("bin"))
        .output()
        .unwrap()
        .into();
    (ran.code == Some(0), ran.stdout + &ran.stderr)
}

fn succeed(lab: &Lab, args: &[&str]) -> String {
    let (succeeded, said) = toolrail(lab, args);
    assert!(succeeded, "{args:?}: {said}");
    said
}

fn problems(lab: &Lab, host: &str) -> String {
    let (healthy, said) = toolrail(lab, &["doctor", "--host", host, "--json"]);
    let report: Value = serde_json::from_str(&said).unwrap();
    assert_eq!(report["healthy"], healthy);
    report["hosts"][0]["problems"]
        .as_array()
        .unwrap()
        .iter()
        .map(|problem| problem.as_str().unwrap())
        .collect()
}

fn read(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn put(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn installing_keeps_what_is_there_and_uninstalling_gives_it_back() {
    let lab = Lab::new();
    let path = lab.project.join(LOCAL);
    put(&path, THEIRS);
    assert!(succeed(&lab, &["install", "--dry-run"]).contains("pre-tool-use"));
    assert_eq!(read(&path), THEIRS);

    succeed(&lab, &["install"]);
    let wired = read(&path);
    let settings: Value = serde_json::from_str(&wired).unwrap();
    assert!(
        settings
            .as_object()
            .unwrap()
            .keys()
            .eq(["model", "hooks", "env"])
    );
    assert_eq!(settings["hooks"]["Stop"].as_array().unwrap().len(), 2);
    assert!(succeed(&lab, &["install"]).contains("up to date"));
    assert_eq!(read(&path), wired);

    succeed(&lab, &["uninstall"]);
    assert_eq!(read(&path), THEIRS);
}

#[test]
fn every_host_is_wired_shows_a_refusal_and_is_unwired() {
    for host in HOSTS {
        let lab = Lab::new();
        succeed(&lab, &["install", "--host", host]);
        let (_, report) = toolrail(&lab, &["doctor"]);
        assert!(
            report.contains("is refused: toolrail[catastrophe]") && report.contains("not called"),
            "{report}"
        );
        succeed(&lab, &["uninstall", "--host", host]);
        assert!(
            problems(&lab, host).contains("nothing runs before a tool call"),
            "{host}"
        );
    }
}

#[test]
fn one_invalid_file_leaves_every_file_untouched() {
    let lab = Lab::new();
    let broken = lab.project.join(".codex/hooks.json");
    put(&broken, "{\n  \"hooks\": {},\n}");
    let (succeeded, said) = toolrail(
        &lab,
        &["install", "--host", "claude-code", "--host", "codex"],
    );
    assert!(
        !succeeded && said.contains(".codex/hooks.json") && said.contains("line 3"),
        "{said}"
    );
    assert_eq!(read(&broken), "{\n  \"hooks\": {},\n}");
    assert!(!lab.project.join(LOCAL).exists());
}

#[test]
fn a_linked_file_stays_linked_and_keeps_its_mode() {
    let lab = Lab::new();
    let (real, link) = (
        lab.home.join("dotfiles/claude.json"),
        lab.project.join(LOCAL),
    );
    put(&real, &format!("\u{FEFF}{THEIRS}"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o640)).unwrap();
    fs::create_dir(link.parent().unwrap()).unwrap();
    symlink(&real, &link).unwrap();
    succeed(&lab, &["install"]);
    assert!(
        link.is_symlink()
            && read(&real).starts_with('\u{FEFF}')
            && read(&real).contains("pre-tool-use")
    );
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    assert_eq!(fs::read_dir(real.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn only_found_hosts_are_wired_and_only_in_the_project() {
    let lab = Lab::new();
    let hermes = lab.home.join(".hermes/config.yaml");
    put(&hermes, "model: a\n");
    put(&lab.home.join("bin/codex"), "");
    put(&lab.project.join("requirements.txt"), "strands-agents\n");
    let said = succeed(&lab, &["install"]);
    assert!(
        said.contains("--host hermes") && said.contains("/hooks"),
        "{said}"
    );
    let exists = [".codex/hooks.json", "toolrail_hooks.py", LOCAL]
        .map(|file| lab.project.join(file).exists());
    assert_eq!(exists, [true, true, false]);
    assert_eq!(read(&hermes), "model: a\n");

    succeed(&lab, &["install", "--host", "hermes"]);
    succeed(&lab, &["uninstall"]);
    assert!(
        read(&hermes).contains("pre_tool_call") && !lab.project.join("toolrail_hooks.py").exists()
    );
}

#[test]
fn the_example_is_what_a_shared_install_writes() {
    let lab = Lab::new();
    succeed(&lab, &["install", "--shared"]);
    assert_eq!(
        read(lab.project.join(".claude/settings.json")),
        include_str!("../../hooks.example.json")
    );
}

#[test]
fn shared_hooks_do_nothing_for_a_teammate_without_toolrail() {
    let lab = Lab::new();
    succeed(&lab, &["install", "--shared"]);
    let settings: Value =
        serde_json::from_str(&read(lab.project.join(".claude/settings.json"))).unwrap();
    let command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]
        .as_str()
        .unwrap();
    let output = Command::new("/bin/sh")
        .args(["-c", command])
        .env("PATH", &lab.home)
        .output()
        .unwrap();
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty());
    assert!(problems(&lab, "claude-code").contains("PATH"));

    fs::create_dir(lab.home.join("bin")).unwrap();
    symlink(program_under_test(), lab.home.join("bin/toolrail")).unwrap();
    assert_eq!(problems(&lab, "claude-code"), "");
}

#[test]
fn a_moved_executable_is_reported_and_mended() {
    let lab = Lab::new();
    let gone = json!({"hooks": {"PreToolUse": [{"hooks": [{"command": "'/old place/toolrail' pre-tool-use"}]}]}});
    put(&lab.project.join(LOCAL), &gone.to_string());
    assert!(problems(&lab, "claude-code").contains("/old place/toolrail"));
    succeed(&lab, &["install"]);
    assert_eq!(problems(&lab, "claude-code"), "");
}

#[test]
fn doctor_finds_hooks_that_their_host_would_skip() {
    let lab = Lab::new();
    succeed(
        &lab,
        &["install", "--host", "claude-code,codex,gemini,hermes"],
    );
    put(
        &lab.home.join(".claude/settings.json"),
        r#"{"disableAllHooks": true}"#,
    );
    assert!(problems(&lab, "claude-code").contains("disableAllHooks"));

    assert!(problems(&lab, "gemini").contains("not trusted"));
    let trust = json!({lab.project.to_str().unwrap(): "TRUST_FOLDER"});
    put(
        &lab.home.join(".gemini/trustedFolders.json"),
        &trust.to_string(),
    );
    assert_eq!(problems(&lab, "gemini"), "");

    assert!(problems(&lab, "hermes").contains("not approved"));
    let hermes = lab.home.join(".hermes/config.yaml");
    put(&hermes, &(read(&hermes) + "hooks_auto_accept: true\n"));
    assert_eq!(problems(&lab, "hermes"), "");

    let project = lab.project.display();
    let mut codex = format!("projects.'{project}'.trust_level = 'trusted'\n");
    assert!(problems(&lab, "codex").contains("not trusted"));
    put(&lab.home.join(".codex/config.toml"), &codex);
    assert!(problems(&lab, "codex").starts_with("hooks that are not approved"));
    for event in [
        "pre_tool_use",
        "post_tool_use",
        "stop",
        "session_start",
        "user_prompt_submit",
        "subagent_start",
        "subagent_stop",
    ] {
        codex +=
            &format!("hooks.state.'{project}/.codex/hooks.json:{event}:0:0'.trusted_hash = 'x'\n");
    }
    put(&lab.home.join(".codex/config.toml"), &codex);
    assert_eq!(problems(&lab, "codex"), "");
}

#[test]
fn doctor_shows_the_hosts_last_call_and_a_broken_policy() {
    let lab = Lab::new();
    succeed(&lab, &["install"]);
    lab.bash("ls").run().silent();
    assert!(succeed(&lab, &["doctor"]).contains("last called"));
    lab.put(".toolrail.toml", "[budgt]");
    let (healthy, said) = toolrail(&lab, &["doctor"]);
    assert!(!healthy && said.contains("budgt"), "{said}");
}

#[test]
fn the_install_script_names_what_is_missing() {
    let lab = Lab::new();
    let script = |argument: &Path| {
        let mut command = Command::new("/bin/sh");
        command
            .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/install.sh"))
            .arg(argument);
        let output = command.env_clear().env("PATH", &lab.home).output().unwrap();
        assert!(!output.status.success());
        String::from_utf8(output.stderr).unwrap()
    };
    assert!(script(&lab.project).contains("cargo is missing"));
    assert!(script(&lab.project.join("nowhere")).contains("is not a directory"));
}

#[test]
fn the_agent_cannot_edit_an_adapter() {
    let lab = Lab::new();
    succeed(&lab, &["install", "--host", "strands"]);
    lab.read("toolrail_hooks.py").run().passes();
    lab.edit("toolrail_hooks.py", "returncode == 2", "returncode == 3")
        .run()
        .denies("self-protection");
}
