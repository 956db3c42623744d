//! What a mirror deletes: the entries of its destination that none of its sources has.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::model::{FileKind, Search, Target};
use crate::shell::interpreter::Interpreter;

/// If this many entries of an extraneous folder hold nothing that is spared, all of it is taken to go.
const MAX_SEARCHED_ENTRIES: usize = 300;

/// A folder that is made the same as its sources, as by `rsync --delete`.
pub struct Mirror<'m> {
    pub root: &'m Path,
    /// Entries that this does not admit are not copied, so they have no counterpart in a source.
    pub copied: &'m Search,
    /// Entries that this does not admit are never deleted.
    pub deletable: &'m Search,
}

impl Mirror<'_> {
    /// Notes the deletions. With no `sources`, as when they cannot be seen, any entry may go.
    pub fn delete_extraneous(&self, interpreter: &mut Interpreter, sources: &[PathBuf]) {
        self.prune(interpreter, sources, self.root);
    }

    fn prune(&self, interpreter: &mut Interpreter, sources: &[PathBuf], dir: &Path) {
        let disk = &interpreter.disk;
        let in_sources: BTreeSet<String> = sources
            .iter()
            .flat_map(|source| disk.list(&disk.follow(source)))
            .collect();
        let mut extraneous = Vec::new();
        for name in disk.list(dir) {
            let path = dir.join(&name);
            let is_folder = interpreter.disk.kind(&path) == Some(FileKind::Directory);
            if !self.admits(self.deletable, &path, is_folder) {
                continue;
            }
            if !in_sources.contains(&name) || !self.admits(self.copied, &path, is_folder) {
                // A folder stays if something in it is spared, and only the rest of it goes.
                if is_folder && self.spares_something_in(interpreter, &path) {
                    self.prune(interpreter, &[], &path);
                } else {
                    extraneous.push(path);
                }
            } else if is_folder {
                let mut below: Vec<PathBuf> =
                    sources.iter().map(|source| source.join(&name)).collect();
                below.retain(|source| interpreter.disk.kind(source) == Some(FileKind::Directory));
                if !below.is_empty() {
                    self.prune(interpreter, &below, &path);
                }
            }
        }
        if !extraneous.is_empty() {
            let target = Target::Glob {
                pattern: dir.join("*"),
                matches: extraneous,
            };
            interpreter.delete_target(target, true);
        }
    }

    fn spares_something_in(&self, interpreter: &Interpreter, folder: &Path) -> bool {
        if !self.deletable.filters.iter().any(|filter| filter.excludes) {
            return false;
        }
        let mut paths = VecDeque::from([folder.to_owned()]);
        for _ in 0..MAX_SEARCHED_ENTRIES {
            let Some(path) = paths.pop_front() else {
                break;
            };
            let is_folder = interpreter.disk.kind(&path) == Some(FileKind::Directory);
            if !self.admits(self.deletable, &path, is_folder) {
                return true;
            }
            if is_folder {
                paths.extend(
                    interpreter
                        .disk
                        .list(&path)
                        .iter()
                        .map(|name| path.join(name)),
                );
            }
        }
        false
    }

    fn admits(&self, filter: &Search, path: &Path, is_folder: bool) -> bool {
        if is_folder {
            filter.enters(self.root, path)
        } else {
            filter.admits_file(self.root, path)
        }
    }
}
