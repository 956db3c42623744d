//! Runs generated commands for real, each in a scratch repository, and compares the unsaved content that
//! they destroy with the files that toolrail put in its snapshot beforehand. An [`Oracle`] is the shell
//! that runs them.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::io::Write;
use std::path::PathBuf;
use std::process::Output;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::lab::{Call, Lab, feed};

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
/// The names that commands are made of. Some hold unsaved work, some are committed, and some are missing.
pub const FILES: &[&str] = &[
    "src/wip.py",
    "src/tax.py",
    "src/cart.py",
    "notes/ideas.md",
    "docs/added.md",
    "README.md",
    "local/data.txt",
    "absent.txt",
];
pub const FOLDERS: &[&str] = &[
    "src", "docs", "notes", "src/deep", "local", "tests", "fresh",
];

/// A real shell, and the commands to try in it. Those must name nothing outside the project.
pub struct Oracle {
    pub program: PathBuf,
    /// What comes before the command.
    pub options: &'static [&'static str],
    pub commands: fn() -> BoxedStrategy<String>,
    /// How an agent would ask for the command.
    pub call: for<'l> fn(&'l Lab, &str) -> Call<'l>,
    /// Errors with which the shell gives a command up. We must foresee that, and predict no more than it did.
    pub rejections: &'static [&'static str],
}

/// Runs a command in a lab's project.
pub type Runner<'r> = dyn Fn(&Lab, &str) -> Ending + Sync + 'r;

/// How a command ended.
pub struct Ending {
    pub succeeded: bool,
    pub errors: String,
}

impl Oracle {
    /// Tries a hundred commands for each seed.
    pub fn compare(&self, seeds: u64) {
        self.compare_through(seeds, &|lab, command| {
            let mut program = lab.program(&self.program);
            let ran = program.args(self.options).arg(command).output().unwrap();
            Ending {
                succeeded: ran.status.success(),
                errors: String::from_utf8_lossy(&ran.stderr).into_owned(),
            }
        });
    }

    /// The same, for a shell that is too slow to start for each command.
    pub fn compare_through(&self, seeds: u64, run: &Runner<'_>) {
        std::thread::scope(|scope| {
            for seed in 1..=seeds {
                scope.spawn(move || compare_seed(self, run, seed));
            }
        });
    }
}

/// The shell that `variable` names, or else `name` in `PATH`. Without either, this says that the test is
/// skipped. CI sets the variable, so there a missing shell fails.
pub fn find_shell(name: &str, variable: &str) -> Option<PathBuf> {
    if let Some(path) = std::env::var_os(variable).map(PathBuf::from) {
        assert!(
            path.is_file(),
            "{variable} names no file: {}",
            path.display()
        );
        return Some(path);
    }
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let mut paths = std::env::split_paths(&folders).map(|folder| folder.join(name));
    let found = paths.find(|path| path.is_file());
    if found.is_none() {
        // Unlike `eprintln!`, this is shown although the test passes.
        let notice = format!("skipped: {name} is not in PATH, and {variable} is not set\n");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
    found
}

/// Fills each blank of `template` with one of its `choices`. A blank is a word such as `F`, or `F;`.
pub fn fill(
    template: &str,
    picks: &[Index],
    choices: fn(&str) -> Option<Vec<&'static str>>,
) -> String {
    let mut picks = picks.iter();
    let mut words = Vec::new();
    for word in template.split(' ') {
        let blank = word.trim_end_matches([';', '/', '.', ')', ',']);
        words.push(match choices(blank) {
            Some(choices) => word.replace(blank, picks.next().unwrap().get::<&str>(&choices)),
            None => word.to_owned(),
        });
    }
    words.join(" ")
}

fn shell(lab: &Lab, script: &str) -> Output {
    lab.program("bash").args(["-c", script]).output().unwrap()
}

/// The unsaved files that toolrail copies before `call`.
fn predicted(lab: &Lab, call: Call) -> BTreeSet<&'static str> {
    let state = tempfile::tempdir_in(&lab.root).unwrap();
    call.env("TOOLRAIL_SKIP", "1")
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
    /// The shell said that it would not run the command at all.
    was_rejected: bool,
    /// Those whose content is in no file, commit or stash.
    gone: BTreeSet<&'static str>,
    /// Those of them whose content is not in the index either.
    lost: BTreeSet<&'static str>,
}

/// Runs `command`, and then puts the project back as it was.
fn damage(oracle: &Oracle, run: &Runner<'_>, lab: &Lab, command: &str) -> Damage {
    let Ending { succeeded, errors } = run(lab, command);
    let left = shell(
        lab,
        "grep -rh mark- . --exclude-dir=.git; git log -p -m --all; git grep --cached mark- >&2; \
         find . -mindepth 1 -delete; cp -a ../template/. .",
    );
    let gone = unmarked(&left.stdout);
    let lost = &gone & &unmarked(&left.stderr);
    Damage {
        succeeded,
        was_rejected: oracle.rejections.iter().any(|text| errors.contains(text)),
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

fn compare_seed(oracle: &Oracle, run: &Runner<'_>, seed: u64) {
    let lab = Lab::clean();
    for (number, path) in UNSAVED.iter().enumerate() {
        lab.put_old(path, &format!("mark-{number}\n"));
    }
    lab.git("add src/tax.py docs/added.md");
    assert!(shell(&lab, "cp -a . ../template").status.success());

    let mut runner = TestRunner::new(Config {
        cases: CASES_PER_SEED,
        failure_persistence: None,
        max_shrink_iters: 10,
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    let losses = Cell::new(0);
    let result = runner.run(&(oracle.commands)(), |command| {
        let predicted = predicted(&lab, (oracle.call)(&lab, &command));
        let Damage {
            succeeded,
            was_rejected,
            gone,
            lost,
        } = damage(oracle, run, &lab, &command);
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
            !(succeeded || was_rejected) || predicted.is_subset(&gone),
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
