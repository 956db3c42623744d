//! The `unsaved-work` rule: the user's unsaved work is not destroyed, and the rest is copied first.
//!
//! [`Stakes`] tells what a call would lose, and how much of that is the user's. This file turns that
//! into an answer: a silent snapshot, a denial with a safer way, or a question for the user once the
//! agent insists.

use std::path::{Path, PathBuf};

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::consent::{self, Consent};
use crate::analysis::loss::{Kept, Loss, VcsStatus};
use crate::analysis::stakes::Stakes;
use crate::analysis::{Context, destruction, guard_files, secret_files, whose_loss};
use crate::changes::paths_to_copy;
use crate::model::EffectKind;
use crate::util::text;
use crate::workspace::Keep;

pub static RULE: Rule = Rule {
    id: "unsaved-work",
    summary: "Refuses to destroy the user's unsaved work, and takes a snapshot before the rest.",
    explanation: "Each deleting, replacing or discarding effect is resolved to real files, and git is asked about \
        them. Committed content, build output, caches and temporary directories pass. What the session's agents made, \
        other ignored files and the files of a project without git pass after a snapshot, which `toolrail undo` \
        restores; if the user's ignored files are too large for one, it asks. The user's modified, staged, untracked \
        or stashed work, ignored secrets and databases, and history are denied, even after the agent has edited, moved \
        or stashed them, or committed them and would now reset the commit away. \
        If the agent repeats the same call, a snapshot is taken and the user is asked. Replacing a \
        file that the agent has read in full passes after a snapshot.\n\n\
        [What the user asked for](hooks.md#what-the-user-asked-for) counts. If their prompt names all that would be \
        lost, they are asked at once. If it also asks for the removal, and a snapshot can hold all of it, the call \
        passes with a note that names the copy.\n\n\
        Git's less obvious ways to discard count too: `--abort`, `--skip` or `checkout --theirs` over a conflict that \
        was resolved by hand (an untouched one is no work), `submodule update --force`, `deinit` and `foreach`, \
        `git diff | git apply -R`, and a `sparse-checkout` that takes ignored files with their folder. An alias is \
        read as what it stands for. A change to a file marked assume-unchanged or skip-worktree is work like any \
        other. Where a stash cannot hold the work, the refusal advises a copy.\n\n\
        Whose a file is comes from the [change journal](journal.md#whose-work-a-file-is). Another session's work is \
        protected as the user's is. Three kinds of file go with a copy and a note: one that was clean and changed while \
        this session's script ran; and, if the command names exactly that file, one that an ended session left, or a \
        backup such as `a.py.bak` beside `a.py`. What \
        an unknown program deletes, or a script only perhaps, is for `lost-work`. Other commits that a reset or \
        `branch -f` leaves behind are left to git's reflog.",
    fires: &[
        "git reset --hard",
        "rm -rf src",
        "find . -name '*.md' -delete",
        "cp README.md notes/ideas.md",
    ],
    passes: &[
        "rm -rf node_modules",
        "git restore README.md",
        "git stash && git reset --hard",
        "mv notes archive",
    ],
    scenes: &[Scene::fires(
        "a removal that the user asked for, which gets only a note",
        &[Step::prompt("Delete notes/."), Step::run("rm -r notes")],
    )],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

/// How many files are looked at to tell whether a stash could hold them.
const MAX_FILES_TO_CHECK: usize = 50;
/// The advice names the files to stash if there are no more than these, in no more than these bytes.
const MAX_NAMED_FILES: usize = 19;
const MAX_NAMED_BYTES: usize = 70;
/// These would be read as a pattern by git, or would end the message's code span.
const UNSAFE_IN_ADVICE: &[char] = &['`', '*', '?', '[', ':'];

fn check(cx: &Context) -> Option<Finding> {
    if !destruction::may_destroy(cx) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    let stakes = Stakes::assess(cx);
    let snapshot = plan_snapshot(cx, &stakes)?;
    let finding = if stakes.include_users_work() {
        judge_users_work(cx, &stakes, &snapshot)
    } else {
        ask_if_too_large(cx, &stakes, &snapshot).unwrap_or_else(|| note_doubtful_files(cx, &stakes))
    };
    Some(finding.with(Act::Snapshot(snapshot)))
}

/// What to keep before the call runs, or `None` if it loses nothing. If all of it is too much, what
/// matters least is left out: first build output, and then whatever is not the user's.
fn plan_snapshot(cx: &Context, stakes: &Stakes) -> Option<Vec<Keep>> {
    let mut snapshot = with_lost_commits(cx, &stakes.files);
    if !fits(&snapshot) {
        let files = stakes.files.iter();
        let without_output = files.filter(|loss| loss.status != VcsStatus::Generated);
        snapshot = with_lost_commits(cx, without_output);
        if !stakes.users_files.is_empty() && !fits(&snapshot) {
            snapshot = with_lost_commits(cx, &stakes.users_files);
        }
    }
    if snapshot.is_empty() {
        return None;
    }
    Some(snapshot)
}

/// A snapshot of `files`, and of every stash entry and branch that the call drops.
fn with_lost_commits<'a>(cx: &Context, files: impl IntoIterator<Item = &'a Loss>) -> Vec<Keep> {
    let files = files.into_iter().map(|loss| Keep::Path(loss.path.clone()));
    let commits = cx.losses().commits.iter().map(|kept| Keep::Commit {
        repository: kept.repository.clone(),
        name: kept.name.clone(),
        commit: kept.commits.tip.clone(),
    });
    files.chain(commits).collect()
}

