//! The `file-scope` rule: reads and writes stay within the lists in `[files]`.
//!
//! [`AccessedPaths`] tells which files a call reaches, whatever tool it uses. Writes are checked
//! first and then reads, and for each the deny-list comes before the allow-list.

use std::path::Path;

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::accessed_paths::AccessedPaths;
use crate::analysis::{Context, aftermath, plans, unnamed_access};
use crate::model::{CauseKind, WriteKind};
use crate::policy::PathGlobs;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "file-scope",
    summary: "Keeps reads and writes within the policy's `[files]` lists.",
    explanation: "The lists bind file tools, patches and the shell alike, after `..` and symbolic links are \
        resolved. Deleting, moving and discarding with git are writes. A search reads the files in which it would \
        find something. Temporary directories and `/dev/null` need no entry. Under an allow-list, a path that cannot \
        be determined is denied, unless only part of its last name is unknown (`/tmp/out.$$`). \
        `write = []` also denies formatters, git commands that change the repository, and \
        writes on another machine. What a script writes cannot be foreseen, so it gets a note afterwards, \
        with the way back. Ignored files and build output get none.",
    policy: "[files]\nwrite = ['src/']\ndeny_read = ['docs/']",
    fires: &[
        "echo x > NOTES.md",
        "cd src && touch ../new.py",
        "cat docs/guide.md",
    ],
    passes: &[
        "echo x > src/new.py",
        "pytest > /dev/null 2> /tmp/errors.log",
        "ls docs",
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    check_call(cx).or_else(|| check_aftermath(cx))
}

fn check_call(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    let finding = check_writes(cx).or_else(|| check_reads(cx));
    if finding.is_none() && cx.lacks_disk() && needs_disk(cx) {
        return Some(Finding::not_judged());
    }
    finding
}

/// A script has written what the lists do not allow.
fn check_aftermath(cx: &Context) -> Option<Finding> {
    let files = &cx.policy().files;
    let overstep = aftermath::overstep(cx, |change| {
        let place = cx.place(&change.path);
        let is_unlisted = files
            .write
            .as_ref()
            .is_some_and(|allowed| !allowed.matches(&place));
        files.deny_write.matches(&place)
            || (is_unlisted && !plans::is_plan_in_progress(cx, &change.path))
    })?;
    Some(Finding::note(
        format!(
            "A command has changed {}, which the policy does not allow.",
            cx.show_all(&overstep.files)
        ),
        format!(
            "{}, or tell the user if the change is needed.",
            overstep.way_back()
        ),
    ))
}

fn limits_writing(cx: &Context) -> bool {
    let files = &cx.policy().files;
    files.write.is_some() || !files.deny_write.is_empty()
}

fn limits_reading(cx: &Context) -> bool {
    let files = &cx.policy().files;
    files.read.is_some() || !files.deny_read.is_empty()
}

/// Whether the call reaches files that a list may cover, and that only the disk could name.
fn needs_disk(cx: &Context) -> bool {
    (limits_reading(cx) && unnamed_access::reads(cx))
        || (limits_writing(cx) && unnamed_access::writes(cx))
}

fn check_writes(cx: &Context) -> Option<Finding> {
    if !limits_writing(cx) {
        return None;
    }
    let files = &cx.policy().files;
    let written = AccessedPaths::by_writing(cx.effects(), cx.workspace());
    if let Some(path) = written.first_covered_by(&files.deny_write) {
        return Some(refuse_protected_file(cx, &path));
    }

    let allowed = files.write.as_ref()?;
    // A host must be able to keep its plan, whatever else may be written.
    if let Some(path) = written.first_outside(allowed, |path| plans::is_plan_in_progress(cx, path))
    {
        let file = cx.show(&path);
        let what = format!("This would change {file}, which the policy does not allow.");
        let refusal =
            Finding::deny(what, where_to_write(allowed)).caused_by(CauseKind::UnlistedWrite, &file);
        return Some(refusal.about([file]));
    }
    if let Some(path) = written.undetermined() {
        return Some(refuse_undetermined(path, &where_to_write(allowed)));
    }
    // A change to files that the call does not name is sure to be forbidden only if all are.
    if !allowed.is_empty() {
        return None;
    }
    let change = unnamed_access::describe_change(cx)?;
    Some(Finding::deny(
        format!("{change} The policy allows no writes."),
        where_to_write(allowed),
    ))
}

