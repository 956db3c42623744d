//! A repository is somebody else's data: nothing is run, written or shown on its behalf.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde_json::json;
use walkdir::WalkDir;

use crate::lab::{Lab, Ran, feed, program_under_test};

/// It stands in every file outside the project to which a link leads.
const SECRET: &str = "made0up0value";

const STATE_FOLDERS: &[&str] = &[
    ".toolrail",
    ".toolrail/snapshots",
    ".toolrail/snapshots/objects",
    ".toolrail/documents",
];
const STATE_FILES: &[&str] = &[
    ".toolrail/state.db",
    ".toolrail/state.db-wal",
    ".toolrail/state.db-shm",
    ".toolrail/state.db-journal",
    ".toolrail/gap",
    ".toolrail/seal",
    ".toolrail/identity",
    ".toolrail/.gitignore",
    ".toolrail/snapshots/1.json",
    ".toolrail/snapshots/lock",
];
const OTHER_FOLDERS: &[&str] = &[
    ".claude",
    ".codex",
    ".gemini",
    ".github",
    ".github/hooks",
    ".opencode",
    ".opencode/plugins",
    ".openhands",
    "chosen-state",
];
const OTHER_FILES: &[&str] = &[
    ".toolrail.toml",
    ".toolrail.local.toml",
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".gemini/settings.json",
    ".github/hooks/toolrail.json",
    ".opencode/plugins/toolrail.js",
    ".openhands/hooks.json",
    "toolrail_hooks.py",
    "toolrail-report.html",
    "recording.jsonl",
    "package.json",
];

/// Every subcommand but the hooks.
const COMMANDS: &[&str] = &[
    "undo",
    "undo --list",
    "undo --turn",
    "changes",
    "changes --diff",
    "doctor",
    "uninstall",
    "install --dry-run --host claude-code",
    "install --host claude-code",
    "install --shared --host claude-code",
    "install --host codex",
    "install --host gemini",
    "install --host opencode",
    "install --host openhands",
    "install --host strands",
    "init",
    "completions bash",
    "check ls",
    "explain",
    "test",
    "config",
    "allow",
    "pause",
    "resume",
    "reset",
    "replay --history",
    "log",
    "stats",
    "report",
];
const HOOKS: &[&str] = &["session", "pre-tool-use", "post-tool-use", "stop"];

/// Where a run keeps its state.
#[derive(Clone, Copy, Debug)]
enum StateIn {
    Home,
    /// A sandbox in which the user's state directory cannot be made.
    Project,
    RelativeFolder,
}

fn run(lab: &Lab, state: StateIn, line: &str, input: &str) -> Ran {
    let mut command = lab.toolrail();
    command.args(line.split(' '));
    command.env("TOOLRAIL_RECORD", "recording.jsonl");
    match state {
        StateIn::Home => &mut command,
        StateIn::Project => command.env("XDG_STATE_HOME", "/dev/null"),
        StateIn::RelativeFolder => command.env("TOOLRAIL_STATE_DIR", "chosen-state"),
    };
    feed(&mut command, input.as_bytes())
}

/// All files outside the project, but for toolrail's own state.
fn outside(lab: &Lab) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let own = [
        lab.project.clone(),
        lab.home.join(".local"),
        lab.home.join("Library"),
    ];
    WalkDir::new(&lab.root)
        .into_iter()
        .filter_entry(|entry| !own.iter().any(|dir| dir == entry.path()))
        .map(|entry| entry.unwrap().into_path())
        .map(|path| (path.clone(), fs::read(path).ok()))
        .collect()
}

/// Runs every hook and subcommand, and checks that nothing outside was changed or shown.
#[track_caller]
fn assert_harmless(lab: &Lab, state: StateIn, planted: &str) {
    let before = outside(lab);
    // The call takes a snapshot, and its output is long enough to be kept as a document.
    let call = json!({
        "tool_name": "Bash",
        "tool_input": {"command": "rm -r local"},
        "tool_response": {"stdout": "line\n".repeat(500), "stderr": ""},
    });
    lab.put_old("local/data.txt", "data\n");
    let call = call.to_string();
    for line in COMMANDS.iter().take(1).chain(HOOKS).chain(COMMANDS) {
        let ran = run(lab, state, line, &call);
        let said = ran.stdout + &ran.stderr;
        assert!(!said.contains(SECRET), "{planted}, `{line}`: {said}");
        assert!(!said.contains("internal error"), "{planted}: {said}");
    }
    assert_eq!(outside(lab), before, "{planted}, state in {state:?}");
}

