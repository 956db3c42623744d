//! Decodes what the real hosts sent, and payloads made up to test one thing.
//!
//! `tests/fixtures/hosts/` has a `.jsonl` file of captured payloads for each host. The `.txt` file
//! beside it says what each payload means, in the line that [`describe`] gives.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::decode::{Decoded, decode};
use super::registry::{ALL, GUESTS, by_name};
use crate::model::{
    Action, Call, Capabilities, EditKind, Event, EventKind, Hook, Lines, Outcome, Session, Status,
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

/// An event in one line: who caused it, and what happened.
fn describe(event: &Event) -> String {
    let who = match (&event.session, &event.agent) {
        (Session::Named(_), None) => "main",
        (Session::Named(_), Some(_)) => "subagent",
        (Session::Inherited, _) => "orphan",
        (Session::Anonymous, _) => "anonymous",
    };
    format!("{who}: {}", describe_kind(&event.kind))
}

fn describe_kind(kind: &EventKind) -> String {
    match kind {
        EventKind::Before(call) => format!("before {}", describe_call(call)),
        EventKind::After(call, outcome) => {
            let outcome = describe_outcome(outcome);
            format!("after {} -> {outcome}", describe_call(call))
        }
        EventKind::BatchEnd(calls) => {
            let mut line = "batch".to_owned();
            for (call, outcome) in calls {
                line += &format!(" {} -> {}", call.tool, describe_outcome(outcome));
            }
            line
        }
        EventKind::Prompt { text, automatic } => {
            let label = if *automatic { "notice" } else { "prompt" };
            format!("{label} {:?}", text::excerpt(text, 30))
        }
        other => format!("{other:?}"),
    }
}

fn describe_call(call: &Call) -> String {
    match &call.action {
        Action::Shell(shell) => {
            let mut line = format!("shell {:?}", shell.command);
            if let Some(dir) = &shell.dir {
                line += &format!(" in {}", dir.display());
            }
            if shell.background {
                line += " in the background";
            }
            line
        }
        Action::Mcp { server } => format!("{} of {server}", call.tool),
        action => format!("{action:?}"),
    }
}

fn describe_outcome(outcome: &Outcome) -> String {
    let mut line = format!("{:?}", outcome.status);
    if let Some(code) = outcome.exit_code {
        line += &format!(" exit {code}");
    }
    if let Some(lines) = outcome.lines {
        line += &format!(" {lines:?}");
    }
    if let Some(dir) = &outcome.shell_dir {
        line += &format!(" now in {}", dir.display());
    }
    if outcome.truncated {
        line += " truncated";
    }
    format!("{line} {:?}", text::excerpt(&outcome.text, 40))
}

fn repository_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[test]
fn captured_payloads_are_recognised_and_decoded() {
    for host in ALL {
        let name = host.name();
        let payloads = repository_file(&format!("tests/fixtures/hosts/{name}.jsonl"));
        let meanings = repository_file(&format!("tests/fixtures/hosts/{name}.txt"));
        assert_eq!(payloads.lines().count(), meanings.lines().count(), "{name}");

        for (index, (payload, meaning)) in payloads.lines().zip(meanings.lines()).enumerate() {
            let place = format!("{name}.jsonl, line {}", index + 1);
            let event = decoded(payload, None, None).event;
            assert_eq!(event.host.name, name, "{place}");
            assert_eq!(describe(&event), meaning, "{place}");
            assert!(event.cwd.unwrap().starts_with("/project"), "{place}");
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
    let edits = json!([
        {"old_string": "one", "new_string": "uno"},
        {"old_string": "uno", "new_string": "1"},
        {"old_string": "two", "new_string": "2"},
    ]);
    let input = json!({"file_path": "a", "edits": edits});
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

fn is_cut(response: Value) -> bool {
    let payload = json!({"tool_name": "Bash", "tool_input": "cat a", "tool_response": response});
    outcome(&payload).truncated
}

#[test]
fn output_that_the_host_cut_is_marked() {
    assert!(!is_cut(json!({"stdout": "é".repeat(29_999)})));
    assert!(is_cut(json!({"stdout": "é".repeat(30_000)})));
    assert!(is_cut(
        json!({"stdout": "a", "persistedOutputPath": "/tmp/out"})
    ));
    assert!(is_cut(
        json!({"stdout": "a\n\n... [12 lines truncated] ..."})
    ));
}

fn lines_read(response: Value) -> Option<Lines> {
    let input = json!({"file_path": "a"});
    outcome(&json!({"tool_name": "Read", "tool_input": input, "tool_response": response})).lines
}

#[test]
fn a_read_reports_its_lines_only_if_the_result_does() {
    assert_eq!(lines_read(json!({})), None);
    let page = json!({"file": {"startLine": 1, "numLines": 2000, "totalLines": 2001}});
    let first_page = Lines::Range {
        first: 1,
        last: Some(2000),
    };
    assert_eq!(lines_read(page), Some(first_page));
}

fn codex_record(id: &str, exit_code: i32, output: &str) -> String {
    let item = json!({
        "type": "CommandExecution",
        "id": id,
        "exit_code": exit_code,
        "cwd": "file:///my%20app",
        "stdout": output,
    });
    json!({"type": "event_msg", "payload": {"item": item}}).to_string()
}

fn codex_result(id: &str, transcript: &Path) -> Value {
    json!({
        "turn_id": "t",
        "transcript_path": transcript,
        "tool_name": "Bash",
        "tool_input": "make",
        "tool_use_id": id,
    })
}

#[test]
fn codex_exit_codes_come_from_the_transcript() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rollout-1.jsonl");
    let records = [
        codex_record("long", 3, &"x".repeat(100_000)),
        codex_record("good", 0, "bad"),
        "{\"torn\": \"good".into(),
    ];
    fs::write(&path, records.join("\n")).unwrap();

    assert_eq!(
        describe(&event(&codex_result("good", &path), Hook::Post)),
        "anonymous: after shell \"make\" in /my app -> Succeeded exit 0 \"\""
    );
    assert_eq!(outcome(&codex_result("long", &path)).exit_code, Some(3));
    assert_eq!(outcome(&codex_result("bad", &path)).status, Status::Unknown);
    let without_transcript = codex_result("good", folder.path());
    assert_eq!(outcome(&without_transcript).status, Status::Unknown);
}

fn cursor_call(tool: &str, input: Value) -> Value {
    json!({
        "hook_event_name": "preToolUse",
        "conversation_id": "c",
        "workspace_roots": ["/p"],
        "tool_name": tool,
        "tool_input": input,
    })
}

/// Checks a payload that reaches a hook which was installed for Claude Code.
#[track_caller]
fn assert_guest(payload: &Value, host: &str, meaning: &str) {
    let event = decoded(&payload.to_string(), Some(Hook::Pre), Some("claude-code")).event;
    assert_eq!(event.host.name, host);
    let line = describe(&event);
    assert!(
        line.starts_with("main: ") && line.contains(meaning),
        "{line}"
    );
}

#[test]
fn cursor_is_recognised_in_claude_codes_hooks() {
    let shell = cursor_call("Shell", json!({"command": "ls"}));
    assert_guest(&shell, "cursor", "shell \"ls\"");
    let write = cursor_call("Write", json!({"file_path": "a", "content": "b"}));
    assert_guest(&write, "cursor", "Anchored");
}

#[test]
fn copilot_is_recognised_in_claude_codes_hooks() {
    let shell = json!({"sessionId": "s", "toolName": "bash", "toolArgs": "{\"command\": \"ls\"}"});
    assert_guest(&shell, "copilot", "shell \"ls\"");
    assert_guest(&json!({"sessionId": "s"}), "copilot", "Unknown");
    let read = json!({
        "hook_event_name": "PreToolUse",
        "session_id": "s",
        "timestamp": "2026-01-01T00:00:00Z",
        "tool_name": "Read",
        "tool_input": {"path": "a", "view_range": [2, -1]},
    });
    assert_guest(&read, "copilot", "first: 2, last: None");
}

/// The cells that follow a host's version in the table of docs/hosts.md.
fn capability_cells(host: &Capabilities) -> String {
    let moments = [
        host.note_before.then_some("before"),
        host.note_after.then_some("after"),
        host.note_after_failure.then_some("failure"),
        host.note_on_prompt.then_some("prompt"),
    ];
    let notes: Vec<&str> = moments.into_iter().flatten().collect();
    format!(
        "{} | {} | {} | {} | {} |",
        yes_or_no(host.ask),
        yes_or_no(host.rewrite_input),
        notes.join(", "),
        yes_or_no(host.refuse_stop),
        yes_or_no(host.end_turn)
    )
}

fn yes_or_no(is_able: bool) -> &'static str {
    if is_able { "yes" } else { "no" }
}

#[test]
fn the_documented_capabilities_are_the_declared_ones() {
    let page = repository_file("docs/hosts.md");
    let live_tests = repository_file("tests/live/hosts.py");
    for host in ALL {
        let name = host.name();
        let wiring = host.wiring();
        let start = format!("| {} | `{name}` | ", wiring.title);
        let Some(row) = page.lines().find_map(|line| line.strip_prefix(&start)) else {
            panic!("no row {start}");
        };
        let (version, cells) = row.split_once(" | ").unwrap();
        assert_eq!(cells, capability_cells(host.capabilities()), "{name}");
        assert!(
            live_tests.contains(&format!("{version}\"")),
            "the live tests do not pin {name} {version}"
        );
        let file_row = format!("| `{name}` | `{}`", wiring.file);
        assert!(page.contains(&file_row), "the file of {name}");
    }
}
