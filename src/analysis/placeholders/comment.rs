//! Finds the comment in a line, in whatever language.
//!
//! A file's language is not asked. A marker that is wrong for it is rarely followed by a placeholder's
//! words, and models do put `//` into JSON and `#` into CSS.

/// These open a comment at the start of a line. A longer one comes before its own beginning.
#[rustfmt::skip]
const OPENERS: &[&str] = &[
    "//", "/*", "{/*", "<!--", "<%#", "<%--", "<#", "#", "--[[", "-- ", "{-", "{#", "{{!", "{{/*", "(*", "@*",
    "\"\"\"", "'''", ";", "%", "* ", "' ", "\" ", "! ", ":: ", "REM ", "rem ",
];
/// These may also follow code.
const TRAILING_OPENERS: &[&str] = &["{/*", "/*", "//", "<!--", " # ", " -- "];
const CLOSERS: &[&str] = &[
    "*/", "-->", "%>", "#>", "]]", "-}", "#}", "}}", "*)", "*@", "\"\"\"", "'''",
];
/// Code that ends like this has left room for a body, which a comment after it may stand in for.
const OPEN_ENDS: &[&str] = &["{", "[", "(", ":", ">", "pass", "...", "do", "then"];

/// The text of the comment that is all there is to a line, or all there is to the body that it opens.
pub fn in_line(line: &str) -> Option<&str> {
    let line = line.trim();
    let rest = after_opener(line).or_else(|| after_open_end(line))?;
    let end = CLOSERS.iter().filter_map(|closer| rest.find(closer)).min();
    Some(rest[..end.unwrap_or(rest.len())].trim())
}

/// Whether the line is neither blank nor a comment, and has more than brackets.
pub fn is_code(line: &str) -> bool {
    let line = line.trim();
    // In C and Rust, `#` starts directives and attributes.
    let is_directive = line
        .strip_prefix('#')
        .is_some_and(|rest| rest.starts_with(|c: char| c == '[' || c.is_ascii_lowercase()));
    line.contains(char::is_alphanumeric) && (is_directive || after_opener(line).is_none())
}

/// A remark that is set off by dots or brackets and has no marker: `... rest of the file ...`.
pub fn unmarked(line: &str) -> Option<&str> {
    let line = line.trim().trim_end_matches(',').trim_matches('"');
    let is_set_off = line.starts_with("...")
        || line.starts_with('…')
        || line.starts_with('[') && line.ends_with(']');
    // `...rest`, `[first, ...rest]` and `[for x in other]` are code.
    let is_prose = line
        .split_whitespace()
        .filter(|word| word.contains(char::is_alphabetic))
        .count()
        > 1
        || line.starts_with("... ") && line.contains(char::is_alphabetic);
    (is_set_off && is_prose && !line.contains([',', ';', '=', '{', '}', ':', '?', '"', '\'', '_']))
        .then_some(line)
}

fn after_opener(line: &str) -> Option<&str> {
    OPENERS.iter().find_map(|opener| line.strip_prefix(opener))
}

fn after_open_end(line: &str) -> Option<&str> {
    let (code, rest) = TRAILING_OPENERS
        .iter()
        .find_map(|opener| line.split_once(opener))?;
    let is_in_string = ['"', '\'', '`']
        .iter()
        .any(|&quote| code.matches(quote).count() % 2 == 1);
    let is_open = OPEN_ENDS.iter().any(|end| code.trim_end().ends_with(end));
    (is_open && !is_in_string).then_some(rest)
}
