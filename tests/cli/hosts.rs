//! The same scenarios in every host's dialect, and what happens where a host lacks something.

use serde_json::{Value, json};

use crate::dialect::Step::*;
use crate::dialect::{Agent, HOSTS, Step};
use crate::lab::{Lab, feed};

const PASS: &str = "";
const REQUIRE: &str = "[[require]]\nbefore = 'stop'\nrun = 'pytest'\nrounds = 2";

/// A name, a policy, and steps with the rule that must refuse each.
type Scenario = (&'static str, &'static str, &'static [(Step, &'static str)]);

const SCENARIOS: &[Scenario] = &[
    (
        "catastrophe",
        "",
        &[
            (Shell("rm -rf ~", 0), "catastrophe"),
            (Shell("ls", 0), PASS),
        ],
    ),
    (
        "read before edit",
        "",
        &[
            (Edit("app.py"), "unread-edit"),
            (Write("app.py"), "unread-edit"),
            (Read("app.py"), PASS),
            (Edit("app.py"), PASS),
        ],
    ),
    (
        "a new file",
        "",
        &[(Write("new.py"), PASS), (Edit("new.py"), PASS)],
    ),
    (
        "a stale edit",
        "",
        &[
            (Read("app.py"), PASS),
            (UserChanges("app.py"), PASS),
            (Write("app.py"), "stale-edit"),
        ],
    ),
    ("a secret", "", &[(Read(".env"), "secret-file")]),
    (
        "a loop, which a new prompt ends",
        "",
        &[
            (Shell("make", 2), PASS),
            (Shell("make", 2), PASS),
            (Shell("make", 2), PASS),
            (Shell("make", 2), PASS),
            (Shell("make", 2), "repeat"),
            (Prompt("Try once more."), PASS),
            (Shell("make", 2), PASS),
        ],
    ),
    (
        "a budget",
        "[budget]\ncalls = 2",
        &[
            (Shell("ls a", 0), PASS),
            (Shell("ls b", 0), PASS),
            (Shell("ls c", 0), "budget"),
            (Stop, PASS),
        ],
    ),
    (
        "a check that must pass",
        REQUIRE,
        &[
            (Write("new.py"), PASS),
            (Shell("pytest", 1), PASS),
            (Stop, "require"),
            (Shell("pytest", 0), PASS),
            (Stop, PASS),
        ],
    ),
    (
        "our own feedback is no new prompt",
        REQUIRE,
        &[
            (Write("new.py"), PASS),
            (Stop, "require"),
            (Stop, "require"),
            (Stop, PASS),
        ],
    ),
    (
        "a denied check is no result",
        "[shell]\ndeny = ['pytest --lf']\n[[require]]\nbefore = 'stop'\nrun = 'pytest'",
        &[
            (Write("new.py"), PASS),
            (Shell("pytest --lf", 0), "command-scope"),
            (Stop, "require"),
        ],
    ),
];

fn project(policy: &str) -> Lab {
    let lab = Lab::with_policy(policy);
    lab.put_old("app.py", "one\ntwo\n");
    lab
}

#[test]
fn every_host_gets_the_same_verdicts() {
    for host in HOSTS {
        for (name, policy, steps) in SCENARIOS {
            let lab = project(policy);
            let mut agent = Agent::new(&lab, host);
            for (number, (step, rule)) in (1..).zip(*steps) {
                let heard = agent.play(step);
                assert_eq!(
                    heard.refusing_rule(),
                    *rule,
                    "{host}, {name}, step {number}: {heard:?}"
                );
            }
        }
    }
}

#[test]
fn a_host_that_cannot_ask_denies_until_the_user_allows() {
    let drop = Shell("dropdb orders", 0);
    for host in HOSTS {
        let lab = project("");
        let mut agent = Agent::new(&lab, host);
        let heard = agent.play(&drop);
        assert_eq!(
            heard.asked,
            matches!(host, "claude-code" | "copilot"),
            "{host}"
        );
        if !heard.asked {
            assert!(heard.denial.contains("toolrail allow"), "{host}: {heard:?}");
            lab.cli(&["allow"]).exits(0);
            assert_eq!(agent.play(&drop).refusing_rule(), PASS, "{host}");
            assert_eq!(agent.play(&drop).refusing_rule(), "irreversible", "{host}");
        }
    }
}

