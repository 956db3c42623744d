//! A team's rules about the lines that a change adds and removes, and their exceptions.

use crate::lab::Lab;

pub const NO_PRINT: &str = r#"
[[rule]]
id = "no-print"
write = "src/**/*.py"
adds = '\bprint\('
except = ["src/cli/", "make debug"]
unless_prompt = ["debug"]
why = "Output goes through the logger."
next = "Use log.info."
"#;

/// A project in which `src/old.py` prints already.
pub fn project(policy: &str) -> Lab {
    let lab = Lab::clean();
    lab.put_old(".toolrail.toml", policy);
    lab.put_old(
        "src/old.py",
        "# SPDX-License-Identifier: MIT\nprint(1)\nx = 1\ny = 2\nz = 3\n",
    );
    lab.git("add .");
    lab.git("commit -qm old");
    lab
}

fn rule(keys: &str) -> Lab {
    project(&format!("[[rule]]\nid = 'ours'\n{keys}"))
}

#[test]
fn added_lines_are_refused_by_file_and_line() {
    let lab = project(NO_PRINT);
    lab.read("src/old.py").run();
    lab.write("src/new.py", "x = 1\nprint(x)\n")
        .pre()
        .denies("no-print")
        .says("`print(x)` at src/new.py:2");
    lab.edit("src/old.py", "y = 2", "print(1)")
        .pre()
        .denies("no-print")
        .says("src/old.py:4");
    lab.bash("cd src && echo 'print(2)' >> old.py")
        .pre()
        .denies("no-print")
        .says("src/old.py:6");
    let long = format!("{}print(x)\n", "value = compute(argument)\n".repeat(500));
    lab.write("src/long_one.py", &long)
        .pre()
        .denies("no-print")
        .says("src/long_one.py:501");

    for elsewhere in ["src/cli/main.py", "tests/test_new.py", "src/notes.txt"] {
        lab.write(elsewhere, "print(3)\n").pre().silent();
    }
    lab.bash("touch src/empty.py && rm src/tax.py")
        .pre()
        .passes();
}

#[test]
fn old_lines_never_block_an_edit() {
    let lab = project(NO_PRINT);
    lab.read("src/old.py").run();
    for new in [
        "print(1)\nx = 5",
        "x = 1\nprint(1)",
        "if x:\n    print(1)\nx = 1",
    ] {
        lab.edit("src/old.py", "print(1)\nx = 1", new)
            .pre()
            .silent();
    }
    lab.bash("mv src/old.py src/older.py")
        .during(|| std::fs::rename(lab.path("src/old.py"), lab.path("src/older.py")).unwrap())
        .run()
        .silent();
    lab.user_writes("src/older.py", "print(1)\nall = 'else'\nhas = 'changed'\n");
    lab.bash("git add -A && git commit -m rename")
        .pre()
        .passes();
}

#[test]
fn white_space_counts_where_the_rule_is_about_it() {
    let lab = rule("adds = ['^\\t', ' $']");
    lab.read("src/old.py").run();
    lab.edit("src/old.py", "x = 1", "\tx = 1")
        .pre()
        .denies("ours");
    lab.edit("src/old.py", "x = 1", "x = 1 ")
        .pre()
        .denies("ours");
    lab.write("src/windows.py", "x = 1\r\n").pre().silent();
    // Without `write`, the rule is about the project and nothing else.
    let scratch = lab.root.join("tmp/scratch.py");
    lab.write(scratch.to_str().unwrap(), "\tx = 1\n")
        .pre()
        .silent();
}

#[test]
fn removed_lines_are_refused_unless_the_file_goes() {
    let lab = rule("removes = 'SPDX-License'");
    lab.read("src/old.py").run();
    lab.write("src/old.py", "x = 2\n")
        .pre()
        .denies("ours")
        .says("This removes")
        .says("src/old.py:1");
    lab.bash("echo x > src/old.py").pre().denies("ours");
    lab.write(
        "src/old.py",
        "#!/bin/python\n# SPDX-License-Identifier: MIT\n",
    )
    .pre()
    .silent();
    lab.bash("rm src/old.py").pre().passes();
}