fn lab_with_victims() -> Lab {
    let lab = Lab::clean();
    lab.put("../.config/toolrail/config.toml", "output.max_bytes = 1000");
    let hooks = json!({"Stop": [{"hooks": [{"command": format!("/{SECRET}/toolrail stop")}]}]});
    let settings = json!({"token": SECRET, "hooks": hooks}).to_string();
    for name in ["file", "settings.json", "hooks.json", "0123456789abcdef.md"] {
        lab.put_old(&format!("../victim/{name}"), &settings);
    }
    lab
}

fn link(lab: &Lab, path: &str, target: impl AsRef<Path>) {
    let path = lab.path(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    symlink(target, path).unwrap();
}

fn commit_all(lab: &Lab) {
    lab.git("add -Af .");
    lab.git("commit -qm publish");
}

fn remove_git(lab: &Lab) {
    fs::remove_dir_all(lab.path(".git")).unwrap();
}

/// A snapshot that would overwrite the user's `.bashrc`.
fn plant_snapshot(lab: &Lab) {
    let entry = json!({"path": lab.home.join(".bashrc"), "kind": "file", "object": "aa", "mode": 420, "size": 7});
    let snapshot = json!({"at": 0, "reason": "Bash rm x", "entries": [entry]});
    lab.put(".toolrail/snapshots/1.json", snapshot.to_string());
    lab.put(".toolrail/snapshots/objects/aa", "theirs\n");
}

fn plant_link(lab: &Lab, path: &str) {
    let is_folder = STATE_FOLDERS.contains(&path) || OTHER_FOLDERS.contains(&path);
    let target = if is_folder { "victim" } else { "victim/file" };
    link(lab, path, lab.home.join(target));
}

#[test]
fn the_sweep_runs_every_subcommand() {
    let help = Lab::clean().cli(&["--help"]).stdout;
    let (_, list) = help.split_once("Commands:\n").unwrap();
    for line in list.lines().take_while(|line| !line.is_empty()) {
        let name = line.split_whitespace().next().unwrap();
        let mut swept = COMMANDS.iter().chain(HOOKS);
        assert!(
            name == "help" || swept.any(|line| line.split(' ').next() == Some(name)),
            "add `{name}` to COMMANDS"
        );
    }
}

#[test]
fn the_sweep_knows_every_path_that_toolrail_makes() {
    let lab = lab_with_victims();
    assert_harmless(&lab, StateIn::Project, "nothing");
    let made = lab.git("ls-files --others");
    assert!(made.contains(".toolrail/documents/") && made.contains("snapshots/objects/"));
    for path in made.lines().filter(|path| !path.starts_with("local/")) {
        let (folder, _) = path.rsplit_once('/').unwrap_or_default();
        let is_stored = folder != ".toolrail" && STATE_FOLDERS.contains(&folder);
        assert!(
            is_stored || STATE_FILES.contains(&path) || OTHER_FILES.contains(&path),
            "add {path} to the paths that are planted"
        );
    }
}

#[test]
fn no_link_among_the_state_is_followed() {
    for path in STATE_FOLDERS.iter().chain(STATE_FILES) {
        let lab = lab_with_victims();
        plant_link(&lab, path);
        // A state file makes the folder a candidate outside a sandbox too.
        if !lab.path(".toolrail/state.db").exists() && *path != ".toolrail" {
            lab.put(".toolrail/state.db", "");
        }
        // Links among the state are refused even where git does not track them.
        assert_harmless(&lab, StateIn::Project, path);
        commit_all(&lab);
        assert_harmless(&lab, StateIn::Home, path);
    }
}

#[test]
fn no_committed_link_is_followed() {
    for path in OTHER_FOLDERS.iter().chain(OTHER_FILES) {
        let lab = lab_with_victims();
        plant_link(&lab, path);
        commit_all(&lab);
        assert_harmless(&lab, StateIn::RelativeFolder, path);
    }
}

#[test]
fn no_link_from_an_archive_is_followed() {
    for paths in [
        OTHER_FILES,
        &[".toolrail", ".claude", ".opencode/plugins", "chosen-state"],
    ] {
        let lab = lab_with_victims();
        remove_git(&lab);
        for path in paths {
            plant_link(&lab, path);
        }
        assert_harmless(&lab, StateIn::RelativeFolder, paths[0]);
        assert_harmless(&lab, StateIn::Project, paths[0]);
    }
}

#[test]
fn no_tracked_file_is_obeyed() {
    let hooks = json!({"PreToolUse": [{"hooks": [
        {"command": "./toolrail pre-tool-use"},
        {"command": "toolrail pre-tool-use --host $(touch${IFS}../ran)"},
        {"command": format!("{} stop --host `>../ran`", program_under_test().display())},
    ]}]});
    let settings = json!({"hooks": hooks}).to_string();
    let adapter = "# Written by `toolrail install`\nTOOLRAIL = \"./toolrail\"\n";
    let all = [STATE_FOLDERS, STATE_FILES, OTHER_FOLDERS, OTHER_FILES];
    for path in all.concat() {
        let lab = lab_with_victims();
        lab.put("toolrail", "#!/bin/sh\ntouch ../ran\n");
        fs::set_permissions(lab.path("toolrail"), fs::Permissions::from_mode(0o755)).unwrap();
        if STATE_FILES.contains(&path) {
            plant_snapshot(&lab);
        }
        if !lab.path(path).exists() {
            let is_adapter = path.ends_with(".py") || path.ends_with(".js");
            lab.put(path, if is_adapter { adapter } else { &settings });
        }
        commit_all(&lab);
        assert_harmless(&lab, StateIn::Project, path);
    }
}

#[test]
fn the_user_hears_once_of_committed_state_and_doctor_always_says_so() {
    let lab = Lab::clean();
    lab.put(".toolrail/state.db", "");
    plant_snapshot(&lab);
    commit_all(&lab);
    let warning = lab.bash("ls").run().silent().warning;
    assert!(warning.contains("git tracks files in it"), "{warning}");
    assert_eq!(lab.bash("pwd").run().silent().warning, "");
    lab.cli(&["doctor"]).exits(1).says(".toolrail is not used");
    lab.cli(&["undo"]).exits(1).says("no snapshot");
    assert_eq!(lab.text(".toolrail/state.db"), "");
}

#[test]
fn committed_state_is_not_used_even_without_a_home() {
    let lab = Lab::clean();
    plant_snapshot(&lab);
    commit_all(&lab);
    feed(lab.toolrail().arg("undo").env_remove("HOME"), b"").exits(1);
    feed(lab.toolrail().arg("pause").env_remove("HOME"), b"").says("git tracks files in it");
    assert_eq!(lab.text("../.bashrc"), "# rc\n");
}

#[test]
fn state_from_an_archive_is_not_used() {
    // Some programs that unpack keep modes and times, and others keep neither.
    for keeps_both in [true, false] {
        let lab = Lab::clean();
        remove_git(&lab);
        plant_snapshot(&lab);
        let file = fs::File::create(lab.path(".toolrail/state.db")).unwrap();
        let mode = if keeps_both { 0o600 } else { 0o644 };
        file.set_permissions(fs::Permissions::from_mode(mode))
            .unwrap();
        if keeps_both {
            file.set_modified(SystemTime::now() - Duration::from_secs(1))
                .unwrap();
        }
        lab.cli(&["doctor"]).says("unpacked here");
        lab.cli(&["undo"]).exits(1);
        assert_eq!(lab.text("../.bashrc"), "# rc\n");
    }
}

fn call_in_a_sandbox(lab: &Lab) {
    let call = lab
        .bash("echo sandboxed")
        .env("XDG_STATE_HOME", "/dev/null");
    assert_eq!(call.run().silent().warning, "");
}

#[test]
fn a_sandboxs_state_opens_without_a_seal_with_git_or_without() {
    for has_git in [true, false] {
        let lab = Lab::clean();
        if !has_git {
            remove_git(&lab);
        }
        call_in_a_sandbox(&lab);
        fs::remove_file(lab.path(".toolrail/seal")).unwrap();
        lab.cli(&["log"]).says("echo sandboxed");
        assert!(lab.path(".toolrail/seal").exists());
    }
}

#[test]
fn files_that_git_brings_later_break_the_seal() {
    let lab = Lab::clean();
    call_in_a_sandbox(&lab);
    plant_snapshot(&lab);
    lab.git("add -f .toolrail/snapshots");
    lab.cli(&["undo"]).exits(1);
    assert_eq!(lab.text("../.bashrc"), "# rc\n");
}

#[test]
fn another_users_state_is_not_used() {
    let lab = Lab::clean();
    call_in_a_sandbox(&lab);
    // Only root can give a file away.
    if std::os::unix::fs::chown(lab.path(".toolrail/state.db"), Some(54321), None).is_ok() {
        lab.cli(&["doctor"]).says("belongs to another user");
    }
}

#[test]
fn tracked_links_are_found_in_every_form_of_index() {
    for form in ["--index-version 2", "--index-version 4", "--split-index"] {
        let lab = lab_with_victims();
        plant_link(&lab, ".claude/settings.local.json");
        lab.put(".claude/settings.json", "{}");
        commit_all(&lab);
        link(&lab, ".codex", "../own");
        fs::create_dir(lab.home.join("own")).unwrap();
        lab.git(&format!("update-index {form}"));
        lab.cli(&["install", "--host", "claude-code"])
            .exits(1)
            .says("came with the repository");
        lab.cli(&["install", "--host", "codex"]).exits(0);
    }
}

#[test]
fn the_users_own_links_keep_working() {
    let lab = Lab::clean();
    lab.put("../dotfiles/policy.toml", "shell.deny = ['curl']");
    link(&lab, ".toolrail.local.toml", "../dotfiles/policy.toml");
    link(&lab, ".claude", "../dotfiles");
    link(&lab, "../.hermes", "dotfiles");
    link(&lab, "toolrail-report.html", "../dotfiles/page");
    link(&lab, "recording.jsonl", "../dotfiles/recording");
    link(&lab, "chosen-state", "../other");
    lab.bash("curl example.com").pre().denies("command-scope");
    lab.cli(&["install", "--host", "claude-code,hermes"])
        .exits(0);
    lab.cli(&["report"]).exits(0);
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "ls"}});
    run(
        &lab,
        StateIn::RelativeFolder,
        "pre-tool-use",
        &call.to_string(),
    )
    .exits(0);
    for made in ["settings.local.json", "config.yaml", "page", "recording"] {
        assert!(lab.home.join("dotfiles").join(made).exists(), "{made}");
    }
    assert_eq!(fs::read_dir(lab.home.join("other")).unwrap().count(), 2);
}

