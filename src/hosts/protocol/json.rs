//! Reads JSON lazily and leniently.
//!
//! A payload can hold megabytes of a tool's output, so an [`Object`] splits only its top level into
//! fields, and parses a field when it is asked for. Hosts change their payloads between versions, so
//! a field that is null or of the wrong type counts as a missing one, and never as an error.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::Input;

/// The two halves of a character that takes two UTF-16 units.
const HIGH_SURROGATES: RangeInclusive<u16> = 0xD800..=0xDBFF;
const LOW_SURROGATES: RangeInclusive<u16> = 0xDC00..=0xDFFF;

/// The length of an escape such as `\u00e9`.
const UNICODE_ESCAPE_LENGTH: usize = 6;

/// A JSON object whose fields are still text.
#[derive(Debug, Default)]
pub struct Object<'a> {
    fields: BTreeMap<String, &'a RawValue>,
}

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Object<'a>> {
        let fields = serde_json::from_str(text)?;
        Ok(Object { fields })
    }

    /// Like [`Object::parse`], but a text that is no object gives an empty one.
    pub fn of(text: &'a str) -> Object<'a> {
        // This is checked first because serde would copy a long string into its error message.
        if !text.starts_with('{') {
            return Object::default();
        }
        Object::parse(text).unwrap_or_default()
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.fields.keys().map(String::as_str)
    }

    /// The field's JSON text, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        let text = self.fields.get(key)?.get();
        (text != "null").then_some(text)
    }

    /// Whether the field is there, and is not null.
    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn has_any(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.has(key))
    }

    /// Whether the field is the string `word`, written without escapes. This allocates nothing.
    pub fn field_is(&self, key: &str, word: &str) -> bool {
        let unquoted = self
            .raw(key)
            .and_then(|raw| raw.strip_prefix('"')?.strip_suffix('"'));
        unquoted == Some(word)
    }

    /// Whether the field is `true`.
    pub fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// The field's value, if it has this type.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        parse(self.raw(key)?)
    }

    /// A string that is not empty.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get::<String>(key).filter(|text| !text.is_empty())
    }

    /// A string that is not empty, or a number's digits.
    pub fn id(&self, key: &str) -> Option<String> {
        self.text(key)
            .or_else(|| self.get::<i64>(key).map(|number| number.to_string()))
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(PathBuf::from)
    }

    /// A nested object, which is empty if the field is anything else.
    pub fn object(&self, key: &str) -> Object<'a> {
        self.raw(key).map(Object::of).unwrap_or_default()
    }

    /// The items of a list, each as an object.
    pub fn objects(&self, key: &str) -> Vec<Object<'a>> {
        let items = self.raw(key).map(list_items).unwrap_or_default();
        items.into_iter().map(Object::of).collect()
    }

    /// A tool's arguments, which may come as JSON inside a string. Any other string is a command.
    pub fn input(&self, key: &str) -> Input {
        let Some(raw) = self.raw(key) else {
            return Input::new();
        };
        if raw.starts_with('"')
            && let Some(text) = parse::<String>(raw)
        {
            return arguments_in_string(text);
        }
        arguments(raw)
    }

    /// The fields as values, with `replacement` in place of any by its name, which is then not parsed.
    pub fn values_with(&self, name: &str, replacement: Value) -> Input {
        let others = self.fields.iter().filter(|(key, _)| *key != name);
        let mut values: Input = others
            .map(|(key, raw)| (key.clone(), value_of(raw)))
            .collect();
        values.insert(name.to_owned(), replacement);
        values
    }

    /// What the model reads of a result: a string, content blocks, or else the JSON itself.
    pub fn content(&self, key: &str) -> String {
        let Some(raw) = self.raw(key) else {
            return String::new();
        };
        if !raw.starts_with('[') {
            return block_text(raw).unwrap_or_default();
        }
        let blocks: Vec<String> = list_items(raw).into_iter().filter_map(block_text).collect();
        blocks.join("\n")
    }
}

fn arguments_in_string(text: String) -> Input {
    if Object::of(&text).fields.is_empty() {
        return Input::from_iter([("command".into(), text.into())]);
    }
    arguments(&text)
}

