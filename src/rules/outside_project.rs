//! The `outside-project` rule: the user's files beyond the project are not deleted or blindly replaced.
//!
//! It takes the losses that `unsaved-work` leaves aside. There is no git status to go by out there,
//! so every file counts unless it is the agent's own, and each one goes into a snapshot.

use std::path::Path;

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::consent::{self, Consent};
use crate::analysis::loss::{Loss, VcsStatus};
use crate::analysis::{Context, destruction, plans, secret_files, whose_loss};
use crate::workspace::Keep;

pub static RULE: Rule = Rule {
    id: "outside-project",
    summary: "Refuses to delete files outside the project, or to replace them unread.",
    explanation: "Temporary directories, caches, the host's memory files and what the session's agents made \
        themselves are exempt. Creating, appending and editing pass, and so does replacing a file that the agent has read in full, after a snapshot. \
        As with `unsaved-work`, a repeat of the same call asks the user, and so does the first try if their prompt \
        names the path. A removal that they asked for passes with a copy.\n\n\
        The project's linked work trees are part of it, and so are the folders in `files.roots` and those that the \
        host's settings add. A folder given with `--add-dir` is not, since no payload tells of it.",
    fires: &["rm -rf ../other", "echo 'export A=1' > ~/.bashrc"],
    passes: &["echo 'export A=1' >> ~/.bashrc", "rm -rf /tmp/build-1234"],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if !destruction::may_destroy(cx) {
        return None;
    }
    if cx.lacks_disk() {
        return Some(Finding::not_judged());
    }
    let losses = cx.losses().files.iter();
    let outside: Vec<&Loss> = losses
        .filter(|loss| loss.status == VcsStatus::Outside)
        .collect();
    if outside.is_empty() {
        return None;
    }

    let snapshot = outside.iter().map(|loss| Keep::Path(loss.path.clone()));
    let snapshot = Act::Snapshot(snapshot.collect());
    let users_files = only_the_users(cx, outside);
    if users_files.is_empty() {
        return Some(Finding::silent().with(snapshot));
    }
    let names = users_files.iter().map(|loss| cx.show(&loss.path));
    Some(judge(cx, &users_files).about(names).with(snapshot))
}

/// Leaves out the host's memory files, what the agent means to replace, and what it made itself.
fn only_the_users<'a>(cx: &Context, mut losses: Vec<&'a Loss>) -> Vec<&'a Loss> {
    let memory_folders = plans::host_folders(cx).memory;
    losses.retain(|loss| {
        !plans::is_in_any(cx, &memory_folders, &loss.path)
            && !destruction::is_copied_or_known(cx, loss)
            && whose_loss::whose(cx, loss).is_protected()
    });
    losses
}

/// `losses` is not empty.
fn judge(cx: &Context, losses: &[&Loss]) -> Finding {
    let files = cx.show_all(losses.iter().map(|loss| &loss.path));
    let consent = consent::to_losing(cx, losses.iter().copied(), &[]);
    if consent == Consent::Requested && consent::can_be_undone(cx) {
        let what = format!(
            "This removes {files}, outside the project, as the user asked. A copy is kept."
        );
        let paths = losses.iter().map(|loss| loss.path.clone());
        return Finding::announce_loss(what, paths.collect());
    }
    let deletes = losses.iter().any(|loss| !loss.replaced);
    let what = if deletes {
        format!("This would delete {files}, outside the project.")
    } else {
        format!("This would replace {files}, outside the project and unread.")
    };
    let Some(denial) = consent::first_denial(cx, consent) else {
        return Finding::ask_about_loss(what, consent::can_be_undone(cx));
    };
    let safer_way = if deletes {
        "leave it in place.".into()
    } else {
        way_to_change(cx, &losses[0].path)
    };
    let next = format!(
        "{safer_way} If the user wants it gone, repeat the same call and they will be asked."
    );
    Finding::deny(what, next).with(Act::Remember(denial))
}

fn way_to_change(cx: &Context, file: &Path) -> String {
    // The agent must not be told to read what it may not, or cannot.
    if secret_files::is_secret(cx, file) {
        secret_files::how_to_change(cx, file)
    } else if cx.workspace().binary_format(file).is_some() {
        "write to another name.".into()
    } else {
        let append = cx.dialect().choose(">>", "Add-Content");
        format!("append with `{append}` or edit only a part; to replace it, read all of it first.")
    }
}
