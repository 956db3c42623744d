//! Policy files: their errors, layers and profiles, and `init`, `config` and `test`.

use serde_json::json;

use crate::lab::Lab;
use crate::scopes::judge;

pub fn put_user_policy(lab: &Lab, policy: &str) {
    let folder = if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".config"
    };
    lab.put(&format!("../{folder}/toolrail/config.toml"), policy);
}

#[test]
fn an_error_names_file_line_and_key() {
    let lab = Lab::new();
    for (policy, error) in [
        (
            "[budget]\ncals = 10",
            ".toolrail.toml:2: unknown key `budget.cals`; did you mean `calls`?",
        ),
        (
            "\n[file]\nwrite = []",
            ":2: unknown key `file`; did you mean `files`?",
        ),
        ("[files]\ndeny-read = []", "did you mean `deny_read`?"),
        (
            "[[rules]]\nid = 'a'",
            ":1: `rules` is a table of levels; did you mean [[rule]]?",
        ),
        (
            "[rules]\nunread_edit = 'off'",
            ":2: unknown rule `unread_edit`; did you mean `unread-edit`?",
        ),
        (
            "[rules]\nrepeat = 'denny'",
            ":2: `rules.repeat`: unknown value `denny`; did you mean `deny`?",
        ),
        (
            "[rules]\ncatastrophe = 'off'",
            ":2: `rules.catastrophe`: no setting changes this rule",
        ),
        (
            "[budget]\ncalls = -1",
            ":2: `budget.calls`: found integer `-1`, expected a whole number",
        ),
        (
            "[shell]\nmax_timeout = 600",
            r#"expected a duration such as "30s" or "10m""#,
        ),
        (
            "[files]\nwrite = [\n'a',\n'src/{a',\n]",
            ":4: `files.write`: `src/{a` has a `{` that is never closed",
        ),
        (
            "[files]\nwrite = [\"src\\*.rs\"]",
            "a backslash in double quotes",
        ),
        ("mode = “observe”", "curly quotes"),
        ("version = 2", "reads version 1, not 2"),
        (
            "[[rule]]\nid = 'a'\nwhy = 'No.'",
            ":1: a [[rule]] needs one of `command`",
        ),
        (
            "[[require]]\nbefore = 'stop'",
            ":1: `require`: missing key `run`",
        ),
        (
            "[[require]]\nrun = 'make && make test'",
            "is several commands",
        ),
        (
            "[[arguments]]\ntool = 'a'\nschema = { patternProperties = {} }",
            ":3: unsupported keyword `arguments.schema.patternProperties`",
        ),
        (
            "[profile.ci.files]\nwirte = []",
            "`profile.ci.files.wirte`; did you mean `write`?",
        ),
        (
            "mode = 'observe'\nmode = 'enforce'",
            ":2: in `mode = 'enforce'`: duplicate key",
        ),
    ] {
        lab.put(".toolrail.toml", policy);
        lab.cli(&["config"]).exits(1).says(error);
        lab.bash("make")
            .field("session_id", policy)
            .pre()
            .denies("broken-policy")
            .says(error);
    }
}

#[test]
fn a_policy_that_is_too_large_or_no_file_is_refused() {
    let lab = Lab::with_policy(&"#".repeat(1 << 20));
    lab.bash("make").pre().silent();
    lab.put(".toolrail.toml", "#".repeat((1 << 20) + 1));
    lab.bash("make").pre().denies("too-large").says("1 MiB");
    if cfg!(unix) {
        std::fs::remove_file(lab.path(".toolrail.toml")).unwrap();
        assert!(
            lab.program("mkfifo")
                .arg(".toolrail.toml")
                .status()
                .unwrap()
                .success()
        );
        lab.bash("make")
            .pre()
            .denies("broken-policy")
            .says("not a regular file");
    }
}

#[test]
fn files_work_as_people_save_them() {
    let lab = Lab::new();
    let policy = "\u{FEFF}mode = 'Enforce'\r\n[files]\r\nwrite = '.\\src\\'\r\n[rule]\r\nid = 'a'\r\ncommand = 'npm'\r\naction = 'Ask'\r\n";
    let utf16: Vec<u8> = policy.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [policy.as_bytes(), &utf16] {
        lab.put(".toolrail.toml", bytes);
        lab.write("src/deep/new.py", "").pre().silent();
        lab.write("docs/new.md", "").pre().denies("file-scope");
        lab.bash("npm ci").pre().asks("a");
    }
}