#[test]
fn a_pattern_may_span_lines() {
    let lab = rule(r"adds = 'except.*:\s*\n\s*pass$'");
    let swallowing = "try:\n    work()\nexcept OSError:\n    pass\n";
    lab.write("src/new.py", swallowing)
        .pre()
        .denies("ours")
        .says("src/new.py:3");
    lab.put_old(
        "src/a.py",
        &format!("{swallowing}try:\n    more()\nexcept ValueError:\n    log()\n"),
    );
    lab.read("src/a.py").run();
    lab.edit("src/a.py", "work()", "rest()").pre().silent();
    lab.edit("src/a.py", "log()", "pass")
        .pre()
        .denies("ours")
        .says("src/a.py:8");
}

#[test]
fn what_a_command_wrote_is_noted_afterwards() {
    let lab = project(NO_PRINT);
    let writing = |command, path: &'static str, text: &'static str| {
        let lab = &lab;
        lab.bash(command)
            .during(move || lab.user_writes(path, text))
            .run()
    };
    writing("python3 gen.py", "src/made.py", "x = 1\nprint(5)\n")
        .notes("no-print")
        .says("src/made.py:2");
    writing("python3 more.py", "src/made.py", "x = 2\nprint(5)\n").silent();
    lab.read("src/tax.py").run();
    writing(
        "sed -i 's/^/print(0); /' src/tax.py",
        "src/tax.py",
        "print(0); RATE = 19\n",
    )
    .notes("no-print")
    .says("src/tax.py:1");
    writing("make debug", "src/traced.py", "print(6)\n").silent();
    writing("black src", "src/made.py", "x = 2\nprint( 5 )\n").silent();
    lab.git("stash -q");
    lab.bash("git stash pop && pytest")
        .during(|| drop(lab.git("stash pop -q")))
        .run()
        .silent();
}

#[test]
fn a_commit_that_holds_a_denied_line_is_refused() {
    let lab = project(NO_PRINT);
    lab.user_writes("src/made.py", "print(5)\n");
    lab.user_writes("src/tax.py", "RATE = 7\n");
    lab.bash("git add . && git commit -m all")
        .pre()
        .denies("no-print")
        .says("src/made.py:1");
    lab.bash("git add src/made.py").pre().passes();
    lab.bash("git commit -am tracked").pre().passes();

    lab.git("add src/made.py");
    lab.bash("git commit -m staged").pre().denies("no-print");
    lab.bash("git commit -m one src/tax.py").pre().passes();
    lab.bash("sed -i /print/d src/made.py && git commit -am mended")
        .pre()
        .passes();
    lab.bash("echo 'x = 1' >> src/made.py && git commit -am longer")
        .pre()
        .denies("no-print");
    lab.user_writes("src/made.py", "x = 5\n");
    lab.bash("git commit -m stale").pre().denies("no-print");
    lab.bash("git add src && git commit -m fresh")
        .pre()
        .passes();
}

#[test]
fn a_word_in_the_prompt_lifts_a_rule_for_that_turn() {
    let lab = project(NO_PRINT);
    let write = || lab.write("src/new.py", "print(6)\n").pre();
    lab.prompt("Add some DEBUG output.");
    write().silent();
    lab.prompt("Now tidy up, and do not add debug output.");
    write().denies("no-print");

    let lab = rule("command = 'git push'\nunless_prompt = '推送'");
    lab.prompt("请提交并推送代码");
    lab.bash("git push").pre().passes();
    lab.prompt("请提交，但不要推送");
    lab.bash("git push").pre().denies("ours");
}

