//! `stats` and `report`, on what the hooks have logged.

use serde_json::{Value, json};

use crate::lab::Lab;

fn stats(lab: &Lab) -> Value {
    lab.cli(&["stats", "--json"]).exits(0).json()
}

#[test]
fn calls_interventions_and_overrides_are_counted() {
    let lab = Lab::with_policy("[[rule]]\nid = 'no-npm'\ncommand = 'npm'");
    lab.cli(&["stats"]).exits(0).says("Nothing is logged");
    lab.bash("make").fails(2, "no rule").run();
    lab.read("README.md").run();
    lab.bash("cat .env").run().denies("secret-file");
    lab.cli(&["allow"]).exits(0);
    lab.bash("cat .env").run().passes();
    lab.bash("ls").env("TOOLRAIL_SKIP", "1").run();
    lab.cli(&["pause"]).exits(0);

    let stats = stats(&lab);
    assert_eq!(
        stats["tools"]["Bash"],
        json!({"calls": 4, "failures": 1, "refused": 1})
    );
    assert_eq!(
        stats["rules"],
        json!({"secret-file": {"note": 0, "rewrite": 0, "ask": 0, "deny": 1, "lifted": 1}})
    );
    assert_eq!(
        stats["overrides"],
        json!({"skips": 1, "pauses": 1, "allowances": 1, "allowances_used": 1})
    );
    assert_eq!(stats["next"]["secret-file"]["approved"], 1);
    let unfired = stats["never_fired"].as_array().unwrap();
    assert!(unfired.contains(&"no-npm".into()) && !unfired.contains(&"secret-file".into()));
    assert!(stats["latency_ms"]["median"].as_f64() > Some(0.0));
    lab.cli(&["stats"])
        .says("5 calls in 1 session")
        .says("1 skip, 1 pause, 1 allowance");
    assert_eq!(
        lab.cli(&["stats", "--session", "other", "--json"]).json()["calls"],
        0
    );
}

#[test]
fn what_the_agent_did_next_is_told_apart() {
    let lab = Lab::new();
    lab.edit("src/tax.py", "19", "7")
        .run()
        .denies("unread-edit");
    lab.read("src/tax.py").run();
    lab.edit("src/tax.py", "19", "7").run().passes();
    lab.bash("cat .env").run().denies("secret-file");
    lab.bash("ls").run();
    lab.bash("head .env").run().denies("secret-file");
    lab.stop("I cannot.").passes();
    let next = &stats(&lab)["next"];
    let counts = |rule: &str| {
        ["followed", "tried_again", "gave_up"].map(|key| next[rule][key].as_u64().unwrap())
    };
    assert_eq!(
        (counts("unread-edit"), counts("secret-file")),
        ([1, 0, 0], [0, 1, 1])
    );
}

