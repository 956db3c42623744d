//! `require`.

use crate::lab::Lab;

const AT_STOP: &str =
    "[[require]]\nbefore = 'stop'\nrun = 'pnpm test'\nchanged = ['src/']\nrounds = 9";

#[test]
fn a_stop_needs_a_pass_after_the_last_change() {
    let lab = Lab::with_policy(AT_STOP);
    lab.write("docs/new.md", "x").run().silent();
    lab.stop("Documented.").silent();
    lab.bash("pnpm test").run().silent();
    lab.write("src/new.py", "x")
        .field("agent_id", "helper")
        .run()
        .silent();
    let refusal = lab.stop("Done.").denies("require").says("src/new.py");
    lab.bash(refusal.suggestion())
        .fails(1, "1 failed")
        .run()
        .silent();
    lab.stop("Done.").denies("require").says("failed");
    lab.bash("cd src && CI=1 timeout 60 pnpm run test 2>&1")
        .run()
        .silent();
    lab.stop("Done.").silent();
}

#[test]
fn a_hidden_status_is_no_pass() {
    for command in [
        "pnpm test | tail -1",
        "pnpm test || true",
        "pnpm test; echo done",
        "pnpm test &",
    ] {
        let lab = Lab::with_policy(AT_STOP);
        lab.write("src/new.py", "x").run().silent();
        lab.bash(command).run().passes();
        lab.stop("Done.")
            .denies("require")
            .says("hid the exit status");
    }
}

#[test]
fn the_order_on_one_line_counts() {
    let lab = Lab::with_policy(AT_STOP);
    let append = || lab.put("src/tax.py", lab.text("src/tax.py") + "x\n");
    lab.bash("pnpm test && echo x >> src/tax.py")
        .during(append)
        .run()
        .silent();
    lab.stop("Done.").denies("require");
    lab.bash("echo x >> src/tax.py && pnpm test")
        .during(append)
        .run()
        .silent();
    lab.stop("Done.").silent();
}

#[test]
fn deletions_and_the_writes_of_scripts_are_changes_and_the_users_are_not() {
    let lab = Lab::with_policy(AT_STOP);
    lab.bash("./look").run().silent();
    lab.user_writes("src/tax.py", "RATE = 7\n");
    lab.stop("Nothing to do.").silent();
    lab.bash("./generate")
        .during(|| lab.put("src/made.py", "x"))
        .run()
        .silent();
    lab.stop("Done.").denies("require").says("src/made.py");
    lab.bash("pnpm test").run().silent();
    lab.bash("rm src/cart.py")
        .during(|| std::fs::remove_file(lab.path("src/cart.py")).unwrap())
        .run()
        .silent();
    lab.stop("Done.").denies("require").says("src/cart.py");
}

#[test]
fn a_stop_is_released_after_its_rounds_with_a_warning() {
    let lab = Lab::with_policy("[[require]]\nbefore = 'stop'\nrun = 'pytest'\nchanged = []");
    (0..3).for_each(|_| drop(lab.stop("Done.").denies("require")));
    assert!(lab.stop("Done.").silent().warning.contains("unverified"));
    lab.prompt("try again");
    lab.stop("Done.").denies("require");
    lab.bash("python -m pytest -q").run().silent();
    lab.write("src/new.py", "x").run().silent();
    assert_eq!(lab.stop("Done.").silent().warning, "");
}

#[test]
fn a_command_can_require_a_check() {
    let lab = Lab::with_policy("[[require]]\nbefore = 'git commit'\nrun = 'make lint'");
    lab.write("src/new.py", "x").run().silent();
    lab.bash("git add -A && git -C . commit -m x")
        .run()
        .denies("require")
        .says("make lint");
    lab.bash("make lint; git commit -am x")
        .run()
        .denies("require");
    lab.bash("make lint && git add src/new.py && git commit -m x")
        .pre()
        .silent();
    lab.bash("make lint").run().silent();
    lab.bash("git commit -am x").run().silent();
}

#[test]
fn a_check_counts_only_if_it_ran_on_the_final_files() {
    let lab = Lab::with_policy("[[require]]\nrun = 'make lint'\nrounds = 9");
    lab.write("a.py", "1").run();
    for call in [
        lab.bash("make -n lint"),
        lab.bash("cd ../other && make lint"),
        lab.bash("make lint").argument("run_in_background", true),
    ] {
        call.run();
        lab.stop("Done.").denies("require");
    }
    let overtaken = lab.bash("make lint");
    overtaken.pre();
    lab.write("b.py", "2").run();
    overtaken.post();
    lab.stop("Done.").denies("require").says("b.py");
    lab.bash("make build lint").run();
    lab.stop("Done.").silent();
}

