//! Hooks and undos that are killed, that find the disk full, or that run all at once.
//!
//! A hook that fails may cost the knowledge of who made a change. It must never cost the user's work, nor
//! make an undo write something that was never there.

use std::io::Write;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use proptest::prelude::RngExt;
use proptest::test_runner::{RngAlgorithm, TestRng};
use serde_json::{Value, json};

use super::tree::{Tree, attempt, differences, rounds, run_at_once, tree_of};
use super::{IDEAS, WIP, started};
use crate::lab::{Lab, feed};

const SCRIPTS: &[&str] = &[
    "echo more >> src/wip.py; echo more >> src/tax.py; echo new > made.txt",
    "rm -r notes; : > .env",
    "git checkout .",
    "mv docs manual; rm made.txt; echo again > src/wip.py",
];

struct Hook {
    subcommand: &'static str,
    event: &'static str,
}

const PRE: Hook = Hook {
    subcommand: "pre-tool-use",
    event: "PreToolUse",
};
const POST: Hook = Hook {
    subcommand: "post-tool-use",
    event: "PostToolUse",
};

impl Hook {
    /// For the call of an unknown program.
    fn payload(&self, lab: &Lab, number: usize) -> Value {
        let fields = json!({
            "tool_name": "Bash",
            "tool_input": {"command": format!("acme task {number}")},
            "tool_use_id": format!("call_{number}"),
            "tool_response": {"stdout": "", "stderr": "", "interrupted": false},
        });
        lab.payload(self.event, &fields)
    }

    fn run(&self, lab: &Lab, number: usize) {
        let ran = feed(
            lab.toolrail().arg(self.subcommand),
            self.payload(lab, number).to_string().as_bytes(),
        );
        ran.exits(0);
    }

    /// Under a limit on the size of files, given in blocks of 512 bytes, writes fail as on a full disk.
    fn run_with_room(&self, lab: &Lab, number: usize, blocks: u32) -> String {
        let mut command = with_room(lab, blocks);
        let payload = self.payload(lab, number).to_string();
        feed(command.arg(self.subcommand), payload.as_bytes())
            .exits(0)
            .stdout
    }
}

fn with_room(lab: &Lab, blocks: u32) -> Command {
    let mut command = lab.program("sh");
    let limited = format!("trap '' XFSZ && ulimit -f {blocks} && exec \"$0\" \"$@\"");
    command
        .args(["-c", &limited])
        .arg(lab.toolrail().get_program());
    command
}

/// Kills processes at random moments of their lives.
struct Killer {
    random: TestRng,
    /// Follows how long they take on this machine, so that about half of them are killed.
    longest_wait: Duration,
    kills: u32,
}

impl Killer {
    fn new() -> Killer {
        Killer {
            random: TestRng::deterministic_rng(RngAlgorithm::ChaCha),
            longest_wait: Duration::from_millis(30),
            kills: 0,
        }
    }

    fn run(&mut self, command: &mut Command, input: &str) {
        let quiet = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut child = quiet.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        let moment = Instant::now() + self.longest_wait.mul_f64(self.random.random());
        while Instant::now() < moment && child.try_wait().unwrap().is_none() {
            thread::sleep(Duration::from_micros(200));
        }
        child.kill().unwrap();
        let was_killed = child.wait().unwrap().code().is_none();
        self.kills += u32::from(was_killed);
        self.longest_wait = self
            .longest_wait
            .mul_f64(if was_killed { 1.2 } else { 0.8 });
    }

    fn run_hook(&mut self, lab: &Lab, hook: &Hook, number: usize) {
        self.run(
            lab.toolrail().arg(hook.subcommand),
            &hook.payload(lab, number).to_string(),
        );
    }
}

fn lab_with_plain_modes() -> Lab {
    let lab = started();
    attempt(&lab, "git ls-files | xargs chmod 644");
    lab.prompt("Go on.");
    lab
}

/// Checks that `undo --turn` writes only versions that were there, and that the snapshots, taken back from
/// the newest to the oldest, each give back such versions and between them all that the user began with.
fn check_nothing_is_wrong_or_lost(lab: &Lab, history: &[Tree]) {
    let mut missing = differences(&history[0], history.last().unwrap());
    let mut undos = vec![vec!["--turn".to_owned()]];
    lab.cli(&["changes"]).exits(0);
    let store = std::fs::read_dir(lab.state_file().with_file_name("snapshots")).unwrap();
    let names = store.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut ids: Vec<u64> = names
        .filter_map(|name| name.strip_suffix(".json")?.parse().ok())
        .collect();
    ids.sort_unstable();
    undos.extend(
        ids.iter()
            .rev()
            .map(|id| vec![id.to_string(), "--force".to_owned()]),
    );
    for arguments in undos {
        let ran = feed(lab.toolrail().arg("undo").args(&arguments), b"").exits(0);
        let tree = tree_of(lab);
        for path in differences(&tree, history.last().unwrap()) {
            let was_there = history.iter().any(|it| it.get(&path) == tree.get(&path));
            assert!(was_there, "{path} is {:?} after {ran:#?}", tree.get(&path));
        }
        missing.retain(|path| tree.get(path) != history[0].get(path));
    }
    assert_eq!(missing, [""; 0]);
}

