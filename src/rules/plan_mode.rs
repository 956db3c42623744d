use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::analysis::accessed_paths::{AccessedPaths, unnamed_change, writes_unnamed};
use crate::analysis::plans::{host_folders, is_plan_in_progress, is_planning};
use crate::model::Role;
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
    check,
    ..Rule::DEFAULTS
};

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
    let finding = find_fault(cx);
    if finding.is_none() && cx.lacks_disk() && is_planning(cx) && writes_unnamed(cx) {
        return Some(Finding::not_judged());
    }
    finding
}

fn find_fault(cx: &Context) -> Option<Finding> {
    cx.before().filter(|_| is_planning(cx))?;
    let plans = &cx.policy().files.plan;
    let touched = AccessedPaths::by_writing(cx.effects(), cx.workspace());
    let path = touched
        .beyond(|path| is_plan_in_progress(cx, path), plans)
        .map(|path| cx.show(&path));
    let path = path.or_else(|| touched.unknown.map(|written| text::excerpt(written, 60)));
    let what = match &path {
        Some(path) => format!("This would change {path}."),
        None if cx.effects().has_role(Role::ChangesDependencies) => {
            "This would change the dependencies.".into()
        }
        None => unnamed_change(cx.effects(), cx.workspace())?,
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