#[test]
fn the_suggested_line_allows_the_recurring_call() {
    for (policy, command, line) in [
        (
            "[shell]\nallow = ['git']",
            "make lint -j2",
            r#"allow = ["git", "make lint"]"#,
        ),
        (
            "[shell]\ndeny = ['npm', 'yarn']",
            "npm ci",
            r#"deny = ["yarn"]"#,
        ),
        (
            "[shell]\nenv = []",
            "echo $JAVA_HOME",
            r#"env = ["JAVA_HOME"]"#,
        ),
        (
            "[files]\nwrite = ['src/']",
            "touch 'a[1].md'",
            r#"write = ["src/", "a[[]1[]].md"]"#,
        ),
        (
            "[files]\nread = ['src/']",
            "cat README.md",
            r#"read = ["src/", "README.md"]"#,
        ),
        (
            "[files]\ndeny_read = ['docs/']",
            "cat docs/guide.md",
            "deny_read = []",
        ),
        (
            "[files]\ndeny_write = ['docs/']",
            "touch docs/new.md",
            "deny_write = []",
        ),
        (
            "[network]\nallow = []",
            "curl https://example.com/a",
            r#"allow = ["example.com"]"#,
        ),
        (
            "[network]\ndeny = ['*.example.com']",
            "curl https://a.example.com",
            "deny = []",
        ),
        (
            "[tools]\nallow = ['Read']",
            "ls",
            r#"allow = ["Read", "Bash"]"#,
        ),
        ("[tools]\ndeny = ['B*']", "ls", "deny = []"),
        ("", "tail -f build.log", r#"background = "note""#),
    ] {
        let lab = Lab::with_policy(policy);
        for _ in 0..3 {
            assert_eq!(stats(&lab)["suggestions"], json!([]));
            assert_ne!(lab.bash(command).pre().verdict, "pass");
        }
        let suggestion = &stats(&lab)["suggestions"][0];
        assert_eq!(suggestion["line"], line);
        lab.cli(&["stats"]).says(line);
        lab.put(
            ".toolrail.toml",
            format!("[{}]\n{line}", suggestion["table"].as_str().unwrap()),
        );
        lab.cli(&["check", command]).exits(0);
        assert_eq!(stats(&lab)["suggestions"], json!([]), "{command}");
    }
}

#[test]
fn nothing_is_suggested_where_no_line_would_help_or_one_would_harm() {
    let lab = Lab::with_policy("[[rule]]\nid = 'no-npm'\ncommand = 'npm'\nlocked = true");
    for command in [
        "npm ci",
        "rm -rf ~",
        "git reset --hard",
        "cat .env",
        "terraform destroy",
    ]
    .repeat(3)
    {
        assert_ne!(lab.bash(command).pre().verdict, "pass");
    }
    assert_eq!(stats(&lab)["suggestions"], json!([]));
}

#[test]
fn an_exemption_is_suggested_once_the_user_keeps_overruling_a_guard() {
    for (command, line) in [
        ("cat .env", r#"not_secret = [".env"]"#),
        ("git push --force origin main", r#"protected = ["master"]"#),
    ] {
        let lab = Lab::new();
        for _ in 0..3 {
            assert_eq!(stats(&lab)["suggestions"], json!([]));
            assert_ne!(lab.bash(command).pre().verdict, "pass");
            lab.cli(&["allow"]).exits(0);
            lab.bash(command).run().passes();
        }
        assert_eq!(stats(&lab)["suggestions"][0]["line"], line);
    }
}

#[test]
fn only_a_call_that_takes_the_advice_has_followed_it() {
    for (refused, rule, next, reaction) in [
        (
            "git reset --hard",
            "unsaved-work",
            "git stash && git status",
            "followed",
        ),
        ("git reset --hard", "unsaved-work", "git status", "moved_on"),
        (
            "cat .env",
            "secret-file",
            "cut -d= -f1 .env | sort",
            "followed",
        ),
        (
            "cat .env",
            "secret-file",
            "python3 show_settings.py",
            "moved_on",
        ),
    ] {
        let lab = Lab::new();
        lab.bash(refused).run().denies(rule);
        lab.bash(next).run().passes();
        assert_eq!(stats(&lab)["next"][rule][reaction], 1, "{next}");
    }
}

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_report_shows_the_log_or_a_replay_alike() {
    let lab = Lab::new();
    let file = lab.root.join("recording.jsonl").display().to_string();
    for command in ["echo '</script>'", "make", "make", "make"] {
        lab.bash(command).env("TOOLRAIL_RECORD", &file).run();
    }
    lab.cli(&["report"]).exits(0).says("toolrail-report.html");
    let replayed = lab.cli(&["report", &file, "--output", "-"]).exits(0).stdout;
    for page in [lab.text("toolrail-report.html"), replayed] {
        let marks = data(&page)["sessions"][0]["marks"]
            .as_array()
            .unwrap()
            .clone();
        assert_eq!(marks[0]["call"], "Bash echo '</script>'");
        assert_eq!(
            marks
                .iter()
                .map(|mark| mark["looping"] == true)
                .collect::<Vec<_>>(),
            [false, true, true, true]
        );
        assert!(!page.contains("http://") && !page.contains("https://"));
    }
    lab.cli(&["report", "--output", "missing/page.html"])
        .exits(1)
        .says("cannot write missing/page.html");
}
