//! Path globs, with which a policy names files: `src/`, `*.md`, `~/.ssh/`, `src/**/*.{rs,toml}`.
//!
//! Parsing a [`PathGlob`] finds the folder from which it starts, and rewrites its short forms and
//! braces into plain patterns. These are matched a name at a time and never compiled, because
//! compiling fifty globs would take longer than the whole hook.

use std::borrow::Cow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use super::list::List;
use super::values::written_as_text;
use crate::util::Platform;
use crate::util::glob::{self, ANY_DEPTH};
use crate::util::paths::normalize;

/// A path to match, with what is needed to see it from each folder in which a glob may start.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub absolute: &'a Path,
    /// The same path from the project's root, if it lies in the project.
    pub relative: Option<&'a Path>,
    /// The user's home directory, if it is known.
    pub home: Option<&'a Path>,
    pub platform: Platform,
    /// Whether the disk ignores case there, so that globs must too.
    pub ignores_case: bool,
}

/// A pattern for paths.
#[derive(Clone, Debug, PartialEq)]
pub struct PathGlob {
    /// The text in the policy, but with forward slashes.
    written: String,
    base: Base,
    /// The patterns for what follows the base: one for each choice of `{a,b}`, so at least one.
    alternatives: Vec<String>,
}

/// The folder from which a glob starts.
#[derive(Clone, Debug, PartialEq)]
enum Base {
    Project,
    Home,
    /// The root, a drive, or the folder that leading `..`s name.
    Folder(PathBuf),
}

/// A list of globs, which matches whatever one of them does.
pub type PathGlobs = List<PathGlob>;

impl PathGlobs {
    /// Whether any of the globs matches the path.
    pub fn matches(&self, place: &Place) -> bool {
        self.iter().any(|glob| glob.matches(place))
    }

    /// Whether any of the globs could match something in the folder at `place`.
    pub fn reaches_into(&self, place: &Place) -> bool {
        self.iter().any(|glob| glob.reaches_into(place))
    }

    /// Makes the globs that start with `../` absolute. Until then they match nothing.
    pub(super) fn anchor(&mut self, project: &Path) {
        for glob in &mut self.0 {
            if let Base::Folder(folder) = &mut glob.base
                && folder.starts_with("..")
            {
                *folder = normalize(&project.join(&folder));
            }
        }
    }
}

impl PathGlob {
    /// Whether it matches the path.
    pub fn matches(&self, place: &Place) -> bool {
        self.any_alternative(place, glob::fits)
    }

    /// Whether it could match something in the folder at `place`.
    pub fn reaches_into(&self, place: &Place) -> bool {
        self.starts_within(place) || self.any_alternative(place, glob::could_fit_below)
    }

    /// The folder from which it starts, or `None` if that is an unknown home directory.
    pub fn base<'a>(&'a self, project: &'a Path, home: Option<&'a Path>) -> Option<&'a Path> {
        match &self.base {
            Base::Project => Some(project),
            Base::Home => home,
            Base::Folder(folder) => Some(folder),
        }
    }

    /// The names that follow the base, up to the first wildcard. Of braces, one choice is taken.
    pub fn stem(&self) -> impl Iterator<Item = &str> {
        self.alternatives[0]
            .split('/')
            .take_while(|name| !has_wildcard(name))
    }

    /// Whether its base is a folder other than the project, and lies in the one at `place`.
    fn starts_within(&self, place: &Place) -> bool {
        match &self.base {
            Base::Project => false,
            Base::Home => place
                .home
                .is_some_and(|home| home.starts_with(place.absolute)),
            Base::Folder(folder) => folder.starts_with(place.absolute),
        }
    }

    /// Whether `test(pattern, names)` holds for any alternative, given the names below the base.
    fn any_alternative(&self, place: &Place, test: Test) -> bool {
        let Some(path) = self.path_from_base(place) else {
            return false;
        };
        if self.any_alternative_for(path, place, test) {
            return true;
        }
        // Paths have their links resolved, but people write `/etc` for macOS's `/private/etc`.
        let public = place.platform.public_name(path);
        public.is_some_and(|public| self.any_alternative_for(public, place, test))
    }

    fn any_alternative_for(&self, path: &Path, place: &Place, test: Test) -> bool {
        let names = path.components().filter_map(component_name);
        let names: Vec<Cow<str>> = names.map(|name| place.comparable(name)).collect();
        let names: Vec<&str> = names.iter().map(Cow::as_ref).collect();
        self.alternatives.iter().any(|alternative| {
            let alternative = place.comparable(alternative.into());
            let pattern: Vec<&str> = alternative.split('/').collect();
            test(&pattern, &names)
        })
    }

    fn path_from_base<'a>(&self, place: &Place<'a>) -> Option<&'a Path> {
        match &self.base {
            Base::Project => place.relative,
            Base::Home => place.absolute.strip_prefix(place.home?).ok(),
            Base::Folder(folder) if folder == "/" => Some(place.absolute),
            Base::Folder(folder) => {
                let folder = place.platform.parse(folder, place.absolute);
                place.absolute.strip_prefix(folder).ok()
            }
        }
    }
}

