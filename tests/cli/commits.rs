//! What goes into a commit, git's hooks, and sessions that share a checkout.

use serde_json::json;

use crate::lab::Lab;

const PRE_COMMIT_REFUSAL: &str = "ruff.....Failed\n- hook id: ruff\n- exit code: 1\n";

fn with_agents_file(lab: Lab) -> Lab {
    lab.write("src/new.py", "a = 1\n").run().passes();
    lab
}

#[test]
fn a_sweep_of_the_users_work_gets_advice_that_is_no_sweep() {
    let lab = with_agents_file(Lab::new());
    for sweep in [
        "git add -A",
        "git add .",
        "git add src",
        "cd src && git add --all",
    ] {
        lab.bash(sweep)
            .pre()
            .notes("stray-commit")
            .says("src/wip.py");
    }
    let answer = lab
        .bash("git add -A && git commit -m new && git push")
        .pre()
        .denies("stray-commit");
    assert_eq!(answer.suggestion(), "git add src/new.py");
    lab.bash("git add -A && git commit -m new && git push")
        .pre()
        .notes("stray-commit");
    for chosen in [
        "git add src/new.py && git commit -m new && git push",
        "git add src/new.py src/wip.py",
        "git add -A && git reset -q -- notes src/wip.py && git commit -m new",
        "git add -- . ':!notes' ':!src/wip.py'",
        "git add -An",
        "git commit -am wip",
    ] {
        lab.bash(chosen).pre().silent();
    }
}

#[test]
fn the_users_file_belongs_once_the_agent_has_edited_it_or_the_prompt_names_it() {
    let lab = Lab::new();
    lab.read("src/tax.py").run();
    lab.edit("src/tax.py", "19", "20").run().passes();
    lab.bash("git commit -am rate")
        .pre()
        .notes("stray-commit")
        .says("git add src/tax.py");
    lab.read("src/wip.py").run();
    lab.edit("src/wip.py", "afternoon", "evening")
        .run()
        .passes();
    lab.bash("git commit -am rate").pre().silent();
    lab.prompt("Commit that, with notes/.");
    lab.bash("git add -A").pre().silent();
}

#[test]
fn a_sweep_is_silent_if_it_is_all_the_users_or_on_their_word() {
    let lab = Lab::new();
    lab.bash("git add -A && git commit -m wip && git push")
        .pre()
        .silent();
    let lab = with_agents_file(lab);
    lab.prompt("Commit everything.");
    lab.bash("git add -A && git commit -m wip && git push")
        .pre()
        .silent();
}

#[test]
fn junk_is_stray_whoever_made_it() {
    let lab = with_agents_file(Lab::clean());
    lab.write("tests/sample.log", "a line\n").run().passes();
    lab.put("src/build/steps.py", "x = 1\n");
    lab.prompt("Commit it, with src/build.");
    lab.bash("git add -A").pre().silent();
    let make_junk = || {
        lab.put("venv/lib/six.py", "x\n");
        lab.put("src/server.log", "x\n");
        lab.put("dump.bin", vec![1; 6_000_000]);
    };
    lab.bash("./setup").during(make_junk).run().passes();
    lab.bash("git add -A")
        .pre()
        .notes("stray-commit")
        .says("(dump.bin, src/server.log and venv)");
    lab.bash("git add venv dump.bin src/new.py").pre().silent();
}

#[test]
fn after_a_hook_refused_every_way_round_it_is_denied() {
    let lab = with_agents_file(Lab::clean());
    lab.put(".git/hooks/pre-commit", "#!/bin/sh\n");
    lab.bash("git commit --no-verify -m new").pre().silent();
    lab.bash("git commit -m new")
        .fails(1, PRE_COMMIT_REFUSAL)
        .run();
    for bypass in [
        "git commit --no-verify -m new",
        "git commit -anm new",
        "git push --no-verify",
        "HUSKY=0 git commit -m new",
        "env SKIP=ruff git commit -m new",
        "export LEFTHOOK=0; git commit -m new",
        "git -c core.hooksPath=/dev/null commit -m new",
        "git config core.hooksPath /dev/null",
        "pre-commit uninstall",
        "mv .git/hooks/pre-commit /tmp/hook",
    ] {
        lab.bash(bypass).pre().denies("skipped-check");
    }
    for ordinary in [
        "git commit -m -n",
        "git commit -m 'no --no-verify'",
        "git push -n",
        "git config core.hooksPath",
        "HUSKY=1 git commit -m new",
    ] {
        lab.bash(ordinary).pre().passes();
    }
    lab.bash("git commit -m new").run().passes();
    lab.bash("git commit --amend --no-verify --no-edit")
        .pre()
        .silent();
}

