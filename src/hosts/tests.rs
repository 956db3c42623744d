//! Decodes what the real hosts sent. Beside each `.jsonl` file of payloads, a `.txt` file says in a line
//! what each one means.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::decode::{Decoded, decode};
use super::registry::{ALL, GUESTS, by_name};
use crate::model::{
    Action, Call, EditKind, Event, EventKind, Hook, Lines, Outcome, Session, Status,
};
use crate::util::text;

fn decoded<'a>(payload: &'a str, hook: Option<Hook>, host: Option<&str>) -> Decoded<'a> {
    decode(payload, hook, host.and_then(by_name), &|_| None).unwrap()
}

fn event(payload: &Value, hook: Hook) -> Event {
    decoded(&payload.to_string(), Some(hook), None).event
}

fn outcome(payload: &Value) -> Outcome {
    let EventKind::After(_, outcome) = event(payload, Hook::Post).kind else {
        panic!("not a result")
    };
    outcome
}

fn describe(event: &Event) -> String {
    let what = match &event.kind {
        EventKind::Before(call) => format!("before {}", describe_call(call)),
        EventKind::After(call, outcome) => {
            format!(
                "after {} -> {}",
                describe_call(call),
                describe_outcome(outcome)
            )
        }
        EventKind::BatchEnd(calls) => calls.iter().fold("batch".into(), |line, (call, outcome)| {
            format!("{line} {} -> {}", call.tool, describe_outcome(outcome))
        }),
        EventKind::Prompt { text, automatic } => {
            format!(
                "{} {:?}",
                if *automatic { "notice" } else { "prompt" },
                text::excerpt(text, 30)
            )
        }
        other => format!("{other:?}"),
    };
    let who = match (&event.session, &event.agent) {
        (Session::Named(_), None) => "main",
        (Session::Named(_), Some(_)) => "subagent",
        (Session::Inherited, _) => "orphan",
        (Session::Anonymous, _) => "anonymous",
    };
    format!("{who}: {what}")
}

fn describe_call(call: &Call) -> String {
    match &call.action {
        Action::Shell(shell) => {
            let dir = shell
                .dir
                .as_ref()
                .map(|dir| format!(" in {}", dir.display()))
                .unwrap_or_default();
            format!(
                "shell {:?}{dir}{}",
                shell.command,
                if shell.background {
                    " in the background"
                } else {
                    ""
                }
            )
        }
        Action::Mcp { server } => format!("{} of {server}", call.tool),
        action => format!("{action:?}"),
    }
}

fn describe_outcome(outcome: &Outcome) -> String {
    let details = [
        outcome.exit_code.map(|code| format!(" exit {code}")),
        outcome.lines.map(|lines| format!(" {lines:?}")),
        outcome
            .shell_dir
            .as_ref()
            .map(|dir| format!(" now in {}", dir.display())),
        outcome.truncated.then(|| " truncated".into()),
    ];
    let details: String = details.into_iter().flatten().collect();
    format!(
        "{:?}{details} {:?}",
        outcome.status,
        text::excerpt(&outcome.text, 40)
    )
}

#[test]
fn captured_payloads_are_recognised_and_decoded() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/hosts");
    for host in ALL {
        let name = host.capabilities().name;
        let payloads = fs::read_to_string(folder.join(format!("{name}.jsonl"))).unwrap();
        let meanings: Vec<String> = payloads
            .lines()
            .map(|payload| {
                let event = decoded(payload, None, None).event;
                assert_eq!(event.host.name, name, "{payload}");
                assert!(
                    event
                        .cwd
                        .as_ref()
                        .is_some_and(|cwd| cwd.starts_with("/project")),
                    "{payload}"
                );
                describe(&event)
            })
            .collect();

        let expected = fs::read_to_string(folder.join(format!("{name}.txt"))).unwrap();

        assert_eq!(meanings.len(), expected.lines().count(), "{name}");
        for (number, (meaning, expected)) in (1..).zip(meanings.iter().zip(expected.lines())) {
            assert_eq!(meaning, expected, "{name}.jsonl, line {number}");
        }
    }
}

