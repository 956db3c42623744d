//! `git stash`: putting changes aside, bringing them back, and dropping them.

use super::action::pathspecs;
use super::staging::COMMIT_OPTIONS_WITH_VALUE;
use crate::model::GitAction;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

/// With these, only some of a file's changes are put aside, and we cannot tell which.
const PARTIAL_OPTIONS: &[&str] = &["-p", "--patch", "-S", "--staged"];

pub fn stash(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, COMMIT_OPTIONS_WITH_VALUE);
    // In `git stash -- drop`, the word is a file's name.
    let subcommand = match args.before_dashes {
        Some(0) => "",
        _ => args.operand(0),
    };
    match subcommand {
        "" => push(call, &args, &args.operands),
        "push" => push(call, &args, args.operands_from(1)),
        // The operands of `save` are a message, not paths.
        "save" => push(call, &args, &[]),
        "pop" | "apply" => Some(GitAction::Unstash {
            entry: entry_name(args.operand(1)),
            keep: subcommand == "apply",
        }),
        "drop" => Some(GitAction::DropStash {
            entry: Some(entry_name(args.operand(1))),
        }),
        "clear" => Some(GitAction::DropStash { entry: None }),
        _ => None,
    }
}

fn push(call: &mut Invocation, args: &Args, paths: &[Value]) -> Option<GitAction> {
    if args.has(PARTIAL_OPTIONS) {
        return None;
    }
    let takes_everything = args.has(&["-a", "--all"]);
    Some(GitAction::Stash {
        pathspecs: pathspecs(call, paths)?,
        untracked: takes_everything || args.has(&["-u", "--include-untracked"]),
        ignored: takes_everything,
        keep_index: args.has(&["-k", "--keep-index"]),
    })
}

/// The full name of an entry. No name means the latest, and `2` is short for `stash@{2}`.
fn entry_name(written: &str) -> String {
    if written.is_empty() {
        "stash@{0}".to_owned()
    } else if written.parse::<u32>().is_ok() {
        format!("stash@{{{written}}}")
    } else {
        written.to_owned()
    }
}
