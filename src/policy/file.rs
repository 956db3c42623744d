//! A policy file's text, and how a mistake in it is put into words.
//!
//! The errors of `toml` and `serde` speak of fields, maps and sequences. A [`PolicyFile`] turns them
//! into a line number, the key as it was written, and what was probably meant.

use toml::Spanned;
use toml::de::{DeTable, DeValue, Error};

use super::error::Fault;
use super::suggest::suggest;
use crate::util::text;

// How many characters a message spends on a line of the file, and on a key.
const LINE_CHARS: usize = 50;
const KEY_CHARS: usize = 70;

const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];
const NO_BREAK_SPACE: char = '\u{A0}';

/// Serde's words, and ours. They are replaced in this order.
const PLAIN_WORDS: &[(&str, &str)] = &[
    ("invalid type: ", "found "),
    ("invalid value: ", "found "),
    ("found sequence", "found a list"),
    ("found map", "found a table"),
    ("a sequence", "a list"),
    ("a map", "a table"),
    ("missing field", "missing key"),
    ("expected u64", "expected a whole number, 0 or more"),
    ("expected usize", "expected a whole number, 0 or more"),
    ("expected f64", "expected a number"),
    ("a boolean", "true or false"),
];

/// A policy file that has been read, and not yet parsed.
pub struct PolicyFile {
    /// Its name in messages.
    pub name: String,
    pub text: String,
    /// It is a link in the project, and may lead to any file of the user's. No message may then
    /// quote a line, a key or a value of it.
    pub is_linked: bool,
}

impl PolicyFile {
    /// The fault for a problem at a byte offset in the text.
    pub(super) fn fault_at(&self, offset: usize, problem: String) -> Fault {
        let before = self.text.bytes().take(offset);
        let line = 1 + before.filter(|&byte| byte == b'\n').count();
        let problem = if self.is_linked {
            "the file that this link leads to is not a valid policy, and is not quoted".into()
        } else {
            problem
        };
        Fault::Invalid {
            place: format!("{}:{line}", self.name),
            problem,
        }
    }

    /// The fault for text that is not TOML.
    pub(super) fn syntax_fault(&self, error: &Error) -> Fault {
        let offset = offset_of(error);
        let line = self.line_at(offset);
        let cause = usual_slip(line, error.message()).unwrap_or(error.message());
        let shown = text::excerpt(line, LINE_CHARS);
        self.fault_at(offset, format!("in `{shown}`: {cause}"))
    }

    fn line_at(&self, offset: usize) -> &str {
        let before = &self.text[..self.text.floor_char_boundary(offset)];
        let start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.text[start..].lines().next().unwrap_or_default()
    }

    /// The fault for TOML that is not a policy.
    pub(super) fn schema_fault(&self, error: &Error, table: &DeTable) -> Fault {
        self.fault_at(offset_of(error), schema_problem(error, table))
    }
}

fn offset_of(error: &Error) -> usize {
    error.span().map_or(0, |span| span.start)
}

/// The mistakes that come from pasting text, or a Windows path, and that are hard to see.
fn usual_slip(line: &str, message: &str) -> Option<&'static str> {
    if line.contains(CURLY_QUOTES) {
        return Some("curly quotes; use straight ones");
    }
    if line.contains(NO_BREAK_SPACE) {
        return Some("a no-break space; use a plain one");
    }
    if line.contains('\\') && (message.contains("escape") || message.contains("unicode")) {
        return Some("a backslash in double quotes; use / or single quotes");
    }
    None
}

fn schema_problem(error: &Error, table: &DeTable) -> String {
    let keys = keys_at(table, offset_of(error)).unwrap_or_default();
    let dotted = text::excerpt(&keys.join("."), KEY_CHARS);
    if let Some(rest) = error.message().strip_prefix("unknown field ") {
        // Serde quotes the unknown key in backticks, then each valid one.
        let quoted = rest.split('`').skip(1).step_by(2);
        let valid: Vec<&str> = quoted.skip(1).collect();
        let noun = if keys.contains(&"schema") {
            "unsupported keyword"
        } else {
            "unknown key"
        };
        let advice = suggest(keys.last().unwrap_or(&""), &valid);
        return format!("{noun} `{dotted}`; {advice}");
    }
    if dotted == "rules"
        && let Some(rules) = table.get("rules")
        && rules.get_ref().is_array()
    {
        return "`rules` is a table of levels; did you mean [[rule]]?".into();
    }
    format!("`{dotted}`: {}", in_plain_words(error.message()))
}

fn in_plain_words(message: &str) -> String {
    let mut message = message.to_owned();
    for (theirs, ours) in PLAIN_WORDS {
        message = message.replace(theirs, ours);
    }
    message
}

/// The keys that lead from `table` to the innermost thing written at `offset`.
fn keys_at<'a>(table: &'a DeTable, offset: usize) -> Option<Vec<&'a str>> {
    for (key, value) in table {
        if key.span().contains(&offset) {
            return Some(vec![key.get_ref().as_ref()]);
        }
        if let Some(mut keys) = keys_within(value, offset) {
            keys.insert(0, key.get_ref().as_ref());
            return Some(keys);
        }
    }
    None
}

/// The keys below `value`, or `None` if `offset` is not within it.
fn keys_within<'a>(value: &'a Spanned<DeValue>, offset: usize) -> Option<Vec<&'a str>> {
    let deeper = match value.get_ref() {
        DeValue::Table(table) => keys_at(table, offset),
        DeValue::Array(items) => items.iter().find_map(|item| keys_within(item, offset)),
        _ => None,
    };
    if deeper.is_none() && value.span().contains(&offset) {
        return Some(Vec::new());
    }
    deeper
}
