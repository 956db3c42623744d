//! The rules that enforce a policy's lists and tables.

use serde_json::json;

use crate::lab::Lab;

/// Each command is judged in a session of its own, so that refusals do not add up.
#[track_caller]
pub fn judge(lab: &Lab, rule: &str, denied: &[&str], passed: &[&str]) {
    let answer = |command: &str| lab.bash(command).field("session_id", command).pre();
    let is_denied = |command: &&&str| {
        let answer = answer(command);
        answer.verdict == "deny" && answer.text.starts_with(&format!("toolrail[{rule}]"))
    };
    let missed: Vec<_> = denied
        .iter()
        .filter(|command| !is_denied(command))
        .collect();
    let needless: Vec<_> = passed
        .iter()
        .map(|it| (it, answer(it)))
        .filter(|(_, it)| it.verdict != "pass")
        .collect();
    assert!(
        missed.is_empty() && needless.is_empty(),
        "not denied: {missed:#?}\nrefused: {needless:#?}"
    );
}

#[test]
fn a_write_list_binds_tools_and_the_shell_alike() {
    let lab = Lab::with_policy("[files]\nwrite = ['src/**/*.py', 'tests/']");
    lab.write("src/new.py", "").run().silent();
    lab.write("src/../new.py", "")
        .run()
        .denies("file-scope")
        .says("src/**/*.py and tests/");
    lab.put("docs/guide.md", "changed");
    let denied = [
        "cd src && echo x | tee logo.svg",
        "sed -i s/a/b/ README.md",
        "rm README.md",
        "rm -r docs",
        "mv README.md tests/",
        "mv src/tax.py docs/",
        "cp -r docs src/docs",
        "chmod +x README.md",
        "mkdir lib",
        "tar xzf /tmp/a.tgz",
        "git apply /tmp/fix.diff",
        "prettier --write README.md",
        "find . -name '*.md' -delete",
        "git checkout -- docs",
        "git rm README.md",
        "git clean -fd",
        "curl -o page.html localhost",
        "python -c \"open('out.txt', 'w').write('x')\"",
        "echo x > ~/note",
        "echo x > \"$OUT\"",
    ];
    let passed = [
        "pytest > /dev/null 2> /tmp/errors.log",
        "out=$(mktemp); echo x > $out",
        "mkdir -p src/deep/er tests/unit docs",
        "mv src/tax.py src/vat.py",
        "cp -r tests src/copied",
        "cp README.md tests/",
        "rm -r tests",
        "unzip /tmp/a.zip -d tests",
        "black --config README.md src/cart.py",
        "git restore tests",
        "git add -A && git commit -m x",
        "cat README.md",
    ];
    judge(&lab, "file-scope", &denied, &passed);
}

#[cfg(unix)]
#[test]
fn links_are_resolved() {
    let lab = Lab::with_policy("[files]\nwrite = ['src/']\ndeny_read = ['docs/']");
    std::os::unix::fs::symlink("../docs", lab.path("src/pages")).unwrap();
    std::os::unix::fs::symlink("../docs/guide.md", lab.path("src/guide")).unwrap();
    lab.git("add src/guide");
    lab.git("commit -qm link");
    let denied = [
        "echo x > src/pages/new.md",
        "echo x >> src/guide",
        "cat src/guide",
        "cat src/pages/*",
    ];
    judge(&lab, "file-scope", &denied, &["rm src/guide"]);
}

#[cfg(unix)]
#[test]
fn a_denial_of_a_link_covers_where_it_leads() {
    let lab = Lab::with_policy("[files]\ndeny_read = ['data/*.md']");
    std::os::unix::fs::symlink("../other", lab.path("data")).unwrap();
    let denied = [
        "cat data/thesis.md",
        "cat ../other/thesis.md",
        "grep -r chapter data/",
    ];
    judge(&lab, "file-scope", &denied, &["cat data/index.txt"]);
}

#[test]
fn a_denial_reaches_into_folders() {
    let lab = Lab::with_policy(
        "[files]\ndeny_write = ['src/tax.py', '*.lock']\ndeny_read = ['docs/', '.env']",
    );
    let denied = [
        "rm -rf src",
        "mv src lib",
        "touch sub/Cargo.lock",
        "head docs/guide.md",
        "cp docs/guide.md /tmp/copy",
        "tar czf /tmp/all.tgz .",
        "grep -r Guide .",
        "grep -ri guide",
        "git show HEAD:docs/guide.md",
    ];
    let passed = [
        "rm -rf tests",
        "cat src/tax.py",
        "ls docs",
        "grep -r total .",
        "grep -r Guide src",
        "grep -r Guide --exclude-dir=docs .",
        "grep -r Guide --include='*.py' .",
        "rg API_TOKEN",
    ];
    judge(&lab, "file-scope", &denied, &passed);
    lab.read("docs/guide.md").run().denies("file-scope");
    lab.edit("docs/guide.md", "Guide", "Manual")
        .run()
        .denies("file-scope");
}

