//! `toolrail undo`: which snapshot it picks, what it leaves, and what it does when it cannot.

use std::fs;

use super::{IDEAS, WIP, command, quiet, script, sh, started, undo_id};

#[test]
fn edits_by_tools_and_by_sed_are_undoable() {
    let lab = started();
    lab.read("src/wip.py").run().silent();
    quiet(lab.edit("src/wip.py", WIP, "").run());
    lab.cli(&["undo"]).exits(0).says("src/wip.py");
    assert_eq!(lab.text("src/wip.py"), WIP);

    command(&lab, "sed -i.bak s/19/20/ src/tax.py")
        .run()
        .passes();
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("src/tax.py"), "RATE = 19\n");
}

#[test]
fn a_plain_undo_prefers_the_turns_loss_to_later_copies_and_then_takes_itself_back() {
    let lab = started();
    script(&lab, "rm -r notes").run().notes("lost-work");
    lab.write("a.txt", "1").run().silent();
    lab.write("a.txt", "2").run().silent();
    lab.cli(&["undo"]).exits(0).says("notes/ideas.md");
    assert_eq!(
        (lab.text("notes/ideas.md"), lab.text("a.txt")),
        (IDEAS.into(), "2".into())
    );
    lab.cli(&["undo"]).exits(0);
    assert!(!lab.path("notes/ideas.md").exists());

    lab.prompt("Next.");
    lab.write("a.txt", "3").run().silent();
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("a.txt"), "2");
}

#[test]
fn a_call_that_the_user_declined_is_never_undone() {
    for stops in [true, false] {
        let lab = started();
        lab.bash("git reset --hard").pre().denies("unsaved-work");
        lab.bash("git reset --hard").pre().asks("unsaved-work");
        if stops {
            lab.stop("I was not allowed to.").passes();
        }
        lab.user_writes("src/wip.py", "three more hours\n");
        lab.cli(&["undo"]).exits(1).says("no snapshot");
        assert_eq!(lab.text("src/wip.py"), "three more hours\n");
    }
}

