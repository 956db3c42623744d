//! Whether the agent is planning, and where its plans and the host's memory are kept.

use std::path::Path;

use super::context::Context;
use crate::model::{FileKind, HostFolders};

pub fn is_planning(cx: &Context) -> bool {
    cx.event().plan_mode || cx.policy().plan_only
}

/// Whether the agent is planning, and `path` is a plan or the host's memory.
pub fn is_plan_in_progress(cx: &Context, path: &Path) -> bool {
    if !is_planning(cx) {
        return false;
    }
    if cx.policy().files.plan.matches(&cx.place(path)) {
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
    (cx.host().folders)(&cx.workspace().project.root, cx.workspace().home())
}

/// Whether `path` is in one of the [`HostFolders`]. A link is followed only in the user's own folders:
/// one in the project may have come with the repository, and lead anywhere.
pub fn holds(cx: &Context, folder: &Path, path: &Path) -> bool {
    if folder.is_relative() {
        let inside = cx.workspace().project.relative(path);
        return inside.is_some_and(|inside| starts_with_pattern(inside, folder));
    }
    starts_with_pattern(path, folder)
        || starts_with_pattern(path, &cx.workspace().canonical(folder))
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
    let Some(inside) = cx.workspace().project.relative(path) else {
        return false;
    };
    let kind = cx.workspace().kind(path);
    if inside == folder {
        // It may be made, but one that exists may hold more than plans.
        return kind.is_none();
    }
    inside.parent() == Some(folder)
        && inside.extension().is_some_and(|ending| ending == "md")
        && kind != Some(FileKind::Directory)
}
