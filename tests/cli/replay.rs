//! Replaying saved payloads and recordings.

use std::io::Write;

use serde_json::{Value, json};

use crate::lab::{Lab, feed};

pub fn bash(command: &str) -> String {
    json!({"tool_name": "Bash", "tool_input": {"command": command}}).to_string()
}

/// `verdict rule` of each listed call and stop.
pub fn verdicts(replay: &Value) -> Vec<String> {
    let listed = replay["verdicts"].as_array().unwrap().iter();
    let words = |entry: &Value| {
        ["verdict", "rule"]
            .map(|key| entry[key].as_str().unwrap_or_default())
            .join(" ")
    };
    listed
        .filter(|it| it["event"] == "call" || it["event"] == "stop")
        .map(|it| words(it).trim().to_owned())
        .collect()
}

#[test]
fn the_samples_are_explained() {
    let lab = Lab::new();
    let replay = |name: &str| {
        lab.cli(&[
            "replay",
            &format!("{}/docs/samples/{name}", env!("CARGO_MANIFEST_DIR")),
        ])
    };
    replay("passes.json")
        .exits(0)
        .says("it would run git status --short");
    replay("secret.json").exits(2).says("toolrail[secret-file]");
    replay("unread-edit.json")
        .exits(2)
        .says("toolrail[unread-edit]");
    replay("loop.jsonl")
        .exits(2)
        .says("loop.jsonl:9")
        .says("toolrail[repeat]");
}

#[test]
fn a_recording_gives_the_verdicts_that_the_hooks_gave() {
    let lab = Lab::with_policy(
        "[budget]\ncalls = 13\n[shell]\ndeny = ['npm']\n[[require]]\nbefore = 'stop'\nrun = 'make lint'\nchanged = []",
    );
    let file = lab.root.join("recording.jsonl").display().to_string();
    let env = [("TOOLRAIL_RECORD".to_owned(), file.clone())];
    let commands = ["ls", "cat .env", "npm ci", "rm -rf ~", "terraform destroy"].into_iter();
    let mut live: Vec<_> = commands
        .chain(["make test"; 6])
        .chain(["make lint", "pwd", "pwd"])
        .map(|command| {
            lab.bash(command)
                .env("TOOLRAIL_RECORD", &file)
                .output("same")
                .run()
        })
        .collect();
    live.push(lab.hook("stop", "Stop", &json!({}), &env));
    let live: Vec<(&str, &str)> = live
        .iter()
        .map(|it| (it.verdict, it.text.as_str()))
        .collect();
    assert!(
        ["pass", "ask", "deny"]
            .iter()
            .all(|verdict| live.iter().any(|it| it.0 == *verdict))
    );

    for options in [&[][..], &["--no-disk"]] {
        let replay = lab
            .cli(&[&["replay", &file, "--json"], options].concat())
            .exits(2)
            .json();
        let entries = replay["verdicts"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["event"] != "result");
        let replayed: Vec<(&str, &str)> = entries
            .map(|it| {
                (
                    it["verdict"].as_str().unwrap(),
                    it["message"].as_str().unwrap_or_default(),
                )
            })
            .map(|(verdict, text)| {
                (
                    if matches!(verdict, "ask" | "deny") {
                        verdict
                    } else {
                        "pass"
                    },
                    text,
                )
            })
            .collect();
        if options.is_empty() {
            assert_eq!(replayed, live);
        }
        // Without the disk, the advice may be less exact.
        let without_advice = |all: &[(&str, &str)]| -> Vec<String> {
            all.iter()
                .map(|(verdict, text)| {
                    format!("{verdict} {}", text.split(" Next: ").next().unwrap())
                })
                .collect()
        };
        assert_eq!(without_advice(&replayed), without_advice(&live));
    }
}

#[test]
fn a_replay_leaves_the_disk_and_the_state_alone() {
    let lab = Lab::clean();
    lab.put(
        "calls.jsonl",
        [
            bash("touch made"),
            bash("git stash clear"),
            bash("rm -rf docs"),
        ]
        .join("\n"),
    );
    lab.git("add .");
    let status = lab.git("status --porcelain --ignored");
    lab.cli(&["replay", "calls.jsonl", "--live-state"])
        .says("3 calls");
    assert_eq!(lab.git("status --porcelain --ignored"), status);
    assert!(!lab.state_root().exists());
}

