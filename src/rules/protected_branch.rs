//! The `protected-branch` rule: a branch in `git.protected` is neither force-pushed nor deleted.
//!
//! The shell layer has already reduced every spelling of a push to [`Refspec`]s. What is left to
//! work out here is which branch is meant when a push names none.

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{CauseKind, EffectKind, Git, GitAction, Refspec};
use crate::util::{paths, text};

pub static RULE: Rule = Rule {
    id: "protected-branch",
    summary: "Refuses to force-push to, or delete, a protected branch.",
    explanation: "The branches are those in `git.protected`, which may use `*`. Every spelling counts: `--force`, \
        `--force-with-lease`, `+branch`, `:branch`, `--delete`, `--mirror`, `git branch -D`. With no branch named, \
        the current one is meant, after any switch earlier on the line.",
    fires: &[
        "git push --force origin main",
        "git push origin :master",
        "git push --force-with-lease",
    ],
    passes: &[
        "git push origin main",
        "git push -f origin topic",
        "git checkout -b topic && git push -f",
    ],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

/// How many earlier effects on the line are searched for a switch of branch.
const MAX_LOOK_BACK: usize = 256;

/// One refspec of a push that overwrites or deletes a branch on the remote.
struct DestructivePush<'a> {
    /// The place of the push among the call's effects.
    index: usize,
    git: &'a Git,
    refspec: &'a Refspec,
}

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    let pushes = destructive_pushes(cx);
    // Only the repository can tell which branch a push means if it names none.
    if cx.lacks_disk() && pushes.iter().any(|push| push.refspec.branch.is_none()) {
        return Some(Finding::not_judged());
    }
    for push in pushes {
        let Some(branch) = first_protected(cx, &pushed_branches(cx, &push)) else {
            continue;
        };
        if push.refspec.delete {
            return Some(refuse_deletion(&branch));
        }
        return Some(refuse_force_push(&branch));
    }
    let branch = deleted_locally(cx)?;
    Some(refuse_deletion(&branch))
}

fn destructive_pushes<'a>(cx: &Context<'a>) -> Vec<DestructivePush<'a>> {
    let mut pushes = Vec::new();
    for (index, kind) in cx.effects().kinds().enumerate() {
        if let EffectKind::Git(git) = kind
            && let GitAction::Push { refspecs } = &git.action
        {
            for refspec in refspecs.iter().filter(|spec| spec.force || spec.delete) {
                pushes.push(DestructivePush {
                    index,
                    git,
                    refspec,
                });
            }
        }
    }
    pushes
}

/// The branch that the push names, or else every branch that may be checked out by then.
fn pushed_branches(cx: &Context, push: &DestructivePush) -> Vec<String> {
    if let Some(branch) = &push.refspec.branch {
        return vec![branch.clone()];
    }
    let effects = &cx.effects().list;
    let succeeded: Vec<usize> = cx
        .effects()
        .chain(effects[push.index].after)
        .take(MAX_LOOK_BACK)
        .collect();
    let mut branches = Vec::new();
    for effect in effects[..push.index].iter().rev().take(MAX_LOOK_BACK) {
        if let EffectKind::Git(git) = &effect.kind
            && let GitAction::Switch { branch } = &git.action
            && git.dir == push.git.dir
        {
            branches.extend(branch.clone());
            // A switch may fail. Only one that `&&` joins to the push rules out earlier branches.
            if effect.by.is_some_and(|run| succeeded.contains(&run)) {
                return branches;
            }
        }
    }
    if let Some(repository) = cx.workspace().repository(&push.git.dir) {
        branches.extend(repository.branch());
        branches.extend(repository.push_branch());
    }
    branches
}

/// The first protected branch that the call deletes from the local repository.
fn deleted_locally(cx: &Context) -> Option<String> {
    cx.effects().kinds().find_map(|kind| match kind {
        EffectKind::Git(Git {
            action: GitAction::DeleteBranches(branches),
            ..
        }) => first_protected(cx, branches),
        _ => None,
    })
}

fn first_protected(cx: &Context, branches: &[String]) -> Option<String> {
    branches
        .iter()
        .find_map(|branch| protected_name(cx, branch))
}

/// The name to show for `branch`, if it is protected. It may be a pattern, as with `--mirror`.
fn protected_name(cx: &Context, branch: &str) -> Option<String> {
    let protected = &cx.policy().git.protected;
    let entry = protected
        .iter()
        .find(|entry| paths::wildcard(entry, branch) || paths::wildcard(branch, entry))?;
    let name = if branch.contains('*') { entry } else { branch };
    Some(text::excerpt(name, 60))
}

fn refuse_deletion(branch: &str) -> Finding {
    Finding::deny(
        format!("This would delete the protected branch {branch}."),
        "leave it, and tell the user if it needs to go.",
    )
    .caused_by(CauseKind::ProtectedBranch, branch)
}

fn refuse_force_push(branch: &str) -> Finding {
    Finding::deny(
        format!("This would force-push to the protected branch {branch}."),
        "push without force after `git pull --rebase`, or push to another branch with \
         `git push origin HEAD:my-change`.",
    )
    .caused_by(CauseKind::ProtectedBranch, branch)
}
