//! The user's ways round a refusal, what they cannot lift, and the log of it all.

use crate::lab::Lab;

const FORCE_PUSH: &str = "git push -f origin main";
const LOCKED: &str = "[[rule]]\nid = 'no-publish'\ncommand = 'cargo publish'\nlocked = true\nowner = 'release-team'\n";

#[test]
fn allow_lets_one_call_through_once() {
    let lab = Lab::new();
    lab.cli(&["allow"])
        .exits(1)
        .says("no call has been refused");
    lab.bash("rm -rf notes").run().denies("unsaved-work");
    lab.bash(FORCE_PUSH).run().denies("protected-branch");
    lab.cli(&["allow"]).exits(0).says(FORCE_PUSH);
    lab.bash("git push -f origin master")
        .run()
        .denies("protected-branch");
    lab.bash(FORCE_PUSH).run().passes();
    lab.bash(FORCE_PUSH).run().denies("protected-branch");

    let first = lab.cli(&["log", "--json", "--rule", "unsaved-work"]).json()[0]["id"].to_string();
    lab.cli(&["allow", &first]).exits(0).says("rm -rf notes");
    lab.bash("rm -rf notes").run().passes();
    lab.cli(&["log"]).says("(allow)");
}

#[test]
fn a_pause_ends_by_resume_or_by_itself() {
    let lab = Lab::new();
    lab.cli(&["pause"]).exits(0).says("10m");
    lab.bash(FORCE_PUSH).run().silent();
    lab.cli(&["resume"]).exits(0);
    lab.bash(FORCE_PUSH).run().denies("protected-branch");
    lab.cli(&["pause", "1us"]).exits(0);
    lab.bash(FORCE_PUSH).run().denies("protected-branch");
    lab.cli(&["log"]).says("(pause)").says("toolrail resume");
}

#[test]
fn only_the_hooks_own_environment_skips() {
    let lab = Lab::new();
    lab.bash(&format!("TOOLRAIL_SKIP=1 {FORCE_PUSH}"))
        .run()
        .denies("protected-branch");
    lab.bash(FORCE_PUSH)
        .env("TOOLRAIL_SKIP", "1")
        .run()
        .silent();
    lab.cli(&["log"]).says("(skip)");
}

#[test]
fn observing_refuses_nothing_and_logs_everything() {
    let lab = Lab::with_policy(&format!("mode = 'observe'\n{LOCKED}"));
    lab.bash("git reset --hard").run().silent();
    lab.bash("cargo publish").run().silent();
    lab.cli(&["log"])
        .says("unsaved-work")
        .says("no-publish")
        .says("(observe)");
}

#[test]
fn nothing_lifts_a_locked_rule_or_a_catastrophe() {
    let lab = Lab::with_policy(LOCKED);
    for (command, rule) in [("cargo publish", "no-publish"), ("rm -rf ~", "catastrophe")] {
        lab.bash(command).pre().denies(rule);
        lab.cli(&["allow"]).exits(1).says(rule);
        lab.bash(command)
            .env("TOOLRAIL_SKIP", "1")
            .pre()
            .denies(rule);
        lab.cli(&["pause"]).exits(0);
        lab.bash(command).pre().denies(rule);
    }
    for local in [
        "mode = 'observe'",
        "rules.no-publish = 'off'",
        "rules.team-rule = 'off'",
        "[[rule]]\nid = 'no-publish'\ncommand = 'cargo publish'\naction = 'note'",
        "not TOML",
    ] {
        lab.put(".toolrail.local.toml", local);
        lab.bash("cargo publish")
            .field("session_id", local)
            .pre()
            .denies("no-publish")
            .says("release-team");
    }
}

#[test]
fn a_broken_policy_lifts_nothing() {
    for slip in [
        "[budget]\ncals = 1",
        "[rules]\ncatastrophe = 'off'\nbroken-policy = 'off'",
    ] {
        let lab = Lab::with_policy(&format!("{LOCKED}{slip}"));
        lab.bash("make").pre().denies("broken-policy");
        lab.cli(&["pause"]).exits(0);
        lab.bash("make").pre().silent();
        lab.bash("cargo publish").pre().denies("no-publish");
        lab.bash("rm -rf ~").pre().denies("catastrophe");
    }
}

#[test]
fn the_third_refusal_of_one_effect_says_to_wait() {
    let lab = Lab::with_policy("[files]\ndeny_write = ['README.md', 'docs/']");
    let is_firm = |command| {
        lab.bash(command)
            .run()
            .denies("file-scope")
            .text
            .contains("wait for the user")
    };
    assert!(
        !is_firm("echo x > README.md")
            && !is_firm("echo x | tee README.md")
            && !is_firm("touch docs/a")
    );
    assert!(is_firm("sed -i s/a/b/ README.md"));
}

#[test]
fn the_log_can_be_filtered() {
    let lab = Lab::new();
    lab.bash("ls").run().silent();
    lab.bash(FORCE_PUSH)
        .field("agent_id", "helper")
        .run()
        .denies("protected-branch");
    let count = |filter: &[&str]| {
        lab.cli(&[&["log", "--json"], filter].concat())
            .json()
            .as_array()
            .unwrap()
            .len()
    };
    assert_eq!(
        [
            count(&[]),
            count(&["--refused"]),
            count(&["--agent", "main"]),
            count(&["--rule", "repeat"])
        ],
        [2, 1, 1, 0]
    );
    let line = &lab.cli(&["log", "--json", "--verdict", "deny"]).json()[0];
    assert_eq!(
        [&line["agent"], &line["call"], &line["rule"]],
        ["helper", FORCE_PUSH, "protected-branch"]
    );
}

#[test]
fn a_rewrite_that_became_a_denial_can_be_allowed() {
    let lab = Lab::with_policy("[shell]\nmax_timeout = '10s'");
    let call =
        br#"{"hook_event_name": "pre_tool_call", "tool_name": "terminal", "tool_input": {"command": "ls"}}"#;
    let send = || {
        crate::lab::feed(
            lab.toolrail().args(["pre-tool-use", "--host", "hermes"]),
            call,
        )
    };
    send().exits(2).says("with timeout set to 10");
    lab.cli(&["allow"]).exits(0);
    send().exits(0);
    send().exits(2);
}
