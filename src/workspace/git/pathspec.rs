//! Which files a git command's pathspecs take in, worked out without git.

use std::path::Path;

use crate::model::Git;
use crate::util::paths;
use crate::workspace::refs;

const EXCLUDING: &[&str] = &[":!", ":^", ":(exclude)"];

/// Whether a command with these pathspecs works on `path`. With none, it works on the whole work tree.
pub fn covers(git: &Git, pathspecs: &[String], path: &Path) -> bool {
    let Some(top) = refs::work_tree(&git.dir) else {
        return false;
    };
    if path.parent().and_then(refs::work_tree) != Some(top) {
        return false;
    }
    let mut is_included = None;
    for pathspec in pathspecs {
        match EXCLUDING.iter().find_map(|it| pathspec.strip_prefix(it)) {
            // After the short signs, a slash means the top of the work tree.
            Some(rest)
                if rest.starts_with('/') && names(&format!(":{rest}"), &git.dir, top, path) =>
            {
                return false;
            }
            Some(rest) if names(rest, &git.dir, top, path) => return false,
            Some(_) => {}
            // An exclusion with further magic, which we do not follow.
            None if pathspec.starts_with(":(") && pathspec.contains("exclude") => return false,
            None => *is_included.get_or_insert(false) |= names(pathspec, &git.dir, top, path),
        }
    }
    is_included.unwrap_or(pathspecs.is_empty() || path.starts_with(&git.dir))
}

fn names(pathspec: &str, dir: &Path, top: &Path, path: &Path) -> bool {
    let pattern = paths::normalize(&match pathspec.strip_prefix(":/") {
        Some(from_top) => top.join(from_top),
        None => dir.join(pathspec.trim_start_matches(":(literal)")),
    });
    path.starts_with(&pattern)
        || paths::wildcard(&pattern.to_string_lossy(), &path.to_string_lossy())
}
