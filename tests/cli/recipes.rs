//! Every policy in the docs loads, and every recipe does what it says.

use std::fs;
use std::path::Path;

use serde_json::json;

use crate::lab::Lab;
use crate::scopes::judge;

fn policies(page: &str) -> impl Iterator<Item = &str> {
    page.split("```toml\n")
        .skip(1)
        .filter_map(|rest| rest.split("```").next())
        // The page for contributors also shows a scene of `tests/messages/`.
        .filter(|block| !block.trim_start().starts_with("[[scene]]"))
}

fn recipe(heading: &str) -> Lab {
    let (_, section) = include_str!("../../docs/recipes.md")
        .split_once(&format!("## {heading}\n"))
        .unwrap();
    Lab::with_policy(policies(section).next().unwrap())
}

#[test]
fn every_policy_in_the_docs_loads_and_passes_its_examples() {
    let (lab, root) = (Lab::new(), Path::new(env!("CARGO_MANIFEST_DIR")));
    let pages = fs::read_dir(root.join("docs"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    // That page's policies, one of them broken on purpose, are run with the rules' examples.
    let pages = pages.filter(|page| !page.ends_with("rules.md"));
    let pages = pages
        .chain([root.join("README.md")])
        .filter(|page| page.extension().is_some_and(|it| it == "md"));
    let mut loaded = 0;
    for page in pages {
        for policy in policies(&fs::read_to_string(&page).unwrap()) {
            lab.put(".toolrail.toml", policy);
            let ran = lab.cli(&["test"]);
            assert!(
                ran.code == Some(0) && !ran.stdout.contains("would refuse"),
                "{page:?}:\n{policy}\n{ran:#?}"
            );
            loaded += 1;
        }
    }
    assert!(loaded >= 9);
}

#[test]
fn six_wishes() {
    let lab = recipe("A team's six wishes");
    assert!(lab.text(".toolrail.toml").lines().count() <= 15);
    lab.write("docs/new.md", "").run().denies("file-scope");
    lab.bash("git push --force origin main")
        .run()
        .denies("protected-branch");
    lab.read(".env").run().denies("file-scope");
    lab.bash("npm install").run().denies("pnpm-only");
    lab.bash("pnpm install").run().silent();
    lab.write("src/new.py", "").run().silent();
    let refusal = lab.stop("Done.").denies("require");
    lab.bash(refusal.suggestion()).run().silent();
    lab.stop("Done.").passes();
    (0..4).for_each(|_| drop(lab.bash("ls").output("src").run().passes()));
    lab.bash("ls").run().denies("repeat");
}

#[test]
fn ten_rules_from_agents_md() {
    let lab = recipe("Ten rules from AGENTS.md");
    lab.write("src/new.ts", "").run().denies("read-the-guide");
    lab.read("docs/guide.md").run();
    lab.write("src/new.ts", "").run().silent();
    let commit =
        "git add src/new.ts && git commit -m \"$(cat <<'E'\nfeat: add a page\n\nWhy.\nE\n)\"";
    lab.bash(commit)
        .pre()
        .denies("require")
        .says("CHANGELOG.md");
    lab.write("CHANGELOG.md", "A new page.\n").run().silent();
    lab.bash(commit).pre().passes();
    lab.stop("Done.").denies("require").says("pnpm test");
}

#[test]
fn the_surveyed_rules_and_those_in_the_agents_instructions_pass_their_examples() {
    let lab = Lab::new();
    let instructions = lab.cli(&["init", "--prompt"]).exits(0).stdout;
    assert!(instructions.starts_with("# ") && !lab.path(".toolrail.toml").exists());
    let surveyed = include_str!("../fixtures/surveyed-rules.toml");
    for (policy, totals) in [
        (surveyed, "18 rules"),
        (policies(&instructions).next().unwrap(), "3 rules"),
    ] {
        lab.put("toolrail.draft.toml", policy);
        let draft = ["--policy", "toolrail.draft.toml"];
        lab.cli(&[&["test"], &draft[..]].concat())
            .exits(0)
            .says(totals);
        lab.cli(&[&["check", "npm ci"], &draft[..]].concat())
            .exits(2);
    }
}

#[test]
fn a_read_only_reviewer() {
    let lab = recipe("A read-only reviewer");
    let review = |command| {
        lab.bash(command)
            .field("agent_id", "a")
            .field("agent_type", "reviewer")
            .pre()
    };
    review("git diff main | head -50; rg total src; gh pr view 1; cargo test").silent();
    review("sed -i s/1/2/ src/cart.py").denies("file-scope");
    review("git commit -am fix").denies("file-scope");
    review("gh pr comment 1 --body ok").denies("command-scope");
    lab.write("src/new.py", "").pre().silent();
}

#[test]
fn unattended_ci() {
    let lab = recipe("Unattended CI that may write only tests");
    let in_ci = |command| lab.bash(command).env("TOOLRAIL_PROFILE", "ci").pre();
    in_ci("echo x > tests/test_new.py && pytest").silent();
    in_ci("echo x > src/new.py")
        .denies("file-scope")
        .says("tests/");
    in_ci("git push origin topic").denies("command-scope");
    in_ci("curl https://example.com").denies("network-scope");
    in_ci("docker compose down -v").denies("irreversible");
    crate::lab::feed(
        lab.toolrail()
            .arg("pre-tool-use")
            .env("TOOLRAIL_PROFILE", "ci"),
        b"not JSON",
    )
    .exits(2);
}

#[test]
fn a_capped_test_fixing_loop() {
    let lab = recipe("A test-fixing loop capped at three rounds");
    lab.bash("rm tests/test_cart.py").run().denies("file-scope");
    for round in 1..=3 {
        lab.write("src/fix.py", &format!("attempt = {round}"))
            .run()
            .silent();
        lab.bash("pytest").fails(1, "1 failed").run().passes();
        lab.stop("Done.").denies("require");
    }
    assert!(
        lab.stop("One test still fails.")
            .passes()
            .warning
            .contains("unverified")
    );
}

#[test]
fn read_only_database_analysis() {
    let lab = recipe("Read-only database analysis");
    let query = |sql| lab.tool("mcp__db__query", json!({"sql": sql})).pre();
    assert_eq!(
        query("SELECT * FROM orders").new_input["sql"],
        "SELECT * FROM orders LIMIT 200"
    );
    query("UPDATE orders SET total = 0 WHERE id = 1").denies("read-only-sql");
    judge(
        &lab,
        "read-only-sql",
        &["psql -c 'TRUNCATE orders'"],
        &["psql -c 'SELECT 1' > reports/one.txt"],
    );
}

#[test]
fn read_only_diagnosis_over_ssh() {
    let lab = recipe("Read-only diagnosis over ssh");
    let passed = [
        "ssh web.prod.example.com 'df -h; journalctl -u app | tail -50; sudo systemctl status app 2>/dev/null'",
    ];
    let denied = [
        "ssh web.prod.example.com systemctl restart app",
        "ssh web.prod.example.com 'uptime && sudo reboot'",
        "ssh web.prod.example.com journalctl --vacuum-time=1d",
        "ssh web.prod.example.com",
    ];
    judge(&lab, "command-scope", &denied, &passed);
    judge(
        &lab,
        "file-scope",
        &["ssh web.prod.example.com 'cat /dev/null > /var/log/app.log'"],
        &[],
    );
    judge(&lab, "network-scope", &["ssh db.example.com uptime"], &[]);
}
