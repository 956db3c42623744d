//! Finds the files that a shell pattern such as `src/*/mod.rs` matches in an [`Overlay`].
//!
//! The pattern is taken a component at a time, and every look at the disk draws on the call's budget.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::overlay::{MAX_DEPTH, Overlay};
use super::wildcards::{self, has_wildcard};
use crate::model::FileKind;
use crate::model::limits::Work;
use crate::util::Platform;

/// A file that a pattern matches.
pub struct GlobMatch {
    /// The word that the shell would hand to the program. It is relative if the pattern is.
    pub spelled: String,
    /// The absolute path, with its links resolved.
    pub path: PathBuf,
}

impl Overlay<'_> {
    /// What `pattern` matches, as seen from `dir`.
    pub fn glob(&self, dir: &Path, pattern: &str) -> Vec<GlobMatch> {
        let pattern = self.with_forward_slashes(pattern);
        let mut candidates = vec![String::new()];
        for (depth, component) in pattern.split_inclusive('/').enumerate() {
            // Resolving the candidates costs a look at the disk for each of their components.
            if depth > MAX_DEPTH || !self.real.spend(Work::Entries(candidates.len() * depth)) {
                return Vec::new();
            }
            candidates = self.descend(dir, candidates, component);
        }
        self.real.spend(Work::Files(candidates.len()));
        let last_component = pattern.rsplit('/').next().unwrap_or_default();
        if has_wildcard(last_component) {
            return self.resolve_listed(dir, candidates);
        }
        candidates
            .into_iter()
            .filter_map(|spelled| self.resolve_if_present(dir, spelled))
            .collect()
    }

    /// On Windows a backslash that was quoted separates names, as in `"C:\app\"*.log`.
    fn with_forward_slashes<'p>(&self, pattern: &'p str) -> Cow<'p, str> {
        if self.real.platform() != Platform::Windows {
            return Cow::Borrowed(pattern);
        }
        Cow::Owned(pattern.replace(r"\\", "/"))
    }

    /// Extends each of `parents` by what one component of a pattern matches. It may end in a slash.
    fn descend(&self, dir: &Path, mut parents: Vec<String>, component: &str) -> Vec<String> {
        let (pattern, slash) = match component.strip_suffix('/') {
            Some(pattern) => (pattern, "/"),
            None => (component, ""),
        };
        if !has_wildcard(pattern) {
            let name = wildcards::unescape(component);
            for parent in &mut parents {
                parent.push_str(&name);
            }
            return parents;
        }
        let mut children = Vec::new();
        for parent in parents {
            let folder = self.follow(&self.resolve(dir, Path::new(&parent)));
            for name in self.list(&folder) {
                if wildcards::matches_name(pattern, &name) {
                    children.push(format!("{parent}{name}{slash}"));
                }
            }
        }
        children
    }

    /// Resolves names that were found in a listing, and so exist. Each folder is resolved only once.
    fn resolve_listed(&self, dir: &Path, listed: Vec<String>) -> Vec<GlobMatch> {
        let mut matches = Vec::with_capacity(listed.len());
        let mut parent_spelled = String::new();
        let mut parent_path = dir.to_owned();
        for spelled in listed {
            let name_start = spelled.rfind('/').map_or(0, |slash| slash + 1);
            let (parent, name) = spelled.split_at(name_start);
            if parent != parent_spelled {
                parent_spelled = parent.to_owned();
                parent_path = self.resolve(dir, Path::new(parent));
            }
            let path = parent_path.join(name);
            matches.push(GlobMatch { spelled, path });
        }
        matches
    }

    fn resolve_if_present(&self, dir: &Path, spelled: String) -> Option<GlobMatch> {
        let path = self.resolve(dir, Path::new(&spelled));
        let kind = self.kind(&path)?;
        if spelled.ends_with('/') && kind != FileKind::Directory {
            return None;
        }
        Some(GlobMatch { spelled, path })
    }
}
