//! Runs generated commands for real, each in a scratch repository, and compares the unsaved content that
//! they destroy with the files that toolrail put in its snapshot beforehand.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::process::Output;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::lab::{Lab, feed};

const CASES_PER_SEED: u32 = 100;

/// Each holds a mark of its own that is in no commit.
const UNSAVED: [&str; 7] = [
    "src/wip.py",
    "src/tax.py",
    "src/deep/new.py",
    "docs/added.md",
    "notes/ideas.md",
    "notes/.todo",
    "local/data.txt",
];
const FILES: &[&str] = &[
    "src/wip.py",
    "src/tax.py",
    "src/cart.py",
    "notes/ideas.md",
    "docs/added.md",
    "README.md",
    "local/data.txt",
    "absent.txt",
];
const FOLDERS: &[&str] = &[
    "src", "docs", "notes", "src/deep", "local", "tests", "fresh",
];
const PATTERNS: &[&str] = &[
    "src/*.py",
    "*/*.md",
    "notes/*",
    "src/{wip,cart}.py",
    "*/",
    "src/?a*",
    "[dn]*",
];
const TESTS: &[&str] = &[
    "-name '*.py'",
    "-type f -name '*.md'",
    "-type f ! -name 'w*'",
    "-maxdepth 1 -type f",
    "-size -2 -type f",
    "-type f -mtime +3",
    "\\( -name 'i*' -o -name 'n*.py' \\)",
    "-mindepth 2 -type f",
];

/// `F` is a file, `D` a folder, `G` a pattern, `P` any of the three and `T` a test for `find`.
const COMMANDS: &[&str] = &[
    "rm F",
    "rm -f F F",
    "rm -r P",
    "rm -rf P P",
    "(cd D && rm -rf ./*)",
    "for x in G; do rm -rf \"$x\"; done",
    "find D T -delete",
    "find D T -exec rm {} +",
    "find D T -print0 | xargs -0 rm -f",
    "rm -f $(find D T)",
    "mv F F",
    "mv -n F F",
    "mv F D",
    "mv D D",
    "cp F F",
    "cp -n F F",
    "cp -r D/. D",
    "echo x > F",
    "echo x >> F",
    "echo x | tee F",
    "echo x | tee -a F",
    "truncate -s 0 F",
    "test -f F || echo x > F",
    "ln -sf README.md F",
    "git reset -q --hard",
    "git reset -q",
    "git checkout -- P",
    "git checkout F",
    "git checkout HEAD -- P",
    "git checkout -qf main",
    "git restore P",
    "git restore --staged P",
    "git restore -SW P",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fdX",
    "git clean -fd D",
    "git clean -nd",
    "git -C D clean -fd",
    "git rm -rf P",
    "git rm -r P",
    "git rm -r --cached P",
];
const FIRST_STEPS: &[&str] = &[
    "git stash -q",
    "git stash -qu",
    "git commit -qam x",
    "git add -A && git commit -qm x",
    "mv D moved",
];

const SECOND_STEPS: &[&str] = &[
    "rm -rf P",
    "git reset -q --hard",
    "git clean -fd",
    "git checkout -- .",
    "rm -rf moved",
];

fn commands() -> impl Strategy<Value = String> {
    let pair = (select(FIRST_STEPS), select(SECOND_STEPS))
        .prop_map(|(first, second)| format!("{first} && {second}"));
    let template = prop_oneof![3 => select(COMMANDS).prop_map(str::to_owned), 1 => pair];
    // No template has more than two blanks.
    (template, any::<[Index; 2]>()).prop_map(|(template, picks)| fill(&template, &picks))
}

fn fill(template: &str, picks: &[Index]) -> String {
    let mut picks = picks.iter();
    let mut words = Vec::new();
    for word in template.split(' ') {
        let blank = word.trim_end_matches([';', '/', '.', ')']);
        let choices = match blank {
            "F" => FILES.to_vec(),
            "D" => FOLDERS.to_vec(),
            "G" => PATTERNS.to_vec(),
            "T" => TESTS.to_vec(),
            "P" => [FILES, FOLDERS, PATTERNS].concat(),
            _ => {
                words.push(word.to_owned());
                continue;
            }
        };
        let choice: &&str = picks.next().unwrap().get(&choices);
        words.push(word.replace(blank, choice));
    }
    words.join(" ")
}