/// Tries a pattern against a path, both split at their slashes.
type Test = fn(&[&str], &[&str]) -> bool;

impl Place<'_> {
    fn comparable<'t>(&self, text: Cow<'t, str>) -> Cow<'t, str> {
        if self.ignores_case {
            return Cow::Owned(text.to_lowercase());
        }
        text
    }
}

fn component_name(component: Component<'_>) -> Option<Cow<'_, str>> {
    match component {
        Component::Normal(name) => Some(name.to_string_lossy()),
        _ => None,
    }
}

fn has_wildcard(name: &str) -> bool {
    name.contains(['*', '?'])
}

impl FromStr for PathGlob {
    type Err = String;

    fn from_str(text: &str) -> Result<PathGlob, String> {
        let written = with_forward_slashes(text);
        if written.starts_with('!') {
            return Err(format!(
                "`{written}`: a glob cannot be negated; use deny_read or deny_write"
            ));
        }
        if written.rfind('[') > written.rfind(']') {
            return Err(format!("`{written}` has a `[` that is never closed"));
        }
        let (base, rest) = split_base(&written);
        let in_any_folder = written.starts_with('*') && !written.contains('/');
        let alternatives = glob::expand_braces(rest)
            .map_err(|problem| format!("`{written}` has {problem}"))?
            .iter()
            .map(|alternative| expand_short_forms(alternative, in_any_folder))
            .collect();
        Ok(PathGlob {
            written,
            base,
            alternatives,
        })
    }
}

/// Turns Windows' backslashes into slashes.
///
/// In double quotes TOML has already taken the `\t` of `src\tests` for a tab, so that is undone.
fn with_forward_slashes(text: &str) -> String {
    let mut glob = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '\\' => glob.push('/'),
            '\u{8}' => glob.push_str("/b"),
            '\u{1b}' => glob.push_str("/e"),
            '\u{c}' => glob.push_str("/f"),
            '\n' => glob.push_str("/n"),
            '\r' => glob.push_str("/r"),
            '\t' => glob.push_str("/t"),
            c => glob.push(c),
        }
    }
    glob
}

/// Splits a glob into the folder from which it starts, and the rest.
fn split_base(glob: &str) -> (Base, &str) {
    let (first, rest) = glob.split_once('/').unwrap_or((glob, ""));
    match first {
        "~" | "$HOME" | "${HOME}" => (Base::Home, rest),
        "" => (Base::Folder("/".into()), rest),
        ".." => {
            let rest = match glob.trim_start_matches("../") {
                ".." => "",
                rest => rest,
            };
            let parents = &glob[..glob.len() - rest.len()];
            (Base::Folder(parents.into()), rest)
        }
        drive if drive.len() == 2 && drive.ends_with(':') => {
            (Base::Folder(format!("{drive}/").into()), rest)
        }
        _ => (Base::Project, glob),
    }
}