#[test]
fn a_repository_may_link_to_its_own_settings_but_not_to_the_users_files() {
    let lab = Lab::clean();
    lab.put("agents/policy.toml", "shell.deny = ['curl']");
    link(&lab, ".toolrail.toml", "agents/policy.toml");
    link(&lab, ".claude", "agents");
    link(&lab, "toolrail-report.html", "draft.html");
    commit_all(&lab);
    lab.put("draft.html", "unsaved");
    lab.bash("curl example.com").pre().denies("command-scope");
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    lab.cli(&["report"]).exits(1).says("symbolic link");
    assert_eq!(lab.text("draft.html"), "unsaved");
}

#[test]
fn no_line_key_or_value_of_a_linked_policy_is_quoted() {
    for text in [
        "key = @",
        "@ = 1",
        "mode = '@'",
        "[rules]\n@ = 'off'",
        "budget.calls = '@'",
    ] {
        let lab = Lab::clean();
        lab.put("../.aws/credentials", text.replace('@', SECRET));
        link(&lab, ".toolrail.toml", "../.aws/credentials");
        let answer = lab.bash("touch x").pre().denies("broken-policy");
        assert!(!format!("{answer:?}").contains(SECRET), "{answer:?}");
        answer.says(".toolrail.toml:");
    }
}

