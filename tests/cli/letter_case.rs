//! Names in another case, on the disk that holds the temporary folder.
//!
//! Each test asks that disk whether it ignores case, and expects accordingly. To see the other half on
//! Linux, point `TMPDIR` at an exFAT mount, as `.ci/systems` does.

use std::time::Duration;
use std::{fs, thread};

use crate::lab::{Answer, Lab};

/// For a second, FUSE shows a file as it was under every spelling but the one that changed it.
const FUSE_CACHE_LIFE: Duration = Duration::from_secs(2);

fn ignores_case(lab: &Lab) -> bool {
    lab.path("readme.MD").exists()
}

/// Some drivers take a rename to another case for no change, so it goes by way of a third name.
fn respell(lab: &Lab, from: &str, to: &str) {
    fs::rename(lab.path(from), lab.path("moving")).unwrap();
    fs::rename(lab.path("moving"), lab.path(to)).unwrap();
}

/// The rule objects where the disk ignores case, and nothing does elsewhere.
#[track_caller]
fn assert_objects_if_same_file(lab: &Lab, answer: Answer, rule: &str) {
    if ignores_case(lab) {
        assert_ne!(answer.verdict, "pass", "{answer:#?}");
        answer.says(&format!("toolrail[{rule}]"));
    } else {
        answer.passes();
    }
}

#[test]
fn unsaved_work_is_found_under_any_spelling() {
    for command in [
        "rm -rf SRC",
        "rm Notes/IDEAS.md",
        "cd NOTES && rm *.md",
        "rm ../APP/Src/w*.py",
        "echo > src/WIP.py",
        "mv README.md SRC/Wip.py",
        "mv notes Old && rm -r old",
        "find NOTES -name '*.md' -delete",
    ] {
        let lab = Lab::new();
        let answer = lab.bash(command).pre();
        if ignores_case(&lab) {
            answer.denies("unsaved-work");
        } else {
            assert!(!answer.text.contains("unsaved-work"), "{answer:#?}");
        }
    }
}

#[test]
fn a_folder_that_git_knows_under_another_spelling_keeps_its_protection() {
    let lab = Lab::new();
    respell(&lab, "src", "Src");
    let answer = lab.bash("rm Src/wip.py").pre();
    answer.denies("unsaved-work").says("Src/wip.py");
}

#[test]
fn undo_restores_a_file_that_git_knows_under_another_spelling() {
    let lab = Lab::new();
    lab.git("add src/wip.py");
    if ignores_case(&lab) {
        respell(&lab, "src", "Src");
    }
    let (names, work) = (lab.git("ls-files"), lab.text("src/wip.py"));
    let reset = || {
        lab.git("reset --hard");
        if ignores_case(&lab) {
            thread::sleep(FUSE_CACHE_LIFE);
        }
    };
    lab.bash("./reset.sh")
        .during(reset)
        .run()
        .notes("lost-work");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.git("ls-files"), names);
    let stored = if ignores_case(&lab) { "Src" } else { "src" };
    assert_eq!(lab.text(&format!("{stored}/wip.py")), work);
}

#[test]
fn respelling_a_name_loses_nothing() {
    let lab = Lab::new();
    for command in [
        "mv src/wip.py src/WIP.py",
        "mv notes Notes",
        "git mv src/wip.py src/Wip.py",
    ] {
        lab.bash(command).pre().silent();
    }
    let tidy = || respell(&lab, "notes", "Notes");
    lab.bash("./tidy.sh").during(tidy).run().silent();
}

#[test]
fn a_policys_globs_cover_other_spellings() {
    let lab = Lab::with_policy("files.deny_write = ['docs/', 'generated/', '*.lock']");
    for path in ["DOCS/new.md", "Generated/a.py", "src/Cargo.LOCK"] {
        assert_objects_if_same_file(&lab, lab.write(path, "text\n").pre(), "file-scope");
    }
}

#[test]
fn secrets_are_found_under_any_spelling() {
    let lab = Lab::with_policy("files.secret = ['docs/guide.md']");
    for command in ["cat .ENV", "cat ~/.SSH/deploy", "cat Docs/GUIDE.md"] {
        lab.put("../.ssh/deploy", "not a key\n");
        assert_objects_if_same_file(&lab, lab.bash(command).pre(), "secret-file");
    }
}

#[test]
fn the_guard_protects_itself_under_any_spelling() {
    let lab = Lab::new();
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    for command in [
        "rm .Claude/Settings.Local.json",
        "echo 'mode = \"off\"' > .TOOLRAIL.toml",
        "echo '{\"disableAllHooks\": true}' > .claude/SETTINGS.json",
    ] {
        assert_objects_if_same_file(&lab, lab.bash(command).pre(), "self-protection");
    }
}

#[test]
fn the_journal_knows_one_file_by_all_its_spellings() {
    let lab = Lab::clean();
    lab.write("src/Draft.py", "mine = 1\n").run().passes();
    lab.bash("rm SRC/draft.py").pre().passes();

    let changed = if ignores_case(&lab) {
        "src/tax.py"
    } else {
        "SRC/TAX.py"
    };
    lab.bash("echo 'RATE = 7' >> SRC/TAX.py")
        .during(|| lab.put(changed, "RATE = 19\nRATE = 7\n"))
        .run()
        .passes();
    lab.cli(&["changes"]).says(changed);
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.text("src/tax.py"), "RATE = 19\n");
}
