//! Commands as zsh reads them, and how we tell that it is zsh which will.

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::lab::Lab;
use crate::oracle::{FILES, FOLDERS, Oracle, fill, find_shell};

#[rustfmt::skip]
const PATTERNS: &[&str] = &[
    "**/*.md", "**/*.py", "src/**/*.py", "**/new.py", "**/deep", "src/**/", "**/*.pyc", "*/**/n*",
    "src/**", "notes/*", "*.none", "src/(wip|cart).py", "(notes|docs)/*.md", "**/*.(md|txt)",
    "notes/*(.)", "notes/*(D)", "notes/*(ND.)", "src/*(/)", "src/*(^/)", "src/*(.N)", "*.none(N)",
    "**/*(.)", "src/**/*(.[1,2])", "src/*(.[-1])", "src/*.py(On[1])", "src/*(.oL[-1])", "*(@N)",
    "src/*(.mh+1)", "src/*(.Nm+3)", "src/*(.L-9)", "notes(/)", "src/wip.py(N/)", "src/*(/,@)",
    "**/.todo", "\"notes\"/*(.)", "src/{wip,none}*(N)", "src/deep/*(:h)",
];
const EXTENDED_PATTERNS: &[&str] = &[
    "src/^wip.py",
    "^(src|notes)",
    "src/*.py~*tax*",
    "**/*.md~notes/*",
    "src/*(#q.)",
];
const REDIRECTIONS: &[&str] = &[
    ">", ">!", ">|", ">>", ">>!", ">>|", "&>!", "&>|", ">&!", ">&|", "2>!",
];

/// `F` is a file, `D` a folder, `G` a pattern, `X` an extended one, and `R` a redirection.
const COMMANDS: &[&str] = &[
    "rm -f G",
    "rm -rf G",
    "rm -rf G G",
    "rm -rf F G",
    "rm -rf G; rm -f F",
    "(cd D && rm -rf G)",
    "noglob rm -rf G F",
    "nocorrect rm -rf G",
    "for x in G; do rm -rf $x; done",
    "for x ( G ) rm -rf $x",
    "print -l G | xargs rm -rf",
    "list=( G ); rm -rf $list",
    "setopt null_glob; rm -rf G F",
    "setopt no_nomatch; rm -rf G F",
    "unsetopt nomatch; rm -rf G F",
    "setopt globdots; rm -rf G",
    "setopt extended_glob; rm -rf X",
    "echo x R F",
    "setopt noclobber; echo x R F",
    "echo x > F > F",
    "echo x > src/{wip,tax}.py",
    "names=' F F '; rm -f $names",
    "names=' F F '; rm -f ${=names}",
    "setopt sh_word_split; names=' F F '; rm -f $names",
    "pattern='notes/*'; rm -f $pattern",
    "pattern='notes/*'; rm -f ${~pattern}",
    "rm -f $(echo F F )",
    "repeat 2 rm -f F",
    "{ true } always { rm -f F }",
];

fn commands() -> BoxedStrategy<String> {
    let filled = (select(COMMANDS), any::<[Index; 2]>());
    filled
        .prop_map(|(template, picks)| fill(template, &picks, choices))
        .boxed()
}

fn choices(blank: &str) -> Option<Vec<&'static str>> {
    let choices = match blank {
        "F" => FILES,
        "D" => FOLDERS,
        "G" => PATTERNS,
        "X" => EXTENDED_PATTERNS,
        "R" => REDIRECTIONS,
        _ => return None,
    };
    Some(choices.to_vec())
}

#[test]
fn predictions_match_what_zsh_destroys() {
    let Some(program) = find_shell("zsh", "TOOLRAIL_TEST_ZSH") else {
        return;
    };
    let zsh = Oracle {
        program,
        options: &["-f", "-c"],
        commands,
        call: |lab, command| lab.bash(command).env("SHELL", "/bin/zsh"),
        rejections: &["no matches found"],
    };
    zsh.compare(4);
}

#[test]
fn the_environment_tells_which_shell_runs_a_command() {
    let lab = Lab::new();
    lab.put_old("notes/old/plan.txt", "a plan\n");
    lab.put_old("my draft.md", "a draft\n");
    for (command, in_bash, in_zsh) in [
        ("rm -f **/*.txt", false, true),
        ("echo x >! src/wip.py", false, true),
        ("f='my draft.md'; rm -f $f", false, true),
        ("f='README.md src/wip.py'; rm -f $f", true, false),
        ("rm -f src/wip.py *.none", true, false),
        ("rm -f src/*.none README.md", false, false),
    ] {
        let is_refused = |shell: &str| {
            let call = lab.bash(command).env("SHELL", shell);
            call.pre().verdict != "pass"
        };
        assert_eq!(is_refused("/bin/bash"), in_bash, "{command} in bash");
        assert_eq!(is_refused("/bin/zsh"), in_zsh, "{command} in zsh");
        // A host that cannot use the user's shell picks one of the two.
        assert_eq!(is_refused("/bin/fish"), in_bash || in_zsh, "{command}");
    }
}

#[test]
fn a_shell_that_the_command_names_is_known() {
    let lab = Lab::new();
    lab.put_old("notes/old/plan.txt", "a plan\n");
    lab.put_old("sweep", "#!/usr/bin/env zsh\nrm -f **/*.txt(.N)\n");
    lab.put_old("sweep.sh", "#!/bin/sh\nrm -f **/*.txt\n");
    for command in [
        "zsh -c 'rm **/*.txt'",
        "./sweep",
        "zsh sweep.sh",
        "bash -c 'shopt -s globstar; rm **/*.txt'",
    ] {
        let call = lab.bash(command).env("SHELL", "/bin/bash");
        call.pre().denies("unsaved-work");
    }
    for command in ["bash -c 'rm -f **/*.txt'", "./sweep.sh"] {
        lab.bash(command).env("SHELL", "/bin/zsh").pre().silent();
    }
}

/// The user's own settings may tell zsh to go on, so only what the journal can bring back is let through.
#[test]
fn a_pattern_without_matches_excuses_nothing_beyond_undo() {
    let lab = Lab::new();
    let in_zsh = |command: &str| lab.bash(command).env("SHELL", "/bin/zsh");
    in_zsh("rm -rf ~ *.none").pre().denies("catastrophe");
    in_zsh("rm -rf ../other *.none")
        .pre()
        .denies("outside-project");
    in_zsh("rm -rf .git *.none").pre().denies("unsaved-work");
    in_zsh("make && rm -rf notes *.none")
        .pre()
        .denies("unsaved-work");

    let delete = || std::fs::remove_dir_all(lab.path("notes")).unwrap();
    in_zsh("rm -rf notes *.none")
        .during(delete)
        .run()
        .notes("lost-work");
}
