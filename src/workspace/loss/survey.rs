//! Finds, below some paths, the files that no commit holds and no tool can make again.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::VcsStatus;
use crate::model::FileKind;
use crate::util::paths;
use crate::util::text::among;
use crate::workspace::keep::MAX_FILES;
use crate::workspace::{Repository, Workspace, Zone, is_cache, is_generated, refs};

pub fn unsaved(workspace: &Workspace, roots: &BTreeSet<PathBuf>) -> Vec<(PathBuf, VcsStatus)> {
    let mut survey = Survey {
        workspace,
        found: Vec::new(),
    };
    let mut by_repository: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    let mut outer: Option<&PathBuf> = None;
    for root in roots {
        if outer.is_some_and(|outer| root.starts_with(outer)) {
            continue;
        }
        outer = Some(root);
        if let Some((top, path)) = survey.root(root) {
            by_repository.entry(top).or_default().push(path);
        }
    }
    for (top, paths) in by_repository {
        survey.in_repository(&Repository::new(top, workspace), &paths);
    }
    survey.found
}

struct Survey<'w> {
    workspace: &'w Workspace,
    found: Vec<(PathBuf, VcsStatus)>,
}

impl Survey<'_> {
    /// Surveys one root, or returns the repository to ask about it.
    fn root(&mut self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let workspace = self.workspace;
        let zone = workspace.zone(path);
        if zone != Zone::Project && workspace.project.root.starts_with(path) {
            self.whole(&workspace.project.root, VcsStatus::Unversioned);
        }
        match zone {
            _ if self.is_cache(path) => {}
            Zone::Temporary => {}
            Zone::Outside => self.walk(path, VcsStatus::Outside),
            Zone::Project => match path.ancestors().find(|dir| dir.ends_with(".git")) {
                Some(git_dir) if holds_history(path, git_dir) => {
                    self.found.push((path.to_owned(), VcsStatus::History))
                }
                Some(_) => {}
                None if self.is_repository(path) => self.whole(path, VcsStatus::Unversioned),
                None => match path.parent().and_then(refs::work_tree) {
                    Some(top) => return Some((top.to_owned(), path.to_owned())),
                    None => self.walk(path, VcsStatus::Unversioned),
                },
            },
        }
        None
    }

    fn is_cache(&self, path: &Path) -> bool {
        let from_home = || path.strip_prefix(self.workspace.home()?).ok();
        is_cache(
            self.workspace
                .project
                .relative(path)
                .or_else(from_home)
                .unwrap_or(path),
        ) || ["/var/cache", "/var/lib/apt/lists"]
            .iter()
            .any(|cache| path.starts_with(cache))
    }

    fn is_generated(&self, path: &Path) -> bool {
        self.workspace
            .project
            .relative(path)
            .is_some_and(is_generated)
    }

    fn is_repository(&self, dir: &Path) -> bool {
        self.workspace.kind(dir) == Some(FileKind::Directory)
            && self.workspace.kind(&dir.join(".git")).is_some()
    }

    /// A folder that may be a repository of its own. If it is not, its files have the given standing.
    fn whole(&mut self, dir: &Path, standing: VcsStatus) {
        if !self.is_repository(dir) {
            return self.walk(dir, standing);
        }
        let repository = Repository::new(dir.to_owned(), self.workspace);
        let git_dir = dir.join(".git");
        if git_dir.is_dir() && (dir == self.workspace.project.main || !repository.is_all_pushed()) {
            self.found.push((git_dir, VcsStatus::History));
        }
        self.in_repository(&repository, &[dir.to_owned()]);
    }

    /// `paths` are sorted, and none holds another.
    fn in_repository(&mut self, repository: &Repository, paths: &[PathBuf]) {
        let Some(entries) = repository.unsaved_below(paths) else {
            return paths
                .iter()
                .for_each(|path| self.walk(path, VcsStatus::Unversioned));
        };
        for entry in entries {
            let standing = match entry.index {
                b'!' => VcsStatus::Ignored,
                b'?' if self.is_generated(&entry.path) => VcsStatus::Generated,
                b'?' => VcsStatus::Untracked,
                _ => VcsStatus::Modified,
            };
            // An entry may lie below one of the paths, or be an ignored folder above several.
            let next = paths.partition_point(|path| *path <= entry.path);
            let is_below = next > 0 && entry.path.starts_with(&paths[next - 1]);
            let inside = paths[next..]
                .iter()
                .take_while(|path| path.starts_with(&entry.path));
            for path in is_below.then_some(&entry.path).into_iter().chain(inside) {
                if !self.is_disposable(path, standing) {
                    self.whole(path, standing);
                }
            }
        }
    }

    fn is_disposable(&self, path: &Path, standing: VcsStatus) -> bool {
        let is_log = path.extension().is_some_and(|ending| ending == "log");
        match standing {
            VcsStatus::Modified => false,
            VcsStatus::Ignored => {
                self.is_cache(path)
                    || self.is_generated(path) && !is_log
                    || path.join("CACHEDIR.TAG").exists()
            }
            _ => self.is_cache(path),
        }
    }

    /// Lists files, but no more than it takes to know that they are too many for a snapshot.
    fn walk(&mut self, root: &Path, standing: VcsStatus) {
        let mut walk = WalkDir::new(root).follow_root_links(false).into_iter();
        let mut left = MAX_FILES + 1;
        while let Some(entry) = walk.next().filter(|_| left > 0) {
            let Ok(entry) = entry else { continue };
            let is_dir = entry.file_type().is_dir();
            let is_nested = entry.depth() > 0
                && is_dir
                && standing != VcsStatus::Outside
                && self.is_repository(entry.path());
            let is_history =
                is_dir && standing != VcsStatus::Outside && entry.file_name() == ".git";
            if is_nested
                || is_history
                || entry.depth() > 0 && self.is_disposable(entry.path(), standing)
            {
                if is_nested {
                    self.whole(entry.path(), standing);
                }
                if is_dir {
                    walk.skip_current_dir();
                }
            } else if entry.file_type().is_symlink()
                || entry
                    .metadata()
                    .is_ok_and(|it| it.is_file() && it.len() > 0)
            {
                let generated =
                    standing == VcsStatus::Unversioned && self.is_generated(entry.path());
                self.found.push((
                    entry.into_path(),
                    if generated {
                        VcsStatus::Generated
                    } else {
                        standing
                    },
                ));
                left -= 1;
            }
        }
    }
}

/// Locks, hooks and the leftovers of a merge hold no commits.
fn holds_history(path: &Path, git_dir: &Path) -> bool {
    let part = path
        .strip_prefix(git_dir)
        .ok()
        .and_then(|inside| inside.iter().next()?.to_str());
    let is_remote_ref = path.starts_with(git_dir.join("refs/remotes"))
        || path.starts_with(git_dir.join("refs/original"));
    !paths::name(path).ends_with(".lock")
        && !is_remote_ref
        && part
            .is_none_or(|part| among(part, "objects refs packed-refs reftable HEAD logs modules"))
}
