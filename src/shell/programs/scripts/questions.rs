//! The commands that a script runs for their exit status, to decide what it does next.

use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::ARGUMENTS;

#[rustfmt::skip]
const QUESTIONS: &[&str] = &[
    "test", "[", "read", "getopts", "let", "expr", "grep", "egrep", "fgrep", "rg", "cmp", "diff",
    "stat", "which", "type", "hash", "pgrep", "pidof", "lsof", "nc", "ping", "pg_isready", "tty",
    "gum", "whiptail", "dialog", "confirm", "is-ci",
];
/// Subcommands and options of git.
#[rustfmt::skip]
const GIT_QUESTIONS: &[&str] = &[
    "--exit-code", "--error-unmatch", "--is-ancestor", "diff-index", "diff-files", "rev-parse",
    "show-ref", "cat-file", "check-ignore", "symbolic-ref", "grep",
];

/// Whether the command may well fail, because failing is one of its answers.
pub fn is_question(call: &Invocation) -> bool {
    match call.name {
        "git" if has_word(call, &["diff"]) => has_word(call, &["--quiet", "--exit-code"]),
        "git" => has_word(call, GIT_QUESTIONS),
        "command" => call.leading(&[]).has(&["-v", "-V"]),
        "ls" => !call.args(&[]).operands.is_empty(),
        name => QUESTIONS.contains(&name),
    }
}

fn has_word(call: &Invocation, words: &[&str]) -> bool {
    let mut given = call.words.iter();
    given.any(|word| words.contains(&word.text.as_str()))
}

/// Whether the command succeeds, where its words or the script's arguments settle that.
pub fn known_answer(call: &Invocation) -> Option<bool> {
    match call.name {
        "true" => Some(true),
        "false" => Some(false),
        "exit" | "return" => Some(call.words.first()?.literal()? == "0"),
        "getopts" => {
            let arguments = call.interpreter.scope.values(ARGUMENTS)?;
            match arguments.first() {
                Some(first) if first.unknown || first.text.starts_with('-') => None,
                _ => Some(false),
            }
        }
        _ => None,
    }
}