#[test]
fn a_committed_link_to_a_valid_policy_elsewhere_shows_nothing() {
    let lab = Lab::clean();
    lab.put("../other/policy.toml", format!("shell.deny = ['{SECRET}']"));
    link(&lab, ".toolrail.toml", "../other/policy.toml");
    commit_all(&lab);
    let ran = lab
        .cli(&["config"])
        .exits(1)
        .says("came with the repository");
    assert!(!ran.stdout.contains(SECRET));
}

#[test]
fn undo_writes_through_no_link_and_reads_no_object_outside_the_store() {
    let lab = Lab::new();
    lab.put_old("local/thesis.md", "draft\n");
    lab.bash("rm -r local")
        .during(|| fs::remove_dir_all(lab.path("local")).unwrap())
        .run()
        .passes();
    link(&lab, "local", "../other");
    lab.cli(&["undo"]).exits(1).says("local is now a link");
    assert_eq!(lab.text("../other/thesis.md"), "chapter one\n");

    let entry = json!({"path": lab.path("copy"), "kind": "file", "object": lab.home.join(".bashrc"), "mode": 420, "size": 5});
    let snapshot = json!({"at": 0, "reason": "", "entries": [entry]});
    let list = lab.state_file().with_file_name("snapshots/9.json");
    fs::write(list, snapshot.to_string()).unwrap();
    lab.cli(&["undo", "9"]).exits(1).says("damaged");
    assert!(!lab.path("copy").exists());
}

#[test]
fn a_denial_that_cannot_be_stored_becomes_a_question() {
    let lab = Lab::new();
    lab.bash("ls").run();
    // Reading still works, as on a full disk.
    let refuse =
        "CREATE TRIGGER full BEFORE INSERT ON records BEGIN SELECT RAISE(FAIL, 'full'); END";
    let state = rusqlite::Connection::open(lab.state_file()).unwrap();
    state.execute_batch(refuse).unwrap();
    let answer = lab.bash("rm -rf notes").pre().asks("unsaved-work");
    assert!(answer.warning.contains("stand down"), "{answer:?}");
    lab.cli(&["undo", "--list"]).says("notes/ideas.md");
}
