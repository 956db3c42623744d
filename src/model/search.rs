//! A search of the text in a folder's files: what it looks for, and which files it gets to see.
//!
//! Rules use a [`Search`] to tell whether a command or a host's search tool would show a file that is secret
//! or out of scope. In its methods, `root` is the folder that is searched.

use std::path::{Path, PathBuf};

use super::filter::{Entries, Filter};

/// What is known of one search.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// What is looked for, as extended regular expressions. Empty if unknown.
    pub patterns: Vec<String>,
    /// The globs that narrow the search. Of those that match a file, the last one decides. If
    /// none does, the file is searched only if no filter includes anything.
    pub filters: Vec<Filter>,
    /// It also enters hidden and ignored files.
    pub everywhere: bool,
    /// Where the search runs. A glob with a folder in it starts from there.
    pub dir: Option<PathBuf>,
}

impl Search {
    /// Whether the filters let through an entry of which only the name is known.
    pub fn admits(&self, name: &str) -> bool {
        self.admits_file(Path::new(""), Path::new(name))
    }

    /// Whether the filters let through a file that a search of `root` comes upon.
    pub fn admits_file(&self, root: &Path, file: &Path) -> bool {
        match self.deciding_filter(root, file, Entries::Files) {
            Some(filter) => !filter.excludes,
            None => self.filters.iter().all(|filter| filter.excludes),
        }
    }

    /// Whether the filters let a search of `root` go into `folder`.
    pub fn enters(&self, root: &Path, folder: &Path) -> bool {
        self.deciding_filter(root, folder, Entries::Folders)
            .is_none_or(|filter| !filter.excludes)
    }

    /// Whether the filters let a search of `root` get down to `file`, and read it.
    pub fn reaches(&self, root: &Path, file: &Path) -> bool {
        let mut folders = file
            .ancestors()
            .skip(1)
            .take_while(|folder| *folder != root);
        self.admits_file(root, file) && folders.all(|folder| self.enters(root, folder))
    }

    /// Whether a search of `root` passes over `file`, given the files and folders that git ignores.
    /// Whether it enters hidden files depends on the tool, so those do not count as skipped.
    pub fn skips(&self, root: &Path, file: &Path, ignored: &[PathBuf]) -> bool {
        if self.everywhere {
            return false;
        }
        // An ignored folder is still searched when it is the one that was asked for.
        ignored
            .iter()
            .filter(|top| *top != root && file.starts_with(top))
            .any(|top| !self.insists_on(root, file, top))
    }

    /// Whether a glob brings in `file`, although `ignored` is that file or a folder above it.
    fn insists_on(&self, root: &Path, file: &Path, ignored: &Path) -> bool {
        let Some(filter) = self.deciding_filter(root, file, Entries::Files) else {
            return false;
        };
        let names_the_folder = filter.names_folder() && filter.is_anchored();
        filter.overrides_ignoring
            && (names_the_folder || self.filter_matches(filter, root, ignored))
    }

    /// The filters that ask for files.
    pub fn inclusions(&self) -> impl Iterator<Item = &Filter> {
        self.filters.iter().filter(|filter| !filter.excludes)
    }

    /// The last filter that matches `path`, which is an entry of the given kind.
    fn deciding_filter(&self, root: &Path, path: &Path, kind: Entries) -> Option<&Filter> {
        self.filters.iter().rfind(|filter| {
            [kind, Entries::Both].contains(&filter.applies_to)
                && self.filter_matches(filter, root, path)
        })
    }

    /// Tools differ on where a glob starts: where they run, or at the folder that they search.
    /// An inclusion is taken in either way, so that nothing that may be shown is overlooked.
    fn filter_matches(&self, filter: &Filter, root: &Path, path: &Path) -> bool {
        let from_root = path.strip_prefix(root).unwrap_or(path);
        let from_dir = self
            .dir
            .as_ref()
            .and_then(|dir| path.strip_prefix(dir).ok());
        if filter.excludes {
            return filter.matches(from_dir.unwrap_or(from_root));
        }
        from_dir
            .into_iter()
            .chain([from_root, path])
            .any(|spelling| filter.matches(spelling))
    }
}
