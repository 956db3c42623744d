//! The less obvious ways in which git discards work. Each verdict is held against what the command
//! then really does, inside its own lab.

use std::fs;

use crate::journal::{command, quiet, sh, start};
use crate::lab::Lab;
use crate::loss::judge_all;

const SUBMODULE: &str = "git init -q ../lib && cd ../lib && echo a > a.c && git add . \
    && git commit -qm a && cd ../app && git -c protocol.file.allow=always submodule add -q ../lib lib \
    && git commit -qm lib";

/// Two branches that disagree on `src/tax.py`. `topic` also adds a file, which merges cleanly.
const BRANCHES: &str = "git checkout -qb topic && echo t > src/tax.py && echo n > new.py \
    && git add . && git commit -qm t && git checkout -q main && echo m > src/tax.py && git commit -qam m";

fn lab_after(setup: &str) -> Lab {
    let lab = Lab::clean();
    sh(&lab, setup);
    start(lab)
}

/// The command is refused, and rightly: it takes the content of `file`.
#[track_caller]
fn loses(setup: &str, text: &str, file: &str) {
    let lab = lab_after(setup);
    let before = lab.text(file);
    let answer = lab.bash(text).pre();
    assert_eq!(answer.verdict, "deny", "{text}: {answer:?}");
    answer.denies("unsaved-work").says(file);
    sh(&lab, text);
    assert_ne!(
        fs::read_to_string(lab.path(file)).ok(),
        Some(before),
        "{text}"
    );
}

/// The command runs without a word, and rightly: it leaves `file` as it is.
#[track_caller]
fn keeps(setup: &str, text: &str, file: &str) {
    let lab = lab_after(setup);
    let before = lab.text(file);
    quiet(command(&lab, text).run());
    assert_eq!(lab.text(file), before, "{text}");
}

/// The refusal advises a copy, with which the command passes, and from which `file` comes back.
#[track_caller]
fn passes_with_the_advised_copy(setup: &str, text: &str, file: &str) {
    let lab = lab_after(setup);
    let before = lab.text(file);
    let answer = lab.bash(text).pre().denies("unsaved-work");
    let copy = answer.suggestion();
    let archive = copy.split(' ').nth(2).unwrap();
    assert!(archive.starts_with(lab.root.to_str().unwrap()), "{copy}");
    quiet(command(&lab, &format!("{copy} {text}")).run());
    sh(&lab, &format!("tar -xf {archive}"));
    assert_eq!(lab.text(file), before);
}

#[test]
fn work_in_a_submodule_is_not_overwritten() {
    let changed = format!("{SUBMODULE} && echo work >> lib/a.c");
    for text in [
        "git submodule update --force",
        "git submodule --quiet update -f --recursive -- lib",
        "git submodule deinit -f lib",
        "git submodule foreach git reset --hard",
        "git submodule foreach --recursive 'git checkout . && git clean -fd'",
        "git reset --hard --recurse-submodules",
    ] {
        loses(&changed, text, "lib/a.c");
    }
    keeps(&changed, "git submodule update --init", "lib/a.c");
    keeps(&changed, "git submodule update -f src", "lib/a.c");
    keeps(&changed, "git submodule foreach git status", "lib/a.c");
    let untracked = format!("{SUBMODULE} && echo work > lib/b.c");
    keeps(&untracked, "git submodule update -f", "lib/b.c");
    keeps(SUBMODULE, "git submodule deinit -f --all", "README.md");
    let stashing = "git submodule foreach git stash && git submodule update -f";
    lab_after(&changed).bash(stashing).pre().silent();
    passes_with_the_advised_copy(&changed, "git submodule update -f", "lib/a.c");
}

#[test]
fn a_resolution_is_work_and_an_untouched_conflict_is_none() {
    for (begin, end) in [
        ("git rebase topic", "git rebase --abort"),
        ("git rebase topic", "git rebase --skip"),
        ("git merge topic", "git merge --abort"),
        ("git merge topic", "git checkout --theirs src/tax.py"),
        ("git cherry-pick topic", "git cherry-pick --skip"),
        ("git revert topic", "git revert --abort"),
        (
            "git format-patch -1 --stdout topic | git am -3",
            "git am --abort",
        ),
    ] {
        let conflict = format!("{BRANCHES} && ! ({begin})");
        keeps(&conflict, end, "README.md");
        let resolved = format!("{conflict} && echo resolved > src/tax.py");
        loses(&resolved, end, "src/tax.py");
    }
}

