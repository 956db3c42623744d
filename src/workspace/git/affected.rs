//! The files in a work tree that a git command would overwrite or remove.
//!
//! Unlike a list of losses, it includes the files whose content git could give back: a policy that
//! protects a file forbids changing it at all.

use std::path::{Path, PathBuf};

use super::repository::Repository;
use crate::model::{Git, GitAction};

impl Repository<'_> {
    /// The files that `git` would change. A folder stands for all that is in it.
    pub fn files_changed_by(&self, git: &Git) -> Vec<PathBuf> {
        let dir = &git.dir;
        match &git.action {
            GitAction::Discard {
                pathspecs, source, ..
            } => match source.as_deref().and_then(|source| self.commit(source)) {
                Some(commit) => self.differing_from(&commit, dir, pathspecs),
                None => self.modified(dir, pathspecs),
            },
            GitAction::CheckoutEither { name, pathspecs } => match self.commit(name) {
                // This is a switch of branch, which git refuses if it would lose a change.
                Some(_) if pathspecs.is_empty() => Vec::new(),
                Some(commit) => self.differing_from(&commit, dir, pathspecs),
                None => self.modified(dir, &[std::slice::from_ref(name), pathspecs].concat()),
            },
            GitAction::Stash {
                pathspecs,
                untracked,
                ..
            } => {
                let mut files = self.modified(dir, pathspecs);
                if *untracked {
                    let query = ["ls-files", "--others", "--exclude-standard"];
                    files.extend(self.listed_among(&query, dir, pathspecs));
                }
                files
            }
            GitAction::Remove { pathspecs, .. } => self.listed_among(&["ls-files"], dir, pathspecs),
            GitAction::Clean {
                options,
                pathspecs,
                ignored,
            } => self.cleaned(dir, options, pathspecs, *ignored),
            GitAction::RemoveWorktree(path) => vec![path.clone()],
            _ => Vec::new(),
        }
    }

    fn modified(&self, dir: &Path, pathspecs: &[String]) -> Vec<PathBuf> {
        let changes = self.changes(dir, pathspecs);
        changes.into_iter().map(|entry| entry.path).collect()
    }

    /// The files that are modified, or that are not as `commit` has them.
    fn differing_from(&self, commit: &str, dir: &Path, pathspecs: &[String]) -> Vec<PathBuf> {
        let mut files = self.modified(dir, pathspecs);
        let query = ["diff", "--name-only", "--relative", commit];
        files.extend(self.listed_among(&query, dir, pathspecs));
        files
    }

    /// The files that `query` prints when it is limited to `pathspecs`.
    fn listed_among(&self, query: &[&str], dir: &Path, pathspecs: &[String]) -> Vec<PathBuf> {
        let mut args: Vec<String> = query.iter().map(|&word| word.to_owned()).collect();
        args.push("--".into());
        args.extend_from_slice(pathspecs);
        self.listed(dir, &args)
    }
}
