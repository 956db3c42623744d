//! A search of a folder: what it looks for, and which files its globs let it see.

use std::path::{Path, PathBuf};

use crate::util::glob;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Search {
    /// What is looked for, as extended regular expressions. Empty if unknown.
    pub patterns: Vec<String>,
    /// They narrow the search of a folder. Of those that match a file, the last one decides. If
    /// none does, the file is searched only if no filter includes anything.
    pub filters: Vec<Filter>,
    /// It also enters hidden and ignored files.
    pub everywhere: bool,
    /// Where the search runs. A glob with a folder in it starts from there.
    pub dir: Option<PathBuf>,
}

/// One glob of a search, read as in a `.gitignore`: without a folder it matches a name at any depth.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// The glob's components, once for each choice of `{a,b}`.
    pub alternatives: Vec<Vec<String>>,
    pub excludes: bool,
    pub applies_to: Entries,
    pub ignores_case: bool,
    /// A file that it includes is searched even if it is hidden or ignored.
    pub overrides_ignoring: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entries {
    Files,
    Folders,
    Both,
}

impl Filter {
    pub fn include(glob: &str) -> Filter {
        Filter::new(glob, false)
    }

    pub fn exclude(glob: &str) -> Filter {
        Filter::new(glob, true)
    }

    fn new(written: &str, excludes: bool) -> Filter {
        // A glob that we cannot read may include anything, and cannot be trusted to exclude.
        let fallback = if excludes {
            vec![]
        } else {
            vec!["*".to_owned()]
        };
        let choices = glob::expand_braces(written).unwrap_or(fallback);
        Filter {
            alternatives: choices.iter().map(|choice| components(choice)).collect(),
            excludes,
            applies_to: if excludes && written.ends_with('/') {
                Entries::Folders
            } else {
                Entries::Both
            },
            ignores_case: false,
            overrides_ignoring: false,
        }
    }

    /// The patterns for the last part of a path, if the folder makes no difference.
    pub fn name_patterns(&self) -> Option<Vec<&str>> {
        let is_by_name = !self.ignores_case && !self.names_folder();
        is_by_name.then(|| self.last_parts().collect())
    }

    /// The pattern for a file's own name, in each alternative.
    pub fn last_parts(&self) -> impl Iterator<Item = &str> {
        self.alternatives
            .iter()
            .filter_map(|parts| parts.last())
            .map(String::as_str)
    }

    /// Whether `name` is spelled out as one of its components.
    pub fn mentions(&self, name: &str) -> bool {
        self.alternatives.iter().flatten().any(|part| part == name)
    }

    /// Whether it says anything about the folder that a file lies in.
    pub fn names_folder(&self) -> bool {
        self.alternatives
            .iter()
            .any(|parts| parts.len() != 2 || parts[0] != "**")
    }

    fn matches(&self, relative: &Path) -> bool {
        let path = relative.to_string_lossy();
        self.alternatives.iter().any(|parts| {
            if self.ignores_case {
                let pattern = parts.join("/").to_lowercase();
                return glob::fits(&split(&pattern), &split(&path.to_lowercase()));
            }
            let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
            glob::fits(&parts, &split(&path))
        })
    }
}

fn split(path: &str) -> Vec<&str> {
    path.split(std::path::is_separator)
        .filter(|part| !matches!(*part, "" | "."))
        .collect()
}

fn components(glob: &str) -> Vec<String> {
    let mut parts = split(glob);
    if !glob.trim_end_matches('/').contains('/') {
        parts.insert(0, "**");
    } else if parts.last() == Some(&"**") {
        // `docs/**` matches what is in the folder, and not the folder itself.
        parts.push("*");
    }
    parts.into_iter().map(str::to_owned).collect()
}

impl Search {
    /// Whether the filters let through an entry of which only the name is known.
    pub fn admits(&self, name: &str) -> bool {
        self.admits_file(Path::new(""), Path::new(name))
    }

    /// Whether the filters let through a file that a search of `root` comes upon.
    pub fn admits_file(&self, root: &Path, file: &Path) -> bool {
        match self.deciding(root, file, Entries::Files) {
            Some(filter) => !filter.excludes,
            None => self.filters.iter().all(|filter| filter.excludes),
        }
    }

    /// Whether the filters let a search of `root` go into `folder`.
    pub fn enters(&self, root: &Path, folder: &Path) -> bool {
        self.deciding(root, folder, Entries::Folders)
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
        !self.everywhere
            && ignored.iter().any(|top| {
                top != root && file.starts_with(top) && !self.insists_on(root, file, top)
            })
    }

    /// Whether a glob brings in `file`, although `ignored` is that file or a folder above it.
    fn insists_on(&self, root: &Path, file: &Path, ignored: &Path) -> bool {
        let Some(filter) = self.deciding(root, file, Entries::Files) else {
            return false;
        };
        let names_the_folder =
            filter.names_folder() && filter.alternatives.iter().any(|parts| parts[0] != "**");
        filter.overrides_ignoring && (names_the_folder || self.is_match(filter, root, ignored))
    }

    /// The filters that ask for files.
    pub fn inclusions(&self) -> impl Iterator<Item = &Filter> {
        self.filters.iter().filter(|filter| !filter.excludes)
    }

    fn deciding(&self, root: &Path, path: &Path, kind: Entries) -> Option<&Filter> {
        self.filters.iter().rfind(|filter| {
            [kind, Entries::Both].contains(&filter.applies_to) && self.is_match(filter, root, path)
        })
    }

    /// Tools differ on where a glob starts: where they run, or at the folder that they search.
    /// An inclusion is taken in either way, so that nothing that may be shown is overlooked.
    fn is_match(&self, filter: &Filter, root: &Path, path: &Path) -> bool {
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
