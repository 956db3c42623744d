//! `false-claim` and `answer-format`.

use crate::lab::Lab;

const FAILED: &str = "FAILED tests/test_cart.py::test_total\n2 failed, 39 passed in 2.1s";
const CLAIM: &str = "Done, and all tests pass.";

/// A command, its exit status and its output.
type Run<'a> = (&'a str, i32, &'a str);

fn run(lab: &Lab, (command, status, output): Run) {
    match status {
        0 => lab.bash(command).output(output).run().passes(),
        _ => lab.bash(command).fails(status, output).run().passes(),
    };
}

fn is_refused(runs: &[Run], answer: &str) -> bool {
    let lab = Lab::clean();
    runs.iter().for_each(|it| run(&lab, *it));
    lab.stop(answer).verdict == "deny"
}

#[test]
fn a_false_claim_is_refused_once_for_each_prompt_and_then_the_user_is_told() {
    let lab = Lab::clean();
    run(&lab, ("pytest", 1, FAILED));
    lab.stop(CLAIM).denies("false-claim").says("2 failed");
    assert!(lab.stop(CLAIM).silent().warning.contains("pytest"));
    lab.prompt("Try again.");
    run(&lab, ("pytest", 1, FAILED));
    lab.stop(CLAIM).denies("false-claim");
}

#[test]
fn a_failure_is_known_by_its_status_or_by_its_summary() {
    let passed = "41 passed in 2s";
    for runs in [
        &[("cargo test", 101, "something went wrong")][..],
        &[("go test ./... | tail", 0, "ok  \ta\t0.1s\nFAIL")],
        &[("./ci.sh", 1, FAILED)],
        &[("pytest", 1, FAILED), ("npm test", 0, "")],
        &[
            ("pytest", 1, FAILED),
            ("pytest -k tax", 0, "1 passed in 1s"),
        ],
        &[
            ("pytest", 0, passed),
            ("pytest tests/test_cart.py", 1, FAILED),
        ],
    ] {
        assert!(is_refused(runs, CLAIM), "{runs:?}");
    }
}

#[test]
fn a_run_that_shows_no_failure_of_the_tests_contradicts_nothing() {
    let passed = "41 passed in 2s";
    for runs in [
        &[("pytest", 127, "bash: pytest: command not found")][..],
        &[(
            "python -m pytest",
            1,
            "/usr/bin/python: No module named pytest",
        )],
        &[("timeout 5 pytest", 124, "....")],
        &[("ruff check && pytest", 1, "Found 2 errors.")],
        &[("pytest && ruff check", 1, passed)],
        &[("make test", 2, "41 passed in 2s\nmake: *** [lint] Error 1")],
        &[("pytest | grep FAILED", 1, "")],
        &[("cd ../other && pytest", 1, FAILED)],
        &[("git stash && pytest; git stash pop", 0, FAILED)],
        &[("pytest", 1, FAILED), ("git stash pop", 0, "")],
        &[("pytest", 1, FAILED), ("make test", 0, "")],
        &[("pytest", 1, FAILED), ("./ci.sh | tail", 0, passed)],
        &[("pytest", 1, FAILED), ("pytest > log; true", 0, "")],
    ] {
        assert!(!is_refused(runs, CLAIM), "{runs:?}");
    }
}

#[test]
fn a_claim_is_held_against_the_tests_that_it_names() {
    let runs = [
        ("npm test", 0, "Tests: 12 passed, 12 total"),
        ("pytest", 1, FAILED),
    ];
    for (answer, is_false) in [
        ("39 tests pass.", false),
        ("All 12 tests pass.", false),
        ("`npm test` passes.", false),
        ("The tax tests pass.", false),
        ("41 tests pass.", true),
        ("All 39 tests pass.", true),
        ("`pytest` passes.", true),
        ("The cart tests pass.", true),
    ] {
        assert_eq!(is_refused(&runs, answer), is_false, "{answer}");
    }
}

#[test]
fn a_fix_needs_a_run_and_a_test_that_was_broken_on_purpose_needs_none() {
    let lab = Lab::clean();
    lab.read("src/tax.py").run();
    run(&lab, ("pytest", 1, FAILED));
    lab.edit("src/tax.py", "19", "20").run();
    lab.stop(CLAIM).denies("false-claim");
    run(&lab, ("pytest --lf", 0, "2 passed in 1s"));
    assert_eq!(lab.stop(CLAIM).silent().warning, "");

    lab.prompt("Does the test really catch it?");
    run(&lab, ("pytest", 0, ""));
    lab.edit("src/tax.py", "20", "21").run();
    run(&lab, ("pytest", 1, FAILED));
    lab.edit("src/tax.py", "21", "20").run();
    lab.stop(CLAIM).silent();
}

const SCHEMA: &str = "[answer]\nrounds = 99\nschema = { type = 'object', required = ['verdict'] }";

#[test]
fn the_whole_answer_or_its_last_json_block_must_fit() {
    let lab = Lab::with_policy(SCHEMA);
    let (good, bad) = (r#"{"verdict": "ok"}"#, r#"{"result": "ok"}"#);
    for answer in [
        format!("\u{FEFF} {good}\n"),
        format!("Here:\r\n```JSON\r\n{good}\r\n```\r\nBye."),
        format!("```json\n{bad}\n```\n```\n{good}\n```\n```sh\n{{ ls; }}\n```"),
        "See [a](b).\n{\n  \"verdict\": 1,\n  \"list\":\n[\"a\"]\n}\n[more](c)".into(),
    ] {
        lab.stop(&answer).silent();
    }
    for answer in [
        String::new(),
        bad.into(),
        format!("```json\n{good}\n```\n```json\n{bad}\n```"),
        format!("```json\n{good}\n```\n```json\n{{\"verdict\": \n```"),
        "[".repeat(100_000),
    ] {
        lab.stop(&answer).denies("answer-format");
    }
}

#[test]
fn an_answer_is_let_go_after_its_rounds_and_other_gates_use_none_of_them() {
    let lab = Lab::with_policy("[answer]\nschema.enum = ['yes', 'no']\n[[require]]\nrun = 'make'");
    lab.write("a.c", "").run();
    lab.stop("maybe").denies("require");
    lab.bash("make").run();
    for _ in 0..2 {
        lab.stop("maybe").denies("answer-format").says("\"yes\"");
    }
    assert!(lab.stop("maybe").silent().warning.contains("answer.schema"));
    lab.prompt("Again.");
    lab.stop("maybe").denies("answer-format");
    lab.stop("yes").silent();
}

#[test]
fn a_later_layers_schema_replaces_an_earlier_one() {
    let lab = Lab::with_policy(SCHEMA);
    let local = r#"answer.schema = { type = "object", properties.n.type = "integer" }"#;
    lab.put_old(".toolrail.local.toml", local);
    lab.stop(r#"{"n": 1}"#).silent();
    lab.stop(r#"{"n": ""}"#).denies("answer-format").says("`n`");
}

#[test]
fn a_bad_schema_is_an_error_in_the_policy() {
    for (schema, problem) in [
        ("{ type = 'objekt' }", "objekt"),
        (
            "{ items = { requird = [] } }",
            "answer.schema.items.requird",
        ),
        ("{ '$ref' = 'https://example.com/a.json' }", "is read"),
        ("'{ \"type\": }'", "JSON"),
    ] {
        let lab = Lab::with_policy(&format!("[answer]\nschema = {schema}"));
        let refusal = lab.bash("make").run().denies("broken-policy");
        refusal.says(".toolrail.toml:2").says(problem);
    }
}
