//! `install --user`, several installations side by side, and what `install` says at its end.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::thread;

use serde_json::{Value, json};

use crate::dialect::{Agent, HOSTS, Step};
use crate::lab::{Lab, Ran, feed};

const USER_FILES: [(&str, &str); 8] = [
    ("claude-code", ".claude/settings.json"),
    ("openhands", ".openhands/hooks.json"),
    ("codex", ".codex/hooks.json"),
    ("gemini", ".gemini/settings.json"),
    ("opencode", ".config/opencode/plugins/toolrail.js"),
    ("hermes", ".hermes/config.yaml"),
    ("deepseek", ".dsh/toolrail.hooks.json"),
    ("copilot", ".copilot/hooks/toolrail.json"),
];

/// Runs a subcommand with no host on the `PATH`.
fn without_hosts(lab: &Lab, args: &[&str]) -> Ran {
    let mut command = lab.toolrail();
    command.args(args).env("PATH", lab.home.join("bin"));
    command.output().unwrap().into()
}

fn settings(file: &Path) -> Value {
    serde_json::from_str(&fs::read_to_string(file).unwrap()).unwrap()
}

/// Runs a settings file's command line as a host would.
fn run_hook(lab: &Lab, command: &Value, payload: &Value) -> Ran {
    let mut shell = lab.program("/bin/sh");
    shell.args(["-c", command.as_str().unwrap()]);
    feed(&mut shell, payload.to_string().as_bytes())
}

#[test]
fn each_host_is_wired_at_home_seen_by_doctor_guarded_and_unwired() {
    for (host, file) in USER_FILES {
        let lab = Lab::clean();
        lab.cli(&["install", "--user", "--host", host])
            .exits(0)
            .says("and refused it")
            .says("Guarded in all your projects");
        assert_eq!(lab.git("status --porcelain --ignored"), "", "{host}");
        lab.cli(&["doctor"])
            .says(&format!("~/{file}"))
            .says("toolrail[catastrophe]");
        for command in [format!("rm ~/{file}"), format!("echo > ~/{file}")] {
            lab.bash(&command).pre().denies("self-protection");
        }

        lab.cli(&["uninstall"]).says("still runs toolrail");
        assert!(lab.home.join(file).exists(), "{host}");
        lab.cli(&["uninstall", "--user"]).exits(0);
        assert!(!lab.home.join(file).exists(), "{host}");
    }
}

#[test]
fn only_the_hosts_in_use_are_wired_and_their_settings_come_back() {
    let lab = Lab::clean();
    let theirs = "\u{FEFF}{\r\n  \"theme\": \"dark\"\r\n}";
    lab.put("../.gemini/settings.json", theirs);
    lab.put("../.hermes/config.yaml", "model: a\n");
    lab.put("requirements.txt", "strands-agents\n");
    lab.put(".github/workflows/ci.yml", "");

    without_hosts(&lab, &["install", "--user"])
        .exits(0)
        .says("Strands Agents has no hooks for all projects");
    let is_wired = |(_, file): &(&str, &str)| {
        fs::read_to_string(lab.home.join(file)).is_ok_and(|text| text.contains("pre-tool-use"))
    };
    let wired = USER_FILES.into_iter().filter(is_wired);
    assert!(wired.map(|(host, _)| host).eq(["gemini", "hermes"]));

    without_hosts(&lab, &["install", "--user"]).says("is up to date");
    without_hosts(&lab, &["uninstall", "--user"]).exits(0);
    assert_eq!(lab.text("../.gemini/settings.json"), theirs);
    assert_eq!(lab.text("../.hermes/config.yaml"), "model: a\n");
}

#[test]
fn uninstalling_for_the_user_leaves_the_project() {
    let lab = Lab::clean();
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    lab.cli(&["install", "--user", "--host", "claude-code"])
        .exits(0);
    lab.cli(&["uninstall", "--user"])
        .says("still runs toolrail in this project");
    lab.cli(&["doctor"]).exits(0);
}

#[test]
fn calls_and_stops_count_once_through_two_installations() {
    let policy = "[budget]\ncalls = 3\n[[require]]\nbefore = 'stop'\nrun = 'pytest'\nrounds = 2";
    for host in HOSTS {
        let lab = Lab::with_policy(policy);
        let mut agent = Agent::new(&lab, host);
        (agent.hooks, agent.via) = (2, &["user"]);
        for (step, rule) in [
            (Step::Prompt("Add a file."), ""),
            (Step::Write("new.py"), ""),
            (Step::Stop, "require"),
            (Step::Stop, "require"),
            (Step::Shell("make", 0), ""),
            (Step::Shell("make", 0), ""),
            (Step::Shell("make", 0), "budget"),
        ] {
            assert_eq!(agent.play(&step).refusing_rule(), rule, "{host}");
        }
    }
}

/// Delivers an event through three installations at once, and returns what they print.
fn side_by_side(lab: &Lab, subcommand: &str, payload: &Value) -> Vec<String> {
    let hooks = [&[][..], &["--via", "user"], &["--via", "plugin"]].map(|via| {
        let mut hook = lab.toolrail();
        hook.args([subcommand, "--host", "claude-code"]).args(via);
        hook
    });
    let answers = thread::scope(|scope| {
        let input = payload.to_string();
        hooks
            .map(|mut hook| {
                let input = input.clone();
                scope.spawn(move || feed(&mut hook, input.as_bytes()).stdout)
            })
            .map(|hook| hook.join().unwrap())
    });
    answers
        .into_iter()
        .filter(|text| !text.is_empty())
        .collect()
}