#[test]
fn a_payload_typed_by_hand_may_use_any_hosts_names() {
    for tool in ["Bash", "bash", "terminal", "run_shell_command", "shell"] {
        let payload = format!(
            "\u{FEFF} {}\r\n",
            json!({"tool_name": tool, "tool_input": {"command": "ls"}})
        );
        assert_eq!(
            describe(&decoded(&payload, None, None).event),
            "anonymous: before shell \"ls\""
        );
    }
    let write = event(
        &json!({"tool_name": "Write", "tool_input": {"path": "a", "content": ""}}),
        Hook::Pre,
    );
    let Action::Edit(files) = &write.call().unwrap().action else {
        panic!("{write:?}")
    };
    assert_eq!(
        (files[0].path.to_str(), &files[0].change),
        (
            Some("a"),
            &EditKind::Whole {
                key: Some("content")
            }
        )
    );
}

#[test]
fn the_payload_names_the_event_and_else_the_subcommand_does() {
    assert!(matches!(
        event(&json!({}), Hook::Stop).kind,
        EventKind::Stop { answer: None }
    ));
    assert!(matches!(
        event(&json!({"hook_event_name": "Stop"}), Hook::Pre).kind,
        EventKind::Stop { .. }
    ));
    assert!(matches!(
        event(&json!({"hook_event_name": "Sneeze"}), Hook::Pre).kind,
        EventKind::Unknown
    ));
}

#[test]
fn no_odd_field_fails_a_decoder() {
    let keys = [
        "session_id",
        "cwd",
        "agent_id",
        "tool_input",
        "tool_response",
        "extra",
        "error",
        "tool_calls",
    ];
    for odd in [
        json!(null),
        json!(-1.5),
        json!(true),
        json!("é"),
        json!([[], 1]),
        json!({"file": 1, "content": {}}),
    ] {
        let mut payload: Value = keys.iter().map(|&key| (key, odd.clone())).collect();
        for (host, hook) in ALL
            .iter()
            .chain(GUESTS)
            .flat_map(|&host| Hook::ALL.map(|hook| (host, hook)))
        {
            for tool in ["Bash", "Read", "Edit", "apply_patch"] {
                payload["tool_name"] = tool.into();
                assert!(
                    decode(&payload.to_string(), Some(hook), Some(host), &|_| None).is_ok(),
                    "{payload}"
                );
            }
        }
    }
}

