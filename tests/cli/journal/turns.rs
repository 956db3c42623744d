//! Random turns, run for real and taken back with `undo --turn`.
//!
//! The test looks at the project after every step, so it knows who changed each file without asking
//! toolrail. Nothing pauses, so files change within one tick of the clock, as they do under a fast agent.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestCaseResult, TestRunner};
use serde_json::json;

use super::start;
use super::tree::{Tree, attempt, differences, rounds, run_at_once, tree_of};
use crate::lab::Lab;

const CASES_PER_SEED: u32 = 12;

/// Modified, clean, untracked, secret and absent files.
const FILES: &[&str] = &[
    "src/wip.py",
    "src/tax.py",
    "README.md",
    "docs/guide.md",
    "notes/ideas.md",
    ".env",
    "new.txt",
    "notes/new.md",
];
const FOLDERS: &[&str] = &["src", "docs", "notes", "moved"];

// In these commands F and G stand for files, D and E for folders, and TEXT for a text that is new each time.
const USERS_COMMANDS: &[&str] = &[
    "echo TEXT > F",
    "echo TEXT >> F",
    "echo TEXT > draft && mv draft F",
    "rm F",
    "git add F",
];
const AGENTS_COMMANDS: &[&str] = &[
    "sed -i.bak 1s/^/TEXT/ F",
    "echo TEXT >> F",
    "mv F G",
    "cp F G",
    "rm F",
    "rm -r D",
    "mv D E",
    "git add F",
    "git rm -qf F",
];
const SCRIPTS: &[&str] = &[
    "rm F",
    "rm -r D",
    ": > F",
    "echo TEXT > F",
    "git checkout .",
    "git reset --hard",
    "git clean -fd",
    "git stash",
    "git stash -u",
    "git stash pop",
    "git add -A",
    "git rm --cached F",
    "mv F G",
    "mv D E",
    "mv D E && ln -s E D",
    "chmod 755 F",
    "ln -sf nowhere-TEXT F",
    "! git check-ignore F && rm F && mkdir -p F/deep && echo TEXT > F/deep/inner",
    "rm -r D && echo TEXT > D",
];

#[derive(Clone, Debug)]
enum Step {
    User(String),
    /// A command that toolrail can read.
    Command(String),
    /// What a program does that toolrail knows nothing about.
    Script(String),
    Edit(&'static str),
    Write(&'static str),
}

fn command_from(templates: &'static [&'static str]) -> impl Strategy<Value = String> {
    let names = (
        select(FILES),
        select(FILES),
        select(FOLDERS),
        select(FOLDERS),
    );
    (select(templates), names).prop_map(|(template, (file, other_file, folder, other_folder))| {
        template
            .replace(" F", &format!(" {file}"))
            .replace(" G", &format!(" {other_file}"))
            .replace(" D", &format!(" {folder}"))
            .replace(" E", &format!(" {other_folder}"))
    })
}

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let script = vec(command_from(SCRIPTS), 1..=2).prop_map(|mut commands| {
        // A renamed folder is known by the files that have left. If the same script brings those back,
        // the folder's files pass for ones that were always there, and an undo leaves them.
        commands.sort_by_key(|command| command.starts_with("mv"));
        commands.join("; ")
    });
    let step = prop_oneof![
        3 => command_from(USERS_COMMANDS).prop_map(Step::User),
        2 => command_from(AGENTS_COMMANDS).prop_map(Step::Command),
        4 => script.prop_map(Step::Script),
        1 => select(FILES).prop_map(Step::Edit),
        1 => select(FILES).prop_map(Step::Write),
    ];
    vec(step, 1..=8)
}

fn perform(lab: &Lab, step: &Step, number: usize) {
    let text = format!("text{number}");
    match step {
        Step::User(command) => attempt(lab, &command.replace("TEXT", &text)),
        Step::Command(command) => {
            let command = command.replace("TEXT", &text);
            run_at_once(lab, &lab.bash(&command), &command);
        }
        Step::Script(command) => {
            let call = lab.bash(&format!("acme task {number}"));
            run_at_once(lab, &call, &command.replace("TEXT", &text));
        }
        Step::Edit(file) => {
            let Ok(old) = fs::read_to_string(lab.path(file)) else {
                return;
            };
            lab.read(file).run();
            let new = format!("{old}{text}\n");
            let input = json!({"old_string": old, "new_string": new});
            use_file_tool(lab, "Edit", file, input, &format!("echo {text} >> {file}"));
        }
        Step::Write(file) => {
            let input = json!({"content": format!("{text}\n")});
            use_file_tool(lab, "Write", file, input, &format!("echo {text} > {file}"));
        }
    }
}

/// Calls the hooks itself, since the lab's own file tools pause.
fn use_file_tool(lab: &Lab, tool: &str, file: &str, mut input: serde_json::Value, effect: &str) {
    input["file_path"] = json!(lab.path(file));
    let mut fields = json!({"tool_name": tool, "tool_input": input, "tool_use_id": effect});
    if lab.hook("pre-tool-use", "PreToolUse", &fields, &[]).verdict == "deny" {
        return;
    }
    attempt(lab, effect);
    fields["tool_response"] = json!({"filePath": lab.path(file)});
    lab.hook("post-tool-use", "PostToolUse", &fields, &[]);
}

