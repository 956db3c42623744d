//! Replaying what the hosts keep. The fixtures are trimmed from real runs of one script: read, edit,
//! run a failing check five times, and show `.env`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::lab::Lab;
use crate::replay::verdicts;

const ROOT: &str = "/home/user/app";
const SUBAGENT: &str = "session/subagents/agent-a31418b234d1d27fe";

fn fixture(name: &str, root: &str) -> String {
    let path = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/fixtures/transcripts")
        .join(name);
    fs::read_to_string(path).unwrap().replace(ROOT, root)
}

/// Puts each history where its host would, for a project at `root`.
fn keep_histories(lab: &Lab, name: &str, root: &str) {
    for file in [
        "session.jsonl",
        &format!("{SUBAGENT}.jsonl"),
        &format!("{SUBAGENT}.meta.json"),
    ] {
        lab.put(
            &format!("../.claude/projects/{name}/{file}"),
            fixture(&format!("claude-code/{file}"), root),
        );
    }
    for file in ["rollout-direct.jsonl", "rollout-script.jsonl"] {
        lab.put(
            &format!("../.codex/sessions/{name}/{file}"),
            fixture(&format!("codex/{file}"), root),
        );
    }
    let conversation = format!("../.openhands/conversations/{name}");
    lab.put(
        &format!("{conversation}/base_state.json"),
        fixture("openhands/base_state.json", root),
    );
    for (number, event) in fixture("openhands/events.jsonl", root).lines().enumerate() {
        lab.put(
            &format!("{conversation}/events/event-{number:05}-id.json"),
            event,
        );
    }
    let file = format!("../.local/share/opencode/{name}.db");
    lab.put(&file, "");
    let database = rusqlite::Connection::open(lab.path(&file)).unwrap();
    database.pragma_update(None, "journal_mode", "WAL").unwrap();
    database
        .execute_batch(&format!("BEGIN; {} COMMIT;", fixture("opencode.sql", root)))
        .unwrap();
}

#[test]
fn each_hosts_history_shows_the_same_refusals() {
    let lab = Lab::with_policy("[[require]]\nbefore = 'stop'\nrun = './check.sh'");
    keep_histories(&lab, "app", ROOT);
    lab.put(
        "exported.jsonl",
        fixture("openhands/events.jsonl", lab.project.to_str().unwrap()),
    );
    for (history, calls) in [
        ("../.claude/projects/app/session.jsonl", 12),
        ("../.claude", 12),
        ("../.codex/sessions/app/rollout-direct.jsonl", 8),
        ("../.codex/sessions/app/rollout-script.jsonl", 10),
        ("../.openhands/conversations/app", 10),
        ("exported.jsonl", 10),
        ("../.local/share/opencode/app.db", 11),
    ] {
        let replay = lab
            .cli(&["replay", history, "--show", "refusals", "--json"])
            .exits(2)
            .json();
        assert_eq!(
            verdicts(&replay),
            ["deny repeat", "deny secret-file", "deny require"],
            "{history}"
        );
        let totals = &replay["totals"];
        assert_eq!(
            (&totals["sessions"], &totals["calls"]),
            (&json!(1), &json!(calls)),
            "{history}"
        );
        assert!(
            totals["rules"]["unread-edit"]["not_judged"].as_u64() > Some(0),
            "{history}"
        );
        assert!(
            replay["verdicts"][2]["message"]
                .as_str()
                .unwrap()
                .contains("last run failed"),
            "{history}"
        );
        assert_eq!(replay["skipped"], 0);
    }
    assert_eq!(
        fs::read_dir(lab.path("../.local/share/opencode"))
            .unwrap()
            .count(),
        1
    );
}

#[test]
fn a_subagent_is_replayed_under_its_own_profile() {
    let lab = Lab::with_policy(
        "[profile.general.shell]\ndeny = ['ls']\n[profile.general-purpose.shell]\ndeny = ['ls']",
    );
    keep_histories(&lab, "app", ROOT);
    for history in ["../.claude", "../.local/share/opencode"] {
        let replay = lab.cli(&["replay", history, "--json"]).json();
        let last = replay["verdicts"].as_array().unwrap().last().unwrap();
        assert_eq!(
            (&last["call"], &last["rule"]),
            (&json!("ls"), &json!("command-scope"))
        );
        assert_ne!(last["agent"].as_str().unwrap(), "main");
    }
}

#[test]
fn history_finds_only_this_projects_sessions() {
    let lab = Lab::new();
    keep_histories(&lab, "ours", lab.project.to_str().unwrap());
    keep_histories(&lab, "theirs", &format!("{}-2", lab.project.display()));
    let totals = &lab.cli(&["replay", "--history", "--json"]).exits(2).json()["totals"];
    assert_eq!(
        (&totals["sessions"], &totals["calls"]),
        (&json!(5), &json!(51))
    );
}

fn shell(command: &str, output: &str, hash: Option<&str>) -> Value {
    json!({"tool": "shell", "name": "bash", "input": {"command": command}, "ok": true, "output": output, "output_sha": hash})
}

fn replay_runs(lab: &Lab, runs: &[(&str, Vec<Value>)]) -> Value {
    let line = |(outcome, calls): &(&str, _)| json!({"id": "same", "outcome": outcome, "cwd": "/opt", "calls": calls});
    lab.put(
        "runs.jsonl",
        runs.iter()
            .map(|run| format!("{}\n", line(run)))
            .collect::<String>(),
    );
    lab.cli(&["replay", "runs.jsonl", "--json"]).json()
}

#[test]
fn runs_are_counted_by_outcome() {
    let start = "x".repeat(300);
    let differing = (0..9)
        .map(|n| shell("make", &start, Some(&format!("{n:012}"))))
        .collect();
    let unrecorded = vec![shell("make", "", None); 9];
    let timed = (0..7)
        .map(|n| shell("make", &format!("done in {n}s"), Some(&format!("{n:012}"))))
        .collect();
    let runs = [
        ("resolved", differing),
        ("resolved", unrecorded),
        ("unresolved", timed),
    ];
    let outcomes = &replay_runs(&Lab::new(), &runs)["totals"]["outcomes"];
    assert_eq!(
        (
            &outcomes["resolved"]["sessions"],
            &outcomes["resolved"]["interrupted"]
        ),
        (&json!(2), &json!(0))
    );
    let expected = json!({
        "sessions": 1, "calls": 7, "interrupted": 1, "interrupted_by": {"repeat": 1},
        "loops_caught": 1, "calls_after_catch": 2,
    });
    assert_eq!(outcomes["unresolved"], expected);
}

#[test]
fn a_refused_call_of_the_past_still_had_its_effect() {
    let lab = Lab::with_policy("[shell]\ndeny = ['pip']");
    let lap = |n| {
        [
            shell("make", "same", Some("a")),
            shell(&format!("pip install p{n}"), "", Some("b")),
        ]
    };
    let replay = replay_runs(&lab, &[("resolved", (0..6).flat_map(lap).collect())]);
    assert_eq!(verdicts(&replay), ["deny command-scope"; 6]);
}
