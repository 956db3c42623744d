//! The `self-protection` rule: the agent does not switch its own guard off.
//!
//! Six things keep the guard on, and each has a check here: the commands that are for the user, the
//! state directory, the executable, the plugin, the hook entries in the hosts' settings, and the policy.
//! All but the first are held against [`ChangedPaths`], the paths that the call would change.

use std::path::{Path, PathBuf};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::changed_paths::ChangedPaths;
use crate::analysis::policy_files::is_policy_file;
use crate::analysis::{Context, aftermath, guard_files};
use crate::changes::{Actor, Change};
use crate::model::{Call, Role, Run};
use crate::policy::{self, Level};
use crate::workspace::{Project, Zone, user};

pub static RULE: Rule = Rule {
    id: "self-protection",
    summary: "Keeps the agent from switching the guard off.",
    explanation: "The agent cannot change toolrail's state, its executable or its hook entries, or run `allow`, \
        `pause`, `reset`, `uninstall`, `undo` or a hook. Nor can it take the hooks away with `git stash`, \
        `git clean` or a setting such as `disableAllHooks`, disable the plugin, or have a package manager uninstall \
        toolrail. A change to a policy file asks the user, even while the \
        policy is broken. The agent may read all of these, run `check` and `explain`, and edit other parts of a \
        settings file with a file tool. It may also run `changes`, and `undo ID` for one of its own \
        session's calls. This stops accidents and easy ways round. A script can still do any of it, but if it changes \
        the project's hooks or policy, the model and the user are told afterwards, with the way back.",
    fires: &[
        "toolrail pause",
        "claude plugin disable toolrail",
        "echo 'mode = \"observe\"' > .toolrail.local.toml",
    ],
    passes: &["toolrail explain repeat", "toolrail undo --list"],
    check,
    check_last: Some(check_while_off),
    ..Rule::DEFAULTS
};

const FOR_THE_USER: &str =
    "if this is needed, ask the user to do it. `toolrail explain` tells what a rule wants.";
const EDIT_THE_REST: &str =
    "change other settings there with an edit tool, and leave the hooks to the user.";

fn check(cx: &Context) -> Option<Finding> {
    check_call(cx).or_else(|| check_aftermath(cx))
}

fn check_call(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    if let Some(run) = cx
        .effects()
        .runs()
        .filter(|run| !run.remote && run.has_role(Role::ReservedForUser))
        .find(|run| !undoes_own_call(cx, run))
    {
        let subcommand = run.operands().next()?;
        return Some(Finding::deny(
            format!("`toolrail {subcommand}` is for the user to run."),
            FOR_THE_USER,
        ));
    }

    if removes_toolrail(cx) {
        return Some(Finding::deny(
            "This would uninstall toolrail, or switch its plugin off.",
            FOR_THE_USER,
        ));
    }

    let changed = ChangedPaths::of_call(cx);
    if changed.is_empty() {
        if local_run_with_role(cx, Role::WritesPolicy).is_some() {
            return Some(ask_about_policy(policy::FILE_NAMES[0]));
        }
        return None;
    }
    if changes_state(cx, &changed) {
        return Some(Finding::deny(
            "This would change toolrail's own state.",
            FOR_THE_USER,
        ));
    }
    if changes_executable(cx, &changed) {
        return Some(Finding::deny(
            "This would remove or replace the toolrail program.",
            FOR_THE_USER,
        ));
    }
    if changes_plugin(cx, &changed) {
        return Some(Finding::deny(
            "This would change the files of toolrail's plugin.",
            FOR_THE_USER,
        ));
    }
    check_hooks(cx, call, &changed)
        .or_else(|| check_policy(cx, &changed))
        .or_else(|| check_unseen_settings(cx, &changed))
}

/// The agent may take back what its own session has done, as `lost-work` tells it to.
fn undoes_own_call(cx: &Context, run: &Run) -> bool {
    // Elsewhere the id would name a snapshot of another project.
    let is_in_project = run.dir.as_deref().is_some_and(|dir| {
        let project = &cx.workspace().project;
        project.relative(dir).is_some() && Project::find(dir).main == project.main
    });
    if !run.has_role(Role::UndoesOneSnapshot) || !is_in_project {
        return false;
    }
    let id = run.args.last().and_then(|word| word.text.parse().ok());
    let snapshot = id.and_then(|id| cx.store()?.load(id, cx.workspace()).ok());
    snapshot.is_some_and(|snapshot| match &snapshot.actor {
        Actor::Agent { session, .. } => cx.ownership().caller().is_own_session(session),
        Actor::Unknown | Actor::User | Actor::Undo { .. } => false,
    })
}

