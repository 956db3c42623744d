//! `[[program]]`: a policy teaches toolrail what a program does.

use crate::lab::Lab;
use crate::policy::put_user_policy;

fn table(command: &str, says: &str) -> String {
    format!("[[program]]\ncommand = '{command}'\n{says}\n")
}

const READ_ONLY_SHELL: &str = "[shell]\nread_only = true\n";

#[test]
fn an_irreversible_command_is_asked_about_however_it_is_spelled() {
    let lab = Lab::with_policy(&table("acme db wipe", "is = 'irreversible'"));
    for command in [
        "cd src && sudo acme db wipe --yes",
        "acme --env prod db wipe",
        "python -m acme db wipe",
        "ssh build.example.com acme db wipe",
    ] {
        let answer = lab.bash(command).pre().asks("irreversible");
        answer.says("run `acme db wipe`");
    }
    for command in [
        "acme db status",
        "acme db wipe --dry-run",
        "echo acme db wipe",
    ] {
        lab.bash(command).pre().silent();
    }
}

#[test]
fn operands_are_the_words_after_the_command() {
    let lab = Lab::with_policy(&table("acme notes clean --env *", "deletes = '$operands'"));
    lab.bash("acme notes clean --env notes dist").pre().passes();
    lab.bash("acme notes clean --env dev notes --help")
        .pre()
        .passes();
    let answer = lab.bash("acme notes clean --env dev -q notes").pre();
    answer.denies("unsaved-work").says("notes/ideas.md");
}

#[test]
fn a_fixed_path_starts_at_the_project_wherever_the_command_runs() {
    for path in ["notes/", "notes/*.md", "~/app/notes"] {
        let lab = Lab::with_policy(&table("acme clean", &format!("deletes = ['{path}']")));
        let answer = lab.bash("cd src && acme clean").pre();
        answer.denies("unsaved-work").says("ideas.md");
    }
}

#[test]
fn declared_writes_meet_the_scope_and_replace_nothing() {
    let policy = [
        "[files]\nwrite = ['src/', 'notes/', 'gen/']\n".to_owned(),
        table("acme docs", "writes = ['site/']"),
        table("acme gen", "writes = ['gen/', 'src/']"),
        table("acme stamp", "writes = ['$operands']"),
    ];
    let lab = Lab::with_policy(&policy.concat());
    lab.bash("acme docs").pre().denies("file-scope");
    lab.bash("acme stamp new.txt").pre().denies("file-scope");
    lab.bash("acme gen").pre().passes();
    lab.bash("acme stamp notes/ideas.md src/new.py")
        .pre()
        .passes();
}

#[test]
fn the_command_after_a_wrapper_is_judged() {
    let policy = table("acme run", "is = 'wrapper'") + &table("./in-env", "is = 'wrapper'");
    let lab = Lab::with_policy(&policy);
    lab.bash("acme run git status").pre().silent();
    for command in [
        "acme run git reset --hard",
        "acme run -q CI=1 rm -r notes",
        "acme run --env prod -- rm -r notes",
        "acme run rm -r -- notes",
        "cd src && ../in-env rm -r ../notes",
    ] {
        lab.bash(command).pre().denies("unsaved-work");
    }

    let lab = Lab::with_policy(&format!("[shell]\nallow = ['prettier']\n{policy}"));
    lab.bash("acme run prettier --write src").pre().passes();
    lab.bash("acme run make").pre().denies("command-scope");
}

#[test]
fn only_a_read_only_program_may_run_in_a_read_only_shell() {
    let policy = [
        READ_ONLY_SHELL.to_owned(),
        table("acme status", "is = 'read-only'"),
        table("make show", "is = 'read-only'"),
        table("acme check", "is = 'test'"),
        table("acme ship", "is = 'publish'"),
    ];
    let lab = Lab::with_policy(&policy.concat());
    lab.bash("acme status -v").pre().silent();
    lab.bash("make show").pre().silent();
    for command in ["acme sync", "acme check", "acme ship"] {
        lab.bash(command).pre().denies("command-scope");
    }
}

#[test]
fn a_built_in_row_is_never_weakened() {
    for kind in ["read-only", "wrapper"] {
        let tables = ["rm", "git", "terraform", "npm", "black"]
            .map(|program| table(program, &format!("is = '{kind}'")))
            .concat();
        let lab = Lab::with_policy(&tables);
        lab.bash("rm -r notes").pre().denies("unsaved-work");
        lab.bash("git reset --hard").pre().denies("unsaved-work");
        lab.bash("terraform destroy").pre().asks("irreversible");

        let lab = Lab::with_policy(&format!("{READ_ONLY_SHELL}{tables}"));
        for command in ["git commit -m fix", "git gc", "npm install ls", "black ls"] {
            lab.bash(command).pre().denies("command-scope");
        }
    }
}

#[test]
fn tables_add_up_across_layers_and_config_shows_them() {
    let lab = Lab::with_policy(&table("acme", "is = 'read-only'"));
    let own = table("acme wipe", "is = 'irreversible'") + &table("acme clean", "deletes = 'notes'");
    put_user_policy(&lab, &own);
    lab.bash("acme wipe").pre().asks("irreversible");
    lab.bash("acme clean").pre().denies("unsaved-work");

    let config = lab.cli(&["config", "--json"]).json();
    assert_eq!(config["policy"]["program"][1]["deletes"][0], "notes");
    assert_eq!(config["origins"]["program"][2], ".toolrail.toml");
    lab.cli(&["config"])
        .says("command = \"acme wipe\"\nis = \"irreversible\"");
}

#[test]
fn the_user_is_told_when_a_project_opens_their_read_only_shell() {
    let lab = Lab::with_policy(&table("acme sync", "is = 'read-only'"));
    put_user_policy(&lab, READ_ONLY_SHELL);
    lab.cli(&["doctor"]).says("program adds acme sync");
}

#[test]
fn a_mistake_is_named() {
    let lab = Lab::new();
    for (says, error) in [
        (
            "is = 'dangerous'",
            "irreversible, read-only, publish, test and wrapper",
        ),
        ("is = 'readonly'", "did you mean `read-only`?"),
        ("delete = 'out'", "did you mean `deletes`?"),
        ("deletes = '$operand'", "the only variable is `$operands`"),
        ("deletes = '**/*.o'", "the wildcards here are"),
        ("writes = ['']", "not an empty string"),
        ("", ":1: a [[program]] needs one of"),
        (
            "is = 'read-only'\nwrites = 'out'",
            "cannot have `deletes` or `writes`",
        ),
    ] {
        lab.put(".toolrail.toml", table("acme", says));
        lab.bash("touch x")
            .pre()
            .denies("broken-policy")
            .says(error);
    }
}