#[test]
fn live_state_is_copied_on_request() {
    let lab = Lab::new();
    lab.read("src/tax.py").run().passes();
    let input = json!({"file_path": lab.path("src/tax.py"), "old_string": "19", "new_string": "7"});
    lab.put(
        "edit.json",
        lab.payload(
            "PreToolUse",
            &json!({"tool_name": "Edit", "tool_input": input}),
        )
        .to_string(),
    );
    lab.cli(&["replay", "edit.json"])
        .exits(2)
        .says("unread-edit");
    lab.cli(&["replay", "edit.json", "--live-state"]).exits(0);
    assert_eq!(lab.cli(&["stats", "--json"]).json()["calls"], 1);
}

#[test]
fn the_recorded_clock_counts() {
    let lab = Lab::with_policy("[budget]\nminutes = 10");
    let at = |minute: u64| {
        let input = json!({"command": format!("echo {minute}")});
        json!({"session_id": "s", "tool_name": "Bash", "tool_input": input, "toolrail": {"at": minute * 60_000_000}})
    };
    lab.put("slow.jsonl", format!("{}\n{}\n{}", at(1), at(2), at(20)));
    assert_eq!(
        verdicts(&lab.cli(&["replay", "slow.jsonl", "--json"]).json()),
        ["pass", "pass", "deny budget"]
    );
}

#[test]
fn what_needs_a_missing_disk_is_neither_passed_nor_refused() {
    let lab = Lab::with_policy("[files]\ndeny_read = ['private/']\nwrite = ['src/**/*.py']");
    let open = [
        ("git checkout .", "unsaved-work"),
        ("rm -rf src", "file-scope"),
        ("grep -r total .", "file-scope"),
        ("grep -r TOKEN .", "secret-file"),
        ("cat src/*", "secret-file"),
        ("sed -i s/a/b/ src/a.py", "unread-edit"),
    ];
    let replay = |command: &str| {
        let payload =
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "cwd": "/root/gone"});
        feed(
            lab.toolrail().args(["replay", "-", "--json"]),
            payload.to_string().as_bytes(),
        )
        .json()
    };
    for (command, rule) in open {
        let entry = &replay(command)["verdicts"][0];
        assert_eq!(entry["verdict"], "not-judged", "{entry}");
        assert!(
            entry["not_judged"]
                .as_array()
                .unwrap()
                .contains(&rule.into()),
            "{entry}"
        );
    }
    assert_eq!(verdicts(&replay("cat private/a")), ["deny file-scope"]);
    assert_eq!(verdicts(&replay("rm -rf ~")), ["deny catastrophe"]);
}

#[test]
fn another_policy_is_tried_or_compared() {
    let lab = Lab::with_policy("[shell]\ndeny = ['npm']");
    lab.put("other.toml", "[shell]\ndeny = ['make']");
    lab.put(
        "calls.jsonl",
        [bash("npm ci"), bash("make"), bash("ls"), bash("cat .env")].join("\n"),
    );
    let tried = lab
        .cli(&["replay", "calls.jsonl", "--policy", "other.toml", "--json"])
        .json();
    assert_eq!(
        verdicts(&tried),
        ["pass", "deny command-scope", "pass", "deny secret-file"]
    );

    let compared = lab
        .cli(&["replay", "calls.jsonl", "--against", "other.toml"])
        .exits(2)
        .says("2 verdicts");
    assert!(!compared.stdout.contains(".env"), "{compared:?}");
    let compared = lab
        .cli(&["replay", "calls.jsonl", "--against", "other.toml", "--json"])
        .json();
    assert_eq!(verdicts(&compared), ["deny command-scope", "pass"]);
    assert_eq!(compared["verdicts"][1]["against"]["verdict"], "deny");
    lab.cli(&["replay", "calls.jsonl", "--against", ".toolrail.toml"])
        .exits(0);
}

