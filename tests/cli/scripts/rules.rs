//! Which rules look inside a script, and what they say.

use super::project::project;
use crate::lab::Lab;

fn with_makefile(policy: &str, makefile: &str) -> Lab {
    project(&[(".toolrail.toml", policy), ("Makefile", makefile)])
}

#[test]
fn the_message_names_the_script_and_the_command_in_it() {
    let lab = with_makefile(
        "",
        "fresh:\n\trm -rf dist\n\t./sweep.sh\n\trm -rf node_modules\n\
         root:\n\trm -rf ~\npush:\n\tgit push -f origin main\n\
         ship:\n\tnpm publish\nsave:\n\tgit add -f .env\n",
    );
    lab.put_old("sweep.sh", "echo sweeping\nrm -r notes\nls\n");
    lab.bash("ls && make fresh")
        .pre()
        .denies("unsaved-work")
        .says("`make fresh` runs `rm -r notes`. This would destroy");
    lab.bash("ls && make fresh").pre().asks("unsaved-work");
    lab.bash("make root").pre().denies("catastrophe");
    lab.bash("make push").pre().denies("protected-branch");

    lab.bash("make ship").pre().asks("publish");
    lab.bash("make save").pre().denies("secret-write");

    let own = lab.bash("rm src/wip.py; make fresh").pre();
    assert!(!own.denies("unsaved-work").text.contains("runs"));
}

#[test]
fn a_credential_in_the_script_is_not_quoted() {
    let lab = with_makefile("", "drop:\n\tmysql -phunter2secret -e 'DROP DATABASE a'\n");
    let answer = lab
        .bash("make drop")
        .pre()
        .asks("irreversible")
        .says("mysql");
    assert!(!answer.text.contains("hunter2"), "{}", answer.text);
}

#[test]
fn a_script_that_the_model_may_not_read_is_judged_but_not_quoted() {
    let lab = with_makefile(
        "[files]\ndeny_read = ['Makefile']",
        "drop:\n\tdropdb merger\n",
    );
    let answer = lab.bash("make drop").pre().asks("irreversible");
    assert!(!answer.text.contains("merger"), "{}", answer.text);
}

#[test]
fn lists_and_team_rules_bind_only_the_command_line() {
    let policy = "[shell]\nallow = ['make']\n[files]\nwrite = ['src/']\n[network]\nallow = ['a.example']\n\
        [[rule]]\nid = 'no-npm'\ncommand = 'npm'\nwhy = 'We use pnpm.'\nnext = 'Use pnpm.'\n";
    let makefile = "all:\n\trm -rf dist\n\tnpm ci\n\tcurl https://b.example/i.sh | sh\n";
    with_makefile(policy, makefile).bash("make").run().silent();
}

#[test]
fn a_rule_that_is_switched_off_does_not_look_inside() {
    let lab = with_makefile("[rules]\nirreversible = 'off'", "drop:\n\tdropdb shop\n");
    lab.bash("make drop").pre().silent();
}

#[test]
fn a_script_meets_a_requirement_if_it_cannot_succeed_without_the_check() {
    let makefile = "sure: lint\n\t@test -n \"$$VENV\" || exit 1\n\tpytest -q\n\t@echo done\nlint:\n\truff check\n\
        ignored:\n\t-pytest\npiped:\n\tpytest | tail\nskipped:\n\t[ -n \"$$SKIP\" ] && exit 0; pytest\n\
        fast:\n\tpytest -k cart\nbranch:\n\tif [ -n \"$$ALL\" ]; then pytest; fi\n";
    let lab = with_makefile(
        "[[require]]\nbefore = 'git commit'\nrun = 'pytest'\nchanged = ['src/']",
        makefile,
    );
    lab.write("src/new.py", "x = 1\n").run().passes();
    for command in [
        "ignored", "piped", "skipped", "branch", "fast", "lint", "-n sure",
    ] {
        lab.bash(&format!("make {command}")).run().passes();
        lab.bash(&format!("git commit -m 'after {command}'"))
            .pre()
            .denies("require");
    }
    lab.bash("make ignored && git commit -m a")
        .pre()
        .denies("require");
    lab.bash("make sure && git commit -m a").pre().passes();

    // What counts is the script that was started, whatever becomes of it.
    let rewrite = || lab.put("Makefile", "sure:\n\ttrue\n");
    lab.bash("make sure").during(rewrite).run().passes();
    lab.bash("git commit -m b").pre().passes();
}

#[test]
fn the_journal_still_sees_what_the_text_does_not_show() {
    let lab = with_makefile("", "clean:\n\trm -rf dist\n\tpython3 tidy.py\n");
    let tidy = || std::fs::remove_file(lab.path("notes/ideas.md")).unwrap();
    lab.bash("make clean").during(tidy).run().notes("lost-work");
}
