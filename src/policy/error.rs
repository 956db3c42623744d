//! What is wrong with a policy, where, and what was probably meant.

use std::fmt;

use toml::de::{DeTable, DeValue};

use super::keys::Policy;
use super::suggest::suggest;
use crate::model::limits;
use crate::util::text;

const MOST_CHARS: usize = 240;

#[derive(Debug)]
pub struct PolicyError {
    /// What the valid layers say, so that their locked rules and `on_error` still hold.
    pub fallback: Box<Policy>,
    pub(super) fault: Fault,
}

#[derive(Debug)]
pub(super) enum Fault {
    TooLarge { file: String },
    Invalid { place: String, problem: String },
}

impl PolicyError {
    pub fn is_too_large(&self) -> bool {
        matches!(self.fault, Fault::TooLarge { .. })
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let line = match &self.fault {
            Fault::TooLarge { file } => {
                format!(
                    "{file} is over the limit of {} MiB for a policy",
                    limits::POLICY_BYTES >> 20
                )
            }
            Fault::Invalid { place, problem } => format!("{place}: {problem}"),
        };
        f.write_str(&text::excerpt(&line, MOST_CHARS))
    }
}

impl std::error::Error for PolicyError {}

/// A policy file's name as it is shown, and its text.
pub(super) struct File {
    pub name: String,
    pub text: String,
    /// It is a link in the project, and may lead to any file of the user's. No message may then
    /// quote a line, a key or a value of it.
    pub is_linked: bool,
}

impl File {
    pub fn fault_at(&self, offset: usize, problem: String) -> Fault {
        let line = 1 + self
            .text
            .bytes()
            .take(offset)
            .filter(|&byte| byte == b'\n')
            .count();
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

    /// Text that is not TOML.
    pub fn syntax_fault(&self, error: &toml::de::Error) -> Fault {
        let offset = error.span().map_or(0, |span| span.start);
        let start = self.text[..self.text.floor_char_boundary(offset)]
            .rfind('\n')
            .map_or(0, |end| end + 1);
        let line = self.text[start..].lines().next().unwrap_or_default();
        let problem = match error.message() {
            _ if line.contains(['“', '”', '‘', '’']) => "curly quotes; use straight ones",
            _ if line.contains('\u{A0}') => "a no-break space; use a plain one",
            message
                if line.contains('\\')
                    && (message.contains("escape") || message.contains("unicode")) =>
            {
                "a backslash in double quotes; use / or single quotes"
            }
            message => message,
        };
        self.fault_at(
            offset,
            format!("in `{}`: {problem}", text::excerpt(line, 50)),
        )
    }

    /// TOML that is not a policy.
    pub fn schema_fault(&self, error: &toml::de::Error, table: &DeTable) -> Fault {
        let offset = error.span().map_or(0, |span| span.start);
        let keys = keys_at(table, offset).unwrap_or_default();
        let key = text::excerpt(&keys.join("."), 70);
        // Serde quotes the unknown key, then each valid one.
        let problem = if let Some(rest) = error.message().strip_prefix("unknown field ") {
            let valid: Vec<&str> = rest.split('`').skip(3).step_by(2).collect();
            let noun = if keys.contains(&"schema") {
                "unsupported keyword"
            } else {
                "unknown key"
            };
            format!(
                "{noun} `{key}`; {}",
                suggest(keys.last().unwrap_or(&""), &valid)
            )
        } else if key == "rules"
            && table
                .get("rules")
                .is_some_and(|rules| rules.get_ref().is_array())
        {
            "`rules` is a table of levels; did you mean [[rule]]?".into()
        } else {
            format!("`{key}`: {}", in_plain_words(error.message()))
        };
        self.fault_at(offset, problem)
    }
}

fn in_plain_words(message: &str) -> String {
    let plain = [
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
    plain
        .iter()
        .fold(message.to_owned(), |message, (serde, ours)| {
            message.replace(serde, ours)
        })
}

/// The keys that lead to the innermost thing written at `offset`.
fn keys_at<'a>(table: &'a DeTable, offset: usize) -> Option<Vec<&'a str>> {
    fn within<'a>(value: &'a toml::Spanned<DeValue>, offset: usize) -> Option<Vec<&'a str>> {
        let deeper = match value.get_ref() {
            DeValue::Table(table) => keys_at(table, offset),
            DeValue::Array(items) => items.iter().find_map(|item| within(item, offset)),
            _ => None,
        };
        deeper.or_else(|| value.span().contains(&offset).then(Vec::new))
    }
    table.iter().find_map(|(key, value)| {
        let mut keys = if key.span().contains(&offset) {
            Vec::new()
        } else {
            within(value, offset)?
        };
        keys.insert(0, key.get_ref().as_ref());
        Some(keys)
    })
}
