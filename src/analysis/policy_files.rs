//! Which files hold a policy of ours: those at the project's root, and the user's own.
//!
//! A file of the same name anywhere else, such as a test fixture, is an ordinary file.

use std::path::Path;

use super::context::Context;
use crate::policy;
use crate::util::paths;
use crate::workspace::{Workspace, user};

/// Whether toolrail would read a policy from `path`. The file need not exist.
pub fn is_policy_file(cx: &Context, path: &Path) -> bool {
    is_projects_policy(cx.workspace(), path) || is_users_policy(cx, path)
}

/// Whether `path` is the project's own policy file, or its personal one.
pub fn is_projects_policy(workspace: &Workspace, path: &Path) -> bool {
    let written = paths::name(path);
    let mut names = policy::FILE_NAMES.iter();
    let Some(name) = names.find(|name| name.eq_ignore_ascii_case(written)) else {
        return false;
    };
    workspace.project.relative(path) == Some(Path::new(written))
        && workspace.is_same_path(path, &path.with_file_name(name))
}

fn is_users_policy(cx: &Context, path: &Path) -> bool {
    // Most paths fail the first test, which spares them a look at the environment.
    paths::name(path).eq_ignore_ascii_case("config.toml")
        && user::policy_file().is_some_and(|file| cx.workspace().is_same_path(path, &file))
}
