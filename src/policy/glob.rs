//! Path globs, matched a component at a time: compiling fifty would take longer than the whole hook.

use std::borrow::Cow;
use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use super::List;
use super::values::written_as_text;
use crate::util::glob::{expand_braces, fits, fits_one};
use crate::util::paths::normalize;

/// A path, and the folders from which a glob may start.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub absolute: &'a Path,
    /// To the project, if the path lies in it.
    pub relative: Option<&'a Path>,
    pub home: Option<&'a Path>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PathGlob {
    /// With forward slashes.
    written: String,
    base: Base,
    /// What follows the base, once for each choice of `{a,b}`.
    alternatives: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
enum Base {
    Project,
    Home,
    /// The root, or the folder that leading `..`s name.
    Folder(PathBuf),
}

pub type PathGlobs = List<PathGlob>;

impl PathGlobs {
    pub fn matches(&self, place: &Place) -> bool {
        self.iter().any(|glob| glob.matches(place))
    }

    /// Whether something in the folder at `place` could match.
    pub fn reaches_into(&self, place: &Place) -> bool {
        self.iter().any(|glob| glob.reaches_into(place))
    }

    /// Makes the globs that start with `../` absolute.
    pub(super) fn anchor(&mut self, project: &Path) {
        for glob in &mut self.0 {
            if let Base::Folder(folder) = &mut glob.base {
                *folder = normalize(&project.join(&folder));
            }
        }
    }
}

impl PathGlob {
    pub fn matches(&self, place: &Place) -> bool {
        self.compare(place, fits)
    }

    pub fn reaches_into(&self, place: &Place) -> bool {
        let holds_base = match &self.base {
            Base::Project => false,
            Base::Home => place
                .home
                .is_some_and(|home| home.starts_with(place.absolute)),
            Base::Folder(folder) => folder.starts_with(place.absolute),
        };
        holds_base || self.compare(place, leads_into)
    }

    /// The folder from which it starts.
    pub fn base<'a>(&'a self, project: &'a Path, home: Option<&'a Path>) -> Option<&'a Path> {
        match &self.base {
            Base::Project => Some(project),
            Base::Home => home,
            Base::Folder(folder) => Some(folder),
        }
    }

    /// The names with which it starts, up to the first wildcard.
    pub fn stem(&self) -> impl Iterator<Item = &str> {
        self.alternatives[0]
            .split('/')
            .take_while(|name| !name.contains(['*', '?']))
    }

    fn compare(&self, place: &Place, test: fn(&[&str], &[&str]) -> bool) -> bool {
        let path = match &self.base {
            Base::Project => place.relative,
            Base::Home => place
                .home
                .and_then(|home| place.absolute.strip_prefix(home).ok()),
            Base::Folder(folder) => place.absolute.strip_prefix(folder).ok(),
        };
        let Some(path) = path else { return false };
        let names = path
            .components()
            .filter(|part| matches!(part, Component::Normal(_)));
        let names: Vec<Cow<str>> = names
            .map(|name| name.as_os_str().to_string_lossy())
            .collect();
        let names: Vec<&str> = names.iter().map(Cow::as_ref).collect();
        self.alternatives
            .iter()
            .any(|pattern| test(&pattern.split('/').collect::<Vec<_>>(), &names))
    }
}

/// Whether some longer path that starts with `names` could fit `pattern`.
fn leads_into(pattern: &[&str], names: &[&str]) -> bool {
    let fixed = pattern.iter().take_while(|&&part| part != "**").count();
    (fixed < pattern.len() || names.len() < fixed)
        && pattern[..fixed]
            .iter()
            .zip(names)
            .all(|(wanted, found)| fits_one(wanted, found))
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
        let anywhere = !written.contains('/') && written.starts_with('*');
        let choices =
            expand_braces(rest).map_err(|problem| format!("`{written}` has {problem}"))?;
        let alternatives = choices
            .iter()
            .map(|choice| spell_out(choice, anywhere))
            .collect();
        Ok(PathGlob {
            written,
            base,
            alternatives,
        })
    }
}

/// In double quotes, TOML has already taken the `\t` of `src\tests` for a tab.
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

fn split_base(glob: &str) -> (Base, &str) {
    let (first, rest) = glob.split_once('/').unwrap_or((glob, ""));
    match first {
        "~" | "$HOME" | "${HOME}" => (Base::Home, rest),
        "" => (Base::Folder("/".into()), rest),
        ".." => {
            let rest = glob.trim_start_matches("../");
            let (folder, rest) = if rest == ".." {
                (glob, "")
            } else {
                glob.split_at(glob.len() - rest.len())
            };
            (Base::Folder(folder.into()), rest)
        }
        drive if cfg!(windows) && drive.ends_with(':') => {
            (Base::Folder(format!("{drive}/").into()), rest)
        }
        _ => (Base::Project, glob),
    }
}

/// Turns the short forms into `**`: `*.md` is in any folder, and a plain name covers all below it.
fn spell_out(glob: &str, anywhere: bool) -> String {
    let mut parts = if anywhere { vec!["**"] } else { Vec::new() };
    for part in glob.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            // `src/**.rs` is meant to go down as well.
            part if part.starts_with("**") && part != "**" => parts.extend(["**", part]),
            part => parts.push(part),
        }
    }
    if glob.ends_with('/') || !parts.last().is_some_and(|last| last.contains(['*', '?'])) {
        parts.push("**");
    }
    parts.join("/")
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
        let mut globs = List(vec![glob.parse().unwrap()]);
        globs.anchor(project);
        let absolute = &project.join(path);
        let relative = absolute.strip_prefix(project).ok();
        question(
            &globs,
            &Place {
                absolute,
                relative,
                home: project.parent(),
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
