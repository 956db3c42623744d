//! Which files hold secrets, by their name, their content or the policy.

use std::path::Path;

use super::context::Context;
use super::plans;
use crate::model::FileKind;
use crate::util::{paths, secrets};

pub fn is_secret(cx: &Context, path: &Path) -> bool {
    let files = &cx.policy().files;
    let by_content = || {
        cx.content(path).is_some_and(|content| {
            secrets::holds_secret(path, &String::from_utf8_lossy(&content.bytes))
        })
    };
    let is_secret = secrets::is_secret_file(path)
        && cx.workspace().kind(path) != Some(FileKind::Directory)
        || !files.secret.is_empty() && files.secret.matches(&cx.place(path))
        || is_hosts_login(cx, path)
        || secrets::may_be_secret_file(path) && by_content();
    is_secret && !files.not_secret.matches(&cx.place(path))
}

fn is_hosts_login(cx: &Context, path: &Path) -> bool {
    // Finding the host's folders reads its settings, which other names need not pay for.
    const NAMES: &[&str] = &[".credentials.json", "auth.json"];
    if !NAMES.contains(&paths::name(path)) {
        return false;
    }
    let login = plans::host_folders(cx).login;
    login.is_some_and(|login| cx.workspace().canonical(&login) == path)
}

/// Never by reading it first; and a line more would ruin a key.
pub fn how_to_change(cx: &Context, path: &Path) -> String {
    match paths::name(path).contains("env") {
        true => format!(
            "append a line with `echo 'NAME=value' >> {}`, or ask the user to make the change.",
            cx.word(path)
        ),
        false => "ask the user to make the change.".into(),
    }
}
