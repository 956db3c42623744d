//! The `plan-mode` rule: while the agent is planning, it writes nothing but its plan.
//!
//! It works like `file-scope` with the plans as the allow-list. It also refuses the commands that
//! change a project without naming a file: formatters, package managers and git.

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::accessed_paths::AccessedPaths;
use crate::analysis::{Context, aftermath, plans, unnamed_access};
use crate::model::Role;
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "plan-mode",
    summary: "While planning, only plans may be written.",
    explanation: "In the host's plan mode, or under the built-in `plan` profile, a call may write only `files.plan`, \
        the host's own folders for plans and memory, and temporary directories. Formatters that write, new \
        dependencies and git commands that change the repository are denied too. Reading, searching and running tests pass. \
        If a script changes other files, a note afterwards names the way back.",
    policy: "plan_only = true\n[files]\nplan = ['docs/plans/']",
    fires: &["echo x > src/new.py", "git commit -am plan"],
    passes: &[
        "mkdir -p docs/plans && echo x > docs/plans/cart.md",
        "git log",
    ],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    if !plans::is_planning(cx) {
        return None;
    }
    check_call(cx).or_else(|| check_aftermath(cx))
}

fn check_call(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    if let Some(file) = changed_file(cx) {
        return Some(refusal(cx, &format!("This would change {file}.")).about([file]));
    }
    if cx.effects().has_role(Role::ChangesDependencies) {
        return Some(refusal(cx, "This would change the dependencies."));
    }
    if let Some(change) = unnamed_access::describe_change(cx) {
        return Some(refusal(cx, &change));
    }
    if cx.lacks_disk() && unnamed_access::writes(cx) {
        return Some(Finding::not_judged());
    }
    None
}

/// A script has written something other than a plan.
fn check_aftermath(cx: &Context) -> Option<Finding> {
    let overstep = aftermath::overstep(cx, |change| !plans::is_plan_in_progress(cx, &change.path))?;
    Some(Finding::note(
        format!(
            "A command has changed {}. In plan mode only plans are written.",
            cx.show_all(&overstep.files)
        ),
        format!(
            "{}, and describe the change in the plan.",
            overstep.way_back()
        ),
    ))
}

/// The name of the first file that the call changes and that is not known to be a plan.
fn changed_file(cx: &Context) -> Option<String> {
    let written = AccessedPaths::by_writing(cx.effects(), cx.workspace());
    let allowed = &cx.policy().files.plan;
    if let Some(path) = written.first_outside(allowed, |path| plans::is_plan_in_progress(cx, path))
    {
        return Some(cx.show(&path));
    }
    written.undetermined().map(|path| text::excerpt(path, 60))
}

/// `change` is a sentence about what the call would do.
fn refusal(cx: &Context, change: &str) -> Finding {
    let places = places_for_plans(cx);
    let place = if places.is_empty() {
        "your answer".into()
    } else {
        text::list(&places, 140)
    };
    Finding::deny(
        format!("{change} In plan mode only plans are written."),
        format!(
            "describe the change in the plan, which goes in {place}; make it once the user has \
             agreed."
        ),
    )
}

/// Where the policy and the host want a plan, as a message names it.
fn places_for_plans(cx: &Context) -> Vec<String> {
    let mut places = cx.policy().files.plan.written();
    let folders = plans::host_folders(cx);
    if let Some(chosen) = &folders.chosen_plans {
        places.push(format!("{}/*.md", cx.show(chosen)));
        return places;
    }
    for folder in &folders.plans {
        places.push(format!("{}/", cx.show(folder)));
    }
    places
}
