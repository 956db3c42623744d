//! The files in a project that keep the guard on, and how git's clean-ups can be made to spare them.
//!
//! These *guard files* are the settings that hold our hook entries, and the personal policy. They are
//! often untracked or ignored, so an innocent `git stash -u` or `git clean` would take them away.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::{EffectKind, Git, GitAction, Ignored};
use crate::policy;
use crate::util::text;
use crate::workspace::{Repository, covers};

/// A longer next step would not fit in a message.
const MAX_ADVICE_BYTES: usize = 200;

const NAME_THE_PATHS: &str =
    "name the files or folders that you mean after `--`, and leave that one out.";

/// What a stash takes besides the changes to tracked files.
struct StashScope {
    untracked: bool,
    ignored: bool,
}

/// The guard files that the call would put in a stash.
pub fn stashed(cx: &Context) -> Vec<PathBuf> {
    let mut stashed = Vec::new();
    for kind in cx.effects().kinds() {
        if let EffectKind::Git(git) = kind
            && let GitAction::Stash {
                pathspecs,
                untracked,
                ignored,
                ..
            } = &git.action
        {
            let mut files = in_project(cx);
            files.retain(|file| covers(git, pathspecs, file));
            let scope = StashScope {
                untracked: *untracked,
                ignored: *ignored,
            };
            stashed.extend(taken_by_stash(cx, files, &scope));
        }
    }
    stashed
}

/// A command that stashes all changed and untracked files but the guard files.
pub fn safe_stash(cx: &Context) -> String {
    let scope = StashScope {
        untracked: true,
        ignored: false,
    };
    let exclusions: Vec<String> = taken_by_stash(cx, in_project(cx), &scope)
        .iter()
        .map(|file| format!("':!/{}'", git_name(cx, file)))
        .collect();
    if exclusions.is_empty() {
        return "git stash push -u".into();
    }
    format!("git stash push -u -- :/ {}", exclusions.join(" "))
}

/// The next step that spares `file`, if it is a stash or `git clean` that would take it.
pub fn how_to_spare(cx: &Context, file: &Path) -> Option<String> {
    let advice = if stashed(cx).iter().any(|stashed| stashed == file) {
        format!("leave it in place, with `{}`.", safe_stash(cx))
    } else {
        cx.effects().kinds().find_map(|kind| match kind {
            EffectKind::Git(git) => how_to_clean(cx, git, file),
            _ => None,
        })?
    };
    if advice.len() > MAX_ADVICE_BYTES {
        return Some(NAME_THE_PATHS.into());
    }
    Some(advice)
}

/// If `git` is a clean that takes `file`, the same command with the guard files left out.
fn how_to_clean(cx: &Context, git: &Git, file: &Path) -> Option<String> {
    let GitAction::Clean {
        options,
        pathspecs,
        ignored,
    } = &git.action
    else {
        return None;
    };
    let guard_files = in_project(cx);
    if !covers(git, pathspecs, file) || !guard_files.iter().any(|guarded| guarded == file) {
        return None;
    }
    // With `-X`, a pattern given with `-e` adds to what is removed. And a command that ran in
    // another folder would mean something else here.
    if *ignored == Ignored::Only || git.dir != cx.cwd() {
        return Some(NAME_THE_PATHS.into());
    }

    let mut words = vec!["git clean -f".to_owned()];
    words.extend(quoted(options));
    if *ignored == Ignored::Too {
        words.push("-x".into());
    }
    for guarded in &guard_files {
        words.push(format!("-e /{}", git_name(cx, guarded)));
    }
    if !pathspecs.is_empty() {
        words.push("--".into());
        words.extend(quoted(pathspecs));
    }
    Some(format!("leave it in place, with `{}`.", words.join(" ")))
}

fn quoted(words: &[String]) -> impl Iterator<Item = String> {
    words.iter().map(|word| text::shell_word(word).into_owned())
}

/// The guard files that the project has now.
fn in_project(cx: &Context) -> Vec<PathBuf> {
    let root = &cx.workspace().project.root;
    let mut files = (cx.guarded().settings_files)(root, None);
    files.retain(|file| file.starts_with(root) && !hook_entries_in(cx, file).is_empty());
    let local_policy = root.join(policy::LOCAL_FILE_NAME);
    if cx.workspace().kind(&local_policy).is_some() {
        files.push(local_policy);
    }
    files
}

fn hook_entries_in(cx: &Context, file: &Path) -> Vec<String> {
    match cx.content(file) {
        Some(content) => hook_entries(cx, &content.bytes),
        None => Vec::new(),
    }
}

fn hook_entries(cx: &Context, settings: &[u8]) -> Vec<String> {
    (cx.guarded().entries)(&String::from_utf8_lossy(settings))
}

/// Those of `files` that a stash would remove, or would strip of their hooks.
fn taken_by_stash(cx: &Context, mut files: Vec<PathBuf>, scope: &StashScope) -> Vec<PathBuf> {
    if files.is_empty() {
        return files;
    }
    let workspace = cx.workspace();
    let Some(repository) = workspace.repository(&workspace.project.root) else {
        return Vec::new();
    };
    let unsaved = repository.unsaved_below(&files).unwrap_or_default();
    files.retain(|file| {
        let Some(status) = unsaved.iter().find(|entry| file.starts_with(&entry.path)) else {
            return false;
        };
        if status.is_tracked() {
            has_uncommitted_hooks(cx, &repository, file)
        } else if status.is_ignored() {
            scope.ignored
        } else {
            scope.untracked
        }
    });
    files
}

/// A stash puts a tracked file back as it was committed, which does no harm if the hooks were too.
fn has_uncommitted_hooks(cx: &Context, repository: &Repository, file: &Path) -> bool {
    let committed = repository.content_at_head(&git_name(cx, file));
    let committed = hook_entries(cx, &committed.unwrap_or_default());
    hook_entries_in(cx, file)
        .iter()
        .any(|entry| !committed.contains(entry))
}

/// The file's path from the project's root, with the forward slashes that git uses everywhere.
fn git_name(cx: &Context, file: &Path) -> String {
    let root = &cx.workspace().project.root;
    let inside = file.strip_prefix(root).unwrap_or(file);
    inside.to_string_lossy().replace('\\', "/")
}