/// Writes out the `**` that people leave implied: `*.md` is in any folder, and a plain name covers
/// all that is below it.
fn expand_short_forms(glob: &str, in_any_folder: bool) -> String {
    let mut pattern = Vec::new();
    if in_any_folder {
        pattern.push(ANY_DEPTH);
    }
    for segment in glob.split('/') {
        match segment {
            "" | "." => {}
            ".." => {
                pattern.pop();
            }
            // `src/**.rs` is meant to go down as well.
            _ if segment.starts_with(ANY_DEPTH) && segment != ANY_DEPTH => {
                pattern.extend([ANY_DEPTH, segment]);
            }
            _ => pattern.push(segment),
        }
    }
    let ends_in_wildcard = pattern.last().is_some_and(|last| has_wildcard(last));
    if glob.ends_with('/') || !ends_in_wildcard {
        pattern.push(ANY_DEPTH);
    }
    pattern.join("/")
}

impl fmt::Display for PathGlob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

written_as_text!(PathGlob, "a path or a glob");

#[cfg(test)]
mod tests {
    use super::*;

    fn ask(glob: &str, path: &str, question: fn(&PathGlobs, &Place) -> bool) -> bool {
        let project = Path::new("/home/me/app");
        let mut globs: PathGlobs = List(vec![glob.parse().unwrap()]);
        globs.anchor(project);
        let absolute = &project.join(path);
        let relative = absolute.strip_prefix(project).ok();
        question(
            &globs,
            &Place {
                absolute,
                relative,
                home: project.parent(),
                platform: Platform::Linux,
                ignores_case: false,
            },
        )
    }

    #[test]
    fn globs_match_as_people_write_them() {
        for (glob, inside, outside) in [
            ("src/", "src/a/b.rs", "srcs/a.rs"),
            ("./src", "src", "lib/src/a.rs"),
            ("src/*.rs", "src/a.rs", "src/a/b.rs"),
            ("src/**/*.{rs,toml}", "src/a.toml", "src/a/b.md"),
            ("src\\**\\*.rs", "src/a/b.rs", "a.rs"),
            ("src\tests", "src/tests/a.rs", "src/a.rs"),
            ("*.md", "docs/a.md", "/etc/a.md"),
            ("./*.md", "a.md", "docs/a.md"),
            ("Cargo.lock", "Cargo.lock", "sub/Cargo.lock"),
            ("**", ".hidden/a", "/home/me/other"),
            (".", "a/b", "/a"),
            ("app/[id]/", "app/[id]/page.tsx", "app/id/page.tsx"),
            ("~/.ssh/", "/home/me/.ssh/config", ".ssh/config"),
            ("/etc/*.conf", "/etc/a.conf", "etc/a.conf"),
            ("../lib/", "/home/me/lib/a", "lib/a"),
        ] {
            assert!(
                ask(glob, inside, PathGlobs::matches),
                "{glob} misses {inside}"
            );
            assert!(
                !ask(glob, outside, PathGlobs::matches),
                "{glob} takes {outside}"
            );
        }
    }

    #[test]
    fn a_folder_may_hold_matches() {
        for (glob, holds, cannot) in [
            ("a/b/*.rs", "a", "a/b/c"),
            ("a/**/*.rs", "a/b/c", "b"),
            ("~/.ssh/", "/home", "/etc"),
        ] {
            assert!(ask(glob, holds, PathGlobs::reaches_into), "{glob} {holds}");
            assert!(
                !ask(glob, cannot, PathGlobs::reaches_into),
                "{glob} {cannot}"
            );
        }
    }

    #[test]
    fn malformed_globs_are_errors() {
        for glob in ["src/[", "src/{a,b", "!src", &"{a,b}".repeat(20)] {
            assert!(glob.parse::<PathGlob>().is_err(), "{glob}");
        }
    }
}
