//! From a word of the prompt to the file or folder that it names.

use std::path::{Path, PathBuf};

use super::facts::Name;
use crate::model::FileKind;
use crate::util::paths;
use crate::workspace::Workspace;

/// Finds what a word stands for, from where the user is.
pub struct Resolver<'a> {
    pub workspace: &'a Workspace,
    pub cwd: &'a Path,
}

impl Resolver<'_> {
    /// What a word names, even with a line number or an ending of the language's attached to it.
    pub(super) fn names_in(&self, word: &str) -> Vec<Name> {
        if let Some(path) = self.existing(word) {
            return vec![Name::Exact(path)];
        }
        // Chinese and Japanese put no space around a path.
        let parts = word.split(|c: char| ":#'’".contains(c) || c >= '\u{3000}');
        parts.filter_map(|part| self.name(part)).collect()
    }

    pub(super) fn name(&self, word: &str) -> Option<Name> {
        if let Some(path) = self.existing(word) {
            return Some(Name::Exact(path));
        }
        let path = Path::new(word);
        let could_be_file =
            path.extension().is_some() || word.contains('/') || word.starts_with('.');
        let is_plain = path.is_relative() && !word.contains("..") && path.file_name().is_some();
        (could_be_file && is_plain).then(|| Name::ending(&paths::normalize(path)))
    }

    /// A pattern such as `notes/*.md`, in a folder that exists.
    pub(super) fn pattern(&self, word: &str) -> Option<Name> {
        let (folder, pattern) = word.rsplit_once('/').unwrap_or((".", word));
        if !pattern.contains('*') {
            return None;
        }
        let folder = self.locate(folder)?;
        // A star by itself would be all of the project.
        let is_narrow = pattern != "*" || !self.holds_project(&folder);
        is_narrow.then(|| Name::Pattern {
            folder,
            pattern: pattern.to_owned(),
        })
    }

    /// The project's own name, or that of a folder above it, does not name each of its files.
    pub(super) fn existing(&self, word: &str) -> Option<PathBuf> {
        let path = self.locate(word)?;
        (!self.holds_project(&path)).then_some(path)
    }

    fn holds_project(&self, path: &Path) -> bool {
        self.workspace.project.root.starts_with(path) || self.workspace.home() == Some(path)
    }

    /// The file or folder that a word names: from the home directory, the user's own, or the project.
    pub fn locate(&self, word: &str) -> Option<PathBuf> {
        if word.is_empty() {
            return None;
        }
        let candidates = match word.strip_prefix("~/") {
            Some(inside) => vec![self.workspace.home()?.join(inside)],
            None => vec![self.cwd.join(word), self.workspace.project.root.join(word)],
        };
        let mut paths = candidates.iter().map(|path| paths::normalize(path));
        let path = paths.find(|path| self.workspace.kind(path).is_some())?;
        // Effects have the links in a path's folders resolved.
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) => Some(self.workspace.canonical(folder).join(name)),
            _ => Some(path),
        }
    }

    pub(super) fn is_folder(&self, name: &Name) -> bool {
        matches!(name, Name::Exact(path) if self.workspace.kind(path) == Some(FileKind::Directory))
    }
}
