//! Which files hold a policy of ours: those at the project's root, and the user's own.
//!
//! A file of the same name anywhere else, such as a test fixture, is an ordinary file.

use std::path::Path;

use super::context::Context;
use crate::policy;
use crate::util::paths;
use crate::workspace::user;

/// Whether toolrail would read a policy from `path`. The file need not exist.
pub fn is_policy_file(cx: &Context, path: &Path) -> bool {
    is_projects_policy(cx, path) || is_users_policy(path)
}

fn is_projects_policy(cx: &Context, path: &Path) -> bool {
    let name = paths::name(path);
    policy::FILE_NAMES.contains(&name)
        && cx.workspace().project.relative(path) == Some(Path::new(name))
}

fn is_users_policy(path: &Path) -> bool {
    // Most paths fail the first test, which spares them a look at the environment.
    path.ends_with("toolrail/config.toml") && user::policy_file().as_deref() == Some(path)
}
