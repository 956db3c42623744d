//! Working with paths and shell patterns as text.
//!
//! Nothing here looks at the disk, so symbolic links are not followed and the paths need not exist.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

/// `path` as a user would type it: relative to the project, else to `~`, else in full.
pub fn shorten(path: &Path, project: &Path, home: Option<&Path>) -> String {
    if let Ok(in_project) = path.strip_prefix(project) {
        return in_project.display().to_string();
    }
    if let Some(home) = home
        && let Ok(in_home) = path.strip_prefix(home)
    {
        return format!("~/{}", in_home.display());
    }
    path.display().to_string()
}

/// Removes `.`, `..` and a trailing slash. A `..` with nothing before it is dropped.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => {
                normal.pop();
            }
            _ => normal.push(component),
        }
    }
    normal
}

/// The last component. It is empty if there is none, or if it is not UTF-8.
pub fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

/// Where `path` is after `from` has been moved to `to`, or `None` if it is not within `from`.
pub fn rebase(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix(from).ok()?;
    // Joining an empty path would add a slash.
    if rest.as_os_str().is_empty() {
        return Some(to.to_owned());
    }
    Some(to.join(rest))
}

/// Whether the two would be the same path on a disk that ignores case.
pub fn equal_but_for_case(path: &Path, other: &Path) -> bool {
    // Most paths differ in their last name, so that is compared first.
    let mut names = path.iter().rev().zip(other.iter().rev());
    names.all(|(name, other)| is_same_name(name, other))
        && path.iter().count() == other.iter().count()
}

fn is_same_name(name: &OsStr, other: &OsStr) -> bool {
    if name.is_ascii() && other.is_ascii() {
        return name.eq_ignore_ascii_case(other);
    }
    name.to_string_lossy().to_lowercase() == other.to_string_lossy().to_lowercase()
}

/// A path as it was typed, without a `./` before it or a `/` after it.
pub fn without_padding(path: &str) -> &str {
    path.strip_prefix("./")
        .unwrap_or(path)
        .trim_end_matches('/')
}

/// Whether `text` matches a shell pattern (`*`, `?`, `[a-z]`, `\`), in which `/` is not special.
///
/// Unlike a compiled glob, this costs nothing to set up. A `*` first matches nothing, and takes one
/// more character after each mismatch. Only the latest `*` is retried, so no pattern is very slow.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let mut pattern = pattern;
    let mut text = text;
    let mut latest_star: Option<Star> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            latest_star = Some(Star {
                pattern_after: pattern,
                text_after: text,
            });
            continue;
        }
        let Some(c) = text.chars().next() else {
            return pattern.is_empty();
        };
        if let Some(rest) = match_character(pattern, c) {
            pattern = rest;
            text = &text[c.len_utf8()..];
            continue;
        }
        let Some(star) = &mut latest_star else {
            return false;
        };
        star.take_one_more();
        pattern = star.pattern_after;
        text = star.text_after;
    }
}

/// A `*`, as the point from which matching starts again after a mismatch.
struct Star<'a> {
    pattern_after: &'a str,
    /// What follows the characters that the star has taken so far.
    text_after: &'a str,
}

impl Star<'_> {
    fn take_one_more(&mut self) {
        let mut chars = self.text_after.chars();
        chars.next();
        self.text_after = chars.as_str();
    }
}

/// If the first element of `pattern` matches `c`, returns the rest of the pattern.
fn match_character(pattern: &str, c: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let first = chars.next()?;
    let mut rest = chars.as_str();
    let is_match = match first {
        '?' => true,
        '\\' => {
            let escaped = chars.next().unwrap_or('\\');
            rest = chars.as_str();
            escaped == c
        }
        '[' if let Some(class) = match_class(rest, c) => {
            rest = class.rest;
            class.is_match
        }
        literal => literal == c,
    };
    if is_match { Some(rest) } else { None }
}

/// The result of trying a character against a class such as `[a-z]`.
struct ClassMatch<'a> {
    is_match: bool,
    /// The pattern after the class.
    rest: &'a str,
}

/// Tries `c` against the class whose `[` came just before `pattern`. Returns `None` if it is never
/// closed, in which case the `[` is an ordinary character.
fn match_class(pattern: &str, c: char) -> Option<ClassMatch<'_>> {
    let is_negated = pattern.starts_with(['!', '^']);
    let members = if is_negated { &pattern[1..] } else { pattern };
    let mut rest = members;
    let mut is_member = false;
    loop {
        if let Some(named) = rest.strip_prefix("[:")
            && let Some((name, after)) = named.split_once(":]")
        {
            is_member |= is_in_named_class(name, c);
            rest = after;
            continue;
        }
        let is_first = rest.len() == members.len();
        let mut chars = rest.chars();
        let member = chars.next()?;
        rest = chars.as_str();
        // A `]` in first place is a member, and does not close the class.
        if member == ']' && !is_first {
            return Some(ClassMatch {
                is_match: is_member != is_negated,
                rest,
            });
        }
        if chars.next() == Some('-')
            && let Some(range_end) = chars.next()
            && range_end != ']'
        {
            is_member |= (member..=range_end).contains(&c);
            rest = chars.as_str();
        } else {
            is_member |= member == c;
        }
    }
}

/// Whether `c` is in `[:name:]`. A name that is not listed here is taken for `alnum`.
fn is_in_named_class(name: &str, c: char) -> bool {
    match name {
        "alpha" => c.is_alphabetic(),
        "digit" => c.is_ascii_digit(),
        "lower" => c.is_lowercase(),
        "upper" => c.is_uppercase(),
        "space" | "blank" => c.is_whitespace(),
        "punct" => c.is_ascii_punctuation(),
        _ => c.is_alphanumeric(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wildcards_match_as_in_a_shell() {
        for (pattern, text) in [
            ("*.py", "a.b.py"),
            ("a*b*c", "abxbc"),
            ("[!a-c]?", "dé"),
            ("[]x]", "]"),
            ("\\*", "*"),
            ("[", "["),
        ] {
            assert!(wildcard(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [
            ("*.py", "a.pyc"),
            ("[!a-c]", "b"),
            ("\\*", "a"),
            ("?", ""),
            ("[[:digit:]]", "a"),
        ] {
            assert!(!wildcard(pattern, text), "{pattern} {text}");
        }
    }
}
