//! Whose work a file is, across calls and sessions.

use super::{command, quiet, rescue, script, session_event, sh, start, started, undo_id};
use crate::lab::{Answer, Lab};

fn judge(lab: &Lab, session: &str, command: &str) -> Answer {
    lab.bash(command).field("session_id", session).pre()
}

/// Session `s1` has changed src/tax.py and written new.py.
fn with_sessions_work() -> Lab {
    let lab = start(Lab::clean());
    lab.read("src/tax.py").run().silent();
    lab.edit("src/tax.py", "19", "20").run().silent();
    lab.write("new.py", "x = 1\n").run().silent();
    lab
}

#[test]
fn a_script_that_rewrites_the_users_file_does_not_make_it_the_agents() {
    let lab = started();
    quiet(script(&lab, "echo more >> src/wip.py && mv notes archive").run());
    judge(&lab, "s1", "git checkout src/wip.py").denies("unsaved-work");
    judge(&lab, "s1", "rm -r archive").denies("unsaved-work");
}

#[test]
fn a_backup_is_the_agents_until_it_is_the_only_copy() {
    let lab = started();
    quiet(
        script(
            &lab,
            "cp notes/ideas.md first.bak && cp notes/ideas.md second.bak",
        )
        .run(),
    );
    quiet(command(&lab, "rm first.bak").run());
    quiet(script(&lab, "rm -r notes").run());
    judge(&lab, "s1", "rm second.bak").denies("unsaved-work");
}

#[test]
fn what_a_script_creates_is_the_sessions_own() {
    let lab = started();
    quiet(
        script(
            &lab,
            "mkdir made && echo a > made/a && cp -p notes/ideas.md made/b",
        )
        .run(),
    );
    quiet(command(&lab, "rm -r made").run());
}

#[test]
fn discarding_what_changed_during_a_call_names_the_copy() {
    let lab = start(Lab::clean());
    quiet(script(&lab, "echo 'RATE = 7' > src/tax.py").run());
    let answer = command(&lab, "git checkout -q .")
        .run()
        .notes("unsaved-work");
    assert!(!answer.text.contains("lost-work"), "{answer:#?}");
    lab.cli(&["undo", &undo_id(&answer.text)]).exits(0);
    assert_eq!(lab.text("src/tax.py"), "RATE = 7\n");
    rescue(
        &lab,
        script(&lab, "git checkout -q .").run().says("perhaps"),
        "src/tax.py",
    );
}

#[test]
fn work_stays_a_sessions_own_through_clear_resume_and_fork() {
    for (next, source) in [("s2", "clear"), ("s1", "resume"), ("s2", "fork")] {
        let lab = with_sessions_work();
        session_event(&lab, "s1", "SessionEnd", "");
        session_event(&lab, next, "SessionStart", source);
        judge(&lab, next, "git reset --hard && git clean -f").silent();
        session_event(&lab, next, "SessionEnd", "");
        session_event(&lab, "s3", "SessionStart", "clear");
        judge(&lab, "s3", "git reset --hard && git clean -f").silent();
    }
}

#[test]
fn an_ended_sessions_work_is_the_users_unless_it_is_named_exactly() {
    let lab = with_sessions_work();
    session_event(&lab, "s1", "SessionEnd", "");
    session_event(&lab, "s2", "SessionStart", "startup");
    judge(&lab, "s2", "git reset --hard").denies("unsaved-work");
    judge(&lab, "s2", "rm *.py").denies("unsaved-work");
    let answer = command(&lab, "rm new.py").field("session_id", "s2").run();
    lab.cli(&["undo", &undo_id(&answer.notes("unsaved-work").text)])
        .exits(0);
    assert_eq!(lab.text("new.py"), "x = 1\n");

    lab.user_writes("src/tax.py", "RATE = 21\n");
    judge(&lab, "s2", "git checkout src/tax.py").denies("unsaved-work");
}

#[test]
fn two_live_sessions_are_told_apart() {
    let lab = with_sessions_work();
    quiet(
        script(&lab, "echo y > theirs.py")
            .field("session_id", "s2")
            .run(),
    );
    judge(&lab, "s2", "rm new.py")
        .denies("unsaved-work")
        .says("another session");
    judge(&lab, "s1", "rm theirs.py").denies("unsaved-work");
    judge(&lab, "s2", "rm theirs.py").silent();
    rescue(
        &lab,
        script(&lab, "rm new.py").field("session_id", "s2").run(),
        "new.py",
    );
}

#[test]
fn an_edit_during_another_sessions_script_stays_with_its_maker() {
    let lab = started();
    let long_script = script(&lab, "echo y > theirs.py").field("session_id", "s2");
    long_script.pre().silent();
    lab.write("mine.py", "x = 1\n").run().silent();
    quiet(long_script.post());
    judge(&lab, "s1", "rm mine.py").silent();
    judge(&lab, "s2", "rm theirs.py").silent();
    judge(&lab, "s2", "rm mine.py").denies("unsaved-work");
}

#[test]
fn an_edit_of_what_the_user_has_just_changed_leaves_it_the_users() {
    let lab = start(Lab::clean());
    lab.user_writes("src/tax.py", "RATE = 7\n");
    lab.read("src/tax.py").run().silent();
    lab.edit("src/tax.py", "RATE", "TAX").run().silent();
    judge(&lab, "s1", "git checkout src/tax.py").denies("unsaved-work");
}

#[test]
fn undoing_a_commit_gives_each_file_back_to_its_owner() {
    let lab = started();
    lab.write("new.py", "x = 1\n").run().silent();
    command(&lab, "git add -A && git commit -qm all")
        .run()
        .notes("stray-commit");
    quiet(command(&lab, "git reset -q HEAD~1").run());
    judge(&lab, "s1", "rm new.py").silent();
    judge(&lab, "s1", "rm -r notes").denies("unsaved-work");
}

#[test]
fn a_file_that_an_ignore_rule_no_longer_hides_is_the_users() {
    let lab = Lab::new();
    lab.put_old("local/draft.txt", "draft\n");
    let lab = start(lab);
    quiet(
        script(
            &lab,
            "printf 'node_modules/\\ndist/\\n.env\\n' > .gitignore",
        )
        .run(),
    );
    judge(&lab, "s1", "rm -r local").denies("unsaved-work");
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.text("local/draft.txt"), "draft\n");
}

#[test]
fn a_repository_that_the_agent_cloned_is_its_own() {
    let lab = started();
    quiet(script(&lab, "git clone -q . copy && echo x > copy/scratch.txt").run());
    judge(&lab, "s1", "rm -rf copy").silent();
    sh(&lab, "sleep 0.03; echo mine > copy/mine.txt");
    judge(&lab, "s1", "rm -rf copy").denies("unsaved-work");
}