fn fits(snapshot: &[Keep]) -> bool {
    paths_to_copy(snapshot).is_ok()
}

/// The user's ignored files pass only because a snapshot holds them. If none can, the user decides.
fn ask_if_too_large(cx: &Context, stakes: &Stakes, snapshot: &[Keep]) -> Option<Finding> {
    let Err(limit) = paths_to_copy(snapshot) else {
        return None;
    };
    let users_paths: Vec<&Path> = stakes
        .files
        .iter()
        .filter(|loss| loss.status != VcsStatus::Generated)
        .filter(|loss| whose_loss::whose(cx, loss).is_protected())
        .map(|loss| loss.path.as_path())
        .collect();
    if users_paths.is_empty() {
        return None;
    }
    let files = cx.show_all(users_paths);
    Some(Finding::ask(
        format!("This would destroy {files}, which git does not hold, and {limit}."),
        "let the user decide, or delete only what you know can be made again.",
    ))
}

/// Lets the call through, and names the copy if some of what goes may be the user's after all.
fn note_doubtful_files(cx: &Context, stakes: &Stakes) -> Finding {
    if stakes.doubtful_files.is_empty() {
        return Finding::silent();
    }
    let what = format!(
        "This discards unsaved changes to {} that are not known to be your own, so a copy is kept.",
        cx.show_all(&stakes.doubtful_files)
    );
    Finding::announce_loss(what, stakes.doubtful_files.clone())
}

/// Answers a call that would lose the user's work, as far as their prompt covers that.
fn judge_users_work(cx: &Context, stakes: &Stakes, snapshot: &[Keep]) -> Finding {
    let consent = consent::to_losing(cx, &stakes.users_files, &stakes.users_commits);
    // The user may not know what another session is in the middle of.
    let can_pass = !stakes.includes_other_sessions_work && consent::can_be_undone(cx);
    if consent != Consent::Requested || !can_pass {
        return refusal(cx, stakes, snapshot, consent);
    }
    let users_paths = stakes.users_files.iter().map(|loss| loss.path.clone());
    let files: Vec<PathBuf> = users_paths.chain(stakes.doubtful_files.clone()).collect();
    let what = format!(
        "This discards unsaved work, as the user asked: {}. A copy is kept.",
        text::list(&names_of_users_work(cx, stakes), 90)
    );
    Finding::announce_loss(what, files)
}

/// Denies the call the first time, and asks the user if the agent makes it again or they named the files.
fn refusal(cx: &Context, stakes: &Stakes, snapshot: &[Keep], consent: Consent) -> Finding {
    let names = names_of_users_work(cx, stakes);
    let whose = if stakes.is_other_sessions_work && stakes.users_commits.is_empty() {
        "another session's"
    } else {
        "the user's"
    };
    let what = format!(
        "This would destroy {whose} unsaved work: {}.",
        text::list(&names, 90)
    );

    let Some(denial) = consent::first_denial(cx, consent) else {
        return Finding::ask_about_loss(what, fits(snapshot)).about(names);
    };
    let next = format!(
        "{} If the user wants it gone, repeat the same call and they will be asked.",
        safer_way(cx, stakes)
    );
    Finding::deny(what, next)
        .about(names)
        .with(Act::Remember(denial))
}

fn names_of_users_work(cx: &Context, stakes: &Stakes) -> Vec<String> {
    let files = stakes.users_files.iter().map(|loss| cx.show(&loss.path));
    let commits = stakes.users_commits.iter().copied().map(describe_commits);
    files.chain(commits).collect()
}

