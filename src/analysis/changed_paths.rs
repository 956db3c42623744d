//! Every path that a call is about to change in any way, for asking whether a certain file is among them.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::context::Context;
use super::{destruction, guard_files};
use crate::model::{EffectKind, GitAction, WriteKind};
use crate::util::paths;
use crate::workspace::Workspace;

/// The paths that a call writes, deletes, moves, stashes or changes the permissions of.
pub struct ChangedPaths<'a> {
    workspace: &'a Workspace,
    list: Vec<ChangedPath>,
    /// The last name of each path, in lower case. This settles most questions without a pass over `list`,
    /// which a glob can make very long.
    names: HashSet<String>,
}

struct ChangedPath {
    path: PathBuf,
    /// If it is a folder, all that is in it goes too.
    with_contents: bool,
}

impl<'a> ChangedPaths<'a> {
    pub fn of_call(cx: &Context<'a>) -> Self {
        let mut changed = ChangedPaths {
            workspace: cx.workspace(),
            list: Vec::new(),
            names: HashSet::new(),
        };
        for kind in cx.effects().kinds() {
            changed.add_effect(cx, kind);
        }
        changed.add_with_contents(guard_files::stashed(cx));
        if destruction::may_destroy(cx) {
            changed.add_with_contents(cx.losses().doomed.iter().cloned());
        }
        changed.names = changed.paths().map(lower_case_name).collect();
        changed
    }

    fn add_effect(&mut self, cx: &Context, kind: &EffectKind) {
        match kind {
            EffectKind::Write(write) if write.kind != WriteKind::MakeDirectory => {
                self.add(cx.workspace().members(&write.target));
            }
            // A folder that really goes with its contents is added from the call's losses.
            EffectKind::Permissions { target, .. } | EffectKind::Delete { target, .. } => {
                self.add(target.paths().iter().cloned());
            }
            EffectKind::Move { from, .. } => self.add_with_contents([from.clone()]),
            EffectKind::Git(git) => {
                if let GitAction::Remove { pathspecs, .. } = &git.action {
                    let removed = pathspecs.iter().map(|spec| git.dir.join(spec));
                    self.add_with_contents(removed.map(|path| paths::normalize(&path)));
                }
            }
            _ => {}
        }
    }

    fn add(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.list.extend(paths.into_iter().map(|path| ChangedPath {
            path,
            with_contents: false,
        }));
    }

    fn add_with_contents(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        self.list.extend(paths.into_iter().map(|path| ChangedPath {
            path,
            with_contents: true,
        }));
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.list.iter().map(|change| change.path.as_path())
    }

    /// Whether any folder goes with all that is in it.
    pub fn takes_contents(&self) -> bool {
        self.list.iter().any(|change| change.with_contents)
    }

    /// Whether a path is changed whose last name is that of `file`.
    pub fn has_name_of(&self, file: &Path) -> bool {
        self.names.contains(&lower_case_name(file))
    }

    /// Whether `file` is changed, by name or along with a folder that holds it.
    pub fn includes(&self, file: &Path) -> bool {
        if !file.ancestors().any(|path| self.has_name_of(path)) {
            return false;
        }
        self.list.iter().any(|change| {
            self.workspace.is_same_path(&change.path, file)
                || (change.with_contents && file.starts_with(&change.path))
        })
    }
}

fn lower_case_name(path: &Path) -> String {
    paths::name(path).to_lowercase()
}
