//! The text of shell patterns, in which a backslash makes the next character an ordinary one.

use crate::util::paths;

const SPECIAL: [char; 10] = ['\\', '*', '?', '[', ']', '(', ')', '|', '^', '~'];

/// Whether one component of a pattern matches a file's name, as in the shell.
///
/// Of bash's extended patterns, a whole `!(a|b)` is known.
pub fn matches_name(pattern: &str, name: &str) -> bool {
    if let Some(rest) = pattern.strip_prefix("!(")
        && let Some(spared) = rest.strip_suffix(')')
    {
        return !spared.split('|').any(|one| paths::wildcard(one, name));
    }
    paths::wildcard(pattern, name)
}

/// Whether `pattern` can match more than one text.
pub fn has_wildcard(pattern: &str) -> bool {
    let mut chars = pattern.chars();
    let mut in_class = false;
    while let Some(c) = chars.next() {
        match c {
            '\\' => {
                chars.next();
            }
            '*' | '?' => return true,
            '!' if chars.as_str().starts_with('(') => return true,
            '[' => in_class = true,
            ']' if in_class => return true,
            _ => {}
        }
    }
    false
}

/// A pattern that matches only `text`.
pub fn escape(text: &str) -> String {
    let mut pattern = String::with_capacity(text.len());
    for c in text.chars() {
        if SPECIAL.contains(&c) {
            pattern.push('\\');
        }
        pattern.push(c);
    }
    pattern
}

/// The one text that a pattern without wildcards matches.
pub fn unescape(pattern: &str) -> String {
    let mut text = String::with_capacity(pattern.len());
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        if c == '\\' {
            text.extend(chars.next());
        } else {
            text.push(c);
        }
    }
    text
}
