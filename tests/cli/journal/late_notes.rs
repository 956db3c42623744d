//! How the model hears of lost work in a host that takes no note around a call.

use serde_json::{Value, json};

use super::{IDEAS, sh, undo_id};
use crate::lab::{Lab, feed};

/// Sends an event as OpenHands does. Returns the reason if it is denied.
fn send(lab: &Lab, subcommand: &str, event: &str, command: Option<&str>) -> Option<String> {
    let mut payload = json!({"event_type": event, "session_id": "s1", "working_dir": lab.project});
    if let Some(command) = command {
        payload["tool_name"] = "terminal".into();
        payload["tool_input"] = json!({"command": command});
    }
    if event == "PostToolUse" {
        payload["tool_response"] = json!({"content": [], "exit_code": 0});
    }
    let input = payload.to_string();
    let ran = feed(lab.toolrail().arg(subcommand), input.as_bytes());
    let answer: Value = serde_json::from_str(&ran.stdout).unwrap_or_default();
    answer["reason"].as_str().map(str::to_owned)
}

fn before(lab: &Lab, command: &str) -> Option<String> {
    send(lab, "pre-tool-use", "PreToolUse", Some(command))
}

fn stop(lab: &Lab) -> Option<String> {
    send(lab, "stop", "Stop", None)
}

fn lose_notes(lab: &Lab) {
    assert_eq!(before(lab, "acme reset"), None);
    sh(lab, "rm -r notes");
    send(lab, "post-tool-use", "PostToolUse", Some("acme reset"));
}

#[test]
fn the_next_call_is_refused_once_and_names_the_call_that_lost_the_work() {
    let lab = Lab::new();
    lose_notes(&lab);
    let reason = before(&lab, "acme build").unwrap();
    for part in ["[lost-work]", "acme reset", "notes/ideas.md", "may repeat"] {
        assert!(reason.contains(part), "{reason}");
    }
    assert_eq!(before(&lab, "acme build"), None);
    assert_eq!(stop(&lab), None);
    lab.cli(&["undo", &undo_id(&reason)]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn a_stop_is_refused_once() {
    let lab = Lab::new();
    lose_notes(&lab);
    assert!(stop(&lab).unwrap().contains("toolrail undo"));
    assert_eq!(stop(&lab), None);
}

#[test]
fn nothing_is_refused_during_a_pause_or_a_trial_run() {
    let paused = Lab::new();
    paused.cli(&["pause", "10m"]).exits(0);
    for lab in [paused, Lab::with_policy("mode = 'observe'")] {
        lose_notes(&lab);
        assert_eq!(before(&lab, "acme build"), None);
        assert_eq!(stop(&lab), None);
    }
}
