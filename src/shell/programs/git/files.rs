//! The subcommands that make folders, or move and patch files, much as other programs do.

use std::path::PathBuf;

use super::action::FORCE_OPTIONS;
use super::remotes::{self, CLONE_OPTIONS_WITH_VALUE};
use super::reversal::read_reversal;
use crate::model::{FileKind, GitAction, WriteKind};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::programs::{copying, diffs};
use crate::shell::value::Value;

/// `clone SOURCE [DIR]`
pub fn clone(call: &mut Invocation, words: &[Value]) {
    let args = Args::parse(words, CLONE_OPTIONS_WITH_VALUE);
    remotes::reach(call, args.operands.first());
    match args.operands.get(1) {
        Some(dir) => make_directory(call, dir),
        None => make_directory(call, &Value::known(repository_name(args.operand(0)))),
    }
}

/// `tool` for `git@example.com:team/tool.git`.
fn repository_name(address: &str) -> &str {
    let path = address.trim_end_matches('/').trim_end_matches(".git");
    path.rsplit(['/', ':']).next().unwrap_or(path)
}

/// `init [DIR]`
pub fn init(call: &mut Invocation, words: &[Value]) {
    if let Some(dir) = Args::parse(words, &[]).operands.first() {
        make_directory(call, dir);
    }
}

/// `worktree add DIR` and `worktree remove DIR`. Unless it is forced, git refuses to remove a work
/// tree that has changes.
pub fn worktree(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, CLONE_OPTIONS_WITH_VALUE);
    let dir = args.operands.get(1)?;
    match args.operand(0) {
        "add" => {
            make_directory(call, dir);
            None
        }
        "remove" if args.has(FORCE_OPTIONS) => {
            Some(GitAction::RemoveWorktree(work_tree_named(call, dir)?))
        }
        _ => None,
    }
}

/// Git takes the last parts of a work tree's path for the whole, if no other ends in the same way.
fn work_tree_named(call: &Invocation, name: &Value) -> Option<PathBuf> {
    let path = call.interpreter.path(name)?;
    let disk = call.interpreter.disk.real;
    let mut linked = call
        .dir()
        .map_or_else(Vec::new, |dir| disk.linked_work_trees(dir));
    linked.retain(|top| top.ends_with(&name.text));
    match linked.as_slice() {
        [only] => Some(only.clone()),
        _ => Some(path),
    }
}

/// Git makes the folder, unless a file is in the way.
fn make_directory(call: &mut Invocation, dir: &Value) {
    if call.kind_of(dir) != Some(FileKind::File) {
        call.interpreter.write(dir, &WriteKind::MakeDirectory);
    }
}

/// Unless it is forced, `git mv` refuses to overwrite, as `mv -n` does.
pub fn mv(call: &mut Invocation, words: &[Value]) {
    let mut args = Args::parse(words, &[]);
    if !args.has(&["-f", "--force"]) {
        args.operands.insert(0, Value::known("-n"));
        args = Args::parse(&args.operands, &[]);
    }
    copying::move_all(call.interpreter, &args);
}

pub fn apply(call: &mut Invocation, words: &[Value]) {
    /// The names in git's patches start with `a/` or `b/`.
    const LEADING_FOLDERS: usize = 1;

    let args = Args::parse(words, &["-p", "-C"]);
    read_reversal(call, &args);
    diffs::apply_diff(call, &args, LEADING_FOLDERS);
}
