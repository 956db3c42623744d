//! `repeat` and `budget`.

use serde_json::json;

use crate::lab::{Lab, feed};

#[test]
fn the_third_is_noted_the_fifth_denied_and_the_eighth_ends_the_turn() {
    let lab = Lab::new();
    let call = |n: u32| {
        lab.bash("wc -l README.md")
            .argument("description", format!("try {n}"))
            .argument("timeout", n)
            .output("1")
            .run()
    };
    call(1).silent();
    call(2).silent();
    call(3).notes("repeat");
    call(4).passes();
    for n in 5..8 {
        assert!(!call(n).denies("repeat").ends_turn);
    }
    assert!(call(8).denies("repeat").says("report").ends_turn);
    lab.bash("wc -c README.md").run().silent();
}

#[test]
fn reads_in_between_change_nothing_but_other_commands_may() {
    let lab = Lab::new();
    for n in 0..4 {
        lab.bash("pytest")
            .fails(1, &format!("1 failed in 0.{n}s"))
            .run()
            .passes();
        lab.bash(&format!("ls docs/{n}")).run().silent();
    }
    lab.bash("pytest").run().denies("repeat");
    lab.bash("pip install pytest-django").run().silent();
    lab.bash("pytest").run().silent();
}

#[test]
fn calls_in_a_row_count_without_a_result_or_with_differing_failures() {
    let lab = Lab::new();
    for n in 0..4 {
        lab.bash("make deploy").pre().passes();
        lab.bash("make check")
            .field("agent_id", "a")
            .fails(1, &format!("error {n}"))
            .run()
            .passes();
    }
    lab.bash("make deploy").pre().denies("repeat");
    lab.bash("make check")
        .field("agent_id", "a")
        .pre()
        .denies("repeat");
}

#[test]
fn new_results_are_no_repeat() {
    let lab = Lab::new();
    for n in 0..8 {
        lab.bash("./progress")
            .output(&format!("{n} of 90"))
            .run()
            .silent();
    }
    for _ in 0..4 {
        lab.read("README.md").run().passes();
    }
    lab.user_writes("README.md", "# Shop\n");
    lab.read("README.md").run().silent();
}

#[test]
fn cycles_are_cut_on_their_fifth_lap() {
    for length in 2..=4 {
        let lab = Lab::new();
        for step in 0..4 * length {
            lab.bash(&format!("./step {}", step % length))
                .output("same")
                .run()
                .passes();
        }
        lab.bash("./step 0").run().denies("repeat").says("lap 5");
    }
    let lab = Lab::new();
    lab.read("src/tax.py").run().silent();
    for _ in 0..4 {
        lab.edit("src/tax.py", "19", "20").run().passes();
        lab.edit("src/tax.py", "20", "19").run().passes();
    }
    lab.edit("src/tax.py", "19", "20").run().denies("repeat");
}

#[test]
fn edit_and_test_is_progress() {
    let lab = Lab::new();
    lab.write("src/new.py", "v = 0\n").run().silent();
    for n in 1..8 {
        lab.edit("src/new.py", &format!("v = {}", n - 1), &format!("v = {n}"))
            .run()
            .silent();
        lab.bash("pytest").fails(1, "1 failed").run().silent();
    }
}

#[test]
fn polling_has_its_own_limit() {
    let lab = Lab::with_policy("[repeat]\npolling = ['./ci-status']");
    for _ in 0..30 {
        lab.bash("sleep 5").run().silent();
        lab.bash("./is-ready").output("no").run().silent();
    }
    lab.bash("sleep 6").run().silent();
    lab.bash("./is-ready").pre().denies("repeat").says("30");
    for command in [
        "./ci-status",
        "gh run view 7",
        "docker ps | grep web",
        "sleep 9 && make",
    ] {
        (0..7).for_each(|_| drop(lab.bash(command).output("waiting").run().silent()));
    }
    (0..7).for_each(|_| {
        drop(
            lab.tool("TaskOutput", json!({"task_id": "b"}))
                .run()
                .silent(),
        )
    });
}

