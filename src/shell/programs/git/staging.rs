//! `git add` and `git commit`. They lose nothing, but they change what a later command in the same
//! line could lose, and a commit lands on a branch that may be protected.

use super::action::pathspecs;
use crate::model::GitAction;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// With these, `add` stages only part of a file, or none of its content.
const PARTIAL_ADD_OPTIONS: &[&str] = &[
    "-p",
    "--patch",
    "-i",
    "--interactive",
    "-N",
    "--intent-to-add",
];

pub const COMMIT_OPTIONS_WITH_VALUE: &[&str] = &[
    "-m",
    "-F",
    "-C",
    "-c",
    "--message",
    "--file",
    "--author",
    "--date",
    "--fixup",
];

pub fn add(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    let takes_all = args.has(&["-A", "--all", "-u", "--update", "--no-ignore-removal"]);
    if args.has(PARTIAL_ADD_OPTIONS) || (args.operands.is_empty() && !takes_all) {
        return None;
    }
    Some(GitAction::Add {
        pathspecs: pathspecs(call, &args.operands)?,
        untracked: !args.has(&["-u", "--update"]),
        force: args.has(&["-f", "--force"]),
    })
}

pub fn commit(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, COMMIT_OPTIONS_WITH_VALUE);
    if args.has(&["--dry-run"]) {
        return None;
    }
    Some(GitAction::Commit {
        all: args.has(&["-a", "--all"]),
        pathspecs: pathspecs(call, &args.operands)?,
    })
}
