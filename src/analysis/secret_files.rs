//! Which files hold secrets, by their name, their content or the policy.
//!
//! The built-in names and shapes are in [`secrets`]. This file adds what takes a [`Context`]: the
//! policy's lists, the host's login file, and a look at the disk.

use std::path::Path;

use super::context::Context;
use super::plans;
use crate::model::FileKind;
use crate::util::secrets::SecretValue;
use crate::util::{paths, secrets, text};

/// What the hosts call the file that holds their login.
const LOGIN_FILE_NAMES: &[&str] = &[".credentials.json", "auth.json"];

/// A secret file that ends so is made to be committed: it is encrypted, or is Android's well-known key.
const SHARED_ENDINGS: &[&str] = &[
    ".age",
    ".enc",
    ".encrypted",
    ".gpg",
    ".env.vault",
    "debug.keystore",
];
/// A larger file is not taken apart. Its start is looked at, and all of that counts as secret.
const MAX_SETTINGS_BYTES: usize = 64 << 10;

/// The text of a secret file, and the secrets in it.
pub struct SecretText {
    pub text: String,
    pub secrets: Vec<SecretValue>,
    /// It is a key or the like, or the policy lists it. Not even its harmless parts are for the model.
    pub is_all_secret: bool,
}

/// What a file of which [`is_secret`] holds has in it. `None` if it cannot be read.
pub fn secret_text(cx: &Context, path: &Path) -> Option<SecretText> {
    let content = cx.content(path)?;
    let length = content.bytes.len().min(MAX_SETTINGS_BYTES);
    let text = text::decode(&content.bytes[..length]).into_owned();
    let is_all_secret = length < content.bytes.len()
        || !secrets::holds_settings(path)
        || is_listed_in_policy(cx, path);
    let secrets = if is_all_secret {
        secrets::all_values(&text)
    } else {
        secrets::secret_values(&text)
    };
    Some(SecretText {
        text,
        secrets,
        is_all_secret,
    })
}

/// Whether the file is of a secret kind, and has a secret in it now.
pub fn holds_secrets(cx: &Context, path: &Path) -> bool {
    if !is_secret(cx, path) {
        return false;
    }
    secret_text(cx, path).is_some_and(|held| {
        !held.secrets.is_empty() || (held.is_all_secret && !held.text.is_empty())
    })
}

/// Whether `text`, which is to go into git as the secret file at `path`, has a secret that is not in the
/// `committed` text. Of a file that git is told to ignore, even a test's password counts.
pub fn has_uncommitted_secret(
    cx: &Context,
    path: &Path,
    text: &str,
    committed: &str,
    is_ignored: bool,
) -> bool {
    if SHARED_ENDINGS
        .iter()
        .any(|ending| paths::name(path).ends_with(ending))
    {
        return false;
    }
    if text.len() > MAX_SETTINGS_BYTES
        || !secrets::holds_settings(path)
        || is_listed_in_policy(cx, path)
    {
        // The parts of such a file cannot be told apart. If the team tracks it, it may change.
        return !text.is_empty() && committed.is_empty();
    }
    secrets::secret_values(text).iter().any(|secret| {
        !committed.contains(&text[secret.place.clone()])
            && (is_ignored || !secrets::is_meant_to_be_shared(secret, text))
    })
}

/// Whether the file is of a kind that holds secrets. An ordinary name costs no look at the disk.
pub fn is_secret(cx: &Context, path: &Path) -> bool {
    let is_secret = has_secret_name(cx, path)
        || is_listed_in_policy(cx, path)
        || is_hosts_login(cx, path)
        || has_secret_content(cx, path);
    is_secret && !cx.policy().files.not_secret.matches(&cx.place(path))
}

fn has_secret_name(cx: &Context, path: &Path) -> bool {
    // A folder named `.env` is usually a Python environment.
    secrets::is_secret_file(path) && cx.workspace().kind(path) != Some(FileKind::Directory)
}

fn is_listed_in_policy(cx: &Context, path: &Path) -> bool {
    let listed = &cx.policy().files.secret;
    !listed.is_empty() && listed.matches(&cx.place(path))
}

fn is_hosts_login(cx: &Context, path: &Path) -> bool {
    // Finding the host's folders reads its settings, which other names need not pay for.
    if !LOGIN_FILE_NAMES.contains(&paths::name(path)) {
        return false;
    }
    let login = plans::host_folders(cx).login;
    login.is_some_and(|login| cx.workspace().canonical(&login) == path)
}

/// Some kinds of file hold a secret only now and then, so their content decides.
fn has_secret_content(cx: &Context, path: &Path) -> bool {
    if !secrets::may_be_secret_file(path) {
        return false;
    }
    let Some(content) = cx.content(path) else {
        return false;
    };
    secrets::holds_secret(path, &String::from_utf8_lossy(&content.bytes))
}

/// The next step for an agent that wants to change a secret file, which it may not read first.
pub fn how_to_change(cx: &Context, path: &Path) -> String {
    // Only a file of variables can take one more line. It would ruin a key.
    if !paths::name(path).contains("env") {
        return "ask the user to make the change.".into();
    }
    let file = cx.word(path);
    // In Windows PowerShell, `>>` would append UTF-16.
    let append = cx.dialect().choose(
        format!("echo 'NAME=value' >> {file}"),
        format!("Add-Content {file} 'NAME=value'"),
    );
    format!("append a line with `{append}`, or ask the user to make the change.")
}
