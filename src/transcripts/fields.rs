//! Two ways of looking at a JSON field that most log formats need.

use crate::hosts::Object;

/// Whether the field is the string `word`. It compares the JSON text, so nothing is decoded.
pub fn field_is(json: &Object, key: &str, word: &str) -> bool {
    let unquoted = json
        .raw(key)
        .and_then(|raw| raw.strip_prefix('"')?.strip_suffix('"'));
    unquoted == Some(word)
}

/// The JSON text of a field, or an empty object if the field is missing.
pub fn json_or_empty<'a>(json: &Object<'a>, key: &str) -> &'a str {
    json.raw(key).unwrap_or("{}")
}
