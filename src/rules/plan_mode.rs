use std::path::Path;

use super::touched::{AccessedPaths, unnamed_change, writes_unnamed};
use super::{Context, Finding, Rule};
use crate::model::Run;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "plan-mode",
    summary: "While planning, only plans may be written.",
    explanation: "In the host's plan mode, or under the built-in `plan` profile, a call may write only `files.plan`, \
        the host's own plan folder and temporary directories. Formatters, new dependencies and git commands that change \
        the repository are denied too. Reading, searching and running tests pass.",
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

/// Whether the agent is planning, and `path` is a plan.
pub fn is_plan_in_progress(cx: &Context, path: &Path) -> bool {
    let holds = |folder: &&str| {
        let folder = match folder.strip_prefix("~/") {
            Some(below_home) => cx.workspace.home().map(|home| home.join(below_home)),
            None => Some(cx.workspace.project.root.join(folder)),
        };
        folder.is_some_and(|folder| {
            path.starts_with(&folder) || path.starts_with(cx.workspace.canonical(&folder))
        })
    };
    is_planning(cx)
        && (cx.event.host.plan_folders.iter().any(holds)
            || cx.policy.files.plan.matches(&cx.place(path)))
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
    places.extend(
        cx.event
            .host
            .plan_folders
            .iter()
            .map(|folder| format!("{folder}/")),
    );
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