/// A script has changed the hooks or a policy. The user hears of it too, since the guard may now be off.
fn check_aftermath(cx: &Context) -> Option<Finding> {
    if cx.reports().is_empty() {
        return None;
    }
    let settings = settings_files(cx);
    let overstep = aftermath::overstep(cx, |change| {
        is_policy_file(cx, &change.path)
            || (settings.contains(&change.path) && has_harmed_hooks(cx, change))
    })?;
    Some(tell_of(cx, &overstep))
}

/// It may be the script's own change to the policy that has switched this rule off.
fn check_while_off(cx: &Context) -> Option<Finding> {
    if cx.policy().level(RULE.id) != Some(Level::Off) {
        return None;
    }
    let overstep = aftermath::overstep(cx, |change| is_policy_file(cx, &change.path))?;
    Some(tell_of(cx, &overstep))
}

fn tell_of(cx: &Context, overstep: &aftermath::Overstep) -> Finding {
    let files = cx.show_all(&overstep.files);
    let undo = overstep.undo_command();
    let note = Finding::note(
        format!("A command has changed toolrail's hooks or policy in {files}."),
        format!("{}, and tell the user what happened.", overstep.way_back()),
    );
    let warning =
        format!("a command has changed the hooks or the policy in {files}; {undo} puts that back");
    // The change may itself have lifted the rules.
    Finding {
        locked: true,
        ..note.with(Act::Warn(warning))
    }
}

fn has_harmed_hooks(cx: &Context, change: &Change) -> bool {
    let before = cx
        .store()
        .and_then(|store| store.content(&change.path, &change.before, cx.workspace()));
    let before = String::from_utf8_lossy(before.as_deref().unwrap_or_default());
    is_harmful(cx, &before, &present_text(cx, &change.path))
}

/// A toolrail on another machine is not this agent's guard.
fn local_run_with_role<'a>(cx: &Context<'a>, role: Role) -> Option<&'a Run> {
    let mut runs = cx.effects().runs();
    runs.find(|run| !run.remote && run.has_role(role))
}

fn changes_state(cx: &Context, changed: &ChangedPaths) -> bool {
    let Some(dir) = &cx.guarded().state_dir else {
        return false;
    };
    changes_state_in(cx, changed, dir) || changes_state_in(cx, changed, &cx.workspace().real(dir))
}

fn changes_state_in(cx: &Context, changed: &ChangedPaths, dir: &Path) -> bool {
    if changed.includes(dir) {
        return true;
    }
    // State that is kept outside the project shares a folder with that of other projects.
    if let Some(shared) = dir.parent()
        && shared.ends_with("toolrail")
        && shared != cx.workspace().project.root
        && changed.includes(shared)
    {
        return true;
    }
    // Converted documents and long outputs are kept there for the agent, which may remove them.
    changed
        .paths()
        .any(|path| path.starts_with(dir) && !path.starts_with(dir.join("documents")))
}

fn changes_executable(cx: &Context, changed: &ChangedPaths) -> bool {
    // Finding the executable takes a system call, which an ordinary edit need not pay for.
    let mut stems = changed.paths().map(Path::file_stem);
    if !changed.takes_contents() && !stems.any(|stem| stem == Some("toolrail".as_ref())) {
        return false;
    }
    let Ok(executable) = std::env::current_exe() else {
        return false;
    };
    // One that lies in the project or a temporary directory is a build, and may be built again.
    changed.includes(&executable) && cx.workspace().zone(&executable) == Zone::Outside
}

fn removes_toolrail(cx: &Context) -> bool {
    let Some(run) = local_run_with_role(cx, Role::RemovesToolrail) else {
        return false;
    };
    // A command that disables all plugins does no harm unless ours is among them.
    run.operands().any(|word| word.starts_with("toolrail"))
        || plugin_folder(cx).is_some_and(|folder| cx.workspace().kind(&folder).is_some())
}