#[test]
fn only_a_users_prompt_or_a_compaction_restarts_the_count() {
    let lab = Lab::new();
    let four = || (0..4).for_each(|_| drop(lab.bash("ls").run().passes()));
    four();
    lab.prompt("again");
    four();
    lab.compact();
    four();
    lab.prompt("<task-notification>\ndone");
    lab.prompt("Stop hook feedback:\ntoolrail[require]: Not yet. Next: run it.");
    lab.bash("ls").run().denies("repeat");
}

#[test]
fn without_the_session_hook_a_new_prompt_id_or_a_stop_ends_a_prompt() {
    let mut lab = Lab::new();
    lab.wired = &["pre-tool-use", "stop"];
    (0..4).for_each(|_| drop(lab.bash("ls").run().passes()));
    lab.prompt("again");
    lab.bash("ls").run().silent();

    let by_hand = |hook: &str, payload: &str| feed(lab.toolrail().arg(hook), payload.as_bytes());
    let ls = r#"{"tool_name": "Bash", "tool_input": {"command": "ls"}}"#;
    for _ in 0..2 {
        (0..4).for_each(|_| drop(by_hand("pre-tool-use", ls).exits(0)));
        by_hand("pre-tool-use", ls)
            .exits(2)
            .says("toolrail[repeat]");
        by_hand("stop", "{}").exits(0);
    }
}

#[test]
fn a_call_that_comes_through_two_hooks_counts_once() {
    let lab = Lab::new();
    for _ in 0..4 {
        let call = lab.bash("ls");
        [call.pre(), call.pre(), call.post(), call.post()]
            .into_iter()
            .for_each(|answer| drop(answer.passes()));
    }
    let fifth = lab.bash("ls");
    assert_eq!(fifth.pre().denies("repeat").text, fifth.pre().text);

    let refused = lab.bash("git reset --hard");
    refused.pre().denies("unsaved-work");
    refused.pre().denies("unsaved-work");

    let by_hand = lab.bash("pwd");
    (0..4).for_each(|_| drop(by_hand.pre().passes()));
    by_hand.pre().denies("repeat");
}

#[test]
fn a_spent_budget_ends_in_an_answer() {
    let lab =
        Lab::with_policy("[budget]\ncalls = 10\n[[require]]\nbefore = 'stop'\nrun = 'pytest'");
    lab.write("src/new.py", "x").run().silent();
    (2..8).for_each(|n| drop(lab.bash(&format!("echo {n}")).run().silent()));
    lab.bash("echo 8").run().notes("budget");
    (9..11).for_each(|n| drop(lab.bash(&format!("echo {n}")).run().silent()));
    lab.read("README.md")
        .run()
        .denies("budget")
        .says("final answer");
    lab.bash("echo helper")
        .field("agent_id", "a")
        .run()
        .silent();
    assert!(
        lab.stop("Half done.")
            .passes()
            .warning
            .contains("unverified")
    );
    lab.prompt("go on");
    lab.bash("echo fresh").run().silent();
}

#[test]
fn output_is_budgeted_too() {
    let lab = Lab::with_policy("[budget]\noutput_tokens = 100");
    lab.bash("./a").output(&"x".repeat(340)).run().silent();
    lab.bash("./b")
        .output(&"x".repeat(60))
        .run()
        .notes("budget");
    lab.bash("./c").run().denies("budget").says("100 tokens");
}

#[test]
fn reset_forgets_reads_and_counts() {
    let lab = Lab::new();
    (0..4).for_each(|_| drop(lab.read("src/cart.py").run().passes()));
    lab.cli(&["reset"]).exits(0).says("s1");
    lab.edit("src/cart.py", "1", "2")
        .run()
        .denies("unread-edit");
    lab.read("src/cart.py").run().silent();
    lab.cli(&["reset", "nobody"]).exits(1).says("no session");
}

#[test]
fn a_subagents_edit_is_progress() {
    let lab = Lab::new();
    (0..4).for_each(|_| drop(lab.bash("pytest").fails(1, "1 failed").run()));
    lab.write("fix.py", "1").field("agent_id", "a").run();
    lab.bash("pytest").run().passes();
}
