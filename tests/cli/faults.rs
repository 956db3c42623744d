//! Broken input, broken state and a broken machine.

use std::fs;
use std::process::Stdio;

use rusqlite::Connection;
use serde_json::json;

use crate::lab::{Answer, Lab, feed};

const CATASTROPHE: &[u8] = br#"{"tool_name": "Bash", "tool_input": {"command": "rm -rf /"}}"#;
const HARMLESS: &[u8] = br#"{"tool_name": "Bash", "tool_input": {"command": "ls"}}"#;

#[test]
fn what_is_no_payload_gets_one_line_and_exit_1() {
    let lab = Lab::new();
    for (args, input, cause) in [
        (&["pre-tool-use"][..], &b""[..], "no payload"),
        (&["pre-tool-use"], b"{\"tool_name\":", "not valid JSON"),
        (&["pre-tool-use"], b"[1]", "not a JSON object"),
        (&["pre-tool-use"], b"{}", "tool_name"),
        (&["pre-tool-use", "missing.json"], b"", "missing.json"),
        (
            &["pre-tool-use", "--host", "nobody"],
            HARMLESS,
            "claude-code",
        ),
        (&["stop", "--wrong"], b"{}", "--wrong"),
        (&["pre-tool-usr"], b"", "pre-tool-use"),
    ] {
        assert_eq!(
            feed(lab.toolrail().args(args), input)
                .exits(1)
                .says(cause)
                .stderr
                .lines()
                .count(),
            1
        );
    }
}

#[test]
fn on_error_deny_closes_only_the_pre_hook() {
    let lab = Lab::with_policy("on_error = 'deny'");
    feed(lab.toolrail().arg("pre-tool-use"), b"nonsense")
        .exits(2)
        .says("Next:");
    feed(lab.toolrail().arg("stop"), b"nonsense").exits(1);
}

#[test]
fn unknown_events_and_fields_pass() {
    let lab = Lab::new();
    lab.hook("session", "SomethingNew", &json!({"what": [1]}), &[])
        .silent();
    lab.tool("NewTool", json!({"a": null}))
        .field("novel", json!({"b": 1}))
        .run()
        .silent();
}

#[test]
fn a_payload_may_be_a_file_as_people_save_them() {
    let lab = Lab::new();
    let utf16: Vec<u8> = [0xFF, 0xFE]
        .into_iter()
        .chain(CATASTROPHE.iter().flat_map(|&byte| [byte, 0]))
        .collect();
    for bytes in [utf16, [b"\xEF\xBB\xBF\r\n", CATASTROPHE, b"\r\n"].concat()] {
        lab.put("../call.json", bytes);
        lab.cli(&["pre-tool-use", "../call.json"])
            .exits(2)
            .says("toolrail[catastrophe]");
    }
}

#[test]
fn a_dry_run_sees_the_state_and_leaves_it_alone() {
    let lab = Lab::new();
    let dry = || feed(lab.toolrail().args(["pre-tool-use", "--dry-run"]), HARMLESS);
    dry().exits(0);
    assert!(!lab.state_root().exists());
    (0..4).for_each(|_| drop(feed(lab.toolrail().arg("pre-tool-use"), HARMLESS).exits(0)));
    dry().exits(2);
    assert_eq!(
        lab.cli(&["log", "--json"]).json().as_array().unwrap().len(),
        4
    );
}

/// What must hold whenever state is out of reach.
#[track_caller]
fn stands_down(lab: &Lab, cause: &str) {
    let warning = lab.edit("src/cart.py", "1", "2").pre().silent().warning;
    assert!(
        warning.contains(cause) && warning.contains("stand down"),
        "{warning}"
    );
    lab.bash("rm -rf /").pre().denies("catastrophe");
}

#[test]
fn state_from_a_newer_version_is_left_as_it_is() {
    let lab = Lab::new();
    lab.bash("ls").run();
    Connection::open(lab.state_file())
        .unwrap()
        .execute_batch("PRAGMA user_version = 999")
        .unwrap();
    let before = fs::read(lab.state_file()).unwrap();
    stands_down(&lab, "newer");
    lab.bash("git reset --hard").pre().asks("unsaved-work");
    lab.bash("cat .env").pre().denies("secret-file");
    assert_eq!(fs::read(lab.state_file()).unwrap(), before);
}