#[test]
fn hooks_that_are_killed_lose_nothing() {
    let mut killer = Killer::new();
    for _ in 0..rounds(5) {
        let lab = lab_with_plain_modes();
        let mut history = vec![tree_of(&lab)];
        for (number, script) in SCRIPTS.iter().enumerate() {
            killer.run_hook(&lab, &PRE, number);
            attempt(&lab, script);
            history.push(tree_of(&lab));
            killer.run_hook(&lab, &POST, number);
        }
        check_nothing_is_wrong_or_lost(&lab, &history);
    }
    assert!(killer.kills > 0);
}

#[test]
fn an_undo_that_is_killed_can_be_run_again() {
    let mut killer = Killer::new();
    let lab = lab_with_plain_modes();
    attempt(&lab, "for n in $(seq 40); do echo $n > notes/$n.md; done");
    for round in 0..rounds(8) {
        lab.prompt("Go on.");
        let before = tree_of(&lab);
        let call = lab.bash(&format!("acme task {round}"));
        run_at_once(&lab, &call, &SCRIPTS.join("; "));
        let after = tree_of(&lab);
        killer.run(lab.toolrail().args(["undo", "--turn"]), "");
        attempt(&lab, "find . -name '.toolrail-undo-*' -delete");
        let halfway = tree_of(&lab);
        for path in differences(&halfway, &before) {
            assert_eq!(halfway.get(&path), after.get(&path), "{path}");
        }
        let second = lab.cli(&["undo", "--turn"]).exits(0);
        assert_eq!(differences(&tree_of(&lab), &before), [""; 0], "{second:#?}");
    }
    assert!(killer.kills > 0);
}

#[test]
fn a_disk_that_fills_at_any_hook_loses_nothing() {
    // With no room nothing is written. With a little, copies are and the state is not.
    for blocks in [0, 4] {
        for failing in 0..3 {
            let lab = lab_with_plain_modes();
            let mut history = vec![tree_of(&lab)];
            for (number, script) in SCRIPTS.iter().enumerate() {
                if failing == 0 && number == 1 || failing == 2 {
                    assert_ne!(PRE.run_with_room(&lab, number, blocks), "");
                } else {
                    PRE.run(&lab, number);
                }
                attempt(&lab, script);
                history.push(tree_of(&lab));
                if failing == 1 && number == 1 {
                    POST.run_with_room(&lab, number, blocks);
                } else {
                    POST.run(&lab, number);
                }
            }
            check_nothing_is_wrong_or_lost(&lab, &history);
        }
    }
}

#[test]
fn a_file_that_did_not_fit_is_never_restored_in_part() {
    let lab = started();
    let long = "a line of the user's\n".repeat(200_000);
    lab.put("notes/long.md", &long);
    assert!(
        PRE.run_with_room(&lab, 0, 4000)
            .contains("could not be kept")
    );
    attempt(&lab, "rm -r notes");
    POST.run(&lab, 0);
    lab.cli(&["undo"])
        .exits(1)
        .says("cannot restore notes/long.md");
    assert!(!lab.path("notes/long.md").exists());
    assert_eq!(lab.text("notes/ideas.md"), IDEAS);
}

#[test]
fn an_undo_on_a_full_disk_changes_nothing_and_works_later() {
    let lab = started();
    run_at_once(&lab, &lab.bash("acme reset"), "echo other > src/wip.py");
    feed(with_room(&lab, 0).arg("undo"), b"").exits(1);
    assert_eq!(lab.text("src/wip.py"), "other\n");
    lab.cli(&["undo"]).exits(0);
    assert_eq!(lab.text("src/wip.py"), WIP);
}

#[test]
fn a_call_whose_start_was_not_recorded_is_not_blamed_for_the_users_edit() {
    let lab = started();
    lab.put("src/wip.py", "three more hours\n");
    let lock = lab.state_file().with_file_name("snapshots/lock");
    std::fs::remove_file(&lock).unwrap();
    std::fs::create_dir(&lock).unwrap();
    let call = lab.bash("acme task");
    assert!(call.pre().warning.contains("not being recorded"));
    std::fs::remove_dir(&lock).unwrap();
    call.post().silent();
    lab.cli(&["undo", "--turn"]).exits(0);
    assert_eq!(lab.text("src/wip.py"), "three more hours\n");
}

#[test]
fn a_turn_of_32_calls_at_once_is_taken_back() {
    for _ in 0..rounds(1) {
        let lab = lab_with_plain_modes();
        attempt(&lab, "for n in $(seq 0 31); do echo $n > notes/$n.md; done");
        let before = tree_of(&lab);
        let mut calls = Vec::new();
        for number in 0..32 {
            let own = if number % 2 == 0 {
                "rm"
            } else {
                "echo changed >"
            };
            let mut call = lab.program("sh");
            call.args([
                "-c",
                &format!(
                    "umask 022; printf %s \"$1\" | \"$0\" pre-tool-use || exit; {own} notes/{number}.md; \
                     echo {number} >> src/wip.py; echo {number} > made-{number}; printf %s \"$2\" | \"$0\" post-tool-use"
                ),
            ]);
            call.arg(lab.toolrail().get_program());
            call.args([&PRE, &POST].map(|hook| hook.payload(&lab, number).to_string()));
            calls.push(call.stdout(Stdio::piped()).spawn().unwrap());
        }
        for call in calls {
            let output = call.wait_with_output().unwrap();
            let said = String::from_utf8_lossy(&output.stdout);
            assert!(
                output.status.success() && !said.contains("not being recorded"),
                "{said}"
            );
        }
        let undone = lab.cli(&["undo", "--turn"]).exits(0);
        assert_eq!(differences(&tree_of(&lab), &before), [""; 0], "{undone:#?}");
    }
}