#[test]
fn observe_mode_shows_what_it_holds_back() {
    let lab = Lab::with_policy("mode = 'observe'");
    lab.put("call.json", bash("cat .env"));
    lab.cli(&["replay", "call.json"])
        .exits(0)
        .says("(observe)")
        .says("toolrail[secret-file]");
}

#[test]
fn files_are_read_as_people_save_them() {
    let lab = Lab::new();
    let plain = format!("{}\n{}\n", bash("echo é"), bash("cat .env"));
    let windows = format!("\u{FEFF}\r\n{}", plain.replace('\n', "\r\n\r\n"));
    let values: Vec<Value> = plain
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    gzip.write_all(plain.as_bytes()).unwrap();
    let forms = [
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("{:#}\n{:#}", values[0], values[1]).into_bytes(),
        format!("{:#}", json!(values)).into_bytes(),
        gzip.finish().unwrap(),
    ];
    for form in forms {
        lab.put("saved", form);
        let replay = lab.cli(&["replay", "saved", "--json"]).exits(2).json();
        assert_eq!(verdicts(&replay), ["pass", "deny secret-file"]);
        assert_eq!(
            (&replay["verdicts"][0]["call"], &replay["skipped"]),
            (&json!("echo é"), &json!(0))
        );
    }
}

#[test]
fn a_damaged_line_is_skipped_with_its_number() {
    let lab = Lab::new();
    lab.put(
        "calls.jsonl",
        [
            "{\"tool_na",
            &bash("ls"),
            "{oops}",
            "{\"a\": 1}",
            &bash("cat .env"),
        ]
        .join("\n"),
    );
    let ran = lab
        .cli(&["replay", "calls.jsonl"])
        .exits(2)
        .says("2 calls")
        .says("3 damaged lines");
    ran.says("line 1: the JSON object is cut short")
        .says("line 3: not valid JSON")
        .says("line 4: not a hook");
}

#[test]
fn bad_input_is_named() {
    let lab = Lab::new();
    lab.put("call.json", bash("ls"));
    lab.put("bad.toml", "[shel]");
    lab.cli(&["replay"]).exits(1).says("--history");
    lab.cli(&["replay", "missing.json"])
        .exits(1)
        .says("cannot read missing.json");
    lab.cli(&["replay", "README.md"])
        .exits(1)
        .says("README.md holds no hook payload");
    lab.cli(&["replay", "docs"])
        .exits(1)
        .says("nothing to replay was found in docs");
    lab.cli(&["replay", "call.json", "--policy", "bad.toml"])
        .exits(1)
        .says("shel");
    lab.cli(&["replay", "call.json", "--against", "none.toml"])
        .exits(1)
        .says("none.toml");
    lab.cli(&["replay", "--history"])
        .exits(1)
        .says("no past session");
}

#[test]
fn colour_is_ours_alone() {
    let lab = Lab::new();
    let evil = "\u{1b}]0;x\u{7}\u{9b}2J\r";
    let payload = json!({"session_id": evil, "tool_name": "Bash", "tool_input": {"command": format!("cat '{evil}/.env'")}});
    lab.put(&format!("{evil}/.env"), "API_TOKEN=not-a-real-token\n");
    let name = format!("{evil}.json");
    lab.put(&name, payload.to_string());
    let has_controls = |text: &str| text.contains(|c: char| c.is_control() && c != '\n');
    let forced =
        |args: &[&str]| feed(lab.toolrail().args(args).env("CLICOLOR_FORCE", "1"), b"").stdout;
    let plain = lab.cli(&["replay", &name]).stdout;
    for shown in [plain, forced(&["replay", &name, "--json"])] {
        assert!(
            shown.contains("/.env") && !has_controls(&shown),
            "{shown:?}"
        );
    }
    let coloured = forced(&["replay", &name]);
    assert!(
        coloured.contains("\u{1b}[31mdeny") && !has_controls(&coloured.replace("\u{1b}[", "")),
        "{coloured:?}"
    );
}
