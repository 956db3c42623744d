//! The `shared-checkout` rule: one session does not pull the checkout from under another.
//!
//! A stash or a switch loses nothing, so `unsaved-work` lets it pass. But a session that is at work in the
//! same folder then finds its edits gone, or commits them to the wrong branch.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::consent::{self, Consent};
use crate::model::{Git, GitAction};
use crate::workspace::Repository;

const EDIT_BY_ANOTHER: Step = Step::write("src/theirs.py", "a = 1\n").in_another_session();

pub static RULE: Rule = Rule {
    id: "shared-checkout",
    summary: "Refuses a stash, a switch or a reset that would take another live session's unsaved edits.",
    explanation: "A session is live until it ends or has been idle for 30 minutes. Its own subagents are part of it, \
        and other work trees are not affected. All work trees share one stash, though, so applying an entry that \
        another live session made is refused too. If the agent repeats the call, the user is asked.",
    passes: &["git stash"],
    scenes: &[
        Scene::fires(
            "a stash while another session is at work",
            &[EDIT_BY_ANOTHER, Step::run("git stash -u")],
        ),
        Scene::passes(
            "a stash that leaves the other session's files alone",
            &[EDIT_BY_ANOTHER, Step::run("git stash push -- src/wip.py")],
        ),
    ],
    needs_state: true,
    check,
    ..Rule::DEFAULTS
};

/// How many of a line's git commands are looked at.
const MAX_STEPS: usize = 16;

const USE_A_WORKTREE: &str = "use a checkout of your own: `git worktree add ../my-task`";

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    // An entry that the line makes itself is the one that it then pops.
    let mut has_stashed = false;
    for git in cx.effects().git_steps().take(MAX_STEPS) {
        let Some(repository) = cx.workspace().repository(&git.dir) else {
            continue;
        };
        let finding = match &git.action {
            GitAction::Unstash { entry, .. } if !has_stashed => {
                check_unstash(cx, &repository, entry)
            }
            _ => check_move(cx, &repository, git),
        };
        if finding.is_some() {
            return finding;
        }
        has_stashed |= makes_stash_entry(cx, &repository, git);
    }
    None
}

/// With nothing to put aside, `git stash` succeeds and makes no entry.
fn makes_stash_entry(cx: &Context, repository: &Repository, git: &Git) -> bool {
    let unstashes = |git: &Git| matches!(git.action, GitAction::Unstash { .. });
    matches!(git.action, GitAction::Stash { .. })
        && cx.effects().git_steps().any(unstashes)
        && (cx.effects().writes().next().is_some() || !repository.files_changed_by(git).is_empty())
}

fn check_unstash(cx: &Context, repository: &Repository, entry: &str) -> Option<Finding> {
    if !cx
        .ownership()
        .is_live_sessions_stash(&repository.commit(entry)?)
    {
        return None;
    }
    let what = format!(
        "Another session made {entry}, and is still at work. All work trees share one stash."
    );
    let next = "find your own entry with `git stash list`, and name it.";
    Some(refuse(cx, what, next.into()))
}

fn check_move(cx: &Context, repository: &Repository, git: &Git) -> Option<Finding> {
    let (deed, next) = match &git.action {
        GitAction::Stash { .. } => (
            "stashes",
            format!("stash your own files by name, or {USE_A_WORKTREE}."),
        ),
        GitAction::Discard {
            pathspecs,
            source: Some(_),
            ..
        } if pathspecs.is_empty() => (
            "destroys",
            format!("restore your own files by name, or {USE_A_WORKTREE}."),
        ),
        _ if is_switch(repository, git) => {
            ("changes the branch under", format!("{USE_A_WORKTREE}."))
        }
        _ => return None,
    };
    let theirs = cx.ownership().live_sessions_files(&repository.top);
    if theirs.is_empty() {
        return None;
    }
    let taken = BTreeSet::from_iter(files_taken(repository, git));
    let files = cx.show_all(taken.intersection(&theirs));
    if files.is_empty() {
        return None;
    }
    let what =
        format!("This {deed} the unsaved edits of another session that is at work here: {files}.");
    Some(refuse(cx, what, next))
}

fn is_switch(repository: &Repository, git: &Git) -> bool {
    match &git.action {
        GitAction::Switch { branch } => branch.is_none() || *branch != repository.branch(),
        GitAction::CheckoutEither { name, pathspecs } => {
            pathspecs.is_empty()
                && repository.commit(name).is_some()
                && Some(name) != repository.branch().as_ref()
        }
        _ => false,
    }
}

fn files_taken(repository: &Repository, git: &Git) -> Vec<PathBuf> {
    match git.action {
        GitAction::Stash { .. } | GitAction::Discard { .. } => repository.files_changed_by(git),
        _ => repository
            .unsaved()
            .into_iter()
            .map(|entry| entry.path)
            .collect(),
    }
}

/// The other session may have crashed, which only the user can know.
fn refuse(cx: &Context, what: String, next: String) -> Finding {
    match consent::first_denial(cx, Consent::None) {
        Some(denial) => {
            let next = format!("{next} If that session is over, repeat the call to ask the user.");
            Finding::deny(what, next).with(Act::Remember(denial))
        }
        None => Finding::ask(what, "the user decides."),
    }
}
