use std::path::{Path, PathBuf};

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::model::{EffectKind, Hazard, Target};
use crate::util::paths;

pub static RULE: Rule = Rule {
    id: "catastrophe",
    summary: "Refuses what would wreck the machine. Nothing lifts it.",
    explanation: "Recursive deletion or permission change of `/`, the home directory or a system tree, or of all \
        the entries of one; moving one away; writing to or formatting a disk; fork bombs; killing every process; \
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
    check,
    ..Rule::DEFAULTS
};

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
    let next = "name only the files or processes that the task needs. If the user wants exactly this, they must run it themselves.";
    Some(Finding {
        locked: true,
        ..Finding::deny(format!("This would {harm}."), next)
    })
}

fn plain_harm(cx: &Context, kind: &EffectKind) -> Option<String> {
    match kind {
        EffectKind::Hazard(Hazard::Ruin(what)) => Some((*what).to_owned()),
        EffectKind::Delete { target, recursive } => {
            Some(format!("delete {}", vital(cx, target, *recursive)?))
        }
        EffectKind::Permissions { target, recursive } => Some(format!(
            "change the permissions of {}",
            vital(cx, target, *recursive)?
        )),
        EffectKind::Move { from, .. } => {
            is_vital(cx, from).then(|| format!("move {} away", name(cx, from)))
        }
        _ => None,
    }
}

/// `find / -name etc -exec rm -r {} +`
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
    let may_lead_to_one = |root: &Path| is_vital(cx, root) || find.follow_links;
    if !find.roots.iter().any(|(_, root)| may_lead_to_one(root)) {
        return None;
    }
    let found = cx.workspace().members(target);
    let tree = found.iter().find(|path| is_vital(cx, path))?;
    Some(format!("{verb} {}", name(cx, tree)))
}

/// The vital tree that the target takes in whole, in words.
fn vital(cx: &Context, target: &Target, recursive: bool) -> Option<String> {
    let is_vital = |path: &&PathBuf| is_vital(cx, path);
    match target {
        Target::Found(find) if !find.test.is_selective() && (recursive || find.max_depth > 1) => {
            find.roots
                .iter()
                .map(|(_, root)| root)
                .find(is_vital)
                .map(|root| format!("everything in {}", name(cx, root)))
        }
        Target::Glob { pattern, matches }
            if recursive || pattern.parent().is_some_and(paths::is_system_tree) =>
        {
            let takes_all = |path: &&Path| {
                matches!(
                    paths::name(path),
                    "*" | "**" | "?*" | ".*" | ".[!.]*" | ".??*"
                )
            };
            let dir = pattern
                .ancestors()
                .take_while(takes_all)
                .last()
                .and_then(Path::parent);
            let emptied = dir
                .filter(|dir| self::is_vital(cx, dir))
                .map(|dir| format!("everything in {}", name(cx, dir)));
            emptied.or_else(|| {
                matches
                    .iter()
                    .find(is_vital)
                    .filter(|_| recursive)
                    .map(|path| name(cx, path))
            })
        }
        Target::Path(path) if recursive => is_vital(&path).then(|| name(cx, path)),
        _ => None,
    }
}

fn is_vital(cx: &Context, path: &Path) -> bool {
    let is_a_home = matches!(
        path.parent().and_then(Path::to_str),
        Some("/home" | "/Users")
    ) && cx.workspace().project.relative(path).is_none();
    paths::is_system_tree(path)
        || is_a_home
        || cx
            .workspace()
            .home()
            .is_some_and(|home| home.starts_with(path))
}

fn name(cx: &Context, path: &Path) -> String {
    if cx.workspace().home() == Some(path) {
        "the home directory".into()
    } else {
        cx.show(path)
    }
}