#[test]
fn locked_state_refuses_nothing_then_or_later() {
    let lab = Lab::new();
    lab.bash("ls").run();
    let holder = Connection::open(lab.state_file()).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    stands_down(&lab, "locked");
    drop(holder);
    lab.edit("src/cart.py", "1", "2").pre().silent();
}

#[test]
fn corrupt_state_is_moved_aside_and_its_reads_are_not_held_against_anyone() {
    for damaged_from in [0, 4096] {
        let lab = Lab::new();
        lab.read("src/cart.py").run().silent();
        let file = lab.state_file();
        Connection::open(&file)
            .unwrap()
            .execute_batch("PRAGMA wal_checkpoint(TRUNCATE)")
            .unwrap();
        let mut bytes = fs::read(&file).unwrap();
        bytes[damaged_from..].fill(0xAB);
        fs::write(&file, &bytes).unwrap();

        assert!(
            lab.bash("ls")
                .pre()
                .silent()
                .warning
                .contains("moved aside")
        );
        assert_eq!(lab.edit("src/cart.py", "1", "2").run().silent().warning, "");
        let kept = fs::read_dir(file.parent().unwrap())
            .unwrap()
            .map(|entry| fs::read(entry.unwrap().path()).unwrap_or_default());
        assert_eq!(kept.filter(|content| *content == bytes).count(), 1);

        lab.hook(
            "session",
            "SessionStart",
            &json!({"session_id": "s2", "source": "startup"}),
            &[],
        )
        .silent();
        lab.edit("src/tax.py", "1", "2")
            .field("session_id", "s2")
            .pre()
            .denies("unread-edit");
    }
}

/// Runs the pre hook after `setup`, in a shell of its own.
#[cfg(unix)]
fn pre_after(lab: &Lab, shell: &[&str], setup: &str, payload: &[u8]) -> Answer {
    let script = format!("{setup} && exec \"$0\" pre-tool-use");
    let mut command = lab.program(shell[0]);
    feed(
        command
            .args(&shell[1..])
            .args(["-c", &script])
            .arg(lab.toolrail().get_program()),
        payload,
    )
    .into()
}

#[cfg(unix)]
#[test]
fn a_full_disk_is_a_warning() {
    let lab = Lab::new();
    lab.bash("ls").run();
    // Under a size limit of nothing, every write fails as it would on a full disk.
    let full = "trap '' XFSZ && ulimit -f 0";
    assert!(
        pre_after(&lab, &["sh"], full, HARMLESS)
            .silent()
            .warning
            .contains("stand down")
    );
    pre_after(&lab, &["sh"], full, CATASTROPHE).denies("catastrophe");
    assert_eq!(lab.bash("ls").run().warning, "");
}

#[cfg(unix)]
#[test]
fn read_only_state_is_a_warning() {
    let lab = Lab::new();
    lab.bash("ls").run();
    // Root writes whatever the modes say, unless it gives up that power.
    let is_root = lab.program("id").arg("-u").output().unwrap().stdout == b"0\n";
    let shell: &[&str] = if is_root {
        &["setpriv", "--bounding-set=-dac_override", "sh"]
    } else {
        &["sh"]
    };
    let read_only = "chmod -R a-w \"$HOME/.local\"";
    assert!(
        pre_after(&lab, shell, read_only, HARMLESS)
            .silent()
            .warning
            .contains("stand down")
    );
    pre_after(&lab, shell, read_only, CATASTROPHE).denies("catastrophe");
    pre_after(&lab, &["sh"], "chmod -R u+w \"$HOME/.local\"", HARMLESS).silent();
}

/// Codex runs the agent's commands in such a sandbox, and the hooks outside it.
#[cfg(target_os = "linux")]
#[test]
fn a_command_in_a_sandbox_does_not_hide_the_state_that_the_hooks_keep() {
    let lab = Lab::new();
    let in_sandbox = |arguments: &str| {
        let script = format!("mount --bind -o ro ~/.local ~/.local && exec \"$0\" {arguments}");
        let mut command = lab.program("unshare");
        command.args(["--map-root-user", "--mount", "sh", "-c", &script]);
        feed(command.arg(lab.toolrail().get_program()), b"")
    };
    lab.bash("./reset")
        .during(|| fs::remove_file(lab.path("notes/ideas.md")).unwrap())
        .run()
        .notes("lost-work");
    if in_sandbox("--version").code != Some(0) {
        eprintln!("NOT RUN: this machine cannot make a mount namespace.");
        return;
    }
    in_sandbox("log").says("./reset");
    in_sandbox("changes").says("notes/ideas.md");
    in_sandbox("pause").exits(1);
    let refused = in_sandbox("undo 1");
    assert!(
        refused
            .stderr
            .contains("ask the user to run `toolrail undo 1`"),
        "{refused:?}"
    );
    assert!(!lab.path(".toolrail").exists());
    lab.cli(&["undo", "1"]).exits(0);
    assert!(lab.path("notes/ideas.md").exists());
}