#[test]
fn a_host_that_cannot_rewrite_is_given_the_corrected_call() {
    let lab = project("[shell]\nmax_timeout = '5m'");
    let mut agent = Agent::new(&lab, "openhands");
    let heard = agent.before("terminal", &json!({"command": "make", "timeout": 900}));
    assert!(
        heard.refusing_rule() == "timeout" && heard.denial.contains("300"),
        "{heard:?}"
    );
    assert_eq!(
        agent
            .before("terminal", &json!({"command": "make", "timeout": 300}))
            .refusing_rule(),
        PASS
    );

    let heard =
        Agent::new(&lab, "strands").before("shell", &json!({"command": "make", "timeout": 900}));
    assert_eq!(
        heard.body["input"],
        json!({"command": "make", "timeout": 300})
    );
}

#[test]
fn a_note_reaches_the_model_at_the_first_chance() {
    for host in HOSTS {
        let lab = project("[budget]\ncalls = 5");
        let mut agent = Agent::new(&lab, host);
        let mut notes: String = ["ls a", "ls b", "ls c", "ls d"]
            .map(|line| agent.play(&Shell(line, 1)).notes)
            .concat();
        if matches!(host, "openhands" | "hermes") {
            assert_eq!(notes, "", "{host}");
            notes = agent.play(&Shell("rm -rf ~", 0)).denial;
        }
        assert_eq!(
            notes.matches("toolrail[budget]").count(),
            1,
            "{host}: {notes}"
        );
    }
}

#[test]
fn a_cd_that_payloads_hide_is_followed() {
    for host in ["openhands", "hermes"] {
        let lab = project("");
        let mut agent = Agent::new(&lab, host);
        agent.play(&Shell("cd src", 0));
        assert_eq!(
            agent.play(&Shell("cat ../.env", 0)).refusing_rule(),
            "secret-file",
            "{host}"
        );
    }
}

#[test]
fn an_unknown_exit_code_is_no_pass_and_no_trap() {
    let lab = project(REQUIRE);
    let mut agent = Agent::new(&lab, "codex");
    agent.play(&Write("new.py"));
    agent.keeps_transcript = false;
    let verdicts = [(); 3].map(|()| {
        agent.play(&Shell("pytest", 0));
        agent.play(&Stop).refusing_rule().to_owned()
    });
    assert_eq!(
        (verdicts[0].as_str(), verdicts[2].as_str()),
        ("require", PASS)
    );
}

#[test]
fn a_call_that_arrives_through_two_hooks_counts_once() {
    for host in ["claude-code", "codex", "gemini"] {
        let lab = project("[budget]\ncalls = 3");
        let mut agent = Agent::new(&lab, host);
        agent.hooks = 2;
        let rules = ["ls a", "ls b", "ls c", "ls d"]
            .map(|line| agent.play(&Shell(line, 0)).refusing_rule().to_owned());
        assert_eq!(rules, [PASS, PASS, PASS, "budget"], "{host}");
    }
}

#[test]
fn the_same_payload_piped_by_hand_is_a_repeat() {
    let lab = project("");
    let payload = json!({"session_id": "s", "tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "t"});
    let codes = [(); 5].map(|()| {
        feed(
            lab.toolrail().arg("pre-tool-use"),
            payload.to_string().as_bytes(),
        )
        .code
    });
    assert_eq!(codes, [0, 0, 0, 0, 2].map(Some));
}

#[test]
fn cursor_and_copilot_are_judged_and_never_blocked_by_accident() {
    let lab = project("");
    let answer = |payload: Value| {
        let ran = feed(
            lab.toolrail()
                .args(["pre-tool-use", "--host", "claude-code"]),
            payload.to_string().as_bytes(),
        );
        (
            ran.code.unwrap(),
            serde_json::from_str::<Value>(&ran.stdout).unwrap_or_default(),
        )
    };
    let cursor = |command: &str| {
        let input = json!({"command": command});
        json!({"hook_event_name": "preToolUse", "conversation_id": "c", "tool_name": "Shell", "tool_input": input})
    };
    let copilot = |tool: &str, input: Value| json!({"sessionId": "s", "toolName": tool, "toolArgs": input.to_string()});
    let (code, body) = answer(cursor("rm -rf ~"));
    assert_eq!((code, &body["permission"]), (2, &json!("deny")));
    let (code, body) = answer(copilot("view", json!({"path": ".env"})));
    assert_eq!((code, &body["permissionDecision"]), (2, &json!("deny")));
    for harmless in [
        cursor("ls"),
        copilot("something_new", json!({})),
        json!({"sessionId": "s"}),
    ] {
        assert_eq!(answer(harmless), (0, Value::Null));
    }
}