#[test]
fn reading_a_file_lifts_a_rule() {
    let lab = rule("write = 'src/'\nunless_read = 'docs/*.md'");
    lab.read("README.md").run();
    lab.write("src/new.py", "")
        .pre()
        .denies("ours")
        .says("read docs/*.md first");
    lab.bash("cat docs/guide.md").output("# Guide\n").run();
    lab.write("src/new.py", "").pre().silent();
}

#[test]
fn exceptions_are_commands_paths_tools_or_addresses() {
    for (keys, excepted, refused) in [
        (
            "command = 'npm'\nexcept = 'npm view'",
            "sudo npm view a",
            "npm view a && npm ci",
        ),
        (
            "command = 'python'\nexcept = 'uv run'",
            "uv run python a.py",
            "uv run a; python a.py",
        ),
        (
            "command = 'npm'\nexcept = 'docs/'",
            "cd docs && npm ci",
            "cd src && npm ci",
        ),
        (
            "command = 'rm'\nexcept = '*.log'",
            "rm a.log src/b.log",
            "rm a.log src/tax.py",
        ),
        (
            "write = 'src/'\nexcept = 'src/tax.py'",
            "touch src/tax.py",
            "touch src/tax.py src/b.py",
        ),
        (
            "write = 'src/'\nexcept = 'protoc'",
            "protoc a > src/a.py",
            "protoc a; touch src/a.py",
        ),
        (
            "read = '*.md'\nexcept = 'docs/'",
            "cat docs/guide.md",
            "cat docs/guide.md README.md",
        ),
        (
            "url = 'example.com'\nexcept = 'example.com/docs'",
            "curl example.com/docs/a",
            "curl example.com/a",
        ),
    ] {
        let lab = rule(keys);
        lab.bash(excepted).pre().passes();
        lab.bash(refused).pre().denies("ours");
    }
    let lab = rule("tool = 'mcp__jira'\nexcept = 'mcp__jira__get_*'");
    lab.tool("mcp__jira__get_issue", serde_json::json!({}))
        .pre()
        .silent();
    lab.tool("mcp__jira__close", serde_json::json!({}))
        .pre()
        .denies("ours");
}

#[test]
fn a_secret_line_is_not_quoted() {
    let lab = rule("removes = 'TOKEN'");
    lab.put_old(".env", "TOKEN_HINT=made0up0value\n");
    let refusal = lab
        .bash("echo A=1 > .env")
        .pre()
        .denies("ours")
        .says("a line at .env:1");
    assert!(!format!("{refusal:?}").contains("made0up0value"));
}

#[test]
fn a_bad_pattern_is_a_broken_policy() {
    for (pattern, problem) in [
        (r"'print('", "unclosed group"),
        (r"'a(?!b)'", "look-around"),
        (r"'\p{Han}'", "a range such as"),
        (r#""\bprint""#, "single quotes"),
        ("''", "every line"),
    ] {
        let lab = rule(&format!("adds = {pattern}"));
        lab.write("src/new.py", "")
            .pre()
            .denies("broken-policy")
            .says(".toolrail.toml:3")
            .says(problem);
    }
    rule("adds = '((a{999}){999}){999}'")
        .cli(&["test"])
        .exits(1)
        .says("cannot be used");
}

#[test]
fn examples_are_lines_or_commands_in_a_context() {
    let fires = r#"["print(x)", "echo 'print(1)' > src/a.py", { text = "print(x)", path = "src/a.py", prompt = "Fix it." }]"#;
    let passes = r#"[
        "log.info(x)",
        "echo 'print(1)' > src/cli/a.py",
        { text = "print(x)", path = "src/cli/a.py" },
        { text = "print(x)", prompt = "Debug this." },
    ]"#;
    let tested = |matches, passes| {
        project(&format!("{NO_PRINT}matches = {matches}\npasses = {passes}")).cli(&["test"])
    };
    tested(fires, passes)
        .exits(0)
        .says("7 examples, 0 errors, 0 warnings");
    tested(passes, fires)
        .exits(1)
        .says("7 errors")
        .says("`print(x)` in src/cli/a.py should match");
}
