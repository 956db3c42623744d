//! A git command line: the options before the subcommand, and which function reads the rest.
//!
//! A subcommand that changes the work tree, the index or a branch comes to a [`GitAction`]. What
//! that action would lose depends on the repository, and is worked out later by asking git.

use std::path::Path;

use super::{
    action, aliases, branches, discard, files, hooks, queries, references, remotes, staging, stash,
    submodules,
};
use crate::model::{GitAction, Nature, Operation};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::scope::Dir;
use crate::shell::value::Value;

const GLOBAL_OPTIONS_WITH_VALUE: &[&str] = &["-C", "-c", "--git-dir", "--work-tree", "--namespace"];

pub fn git(call: &mut Invocation) {
    let global = call.leading(GLOBAL_OPTIONS_WITH_VALUE);
    call.run().global_options = call.words.len() - global.operands.len();

    let shell_before = call.interpreter.scope.mark();
    enter_directory(call, &global);
    let (subcommand, words) = (global.operand(0), global.operands_from(1));
    if queries::is_query(subcommand, words) {
        call.run().nature = Nature::Transparent;
        queries::read(call, subcommand, words);
    } else if let Some(definition) = aliases::definition(call, &global) {
        aliases::read(call, &global, &definition);
    } else {
        hooks::add_roles(call, &global, subcommand, words);
        if let Some(action) = read_change(call, &global)
            && !call.interpreter.context.remote
        {
            action::emit(call, action);
        }
    }
    call.interpreter.scope.restore(shell_before);
}

/// Moves to where git will work. Each `-C DIR` is relative to the one before it.
fn enter_directory(call: &mut Invocation, global: &Args) {
    for dir in global.values(&["-C", "--work-tree"]) {
        call.interpreter.scope.settings.dir = match call.interpreter.path(dir) {
            Some(path) => Dir::Known(call.interpreter.disk.follow(&path)),
            None => Dir::unknown(),
        };
    }
    call.run().dir = call.dir().map(Path::to_owned);
}

/// Reads a subcommand that may change something. `None` if it has no [`GitAction`], or if we cannot
/// tell which files the action is aimed at.
fn read_change(call: &mut Invocation, global: &Args) -> Option<GitAction> {
    let (subcommand, words) = (global.operand(0), global.operands_from(1));
    match subcommand {
        "add" | "stage" => staging::add(call, words),
        "am" => discard::abort(Operation::Mailbox, words),
        "branch" => branches::branch(words),
        "checkout" => branches::checkout(call, words),
        "checkout-index" => discard::checkout_index(call, words),
        "cherry-pick" | "revert" => discard::abort(Operation::Pick, words),
        "clean" => discard::clean(call, words),
        "commit" => staging::commit(call, words),
        "gc" | "prune" => references::collect_garbage(subcommand, words, global),
        "merge" => discard::abort(Operation::Merge, words),
        "push" => Some(remotes::push(call, words)),
        "read-tree" => discard::read_tree(words),
        "rebase" => discard::abort(Operation::Rebase, words).or_else(|| branches::rebase(words)),
        "reflog" => references::reflog(words),
        "reset" => discard::reset(call, words),
        "restore" => discard::restore(call, words),
        "rm" => discard::rm(call, words),
        "sparse-checkout" => discard::sparse_checkout(call, words),
        "stash" => stash::stash(call, words),
        "switch" => branches::switch(call, words),
        "update-ref" => references::update_ref(words),
        "worktree" => files::worktree(call, words),
        _ => {
            read_ordinary_effects(call, subcommand, words);
            None
        }
    }
}

/// Reads a subcommand whose effects are those of any other program: it writes or moves files, or
/// reaches a host.
fn read_ordinary_effects(call: &mut Invocation, subcommand: &str, words: &[Value]) {
    match subcommand {
        "apply" => files::apply(call, words),
        "clone" => files::clone(call, words),
        "fetch" | "pull" => remotes::fetch(call, words),
        "init" => files::init(call, words),
        "mv" => files::mv(call, words),
        "submodule" => submodules::submodule(call, words),
        _ => {}
    }
}
