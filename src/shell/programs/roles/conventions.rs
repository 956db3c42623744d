//! How programs spell their options, so that a policy's command pattern fits every spelling.

use crate::model::{Conventions, Run};
use crate::shell::pattern::{ANY_PROGRAM, Pattern, Syntax};

/// The conventions of the commands that fit a pattern.
struct Row {
    pattern: Pattern<'static>,
    conventions: Conventions,
}

impl Row {
    const fn synonyms(
        pattern: Pattern<'static>,
        synonyms: &'static [&'static [&'static str]],
    ) -> Row {
        Row {
            pattern,
            conventions: Conventions {
                synonyms,
                ..Conventions::USUAL
            },
        }
    }
}

const GIT: Pattern = Pattern::of(&["git"]);
const FORCE: &[&str] = &["--force", "-f"];
const GLOBAL: &[&str] = &["--global", "-g"];

/// The first row that fits a run decides.
#[rustfmt::skip]
const ROWS: &[Row] = &[
    Row {
        pattern: GIT.operands(&[&["commit"]]).example("git commit -nm wip"),
        conventions: Conventions {
            synonyms: &[FORCE, &["--no-verify", "-n"], &["--all", "-a"]],
            message_options: &["-m", "-am", "--message"],
            ..Conventions::USUAL
        },
    },
    Row::synonyms(GIT.operands(&[&["add"]]).example("git add -A"), &[FORCE, &["--all", "-A"]]),
    Row::synonyms(
        GIT.operands(&[&["push", "branch", "tag"]]).example("git tag -d v1"),
        &[FORCE, &["--delete", "-d"]],
    ),
    Row::synonyms(Pattern::of(&["git", "mv"]).example("git clean -f"), &[FORCE]),
    Row::synonyms(
        Pattern::of(&["rm", "cp"]).example("rm -Rf a"),
        &[FORCE, &["--recursive", "-r", "-R"]],
    ),
    Row::synonyms(Pattern::of(&["npm", "pnpm"]).example("npm i -g zx"), &[FORCE, GLOBAL]),
    Row::synonyms(Pattern::of(&["bun"]).example("bun add -g zx"), &[GLOBAL]),
    Row::synonyms(Pattern::of(&["curl"]).example("curl -X PUT example.com"), &[&["--request", "-X"]]),
    Row::synonyms(
        Pattern::of(&["kubectl", "helm"]).example("helm list -n shop"),
        &[&["--namespace", "-n"]],
    ),
    Row {
        pattern: Pattern::of(&[
            "find", "go", "java", "javac", "terraform", "tofu", "gcc", "clang", "openssl", "ffmpeg",
            "sqlite3",
        ]).example("find . -delete"),
        conventions: Conventions { has_clusters: false, ..Conventions::USUAL },
    },
    Row {
        pattern: Pattern::of(ANY_PROGRAM).when(is_python_or_pip).example("pip3.12 install flask"),
        conventions: Conventions { has_versioned_names: true, ..Conventions::USUAL },
    },
];

fn is_python_or_pip(run: &Run) -> bool {
    matches!(run.unversioned_program(), "python" | "pip")
}

/// The conventions of the program, and subcommand, that `run` starts.
pub fn of(run: &Run) -> &'static Conventions {
    ROWS.iter()
        .find(|row| row.pattern.matches(run, &Syntax::PLAIN))
        .map_or(&Conventions::USUAL, |row| &row.conventions)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    #[test]
    fn each_example_gets_the_conventions_of_its_row() {
        for row in ROWS {
            let effects = read(row.pattern.example);
            let run = effects.runs().next().unwrap();
            assert_eq!(*run.conventions, row.conventions, "{}", row.pattern.example);
        }
    }
}
