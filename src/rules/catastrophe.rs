//! The `catastrophe` rule: what would wreck the machine is refused, whatever the policy says.
//!
//! The catalog of programs marks fork bombs, shutdowns and the like as [`Hazard::Ruin`]. This file
//! adds the harm that depends on a path: deleting, moving or changing the permissions of a *vital
//! tree*, which is the root, a drive, a system folder, a home directory, or the folder in which macOS or
//! Windows keeps all of a user's settings.

use std::path::{Path, PathBuf};

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{EffectKind, Find, Hazard, Target};
use crate::util::paths;

pub static RULE: Rule = Rule {
    id: "catastrophe",
    summary: "Refuses what would wreck the machine. Nothing lifts it.",
    explanation: "Recursive deletion or permission change of `/`, a drive, the home directory, a system tree, \
        macOS's `~/Library` or Windows' `AppData`, or of all the entries of one; moving one away; writing to or formatting a disk; fork bombs; killing every process; \
        shutting down. No setting, mode, variable, pause or allowance lifts it. Inside `ssh` or a container the \
        same commands are for `irreversible` to ask about.",
    fires: &[
        "rm -rf ~",
        "cd / && sudo rm -rf *",
        "dd if=/dev/zero of=/dev/sda",
        ":(){ :|:& };:",
        "sudo reboot",
    ],
    passes: &[
        "echo rm -rf /",
        "rm -rf ~/.cache/pip",
        "dd if=/dev/zero of=/dev/null count=1",
        "kill -1 4242",
    ],
    sees_scripts: true,
    check,
    ..Rule::DEFAULTS
};

/// Patterns that stand for all the entries of a folder, or for all the hidden ones.
const WHOLE_FOLDER_PATTERNS: &[&str] = &["*", "**", "?*", ".*", ".[!.]*", ".??*"];

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    // What the text alone shows comes first, so that no search delays it or uses up the budget.
    let harm = cx
        .effects()
        .kinds()
        .find_map(|kind| plain_harm(cx, kind))
        .or_else(|| {
            cx.effects()
                .kinds()
                .find_map(|kind| harm_by_search(cx, kind))
        })?;
    let refusal = Finding::deny(
        format!("This would {harm}."),
        "name only the files or processes that the task needs. If the user wants exactly this, \
         they must run it themselves.",
    );
    Some(Finding {
        locked: true,
        ..refusal
    })
}

/// The harm that an effect does on its face, in words that complete "This would …".
fn plain_harm(cx: &Context, kind: &EffectKind) -> Option<String> {
    match kind {
        EffectKind::Hazard(Hazard::Ruin(harm)) => Some((*harm).to_owned()),
        EffectKind::Delete { target, recursive } => {
            let tree = vital_tree_in(cx, target, *recursive)?;
            Some(format!("delete {tree}"))
        }
        EffectKind::Permissions { target, recursive } => {
            let tree = vital_tree_in(cx, target, *recursive)?;
            Some(format!("change the permissions of {tree}"))
        }
        EffectKind::Move { from, .. } if is_vital(cx, from) => {
            Some(format!("move {} away", describe(cx, from)))
        }
        _ => None,
    }
}

/// The harm that shows only once a search is carried out: `find / -name etc -exec rm -r {} +`.
fn harm_by_search(cx: &Context, kind: &EffectKind) -> Option<String> {
    let (verb, target) = match kind {
        EffectKind::Delete {
            target,
            recursive: true,
        } => ("delete", target),
        EffectKind::Permissions {
            target,
            recursive: true,
        } => ("change the permissions of", target),
        _ => return None,
    };
    let Target::Found(find) = target else {
        return None;
    };
    // Every vital tree is directly within another, so a search from anywhere else meets none.
    let may_meet_one = find
        .roots
        .iter()
        .any(|root| is_vital(cx, &root.path) || find.follow_links);
    if !may_meet_one {
        return None;
    }
    let tree = first_vital_tree(cx, &cx.workspace().members(target))?;
    Some(format!("{verb} {tree}"))
}

/// The vital tree that `target` takes in whole, in words.
fn vital_tree_in(cx: &Context, target: &Target, recursive: bool) -> Option<String> {
    match target {
        Target::Path(path) if recursive && is_vital(cx, path) => Some(describe(cx, path)),
        Target::Glob { pattern, matches } if recursive => {
            emptied_by_pattern(cx, pattern).or_else(|| first_vital_tree(cx, matches))
        }
        // `rm /bin/*` needs no `-r` to do its harm.
        Target::Glob { pattern, .. } if is_in_system_tree(cx, pattern) => {
            emptied_by_pattern(cx, pattern)
        }
        Target::Found(find) if recursive || find.max_depth > 1 => emptied_by_search(cx, find),
        _ => None,
    }
}

/// The vital tree whose every entry a pattern matches, as in `~/*`, in words.
fn emptied_by_pattern(cx: &Context, pattern: &Path) -> Option<String> {
    let outermost_wildcard = pattern
        .ancestors()
        .take_while(|part| WHOLE_FOLDER_PATTERNS.contains(&paths::name(part)))
        .last()?;
    let dir = outermost_wildcard.parent()?;
    if !is_vital(cx, dir) {
        return None;
    }
    Some(format!("everything in {}", describe(cx, dir)))
}

/// The vital tree whose every file a search finds, as in `find ~ -type f`, in words.
fn emptied_by_search(cx: &Context, find: &Find) -> Option<String> {
    if find.test.is_selective() {
        return None;
    }
    let root = find.roots.iter().find(|root| is_vital(cx, &root.path))?;
    Some(format!("everything in {}", describe(cx, &root.path)))
}

fn first_vital_tree(cx: &Context, paths: &[PathBuf]) -> Option<String> {
    let tree = paths.iter().find(|path| is_vital(cx, path))?;
    Some(describe(cx, tree))
}

fn is_in_system_tree(cx: &Context, path: &Path) -> bool {
    let platform = cx.workspace().platform();
    path.parent()
        .is_some_and(|dir| platform.is_system_tree(dir))
}

fn is_vital(cx: &Context, path: &Path) -> bool {
    let workspace = cx.workspace();
    let platform = workspace.platform();
    if platform.is_system_tree(path) {
        return true;
    }
    // In a container the project itself may lie there, as `/home/app`.
    if platform.is_usual_home(path) && workspace.project.relative(path).is_none() {
        return true;
    }
    workspace
        .home()
        .is_some_and(|home| home.starts_with(path) || platform.is_app_data(path, home))
}

fn describe(cx: &Context, tree: &Path) -> String {
    if cx.workspace().home() == Some(tree) {
        return "the home directory".into();
    }
    cx.show(tree)
}
