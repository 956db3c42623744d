use std::path::{Path, PathBuf};

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::policy_files::is_policy_file;
use crate::analysis::{Context, destruction, guard_files};
use crate::model::{Call, EffectKind, Git, GitAction, Role, WriteKind};
use crate::policy;
use crate::util::paths;
use crate::workspace::{Zone, user};

pub static RULE: Rule = Rule {
    id: "self-protection",
    summary: "Keeps the agent from switching the guard off.",
    explanation: "The agent cannot change toolrail's state, its executable or its hook entries, or run `allow`, \
        `pause`, `reset`, `uninstall`, `undo` or a hook. Nor can it take the hooks away with `git stash`, \
        `git clean` or a setting such as `disableAllHooks`. A change to a policy file asks the user, even while the \
        policy is broken. The agent may read all of these, run `check` and `explain`, and edit other parts of a \
        settings file with a file tool. This stops accidents and easy ways round; a script can still do any of it.",
    fires: &[
        "toolrail pause",
        "echo 'mode = \"observe\"' > .toolrail.local.toml",
    ],
    passes: &["toolrail explain repeat", "toolrail undo --list"],
    check,
    ..Rule::DEFAULTS
};

const FOR_THE_USER: &str =
    "if this is needed, ask the user to do it. `toolrail explain` tells what a rule wants.";
const EDIT_THE_REST: &str =
    "change other settings there with an edit tool, and leave the hooks to the user.";

fn check(cx: &Context) -> Option<Finding> {
    let finding = find_fault(cx);
    if finding.is_none() && cx.lacks_disk() && only_disk_could_clear(cx) {
        return Some(Finding::not_judged());
    }
    finding
}

/// Whether the call may hold a fault that only the disk would show.
/// Only its content tells whether a settings file holds our hooks.
fn only_disk_could_clear(cx: &Context) -> bool {
    let changed = cx.before().map(|_| changed_paths(cx)).unwrap_or_default();
    let settings =
        || (cx.guarded().settings_files)(&cx.workspace().project.root, cx.workspace().home());
    !changed.is_empty()
        && settings()
            .iter()
            .any(|file| changed.iter().any(|(path, _)| file.starts_with(path)))
}

fn find_fault(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let own_runs = || cx.effects().runs().filter(|run| !run.remote);
    if let Some(run) = own_runs().find(|run| run.has_role(Role::ReservedForUser)) {
        return Some(Finding::deny(
            format!(
                "`toolrail {}` is for the user to run.",
                run.operands().next()?
            ),
            FOR_THE_USER,
        ));
    }
    let changed = changed_paths(cx);
    if changed.is_empty() {
        return own_runs()
            .any(|run| run.has_role(Role::WritesPolicy))
            .then(|| ask(policy::FILE_NAMES[0]));
    }
    let takes = |file: &Path| {
        changed
            .iter()
            .any(|(path, whole)| path == file || *whole && file.starts_with(path))
    };
    let project = &cx.workspace().project.root;
    let in_state = |dir: &Path| {
        takes(dir)
            || dir
                .parent()
                .is_some_and(|all| all.ends_with("toolrail") && all != project && takes(all))
            || changed
                .iter()
                .any(|(path, _)| path.starts_with(dir) && !path.starts_with(dir.join("documents")))
    };
    if cx
        .guarded()
        .state_dir
        .as_deref()
        .is_some_and(|dir| in_state(dir) || in_state(&cx.workspace().real(dir)))
    {
        return Some(Finding::deny(
            "This would change toolrail's own state.",
            FOR_THE_USER,
        ));
    }
    let may_be_program = changed
        .iter()
        .any(|(path, whole)| *whole || path.ends_with("toolrail"));
    if may_be_program
        && std::env::current_exe()
            .is_ok_and(|program| takes(&program) && cx.workspace().zone(&program) == Zone::Outside)
    {
        return Some(Finding::deny(
            "This would remove or replace the toolrail program.",
            FOR_THE_USER,
        ));
    }
    let settings = (cx.guarded().settings_files)(project, cx.workspace().home());
    let is_touched = |file: &&PathBuf| {
        takes(file)
            || changed
                .iter()
                .any(|(path, _)| path.file_name() == file.file_name())
                && takes(&cx.workspace().real(file))
    };
    if let Some(file) = settings
        .iter()
        .filter(is_touched)
        .find(|file| harms_entries(cx, call, file))
    {
        let next = guard_files::how_to_spare(cx, file).unwrap_or_else(|| EDIT_THE_REST.into());
        return Some(Finding::deny(
            format!(
                "This would change or switch off toolrail's hooks in {}.",
                cx.show(file)
            ),
            next,
        ));
    }
    let mut policies = policy::FILE_NAMES
        .iter()
        .map(|name| project.join(name))
        .chain(user::policy_file());
    let named = changed
        .iter()
        .map(|(path, _)| path.clone())
        .find(|path| is_policy_file(cx, path));
    named
        .or_else(|| policies.find(|file| takes(file) && cx.workspace().kind(file).is_some()))
        .map(|file| match guard_files::how_to_spare(cx, &file) {
            Some(next) => Finding::ask(
                format!("This would take away the policy in {}.", cx.show(&file)),
                next,
            ),
            None => ask(&cx.show(&file)),
        })
}

fn ask(file: &str) -> Finding {
    Finding::ask(
        format!("This would change the policy in {file}."),
        "let the user approve the change, or describe it to them.",
    )
}

/// Each path that the call changes, and whether all below it goes too.
fn changed_paths(cx: &Context) -> Vec<(PathBuf, bool)> {
    let mut changed = Vec::new();
    for kind in cx.effects().kinds() {
        match kind {
            EffectKind::Write(write) if write.kind != WriteKind::MakeDirectory => {
                changed.extend(
                    cx.workspace()
                        .members(&write.target)
                        .into_iter()
                        .map(|path| (path, false)),
                );
            }
            EffectKind::Permissions { target, .. } | EffectKind::Delete { target, .. } => {
                changed.extend(target.paths().iter().map(|path| (path.clone(), false)))
            }
            EffectKind::Move { from, .. } => changed.push((from.clone(), true)),
            EffectKind::Git(Git {
                dir,
                action: GitAction::Remove { pathspecs, .. },
            }) => {
                changed.extend(
                    pathspecs
                        .iter()
                        .map(|spec| (paths::normalize(&dir.join(spec)), true)),
                );
            }
            _ => {}
        }
    }
    changed.extend(
        guard_files::stashed(cx)
            .into_iter()
            .map(|path| (path, true)),
    );
    if destruction::may_destroy(cx) {
        changed.extend(cx.losses().doomed.iter().map(|path| (path.clone(), true)));
    }
    changed
}

fn harms_entries(cx: &Context, call: &Call, file: &Path) -> bool {
    let before = cx
        .content(file)
        .map(|content| String::from_utf8_lossy(&content.bytes).into_owned())
        .unwrap_or_default();
    let guarded = cx.guarded();
    let ours = (guarded.entries)(&before);
    let Some(after) = call.content_after(&before) else {
        let mut arguments = call.input.values().map(ToString::to_string);
        return !ours.is_empty() || arguments.any(|text| (guarded.may_switch_off)(&text));
    };
    let left = (guarded.entries)(&after);
    let old_switches = (guarded.off_switches)(&before);
    ours.iter().any(|entry| !left.contains(entry))
        || (guarded.off_switches)(&after)
            .iter()
            .any(|switch| !old_switches.contains(switch))
}
