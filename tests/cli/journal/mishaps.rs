//! Single turns in which it is easy to restore the wrong thing.

use super::tree::{differences, run_at_once, tree_of};
use super::{IDEAS, WIP, command, script, sh, started};
use crate::lab::{Lab, feed};

/// A lab whose files are clearly older than its last scan.
fn settled() -> Lab {
    let lab = started();
    sh(&lab, "git ls-files | xargs chmod 644");
    lab.user_writes("draft.md", "mine\n");
    lab.prompt("Go on.");
    lab
}

#[test]
fn folders_that_were_renamed_or_replaced_come_back_and_leave_nothing_behind() {
    let scripts = [
        "mv docs manual",
        "mv notes jottings",
        "mv notes jottings && ln -s jottings notes",
        "rm README.md && mv src README.md",
        "rm src/wip.py && mkdir -p src/wip.py/empty/too",
    ];
    let lab = settled();
    for text in scripts {
        lab.prompt("Go on.");
        let before = tree_of(&lab);
        script(&lab, text).run().passes();
        lab.cli(&["undo", "--turn"]).exits(0);
        assert_eq!(differences(&tree_of(&lab), &before), [""; 0], "{text}");
    }
}

#[test]
fn a_folder_that_one_command_replaced_with_a_file_comes_back() {
    let lab = settled();
    let text = "rm -r notes && echo gone > notes";
    lab.bash(text).pre().denies("unsaved-work");
    run_at_once(&lab, &lab.bash(text), text);
    assert_eq!(lab.text("notes"), "gone\n");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn a_file_that_only_comes_into_view_is_not_removed() {
    let lab = started();
    lab.user_writes("local/guide.txt", "mine\n");
    lab.user_writes("draft.md", "mine\n");
    script(&lab, "rm .gitignore docs/guide.md; touch local/new").run();
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.text("local/guide.txt"), "mine\n");
}

#[test]
fn the_users_edit_of_a_clean_file_between_two_calls_is_left() {
    let lab = settled();
    script(&lab, "git checkout -q .").run().notes("lost-work");
    lab.user_writes("src/wip.py", "STATE = 'begun again'\n");
    lab.read("src/wip.py").run();
    lab.edit("src/wip.py", "STATE", "STAGE").run().passes();
    lab.cli(&["undo", "--turn"])
        .exits(0)
        .says("Left src/wip.py");
    assert_eq!(lab.text("src/wip.py"), "STAGE = 'begun again'\n");
}

#[test]
fn the_users_version_of_a_file_that_the_turn_made_and_deleted_comes_back() {
    let lab = settled();
    lab.write("plan.md", "draft\n").run().silent();
    lab.user_writes("plan.md", "my own plan\n");
    script(&lab, "rm plan.md").run().notes("lost-work");
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.text("plan.md"), "my own plan\n");
}

#[test]
fn what_the_user_has_staged_since_stays_staged() {
    let lab = settled();
    script(&lab, "git add src/wip.py").run().passes();
    sh(
        &lab,
        "echo staged > src/wip.py && git add src/wip.py && echo later > src/wip.py",
    );
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.git("show :src/wip.py"), "staged\n");
}

#[test]
fn a_clean_file_that_was_taken_out_of_the_index_goes_back_in() {
    let lab = settled();
    let status = lab.git("status --porcelain");
    script(&lab, "git rm -q --cached README.md").run().passes();
    command(&lab, "git rm -q src/tax.py").run().passes();
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.git("status --porcelain"), status);
}

#[test]
fn one_unreadable_file_does_not_void_a_snapshot() {
    let lab = started();
    sh(
        &lab,
        "mkdir local && echo data > local/a && echo hidden > local/b && chmod 000 local/b",
    );
    sh(
        &lab,
        "echo hidden > notes/locked.md && chmod 000 notes/locked.md",
    );
    // Root reads whatever the modes say, unless it gives up that power.
    let is_root = lab.program("id").arg("-u").output().unwrap().stdout == b"0\n";
    let fields =
        serde_json::json!({"tool_name": "Bash", "tool_input": {"command": "rm -rf local notes"}});
    let mut answer = String::new();
    // The first attempt is refused, and the second is put to the user.
    for _ in 0..2 {
        let mut hook = lab.program(if is_root { "setpriv" } else { "env" });
        if is_root {
            hook.arg("--bounding-set=-dac_override,-dac_read_search");
        }
        hook.arg(lab.toolrail().get_program()).arg("pre-tool-use");
        answer = feed(
            &mut hook,
            lab.payload("PreToolUse", &fields).to_string().as_bytes(),
        )
        .stdout;
    }
    assert!(answer.contains("no copy is kept of"), "{answer}");
    sh(&lab, "rm -rf local notes");
    lab.cli(&["undo"]).exits(1).says("cannot restore local/b");
    assert_eq!(lab.text("local/a"), "data\n");
    assert_eq!(
        (lab.text("notes/ideas.md"), lab.text("src/wip.py")),
        (IDEAS.into(), WIP.into())
    );
}

#[test]
fn a_mode_that_was_changed_through_a_link_comes_back() {
    let lab = settled();
    sh(&lab, "ln -s README.md link");
    let before = tree_of(&lab);
    command(&lab, "chmod 755 link").run().passes();
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(tree_of(&lab), before);
}

#[test]
fn taking_back_an_undo_that_changed_nothing_changes_nothing() {
    let lab = settled();
    let before = tree_of(&lab);
    command(&lab, "mv docs manual").run().passes();
    command(&lab, "mv manual docs").run().passes();
    lab.cli(&["undo", "--turn"]).exits(0);
    lab.cli(&["undo"]).exits(0);
    assert_eq!(tree_of(&lab), before);
}

#[test]
fn a_discarded_edit_is_seen_where_no_temporary_file_can_be_made() {
    let lab = settled();
    lab.user_writes("src/tax.py", "RATE = 19\nREDUCED = 7\n");
    script(&lab, "git checkout src/tax.py")
        .env("TMPDIR", "/no/such/folder")
        .run()
        .notes("lost-work");
}
