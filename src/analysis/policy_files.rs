//! Which files hold a policy of ours.

use std::path::Path;

use super::context::Context;
use crate::policy;
use crate::util::paths;
use crate::workspace::user;

pub fn is_policy_file(cx: &Context, path: &Path) -> bool {
    let is_projects = || {
        cx.workspace().project.relative(path).is_some_and(|inside| {
            policy::FILE_NAMES
                .iter()
                .any(|name| inside == Path::new(name))
        })
    };
    policy::FILE_NAMES.contains(&paths::name(path)) && is_projects()
        || path.ends_with("toolrail/config.toml") && user::policy_file().as_deref() == Some(path)
}
