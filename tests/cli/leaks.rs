//! Secrets stay out of what is stored, and a search shows no more than a read may.

use std::fs;

use serde_json::{Value, json};

use crate::lab::{Answer, Lab};

const PASSWORD: &str = "swordfish";

fn token() -> String {
    format!("ghp_{}", "a1B2".repeat(9))
}

fn grep(lab: &Lab, mut input: Value) -> Answer {
    input["output_mode"] = "content".into();
    lab.tool("Grep", input).pre()
}

/// All that the subcommands show of the project's log and snapshots.
fn everything_shown(lab: &Lab) -> String {
    let commands: [&[&str]; 6] = [
        &["log"],
        &["log", "--json"],
        &["stats"],
        &["undo", "--list"],
        &["undo", "--list", "--json"],
        &["report"],
    ];
    let printed: String = commands
        .iter()
        .map(|args| lab.cli(args).exits(0).stdout)
        .collect();
    printed + &lab.text("toolrail-report.html")
}

#[test]
fn credentials_in_calls_are_neither_stored_nor_shown() {
    let lab = Lab::with_policy("[commands]\ndeny = ['echo']");
    lab.put_old("local/notes.txt", "ignored\n");
    let recording = lab.root.join("calls.jsonl");
    let commands = [
        "curl -H 'Cookie: theme=dark; s=§' https://example.com",
        "curl -d '{\"password\": \"§\"}' 'https://example.com/?token=§'",
        "docker login -u me -p §",
        "gh secret set X --body §",
        "aws configure set aws_secret_access_key §",
        "export SECRET_KEY_BASE=§",
        "echo § | docker login --password-stdin",
        "mysql -p§ -e 'select 1'; rm -rf local",
    ];
    let mut calls: Vec<_> = commands
        .iter()
        .map(|form| lab.bash(&form.replace('§', PASSWORD)))
        .collect();
    calls.push(lab.tool(
        "mcp__db__connect",
        json!({"passphrase": format!("my {PASSWORD}")}),
    ));
    calls.push(lab.tool(
        "mcp__ci__set_secret",
        json!({"name": "A", "value": PASSWORD}),
    ));
    for call in calls {
        call.env("TOOLRAIL_RECORD", recording.to_str().unwrap())
            .pre();
    }

    let shown = everything_shown(&lab);
    assert!(
        shown.contains("docker login -u me -p [masked]") && shown.contains("rm -rf local"),
        "{shown}"
    );
    assert!(!shown.contains(PASSWORD), "{shown}");
    let replayed = lab
        .cli(&[
            "replay",
            "--json",
            "--show",
            "all",
            recording.to_str().unwrap(),
        ])
        .says("docker login");
    assert!(!replayed.stdout.contains(PASSWORD), "{replayed:#?}");
    for entry in walkdir::WalkDir::new(lab.state_file().parent().unwrap()) {
        let bytes = fs::read(entry.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&bytes).contains(PASSWORD));
    }
}

#[test]
fn what_an_earlier_version_stored_is_redacted_when_shown() {
    let lab = Lab::new();
    lab.put_old("local/notes.txt", "ignored\n");
    lab.bash("docker login -p x; rm -rf local")
        .during(|| fs::remove_dir_all(lab.path("local")).unwrap())
        .run()
        .passes();
    let leaked = format!("docker login -p {PASSWORD}");
    let database = rusqlite::Connection::open(lab.state_file()).unwrap();
    database
        .execute("UPDATE journal SET summary = ?", [&leaked])
        .unwrap();
    drop(database);
    let mut snapshots = 0;
    for entry in walkdir::WalkDir::new(lab.state_file().parent().unwrap()) {
        let path = entry.unwrap().into_path();
        let text = fs::read_to_string(&path).unwrap_or_default();
        if text.contains("docker login -p x") {
            fs::write(path, text.replace("docker login -p x", &leaked)).unwrap();
            snapshots += 1;
        }
    }
    assert_eq!(snapshots, 1);

    let shown = everything_shown(&lab);
    assert!(
        shown.contains("docker login -p [masked]") && !shown.contains(PASSWORD),
        "{shown}"
    );
}

