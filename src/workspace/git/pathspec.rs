//! Which files a git command works on, worked out without git.
//!
//! A *pathspec* is git's argument for choosing files: a path or a glob, which may start with "magic"
//! such as `:/` (from the top of the work tree) or `:!` (leave these out).

use std::path::Path;

use crate::model::Git;
use crate::util::{Platform, paths};
use crate::workspace::refs;

const EXCLUDING_MAGIC: &[&str] = &[":!", ":^", ":(exclude)"];

/// Whether a command with these pathspecs works on `path`. With none, it works on the whole work tree.
pub fn covers(git: &Git, pathspecs: &[String], path: &Path) -> bool {
    let Some(top) = refs::work_tree(&git.dir) else {
        return false;
    };
    if path.parent().and_then(refs::work_tree) != Some(top) {
        return false;
    }
    if pathspecs.is_empty() {
        return true;
    }
    let mut has_inclusion = false;
    let mut is_included = false;
    for pathspec in pathspecs {
        if let Some(excluded) = excluded_by(pathspec) {
            if excludes(excluded, &git.dir, top, path) {
                return false;
            }
        } else if pathspec.starts_with(":(") && pathspec.contains("exclude") {
            // We do not follow an exclusion with further magic, so it may leave out anything.
            return false;
        } else {
            has_inclusion = true;
            is_included |= names(pathspec, &git.dir, top, path);
        }
    }
    if has_inclusion {
        return is_included;
    }
    // Exclusions alone are taken out of the folder in which git runs.
    path.starts_with(&git.dir)
}

/// What follows the magic, if the pathspec is an exclusion.
fn excluded_by(pathspec: &str) -> Option<&str> {
    EXCLUDING_MAGIC
        .iter()
        .find_map(|magic| pathspec.strip_prefix(magic))
}

fn excludes(excluded: &str, dir: &Path, top: &Path, path: &Path) -> bool {
    // After the short magic, a slash means the top of the work tree.
    if excluded.starts_with('/') && names(&format!(":{excluded}"), dir, top, path) {
        return true;
    }
    names(excluded, dir, top, path)
}

/// Whether `pathspec`, given in `dir`, names `path` or a folder above it.
fn names(pathspec: &str, dir: &Path, top: &Path, path: &Path) -> bool {
    let pattern = match pathspec.strip_prefix(":/") {
        Some(from_top) => top.join(from_top),
        None => dir.join(pathspec.trim_start_matches(":(literal)")),
    };
    let pattern = paths::normalize(&pattern);
    path.starts_with(&pattern)
        || paths::wildcard(
            &Platform::HOST.with_slashes(&pattern),
            &Platform::HOST.with_slashes(path),
        )
}