/// Whether the agent may stop after each of `runs`, which are commands and their outputs. A file is
/// changed before each.
fn assert_counts(check: &str, runs: &[(&str, &str, bool)]) {
    let lab = Lab::with_policy(&format!("[[require]]\nrun = {check}\nrounds = 99"));
    lab.put_old("pyproject.toml", "");
    lab.put_old("go.mod", "");
    for (round, (command, output, counts)) in runs.iter().enumerate() {
        lab.write(&format!("src/new{round}.py"), "x").run();
        lab.bash(command).output(output).run().passes();
        let answer = lab.stop("Done.");
        assert_eq!(answer.verdict == "pass", *counts, "{command}: {answer:?}");
    }
}

#[test]
fn a_part_of_the_suite_is_no_pass() {
    assert_counts(
        "'pytest'",
        &[
            ("pytest -k total", "", false),
            ("pytest tests/test_cart.py", "", false),
            ("uv run pytest --lf", "", false),
            ("cd src && pytest", "", false),
            ("pytest -h", "", false),
            ("git stash && pytest && git stash pop", "", false),
            ("pytest -x tests/", "", true),
            (".venv/bin/pytest . --cov src", "", true),
            ("pytest -k total && pytest", "", true),
        ],
    );
    assert_counts(
        "'uv run pytest'",
        &[
            ("uv run pytest -k total", "", false),
            ("uv run pytest -q", "", true),
        ],
    );
    assert_counts(
        "['python -m pytest', 'mvn test']",
        &[
            ("coverage run -m pytest -k total", "", false),
            ("coverage run -m pytest", "", true),
            ("./mvnw test -Dtest=Cart", "", false),
            ("./mvnw clean test", "", true),
        ],
    );
}

#[test]
fn what_the_policy_names_itself_is_no_filter() {
    assert_counts(
        r#"["pytest tests/unit -m 'not slow'", "cargo test --no-run", "npm run test:unit"]"#,
        &[
            ("pytest tests/unit -m 'not slow' -k total", "", false),
            ("pytest -q tests/unit tests/api -m 'not slow'", "", true),
            ("python -m pytest ./tests/unit/ -m 'not slow'", "", true),
            ("npm run test:unit -- cart", "", false),
            ("npm run test:unit", "", true),
            ("cargo test --no-run", "", true),
        ],
    );
}

#[test]
fn a_summary_speaks_for_a_run_whose_status_is_hidden() {
    let (passed, ok) = ("== 41 passed in 2.1s ==", "ok  \tapp/cart\t0.1s\n");
    let cargo = "test result: ok. 3 passed; 0 failed\n";
    assert_counts(
        "['pytest', 'go test ./...', 'cargo test', 'vitest']",
        &[
            ("pytest | tail -1", "1 failed, 40 passed in 2s", false),
            ("pytest | tail -1", passed, true),
            ("pytest > log; tail -1 log", passed, true),
            ("pytest -k a | tail -1; pytest > log; true", passed, false),
            ("pytest > log; echo '41 passed in 2.1s'", passed, false),
            (
                "pytest > log; cargo build | tail; cargo t -p a",
                cargo,
                false,
            ),
            ("go test ./... | grep ok", ok, false),
            ("go test ./... | tail", &format!("{ok}FAIL"), false),
            ("go test ./... | grep -E 'ok|FAIL'", ok, true),
            ("cargo test | head -2", &cargo.repeat(2), false),
            ("cargo test | head -50", &cargo.repeat(2), true),
            (
                "npx vitest run | tail",
                "Tests  3 passed (3)\nErrors  1 error",
                false,
            ),
        ],
    );
}

#[test]
fn the_failure_of_a_later_command_is_not_the_checks() {
    let lab = Lab::with_policy("[[require]]\nrun = 'pytest'");
    lab.write("src/new.py", "x").run();
    lab.bash("pytest").fails(1, "41 passed in 2s").run();
    lab.stop("Done.").denies("require").says("failed");
    let output = "41 passed in 2s\nFound 2 errors.";
    lab.bash("pytest && ruff check").fails(1, output).run();
    lab.stop("Done.").silent();
}

#[test]
fn a_change_that_is_ignored_or_taken_back_is_none() {
    let lab = Lab::with_policy("[[require]]\nrun = 'pytest'\nignore = ['*.md']");
    lab.write("docs/new.md", "x").run();
    lab.write("src/scratch.py", "x").run();
    lab.bash("rm src/scratch.py")
        .during(|| std::fs::remove_file(lab.path("src/scratch.py")).unwrap())
        .run();
    lab.bash("echo x > try.py; python try.py; rm try.py").run();
    lab.read("src/tax.py").run();
    lab.edit("src/tax.py", "19", "20").run();
    lab.bash("git checkout src/tax.py")
        .during(|| drop(lab.git("checkout src/tax.py")))
        .run();
    lab.stop("Left as it was.").silent();

    lab.read("src/tax.py").run();
    lab.edit("src/tax.py", "19", "20").run();
    lab.bash("pytest").run();
    lab.edit("src/tax.py", "20", "19").run();
    lab.stop("Done.").denies("require").says("src/tax.py");
    lab.edit("src/tax.py", "19", "20").run();
    lab.stop("Done.").silent();
}

