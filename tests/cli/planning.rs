//! What plan mode lets through, and the files that a host keeps for itself.

use crate::lab::{Answer, Call, Lab};

fn planning(call: Call) -> Answer {
    call.field("permission_mode", "plan").pre()
}

/// Each command has a session of its own, so that no count of denials carries over.
fn plans_to_run(lab: &Lab, command: &str) -> Answer {
    planning(lab.bash(command).field("session_id", command))
}

#[test]
fn a_formatter_that_writes_is_denied() {
    let lab = Lab::clean();
    for command in [
        "npx prettier -w src",
        "yarn prettier -lw src",
        "pnpm exec biome check --write",
        "eslint --fix src",
        "python -m black src",
        "uv run ruff format",
        "ruff check --fix",
        "yapf -ri src",
        "cargo +nightly fmt",
        "cargo clippy --fix",
        "gofmt -l -w .",
        "clang-format-18 -i a.c",
        "bundle exec rubocop -A",
        "terraform fmt -recursive",
        "shfmt -w .",
        "pre-commit run --all-files",
        "npm run lint:fix",
        "npm run lint -- --fix",
        "make build fmt",
        "./gradlew spotlessApply",
        "./dev fmt",
    ] {
        let answer = plans_to_run(&lab, command);
        assert!(answer.text.contains("[plan-mode]"), "{command}: {answer:?}");
    }
}

#[test]
fn a_run_that_only_checks_or_mentions_formatting_passes() {
    let lab = Lab::clean();
    for command in [
        "cargo test format",
        "cargo test -p fix",
        "go test fmt",
        "pytest format",
        "npm test format",
        "just test format",
        "npx prettier src",
        "yarn prettier src",
        "npx prettier --check src",
        "biome format src",
        "black --diff src",
        "black -",
        "isort -c src",
        "ruff format --check",
        "ruff check --output-format json",
        "autopep8 src/tax.py",
        "cargo fmt -- --check",
        "rustfmt --emit stdout a.rs",
        "gofmt -l .",
        "clang-format a.c",
        "dart format -o none .",
        "terraform fmt -check",
        "pre-commit validate-config",
        "npm run format:check",
        "make test-format",
        "make -C format test",
    ] {
        assert_eq!(plans_to_run(&lab, command).verdict, "pass", "{command}");
    }
}

#[test]
fn plans_follow_the_configuration_folder() {
    let lab = Lab::clean();
    let moved = lab.home.join(".claude-work");
    let moved = moved.to_str().unwrap();
    let plan = "../.claude-work/plans/cart.md";
    planning(lab.write(plan, "x")).denies("plan-mode");
    planning(lab.write(plan, "x").env("CLAUDE_CONFIG_DIR", moved)).passes();
    planning(lab.write("src/new.py", "x").env("CLAUDE_CONFIG_DIR", moved))
        .denies("plan-mode")
        .says("~/.claude-work/plans/");
}

#[test]
fn a_chosen_plan_folder_opens_only_its_markdown_files() {
    let lab = Lab::clean();
    lab.put(".claude/settings.json", r#"{"plansDirectory": "./src"}"#);
    planning(lab.write("src/plan.md", "x")).passes();
    planning(lab.write("src/new.py", "x"))
        .denies("plan-mode")
        .says("src/*.md");
    planning(lab.bash("rm -r src")).denies("plan-mode");
    for (folder, file) in [(".", "NEW.md"), ("../other", "../other/new.md")] {
        let settings = format!(r#"{{"plansDirectory": "{folder}"}}"#);
        lab.put(".claude/settings.json", settings);
        planning(lab.write(file, "x")).denies("plan-mode");
    }
}

#[test]
#[cfg(unix)]
fn a_link_in_the_project_does_not_widen_a_hosts_folder() {
    let lab = Lab::clean();
    lab.put(".claude/settings.json", "{}");
    std::os::unix::fs::symlink("..", lab.path(".claude/agent-memory")).unwrap();
    planning(lab.write("src/new.py", "x")).denies("plan-mode");
    planning(lab.write(".claude/agent-memory/src/new.py", "x")).denies("plan-mode");
}

#[test]
fn the_hosts_memory_is_the_agents_to_keep() {
    let lab = Lab::clean();
    let memory = "../.claude/projects/-app/memory/MEMORY.md";
    let transcript = "../.claude/projects/-app/session.jsonl";
    lab.put_old(memory, "a fact\n");
    lab.put_old(transcript, "{}\n");
    planning(lab.bash(&format!("echo more >> {memory}"))).passes();
    lab.bash(&format!("echo new > {memory}")).pre().passes();
    lab.bash(&format!("rm {memory}"))
        .during(|| std::fs::remove_file(lab.path(memory)).unwrap())
        .run()
        .passes();
    lab.bash(&format!("rm {transcript}"))
        .pre()
        .denies("outside-project");
    lab.cli(&["undo"]).exits(0).says("MEMORY.md");
    assert_eq!(lab.text(memory), "a fact\n");
}

#[test]
fn only_the_user_can_move_the_hosts_memory() {
    let lab = Lab::clean();
    let settings = r#"{"autoMemoryDirectory": "~/other"}"#;
    lab.put(".claude/settings.local.json", settings);
    lab.bash("rm ../other/thesis.md")
        .pre()
        .denies("outside-project");
    lab.put("../.claude/settings.json", settings);
    lab.bash("rm ~/other/thesis.md").pre().passes();
}