fn describe_commits(kept: &Kept) -> String {
    if kept.is_stash() {
        return kept.name.clone();
    }
    format!("branch {}", kept.name)
}

/// A next step that loses none of the user's work.
fn safer_way(cx: &Context, stakes: &Stakes) -> String {
    let files = stakes.users_files.as_slice();
    if !stakes.users_commits.is_empty() {
        return "leave it, since nothing else holds those commits.".into();
    }
    if files.iter().any(|loss| is_lost_by_reset(cx, loss)) {
        return "reset without `--hard`, or keep your commit of it first with `git branch kept`."
            .into();
    }
    if let [only] = files
        && only.replaced
        && secret_files::is_secret(cx, &only.path)
    {
        return secret_files::how_to_change(cx, &only.path);
    }
    if files
        .iter()
        .take(MAX_FILES_TO_CHECK)
        .any(|loss| is_beyond_stash(cx, loss))
    {
        return match copy_by_name(cx, files) {
            Some(copy) => {
                // Windows PowerShell has no `&&`.
                let and_then = cx.dialect().choose(" &&", "; if (-not $?) { exit 1 };");
                format!("leave it, or keep a copy by starting the command with `{copy}{and_then}`.")
            }
            None => "leave it, or copy those files elsewhere first, in the same command.".into(),
        };
    }
    if !can_stash(cx, files) {
        return "narrow the command so that it leaves that alone.".into();
    }
    let stash = stash_by_name(cx, files).unwrap_or_else(|| guard_files::safe_stash(cx));
    format!("narrow the command, or keep the work first with `{stash}`.")
}

fn is_lost_by_reset(cx: &Context, loss: &Loss) -> bool {
    let rewound = &cx.losses().rewound;
    loss.status == VcsStatus::History && rewound.iter().any(|change| change.path == loss.path)
}

/// Whether the file is in a state that a stash cannot hold: in the middle of a merge, hidden from
/// git's status, or in a submodule that git is about to overwrite.
fn is_beyond_stash(cx: &Context, loss: &Loss) -> bool {
    if !matches!(loss.status, VcsStatus::Modified | VcsStatus::Untracked) {
        return false;
    }
    let Some(repository) = cx.workspace().repository(&loss.path) else {
        return false;
    };
    let is_nested = !cx.cwd().starts_with(&repository.top);
    let is_by_git = cx
        .effects()
        .kinds()
        .any(|kind| matches!(kind, EffectKind::Git(_)));
    let hidden = repository.hidden_changes::<&str>(&repository.top, &[]);
    (is_nested && is_by_git)
        || hidden.iter().any(|change| change.path == loss.path)
        || repository.is_mid_operation()
}

/// A command that packs `files` into a new archive, out of reach of whatever follows it.
fn copy_by_name(cx: &Context, files: &[Loss]) -> Option<String> {
    let workspace = cx.workspace();
    let folder = workspace.folder_for_temporary_files();
    let archive = (1..)
        .map(|number| folder.join(format!("kept-{number}.tar")))
        .find(|path| workspace.kind(path).is_none())?;
    let archive = cx.dialect().quote(archive.to_str()?);
    Some(format!("tar -cf {archive} {}", plain_names(cx, files)?))
}

/// Whether a stash that is made where the call runs would hold all of `files`.
fn can_stash(cx: &Context, files: &[Loss]) -> bool {
    let workspace = cx.workspace();
    let Some(here) = workspace.repository(cx.cwd()) else {
        return false;
    };
    files.iter().take(MAX_FILES_TO_CHECK).all(|loss| {
        matches!(loss.status, VcsStatus::Modified | VcsStatus::Untracked)
            && workspace.kind(&loss.path).is_some()
            && workspace.repository(&loss.path).is_some_and(|repository| {
                // git cannot stash before the first commit.
                repository.head_commit().is_some() && repository.top == here.top
            })
    })
}

/// A command that stashes just `files`.
fn stash_by_name(cx: &Context, files: &[Loss]) -> Option<String> {
    Some(format!("git stash push -u -- {}", plain_names(cx, files)?))
}

/// `files` as the words of a command, if they are short and plain enough for a message.
fn plain_names(cx: &Context, files: &[Loss]) -> Option<String> {
    if files.len() > MAX_NAMED_FILES {
        return None;
    }
    let words: Vec<String> = files.iter().map(|loss| cx.word(&loss.path)).collect();
    let paths = words.join(" ");
    if paths.len() > MAX_NAMED_BYTES
        || paths.contains(char::is_control)
        || paths.contains(UNSAFE_IN_ADVICE)
    {
        return None;
    }
    Some(paths)
}
