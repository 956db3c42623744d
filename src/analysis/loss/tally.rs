//! Collects a call's losses, effect by effect.
//!
//! A path that is removed is only *doomed* at first, since it may well be committed. The doomed paths
//! wait until [`Tally::finish`], so that git is asked once about all of them.

use std::collections::BTreeSet;
use std::mem;
use std::path::{Path, PathBuf};

use super::losses::{Loss, Losses, VcsStatus};
use super::prior_steps::CommandLine;
use super::survey::{self, UnsavedFile};
use crate::model::FileKind;
use crate::workspace::Workspace;

/// Of the effects that doom one and the same path, only this many are looked at.
const MAX_EFFECTS_PER_PATH: usize = 8;

/// The losses that have been found so far. An effect is named by its `index` in the call's list.
pub struct Tally<'a> {
    pub workspace: &'a Workspace,
    pub line: &'a CommandLine<'a>,
    pub losses: Losses,
    waiting: Vec<Doomed>,
}

/// How an effect gets rid of what is at a path.
#[derive(Clone, Copy, PartialEq)]
pub enum Removal {
    /// It deletes files and links, and fails on a folder.
    DeleteFiles,
    /// It also deletes folders, with all that is in them.
    DeleteTrees,
    Overwrite,
}

/// A path that an effect removes or replaces.
struct Doomed {
    path: PathBuf,
    index: usize,
    removal: Removal,
    /// It is lost under a name that an earlier step gave it, so that step does not save it.
    is_renamed: bool,
}

impl<'a> Tally<'a> {
    pub fn new(workspace: &'a Workspace, line: &'a CommandLine<'a>) -> Tally<'a> {
        Tally {
            workspace,
            line,
            losses: Losses::default(),
            waiting: Vec::new(),
        }
    }

    /// Notes that an effect removes `paths`, and with them whatever earlier steps move there.
    pub fn doom(&mut self, index: usize, paths: Vec<PathBuf>, removal: Removal) {
        for path in paths {
            for former in self.line.before(index).former_names(&path) {
                self.add_if_removable(Doomed {
                    path: former,
                    index,
                    removal,
                    is_renamed: true,
                });
            }
            self.add_if_removable(Doomed {
                path,
                index,
                removal,
                is_renamed: false,
            });
        }
    }

    fn add_if_removable(&mut self, doomed: Doomed) {
        let is_removable = match self.workspace.kind(&doomed.path) {
            Some(FileKind::File | FileKind::Link) => true,
            Some(FileKind::Directory) => doomed.removal == Removal::DeleteTrees,
            _ => false,
        };
        if is_removable {
            self.waiting.push(doomed);
        }
    }

    /// Notes that an effect throws away a file's changes, which git has already said are unsaved.
    pub fn discard(&mut self, index: usize, path: PathBuf) {
        self.losses.doomed.push(path.clone());
        let prior = self.line.before(index);
        if prior.saves(&path, VcsStatus::Modified) {
            return;
        }
        self.losses.files.push(Loss {
            copied: prior.copies(&path),
            ..Loss::outright(path, VcsStatus::Modified)
        });
    }

    /// Looks for unsaved files below the doomed paths, and returns all the losses.
    pub fn finish(mut self) -> Losses {
        let mut waiting = mem::take(&mut self.waiting);
        waiting.sort_by(|a, b| a.path.cmp(&b.path));
        let roots: BTreeSet<PathBuf> = waiting.iter().map(|doomed| doomed.path.clone()).collect();
        for file in survey::unsaved_files(self.workspace, &roots) {
            for root in file.path.ancestors() {
                for doomed in doomed_at(&waiting, root) {
                    self.lose(&file, doomed);
                }
            }
        }
        self.losses.doomed.extend(roots);
        // A file that is lost in several ways is listed once, in the worst of them.
        let files = &mut self.losses.files;
        files.sort_by(|a, b| (&a.path, a.copied, a.replaced).cmp(&(&b.path, b.copied, b.replaced)));
        files.dedup_by(|a, b| a.path == b.path);
        self.losses
    }

    fn lose(&mut self, file: &UnsavedFile, doomed: &Doomed) {
        let prior = self.line.before(doomed.index);
        if !doomed.is_renamed && prior.saves(&file.path, file.status) {
            return;
        }
        self.losses.files.push(Loss {
            replaced: doomed.removal == Removal::Overwrite,
            copied: prior.copies(&file.path),
            ..Loss::outright(file.path.clone(), file.status)
        });
    }
}

/// The entries for exactly `path`, in a list that is sorted by path.
fn doomed_at<'d>(sorted: &'d [Doomed], path: &Path) -> impl Iterator<Item = &'d Doomed> {
    let start = sorted.partition_point(|doomed| doomed.path.as_path() < path);
    sorted[start..]
        .iter()
        .take(MAX_EFFECTS_PER_PATH)
        .take_while(move |doomed| doomed.path == path)
}
