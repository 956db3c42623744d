//! State and snapshots that earlier releases wrote, from `tests/fixtures/state/`.
//!
//! `tests/fixtures/make-state.sh` tells what happened in them.

use std::fs;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use rusqlite::Connection;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::lab::{Answer, Lab};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/state");
/// Where the fixtures were made.
const OLD_PROJECT: &str = "/project";

/// A lab whose state is a fixture's, moved to the lab's project.
fn lab_with(version: &str) -> Lab {
    let lab = Lab::clean();
    lab.cli(&["pause", "0s"]).exits(0);
    let state_file = lab.state_file();
    let state_dir = state_file.parent().unwrap();
    fs::remove_dir_all(state_dir).unwrap();
    let project = lab.project.to_str().unwrap();
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap();
    let now = i64::try_from(now.as_micros()).unwrap();

    let fixture = Path::new(FIXTURES).join(version);
    for entry in WalkDir::new(&fixture) {
        let original = entry.unwrap().into_path();
        let copy = state_dir.join(original.strip_prefix(&fixture).unwrap());
        if original.is_dir() {
            fs::create_dir_all(copy).unwrap();
        } else if original.extension().is_some_and(|ending| ending == "json") {
            let text = fs::read_to_string(original).unwrap();
            let mut snapshot: Value =
                serde_json::from_str(&text.replace(OLD_PROJECT, project)).unwrap();
            // Once a fixture is a month old, pruning would rightly drop what it holds.
            snapshot["at"] = now.into();
            fs::write(copy, snapshot.to_string()).unwrap();
        } else {
            fs::copy(original, copy).unwrap();
        }
    }
    let state = Connection::open(state_file).unwrap();
    let moved = "UPDATE records SET key=replace(key, ?1, ?2), value=replace(value, ?1, ?2), at=?3 \
        WHERE typeof(value)='text'";
    state.execute(moved, (OLD_PROJECT, project, now)).unwrap();
    lab
}

fn verdicts(lab: &Lab) -> String {
    let log = lab.cli(&["log", "--json"]).json();
    let lines = log.as_array().unwrap().iter();
    let verdicts: Vec<&str> = lines.map(|it| it["verdict"].as_str().unwrap()).collect();
    verdicts.join(" ")
}

/// A further call of the fixture's session, in the same turn.
fn go_on(lab: &Lab, tool: &str, input: &Value) -> Answer {
    let call =
        json!({"session_id": "old", "prompt_id": "p", "tool_name": tool, "tool_input": input});
    lab.hook("pre-tool-use", "PreToolUse", &call, &[])
}

/// Also has the files that were in the project when the fixture was saved.
fn lab_with_version_2() -> Lab {
    let lab = lab_with("v2");
    for (path, text) in [("users.md", "the user's\n"), ("agents.md", "the agent's\n")] {
        lab.put(path, text);
        // The mode is part of a file's version, and would otherwise depend on the umask.
        let mode = lab.program("chmod").args(["644", path]).status();
        assert!(mode.unwrap().success());
    }
    lab
}

#[test]
fn every_fixture_is_tested() {
    for entry in fs::read_dir(FIXTURES).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let test = format!("fn version_{}_opens_whole()", name.trim_start_matches('v'));
        assert!(include_str!("old_state.rs").contains(&test), "add {test}");
    }
}

#[test]
fn version_1_opens_whole() {
    let lab = lab_with("v1");
    assert_eq!(verdicts(&lab), "pass pass deny pass pass note pass");
    go_on(&lab, "mcp__a__get", &json!({})).denies("repeat");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("plan.md"), "the plan\n");
}

#[test]
fn version_2_opens_whole() {
    let lab = lab_with_version_2();
    assert_eq!(
        verdicts(&lab),
        "pass pass pass pass note deny pass pass note pass"
    );
    go_on(&lab, "mcp__a__get", &json!({})).denies("repeat");
    lab.cli(&["undo", "--list"]).says("yours, lost");
    lab.cli(&["undo"]).exits(0).says("./reset.sh");
    assert_eq!(lab.text("ideas.md"), "an idea\n");
    lab.cli(&["undo", "--path", "plan.md"]).exits(0);
    assert_eq!(lab.text("plan.md"), "the plan\n");
}

#[test]
fn version_2_still_knows_whose_each_file_is() {
    let lab = lab_with_version_2();
    go_on(&lab, "Bash", &json!({"command": "rm users.md"})).denies("unsaved-work");
    go_on(&lab, "Bash", &json!({"command": "rm agents.md"})).silent();
}

#[test]
fn version_2_has_a_checkpoint_that_restores() {
    let lab = lab_with_version_2();
    fs::remove_file(lab.path("users.md")).unwrap();
    // The undo first catches up, which files the deletion under the next free id.
    lab.cli(&["undo", "5"]).exits(0);
    assert_eq!(lab.text("users.md"), "the user's\n");
}