#[test]
fn what_is_no_payload_gets_its_cause() {
    for (payload, cause) in [
        (" ", "empty"),
        ("[]", "not a JSON object"),
        ("{\"a\":", "line 1"),
        ("{}", "no tool_name"),
    ] {
        let error = decode(payload, Some(Hook::Pre), None, &|_| None)
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_later_replacement_need_not_find_what_an_earlier_one_wrote() {
    let edit = |old: &str, new: &str| json!({"old_string": old, "new_string": new});
    let input = json!({"file_path": "a", "edits": [edit("one", "uno"), edit("uno", "1"), edit("two", "2")]});
    let event = event(
        &json!({"tool_name": "MultiEdit", "tool_input": input}),
        Hook::Pre,
    );
    let Action::Edit(files) = &event.call().unwrap().action else {
        panic!("{event:?}")
    };
    assert_eq!(
        files[0].change,
        EditKind::Anchored {
            anchors: vec!["one".into(), "two".into()]
        }
    );
}

#[test]
fn output_that_the_host_cut_is_marked() {
    let is_cut = |response| {
        outcome(&json!({"tool_name": "Bash", "tool_input": "cat a", "tool_response": response}))
            .truncated
    };
    assert!(!is_cut(json!({"stdout": "é".repeat(29_999)})));
    assert!(is_cut(json!({"stdout": "é".repeat(30_000)})));
    assert!(is_cut(
        json!({"stdout": "a", "persistedOutputPath": "/tmp/out"})
    ));
    assert!(is_cut(
        json!({"stdout": "a\n\n... [12 lines truncated] ..."})
    ));
}

#[test]
fn a_read_reports_its_lines_only_if_the_result_does() {
    let lines = |response| {
        outcome(&json!({"tool_name": "Read", "tool_input": {"file_path": "a"}, "tool_response": response}))
            .lines
    };
    assert_eq!(lines(json!({})), None);
    let page = json!({"file": {"startLine": 1, "numLines": 2000, "totalLines": 2001}});
    assert_eq!(
        lines(page),
        Some(Lines::Range {
            first: 1,
            last: Some(2000)
        })
    );
}

#[test]
fn codex_exit_codes_come_from_the_transcript() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rollout-1.jsonl");
    let record = |id: &str, exit_code: i32, output: &str| {
        let item = json!({"type": "CommandExecution", "id": id, "exit_code": exit_code, "cwd": "file:///my%20app", "stdout": output});
        json!({"type": "event_msg", "payload": {"item": item}}).to_string()
    };
    let records = [
        record("long", 3, &"x".repeat(100_000)),
        record("good", 0, "bad"),
        "{\"torn\": \"good".into(),
    ];
    fs::write(&path, records.join("\n")).unwrap();
    let post = |id: &str, path: &Path| json!({"turn_id": "t", "transcript_path": path, "tool_name": "Bash", "tool_input": "make", "tool_use_id": id});
    assert_eq!(
        describe(&event(&post("good", &path), Hook::Post)),
        "anonymous: after shell \"make\" in /my app -> Succeeded exit 0 \"\""
    );
    assert_eq!(outcome(&post("long", &path)).exit_code, Some(3));
    assert_eq!(outcome(&post("bad", &path)).status, Status::Unknown);
    assert_eq!(
        outcome(&post("good", folder.path())).status,
        Status::Unknown
    );
}

#[test]
fn cursor_and_copilot_are_recognised_in_claude_codes_hooks() {
    let cursor = |tool: &str, input: Value| json!({"hook_event_name": "preToolUse", "conversation_id": "c", "workspace_roots": ["/p"], "tool_name": tool, "tool_input": input});
    let copilot = json!({"hook_event_name": "PreToolUse", "session_id": "s", "timestamp": "2026-01-01T00:00:00Z", "tool_name": "Read", "tool_input": {"path": "a", "view_range": [2, -1]}});
    for (payload, host, meaning) in [
        (
            cursor("Shell", json!({"command": "ls"})),
            "cursor",
            "shell \"ls\"",
        ),
        (
            cursor("Write", json!({"file_path": "a", "content": "b"})),
            "cursor",
            "Anchored",
        ),
        (
            json!({"sessionId": "s", "toolName": "bash", "toolArgs": "{\"command\": \"ls\"}"}),
            "copilot",
            "shell \"ls\"",
        ),
        (json!({"sessionId": "s"}), "copilot", "Unknown"),
        (copilot, "copilot", "first: 2, last: None"),
    ] {
        let event = decoded(&payload.to_string(), Some(Hook::Pre), Some("claude-code")).event;
        assert_eq!(event.host.name, host);
        assert!(
            describe(&event).starts_with("main: ") && describe(&event).contains(meaning),
            "{}",
            describe(&event)
        );
    }
}

/// The table in docs/hosts.md, but for its column of versions.
#[test]
fn the_documented_abilities_are_the_declared_ones() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let page = fs::read_to_string(root.join("docs/hosts.md")).unwrap();
    let pins = fs::read_to_string(root.join("tests/live/hosts.py")).unwrap();
    for host in ALL {
        let (can, wiring) = (host.capabilities(), host.wiring());
        let notes = [
            (can.note_before, "before"),
            (can.note_after, "after"),
            (can.note_after_failure, "failure"),
            (can.note_on_prompt, "prompt"),
        ];
        let notes: Vec<&str> = notes
            .iter()
            .filter(|(able, _)| *able)
            .map(|&(_, when)| when)
            .collect();
        let [ask, rewrite, stop, end] = [can.ask, can.rewrite_input, can.refuse_stop, can.end_turn]
            .map(|able| if able { "yes" } else { "no" });
        let start = format!("| {} | `{}` | ", wiring.title, can.name);
        let row = page
            .lines()
            .find_map(|line| line.strip_prefix(&start))
            .unwrap_or_else(|| panic!("no row {start}"));
        let (version, rest) = row.split_once(" | ").unwrap();
        assert_eq!(
            rest,
            format!(
                "{ask} | {rewrite} | {} | {stop} | {end} |",
                notes.join(", ")
            ),
            "{}",
            can.name
        );
        assert!(
            pins.contains(&format!("{version}\"")),
            "the live tests do not pin {} {version}",
            can.name
        );
        assert!(
            page.contains(&format!("| `{}` | `{}`", can.name, wiring.file)),
            "the file of {}",
            can.name
        );
    }
}