#[test]
fn git_tells_sources_from_build_output() {
    let lab = Lab::with_policy("[[require]]\nrun = 'pytest'");
    for output in [
        "dist/new.js",
        "src/dist/new.js",
        "build/a.txt",
        "src/run.log",
    ] {
        lab.write(output, "x").run();
    }
    lab.stop("Built.").silent();
    lab.write("src/build/steps.py", "x").run();
    lab.stop("Done.").denies("require").says("steps.py");
    lab.git("add src/build");
    lab.git("commit -qm steps");
    lab.bash("pytest").run();
    lab.bash("./generate")
        .during(|| lab.put("src/build/more.py", "x"))
        .run();
    lab.stop("Done.").denies("require").says("more.py");
}

#[test]
fn a_deletion_counts_however_it_comes_about() {
    let lab = Lab::with_policy("[[require]]\nrun = 'pytest'\nchanged = ['*.py']");
    lab.bash("pytest && python prune.py")
        .during(|| std::fs::remove_file(lab.path("src/cart.py")).unwrap())
        .run();
    lab.stop("Done.").denies("require").says("src/cart.py");
    lab.bash("pytest").run();
    lab.bash("rm -r tests")
        .during(|| std::fs::remove_dir_all(lab.path("tests")).unwrap())
        .run();
    lab.stop("Done.").denies("require").says("test_cart.py");
}

#[test]
fn the_agents_own_undo_is_a_change() {
    let lab = Lab::with_policy("[[require]]\nrun = 'pytest'");
    let loss = lab
        .bash("./reset.sh")
        .during(|| std::fs::remove_file(lab.path("src/wip.py")).unwrap())
        .run()
        .notes("lost-work");
    lab.bash("pytest").run();
    let (_, id) = loss.text.split_once("toolrail undo ").unwrap();
    let id = id.split('`').next().unwrap();
    lab.bash(&format!("toolrail undo {id}"))
        .during(|| drop(lab.cli(&["undo", id]).exits(0)))
        .run()
        .passes();
    lab.stop("Done.").denies("require").says("src/wip.py");
}

#[test]
fn each_round_of_changes_needs_a_touch_of_its_own() {
    let lab = Lab::with_policy("[[require]]\nchanged = ['src/']\ntouch = ['tests/']\nrounds = 1");
    lab.write("tests/test_new.py", "x").run();
    lab.stop("The test comes first.").silent();
    lab.write("src/new.py", "x").run();
    lab.stop("Done.").silent();
    lab.prompt("And another.");
    lab.write("src/newer.py", "x").run();
    lab.stop("Done.").denies("require").says("src/newer.py");
    assert!(lab.stop("It needs none.").warning.contains("tests/"));
    lab.prompt("Thanks.");
    assert_eq!(lab.stop("Bye.").silent().warning, "");
}

#[test]
fn a_commit_that_is_tried_again_keeps_its_touch() {
    let policy = "[[require]]\nbefore = 'git commit'\ntouch = 'NEWS.md'\nignore = '*.md'";
    let lab = Lab::with_policy(policy);
    let commit = || lab.bash("git add src/a.py NEWS.md && git commit -m x");
    lab.write("src/a.py", "1").run();
    commit().run().denies("require").says("NEWS.md");
    lab.write("NEWS.md", "a").run();
    commit().fails(1, "the hook found a fault").run().passes();
    lab.write("src/a.py", "2").run();
    commit().run().passes();
    lab.git("add src/a.py NEWS.md");
    lab.git("commit -qm x");
    lab.write("src/a.py", "3").run();
    commit().run().denies("require");
}

#[test]
fn a_requirement_that_asks_for_nothing_is_an_error() {
    for policy in ["[[require]]\nbefore = 'stop'", "[[require]]\nrun = []"] {
        let lab = Lab::with_policy(policy);
        lab.bash("make").run().denies("broken-policy").says("touch");
    }
}

#[test]
fn a_summary_does_not_speak_for_what_a_script_does_after_its_tests() {
    for (script, verdict) in [("jest && eslint .", "deny"), ("eslint . && jest", "pass")] {
        let lab = Lab::with_policy("[[require]]\nrun = 'npm test'");
        lab.put_old(
            "package.json",
            &format!(r#"{{"scripts": {{"test": "{script}"}}}}"#),
        );
        lab.write("src/new.js", "x").run();
        let output = "Tests: 3 passed, 3 total";
        lab.bash("npm test | tail -30").output(output).run();
        assert_eq!(lab.stop("Done.").verdict, verdict, "{script}");
    }
}