#[test]
fn a_read_list_leaves_temporary_files_readable() {
    let lab = Lab::with_policy("[files]\nread = ['src/']");
    let denied = [
        "cat README.md",
        "cat /etc/hosts",
        "grep -r App .",
        "grep -r x ~",
        "cat $FILE",
    ];
    judge(
        &lab,
        "file-scope",
        &denied,
        &["cat src/*.py", "grep -r RATE .", "cat /tmp/build.log", "ls"],
    );
}

#[test]
fn every_command_on_a_line_needs_an_entry() {
    let lab = Lab::with_policy(
        "[shell]\nallow = ['git', 'cargo test', 'tail', 'uv run pytest', './ci/lint.sh']",
    );
    let denied = [
        "cargo publish",
        "git log $(whoami)",
        "git status; make",
        "sudo make",
        "bash -c 'make'",
        "git ls-files | xargs wc",
        "echo make | sh",
        "$TOOL run",
        "eval \"$LINE\"",
        "uv run mypy",
        "git status; if then",
    ];
    let passed = [
        "cd src && cargo test --quiet | tail -3",
        "CI=1 timeout 60 cargo test",
        "bash -c 'git status'",
        "for f in a b; do echo $f; done; true",
        "uv run pytest -x",
        "cd ci && ./lint.sh",
        "toolrail explain command-scope",
    ];
    judge(&lab, "command-scope", &denied, &passed);
    lab.bash("cargo build").pre().says("use only `cargo test`");
}

#[test]
fn every_command_that_a_denial_offers_passes() {
    let lab = Lab::with_policy("[shell]\nread_only = true\nallow = ['make lint', 'cargo test']");
    let refusal = lab.bash("make deploy").pre().denies("command-scope");
    let offered: Vec<&str> = refusal.text.split('`').skip(3).step_by(2).collect();
    assert_eq!(
        offered,
        ["make lint", "cargo test", "ls", "grep", "git diff"]
    );
    offered
        .iter()
        .for_each(|command| drop(lab.bash(command).pre().silent()));
    lab.bash("rm README.md").pre().denies("command-scope");
}

#[test]
fn a_denied_command_is_found_in_any_wrapping() {
    let lab = Lab::with_policy(
        "[shell]\ndeny = ['cargo publish', 'sudo', 'git commit --no-verify', 'pip install']",
    );
    let denied = [
        "env A=1 sh -c 'cargo publish'",
        "sudo ls",
        "git -C . commit -nm x",
        "python -m pip install a",
    ];
    judge(
        &lab,
        "command-scope",
        &denied,
        &[
            "echo cargo publish",
            "git commit -m 'no --no-verify'",
            "$TOOL run",
        ],
    );
}

#[test]
fn commands_stay_in_the_project_and_the_way_back_passes() {
    let lab = Lab::with_policy("[shell]\ninside_project = true");
    let denied = [
        "cd .. && ls",
        "git -C ../other status",
        "make -C ../other",
        "cd $THERE && make",
    ];
    judge(
        &lab,
        "command-scope",
        &denied,
        &["cd src && make", "ls ..", "(cd ..; cd app; make)"],
    );
    let outside = |command: &str| lab.bash(command).field("cwd", lab.home.to_str()).pre();
    let refusal = outside("make").denies("command-scope");
    outside(&format!("{} && make", refusal.suggestion())).silent();
}

#[test]
fn variables_outside_the_list_are_not_shown() {
    let lab = Lab::with_policy("[shell]\nenv = ['PATH', 'JAVA_*']");
    let denied = [
        "echo ${DATABASE_URL:-none}",
        "printenv DATABASE_URL",
        "env | sort",
        "export -p",
        "cat <<E\n$TOKEN\nE",
        "cat /proc/self/environ",
        "python -c 'import os; print(os.environ)'",
        "node -e 'console.log(process.env.TOKEN)'",
    ];
    let passed = [
        "echo $JAVA_HOME $? $HOME; n=3; echo $n",
        "for f in *.md; do echo $f; done",
        "echo '$TOKEN'",
        "printenv PATH",
        "env A=1 make",
        "python -c \"import os; print(os.environ['JAVA_HOME'], os.getenv('PATH'))\"",
    ];
    judge(&lab, "env-scope", &denied, &passed);
}

