//! Whether the agent is planning, and where its plans and the host's memory are kept.
//!
//! A plan may be written where `files.plan` says, or in the [`HostFolders`] that the host reports.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::{FileKind, HostFolders};

/// Whether the host is in its plan mode, or the policy allows nothing but planning.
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
    if is_in_any(cx, &folders.plans, path) || is_in_any(cx, &folders.memory, path) {
        return true;
    }
    folders
        .chosen_plans
        .is_some_and(|folder| is_in_chosen_folder(cx, &folder, path))
}

/// The host's own folders. Finding them reads the host's settings, so ask only when it matters.
pub fn host_folders(cx: &Context) -> HostFolders {
    let workspace = cx.workspace();
    (cx.host().folders)(&workspace.project.root, workspace.home())
}

/// Whether `path` is in one of `folders`, which come from [`host_folders`].
pub fn is_in_any(cx: &Context, folders: &[PathBuf], path: &Path) -> bool {
    folders.iter().any(|folder| is_in(cx, folder, path))
}

/// A link is followed only in the user's own folders. One in the project, where `folder` is relative,
/// may have come with the repository and lead anywhere.
fn is_in(cx: &Context, folder: &Path, path: &Path) -> bool {
    if folder.is_relative() {
        let inside = cx.workspace().project.relative(path);
        return inside.is_some_and(|inside| starts_with_pattern(inside, folder));
    }
    starts_with_pattern(path, folder)
        || starts_with_pattern(path, &cx.workspace().canonical(folder))
}

/// Like [`Path::starts_with`], where a `*` in `pattern` stands for any one name.
fn starts_with_pattern(path: &Path, pattern: &Path) -> bool {
    let mut names = path.iter();
    pattern.iter().all(|wanted| {
        names
            .next()
            .is_some_and(|name| wanted == "*" || wanted == name)
    })
}

/// The host's settings may choose any folder of the project for plans, even one that holds source
/// code. So only Markdown files directly in it count.
fn is_in_chosen_folder(cx: &Context, folder: &Path, path: &Path) -> bool {
    let Some(inside) = cx.workspace().project.relative(path) else {
        return false;
    };
    let kind = cx.workspace().kind(path);
    if inside == folder {
        // The folder may be made, but one that exists may hold more than plans.
        return kind.is_none();
    }
    inside.parent() == Some(folder)
        && inside
            .extension()
            .is_some_and(|extension| extension == "md")
        && kind != Some(FileKind::Directory)
}
