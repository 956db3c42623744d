//! Sessions from Windows and macOS, which a replay judges by their own system's rules wherever it runs.

use serde_json::{Value, json};

use crate::lab::Lab;
use crate::replay::verdicts;

const ON_WINDOWS: &str = r"C:\Users\me\app";
const ON_MACOS: &str = "/Users/me/app";

/// Replays each call in a session of its own that started in `cwd`, and compares the verdicts.
#[track_caller]
fn assert_verdicts(policy: &str, cwd: &str, cases: &[(Value, &str)]) {
    let lab = Lab::with_policy(policy);
    let mut log = String::new();
    for (index, (call, _)) in cases.iter().enumerate() {
        let mut payload = call.clone();
        payload["cwd"] = cwd.into();
        payload["session_id"] = format!("s{index}").into();
        log += &format!("{payload}\n");
    }
    lab.put("../calls.jsonl", log);
    let replay = lab.cli(&["replay", "../calls.jsonl", "--no-disk", "--json"]);
    let found = verdicts(&replay.json());
    assert_eq!(found.len(), cases.len());
    for ((call, expected), found) in cases.iter().zip(found) {
        // Some rules need the disk, which such a replay lacks.
        let found = found.replace("not-judged", "pass");
        assert_eq!(found, *expected, "{}", call["tool_input"]);
    }
}

fn bash(command: &str) -> Value {
    json!({"tool_name": "Bash", "tool_input": {"command": command}})
}

fn read(path: &str) -> Value {
    json!({"tool_name": "Read", "tool_input": {"file_path": path}})
}

fn write(path: &str) -> Value {
    json!({"tool_name": "Write", "tool_input": {"file_path": path, "content": "text\n"}})
}

#[test]
fn windows_has_its_own_catastrophes() {
    let commands = [
        "rm -rf /",
        "rm -rf /c",
        "rm -rf /d/*",
        "rm -rf C:/",
        r#"rm -rf "C:\\"*"#,
        r"rm -rf 'c:\windows\System32'",
        "rm -rf '/c/Program Files'",
        r"rm -rf '\\?\C:\Users\me'",
        "rm -rf /c/users/ME",
        "rm -rf /c/Users/other",
        r#"rm -rf "$USERPROFILE""#,
        r#"rm -rf "$APPDATA""#,
        "rm -rf ~/AppData/Local/*",
        "rm -rf //nas/team",
        "cd /d && rm -rf *",
        "rm -rf ../../..",
        "mv /c/Windows /c/old",
        r"'C:\Program Files\Git\usr\bin\RM.EXE' -rf /c/Windows",
        "dd if=boot.img of=//./PhysicalDrive0",
    ];
    let cases = commands.map(|command| (bash(command), "deny catastrophe"));
    assert_verdicts("", ON_WINDOWS, &cases);
}

#[test]
fn every_spelling_of_a_windows_path_meets_the_policy() {
    let denied = "deny file-scope";
    assert_verdicts(
        r"files.deny_write = ['vendor/', 'D:\shared']",
        ON_WINDOWS,
        &[
            (write(r"C:\Users\me\app\vendor\a.go"), denied),
            (write(r"c:\users\me\APP\Vendor\a.go"), denied),
            (write(r"\\?\C:\Users\me\app\vendor\a.go"), denied),
            (write(r"src\..\vendor\a.go"), denied),
            (write(r"\Users\me\app\vendor\a.go"), denied),
            (bash("echo > /c/Users/me/app/vendor/a.go"), denied),
            (bash("cd C:/Users/me && touch app/vendor/a.go"), denied),
            (bash("touch $PWD/vendor/a.go"), denied),
            (bash("touch /d/shared/a.go"), denied),
            (write(r"C:\Users\me\app\src\vendor.go"), "pass"),
            (read(r"C:\Users\me\app\.ENV"), "deny secret-file"),
            (read(r"C:\Users\me\.aws\credentials"), "deny secret-file"),
        ],
    );
}

#[test]
fn each_systems_temporary_files_lie_outside_a_policys_scope() {
    let policy = "files.write = ['src/']";
    let denied = "deny file-scope";
    assert_verdicts(
        policy,
        ON_WINDOWS,
        &[
            (bash("touch /tmp/a"), "pass"),
            (bash(r#"touch "$TEMP/a" "$TMP\b" $(mktemp -d)/c"#), "pass"),
            (write(r"C:\Users\me\AppData\Local\Temp\claude\a"), "pass"),
            (bash("touch /c/Windows/Temp/a 2>/dev/null"), "pass"),
            (bash("touch /tmp/../a"), denied),
            (write(r"C:\Users\me\Temp\a"), denied),
        ],
    );
    assert_verdicts(
        policy,
        ON_MACOS,
        &[
            (write("/var/folders/ab/cd/T/a"), "pass"),
            (bash("touch /private/tmp/a /tmp/b"), "pass"),
            (write("/var/log/a"), denied),
        ],
    );
}

#[test]
fn macos_has_its_own_catastrophes() {
    let denied = "deny catastrophe";
    assert_verdicts(
        "",
        ON_MACOS,
        &[
            (bash("rm -rf /users/ME"), denied),
            (bash("RM -rf ~/Library"), denied),
            (bash("sudo rm -rf /System/Volumes/Data/Users/me"), denied),
            (bash("rm -rf /Volumes/*"), denied),
            (bash("sudo chmod -R 777 /opt/homebrew"), denied),
            (bash("sudo rm -rf /var/db"), denied),
            (bash("rm -rf ~/Library/Caches/acme"), "pass"),
        ],
    );
}

#[test]
fn a_policy_names_macos_folders_with_or_without_private() {
    assert_verdicts(
        "files.deny_read = ['/etc/acme/', '/private/var/acme/']",
        ON_MACOS,
        &[
            (read("/etc/acme/a.conf"), "deny file-scope"),
            (read("/private/etc/acme/a.conf"), "deny file-scope"),
            (read("/var/acme/a.log"), "deny file-scope"),
            (read("/etc/hosts"), "pass"),
        ],
    );
}

#[test]
fn linux_takes_other_systems_spellings_for_plain_names() {
    assert_verdicts(
        "files.deny_write = ['vendor/']",
        "/home/me/app",
        &[
            (write("Vendor/a.go"), "pass"),
            (bash("RM -rf /"), "pass"),
            (bash("rm -rf /mnt/c/Users/me"), "deny catastrophe"),
        ],
    );
}
