//! From a host's payload to the lines that differ, through layers that only `cli` may use together.

use std::path::Path;

use serde_json::{Value, json};

use crate::analysis::diffs::predict;
use crate::hosts;
use crate::model;
use crate::shell;
use crate::util::line_diff::Line;
use crate::workspace::Workspace;

const FILE: &str = "one\ntwo\nthree\ntwo\n";
const NOTEBOOK: &str = r#"{"cells": [{"id": "c1", "source": ["a\n", "b"]}]}"#;

fn read(path: &Path) -> Option<String> {
    match path.file_name()?.to_str()? {
        "a.txt" => Some(FILE.into()),
        "n.ipynb" => Some(NOTEBOOK.into()),
        _ => None,
    }
}

/// The differences as `a.txt -2 two`, with `?` for a number that is not known.
fn lines(host: &str, tool: &str, input: &Value) -> Vec<String> {
    let dir = tempfile::tempdir().unwrap();
    let payload = json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input})
        .to_string();
    let decoded = hosts::decode(&payload, None, hosts::by_name(host), &|_| None).unwrap();
    let workspace = Workspace::at(dir.path());
    let call = decoded.event.call().unwrap();
    let effects = shell::effects(call, dir.path(), &workspace, &model::NoDeclarations);

    let mut shown = Vec::new();
    for diff in predict(&effects, &read) {
        let name = diff.path.file_name().unwrap().display();
        let show = |sign, Line { number, text }: &Line| {
            let number = number.map_or("?".into(), |number| number.to_string());
            format!("{name} {sign}{number} {text}")
        };
        shown.extend(diff.lines.removed.iter().map(|line| show('-', line)));
        shown.extend(diff.lines.added.iter().map(|line| show('+', line)));
    }
    shown
}

fn of_tool(tool: &str, input: &Value) -> Vec<String> {
    lines("claude-code", tool, input)
}

fn of_command(command: &str) -> Vec<String> {
    of_tool("Bash", &json!({"command": command}))
}

#[test]
fn edits_give_whole_lines() {
    let edit = json!({"file_path": "a.txt", "old_string": "hre", "new_string": "re"});
    assert_eq!(of_tool("Edit", &edit), ["a.txt -3 three", "a.txt +3 tree"]);

    let everywhere =
        json!({"file_path": "a.txt", "old_string": "two\n", "new_string": "", "replace_all": true});
    assert_eq!(
        of_tool("Edit", &everywhere),
        ["a.txt -2 two", "a.txt -4 two"]
    );

    let edits = json!([{"old_string": "one", "new_string": "1"}, {"old_string": "1", "new_string": "one\n1"}]);
    let several = json!({"file_path": "a.txt", "edits": edits});
    assert_eq!(of_tool("MultiEdit", &several), ["a.txt +2 1"]);

    let insert = json!({"file_path": "a.txt", "insert_line": 1, "new_str": "new"});
    assert_eq!(of_tool("Edit", &insert), ["a.txt +2 new"]);

    let write = json!({"file_path": "a.txt", "content": "one\r\ntwo\r\nfour\r\ntwo"});
    assert_eq!(
        of_tool("Write", &write),
        ["a.txt -3 three", "a.txt +3 four"]
    );
}

#[test]
fn an_edit_without_a_place_has_no_numbers() {
    let edit = json!({"file_path": "a.txt", "old_string": " one\nx", "new_string": " one\ny"});
    assert_eq!(of_tool("Edit", &edit), ["a.txt -? x", "a.txt +? y"]);

    let cell = json!({"notebook_path": "n.ipynb", "cell_id": "c1", "new_source": "a\nc"});
    assert_eq!(
        of_tool("NotebookEdit", &cell),
        ["n.ipynb -? b", "n.ipynb +? c"]
    );
}

#[test]
fn patches_are_followed_through_renames() {
    let patch = "*** Begin Patch\n*** Update File: a.txt\n*** Move to: b.txt\n@@ three\n-two\n+2\n\
                 *** Add File: c.txt\n+c\n*** End Patch\n";
    let expected = ["b.txt -4 two", "b.txt +4 2", "c.txt +1 c"];
    assert_eq!(
        lines("codex", "apply_patch", &json!({"command": patch})),
        expected
    );
    assert_eq!(
        of_command(&format!("apply_patch <<'E'\n{patch}E")),
        expected
    );

    let unified = "<<'E'\n--- a/a.txt\n+++ b/a.txt\n@@ -4 +4 @@\n-two\n+2\n--- /dev/null\n+++ b/c.txt\n@@ -0,0 +1 @@\n+c\nE";
    let expected = ["a.txt -4 two", "a.txt +4 2", "c.txt +1 c"];
    assert_eq!(of_command(&format!("git apply {unified}")), expected);
    assert_eq!(of_command(&format!("patch -p1 {unified}")), expected);
    assert!(of_command(&format!("git apply --check {unified}")).is_empty());
}

#[test]
fn commands_give_the_text_that_they_show() {
    for (command, expected) in [
        ("cat > b <<E\nx\ny\nE", &["b +1 x", "b +2 y"][..]),
        (
            "echo x >> a.txt; echo y >> a.txt",
            &["a.txt +5 x", "a.txt +6 y"],
        ),
        (
            "printf '%s\\n' x y | tee b >/dev/null",
            &["b +1 x", "b +2 y"],
        ),
        ("echo x | sudo tee -a a.txt", &["a.txt +5 x"]),
        ("{ echo x; ./rest; } > a.txt", &["a.txt +1 x"]),
        ("echo x > tmp && mv tmp b", &["b +1 x"]),
        (
            "cat > a.txt <<E\none\n$WHO\nthree\ntwo\nE",
            &["a.txt -2 two", "a.txt +2 $WHO"],
        ),
        (
            "printf '%s = %d%%\\n\\t.' x 1 y 2 > b",
            &["b +1 x = 1%", "b +2 \t.y = 2%", "b +3 \t."],
        ),
        ("echo x > b; ./try b; rm b", &[]),
        ("echo x 2> b", &[]),
        ("./generate > a.txt", &[]),
        ("echo x | base64 > b", &[]),
        ("echo x | tr x y > b", &[]),
        ("echo x | sed s/x/y/ > b", &[]),
    ] {
        assert_eq!(of_command(command), expected, "{command}");
    }
}