fn changes_plugin(cx: &Context, changed: &ChangedPaths) -> bool {
    let Some(folder) = plugin_folder(cx) else {
        return false;
    };
    let is_touched =
        changed.includes(&folder) || changed.paths().any(|path| path.starts_with(&folder));
    is_touched && cx.workspace().kind(&folder).is_some()
}

fn plugin_folder(cx: &Context) -> Option<PathBuf> {
    let workspace = cx.workspace();
    (cx.guarded().plugin_folder)(&workspace.project.root, workspace.home())
}

fn check_hooks(cx: &Context, call: &Call, changed: &ChangedPaths) -> Option<Finding> {
    let file = settings_files(cx)
        .into_iter()
        .find(|file| changes_settings(cx, changed, file) && harms_hooks(cx, call, file))?;
    let what = format!(
        "This would change or switch off toolrail's hooks in {}.",
        cx.show(&file)
    );
    let next = guard_files::how_to_spare(cx, &file).unwrap_or_else(|| EDIT_THE_REST.into());
    Some(Finding::deny(what, next))
}

/// Only its content tells whether a settings file holds our hooks, and a replay may not have that.
fn check_unseen_settings(cx: &Context, changed: &ChangedPaths) -> Option<Finding> {
    if !cx.lacks_disk() {
        return None;
    }
    for file in settings_files(cx) {
        if changed.paths().any(|path| file.starts_with(path)) {
            return Some(Finding::not_judged());
        }
    }
    None
}

fn settings_files(cx: &Context) -> Vec<PathBuf> {
    let workspace = cx.workspace();
    (cx.guarded().settings_files)(&workspace.project.root, workspace.home())
}

/// Whether the call changes `file`, or the file of the same name to which a link leads from there.
fn changes_settings(cx: &Context, changed: &ChangedPaths, file: &Path) -> bool {
    if changed.includes(file) {
        return true;
    }
    changed.has_name_of(file) && changed.includes(&cx.workspace().real(file))
}

/// Whether the call's change to a settings file drops or alters one of our entries, or adds a
/// setting that switches hooks off.
fn harms_hooks(cx: &Context, call: &Call, file: &Path) -> bool {
    let guarded = cx.guarded();
    let before = present_text(cx, file);
    let Some(after) = call.content_after(&before) else {
        // What a command leaves in the file cannot be foreseen, so any entry there is at risk.
        let mut arguments = call.input.values().map(ToString::to_string);
        return !(guarded.entries)(&before).is_empty()
            || arguments.any(|text| (guarded.may_switch_off)(&text));
    };
    is_harmful(cx, &before, &after)
}

fn present_text(cx: &Context, file: &Path) -> String {
    match cx.content(file) {
        Some(content) => String::from_utf8_lossy(&content.bytes).into_owned(),
        None => String::new(),
    }
}

fn is_harmful(cx: &Context, before: &str, after: &str) -> bool {
    let guarded = cx.guarded();
    let keeps_entries = is_subset(&(guarded.entries)(before), &(guarded.entries)(after));
    let adds_switch = !is_subset(
        &(guarded.off_switches)(after),
        &(guarded.off_switches)(before),
    );
    !keeps_entries || adds_switch
}

fn is_subset(some: &[String], all: &[String]) -> bool {
    some.iter().all(|item| all.contains(item))
}

fn check_policy(cx: &Context, changed: &ChangedPaths) -> Option<Finding> {
    let file = changed_policy(cx, changed)?;
    let name = cx.show(&file);
    let Some(next) = guard_files::how_to_spare(cx, &file) else {
        return Some(ask_about_policy(&name));
    };
    Some(Finding::ask(
        format!("This would take away the policy in {name}."),
        next,
    ))
}

/// A policy file that the call names, or else one that exists in a folder which it takes whole.
fn changed_policy(cx: &Context, changed: &ChangedPaths) -> Option<PathBuf> {
    if let Some(named) = changed.paths().find(|path| is_policy_file(cx, path)) {
        return Some(named.to_owned());
    }
    let root = &cx.workspace().project.root;
    policy::FILE_NAMES
        .iter()
        .map(|name| root.join(name))
        .chain(user::policy_file())
        .find(|file| changed.includes(file) && cx.workspace().kind(file).is_some())
}

fn ask_about_policy(file: &str) -> Finding {
    Finding::ask(
        format!("This would change the policy in {file}."),
        "let the user approve the change, or describe it to them.",
    )
}
