//! Many hooks at once, and hooks that are killed half-way.

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::lab::{Answer, Lab, feed};

const PROCESSES: usize = 32;
const CALLS: usize = 50;

/// Runs `work` on each of many threads, with a way to call a hook.
fn all_at_once<T: Send>(
    lab: &Lab,
    work: impl Fn(usize, &dyn Fn(&str, &Value) -> Answer) -> T + Sync,
) -> Vec<T> {
    let template = lab.toolrail();
    let hook = |subcommand: &str, payload: &Value| -> Answer {
        let mut command = Command::new(template.get_program());
        command.env_clear().envs(
            template
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        let answer: Answer = feed(
            command
                .current_dir(template.get_current_dir().unwrap())
                .arg(subcommand),
            payload.to_string().as_bytes(),
        )
        .into();
        assert_eq!(answer.warning, "");
        answer
    };
    std::thread::scope(|scope| {
        let (work, hook) = (&work, &hook);
        let threads: Vec<_> = (0..PROCESSES)
            .map(|process| scope.spawn(move || work(process, hook)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}

#[test]
fn racing_hooks_lose_no_count() {
    let lab = Lab::with_policy("[budget]\ncalls = 1500");
    let passed = all_at_once(&lab, |process, hook| {
        let call = |n| json!({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": format!("echo {process} {n}")}});
        (0..CALLS)
            .filter(|&n| hook("pre-tool-use", &call(n)).verdict == "pass")
            .count()
    });
    assert_eq!(passed.iter().sum::<usize>(), 1500);
    assert_eq!(
        lab.cli(&["log", "--json", "-n", "9999"])
            .json()
            .as_array()
            .unwrap()
            .len(),
        PROCESSES * CALLS
    );
}

#[test]
fn a_limit_of_one_never_admits_two() {
    use std::sync::atomic::AtomicUsize;
    use std::sync::atomic::Ordering::SeqCst;
    let lab = Lab::with_policy("[[limit]]\ntool = 'mcp__one__*'\nconcurrent = 1");
    lab.bash("pwd").run().silent();
    let inside = AtomicUsize::new(0);
    let admitted = all_at_once(&lab, |process, hook| {
        let admitted = (0..CALLS / 5).filter(|n| {
            let id = format!("{process}-{n}");
            let call = json!({"session_id": format!("s{process}"), "tool_name": "mcp__one__get", "tool_input": {"n": id}, "tool_use_id": id});
            let passes = hook("pre-tool-use", &call).verdict == "pass";
            if passes {
                assert_eq!(inside.fetch_add(1, SeqCst), 0);
                std::thread::sleep(Duration::from_millis(5));
                inside.fetch_sub(1, SeqCst);
                hook("post-tool-use", &call);
            }
            passes
        });
        admitted.count()
    });
    assert!((2..PROCESSES * CALLS / 5).contains(&admitted.iter().sum()));
}

/// Starts a command again and again, and kills it at moments spread over its usual running time.
fn kill_often(mut command: impl FnMut(usize) -> (Command, String), mut check: impl FnMut()) {
    let mut start = |round| {
        let (mut command, input) = command(round);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).ok();
        (child, Instant::now())
    };
    let (mut first, began) = start(0);
    first.wait().unwrap();
    let usual = began.elapsed();
    for round in 1..40_u8 {
        let (mut child, _) = start(round.into());
        std::thread::sleep(usual * round.into() / 32);
        child.kill().unwrap();
        child.wait().unwrap();
        check();
    }
}

#[test]
fn killed_hooks_and_undos_leave_state_and_snapshots_whole() {
    let lab = Lab::new();
    let content = |round: usize, file: usize| format!("{round} {file}\n").repeat(5000);
    let hook = |round| {
        (0..10).for_each(|file| lab.put(&format!("local/{file}"), content(round, file)));
        let mut command = lab.toolrail();
        command.arg("pre-tool-use");
        (
            command,
            json!({"tool_name": "Bash", "tool_input": {"command": format!("rm -r local # {round}")}})
                .to_string(),
        )
    };
    let is_sound = || {
        let verdict: String = Connection::open(lab.state_file())
            .unwrap()
            .query_row("PRAGMA integrity_check", [], |row| row.get(0))
            .unwrap();
        assert_eq!(verdict, "ok");
    };
    kill_often(hook, is_sound);

    let undo = |round: usize| {
        let mut command = lab.toolrail();
        command
            .arg("undo")
            .args(round.is_multiple_of(2).then_some("1"));
        (command, String::new())
    };
    let round_of = |file: usize| {
        lab.text(&format!("local/{file}"))
            .split(' ')
            .next()
            .unwrap()
            .parse()
            .unwrap()
    };
    let files_are_whole = || {
        (0..10).for_each(|file| {
            assert!(lab.text(&format!("local/{file}")) == content(round_of(file), file))
        })
    };
    kill_often(undo, files_are_whole);

    for snapshot in lab
        .cli(&["undo", "--list", "--json"])
        .json()
        .as_array()
        .unwrap()
    {
        // Each round rewrote the files as their user, whose changes only a forced undo replaces.
        lab.cli(&["undo", "--force", &snapshot["id"].to_string()])
            .exits(0);
        files_are_whole();
    }
    is_sound();
}

#[test]
fn a_killed_install_leaves_the_old_settings_or_the_new() {
    let (lab, file) = (Lab::new(), ".claude/settings.local.json");
    let old = json!({"permissions": {"allow": vec!["Bash(ls)"; 2000]}}).to_string();
    let install = |_| {
        lab.put(file, &old);
        let mut command = lab.toolrail();
        command.args(["install", "--host", "claude-code"]);
        (command, String::new())
    };
    assert!(install(0).0.output().unwrap().status.success());
    let new = fs::read_to_string(lab.path(file)).unwrap();
    assert_ne!(new, old);
    kill_often(install, || assert!([&old, &new].contains(&&lab.text(file))));
}
