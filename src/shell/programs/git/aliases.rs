//! Subcommands that are not git's own, and may be aliases.
//!
//! An alias stands for other arguments, or after a `!` for a shell command. Either is read as if it
//! had been typed. Looking one up starts git, so that is not done for the names that git has itself:
//! it ignores an alias that would hide one of those.

use crate::model::EffectKind;
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::{ARGUMENTS, Dir};
use crate::shell::value::Value;

#[rustfmt::skip]
const OWN_SUBCOMMANDS: &[&str] = &[
    "add", "am", "annotate", "apply", "archive", "bisect", "blame", "branch", "bugreport", "bundle",
    "cat-file", "check-attr", "check-ignore", "check-mailmap", "check-ref-format", "checkout",
    "checkout-index", "cherry", "cherry-pick", "clean", "clone", "column", "commit", "commit-graph",
    "commit-tree", "config", "count-objects", "credential", "daemon", "describe", "diagnose", "diff",
    "diff-files", "diff-index", "diff-tree", "difftool", "fast-export", "fast-import", "fetch",
    "fetch-pack", "filter-branch", "fmt-merge-msg", "for-each-ref", "for-each-repo", "format-patch",
    "fsck", "gc", "grep", "hash-object", "help", "hook", "index-pack", "init", "interpret-trailers",
    "log", "ls-files", "ls-remote", "ls-tree", "mailinfo", "mailsplit", "maintenance", "merge",
    "merge-base", "merge-file", "merge-index", "merge-tree", "mergetool", "mktag", "mktree",
    "multi-pack-index", "mv", "name-rev", "notes", "pack-objects", "pack-refs", "patch-id", "prune",
    "prune-packed", "pull", "push", "range-diff", "read-tree", "rebase", "reflog", "refs", "remote",
    "repack", "replace", "request-pull", "rerere", "reset", "restore", "rev-list", "rev-parse",
    "revert", "rm", "send-pack", "shortlog", "show", "show-branch", "show-index", "show-ref",
    "sparse-checkout", "stage", "stash", "status", "stripspace", "submodule", "switch",
    "symbolic-ref", "tag", "unpack-file", "unpack-objects", "update-index", "update-ref",
    "update-server-info", "var", "verify-commit", "verify-pack", "verify-tag", "version",
    "whatchanged", "worktree", "write-tree",
];

/// What the subcommand stands for, if it is an alias. `global` are git's own options.
pub fn definition(call: &Invocation, global: &Args) -> Option<String> {
    let name = global.operands.first()?.literal()?;
    let is_valid = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !is_valid || OWN_SUBCOMMANDS.contains(&name) {
        return None;
    }
    let key = format!("alias.{name}");
    let settings = global.values(&["-c"]);
    let given = settings
        .filter_map(|setting| setting.text.split_once('='))
        .filter(|(given_key, _)| given_key.eq_ignore_ascii_case(&key));
    match given.last() {
        Some((_, value)) => Some(value.to_owned()),
        None => call.interpreter.disk.real.git_setting(call.dir()?, &key),
    }
}

pub fn read(call: &mut Invocation, global: &Args, definition: &str) {
    match definition.strip_prefix('!') {
        Some(script) => read_script(call, script, global.operands_from(1)),
        None => read_arguments(call, global, definition),
    }
}

/// Git runs the script at the top of the work tree, with the alias's arguments after it.
fn read_script(call: &mut Invocation, script: &str, arguments: &[Value]) {
    let disk = call.interpreter.disk.real;
    if let Some(top) = call.dir().and_then(|dir| disk.work_tree(dir)) {
        call.interpreter.scope.settings.dir = Dir::Known(top);
    }
    call.interpreter.scope.set(ARGUMENTS, arguments.to_vec());
    let passed_on = if arguments.is_empty() { "" } else { " \"$@\"" };
    let script = format!("{script}{passed_on}");
    call.starts(|interpreter, stdin| interpreter.script(&script, stdin));
}

fn read_arguments(call: &mut Invocation, global: &Args, definition: &str) {
    let Some(expansion) = shlex::split(definition) else {
        return;
    };
    // Git refuses an alias that names itself.
    if expansion
        .first()
        .is_none_or(|first| first == global.operand(0))
    {
        return;
    }
    let mut words = vec![Value::known("git")];
    for setting in global.values(&["-c"]) {
        words.extend([Value::known("-c"), setting.clone()]);
    }
    words.extend(expansion.into_iter().map(Value::known));
    words.extend_from_slice(global.operands_from(1));

    let as_typed = call.run().clone();
    let expanded_at = call.interpreter.effects.list.len();
    call.wraps(&words);
    // A policy may know the command by either name.
    if let Some(effect) = call.interpreter.effects.list.get_mut(expanded_at)
        && let EffectKind::Run(run) = &mut effect.kind
    {
        run.alias = Some(Box::new(as_typed));
    }
}