fn shell(lab: &Lab, script: &str) -> Output {
    lab.program("bash").args(["-c", script]).output().unwrap()
}

/// The unsaved files that toolrail copies before `command`.
fn predicted(lab: &Lab, command: &str) -> BTreeSet<&'static str> {
    let state = tempfile::tempdir_in(&lab.root).unwrap();
    lab.bash(command)
        .env("TOOLRAIL_SKIP", "1")
        .env("TOOLRAIL_STATE_DIR", state.path().to_str().unwrap())
        .pre()
        .passes();
    let mut undo = lab.toolrail();
    undo.args(["undo", "--list", "--json"])
        .env("TOOLRAIL_STATE_DIR", state.path());
    let listed = feed(&mut undo, b"").json();
    let files = listed[0]["files"].as_array().cloned().unwrap_or_default();
    UNSAVED
        .into_iter()
        .filter(|path| files.contains(&(*path).into()))
        .collect()
}

/// What a command did to the unsaved files.
struct Damage {
    succeeded: bool,
    /// Those whose content is in no file, commit or stash.
    gone: BTreeSet<&'static str>,
    /// Those of them whose content is not in the index either.
    lost: BTreeSet<&'static str>,
}

/// Runs `command`, and then puts the project back as it was.
fn damage(lab: &Lab, command: &str) -> Damage {
    let succeeded = shell(lab, command).status.success();
    let left = shell(
        lab,
        "grep -rh mark- . --exclude-dir=.git; git log -p -m --all; git grep --cached mark- >&2; \
         find . -mindepth 1 -delete; cp -a ../template/. .",
    );
    let gone = unmarked(&left.stdout);
    let lost = &gone & &unmarked(&left.stderr);
    Damage {
        succeeded,
        gone,
        lost,
    }
}

/// The unsaved files whose marks are not in `output`.
fn unmarked(output: &[u8]) -> BTreeSet<&'static str> {
    let output = String::from_utf8_lossy(output);
    UNSAVED
        .into_iter()
        .enumerate()
        .filter(|(number, _)| !output.contains(&format!("mark-{number}")))
        .map(|(_, path)| path)
        .collect()
}

fn compare(seed: u64) {
    let lab = Lab::clean();
    for (number, path) in UNSAVED.iter().enumerate() {
        lab.put_old(path, &format!("mark-{number}\n"));
    }
    lab.git("add src/tax.py docs/added.md");
    assert!(shell(&lab, "cp -a . ../template").status.success());

    let mut runner = TestRunner::new(Config {
        cases: CASES_PER_SEED,
        failure_persistence: None,
        max_shrink_iters: 50,
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    let losses = Cell::new(0);
    let result = runner.run(&commands(), |command| {
        let predicted = predicted(&lab, &command);
        let Damage {
            succeeded,
            gone,
            lost,
        } = damage(&lab, &command);
        losses.set(losses.get() + u32::from(!lost.is_empty()));
        // Content that only the index still holds may be counted either way.
        prop_assert!(
            lost.is_subset(&predicted),
            "predicted {:?}, lost {:?}",
            predicted,
            lost
        );
        // A command that fails may do less than it asks.
        prop_assert!(
            !succeeded || predicted.is_subset(&gone),
            "predicted {:?}, destroyed {:?}",
            predicted,
            gone
        );
        Ok(())
    });
    if let Err(failure) = result {
        panic!("seed {seed}: {failure}");
    }
    let losses = losses.get();
    assert!(
        losses > CASES_PER_SEED / 5,
        "only {losses} commands destroyed anything"
    );
}

#[test]
fn predictions_match_what_is_destroyed() {
    std::thread::scope(|scope| {
        for seed in 1..=4 {
            scope.spawn(move || compare(seed));
        }
    });
}