fn arguments(raw: &str) -> Input {
    if let Some(arguments) = parse(raw) {
        return arguments;
    }
    let fields = Object::of(raw).fields.into_iter();
    fields.map(|(key, field)| (key, value_of(field))).collect()
}

/// One field that is too deep to parse must not hide the others, so it stays as text.
fn value_of(field: &RawValue) -> Value {
    parse(field.get()).unwrap_or_else(|| Value::from(field.get()))
}

/// The JSON text of each item, or nothing if `raw` is no list.
fn list_items(raw: &str) -> Vec<&str> {
    let items: Vec<&RawValue> = serde_json::from_str(raw).unwrap_or_default();
    items.into_iter().map(RawValue::get).collect()
}

/// The text of one content block. An image or other media has none.
fn block_text(raw: &str) -> Option<String> {
    if raw.starts_with('"') {
        return parse(raw);
    }
    let block = Object::of(raw);
    if let Some(text) = block.get("text") {
        return Some(text);
    }
    if block.has("inlineData") || block.field_is("type", "image") {
        return None;
    }
    Some(raw.to_owned())
}

fn parse<T: DeserializeOwned>(raw: &str) -> Option<T> {
    match serde_json::from_str(raw) {
        Err(error) if error.is_syntax() => serde_json::from_str(&without_lone_surrogates(raw)).ok(),
        result => result.ok(),
    }
}

/// Replaces each escape that is half of a surrogate pair with the replacement character.
///
/// JavaScript hosts cut strings in the middle of a pair, and a Rust string cannot hold the result.
fn without_lone_surrogates(raw: &str) -> String {
    let mut mended = String::with_capacity(raw.len());
    let mut rest = raw;
    while let Some(backslash) = rest.find('\\') {
        let (plain, escape) = rest.split_at(backslash);
        mended.push_str(plain);
        let kept_length = if starts_with_surrogate_pair(escape) {
            2 * UNICODE_ESCAPE_LENGTH
        } else if starts_with_unit(escape, HIGH_SURROGATES)
            || starts_with_unit(escape, LOW_SURROGATES)
        {
            mended.push(char::REPLACEMENT_CHARACTER);
            rest = &escape[UNICODE_ESCAPE_LENGTH..];
            continue;
        } else if escape.starts_with(r"\\") {
            // The second backslash must not be taken for the start of another escape.
            2
        } else {
            1
        };
        mended.push_str(&escape[..kept_length]);
        rest = &escape[kept_length..];
    }
    mended + rest
}

fn starts_with_surrogate_pair(text: &str) -> bool {
    starts_with_unit(text, HIGH_SURROGATES)
        && starts_with_unit(&text[UNICODE_ESCAPE_LENGTH..], LOW_SURROGATES)
}

/// Whether `text` starts with a `\u` escape for one of these UTF-16 units.
fn starts_with_unit(text: &str, units: RangeInclusive<u16>) -> bool {
    let escape = text.get(..UNICODE_ESCAPE_LENGTH).unwrap_or_default();
    let Some(hex) = escape.strip_prefix(r"\u") else {
        return false;
    };
    u16::from_str_radix(hex, 16).is_ok_and(|unit| units.contains(&unit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_becomes_a_replacement_character() {
        let object = Object::of(r#"{"a": "\ud83d x \ud83d\ude00 \\ud83d \ude00"}"#);
        assert_eq!(object.text("a").unwrap(), "\u{FFFD} x 😀 \\ud83d \u{FFFD}");
    }

    #[test]
    fn an_unreadable_argument_does_not_hide_the_command() {
        let deep = format!("{}{}", "[".repeat(500), "]".repeat(500));
        let text = format!(r#"{{"input": {{"deep": {deep}, "huge": 1e999, "command": "ls"}}}}"#);
        assert_eq!(Object::of(&text).input("input")["command"], "ls");
    }

    #[test]
    fn arguments_may_come_inside_a_string() {
        let object = Object::of(r#"{"json": "{\"command\": \"ls\"}", "bare": "ls"}"#);
        assert_eq!(object.input("json")["command"], "ls");
        assert_eq!(object.input("bare")["command"], "ls");
    }
}
