//! Text from outside: decoding it, and quoting it safely.

use std::borrow::Cow;

/// A file as people save it: with a byte-order mark, or in PowerShell's UTF-16.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
        let units: Vec<u16> = body.as_chunks().0.iter().copied().map(unit).collect();
        Cow::Owned(String::from_utf16_lossy(&units))
    };
    match bytes {
        [0xFF, 0xFE, body @ ..] => utf16(body, u16::from_le_bytes),
        [0xFE, 0xFF, body @ ..] => utf16(body, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, body @ ..] | body => String::from_utf8_lossy(body),
    }
}

/// One line of at most `max` characters, free of control characters.
pub fn excerpt(text: &str, max: usize) -> String {
    let mut chars = text.trim().chars().map(|c| match c {
        '\n' | '\r' | '\t' => ' ',
        '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        c if c.is_control() => char::REPLACEMENT_CHARACTER,
        c => c,
    });
    let mut line: String = chars.by_ref().take(max).collect();
    if chars.next().is_some() && line.pop().is_some() {
        line.push('…');
    }
    line
}

/// `a, b and 7 more`, in about `max` characters.
pub fn list<T: AsRef<str>>(items: &[T], max: usize) -> String {
    let mut shown: Vec<String> = Vec::new();
    let mut used = 0;
    for item in items {
        let item = excerpt(item.as_ref(), max);
        used += item.chars().count() + ", ".len();
        if used > max && !shown.is_empty() {
            return format!(
                "{} and {} more",
                shown.join(", "),
                items.len() - shown.len()
            );
        }
        shown.push(item);
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// Whether `word` is one of the space-separated `words`. Such tables need no set-up.
pub fn among(word: &str, words: &str) -> bool {
    words
        .as_bytes()
        .split(|&byte| byte == b' ')
        .any(|candidate| candidate == word.as_bytes())
}

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `3rd`, `11th`.
pub fn ordinal(number: usize) -> String {
    let ending = match (number % 10, number % 100) {
        (_, 11..=13) => "th",
        (1, _) => "st",
        (2, _) => "nd",
        (3, _) => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// `812 bytes`, `45 kB`, `1.2 MB`.
pub fn size(bytes: u64) -> String {
    match bytes {
        0..10_000 => format!("{bytes} bytes"),
        10_000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{}.{} MB", bytes / 1_000_000, bytes / 100_000 % 10),
    }
}

/// A word that a shell reads back as it is.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}

/// A hash that is the same in every release, because state stores it.
pub fn hash(bytes: impl AsRef<[u8]>) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes.as_ref())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        assert_eq!(decode(b"\xEF\xBB\xBFab"), "ab");
        assert_eq!(decode(b"\xFF\xFEa\0b\0"), "ab");
        assert_eq!(decode(b"\xFE\xFF\0a\0b"), "ab");
    }

    #[test]
    fn long_lists_are_counted() {
        assert_eq!(list(&["a"], 20), "a");
        assert_eq!(list(&["a", "b", "c"], 20), "a, b and c");
        assert_eq!(
            list(&["one", "two", "three", "four"], 12),
            "one, two and 2 more"
        );
    }
}
