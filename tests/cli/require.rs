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
    lab.bash("make lint && git add -A && git commit -m x")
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
