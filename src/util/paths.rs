//! Path arithmetic that needs no disk.

use std::path::{Component, Path, PathBuf};

/// Removes `.`, `..` and a trailing slash by the text alone.
pub fn normalize(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(clean.pop()),
            part => clean.push(part),
        }
    }
    clean
}

/// The last component, or nothing.
pub fn name(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}

/// Where `path` is once `from` has become `to`, if it lies there.
pub fn rebase(path: &Path, from: &Path, to: &Path) -> Option<PathBuf> {
    let rest = path.strip_prefix(from).ok()?;
    Some(if rest.as_os_str().is_empty() {
        to.to_owned()
    } else {
        to.join(rest)
    })
}

/// The root, or a tree without which the machine does not work.
pub fn is_system_tree(path: &Path) -> bool {
    const TREES: &str = "/ /Applications /Library /System /Users /bin /boot /dev /etc /home /lib /lib32 /lib64 \
        /opt /private /private/etc /private/var /proc /root /run /sbin /srv /sys /usr /usr/bin /usr/include \
        /usr/lib /usr/lib64 /usr/local /usr/sbin /usr/share /var /var/lib";
    path.to_str()
        .is_some_and(|path| super::text::among(path, TREES))
}

/// Whether `text` fits a shell pattern (`*`, `?`, `[a-z]`, `\`), in which `/` is an ordinary character.
///
/// Unlike a compiled glob, this costs nothing to set up.
pub fn wildcard(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut last_star: Option<(&str, &str)> = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            last_star = Some((rest, text));
            continue;
        }
        let Some(c) = text.chars().next() else {
            return pattern.is_empty();
        };
        if let Some(rest) = match_one(pattern, c) {
            (pattern, text) = (rest, &text[c.len_utf8()..]);
            continue;
        }
        let Some((after_star, swallowed)) = last_star else {
            return false;
        };
        let mut rest = swallowed.chars();
        rest.next();
        (pattern, text) = (after_star, rest.as_str());
        last_star = Some((pattern, text));
    }
}

/// The rest of the pattern, if its first element matches `c`.
fn match_one(pattern: &str, c: char) -> Option<&str> {
    let mut chars = pattern.chars();
    let matched = match chars.next()? {
        '?' => true,
        '\\' => chars.next().unwrap_or('\\') == c,
        '[' => match match_class(chars.as_str(), c) {
            Some((matched, rest)) => return matched.then_some(rest),
            None => c == '[',
        },
        literal => literal == c,
    };
    matched.then_some(chars.as_str())
}

/// Whether the class that `body` opens holds `c`, and what follows it. `None` if it never closes.
fn match_class(body: &str, c: char) -> Option<(bool, &str)> {
    let members = body.strip_prefix(['!', '^']).unwrap_or(body);
    let negated = members.len() < body.len();
    let (mut rest, mut found) = (members, false);
    loop {
        if let Some((name, after)) = rest
            .strip_prefix("[:")
            .and_then(|named| named.split_once(":]"))
        {
            found |= match name {
                "alpha" => c.is_alphabetic(),
                "digit" => c.is_ascii_digit(),
                "lower" => c.is_lowercase(),
                "upper" => c.is_uppercase(),
                "space" | "blank" => c.is_whitespace(),
                "punct" => c.is_ascii_punctuation(),
                _ => c.is_alphanumeric(),
            };
            rest = after;
            continue;
        }
        let mut chars = rest.chars();
        let low = chars.next()?;
        if low == ']' && rest.len() < members.len() {
            return Some((found != negated, chars.as_str()));
        }
        rest = chars.as_str();
        match (chars.next(), chars.next()) {
            (Some('-'), Some(high)) if high != ']' => {
                found |= (low..=high).contains(&c);
                rest = chars.as_str();
            }
            _ => found |= low == c,
        }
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
