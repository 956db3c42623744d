//! The state, the checkpoint and the snapshots follow a project that is renamed, and never a copy of it.

use std::fs;
use std::path::Path;

use super::{IDEAS, WIP, command, quiet, script, session_event, sh, start, started, undo_id};
use crate::lab::{Lab, feed};

fn rename(lab: &mut Lab, name: &str) {
    let new = lab.home.join(name);
    fs::rename(&lab.project, &new).unwrap();
    lab.project = new;
}

/// With its state in `.toolrail/`, as after a hook in a sandbox.
fn with_state_inside() -> Lab {
    let lab = Lab::new();
    lab.put(".toolrail/.gitignore", "*\n");
    lab.put(".toolrail/state.db", "");
    let lab = start(lab);
    assert!(!lab.state_root().exists());
    lab
}

/// The agent writes a file, and a script deletes the user's notes. Returns the id of that loss.
fn work_and_lose_notes(lab: &Lab) -> String {
    lab.write("made.py", "x = 1\n").run().silent();
    undo_id(&script(lab, "rm -r notes").run().notes("lost-work").text)
}

fn changed_paths(lab: &Lab) -> Vec<String> {
    let listing = lab.cli(&["changes", "--json"]).exits(0).json();
    let changes = listing["changes"].as_array().unwrap().iter();
    changes
        .map(|change| change["path"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn every_form_of_undo_works_straight_after_a_rename() {
    for make_lab in [started, with_state_inside] {
        for (form, has_hook) in [
            ("", false),
            ("ID", false),
            ("--turn", false),
            ("--turn", true),
        ] {
            let mut lab = make_lab();
            let id = work_and_lose_notes(&lab);
            let former = lab.project.clone();
            rename(&mut lab, "shop");
            if has_hook {
                quiet(script(&lab, "true").run());
            }
            let line = format!("undo {}", form.replace("ID", &id));
            lab.cli(&Vec::from_iter(line.split_whitespace())).exits(0);
            assert_eq!(lab.text("notes/ideas.md"), IDEAS, "{line}");
            assert_eq!(lab.text("src/wip.py"), WIP);
            assert_eq!(lab.path("made.py").exists(), form != "--turn");
            assert!(!former.exists());
        }
    }
}

#[test]
fn a_rename_is_no_change_and_each_file_keeps_its_owner() {
    for make_lab in [started, with_state_inside] {
        let mut lab = make_lab();
        work_and_lose_notes(&lab);
        for name in ["shop", "store", "app"] {
            rename(&mut lab, name);
            assert_eq!(changed_paths(&lab), ["made.py", "notes/ideas.md"]);
        }
        rename(&mut lab, "last");
        quiet(script(&lab, "true").run());
        quiet(command(&lab, "rm made.py").run());
        script(&lab, "rm src/wip.py").run().notes("lost-work");
    }
}

#[test]
fn a_call_that_was_open_at_the_rename_is_closed_under_the_new_name() {
    let mut lab = started();
    lab.bash("acme task").pre().passes();
    sh(&lab, "rm -r notes");
    rename(&mut lab, "shop");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn a_hook_that_still_comes_with_the_old_path_does_no_harm() {
    let mut lab = started();
    work_and_lose_notes(&lab);
    let stop = lab.payload("Stop", &serde_json::json!({}));
    rename(&mut lab, "shop");
    feed(lab.toolrail().arg("stop"), stop.to_string().as_bytes()).exits(0);
    assert_eq!(changed_paths(&lab), ["made.py", "notes/ideas.md"]);
}

#[test]
fn undo_of_a_turn_still_notices_that_head_has_moved() {
    let mut lab = started();
    work_and_lose_notes(&lab);
    rename(&mut lab, "shop");
    lab.git("commit -q --allow-empty -m later");
    lab.cli(&["undo", "--turn"]).exits(1).says("HEAD has moved");
}

#[test]
fn the_state_follows_although_a_link_or_another_folder_has_the_old_name() {
    for replacement in ["ln -s shop ../app", "mkdir ../app"] {
        let mut lab = started();
        work_and_lose_notes(&lab);
        rename(&mut lab, "shop");
        sh(&lab, replacement);
        lab.cli(&["undo"]).exits(0);
        assert_eq!(lab.text("notes/ideas.md"), IDEAS);
    }
}

#[test]
fn a_copy_does_not_take_the_originals_state() {
    let mut lab = started();
    work_and_lose_notes(&lab);
    sh(&lab, "cp -a . ../copy");
    rename(&mut lab, "shop");
    lab.project = lab.home.join("copy");
    lab.cli(&["undo"]).exits(1).says("no snapshot");
    quiet(script(&lab, "true").run());
    lab.project = lab.home.join("shop");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn a_copy_with_state_inside_leaves_the_original_alone() {
    let mut lab = with_state_inside();
    work_and_lose_notes(&lab);
    sh(&lab, "cp -a . ../copy");
    lab.project = lab.home.join("copy");
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
    assert!(lab.home.join("app/made.py").exists() && !lab.home.join("app/notes").exists());
}

#[test]
fn a_project_that_was_made_anew_at_its_path_can_be_renamed_too() {
    let mut lab = started();
    sh(
        &lab,
        "cp -a . ../anew && cd .. && mv app old && mv anew app",
    );
    session_event(&lab, "s1", "SessionStart", "resume");
    work_and_lose_notes(&lab);
    rename(&mut lab, "shop");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn a_snapshot_of_format_1_follows_too() {
    let mut lab = Lab::clean();
    lab.cli(&["pause", "0s"]).exits(0);
    let dir = lab.state_file().parent().unwrap().to_owned();
    fs::remove_dir_all(&dir).unwrap();
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/state/v1");
    let copied = lab.program("cp").arg("-R").args([&fixture, &dir]).status();
    assert!(copied.unwrap().success());
    let list = dir.join("snapshots/1.json");
    let text = fs::read_to_string(&list).unwrap();
    fs::write(
        list,
        text.replace("/project", lab.project.to_str().unwrap()),
    )
    .unwrap();

    lab.cli(&["log"]).exits(0);
    for name in ["shop", "store"] {
        rename(&mut lab, name);
        lab.cli(&["undo", "--list"]).exits(0).says("plan.md");
    }
    lab.cli(&["undo", "1"]).exits(0);
    assert!(lab.path("plan.md").exists() && !lab.home.join("app").exists());
}