#[test]
fn settings_are_replaced_and_denials_add_up() {
    let lab = Lab::with_policy(
        "[shell]\nallow = ['make']\ndeny = 'b'\n[budget]\ncalls = 20\n[[rule]]\nid = 'x'\ncommand = 'x'",
    );
    put_user_policy(
        &lab,
        "[shell]\ndeny = ['a']\n[budget]\ncalls = 10\ndepth = 1",
    );
    lab.put(
        ".toolrail.local.toml",
        "[shell]\nallow = ['a', 'b', 'x']\n[rules]\nx = 'note'",
    );
    judge(&lab, "command-scope", &["a", "b", "make"], &["x"]);

    let config = lab.cli(&["config", "--json"]).exits(0).json();
    assert_eq!(config["policy"]["shell"]["deny"], json!(["a", "b"]));
    assert_eq!(
        config["policy"]["budget"],
        json!({"calls": 20, "subagents": 100, "depth": 1})
    );
    assert_eq!(
        config["origins"]["shell.allow"],
        json!([".toolrail.local.toml"])
    );
    let shown = lab.cli(&["config"]).stdout;
    for (setting, layer) in [
        ("calls = 20", "# .toolrail.toml"),
        ("subagents", "# default"),
        ("deny =", "toolrail/config.toml + .toolrail.toml"),
        ("[[rule]]", "# .toolrail.toml"),
    ] {
        assert!(
            shown
                .lines()
                .any(|line| line.starts_with(setting) && line.ends_with(layer)),
            "{setting} in {shown}"
        );
    }
    // What it shows is itself a policy, and the same one.
    assert_eq!(
        Lab::with_policy(&shown).cli(&["config", "--json"]).json()["policy"],
        config["policy"]
    );
}

#[test]
fn a_profile_is_chosen_by_variable_or_by_agent_type() {
    let lab = Lab::with_policy(
        "[profile.reviewer.files]\nwrite = []\n[profile.coder.files]\nwrite = ['src/']",
    );
    let write = || lab.write("src/new.py", "");
    let by_agent = |kind: &str| write().field("agent_id", kind).field("agent_type", kind);
    write().pre().silent();
    write()
        .env("TOOLRAIL_PROFILE", "reviewer")
        .pre()
        .denies("file-scope");
    by_agent("reviewer").pre().denies("file-scope");
    by_agent("Plan").pre().silent();
    by_agent("coder")
        .env("TOOLRAIL_PROFILE", "review")
        .pre()
        .denies("file-scope");
    write()
        .env("TOOLRAIL_PROFILE", "reveiwer")
        .pre()
        .denies("broken-policy")
        .says("did you mean `reviewer`?");
}

#[test]
fn the_built_in_profiles_do_what_their_names_say() {
    let lab = Lab::new();
    let under =
        |profile: &str, command: &str| lab.bash(command).env("TOOLRAIL_PROFILE", profile).pre();
    for (profile, command, rule) in [
        ("review", "touch a", "file-scope"),
        ("review", "git commit -am x", "file-scope"),
        ("review", "npm install left-pad", "command-scope"),
        ("ci", "terraform destroy", "irreversible"),
        ("strict", "cat ../other/thesis.md", "file-scope"),
        ("strict", "touch a", "file-scope"),
        ("strict", "make", "command-scope"),
        ("strict", "curl https://example.com", "network-scope"),
    ] {
        under(profile, command).denies(rule);
    }
    under("review", "git fetch && git diff | head; pytest").silent();
    under(
        "strict",
        "git log | head; grep -rn total src | sort | wc -l; find . -name '*.py'; ls",
    )
    .silent();

    lab.put(
        ".toolrail.toml",
        "[files]\nread = ['src/']\nwrite = ['src/']\n[shell]\nallow = ['make']",
    );
    under("strict", "mkdir src/new && make && cat src/tax.py").silent();
    under("strict", "cat README.md").denies("file-scope");
}