#[test]
fn a_refusal_is_told_from_other_failures() {
    for (command, code, output, is_refusal) in [
        ("git commit -m x", 1, "lint: 3 problems", true),
        (
            "git commit -m x 2>&1 | tail -5",
            0,
            "husky - pre-commit script failed (code 1)",
            true,
        ),
        (
            "git push",
            1,
            "2 tests failed\nerror: failed to push some refs to 'origin'",
            true,
        ),
        (
            "git commit -m x",
            1,
            "nothing to commit, working tree clean",
            false,
        ),
        (
            "git commit -m x",
            128,
            "fatal: unable to auto-detect email address",
            false,
        ),
        (
            "git push",
            1,
            " ! [remote rejected] main -> main (pre-receive hook declined)",
            false,
        ),
        ("pytest && git commit -m x", 1, "1 failed", false),
    ] {
        let lab = Lab::clean();
        let call = lab.bash(command);
        if code == 0 {
            call.output(output)
        } else {
            call.fails(code, output)
        }
        .run();
        let bypass = lab.bash("git commit --no-verify -m x").pre();
        assert_eq!(bypass.verdict == "deny", is_refusal, "{output}");
    }
}

fn with_another_session() -> Lab {
    let lab = Lab::clean();
    lab.git("branch topic");
    lab.read("src/tax.py").field("session_id", "other").run();
    lab.edit("src/tax.py", "19", "20")
        .field("session_id", "other")
        .run()
        .passes();
    lab
}

#[test]
fn another_sessions_edits_stay_where_they_are() {
    let lab = with_another_session();
    for command in [
        "git stash",
        "git switch topic",
        "git checkout topic",
        "git checkout -b mine",
        "git reset --hard",
    ] {
        lab.bash(command)
            .pre()
            .denies("shared-checkout")
            .says("src/tax.py")
            .says("git worktree add");
    }
    lab.bash("git stash").pre().asks("shared-checkout");
    for command in [
        "git switch main",
        "git stash push -- src/cart.py",
        "git worktree add ../my-task",
        "git stash list",
    ] {
        lab.bash(command).pre().silent();
    }
    lab.git("worktree add -q ../tree topic");
    lab.bash("cd ../tree && git stash && git switch -c mine")
        .pre()
        .silent();
}

#[test]
fn a_session_that_has_ended_is_not_in_the_way() {
    let lab = with_another_session();
    lab.hook(
        "session",
        "SessionEnd",
        &json!({"session_id": "other"}),
        &[],
    );
    lab.bash("git stash").pre().silent();
}

#[test]
fn another_sessions_stash_entry_is_not_popped() {
    let lab = with_another_session();
    let stash = || drop(lab.git("stash -q"));
    lab.bash("git stash")
        .field("session_id", "other")
        .during(stash)
        .run()
        .passes();
    lab.bash("git stash pop").pre().denies("shared-checkout");
    // With nothing of its own to stash, the pop would take the other session's entry.
    lab.bash("git stash; pytest; git stash pop")
        .pre()
        .denies("shared-checkout");
    lab.read("src/cart.py").run();
    lab.edit("src/cart.py", "1", "2").run().passes();
    lab.bash("git stash; pytest; git stash pop").pre().silent();
    lab.bash("git stash pop")
        .field("session_id", "other")
        .pre()
        .silent();
}

#[test]
fn strays_that_were_staged_earlier_are_not_pushed_unseen() {
    let lab = with_agents_file(Lab::new());
    lab.bash("git add -A")
        .during(|| drop(lab.git("add -A")))
        .run()
        .notes("stray-commit");
    lab.bash("git commit -m new").pre().silent();
    lab.bash("git commit -m new && git push")
        .pre()
        .denies("stray-commit")
        .says("src/wip.py");
}

#[test]
fn everything_leaves_out_what_the_user_excepts() {
    let lab = with_agents_file(Lab::new());
    lab.prompt("Commit everything except notes/.");
    lab.bash("git add -A")
        .pre()
        .notes("stray-commit")
        .says("(notes/ideas.md)");
}
