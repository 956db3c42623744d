//! Finds the files that a shell pattern such as `src/*/mod.rs` matches in an [`Overlay`].
//!
//! The pattern is taken a component at a time, and every look at the disk draws on the call's budget.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use super::overlay::{MAX_DEPTH, Overlay};
use super::wildcards::{self, has_wildcard};
use super::zsh_patterns::{ZshPattern, alternatives, has_zsh_wildcard};
use crate::model::FileKind;
use crate::model::limits::Work;
use crate::shell::options::{DoubleStar, Expansion};
use crate::util::{Platform, paths};

/// A file that a pattern matches.
pub struct GlobMatch {
    /// The word that the shell would hand to the program. It is relative if the pattern is.
    pub spelled: String,
    /// The absolute path, with its links resolved.
    pub path: PathBuf,
}

impl Overlay<'_> {
    /// What `pattern` matches in bash, as seen from `dir`.
    pub fn glob(&self, dir: &Path, pattern: &str) -> Vec<GlobMatch> {
        self.glob_as(Expansion::default(), dir, pattern)
    }

    /// What `pattern` matches in a shell with these options.
    pub fn glob_as(&self, mut options: Expansion, dir: &Path, pattern: &str) -> Vec<GlobMatch> {
        let pattern = self.with_forward_slashes(pattern);
        if !options.zsh_syntax {
            return self.matches(options, dir, &pattern);
        }
        let pattern = ZshPattern::parse(&pattern, options.extended_patterns);
        options.matches_hidden |= pattern
            .qualifiers
            .as_ref()
            .is_some_and(|it| it.matches_hidden);
        let mut found = self.matches(options, dir, pattern.body);
        for excluded in pattern.excluded.into_iter().flat_map(alternatives) {
            found.retain(|found| !paths::wildcard(&excluded, &found.spelled));
        }
        let Some(qualifiers) = pattern.qualifiers else {
            return found;
        };
        found.sort_by(|a, b| a.spelled.cmp(&b.spelled));
        let mut found = qualifiers.select(self, found, |found| &found.path);
        for found in &mut found {
            if let Some(spelled) = qualifiers.modified(&found.spelled) {
                found.path = self.resolve(dir, Path::new(&spelled));
                found.spelled = spelled;
            }
        }
        found
    }

    fn matches(&self, options: Expansion, dir: &Path, pattern: &str) -> Vec<GlobMatch> {
        let mut pattern = Cow::Borrowed(pattern);
        let ends_in_double_star = pattern == "**" || pattern.ends_with("/**");
        if ends_in_double_star && options.double_star == DoubleStar::Everything {
            pattern.to_mut().push_str("/*");
        }
        let mut candidates = vec![String::new()];
        for (depth, component) in pattern.split_inclusive('/').enumerate() {
            // Resolving the candidates costs a look at the disk for each of their components.
            if depth > MAX_DEPTH || !self.real.spend(Work::Entries(candidates.len() * depth)) {
                return Vec::new();
            }
            candidates = self.descend(options, dir, candidates, component);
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
    fn descend(
        &self,
        options: Expansion,
        dir: &Path,
        mut parents: Vec<String>,
        component: &str,
    ) -> Vec<String> {
        if matches!(component, "**/" | "***/") && options.double_star != DoubleStar::OneName {
            return self.with_folders_below(options, dir, parents);
        }
        let (pattern, slash) = match component.strip_suffix('/') {
            Some(pattern) => (pattern, "/"),
            None => (component, ""),
        };
        let is_zshs = options.zsh_syntax && has_zsh_wildcard(pattern, options.extended_patterns);
        if !is_zshs && !has_wildcard(pattern) {
            let name = wildcards::unescape(component);
            for parent in &mut parents {
                parent.push_str(&name);
            }
            return parents;
        }
        let pattern = NamePattern::parse(options, pattern);
        let mut children = Vec::new();
        for parent in parents {
            let folder = self.follow(&self.resolve(dir, Path::new(&parent)));
            for name in self.list(&folder) {
                if pattern.matches(&name) {
                    children.push(format!("{parent}{name}{slash}"));
                }
            }
        }
        children
    }

    /// `folders`, and all those below them. As in the shell, no link is followed.
    fn with_folders_below(
        &self,
        options: Expansion,
        dir: &Path,
        folders: Vec<String>,
    ) -> Vec<String> {
        let mut found = Vec::new();
        let mut pending = Vec::new();
        for spelled in folders {
            let path = self.follow(&self.resolve(dir, Path::new(&spelled)));
            pending.push(GlobMatch { spelled, path });
        }
        while let Some(folder) = pending.pop() {
            for name in self.list(&folder.path) {
                let path = folder.path.join(&name);
                if (options.matches_hidden || !name.starts_with('.'))
                    && self.kind(&path) == Some(FileKind::Directory)
                {
                    let spelled = format!("{}{name}/", folder.spelled);
                    pending.push(GlobMatch { spelled, path });
                }
            }
            found.push(folder.spelled);
        }
        found.sort_unstable();
        found.dedup();
        found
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
        // `**/` starts with the folder that it is in, which has no name to hand to a program.
        if spelled.is_empty() {
            return None;
        }
        let path = self.resolve(dir, Path::new(&spelled));
        let kind = self.kind(&path)?;
        if spelled.ends_with('/') && kind != FileKind::Directory {
            return None;
        }
        Some(GlobMatch { spelled, path })
    }
}

/// One component of a pattern.
struct NamePattern {
    alternatives: Vec<String>,
    /// It starts with `^`.
    is_negated: bool,
    matches_hidden: bool,
}

impl NamePattern {
    fn parse(options: Expansion, text: &str) -> NamePattern {
        let negated = text.strip_prefix('^').filter(|_| options.extended_patterns);
        let text = negated.unwrap_or(text);
        NamePattern {
            alternatives: if options.zsh_syntax {
                alternatives(text)
            } else {
                vec![text.to_owned()]
            },
            is_negated: negated.is_some(),
            matches_hidden: options.matches_hidden,
        }
    }

    /// Unless an option says otherwise, a hidden name is matched only by a leading dot.
    fn matches(&self, name: &str) -> bool {
        let needs_dot = name.starts_with('.') && !self.matches_hidden;
        let mut alternatives = self.alternatives.iter();
        if self.is_negated {
            return !needs_dot && !alternatives.any(|it| wildcards::matches_name(it, name));
        }
        alternatives
            .any(|it| (!needs_dot || it.starts_with('.')) && wildcards::matches_name(it, name))
    }
}
