//! The subcommands that change which branch is checked out, or delete branches.
//!
//! `checkout` is the awkward one. `git checkout NAME` switches to a branch if there is one of that
//! name, and otherwise throws away the changes to the file of that name.

use super::action::{
    self, FORCE_OPTIONS, PATCH_OPTIONS, discard_everything, pathspecs, required_pathspecs,
};
use crate::model::{GitAction, Spared};
use crate::shell::args::Args;
use crate::shell::programs::invocation::Invocation;
use crate::shell::value::Value;

const CHECKOUT_NEW_BRANCH_OPTIONS: &[&str] = &["-b", "-B", "--orphan"];
const SWITCH_NEW_BRANCH_OPTIONS: &[&str] = &["-c", "-C", "--create", "--force-create", "--orphan"];

/// These take one side of a merge conflict.
const CONFLICT_SIDE_OPTIONS: &[&str] = &["--ours", "--theirs"];

pub fn checkout(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, CHECKOUT_NEW_BRANCH_OPTIONS);
    if args.has(CONFLICT_SIDE_OPTIONS) {
        return take_one_side(call, &args);
    }
    if let Some(new_branch) = args.value(CHECKOUT_NEW_BRANCH_OPTIONS) {
        return change_branch(call, &args, Some(new_branch));
    }
    if let Some(first_path) = args.before_dashes
        && first_path < args.operands.len()
    {
        return checkout_paths(call, &args, first_path);
    }
    if !args.has(PATCH_OPTIONS) && may_name_files(call, &args) {
        let mut pathspecs = pathspecs(call, &args.operands)?;
        let name = pathspecs.remove(0);
        return Some(GitAction::CheckoutEither { name, pathspecs });
    }
    change_branch(call, &args, None)
}

pub fn switch(call: &mut Invocation, words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, SWITCH_NEW_BRANCH_OPTIONS);
    if args.has(CONFLICT_SIDE_OPTIONS) {
        return take_one_side(call, &args);
    }
    change_branch(call, &args, args.value(SWITCH_NEW_BRANCH_OPTIONS))
}

fn take_one_side(call: &mut Invocation, args: &Args) -> Option<GitAction> {
    Some(GitAction::Discard {
        pathspecs: required_pathspecs(call, &args.operands)?,
        source: None,
        staged_too: false,
        spares: Spared::Conflicts,
    })
}

/// `checkout [REVISION] -- PATH…`. With a revision it overwrites the index too; without one it
/// copies from the index.
fn checkout_paths(call: &mut Invocation, args: &Args, first_path: usize) -> Option<GitAction> {
    let revision = args.operands[..first_path].first();
    Some(GitAction::Discard {
        pathspecs: pathspecs(call, args.operands_from(first_path))?,
        source: revision.map(|revision| revision.text.clone()),
        staged_too: revision.is_some(),
        spares: Spared::NewlyAdded,
    })
}

/// Whether the operands of a `checkout` without `--` could be paths, and not only a branch.
fn may_name_files(call: &Invocation, args: &Args) -> bool {
    let Some(first) = args.operands.first() else {
        return false;
    };
    let disk = &call.interpreter.disk;
    if first.pattern.is_some() || first.names.is_some() || !disk.real.is_present() {
        return true;
    }
    let path = call.interpreter.path(first);
    let exists = path.is_some_and(|path| disk.kind(&path).is_some());
    // A branch's name can hold neither of these signs, but a pathspec can.
    exists || args.operands.len() > 1 || first.text.contains(['*', ':'])
}

/// Goes to `new_branch`, or else to the first operand. When forced, that discards all changes first.
fn change_branch(
    call: &mut Invocation,
    args: &Args,
    new_branch: Option<&Value>,
) -> Option<GitAction> {
    if args.has(PATCH_OPTIONS) {
        return None;
    }
    if args.has(FORCE_OPTIONS) {
        action::emit(call, discard_everything(args.operand(0)));
    }
    new_branch.or(args.operands.first()).map(switch_to)
}

fn switch_to(branch: &Value) -> GitAction {
    // `-` is the branch that was checked out before, whose name we do not know.
    let name = branch.literal().filter(|name| *name != "-");
    GitAction::Switch {
        branch: name.map(str::to_owned),
    }
}

pub fn branch(words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    // With one name, `-m` renames the current branch, so later commits land under that name.
    if let [new_name] = args.operands.as_slice()
        && args.has(&["-m", "-M"])
    {
        return Some(switch_to(new_name));
    }
    // Unless it is forced, `-d` refuses to delete a branch that is not merged.
    let deletes_unmerged =
        args.has(&["-D"]) || (args.has(&["-d", "--delete"]) && args.has(FORCE_OPTIONS));
    if !deletes_unmerged {
        return None;
    }
    let names = args.operands.iter().filter_map(Value::literal);
    Some(GitAction::DeleteBranches(
        names.map(str::to_owned).collect(),
    ))
}

/// `rebase UPSTREAM BRANCH` checks out `BRANCH` before it starts.
pub fn rebase(words: &[Value]) -> Option<GitAction> {
    let args = Args::parse(words, &[]);
    match args.operands.as_slice() {
        [_upstream, branch] if !args.has(&["--onto"]) => Some(switch_to(branch)),
        _ => None,
    }
}