#[test]
fn hooks_that_run_side_by_side_tell_of_a_loss_once() {
    let lab = Lab::new();
    let start = lab.payload("SessionStart", &json!({"source": "startup"}));
    side_by_side(&lab, "session", &start);
    let mut call =
        json!({"tool_name": "Bash", "tool_input": {"command": "./reset.sh"}, "tool_use_id": "1"});
    side_by_side(&lab, "pre-tool-use", &lab.payload("PreToolUse", &call));
    fs::remove_file(lab.path("notes/ideas.md")).unwrap();

    call["tool_response"] = json!({"stdout": ""});
    let answers = side_by_side(&lab, "post-tool-use", &lab.payload("PostToolUse", &call));
    assert_eq!(answers.len(), 1, "{answers:?}");
    assert!(answers[0].contains("toolrail undo 1"), "{answers:?}");
}

#[test]
fn the_users_hook_does_not_make_way_for_a_projects_that_never_runs() {
    let lab = Lab::clean();
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    lab.bash("ls").run().silent();
    lab.cli(&["install", "--user", "--host", "claude-code"])
        .exits(0);
    let settings = settings(&lab.home.join(".claude/settings.json"));
    let command = &settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"];
    let call = json!({"tool_name": "Bash", "tool_input": {"command": "rm -rf ~"}});
    for _ in 0..2 {
        run_hook(&lab, command, &lab.payload("PreToolUse", &call)).exits(2);
    }
}

#[test]
fn copilot_counts_a_stop_once_when_it_also_runs_claude_codes_hooks() {
    let lab =
        Lab::with_policy("[[require]]\nbefore = 'stop'\nrun = 'pytest'\nchanged = []\nrounds = 2");
    lab.cli(&["install", "--host", "claude-code,copilot"])
        .exits(0);
    let own = settings(&lab.path(".github/hooks/toolrail.json"));
    let borrowed = settings(&lab.path(".claude/settings.local.json"));
    let commands = [
        &own["hooks"]["Stop"][0]["bash"],
        &borrowed["hooks"]["Stop"][0]["hooks"][0]["command"],
    ];
    let codes = [1, 2, 3].map(|time| {
        let stop = json!({"hook_event_name": "Stop", "session_id": "s", "timestamp": time});
        commands.map(|command| run_hook(&lab, command, &stop).code.unwrap())
    });
    assert_eq!(codes, [[2, 0], [2, 0], [0, 0]]);
}

#[test]
fn a_failure_of_ours_does_not_make_copilot_deny_the_call() {
    let lab = Lab::clean();
    let mut own = lab.toolrail();
    own.args(["pre-tool-use", "--host", "copilot"]);
    feed(&mut own, b"{").exits(0).says("not valid JSON");

    let mut borrowed = lab.toolrail();
    borrowed.args(["pre-tool-use", "--host", "claude-code"]);
    feed(&mut borrowed, b"{").exits(1);
    feed(borrowed.env("COPILOT_CLI", "1"), b"{").exits(0);
}

#[test]
fn doctor_finds_what_makes_a_host_skip_the_hooks() {
    let lab = Lab::clean();
    lab.cli(&["install", "--user", "--host", "openhands,copilot"])
        .exits(0);
    lab.cli(&["doctor"]).exits(0);
    lab.put(".openhands/hooks.json", r#"{"hooks": {}}"#);
    lab.cli(&["doctor"]).exits(1).says("hides the hooks");

    let doctor = || lab.cli(&["doctor", "--host", "copilot"]);
    lab.cli(&["install", "--host", "copilot"]).exits(0);
    doctor().exits(1).says("not trusted");
    let trust = json!({"trustedFolders": [lab.home]});
    lab.put("../.copilot/config.json", trust.to_string());
    doctor().exits(0);
    lab.put("../.copilot/settings.json", r#"{"disableAllHooks": true}"#);
    doctor().exits(1).says("disableAllHooks");
}

#[test]
fn install_promises_only_what_holds() {
    let install = |lab: &Lab| lab.cli(&["install", "--host", "claude-code"]).exits(0);
    let lowered = install(&Lab::with_policy("[rules]\nsecret-file = 'off'")).says("Unsaved work");
    assert!(!lowered.stdout.contains("Secrets"));
    let observing = install(&Lab::with_policy("mode = 'observe'")).says("only logged");
    assert!(!observing.stdout.contains("Guarded"));
    install(&Lab::with_policy("[budgt]")).says("the policy is broken");

    let lab = Lab::clean();
    lab.put("../.claude/settings.json", r#"{"disableAllHooks": true}"#);
    install(&lab)
        .says("Not active yet: disableAllHooks")
        .says("once that is settled");

    let shared = without_hosts(&Lab::clean(), &["install", "--shared"])
        .exits(0)
        .says("look for toolrail on PATH");
    assert!(!shared.stdout.contains("Guarded"));
}

#[test]
fn the_proof_leaves_no_state() {
    let lab = Lab::clean();
    lab.cli(&["install", "--host", "claude-code"]).exits(0);
    lab.cli(&["doctor"]).says("has not called toolrail");
}