fn check_reads(cx: &Context) -> Option<Finding> {
    if !limits_reading(cx) {
        return None;
    }
    let files = &cx.policy().files;
    let read = AccessedPaths::by_reading(cx.effects(), cx.workspace());
    if let Some(path) = read.first_covered_by(&files.deny_read) {
        return Some(refuse_closed_file(cx, &read, &path));
    }
    if let Some(path) = closed_file_to_edit(cx) {
        let file = cx.show(path);
        let what = format!("{file} may not be read, so it cannot be edited either.");
        return Some(Finding::deny(what, "ask the user to make the change.").about([file]));
    }

    let allowed = files.read.as_ref()?;
    if let Some(path) = read.first_outside(allowed, |path| is_always_readable(cx, path)) {
        let file = cx.show(&path);
        let what = format!("This would read {file}, which the policy does not allow.");
        let refusal =
            Finding::deny(what, what_to_read(allowed)).caused_by(CauseKind::UnlistedRead, &file);
        return Some(refusal.about([file]));
    }
    let path = read.undetermined()?;
    Some(refuse_undetermined(path, &what_to_read(allowed)))
}

/// A file in `deny_read` that a file tool would edit. If we let that through, `unread-edit` would
/// ask for the very read that this rule refuses.
fn closed_file_to_edit<'a>(cx: &Context<'a>) -> Option<&'a Path> {
    if cx.through_shell() {
        return None;
    }
    cx.effects()
        .writes()
        .filter(|write| matches!(write.kind, WriteKind::Change { .. }))
        .flat_map(|write| write.target.paths())
        .map(|path| path.as_path())
        .find(|path| cx.policy().files.deny_read.matches(&cx.place(path)))
}

/// The agent may read its own plan, and a document that was converted from a file it may read.
fn is_always_readable(cx: &Context, path: &Path) -> bool {
    plans::is_plan_in_progress(cx, path) || cx.workspace().is_document(path)
}

fn where_to_write(allowed: &PathGlobs) -> String {
    if allowed.is_empty() {
        return "describe the change in your answer instead; only a temporary directory may be \
                written."
            .into();
    }
    let globs = text::list(&allowed.written(), 150);
    format!("write only to {globs} (or a temporary directory), or ask the user to do it.")
}

fn what_to_read(allowed: &PathGlobs) -> String {
    let globs = allowed.written();
    if globs.is_empty() {
        return "ask the user for what you need, since no file may be read.".into();
    }
    if globs == ["**"] {
        return "read only files in the project, or ask the user for what you need.".into();
    }
    let globs = text::list(&globs, 150);
    format!("read only {globs}, or ask the user for what you need.")
}

fn refuse_undetermined(path: &str, next: &str) -> Finding {
    let path = text::excerpt(path, 60);
    Finding::deny(
        format!("The path `{path}` cannot be determined, so it cannot be checked."),
        format!("spell the path out; {next}"),
    )
}

fn refuse_protected_file(cx: &Context, path: &Path) -> Finding {
    let file = cx.show(path);
    let what = format!("This would change {file}, which the policy protects");
    let next = "leave it as it is and work on other files, or ask the user to do it.";
    let entry = covering_entry(cx, &cx.policy().files.deny_write, path);
    refuse_by_entry(&what, next, entry, CauseKind::DeniedWrite).about([file])
}

fn refuse_closed_file(cx: &Context, read: &AccessedPaths, path: &Path) -> Finding {
    let file = cx.show(path);
    let what = format!("This would read {file}, which the policy keeps closed");
    let next = if read.names(path) {
        "work from other files, or ask the user for what you need from it."
    } else {
        "name a narrower folder that does not hold it."
    };
    let entry = covering_entry(cx, &cx.policy().files.deny_read, path);
    refuse_by_entry(&what, next, entry, CauseKind::DeniedRead).about([file])
}

/// Ends the sentence `what` with the entry of the deny-list, if there is one to name.
fn refuse_by_entry(what: &str, next: &str, entry: Option<String>, cause: CauseKind) -> Finding {
    let Some(entry) = entry else {
        return Finding::deny(format!("{what}."), next);
    };
    let what = format!("{what} ({}).", text::excerpt(&entry, 60));
    Finding::deny(what, next).caused_by(cause, entry)
}

/// The entry of `globs` that covers `path`, where it says more than the path does.
fn covering_entry(cx: &Context, globs: &PathGlobs, path: &Path) -> Option<String> {
    let glob = globs.iter().find(|glob| glob.matches(&cx.place(path)))?;
    let entry = glob.to_string();
    if entry == cx.show(path) {
        return None;
    }
    Some(entry)
}
