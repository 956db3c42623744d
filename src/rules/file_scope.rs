use std::path::Path;

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::accessed_paths::{
    AccessedPaths, reads_unnamed, unnamed_change, writes_unnamed,
};
use crate::analysis::{Context, plans};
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
        writes on another machine. What a script or a build writes is not seen.",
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

const ASK: &str = "or ask the user to do it.";

fn check(cx: &Context) -> Option<Finding> {
    let finding = find_fault(cx);
    if finding.is_none() && cx.lacks_disk() && only_disk_could_clear(cx) {
        return Some(Finding::not_judged());
    }
    finding
}

/// Whether the call may hold a fault that only the disk would show.
fn only_disk_could_clear(cx: &Context) -> bool {
    let files = &cx.policy().files;
    (files.read.is_some() || !files.deny_read.is_empty()) && reads_unnamed(cx)
        || (files.write.is_some() || !files.deny_write.is_empty()) && writes_unnamed(cx)
}

fn find_fault(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    check_writes(cx).or_else(|| check_reads(cx))
}

fn check_writes(cx: &Context) -> Option<Finding> {
    let (allowed, denied) = (
        cx.policy().files.write.as_ref(),
        &cx.policy().files.deny_write,
    );
    if allowed.is_none() && denied.is_empty() {
        return None;
    }
    let touched = AccessedPaths::by_writing(cx.effects(), cx.workspace());
    if let Some(path) = touched.among(denied) {
        let glob = covering_entry(cx, denied, &path);
        let what = format!(
            "This would change {}, which the policy protects{}.",
            cx.show(&path),
            in_parentheses(glob.as_deref())
        );
        let next = format!("leave it as it is and work on other files, {ASK}");
        let finding = Finding::deny(what, next).about([cx.show(&path)]);
        return Some(match glob {
            Some(glob) => finding.caused_by(CauseKind::DeniedWrite, glob),
            None => finding,
        });
    }
    let allowed = allowed?;
    let next = match allowed.is_empty() {
        true => {
            "describe the change in your answer instead; only a temporary directory may be written."
                .into()
        }
        false => {
            format!(
                "write only to {} (or a temporary directory), {ASK}",
                text::list(&allowed.written(), 150)
            )
        }
    };
    // A host must be able to keep its plan, whatever else may be written.
    if let Some(path) = touched.beyond(|path| plans::is_plan_in_progress(cx, path), allowed) {
        let what = format!(
            "This would change {}, which the policy does not allow.",
            cx.show(&path)
        );
        return Some(
            Finding::deny(what, next)
                .caused_by(CauseKind::UnlistedWrite, cx.show(&path))
                .about([cx.show(&path)]),
        );
    }
    if let Some(written) = touched.unknown {
        return Some(undetermined(written, &next));
    }
    let what = allowed
        .is_empty()
        .then(|| unnamed_change(cx.effects(), cx.workspace()))??;
    Some(Finding::deny(
        format!("{what} The policy allows no writes."),
        next,
    ))
}

fn check_reads(cx: &Context) -> Option<Finding> {
    let (allowed, denied) = (
        cx.policy().files.read.as_ref(),
        &cx.policy().files.deny_read,
    );
    if allowed.is_none() && denied.is_empty() {
        return None;
    }
    let touched = AccessedPaths::by_reading(cx.effects(), cx.workspace());
    if let Some(path) = touched.among(denied) {
        let glob = covering_entry(cx, denied, &path);
        let what = format!(
            "This would read {}, which the policy keeps closed{}.",
            cx.show(&path),
            in_parentheses(glob.as_deref())
        );
        let next = match touched.names(&path) {
            true => "work from other files, or ask the user for what you need from it.",
            false => "name a narrower folder that does not hold it.",
        };
        let finding = Finding::deny(what, next).about([cx.show(&path)]);
        return Some(match glob {
            Some(glob) => finding.caused_by(CauseKind::DeniedRead, glob),
            None => finding,
        });
    }
    // Otherwise unread-edit would ask for the read that was just refused.
    let edits = cx
        .effects()
        .writes()
        .filter(|write| matches!(write.kind, WriteKind::Change { .. }) && !cx.through_shell());
    if let Some(path) = edits
        .flat_map(|write| write.target.paths())
        .find(|path| denied.matches(&cx.place(path)))
    {
        let what = format!(
            "{} may not be read, so it cannot be edited either.",
            cx.show(path)
        );
        return Some(
            Finding::deny(what, "ask the user to make the change.").about([cx.show(path)]),
        );
    }
    let allowed = allowed?;
    let next = match allowed.written().as_slice() {
        [] => "ask the user for what you need, since no file may be read.".into(),
        [all] if all == "**" => {
            "read only files in the project, or ask the user for what you need.".into()
        }
        globs => format!(
            "read only {}, or ask the user for what you need.",
            text::list(globs, 150)
        ),
    };
    // A converted document comes from a file that the agent was allowed to read.
    let is_exempt =
        |path: &Path| plans::is_plan_in_progress(cx, path) || cx.workspace().is_document(path);
    if let Some(path) = touched.beyond(is_exempt, allowed) {
        let what = format!(
            "This would read {}, which the policy does not allow.",
            cx.show(&path)
        );
        return Some(
            Finding::deny(what, next)
                .caused_by(CauseKind::UnlistedRead, cx.show(&path))
                .about([cx.show(&path)]),
        );
    }
    touched.unknown.map(|written| undetermined(written, &next))
}

fn undetermined(written: &str, next: &str) -> Finding {
    let what = format!(
        "The path `{}` cannot be determined, so it cannot be checked.",
        text::excerpt(written, 60)
    );
    Finding::deny(what, format!("spell the path out; {next}"))
}

/// The entry of `globs` that covers `path`, where it says more than the path does.
fn covering_entry(cx: &Context, globs: &PathGlobs, path: &Path) -> Option<String> {
    let glob = globs.iter().find(|glob| glob.matches(&cx.place(path)))?;
    Some(glob.to_string()).filter(|glob| *glob != cx.show(path))
}

fn in_parentheses(glob: Option<&str>) -> String {
    glob.map(|glob| format!(" ({})", text::excerpt(glob, 60)))
        .unwrap_or_default()
}