#[test]
fn an_abort_is_judged_by_what_it_takes() {
    let merge = format!("{BRANCHES} && ! git merge topic");
    let staged = format!("{merge} && echo resolved > src/tax.py && git add src");
    loses(&staged, "git merge --abort", "src/tax.py");
    passes_with_the_advised_copy(&staged, "git merge --abort", "src/tax.py");
    let half_done = format!("{merge} && echo more >> src/tax.py");
    loses(&half_done, "git merge --abort", "src/tax.py");
    let one_side = format!("{merge} && git checkout --theirs src/tax.py && git add src");
    keeps(&one_side, "git merge --abort", "README.md");

    let unrelated = "echo more >> README.md";
    keeps(
        &format!("{merge} && {unrelated}"),
        "git merge --abort",
        "README.md",
    );
    let rebase = format!("{BRANCHES} && ! git rebase topic && {unrelated}");
    loses(&rebase, "git rebase --abort", "README.md");
    keeps(unrelated, "git rebase --abort || true", "README.md");
}

#[test]
fn an_alias_is_read_as_what_it_stands_for() {
    let setup = "echo work >> README.md && git config alias.wipe 'reset --hard' \
        && git config alias.again wipe && git config --global alias.co checkout \
        && git config alias.drop '!f() { git checkout -- \"$1\"; }; f' \
        && git config alias.status 'reset --hard' && git config alias.st status";
    for text in [
        "git wipe",
        "git again",
        "git co README.md",
        "cd src && git drop README.md",
        "git -c alias.st='!git reset --hard' st",
    ] {
        loses(setup, text, "README.md");
    }
    for text in ["git status", "git st", "git drop src", "git co -b fix"] {
        keeps(setup, text, "README.md");
    }
    let lab = lab_after("git config alias.mark '!touch marked'");
    lab.bash("git mark").pre().silent();
    assert!(!lab.path("marked").exists());
}

#[test]
fn reversing_the_work_trees_own_diff_discards_it() {
    let setup = "echo work >> README.md";
    loses(setup, "git diff | git apply -R", "README.md");
    loses(
        setup,
        "git diff HEAD README.md | git apply --reverse -",
        "README.md",
    );
    let lab = lab_after(setup);
    let reversals = ["git apply -R <(git diff)", "git diff | patch -R -p1"];
    judge_all(&lab, "deny", "unsaved-work", &reversals);
    let others = [
        "git diff src | git apply -R",
        "git diff HEAD~1 HEAD | git apply -R",
        "git diff | git apply -R --check",
        "git diff | git apply --cached",
        "git diff | tee kept.diff | git apply -R",
        "git diff > kept.diff && git apply -R kept.diff",
    ];
    judge_all(&lab, "pass", "", &others);
}

#[test]
fn a_sparse_checkout_takes_ignored_files_with_their_folder() {
    let secret = "echo KEY=1 > docs/.env";
    loses(secret, "git sparse-checkout set src", "docs/.env");
    loses(secret, "git sparse-checkout init", "docs/.env");
    keeps(secret, "git sparse-checkout set src docs", "docs/.env");
    keeps(secret, "git sparse-checkout set --no-cone src", "docs/.env");
    let held_back = format!("{secret} && echo draft > docs/draft.md");
    keeps(&held_back, "git sparse-checkout set src", "docs/.env");
    keeps(
        "echo work >> src/tax.py",
        "git sparse-checkout set docs",
        "src/tax.py",
    );
}

#[test]
fn a_change_that_status_does_not_show_is_still_work() {
    let assumed = "git update-index --assume-unchanged src/tax.py";
    keeps(assumed, "git reset --hard", "src/tax.py");
    let assumed = format!("{assumed} && echo work >> src/tax.py");
    for text in [
        "git reset --hard",
        "git checkout src",
        "git rm src/tax.py",
        "rm -r src",
    ] {
        loses(&assumed, text, "src/tax.py");
    }
    passes_with_the_advised_copy(&assumed, "git reset --hard", "src/tax.py");

    let skipped = "git update-index --skip-worktree src/tax.py && echo work >> src/tax.py";
    loses(skipped, "rm src/tax.py", "src/tax.py");
    keeps(skipped, "git reset --hard", "src/tax.py");
}
