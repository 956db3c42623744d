//! One glob that narrows a [`Search`](super::Search), such as the `*.rs` of `--include=*.rs`.
//!
//! Globs are read as in a `.gitignore`: one without a folder matches a name at any depth.

use std::path::Path;

use crate::util::glob;

/// The component that matches any number of folders.
const ANY_FOLDERS: &str = "**";

/// A glob, and what it means for the files that it matches.
#[derive(Clone, Debug, PartialEq)]
pub struct Filter {
    /// The glob's components, once for each choice of `{a,b}`. `*.rs` is `[["**", "*.rs"]]`.
    pub alternatives: Vec<Vec<String>>,
    /// What it matches is left out of the search, rather than asked for.
    pub excludes: bool,
    pub applies_to: Entries,
    pub ignores_case: bool,
    /// A file that it includes is searched even if it is hidden or ignored.
    pub overrides_ignoring: bool,
}

/// The entries of a folder that a filter is held against.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entries {
    Files,
    Folders,
    Both,
}

impl Filter {
    /// Asks for what `written` matches. A glob that we cannot read may include anything.
    pub fn include(written: &str) -> Filter {
        let choices = glob::expand_braces(written).unwrap_or_else(|_| vec!["*".to_owned()]);
        Filter::from_choices(&choices)
    }

    /// Leaves out what `written` matches. A glob that we cannot read is not trusted to exclude anything.
    pub fn exclude(written: &str) -> Filter {
        let choices = glob::expand_braces(written).unwrap_or_default();
        let mut filter = Filter::from_choices(&choices);
        filter.excludes = true;
        if written.ends_with('/') {
            filter.applies_to = Entries::Folders;
        }
        filter
    }

    fn from_choices(choices: &[String]) -> Filter {
        Filter {
            alternatives: choices.iter().map(|choice| components(choice)).collect(),
            excludes: false,
            applies_to: Entries::Both,
            ignores_case: false,
            overrides_ignoring: false,
        }
    }

    /// The patterns for a file's own name, if they are all there is to the filter.
    pub fn name_patterns(&self) -> Option<Vec<&str>> {
        if self.ignores_case || self.names_folder() {
            return None;
        }
        Some(self.last_parts().collect())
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
            .any(|parts| parts.len() != 2 || parts[0] != ANY_FOLDERS)
    }

    /// Whether it starts from a certain folder, as `build/*.js` does and `**/build/*.js` does not.
    pub(super) fn is_anchored(&self) -> bool {
        self.alternatives
            .iter()
            .any(|parts| parts[0] != ANY_FOLDERS)
    }

    /// Whether the glob matches the relative `path`, or a folder above it.
    pub fn covers(&self, path: &Path) -> bool {
        let mut ancestors = path.ancestors().filter(|it| !it.as_os_str().is_empty());
        ancestors.any(|it| self.matches(it))
    }

    /// Whether the glob matches `path`, which is taken to start where the glob does.
    pub(super) fn matches(&self, path: &Path) -> bool {
        let path = path.to_string_lossy();
        self.alternatives
            .iter()
            .any(|parts| self.alternative_matches(parts, &path))
    }

    fn alternative_matches(&self, parts: &[String], path: &str) -> bool {
        if self.ignores_case {
            let pattern = parts.join("/").to_lowercase();
            return glob::fits(&split(&pattern), &split(&path.to_lowercase()));
        }
        let parts: Vec<&str> = parts.iter().map(String::as_str).collect();
        glob::fits(&parts, &split(path))
    }
}

fn split(path: &str) -> Vec<&str> {
    path.split(std::path::is_separator)
        .filter(|part| !matches!(*part, "" | "."))
        .collect()
}

/// The components of a glob without braces, with what a `.gitignore` implies spelled out.
fn components(glob: &str) -> Vec<String> {
    let mut parts = split(glob);
    if !glob.trim_end_matches('/').contains('/') {
        parts.insert(0, ANY_FOLDERS);
    } else if parts.last() == Some(&ANY_FOLDERS) {
        // `docs/**` matches what is in the folder, and not the folder itself.
        parts.push("*");
    }
    parts.into_iter().map(str::to_owned).collect()
}
