//! What a few small files in `.git` tell.
//!
//! Starting git costs more than a whole ordinary hook, so simple facts, such as the current branch, are
//! read from git's files directly. Where they are stored in a way that we do not read, the answer is
//! `None` or empty. Throughout, `top` is the top folder of a work tree.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::files;
use crate::util::paths;

const MAX_BYTES: u64 = 16 << 20;
/// What `HEAD` names when the real references are kept in a reftable.
const REFTABLE_PLACEHOLDER: &str = ".invalid";

/// The top of the innermost work tree that holds `path`.
pub fn work_tree(path: &Path) -> Option<&Path> {
    path.ancestors()
        .find(|dir| fs::symlink_metadata(dir.join(".git")).is_ok())
}

/// The file in which git keeps this work tree's index.
pub fn index_file(top: &Path) -> PathBuf {
    git_dir(top).join("index")
}

/// The main work tree, if the one at `top` is linked to it.
pub fn main_work_tree(top: &Path) -> Option<PathBuf> {
    if !top.join(".git").is_file() {
        return None;
    }
    let common = common_dir(top);
    // A submodule and a bare repository keep their files under other names.
    if !common.ends_with(".git") {
        return None;
    }
    dunce::canonicalize(common.parent()?).ok()
}

/// The tops of the work trees that are linked to the one at `main`.
pub fn linked_work_trees(main: &Path) -> Vec<PathBuf> {
    files::entries(&main.join(".git/worktrees"))
        .filter_map(|git_dir| linked_top(&git_dir))
        .collect()
}

/// A linked work tree's git folder has a file that points back at the work tree's `.git`.
fn linked_top(git_dir: &Path) -> Option<PathBuf> {
    let dot_git = git_dir.join(read(&git_dir.join("gitdir"))?);
    dunce::canonicalize(dot_git.parent()?).ok()
}

/// The branch that is checked out.
pub fn branch(top: &Path) -> Option<String> {
    let head = read(&git_dir(top).join("HEAD"))?;
    head.strip_prefix("ref: refs/heads/")
        .filter(|name| *name != REFTABLE_PLACEHOLDER)
        .map(str::to_owned)
}

/// The local branches, apart from the one that is checked out.
pub fn other_branches(top: &Path) -> Vec<String> {
    let common = common_dir(top);
    let mut names = loose_branches(&common);
    names.extend(packed_branches(&common));
    if let Some(current) = branch(top) {
        names.retain(|name| *name != current);
    }
    names
}

/// The branches that have a file each.
fn loose_branches(common: &Path) -> Vec<String> {
    let heads = common.join("refs/heads");
    let mut names = Vec::new();
    for entry in WalkDir::new(&heads).into_iter().flatten() {
        if entry.file_type().is_file()
            && let Ok(inside) = entry.path().strip_prefix(&heads)
            && let Some(name) = inside.to_str()
        {
            names.push(name.replace(std::path::MAIN_SEPARATOR, "/"));
        }
    }
    names
}

/// The branches in `packed-refs`, whose lines read `COMMIT refs/heads/NAME`.
fn packed_branches(common: &Path) -> Vec<String> {
    read(&common.join("packed-refs"))
        .unwrap_or_default()
        .lines()
        .filter_map(|line| line.split_once(" refs/heads/"))
        .map(|(_, name)| name.to_owned())
        .collect()
}

/// The default branch of the remote `origin`.
pub fn remote_head(top: &Path) -> Option<String> {
    let head = read(&common_dir(top).join("refs/remotes/origin/HEAD"))?;
    head.strip_prefix("ref: refs/remotes/origin/")
        .map(str::to_owned)
}

/// The hash of the commit that is checked out.
pub fn head_commit(top: &Path) -> Option<String> {
    let head = read(&git_dir(top).join("HEAD"))?;
    let commit = match head.strip_prefix("ref: ") {
        Some(reference) => resolve(&common_dir(top), reference)?,
        None => head,
    };
    if !commit.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return None;
    }
    Some(commit)
}

/// What a reference such as `refs/heads/main` points at.
fn resolve(common: &Path, reference: &str) -> Option<String> {
    if let Some(loose) = read(&common.join(reference)) {
        return Some(loose);
    }
    read(&common.join("packed-refs"))?
        .lines()
        .find_map(|line| line.strip_suffix(reference)?.strip_suffix(' '))
        .map(str::to_owned)
}

/// The address of the remote with that name.
pub fn remote_url(top: &Path, remote: &str) -> Option<String> {
    let config = read(&common_dir(top).join("config"))?;
    let header = format!("[remote \"{remote}\"]");
    let section = config
        .lines()
        .map(str::trim)
        .skip_while(|line| *line != header)
        .skip(1)
        .take_while(|line| !line.starts_with('['));
    for line in section {
        if let Some((key, url)) = line.split_once('=')
            && key.trim() == "url"
        {
            return Some(url.trim().trim_matches('"').to_owned());
        }
    }
    None
}

/// The folder with this work tree's `HEAD`. It is `.git`, unless that is a file that names another.
fn git_dir(top: &Path) -> PathBuf {
    let dot_git = top.join(".git");
    if let Some(pointer) = read(&dot_git)
        && let Some(named) = pointer.strip_prefix("gitdir: ")
    {
        return top.join(named);
    }
    dot_git
}

/// The folder that all of a repository's work trees share.
fn common_dir(top: &Path) -> PathBuf {
    let own = git_dir(top);
    match read(&own.join("commondir")) {
        Some(shared) => paths::normalize(&own.join(shared)),
        None => own,
    }
}

/// A file's text, without the line ending at its end.
fn read(path: &Path) -> Option<String> {
    let (bytes, _) = files::read_start(path, MAX_BYTES).ok()?;
    Some(String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned())
}

/// The commits of the stash entries, oldest first. Each line of the log starts with the commit before
/// and the commit after.
pub fn stash_commits(top: &Path) -> Vec<String> {
    let log = read(&common_dir(top).join("logs/refs/stash")).unwrap_or_default();
    let commits = log.lines().filter_map(|line| line.split(' ').nth(1));
    commits
        .filter(|commit| commit.bytes().all(|byte| byte.is_ascii_hexdigit()))
        .map(str::to_owned)
        .collect()
}
