//! Decoding text that comes from outside, and putting it into messages safely.
//!
//! Commands, paths and outputs may be huge, or hold characters that control a terminal. Whatever a
//! message quotes goes through [`excerpt`] or [`list`], which bound it and make it harmless.

use std::borrow::Cow;

const LIST_SEPARATOR: &str = ", ";

/// Like git, we take a file for binary if it has a NUL among this many bytes at its start.
const BINARY_SAMPLE_BYTES: usize = 8000;

const KB: u64 = 1_000;
const MB: u64 = 1_000_000;

/// Decodes a file as people save it: in UTF-8, with a byte-order mark, or in PowerShell's UTF-16.
///
/// Invalid bytes become the replacement character.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match bytes {
        [0xFF, 0xFE, body @ ..] => decode_utf16(body, u16::from_le_bytes).into(),
        [0xFE, 0xFF, body @ ..] => decode_utf16(body, u16::from_be_bytes).into(),
        [0xEF, 0xBB, 0xBF, body @ ..] => String::from_utf8_lossy(body),
        // The strict check is many times faster than the lossy one.
        _ => str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Cow::from),
    }
}

/// A file's text, decoded and with LF endings. `None` if the file is binary.
pub fn of_file(bytes: &[u8]) -> Option<String> {
    let text = decode(bytes);
    let start = &text.as_bytes()[..text.len().min(BINARY_SAMPLE_BYTES)];
    if start.contains(&0) {
        return None;
    }
    Some(with_lf(&text).into_owned())
}

/// The text with LF in place of each CRLF.
pub fn with_lf(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").into(),
        None => text.into(),
    }
}

fn decode_utf16(bytes: &[u8], to_unit: fn([u8; 2]) -> u16) -> String {
    let (pairs, _odd_byte) = bytes.as_chunks();
    let units: Vec<u16> = pairs.iter().copied().map(to_unit).collect();
    String::from_utf16_lossy(&units)
}

/// The start of `text` as one line of at most `max` characters, free of control characters.
///
/// If anything is cut off, the last character is `…`.
pub fn excerpt(text: &str, max: usize) -> String {
    let mut chars = text.trim().chars().map(printable);
    let mut line: String = chars.by_ref().take(max).collect();
    let is_cut = chars.next().is_some();
    if is_cut && !line.is_empty() {
        line.pop();
        line.push('…');
    }
    line
}

fn printable(c: char) -> char {
    match c {
        '\n' | '\r' | '\t' => ' ',
        // These break a line or change the direction of writing.
        '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if c.is_control() => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// Lists items in about `max` characters: `a, b and c`, or `a, b and 7 more`.
///
/// The first item is always shown.
pub fn list<T: AsRef<str>>(items: &[T], max: usize) -> String {
    let mut shown: Vec<String> = Vec::new();
    let mut length = 0;
    for item in items {
        let item = excerpt(item.as_ref(), max);
        length += item.chars().count() + LIST_SEPARATOR.len();
        if length > max && !shown.is_empty() {
            let hidden = items.len() - shown.len();
            return format!("{} and {hidden} more", shown.join(LIST_SEPARATOR));
        }
        shown.push(item);
    }
    match shown.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        [others @ .., last] => format!("{} and {last}", others.join(LIST_SEPARATOR)),
    }
}

/// A number with a regular noun: `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A number as a position: `3rd`, `11th`.
pub fn ordinal(number: usize) -> String {
    let is_teen = matches!(number % 100, 11..=13);
    let ending = match number % 10 {
        1 if !is_teen => "st",
        2 if !is_teen => "nd",
        3 if !is_teen => "rd",
        _ => "th",
    };
    format!("{number}{ending}")
}

/// A size, rounded down: `812 bytes`, `45 kB`, `1.2 MB`.
pub fn size(bytes: u64) -> String {
    if bytes < 10 * KB {
        return format!("{bytes} bytes");
    }
    if bytes < MB {
        return format!("{} kB", bytes / KB);
    }
    let tenths = bytes % MB / (MB / 10);
    format!("{}.{tenths} MB", bytes / MB)
}

/// Quotes `word` so that a shell reads it back as it is. A word with a NUL in it becomes empty.
pub fn shell_word(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or(Cow::Borrowed("''"))
}

/// The name in small letters with spaces between its words, however they were joined.
pub fn words_of(name: &str) -> String {
    let mut words = String::with_capacity(name.len() + 4);
    let mut previous = ' ';
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            words.push(' ');
        }
        words.push(if c.is_ascii_alphanumeric() {
            c.to_ascii_lowercase()
        } else {
            ' '
        });
        previous = c;
    }
    words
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
