use std::path::Path;

use super::touched::{AccessedPaths, unnamed_change, writes_unnamed};
use super::{Context, Finding, Rule};
use crate::model::{FileKind, HostFolders, Run};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "plan-mode",
    summary: "While planning, only plans may be written.",
    explanation: "In the host's plan mode, or under the built-in `plan` profile, a call may write only `files.plan`, \
        the host's own folders for plans and memory, and temporary directories. Formatters that write, new \
        dependencies and git commands that change the repository are denied too. Reading, searching and running tests pass.",
    policy: "plan_only = true\n[files]\nplan = ['docs/plans/']",
    fires: &["echo x > src/new.py", "git commit -am plan"],
    passes: &[
        "mkdir -p docs/plans && echo x > docs/plans/cart.md",
        "git log",
    ],
    needs_disk_to_pass: |cx| is_planning(cx) && writes_unnamed(cx),
    check,
    ..Rule::DEFAULTS
};

fn is_planning(cx: &Context) -> bool {
    cx.event.plan_mode || cx.policy.plan_only
}

/// Whether the agent is planning, and `path` is a plan or the host's memory.
pub fn is_plan_in_progress(cx: &Context, path: &Path) -> bool {
    if !is_planning(cx) {
        return false;
    }
    if cx.policy.files.plan.matches(&cx.place(path)) {
        return true;
    }
    let folders = host_folders(cx);
    let mut open = folders.plans.iter().chain(&folders.memory);
    open.any(|folder| holds(cx, folder, path))
        || folders
            .chosen_plans
            .is_some_and(|folder| is_chosen_plan(cx, &folder, path))
}

pub fn host_folders(cx: &Context) -> HostFolders {
    (cx.event.host.folders)(&cx.workspace.project.root, cx.workspace.home())
}

/// Whether `path` is in one of the [`HostFolders`]. A link is followed only in the user's own folders:
/// one in the project may have come with the repository, and lead anywhere.
pub fn holds(cx: &Context, folder: &Path, path: &Path) -> bool {
    if folder.is_relative() {
        let inside = cx.workspace.project.relative(path);
        return inside.is_some_and(|inside| starts_with_pattern(inside, folder));
    }
    starts_with_pattern(path, folder) || starts_with_pattern(path, &cx.workspace.canonical(folder))
}

fn starts_with_pattern(path: &Path, folder: &Path) -> bool {
    let mut parts = path.iter();
    folder.iter().all(|wanted| {
        parts
            .next()
            .is_some_and(|part| wanted == "*" || wanted == part)
    })
}

fn is_chosen_plan(cx: &Context, folder: &Path, path: &Path) -> bool {
    let Some(inside) = cx.workspace.project.relative(path) else {
        return false;
    };
    let kind = cx.workspace.kind(path);
    if inside == folder {
        // It may be made, but one that exists may hold more than plans.
        return kind.is_none();
    }
    inside.parent() == Some(folder)
        && inside.extension().is_some_and(|ending| ending == "md")
        && kind != Some(FileKind::Directory)
}

/// Where the host wants a plan, as a message names it.
fn host_plan_places(cx: &Context) -> Vec<String> {
    let folders = host_folders(cx);
    match folders.chosen_plans {
        Some(chosen) => vec![format!("{}/*.md", cx.show(&chosen))],
        None => folders
            .plans
            .iter()
            .map(|folder| format!("{}/", cx.show(folder)))
            .collect(),
    }
}

fn check(cx: &Context) -> Option<Finding> {
    cx.before().filter(|_| is_planning(cx))?;
    let plans = &cx.policy.files.plan;
    let touched = AccessedPaths::by_writing(cx.effects, cx.workspace);
    let path = touched
        .beyond(|path| is_plan_in_progress(cx, path), plans)
        .map(|path| cx.show(&path));
    let path = path.or_else(|| touched.unknown.map(|written| text::excerpt(written, 60)));
    let what = match &path {
        Some(path) => format!("This would change {path}."),
        None if cx.effects.runs().any(changes_dependencies) => {
            "This would change the dependencies.".into()
        }
        None => unnamed_change(cx.effects, cx.workspace)?,
    };
    let mut places = plans.written();
    places.extend(host_plan_places(cx));
    let place = if places.is_empty() {
        "your answer".into()
    } else {
        text::list(&places, 140)
    };
    let next = format!(
        "describe the change in the plan, which goes in {place}; make it once the user has agreed."
    );
    Some(Finding::deny(format!("{what} In plan mode only plans are written."), next).about(path))
}

/// `npm install zod`, unlike a bare `npm install`.
fn changes_dependencies(run: &Run) -> bool {
    let mut operands = run.operands();
    let verbs = if text::among(&run.program, "npm pnpm yarn bun") {
        "add remove install i uninstall"
    } else {
        "add remove"
    };
    text::among(&run.program, "npm pnpm yarn bun cargo uv poetry bundle")
        && operands.next().is_some_and(|verb| text::among(verb, verbs))
        && operands.next().is_some()
}