const SHOW_THE_GUIDE: &[&str] = &[
    "rg -g 'docs/**' Guide",
    "rg -g '**/docs/*.md' Guide",
    "rg --iglob 'DOCS/*.MD' Guide",
    "rg -g 'src/**' -g 'docs/**' Guide",
    "rg -g '{src,docs}/**' Guide",
    "rg -g '!src/**' Guide",
    "rg -g '!*.md' -g 'guide.*' Guide",
    "rg -g '!guide.md/' Guide",
    "rg -t py -g '*.md' Guide",
    "rg -g \"$GLOB\" Guide",
    "rg -v -g '*.md' App",
    "rg -S -g '*.md' guide",
    "cd src && rg -g '*.md' Guide ..",
    "grep -r --include='*.md' Guide .",
    "grep -r --exclude=docs Guide .",
    "grep -r --exclude='*.txt' --include='*.py' Guide .",
];
const LEAVE_THE_GUIDE: &[&str] = &[
    "rg -g 'src/**' .",
    "rg -g 'src/*.{py,md}' Guide",
    "rg -g '!docs' Guide",
    "rg -g '!docs/**' Guide",
    "rg -g '*.md' -g '!**/docs/' Guide",
    "rg -t py Guide",
    "rg -l -g 'src/**' Guide",
    "grep -r --exclude-dir=docs/ Guide .",
    "grep -r --include='*.py' Guide .",
];

#[test]
fn a_glob_gets_past_no_list_of_files() {
    let team_rule = "[[rule]]\nid = 'closed'\nread = 'docs/**'";
    for (policy, rule) in [
        ("[files]\ndeny_read = ['docs/**']", "file-scope"),
        (
            "[files]\nread = ['src/', 'tests/', 'README.md', '.*']",
            "file-scope",
        ),
        (team_rule, "closed"),
    ] {
        let lab = Lab::clean();
        lab.put_old(".toolrail.toml", policy);
        for command in SHOW_THE_GUIDE {
            assert!(
                lab.bash(command).pre().text.contains(rule),
                "{command} under {policy}"
            );
        }
        for command in LEAVE_THE_GUIDE {
            assert_eq!(lab.bash(command).pre().text, "", "{command} under {policy}");
        }
        for glob in ["docs/**", "*.py,*.md", "src/** docs/*", "!src"] {
            grep(&lab, json!({"pattern": "guide", "-i": true, "glob": glob})).denies(rule);
        }
        grep(&lab, json!({"pattern": "Guide", "glob": "src/**"})).silent();
        grep(&lab, json!({"pattern": "Guide", "type": "py"})).silent();
    }
}

#[test]
fn a_glob_that_brings_in_an_ignored_secret_is_refused() {
    let lab = Lab::new();
    lab.put_old("apps/web/config/prod/.env", "DEEP_KEY=swordfish\n");
    lab.put_old("dist/credentials.json", "{\"API_TOKEN\": \"swordfish\"}\n");
    for glob in [".env*", "**/.env", "*", "{.e*,*.py}", "dist/*.json"] {
        lab.bash(&format!("rg -g '{glob}' TOKEN"))
            .pre()
            .denies("secret-file");
        grep(&lab, json!({"pattern": "TOKEN", "glob": glob})).denies("secret-file");
    }
    lab.bash("rg --iglob 'APPS/**' DEEP")
        .pre()
        .denies("secret-file");
    for command in [
        "rg -g '*' total",
        "rg -g '*.json' TOKEN",
        "rg -g 'src/**' TOKEN",
        "rg -g '.*' -g '!.env' TOKEN",
    ] {
        assert_eq!(lab.bash(command).pre().text, "", "{command}");
    }
    grep(&lab, json!({"pattern": "total", "glob": "**/*"})).silent();
}

#[test]
fn tokens_among_a_searchs_hits_are_masked() {
    let lab = Lab::new();
    lab.put_old("ci.yml", &format!("GH_TOKEN: {}\n", token()));
    let hit = format!("ci.yml:GH_TOKEN: {}", token());
    for command in ["rg GH_", "grep -H GH_ ci.yml", "git grep GH_"] {
        let answer = lab.bash(command).output(&hit).run().notes("secret-output");
        assert_eq!(answer.new_output["stdout"], "ci.yml:GH_TOKEN: [masked]");
    }
    let result = json!({
        "tool_name": "Grep",
        "tool_input": {"pattern": "GH_", "output_mode": "content"},
        "tool_response": {"mode": "content", "content": hit, "numLines": 1},
    });
    assert_eq!(
        lab.hook("post-tool-use", "PostToolUse", &result, &[])
            .new_output,
        json!({"mode": "content", "content": "ci.yml:GH_TOKEN: [masked]", "numLines": 1})
    );
    lab.bash("rg postgres")
        .output("db.py:URL = 'postgres://app:postgres@localhost'")
        .run()
        .silent();
}

#[test]
fn reading_a_file_does_not_unmask_the_rest_of_the_line() {
    let lab = Lab::new();
    let fixture = format!("ghp_{}", "z9Y8".repeat(9));
    lab.put_old("src/keys.py", &fixture);
    let answer = lab
        .bash("cat src/keys.py; grep -rn RATE src; printenv")
        .output(&format!(
            "{fixture}\nGH={}\nDB=pg://app:{PASSWORD}@db",
            token()
        ))
        .run();
    assert_eq!(
        answer.new_output["stdout"],
        format!("{fixture}\nGH=[masked]\nDB=pg://app:[masked]@db")
    );
}