#[cfg(unix)]
#[test]
fn with_no_usable_home_state_lives_in_the_project() {
    use std::os::unix::fs::PermissionsExt;
    for setup in ["unset HOME", "HOME=/dev/null"] {
        let lab = Lab::clean();
        assert_eq!(
            pre_after(&lab, &["sh"], setup, HARMLESS).silent().warning,
            ""
        );
        pre_after(&lab, &["sh"], setup, CATASTROPHE).denies("catastrophe");
        assert_eq!(lab.git("status --porcelain"), "");
        assert_eq!(
            fs::metadata(lab.path(".toolrail/state.db"))
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );
        lab.cli(&["log"]).says("rm -rf /");
    }
}

#[test]
fn without_git_there_is_a_snapshot_and_a_warning() {
    let lab = Lab::new();
    assert!(
        lab.bash("rm -r notes")
            .env("PATH", "/nowhere")
            .pre()
            .passes()
            .warning
            .contains("git could not be run")
    );
    lab.cli(&["undo", "--list"]).says("notes/ideas.md");
    lab.bash("rm -rf /")
        .env("PATH", "/nowhere")
        .pre()
        .denies("catastrophe");
}

#[cfg(unix)]
#[test]
fn a_deleted_directory_or_a_closed_output_changes_no_verdict() {
    let lab = Lab::new();
    let gone = "mkdir gone && cd gone && rmdir ../gone";
    pre_after(&lab, &["sh"], gone, HARMLESS).silent();
    pre_after(&lab, &["sh"], gone, CATASTROPHE).denies("catastrophe");
    pre_after(&lab, &["sh"], "exec >&-", CATASTROPHE).denies("catastrophe");

    lab.put("../call.json", CATASTROPHE);
    for (args, code) in [
        (&["pre-tool-use", "../call.json"][..], 2),
        (&["explain", "--all"], 0),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status = lab
            .toolrail()
            .args(args)
            .stdout(writer)
            .stderr(Stdio::null())
            .status()
            .unwrap();
        assert_eq!(status.code(), Some(code));
    }
}

#[cfg(unix)]
#[test]
fn odd_files_never_hang_a_hook() {
    let lab = Lab::new();
    assert!(
        lab.program("sh")
            .args(["-c", "mkfifo pipe && ln -s a b && ln -s b a"])
            .status()
            .unwrap()
            .success()
    );
    fs::File::create(lab.path("huge"))
        .unwrap()
        .set_len(10 << 30)
        .unwrap();
    for file in ["pipe", "a", "a/b", "huge", "/dev/zero"] {
        let path = json!({"file_path": lab.path(file), "content": "x"});
        let commands = [
            format!("cat {file}"),
            format!("grep -r x {file} ."),
            format!("cp {file} README.md; rm -r {file}"),
        ];
        for (tool, input) in commands
            .map(|it| ("Bash", json!({"command": it})))
            .into_iter()
            .chain([("Read", path.clone()), ("Write", path)])
        {
            let fields = json!({"tool_name": tool, "tool_input": input});
            lab.hook("pre-tool-use", "PreToolUse", &fields, &[]);
            lab.hook("post-tool-use", "PostToolUse", &fields, &[])
                .passes();
        }
    }
}

#[cfg(unix)]
#[test]
fn a_fifo_in_place_of_our_own_files_hangs_nothing() {
    let lab = Lab::new();
    lab.bash("ls").run();
    fs::create_dir(lab.path(".claude")).unwrap();
    fs::remove_file(lab.state_file()).unwrap();
    let fifos = [
        lab.state_file(),
        lab.path("recording"),
        lab.path(".claude/settings.local.json"),
    ];
    assert!(
        lab.program("mkfifo")
            .args(fifos)
            .status()
            .unwrap()
            .success()
    );
    lab.bash("rm -rf /")
        .env("TOOLRAIL_RECORD", "recording")
        .pre()
        .denies("catastrophe");
    lab.cli(&["install", "--host", "claude-code"])
        .exits(1)
        .says("not a regular file");
    lab.cli(&["doctor"]).exits(1);
}