#[test]
fn only_listed_hosts_are_reached() {
    let lab = Lab::with_policy(
        "[network]\nallow = ['example.com', '*.example.org']\ndeny = ['ads.example.org']",
    );
    lab.git("remote add origin https://example.net/a/b.git");
    let denied = [
        "wget https://example.com.example.net/a",
        "curl https://example.com@example.net",
        "curl ads.example.org",
        "git clone git@example.net:a/b.git",
        "git push",
        "scp README.md me@example.net:",
        "ssh example.net uptime",
        "python -c \"import requests; requests.get('https://example.net')\"",
        "curl \"$URL\"",
    ];
    let passed = [
        "curl https://Docs.example.org/a",
        "curl 127.0.0.1:3000",
        "echo https://example.net",
        "git log",
    ];
    judge(&lab, "network-scope", &denied, &passed);
    lab.tool("WebFetch", json!({"url": "https://example.net"}))
        .pre()
        .denies("network-scope")
        .says("example.com");
    lab.tool("mcp__web__read", json!({"urls": ["https://example.net/a"]}))
        .pre()
        .denies("network-scope");
    lab.tool(
        "mcp__notes__add",
        json!({"text": "see https://example.net"}),
    )
    .pre()
    .silent();
}

#[test]
fn tools_go_by_name_and_namespace() {
    let lab =
        Lab::with_policy("[tools]\nallow = ['Read', 'mcp__jira']\ndeny = ['mcp__*__delete*']");
    lab.tool("mcp__jira__search", json!({})).pre().silent();
    lab.tool("TodoWrite", json!({"todos": []})).pre().silent();
    lab.tool("mcp__jira__delete_issue", json!({}))
        .pre()
        .denies("tool-scope");
    lab.bash("ls")
        .pre()
        .denies("tool-scope")
        .says("Read and mcp__jira");
}

#[test]
fn sql_only_reads_and_is_capped() {
    let lab = Lab::with_policy("[sql]\nread_only = true\ntools = ['mcp__db__*']\nmax_rows = 200");
    let query = |input| lab.tool("mcp__db__query", input).pre();
    query(json!({"sql": "select 'update' from t limit 5", "params": ["drop it"]})).silent();
    query(json!({"table": "orders"})).silent();
    query(json!({"text": "DELETE FROM t WHERE a"}))
        .denies("read-only-sql")
        .says("DELETE");
    query(json!({"queries": ["select 1", "select nextval('s')"]})).denies("read-only-sql");
    let capped = query(json!({"sql": "SELECT * FROM orders;", "db": "app"}))
        .notes("read-only-sql")
        .new_input;
    assert_eq!(
        capped,
        json!({"sql": "SELECT * FROM orders LIMIT 200;", "db": "app"})
    );
    query(capped).silent();

    let capped = lab
        .bash("psql -c 'select * from t limit 900'")
        .pre()
        .new_input;
    assert_eq!(capped["command"], "psql -c 'select * from t limit 200'");
    assert!(
        lab.bash("t=a; psql -c \"select * from $t\"")
            .pre()
            .notes("read-only-sql")
            .new_input
            .is_null()
    );
    let denied = [
        "psql -c 'SELECT 1; UPDATE t SET a = 1 WHERE b'",
        "echo 'insert into t values (1)' | mysql app",
        "sqlite3 app.db <<E\ncreate table t (a);\nE",
        "docker exec db psql -c 'select * into u from t'",
        "psql -f fix.sql",
        "psql < fix.sql",
    ];
    judge(
        &lab,
        "read-only-sql",
        &denied,
        &[
            "psql -c '\\dt'",
            "sqlite3 app.db .tables",
            "psql -l",
            "echo update t",
        ],
    );
}

#[test]
fn arguments_are_held_to_their_schema() {
    let lab = Lab::with_policy(
        "[[arguments]]\ntool = 'mcp__scan__run'\n[arguments.schema]\nrequired = ['paths']\nadditionalProperties = false\n\
         [arguments.schema.properties]\npaths = { type = 'array', maxItems = 2, items = { type = 'string', minLength = 1 } }\n\
         ruleset = { enum = ['default', 'strict'] }\njobs = { type = 'integer', minimum = 1, maximum = 8 }",
    );
    let scan = |input| lab.tool("mcp__scan__run", input).pre();
    scan(json!({"paths": ["src"], "ruleset": "strict", "jobs": 8.0})).silent();
    for (input, fault) in [
        (json!({}), "`paths` is required (of type array)"),
        (
            json!({"paths": "src"}),
            "`paths` must be of type array, not string",
        ),
        (json!({"paths": ["a", "b", "c"]}), "at most 2 items, not 3"),
        (
            json!({"paths": ["a", ""]}),
            "`paths[1]` must have at least 1 character",
        ),
        (
            json!({"paths": [], "ruleset": "hard"}),
            r#"one of "default" and "strict", not "hard""#,
        ),
        (
            json!({"paths": [], "jobs": 9}),
            "at least 1 and at most 8, not 9",
        ),
        (json!({"paths": [], "jobs": 1.5}), "of type integer"),
        (json!({"paths": [], "rulset": "strict"}), "but `ruleset` is"),
    ] {
        scan(input).denies("tool-arguments").says(fault);
    }
}

