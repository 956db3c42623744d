//! What a few small files in `.git` tell, for the calls that must not start git.

use std::fs;
use std::path::{Path, PathBuf};

use super::files;
use crate::util::paths;

fn text(path: &Path) -> Option<String> {
    let (bytes, _) = files::read_start(path, 16 << 20).ok()?;
    Some(String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned())
}

pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|dir| fs::symlink_metadata(dir.join(".git")).is_ok())
}

/// The folder with this work tree's `HEAD`.
fn git_dir(top: &Path) -> PathBuf {
    let dot_git = top.join(".git");
    let named = text(&dot_git).and_then(|link| Some(top.join(link.strip_prefix("gitdir: ")?)));
    named.unwrap_or(dot_git)
}

pub fn index_file(top: &Path) -> PathBuf {
    git_dir(top).join("index")
}

/// The folder that all of a repository's work trees share.
fn common_dir(top: &Path) -> PathBuf {
    let own = git_dir(top);
    text(&own.join("commondir"))
        .map_or_else(|| own.clone(), |shared| paths::normalize(&own.join(shared)))
}

/// For a linked work tree only.
pub fn main_work_tree(top: &Path) -> Option<PathBuf> {
    let shared = top.join(".git").is_file().then(|| common_dir(top))?;
    fs::canonicalize(shared.parent().filter(|_| shared.ends_with(".git"))?).ok()
}

pub fn linked_work_trees(main: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(main.join(".git/worktrees"))
        .into_iter()
        .flatten()
        .flatten();
    let top = |entry: fs::DirEntry| {
        fs::canonicalize(
            entry
                .path()
                .join(text(&entry.path().join("gitdir"))?)
                .parent()?,
        )
        .ok()
    };
    entries.filter_map(top).collect()
}

pub fn branch(top: &Path) -> Option<String> {
    let head = text(&git_dir(top).join("HEAD"))?;
    head.strip_prefix("ref: refs/heads/")
        .filter(|name| *name != ".invalid")
        .map(str::to_owned)
}

pub fn other_branches(top: &Path) -> Vec<String> {
    let heads = common_dir(top).join("refs/heads");
    let loose = walkdir::WalkDir::new(&heads)
        .into_iter()
        .flatten()
        .filter(|it| it.file_type().is_file());
    let loose =
        loose.filter_map(|it| Some(it.path().strip_prefix(&heads).ok()?.to_str()?.to_owned()));
    let packed = text(&common_dir(top).join("packed-refs")).unwrap_or_default();
    let packed = packed
        .lines()
        .filter_map(|line| Some(line.split_once(" refs/heads/")?.1.to_owned()));
    let current = branch(top);
    loose
        .chain(packed)
        .filter(|name| Some(name) != current.as_ref())
        .collect()
}

pub fn has_stash(top: &Path) -> bool {
    common_dir(top).join("logs/refs/stash").exists()
}

pub fn remote_head(top: &Path) -> Option<String> {
    let head = text(&common_dir(top).join("refs/remotes/origin/HEAD"))?;
    head.strip_prefix("ref: refs/remotes/origin/")
        .map(str::to_owned)
}

pub fn head_commit(top: &Path) -> Option<String> {
    let head = text(&git_dir(top).join("HEAD"))?;
    let commit = match head.strip_prefix("ref: ") {
        None => head,
        Some(name) => text(&common_dir(top).join(name)).or_else(|| {
            let packed = text(&common_dir(top).join("packed-refs"))?;
            packed
                .lines()
                .find_map(|line| Some(line.strip_suffix(name)?.strip_suffix(' ')?.to_owned()))
        })?,
    };
    commit
        .bytes()
        .all(|byte| byte.is_ascii_hexdigit())
        .then_some(commit)
}

pub fn remote_url(top: &Path, remote: &str) -> Option<String> {
    let config = text(&common_dir(top).join("config"))?;
    let header = format!("[remote \"{remote}\"]");
    let lines = config
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != header)
        .skip(1);
    let mut settings = lines
        .take_while(|line| !line.starts_with('['))
        .filter_map(|line| line.split_once('='));
    settings
        .find(|(key, _)| key.trim() == "url")
        .map(|(_, url)| url.trim().trim_matches('"').to_owned())
}