#[test]
fn each_rule_has_four_levels() {
    let lab = Lab::new();
    let at = |level: &str| {
        lab.put(
            ".toolrail.toml",
            format!("[rules]\nfile-scope = '{level}'\n[files]\nwrite = []"),
        );
        lab.write("new.py", "").field("session_id", level).pre()
    };
    at("off").silent();
    at("note").notes("file-scope");
    at("ask").asks("file-scope");
    at("deny").denies("file-scope");
}

#[test]
fn init_writes_a_working_policy_once() {
    let lab = Lab::new();
    lab.put("pnpm-lock.yaml", "");
    lab.put("package.json", r#"{"scripts": {"test": "vitest"}}"#);
    lab.git("branch -m stable");
    lab.cli(&["init"]).exits(0).says(".toolrail.toml");
    lab.cli(&["test"]).exits(0).says("0 errors, 0 warnings");
    lab.bash("npm install").pre().denies("pnpm-only");
    lab.bash("git push -f origin stable")
        .pre()
        .denies("protected-branch");
    lab.write("src/new.py", "").run().silent();
    lab.stop("Done.").denies("require").says("pnpm test");

    lab.put(".toolrail.toml", "# mine");
    lab.cli(&["init"]).exits(1).says("already exists");
    assert_eq!(lab.text(".toolrail.toml"), "# mine");
}

#[test]
fn init_knows_other_kinds_of_project() {
    for (files, expected) in [
        (&[("Cargo.toml", "")][..], "\nrun = \"cargo test\""),
        (
            &[("uv.lock", ""), ("pyproject.toml", "[tool.pytest]")],
            "\nrun = \"uv run pytest\"",
        ),
        (
            &[(
                "package.json",
                r#"{"packageManager": "bun@1.2", "scripts": {"test": "x"}}"#,
            )],
            "\nrun = \"bun run test\"",
        ),
        (
            &[("package.json", "not JSON"), ("Makefile", "test:\n")],
            "\nrun = \"make test\"",
        ),
        (&[], "# [[require]]"),
    ] {
        let lab = Lab::clean();
        files.iter().for_each(|(path, text)| lab.put(path, text));
        lab.cli(&["init"]).exits(0);
        assert!(
            lab.text(".toolrail.toml").contains(expected),
            "{}",
            lab.text(".toolrail.toml")
        );
        lab.cli(&["test"]).exits(0).says("0 errors, 0 warnings");
    }
}

#[test]
fn test_fails_on_wrong_examples_and_duplicate_ids() {
    let rule = "[[rule]]\nid = 'x'\ncommand = 'npm'\n";
    for (policy, error) in [
        (
            format!("{rule}matches = 'yarn add a'"),
            "`yarn add a` should match",
        ),
        (
            format!("{rule}passes = 'sudo npm ci'"),
            "`sudo npm ci` should pass",
        ),
        (rule.repeat(2), "duplicate id `x`"),
        (rule.replace("'x'", "'repeat'"), "duplicate id `repeat`"),
    ] {
        Lab::with_policy(&policy)
            .cli(&["test"])
            .exits(1)
            .says(error);
    }
}

#[test]
fn test_warns_of_idle_globs_and_refused_advice() {
    let lab = Lab::with_policy(
        "[files]\nwrite = ['src/', 'scr/']\n[shell]\ndeny = ['yarn', 'make']\n[[require]]\nrun = 'make test'\n\
         [[rule]]\nid = 'a'\ncommand = 'npm'\nnext = 'Run `yarn install`, not `npm install`.'\n\
         [[rule]]\nid = 'b'\ncommand = 'bun'\nnext = 'Use yarn instead.'\n\
         [[rule]]\nid = 'c'\ncommand = 'pip'\nnext = 'Use uv instead of pip; see `docs/setup.md`.'",
    );
    let warnings = json!([
        "files.write: `scr/` matches nothing",
        "rule a advises `yarn install`, which command-scope would refuse",
        "rule b advises `yarn`, which command-scope would refuse",
        "[[require]] asks for `make test`, which command-scope would refuse",
    ]);
    assert_eq!(
        lab.cli(&["test", "--json"]).exits(0).json()["warnings"],
        warnings
    );
}

#[test]
fn the_committed_schema_is_the_generated_one() {
    let generated = Lab::clean().cli(&["config", "--schema"]).exits(0).stdout;
    let committed = include_str!("../../docs/toolrail.schema.json");
    assert!(
        generated == committed,
        "run: cargo run -- config --schema > docs/toolrail.schema.json"
    );
}