#[test]
fn plan_mode_writes_only_plans() {
    let lab = Lab::with_policy("[files]\nplan = ['docs/plans/']");
    let planning = |call: crate::lab::Call| call.field("permission_mode", "plan").pre();
    planning(lab.write("docs/plans/a.md", "")).silent();
    planning(lab.write("../.claude/plans/a.md", "")).silent();
    planning(lab.bash("mkdir -p docs/plans && pytest > /tmp/log; git diff")).silent();
    for command in [
        "echo x > src/new.py",
        "rm README.md",
        "git commit -am x",
        "cargo fmt",
    ] {
        planning(lab.bash(command))
            .denies("plan-mode")
            .says("docs/plans/");
    }
    lab.write("src/new.py", "").pre().silent();
    lab.write("src/new.py", "")
        .env("TOOLRAIL_PROFILE", "plan")
        .pre()
        .denies("plan-mode");
}

#[test]
fn delegation_has_a_depth_and_a_number() {
    let lab = Lab::with_policy("[budget]\nsubagents = 3");
    let delegate = |task: &str| lab.tool("Agent", json!({"prompt": task}));
    delegate("one").pre().silent();
    delegate("two").field("agent_id", "child").pre().silent();
    delegate("too deep")
        .field("agent_id", "grandchild")
        .pre()
        .denies("delegation")
        .says("do the work yourself");
    delegate("three").pre().silent();
    delegate("too many")
        .pre()
        .denies("delegation")
        .says("3 subagents");
    lab.prompt("go on");
    delegate("afresh").pre().silent();
}

#[test]
fn a_team_rule_speaks_in_its_own_words() {
    let lab = Lab::with_policy(include_str!("../../benches/large-policy.toml"));
    lab.bash("cd src && sudo npm i zod")
        .pre()
        .denies("pnpm-only")
        .says("uses pnpm. Next: Run the same command with pnpm.");
    lab.bash("git log --grep 'npm install'").pre().silent();
    lab.tool("mcp__jira__create_issue", json!({}))
        .pre()
        .denies("no-tickets");
    lab.bash("echo x > db/migrations/2.sql")
        .pre()
        .asks("migrations");
    lab.read("docs/v1/api.md").pre().notes("old-docs");
    lab.bash("curl https://example.com/admin/users")
        .pre()
        .denies("no-admin");
    lab.tool("WebFetch", json!({"url": "https://example.com/api"}))
        .pre()
        .silent();
    lab.cli(&["test"])
        .exits(0)
        .says("10 rules, 20 examples, 0 errors");
}

#[test]
fn a_name_that_is_partly_unknown_is_judged_by_its_folder() {
    let lab = Lab::with_policy("[files]\nwrite = ['src/']");
    judge(
        &lab,
        "file-scope",
        &[
            "touch docs/$(date +%s).md",
            "touch src/$NAME",
            "git diff --output=a.diff",
            "sed -n 'w a' README.md",
            "awk '{print > \"a\"}' README.md",
            "find . -fprint a",
        ],
        &["touch src/$(date +%s).py", "git diff > /tmp/review.$$.diff"],
    );
}

#[test]
fn a_file_servers_tools_meet_the_same_rules() {
    let lab = Lab::with_policy("[files]\nwrite = ['src/']");
    lab.tool(
        "mcp__files__write_file",
        json!({"path": "a.md", "content": "x"}),
    )
    .pre()
    .denies("file-scope");
    lab.tool("mcp__files__read_text_file", json!({"path": ".env"}))
        .pre()
        .denies("secret-file");
    lab.tool(
        "mcp__code__read_file",
        json!({"repo": "a/b", "path": ".env"}),
    )
    .pre()
    .silent();
}

#[test]
fn subagents_that_start_together_are_siblings() {
    let lab = Lab::new();
    let delegate = |task: &str| lab.tool("Agent", json!({"prompt": task}));
    delegate("a").pre();
    delegate("b").pre();
    delegate("c").field("agent_id", "a").pre().passes();
    delegate("d").field("agent_id", "b").pre().passes();
    delegate("e")
        .field("agent_id", "c")
        .pre()
        .denies("delegation");
}
