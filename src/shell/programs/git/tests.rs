//! Examples of git's subcommands, on the imaginary disk of `shell/tests.rs`.

use crate::model::{EffectKind, GitAction, Ignored, Refspec, Spared};
use crate::shell::programs::tests::described;
use crate::shell::tests::read;

fn actions(command: &str) -> Vec<GitAction> {
    let mut actions = Vec::new();
    for effect in read(command).kinds() {
        if let EffectKind::Git(git) = effect {
            actions.push(git.action.clone());
        }
    }
    actions
}

fn strings(words: &[&str]) -> Vec<String> {
    words.iter().map(|word| word.to_string()).collect()
}

fn discard_from(revision: &str, paths: &[&str], spares: Spared) -> GitAction {
    GitAction::Discard {
        pathspecs: strings(paths),
        source: Some(revision.to_owned()),
        staged_too: true,
        spares,
    }
}

fn switch_to(branch: &str) -> GitAction {
    GitAction::Switch {
        branch: Some(branch.to_owned()),
    }
}

fn push_to(branch: &str) -> Refspec {
    Refspec {
        branch: Some(branch.to_owned()),
        force: false,
        delete: false,
    }
}

#[test]
fn reset_and_restore_discard_or_only_unstage() {
    assert_eq!(
        actions("git reset --hard main~1"),
        [discard_from("main~1", &[], Spared::Nothing)]
    );
    assert_eq!(
        actions("git read-tree --reset -u $REV"),
        [discard_from("HEAD", &[], Spared::Nothing)]
    );
    assert_eq!(
        actions("git restore -SW *.txt"),
        [discard_from("HEAD", &["a.txt", "b.txt"], Spared::Nothing)]
    );
    for command in [
        "git reset HEAD a.txt",
        "git restore --staged a.txt",
        "git rm --cached a.txt",
    ] {
        let pathspecs = strings(&["a.txt"]);
        assert_eq!(
            actions(command),
            [GitAction::Unstage { pathspecs }],
            "{command}"
        );
    }
}

#[test]
fn checkout_tells_paths_from_branches_where_it_can() {
    assert_eq!(
        actions("git checkout main -- a.txt"),
        [discard_from("main", &["a.txt"], Spared::NewlyAdded)]
    );
    assert_eq!(
        actions("git checkout a.txt"),
        [GitAction::CheckoutEither {
            name: "a.txt".to_owned(),
            pathspecs: Vec::new()
        }]
    );
    assert_eq!(
        actions("git checkout -f main"),
        [
            discard_from("main", &[], Spared::Nothing),
            switch_to("main")
        ]
    );
    for command in [
        "git checkout fix",
        "git checkout -b fix src",
        "git switch -c fix",
        "git branch -m fix",
        "git rebase main fix",
    ] {
        assert_eq!(actions(command), [switch_to("fix")], "{command}");
    }
}

#[test]
fn clean_keeps_the_options_that_choose_files() {
    let clean = GitAction::Clean {
        options: strings(&["-d", "-ff", "--exclude=.env"]),
        pathspecs: strings(&["src"]),
        ignored: Ignored::Too,
    };
    assert_eq!(actions("git clean -ffdx -e .env src"), [clean]);
}

#[test]
fn stash_entries_get_their_full_names() {
    let entry = "stash@{0}".to_owned();
    assert_eq!(
        actions("git stash pop"),
        [GitAction::Unstash { entry, keep: false }]
    );
    let entry = Some("stash@{2}".to_owned());
    assert_eq!(
        actions("git stash drop 2"),
        [GitAction::DropStash { entry }]
    );
}

#[test]
fn a_refspec_may_force_or_delete_by_itself() {
    let refspecs = vec![
        push_to("fix"),
        Refspec {
            force: true,
            ..push_to("main")
        },
        Refspec {
            delete: true,
            ..push_to("old")
        },
    ];
    assert_eq!(
        actions("git push origin fix +HEAD:refs/heads/main :old"),
        [GitAction::Push { refspecs }]
    );
}

#[test]
fn careful_forms_have_no_action() {
    for command in [
        "git reset --soft HEAD~1",
        "git restore -p a.txt",
        "git checkout -p a.txt",
        "git clean -d",
        "git clean -fn",
        "git branch -d fix",
        "git worktree remove ../other",
        "git commit --dry-run",
        "ssh web git reset --hard",
    ] {
        assert_eq!(actions(command), [], "{command}");
    }
}

#[test]
fn some_subcommands_have_ordinary_effects() {
    assert_eq!(described(&read("git fetch")), ["reach example.com"]);
    assert_eq!(
        described(&read("git clone --depth 1 https://example.org/a/tool.git")),
        ["reach example.org", "make directory tool"]
    );
    assert_eq!(
        described(&read("git -C src show HEAD:.env")),
        ["show part of .env"]
    );
    assert_eq!(
        described(&read("git diff main a.txt")),
        ["show matches in a.txt"]
    );
}
