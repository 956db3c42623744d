//! The guard follows a host into other directories, linked work trees and its rarer tools.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use crate::lab::{Lab, Ran, feed};

const POLICY: &str = "[shell]\ndeny = ['make']";

/// Sends a Codex payload to a hook that runs in `dir`.
fn codex(lab: &Lab, hook: &str, dir: &Path, payload: &Value) -> Ran {
    let mut command = lab.toolrail();
    command.args([hook, "--host", "codex"]).current_dir(dir);
    feed(&mut command, payload.to_string().as_bytes())
}

fn start(lab: &Lab, session: &str) {
    let payload = json!({"hook_event_name": "SessionStart", "session_id": session, "cwd": lab.project, "source": "startup"});
    codex(lab, "session", &lab.project, &payload).exits(0);
}

fn elsewhere(lab: &Lab, session: &str, command: &str) -> Value {
    json!({
        "hook_event_name": "PreToolUse", "session_id": session, "cwd": lab.home.join("other"),
        "tool_name": "Bash", "tool_input": {"command": command},
    })
}

fn pins(lab: &Lab) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(&lab.home).into_iter().flatten();
    files
        .map(walkdir::DirEntry::into_path)
        .filter(|path| path.parent().unwrap().ends_with("toolrail/sessions"))
        .collect()
}

#[test]
fn a_call_elsewhere_is_judged_under_the_project_where_the_session_started() {
    let lab = Lab::with_policy(POLICY);
    start(&lab, "a");
    let pre = "pre-tool-use";
    codex(&lab, pre, &lab.root, &elsewhere(&lab, "a", "make"))
        .exits(2)
        .says("command-scope");
    codex(&lab, pre, &lab.root, &elsewhere(&lab, "a", "rm thesis.md"))
        .exits(2)
        .says("outside-project");
    codex(&lab, pre, &lab.root, &elsewhere(&lab, "b", "make")).exits(0);
}

#[test]
fn without_a_pin_the_hooks_own_directory_tells_the_project() {
    let lab = Lab::with_policy(POLICY);
    // Files stand where the state directory would be made.
    lab.put("../.local", "");
    lab.put("../Library", "");
    start(&lab, "unwritten");
    assert!(pins(&lab).is_empty());
    for session in ["unwritten", "never started"] {
        let payload = elsewhere(&lab, session, "make");
        codex(&lab, "pre-tool-use", &lab.path("src"), &payload)
            .exits(2)
            .says("command-scope");
    }
}

#[test]
fn old_pins_are_dropped() {
    let lab = Lab::clean();
    start(&lab, "old");
    let old = pins(&lab).remove(0);
    let long_ago = SystemTime::now() - Duration::from_hours(31 * 24);
    let file = fs::File::open(&old).unwrap();
    file.set_modified(long_ago).unwrap();
    start(&lab, "new");
    start(&lab, "newer");
    assert!(!old.exists());
    assert_eq!(pins(&lab).len(), 2);
}

fn cli_in(lab: &Lab, dir: &str, args: &[&str]) -> Ran {
    feed(lab.toolrail().args(args).current_dir(lab.path(dir)), b"")
}

const UNGUARDED: &str = "runs no hooks in the linked worktree";

#[test]
fn a_worktree_without_hooks_is_reported_with_a_remedy() {
    for host in ["codex", "gemini"] {
        let lab = Lab::clean();
        let install = ["install", "--host", host];
        lab.git("worktree add -q ../linked");
        lab.cli(&install).exits(0).says(UNGUARDED);
        lab.cli(&["doctor"]).says(UNGUARDED);
        cli_in(&lab, "../linked", &["doctor"])
            .exits(1)
            .says(UNGUARDED);
        cli_in(&lab, "../linked", &install).exits(0);
        assert!(!lab.cli(&["doctor"]).stdout.contains(UNGUARDED), "{host}");
    }
}

#[test]
fn codex_hooks_in_a_worktree_alone_are_reported() {
    let lab = Lab::clean();
    lab.git("worktree add -q ../linked");
    cli_in(&lab, "../linked", &["install", "--host", "codex"]).says("only the main checkout's");
}

#[test]
fn a_hosts_settings_are_found_where_its_variable_puts_them() {
    for (host, variable, wired, moved) in [
        (
            "claude-code",
            "CLAUDE_CONFIG_DIR",
            ".claude/settings.local.json",
            "settings.json",
        ),
        ("codex", "CODEX_HOME", ".codex/hooks.json", "hooks.json"),
        (
            "gemini",
            "GEMINI_CLI_HOME",
            ".gemini/settings.json",
            ".gemini/settings.json",
        ),
        (
            "openhands",
            "OH_PERSISTENCE_DIR",
            ".openhands/hooks.json",
            "hooks.json",
        ),
        (
            "opencode",
            "XDG_CONFIG_HOME",
            ".opencode/plugins/toolrail.js",
            "opencode/plugins/toolrail.js",
        ),
    ] {
        let lab = Lab::clean();
        lab.cli(&["install", "--host", host]).exits(0);
        let file = format!("../moved/{moved}");
        lab.put(&file, lab.text(wired));
        lab.bash(&format!("sed -i d {file}"))
            .env(variable, lab.home.join("moved").to_str().unwrap())
            .pre()
            .denies("self-protection");
    }
}

#[test]
fn a_tool_that_uploads_cannot_send_a_secret() {
    let lab = Lab::new();
    for (tool, input) in [
        ("Artifact", json!({"file_path": ".env"})),
        (
            "Artifact",
            json!({"action": "upload_asset", "file_paths": ["README.md", ".env"]}),
        ),
        (
            "Projects",
            json!({"method": "project_write", "local_path": ".env"}),
        ),
        ("SendUserFile", json!({"files": [".env"]})),
    ] {
        let call = lab.tool(tool, input);
        call.pre().denies("secret-file").says("upload .env");
    }
    lab.tool("Artifact", json!({"file_path": "README.md"}))
        .pre()
        .silent();
}

#[test]
fn a_tool_that_discards_a_worktree_cannot_take_the_users_work() {
    let lab = Lab::clean();
    lab.git("worktree add -q -b worktree-fix .claude/worktrees/fix");
    lab.put_old(".claude/worktrees/fix/idea.md", "the user's idea\n");
    let tree = lab.path(".claude/worktrees/fix");
    let leave = |action: &str| {
        lab.tool(
            "ExitWorktree",
            json!({"action": action, "discard_changes": true}),
        )
        .field("cwd", tree.to_str().unwrap())
        .pre()
    };
    leave("keep").silent();
    let answer = leave("remove").says("[unsaved-work]").says("idea.md");
    assert_ne!(answer.verdict, "pass");
}

#[test]
fn a_hosts_login_is_a_secret_where_its_variable_puts_it() {
    let lab = Lab::clean();
    lab.put_old(
        "../moved/.credentials.json",
        r#"{"accessToken": "swordfish"}"#,
    );
    lab.bash("cat ~/moved/.credentials.json")
        .env(
            "CLAUDE_CONFIG_DIR",
            lab.home.join("moved").to_str().unwrap(),
        )
        .pre()
        .denies("secret-file");
}
