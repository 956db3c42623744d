//! The files in a project that keep the guard on, and how git's clean-ups can be made to spare them.

use std::path::{Path, PathBuf};

use super::context::Context;
use crate::model::{EffectKind, Git, GitAction, Ignored};
use crate::policy;
use crate::util::text;
use crate::workspace::{Repository, covers};

/// A longer command would not fit in a message.
const MAX_ADVICE: usize = 200;

/// Settings that hold our hooks, and the personal policy.
fn in_project(cx: &Context) -> Vec<PathBuf> {
    let root = &cx.workspace().project.root;
    let mut files = (cx.guarded().settings_files)(root, None);
    files.retain(|file| file.starts_with(root) && !entries_in(cx, file).is_empty());
    let local_policy = root.join(policy::LOCAL_FILE_NAME);
    if cx.workspace().kind(&local_policy).is_some() {
        files.push(local_policy);
    }
    files
}

fn entries_in(cx: &Context, file: &Path) -> Vec<String> {
    let Some(content) = cx.content(file) else {
        return Vec::new();
    };
    (cx.guarded().entries)(&String::from_utf8_lossy(&content.bytes))
}

/// Those that the call would put in a stash.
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
            stashed.extend(taken_by_stash(cx, files, *untracked, *ignored));
        }
    }
    stashed
}

fn taken_by_stash(
    cx: &Context,
    mut files: Vec<PathBuf>,
    untracked: bool,
    ignored: bool,
) -> Vec<PathBuf> {
    let repository = cx.workspace().repository(&cx.workspace().project.root);
    let Some(repository) = repository.filter(|_| !files.is_empty()) else {
        return Vec::new();
    };
    let entries = repository.unsaved_below(&files).unwrap_or_default();
    files.retain(|file| {
        let entry = entries.iter().find(|it| file.starts_with(&it.path));
        match entry.map(|it| it.index) {
            None => false,
            Some(b'!') => ignored,
            Some(b'?') => untracked,
            Some(_) => has_uncommitted_hooks(cx, &repository, file),
        }
    });
    files
}

/// A stash puts a tracked file back as it was committed, which does no harm if the hooks were too.
fn has_uncommitted_hooks(cx: &Context, repository: &Repository, file: &Path) -> bool {
    let name = format!("HEAD:{}", from_top(cx, file));
    let committed = repository.ask(&repository.top, ["cat-file", "blob", &name]);
    let committed =
        (cx.guarded().entries)(&String::from_utf8_lossy(&committed.unwrap_or_default()));
    entries_in(cx, file)
        .iter()
        .any(|entry| !committed.contains(entry))
}

fn from_top(cx: &Context, file: &Path) -> String {
    let inside = file
        .strip_prefix(&cx.workspace().project.root)
        .unwrap_or(file);
    inside.to_string_lossy().replace('\\', "/")
}

/// A command that stashes all changed and untracked files but the guard's.
pub fn safe_stash(cx: &Context) -> String {
    let exposed = taken_by_stash(cx, in_project(cx), true, false);
    if exposed.is_empty() {
        return "git stash push -u".into();
    }
    let exclusions: Vec<String> = exposed
        .iter()
        .map(|file| format!("':!/{}'", from_top(cx, file)))
        .collect();
    format!("git stash push -u -- :/ {}", exclusions.join(" "))
}

/// The next step, if it is a stash or `git clean` that would take `file`.
pub fn how_to_spare(cx: &Context, file: &Path) -> Option<String> {
    let advice = if stashed(cx).iter().any(|it| it == file) {
        format!("leave it in place, with `{}`.", safe_stash(cx))
    } else {
        cx.effects().kinds().find_map(|kind| match kind {
            EffectKind::Git(git) => how_to_clean(cx, git, file),
            _ => None,
        })?
    };
    if advice.len() > MAX_ADVICE {
        return Some(NAME_THE_PATHS.into());
    }
    Some(advice)
}

const NAME_THE_PATHS: &str =
    "name the files or folders that you mean after `--`, and leave that one out.";

fn how_to_clean(cx: &Context, git: &Git, file: &Path) -> Option<String> {
    let GitAction::Clean {
        options,
        pathspecs,
        ignored,
    } = &git.action
    else {
        return None;
    };
    let files = in_project(cx);
    if !covers(git, pathspecs, file) || !files.iter().any(|it| it == file) {
        return None;
    }
    // With `-X`, a pattern given with `-e` adds to what is removed.
    if *ignored == Ignored::Only || git.dir != cx.cwd() {
        return Some(NAME_THE_PATHS.into());
    }
    let mut words = vec!["git clean -f".to_owned()];
    words.extend(options.iter().map(|it| text::shell_word(it).into_owned()));
    if *ignored == Ignored::Too {
        words.push("-x".into());
    }
    words.extend(files.iter().map(|it| format!("-e /{}", from_top(cx, it))));
    if !pathspecs.is_empty() {
        words.push("--".into());
        words.extend(pathspecs.iter().map(|it| text::shell_word(it).into_owned()));
    }
    Some(format!("leave it in place, with `{}`.", words.join(" ")))
}