#[test]
fn a_dry_run_changes_nothing_and_a_path_narrows_the_undo() {
    let lab = started();
    script(&lab, "rm -r notes src/wip.py")
        .run()
        .notes("lost-work");
    lab.cli(&["undo", "--dry-run"])
        .exits(0)
        .says("restore  notes/ideas.md");
    assert!(!lab.path("notes").exists());
    lab.cli(&["undo", "--path", "src/wip.py"]).exits(0);
    assert!(lab.text("src/wip.py") == WIP && !lab.path("notes").exists());
    lab.cli(&["undo", "--path", "notes"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
    lab.cli(&["undo", "--path", "README.md"])
        .exits(1)
        .says("no snapshot holds");
}

#[test]
fn a_file_that_the_user_has_changed_since_is_left_unless_forced() {
    let lab = started();
    let id = undo_id(&script(&lab, "git checkout -q . && rm -r notes").run().text);
    lab.user_writes("src/wip.py", "STATE = 'begun again'\n");
    lab.cli(&["undo", &id]).exits(0).says("Left src/wip.py");
    assert_eq!(lab.text("src/wip.py"), "STATE = 'begun again'\n");
    lab.cli(&["undo", &id, "--force"]).exits(0);
    assert_eq!(lab.text("src/wip.py"), WIP);
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("src/wip.py"), "STATE = 'begun again'\n");
}

#[test]
fn rescuing_lost_work_spares_what_the_user_may_have_saved_meanwhile() {
    let lab = started();
    let id = undo_id(
        &script(&lab, "rm -r notes; echo 'RATE = 7' > src/tax.py")
            .run()
            .text,
    );
    lab.cli(&["undo", &id]).exits(0).says("Left src/tax.py");
    assert_eq!(
        (lab.text("notes/ideas.md"), lab.text("src/tax.py")),
        (IDEAS.into(), "RATE = 7\n".into())
    );
}

#[test]
fn a_turn_is_taken_back_and_the_user_is_spared() {
    let lab = started();
    lab.write("earlier.py", "x = 1\n").run().silent();
    lab.stop("Done.");
    lab.prompt("Now the rest.");
    lab.read("src/wip.py").run().silent();
    lab.edit("src/wip.py", "afternoon", "evening")
        .run()
        .silent();
    quiet(
        script(
            &lab,
            "mkdir made && echo x > made/a && echo y > README.md && git rm -q docs/guide.md",
        )
        .run(),
    );
    quiet(script(&lab, "echo z >> src/cart.py && git add src/cart.py").run());
    lab.user_writes("draft.md", "mine\n");
    lab.user_writes("README.md", "# Mine\n");
    let undone = lab.cli(&["undo", "--turn"]).exits(0);
    undone
        .says("while the agent's commands ran")
        .says("Left README.md");
    assert_eq!(
        lab.git("status --porcelain"),
        " M README.md\n M src/wip.py\n?? draft.md\n?? earlier.py\n?? notes/\n"
    );
    assert!(lab.text("src/wip.py") == WIP && !lab.path("made").exists());
    lab.bash("git checkout src/wip.py")
        .pre()
        .denies("unsaved-work");

    lab.cli(&["undo"]).exits(0);
    assert!(lab.text("src/wip.py").contains("evening") && lab.path("made/a").exists());
}

#[test]
fn a_turn_leaves_a_database_unless_it_is_named() {
    let lab = started();
    lab.user_writes("dev.db", "rows\0");
    quiet(script(&lab, "echo more >> dev.db").run());
    lab.cli(&["undo", "--turn", "--force"])
        .exits(0)
        .says("Left dev.db");
    lab.cli(&["undo", "--turn", "--path", "dev.db"]).exits(0);
    assert_eq!(lab.text("dev.db"), "rows\0");
}

#[test]
fn a_turn_in_which_head_moved_needs_force() {
    let lab = started();
    quiet(
        script(
            &lab,
            "echo y > README.md && git commit -qm readme README.md",
        )
        .run(),
    );
    lab.cli(&["undo", "--turn"]).exits(1).says("HEAD has moved");
    lab.cli(&["undo", "--turn", "--force"]).exits(0);
    assert_eq!(lab.text("README.md"), "# App\n");
}

#[cfg(unix)]
#[test]
fn one_file_that_cannot_be_restored_does_not_hold_up_the_rest() {
    let lab = started();
    script(&lab, "rm -r notes src/wip.py")
        .run()
        .notes("lost-work");
    lab.put("../other/ideas.md", "other\n");
    sh(&lab, "ln -s ../other notes");
    lab.cli(&["undo"])
        .exits(1)
        .says("cannot restore notes/ideas.md: notes is now a link");
    assert_eq!(
        (lab.text("../other/ideas.md"), lab.text("src/wip.py")),
        ("other\n".into(), WIP.into())
    );
}

#[test]
fn a_damaged_copy_is_not_restored() {
    let lab = started();
    script(&lab, "rm -r notes").run().notes("lost-work");
    for object in fs::read_dir(lab.state_file().with_file_name("snapshots/objects")).unwrap() {
        fs::write(object.unwrap().path(), IDEAS.to_uppercase()).unwrap();
    }
    lab.cli(&["undo"]).exits(1).says("its copy is damaged");
    assert!(!lab.path("notes/ideas.md").exists());
}

#[test]
fn work_comes_back_when_the_state_is_lost() {
    let lab = started();
    script(&lab, "rm -r notes").run().notes("lost-work");
    for ending in ["db", "db-wal", "db-shm"] {
        fs::remove_file(lab.state_file().with_extension(ending)).ok();
    }
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn copies_that_went_missing_are_made_again_at_the_next_prompt() {
    let lab = started();
    fs::remove_dir_all(lab.state_file().with_file_name("snapshots")).unwrap();
    lab.prompt("Go on.");
    script(&lab, "rm -r notes").run().notes("lost-work");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn the_list_shows_the_call_the_files_and_whose_they_were() {
    let lab = started();
    lab.write("a.txt", "1").run().silent();
    quiet(command(&lab, "rm a.txt").run());
    lab.bash("acme reset")
        .during(|| sh(&lab, "rm -r notes"))
        .run();
    let rows = lab.cli(&["undo", "--list", "--json"]).json();
    let columns = |row: usize| {
        ["call", "files", "whose"]
            .map(|key| rows[row][key].to_string())
            .join(" ")
    };
    assert_eq!(
        columns(0),
        r#""Bash acme reset" ["notes/ideas.md"] "yours""#
    );
    assert_eq!(columns(1), r#""Bash rm a.txt" ["a.txt"] "the agent's""#);
    assert_eq!(rows.as_array().unwrap().len(), 2);
}