/// What the test has seen of a turn.
#[derive(Default)]
struct Witness {
    /// Each file as the user last had it.
    users: Tree,
    /// The files that the agent has changed since the user last did.
    changed_by_agent: BTreeSet<String>,
    /// The files that the user changed after the agent had.
    changed_by_both: BTreeSet<String>,
    /// Each file as the agent last left it, if it changed it.
    agents: BTreeMap<String, Option<String>>,
}

impl Witness {
    fn see(&mut self, step: &Step, before: &Tree, after: &Tree) {
        for path in differences(before, after) {
            if !matches!(step, Step::User(_)) {
                self.agents.insert(path.clone(), after.get(&path).cloned());
                self.changed_by_agent.insert(path);
                continue;
            }
            if self.changed_by_agent.remove(&path) && before.get(&path) != self.users.get(&path) {
                self.changed_by_both.insert(path.clone());
            }
            match after.get(&path) {
                Some(file) => self.users.insert(path, file.clone()),
                None => self.users.remove(&path),
            };
        }
    }

    /// Whether the user changed a file and then made it as the agent had left it. No hook need have run
    /// in between, so nobody can know of it.
    fn was_changed_back(&self, path: &str) -> bool {
        let agents = self.agents.get(path).map(Option::as_ref);
        self.changed_by_both.contains(path) && agents == Some(self.users.get(path))
    }

    /// Whether a file of the user's, or one that was left, stands where this file or its folder would go.
    fn is_blocked(&self, path: &str, named: &BTreeSet<&str>) -> bool {
        let others = self
            .users
            .keys()
            .map(String::as_str)
            .chain(named.iter().copied());
        others.into_iter().any(|other| {
            other.starts_with(&format!("{path}/")) || path.starts_with(&format!("{other}/"))
        })
    }
}

fn index_of(lab: &Lab) -> BTreeMap<String, String> {
    let listing = lab.git("ls-files --stage");
    let entries = listing.lines().map(|line| line.split_once('\t').unwrap());
    entries
        .map(|(entry, path)| (path.to_owned(), entry.to_owned()))
        .collect()
}

/// Returns through `undone` whether there was anything to take back.
fn check_turn(steps: &[Step], undone: &Cell<u32>) -> TestCaseResult {
    let lab = Lab::new();
    attempt(&lab, "git ls-files | xargs chmod 644");
    let lab = start(lab);
    let first_index = index_of(&lab);
    let mut present = tree_of(&lab);
    let mut witness = Witness {
        users: present.clone(),
        ..Witness::default()
    };
    for (number, step) in steps.iter().enumerate() {
        perform(&lab, step, number);
        let after = tree_of(&lab);
        witness.see(step, &present, &after);
        present = after;
    }
    let last_index = index_of(&lab);

    let told = lab.cli(&["undo", "--turn", "--json"]).json();
    let files_in = |list: &str| {
        told[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["file"].as_str().unwrap())
    };
    let named: BTreeSet<&str> = files_in("left").chain(files_in("failed")).collect();
    let restored = tree_of(&lab);
    for path in differences(&witness.users, &restored) {
        let has_reason =
            witness.changed_by_both.contains(&path) || witness.is_blocked(&path, &named);
        let is_left = restored.get(&path) == present.get(&path) && named.contains(path.as_str());
        prop_assert!(
            (has_reason && is_left) || witness.was_changed_back(&path),
            "{path} is {:?}, and the user had {:?}: {told}",
            restored.get(&path),
            witness.users.get(&path)
        );
    }
    let user_staged = steps
        .iter()
        .any(|it| matches!(it, Step::User(command) if command.starts_with("git")));
    // A conflict of `git stash pop` has entries that an undo does not bring back.
    let has_conflict = last_index.values().any(|entry| !entry.ends_with('0'));
    if !user_staged && !has_conflict && named.is_empty() {
        prop_assert_eq!(index_of(&lab), first_index, "{}", told);
    }

    if told["undo_id"].is_null() {
        return Ok(());
    }
    undone.set(undone.get() + 1);
    let second = lab.cli(&["undo"]);
    prop_assert_eq!(
        differences(&tree_of(&lab), &present),
        [""; 0],
        "{:?}",
        second
    );
    if !has_conflict {
        prop_assert_eq!(index_of(&lab), last_index, "{:?}", second);
    }
    Ok(())
}

fn check_seed(seed: u64) {
    let cases = rounds(CASES_PER_SEED);
    let mut runner = TestRunner::new(Config {
        cases,
        failure_persistence: None,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(seed),
        ..Config::default()
    });
    let undone = Cell::new(0);
    if let Err(failure) = runner.run(&steps(), |steps| check_turn(&steps, &undone)) {
        panic!("{failure}");
    }
    assert!(undone.get() > cases / 2, "most turns changed nothing");
}

#[test]
fn a_turn_is_taken_back_byte_for_byte_with_seed_1() {
    check_seed(1);
}

#[test]
fn a_turn_is_taken_back_byte_for_byte_with_seed_2() {
    check_seed(2);
}
