//! What a git command may lose when git cannot tell us: every file that the command names.
//!
//! Nothing says which of them are unsaved, so they count as the files of a project without git do: they
//! pass after a snapshot. If they are too many for one, the most recently changed are taken.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::losses::{Loss, VcsStatus};
use super::tally::Tally;
use crate::model::{Git, GitAction};
use crate::util::{Time, paths};
use crate::workspace::keep::{MAX_BYTES, MAX_FILES};
use crate::workspace::{files, is_cache, is_generated};

/// The walk ends after this many entries.
const MAX_VISITED: usize = 100_000;

struct NamedFile {
    path: PathBuf,
    is_generated: bool,
    modified: Time,
    size: u64,
}

/// Adds the files that `git` names in the work tree at `top`, as many as a snapshot has room for.
pub fn add_named_files(tally: &mut Tally, git: &Git, top: &Path) {
    let mut named = files_below(&named_paths(git, top), top);
    named.sort_by_key(|file| (file.is_generated, Reverse(file.modified)));
    let total = named.len();
    let mut count = 0;
    let mut bytes = 0;
    for file in named {
        if count == MAX_FILES || bytes + file.size > MAX_BYTES {
            continue;
        }
        count += 1;
        bytes += file.size;
        tally
            .losses
            .files
            .push(Loss::outright(file.path, VcsStatus::Unversioned));
    }
    if count < total {
        tally.workspace.report_problem(format!(
            "a snapshot has room for only {count} of the {total} files that the command may change"
        ));
    }
}

/// Files and folders that hold all that the command may discard.
fn named_paths(git: &Git, top: &Path) -> BTreeSet<PathBuf> {
    let pathspecs: Vec<&String> = match &git.action {
        GitAction::Clean { pathspecs, .. } if pathspecs.is_empty() => {
            return BTreeSet::from([git.dir.clone()]);
        }
        GitAction::Discard { pathspecs, .. } if pathspecs.is_empty() => {
            return BTreeSet::from([top.to_owned()]);
        }
        GitAction::CheckoutEither { name, pathspecs } => pathspecs.iter().chain([name]).collect(),
        GitAction::Clean { pathspecs, .. }
        | GitAction::Discard { pathspecs, .. }
        | GitAction::Remove { pathspecs, .. } => pathspecs.iter().collect(),
        _ => Vec::new(),
    };
    pathspecs
        .into_iter()
        .map(|pathspec| paths::normalize(&widest_reach(pathspec, &git.dir, top)))
        .filter(|path| path.starts_with(top))
        .collect()
}

/// A file or folder that holds all that the pathspec can match.
fn widest_reach(pathspec: &str, dir: &Path, top: &Path) -> PathBuf {
    if let Some(path) = pathspec.strip_prefix(":(literal)") {
        return dir.join(path);
    }
    if pathspec.starts_with(':') {
        return top.to_owned();
    }
    let Some(wildcard) = pathspec.find(['*', '?', '[']) else {
        return dir.join(pathspec);
    };
    let (folder, _) = pathspec[..wildcard].rsplit_once('/').unwrap_or_default();
    dir.join(folder)
}

fn files_below(roots: &BTreeSet<PathBuf>, top: &Path) -> Vec<NamedFile> {
    let outermost = roots
        .iter()
        .filter(|root| !root.ancestors().skip(1).any(|dir| roots.contains(dir)));
    outermost
        .flat_map(|root| walk(root, top))
        .take(MAX_VISITED)
        .flatten()
        .filter_map(|entry| named_file(entry, top))
        .collect()
}

fn walk(root: &Path, top: &Path) -> impl Iterator<Item = walkdir::Result<DirEntry>> {
    WalkDir::new(root)
        .follow_root_links(false)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != ".git" && !is_cache(inside(entry.path(), top)))
}

/// `None` for anything but a file or a link.
fn named_file(entry: DirEntry, top: &Path) -> Option<NamedFile> {
    if !entry.file_type().is_file() && !entry.file_type().is_symlink() {
        return None;
    }
    let metadata = entry.metadata().ok()?;
    Some(NamedFile {
        is_generated: is_generated(inside(entry.path(), top)),
        modified: files::modified(&metadata),
        size: metadata.len(),
        path: entry.into_path(),
    })
}

fn inside<'p>(path: &'p Path, top: &Path) -> &'p Path {
    path.strip_prefix(top).unwrap_or(path)
}
