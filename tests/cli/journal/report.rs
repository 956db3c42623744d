//! The changed files on the report page.

use serde_json::{Value, json};

use super::{script, started};
use crate::lab::Lab;

fn page(lab: &Lab, options: &[&str]) -> String {
    let args = [&["report", "--output", "-"], options].concat();
    lab.cli(&args).exits(0).stdout
}

fn turns(page: &str) -> Vec<Value> {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    let data: Value = serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap();
    data["sessions"][0]["turns"].as_array().unwrap().clone()
}

#[test]
fn each_turn_lists_its_own_files_by_name_only() {
    let lab = started();
    lab.write("<b>.py", "only_in_the_file = 1\n").run().silent();
    lab.prompt("Just look.");
    lab.user_writes("mine.txt", "the user's\n");
    lab.prompt("Now clean up.");
    script(&lab, "rm -r notes").run().notes("lost-work");

    let page = page(&lab, &[]);
    let turns = turns(&page);
    assert_eq!(turns.len(), 2);
    assert_eq!(
        turns[0]["files"],
        json!([{"path": "<b>.py", "change": "created", "by": "agent", "lost": false, "snapshots": [1]}])
    );
    assert_eq!(
        turns[1]["files"],
        json!([{"path": "notes/ideas.md", "change": "deleted", "by": "during-call", "lost": true, "snapshots": [3]}])
    );
    for text in ["<b>.py", "only_in_the_file", "first idea"] {
        assert!(!page.contains(text), "{text}");
    }
}

#[test]
fn a_long_list_is_cut_but_keeps_the_losses() {
    let lab = started();
    script(&lab, "seq 120 | xargs touch; rm src/wip.py").run();
    let turn = &turns(&page(&lab, &[]))[0];
    assert_eq!(turn["files"][0]["path"], "src/wip.py");
    assert_eq!(turn["files"].as_array().unwrap().len(), 100);
    assert_eq!(turn["unlisted"], 21);
}

#[test]
fn a_replay_lists_no_files() {
    let lab = started();
    let file = lab.root.join("recording.jsonl").display().to_string();
    lab.write("a.py", "x = 1\n")
        .env("TOOLRAIL_RECORD", &file)
        .run();
    assert_eq!(turns(&page(&lab, &[])).len(), 1);
    assert_eq!(turns(&page(&lab, &[&file])).len(), 0);
}
