//! How far a call may reach, which decides how much the journal looks at around it.
//!
//! | The call | Before and after it |
//! |---|---|
//! | only reads | Nothing. It has no [`Reach`]. |
//! | names every file that it writes | Those files are compared. |
//! | names a folder, or is opaque | The tree is scanned. |

use std::ops::Not;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::model::{EffectKind, Effects, FileKind, Nature, Target, WriteKind};
use crate::workspace::{Workspace, is_cache, is_generated};

/// A call that names more paths than this counts as opaque. The list is stored while the call runs.
const MAX_NAMED: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reach {
    /// The paths that it is predicted to change. A folder stands for all that is in it.
    pub named: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub moves: Vec<Move>,
    /// It may change files that are not named.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_opaque: bool,
    /// Only a scan can tell all that it changed.
    #[serde(skip_serializing_if = "Not::not")]
    pub needs_scan: bool,
    /// Something goes on after it has returned.
    #[serde(skip_serializing_if = "Not::not")]
    pub goes_on: bool,
    /// The folders in which it runs.
    #[serde(skip)]
    pub folders: Vec<PathBuf>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Reach {
    pub fn of(effects: &Effects, workspace: &Workspace) -> Reach {
        let mut reach = Reach::default();
        for kind in effects.kinds() {
            reach.add(kind, workspace);
        }
        if effects.may_change_more || effects.past_limit.is_some() {
            reach.make_opaque();
        }
        reach
    }

    fn add(&mut self, kind: &EffectKind, workspace: &Workspace) {
        match kind {
            EffectKind::Write(write) if write.kind != WriteKind::MakeDirectory => {
                self.add_target(&write.target, workspace);
            }
            EffectKind::Delete { target, .. } => self.add_target(target, workspace),
            EffectKind::Permissions { target, .. } => {
                self.add_target(target, workspace);
                // A link has no mode of its own.
                for path in target.paths() {
                    self.add_path(&workspace.real(path), workspace);
                }
            }
            EffectKind::Move { from, to } => {
                self.add_path(from, workspace);
                self.add_arrival(from, to, workspace);
                if self.moves.len() < MAX_NAMED && from.to_str().and(to.to_str()).is_some() {
                    let (from, to) = (from.clone(), to.clone());
                    self.moves.push(Move { from, to });
                }
            }
            EffectKind::Copy { from, to } => self.add_arrival(from, to, workspace),
            EffectKind::Git(git) => self.run_anything_in(&git.dir),
            EffectKind::Run(run) if matches!(run.nature, Nature::Opaque | Nature::Reformats) => {
                // A container may well have the project mounted, so a remote run counts too.
                self.make_opaque();
                self.goes_on |= run.detached;
                if let Some(dir) = &run.dir {
                    self.run_anything_in(dir);
                }
            }
            EffectKind::RemoteWrite(_) => self.make_opaque(),
            EffectKind::Run(run) => self.goes_on |= run.detached,
            _ => {}
        }
    }

    fn add_target(&mut self, target: &Target, workspace: &Workspace) {
        match target {
            Target::Path(_) | Target::Glob { .. } => {
                for path in target.paths() {
                    self.add_path(path, workspace);
                }
            }
            Target::Remote(_) => {}
            _ => self.make_opaque(),
        }
    }

    /// The write of `to` has been added as that of a file. If a folder arrives, its files are new too.
    fn add_arrival(&mut self, from: &Path, to: &Path, workspace: &Workspace) {
        let is_folder = workspace.kind(from) != Some(FileKind::File);
        self.needs_scan |= is_folder && holds_work(to, workspace);
    }

    fn add_path(&mut self, path: &Path, workspace: &Workspace) {
        if self.named.len() >= MAX_NAMED || path.to_str().is_none() {
            return self.make_opaque();
        }
        if self.named.iter().any(|named| named == path) {
            return;
        }
        let is_folder = workspace.kind(path) == Some(FileKind::Directory);
        self.needs_scan |= is_folder && holds_work(path, workspace);
        self.named.push(path.to_owned());
    }

    /// Adds a file that git or a search is predicted to destroy, which the command itself does not name.
    pub fn add_predicted_loss(&mut self, path: &Path) {
        if self.named.len() < MAX_NAMED && path.to_str().is_some() && !self.names(path) {
            self.named.push(path.to_owned());
        }
    }

    pub fn make_opaque(&mut self) {
        self.is_opaque = true;
        self.needs_scan = true;
    }

    fn run_anything_in(&mut self, folder: &Path) {
        self.make_opaque();
        if self.folders.len() < MAX_NAMED && !self.folders.iter().any(|known| known == folder) {
            self.folders.push(folder.to_owned());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.named.is_empty() && !self.needs_scan
    }

    pub fn names(&self, path: &Path) -> bool {
        self.named.iter().any(|named| path.starts_with(named))
    }
}

/// Whether a scan would find anything in this folder.
fn holds_work(folder: &Path, workspace: &Workspace) -> bool {
    let Some(inside) = workspace.project.relative_in_any_tree(folder) else {
        return workspace.project.root.starts_with(folder);
    };
    // Deeper down, a name such as `build` is often that of a source folder.
    let top = inside.iter().next().map(Path::new);
    !is_cache(inside) && !top.is_some_and(is_generated)
}
