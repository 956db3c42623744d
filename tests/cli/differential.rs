//! Holds what toolrail predicts for generated commands against what bash really destroys.
#![cfg(unix)]

use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::oracle::{FILES, FOLDERS, Oracle, fill};

const PATTERNS: &[&str] = &[
    "src/*.py",
    "*/*.md",
    "notes/*",
    "src/{wip,cart}.py",
    "*/",
    "src/?a*",
    "[dn]*",
];
const TESTS: &[&str] = &[
    "-name '*.py'",
    "-type f -name '*.md'",
    "-type f ! -name 'w*'",
    "-maxdepth 1 -type f",
    "-size -2 -type f",
    "-type f -mtime +3",
    "\\( -name 'i*' -o -name 'n*.py' \\)",
    "-mindepth 2 -type f",
];

/// `F` is a file, `D` a folder, `G` a pattern, `P` any of the three and `T` a test for `find`.
const COMMANDS: &[&str] = &[
    "rm F",
    "rm -f F F",
    "rm -r P",
    "rm -rf P P",
    "(cd D && rm -rf ./*)",
    "for x in G; do rm -rf \"$x\"; done",
    "find D T -delete",
    "find D T -exec rm {} +",
    "find D T -print0 | xargs -0 rm -f",
    "rm -f $(find D T)",
    "mv F F",
    "mv -n F F",
    "mv F D",
    "mv D D",
    "cp F F",
    "cp -n F F",
    "cp -r D/. D",
    "echo x > F",
    "echo x >> F",
    "echo x | tee F",
    "echo x | tee -a F",
    "truncate -s 0 F",
    "test -f F || echo x > F",
    "ln -sf README.md F",
    "git reset -q --hard",
    "git reset -q",
    "git checkout -- P",
    "git checkout F",
    "git checkout HEAD -- P",
    "git checkout -qf main",
    "git restore P",
    "git restore --staged P",
    "git restore -SW P",
    "git clean -f",
    "git clean -fd",
    "git clean -fdx",
    "git clean -fdX",
    "git clean -fd D",
    "git clean -nd",
    "git -C D clean -fd",
    "git rm -rf P",
    "git rm -r P",
    "git rm -r --cached P",
];
const FIRST_STEPS: &[&str] = &[
    "git stash -q",
    "git stash -qu",
    "git commit -qam x",
    "git add -A && git commit -qm x",
    "mv D moved",
];

const SECOND_STEPS: &[&str] = &[
    "rm -rf P",
    "git reset -q --hard",
    "git clean -fd",
    "git checkout -- .",
    "rm -rf moved",
];

fn commands() -> BoxedStrategy<String> {
    let pair = (select(FIRST_STEPS), select(SECOND_STEPS))
        .prop_map(|(first, second)| format!("{first} && {second}"));
    let template = prop_oneof![3 => select(COMMANDS).prop_map(str::to_owned), 1 => pair];
    // No template has more than two blanks.
    (template, any::<[Index; 2]>())
        .prop_map(|(template, picks)| fill(&template, &picks, choices))
        .boxed()
}

fn choices(blank: &str) -> Option<Vec<&'static str>> {
    Some(match blank {
        "F" => FILES.to_vec(),
        "D" => FOLDERS.to_vec(),
        "G" => PATTERNS.to_vec(),
        "T" => TESTS.to_vec(),
        "P" => [FILES, FOLDERS, PATTERNS].concat(),
        _ => return None,
    })
}

#[test]
fn predictions_match_what_is_destroyed() {
    let bash = Oracle {
        program: "bash".into(),
        options: &["-c"],
        commands,
        call: |lab, command| lab.bash(command).env("SHELL", "/bin/bash"),
        rejections: &[],
    };
    bash.compare(4);
}
