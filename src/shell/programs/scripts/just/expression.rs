//! The expressions of a justfile, as far as they are strings and variables joined by `+` and `/`.

use std::collections::BTreeMap;

use crate::shell::interpreter::UNKNOWN_TEXT;

/// A longer value is unknown. A few variables that double each other can grow to any length.
const MAX_VALUE_BYTES: usize = 4096;

/// Values by their names. A function without arguments is listed with its parentheses.
pub type Variables = BTreeMap<String, String>;

/// Splits `text` at white space and around brackets, but not within quotes.
pub fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() && !rest.starts_with('#') {
        let (token, after) = rest.split_at(token_length(rest));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn token_length(text: &str) -> usize {
    let Some(first) = text.chars().next() else {
        return 0;
    };
    if matches!(first, '"' | '\'' | '`') {
        return text[1..].find(first).map_or(text.len(), |end| end + 2);
    }
    if text.starts_with(":=") || text.starts_with("&&") {
        return 2;
    }
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_' || c == '-';
    match text.find(|c| !is_in_name(c)) {
        Some(0) => first.len_utf8(),
        Some(end) if text[end..].starts_with("()") => end + 2,
        Some(end) => end,
        None => text.len(),
    }
}

/// The value of an expression, which is [`UNKNOWN_TEXT`] if we cannot work it out.
pub fn evaluate(tokens: &[&str], variables: &Variables) -> String {
    known_value(tokens, variables).unwrap_or_else(|| UNKNOWN_TEXT.to_owned())
}

fn known_value(tokens: &[&str], variables: &Variables) -> Option<String> {
    let (first, rest) = tokens.split_first()?;
    let mut value = operand(first, variables)?.to_owned();
    for pair in rest.chunks(2) {
        match pair {
            ["+", _] => {}
            ["/", _] => value.push('/'),
            _ => return None,
        }
        value.push_str(operand(pair[1], variables)?);
        if value.len() > MAX_VALUE_BYTES {
            return None;
        }
    }
    Some(value)
}

fn operand<'t>(token: &'t str, variables: &'t Variables) -> Option<&'t str> {
    string_in(token).or_else(|| variables.get(token).map(String::as_str))
}

/// What is between the quotes, if the token is a string without escapes.
pub fn string_in(token: &str) -> Option<&str> {
    if let Some(raw) = token.strip_prefix('\'') {
        return raw.strip_suffix('\'');
    }
    let text = token.strip_prefix('"')?.strip_suffix('"')?;
    if text.contains('\\') {
        None
    } else {
        Some(text)
    }
}

/// A line of a recipe, with the value of each `{{…}}` in its place.
pub fn interpolate(mut line: &str, variables: &Variables) -> String {
    let mut filled = String::new();
    while let Some((before, after)) = line.split_once("{{") {
        filled.push_str(before);
        if let Some(rest) = after.strip_prefix("{{") {
            filled.push_str("{{");
            line = rest;
            continue;
        }
        let (expression, rest) = after.split_once("}}").unwrap_or((after, ""));
        if filled.len() > MAX_VALUE_BYTES {
            filled.push_str(UNKNOWN_TEXT);
        } else {
            filled.push_str(&evaluate(&tokens(expression), variables));
        }
        line = rest;
    }
    filled + line
}
