//! JSON that is parsed only where it is looked at, and in which an odd field is a missing one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::model::Input;

#[derive(Debug, Default)]
pub struct Object<'a>(BTreeMap<String, &'a RawValue>);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Object<'a>> {
        serde_json::from_str(text).map(Object)
    }

    /// The field's JSON text, unless it is absent or null.
    pub fn raw(&self, key: &str) -> Option<&'a str> {
        self.0
            .get(key)
            .map(|value| value.get())
            .filter(|&text| text != "null")
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    pub fn has(&self, key: &str) -> bool {
        self.raw(key).is_some()
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        parse(self.raw(key)?)
    }

    /// A string that is not empty.
    pub fn text(&self, key: &str) -> Option<String> {
        self.get(key).filter(|text: &String| !text.is_empty())
    }

    /// A string that is not empty, or a number's digits.
    pub fn id(&self, key: &str) -> Option<String> {
        self.text(key)
            .or_else(|| Some(self.get::<i64>(key)?.to_string()))
    }

    pub fn path(&self, key: &str) -> Option<PathBuf> {
        self.text(key).map(PathBuf::from)
    }

    pub fn flag(&self, key: &str) -> bool {
        self.raw(key) == Some("true")
    }

    /// Empty if the field is anything but an object.
    pub fn object(&self, key: &str) -> Object<'a> {
        self.raw(key).map(Object::of).unwrap_or_default()
    }

    /// Empty if the text is anything but an object.
    pub fn of(text: &'a str) -> Object<'a> {
        // Checked first, because serde would copy a long string into its error message.
        if text.starts_with('{') {
            Object::parse(text).unwrap_or_default()
        } else {
            Object::default()
        }
    }

    pub fn objects(&self, key: &str) -> Vec<Object<'a>> {
        self.raw(key)
            .map(items)
            .unwrap_or_default()
            .into_iter()
            .map(Object::of)
            .collect()
    }

    /// A tool's arguments, which may come as JSON inside a string. Any other string is a command.
    pub fn input(&self, key: &str) -> Input {
        let Some(raw) = self.raw(key) else {
            return Input::new();
        };
        let inner: Option<String> = if raw.starts_with('"') {
            parse(raw)
        } else {
            None
        };
        match inner {
            Some(text) if Object::of(&text).0.is_empty() => {
                Input::from_iter([("command".into(), text.into())])
            }
            Some(text) => arguments(&text),
            None => arguments(raw),
        }
    }

    /// What the model reads of a result: a string, content blocks, or else the JSON itself.
    pub fn content(&self, key: &str) -> String {
        self.raw(key).map(content).unwrap_or_default()
    }
}

/// One argument that is too deep to parse must not hide the others, so it stays as text.
fn arguments(raw: &str) -> Input {
    parse(raw).unwrap_or_else(|| {
        let value = |raw: &RawValue| parse(raw.get()).unwrap_or_else(|| Value::from(raw.get()));
        Object::of(raw)
            .0
            .into_iter()
            .map(|(key, raw)| (key, value(raw)))
            .collect()
    })
}

fn items(raw: &str) -> Vec<&str> {
    let items: Vec<&RawValue> = serde_json::from_str(raw).unwrap_or_default();
    items.into_iter().map(RawValue::get).collect()
}

fn content(raw: &str) -> String {
    let block = |raw: &str| match raw.as_bytes().first() {
        Some(b'"') => parse(raw),
        _ => {
            let block = Object::of(raw);
            let is_media = block.has("inlineData") || block.raw("type") == Some("\"image\"");
            block
                .get("text")
                .or_else(|| (!is_media).then(|| raw.to_owned()))
        }
    };
    if raw.starts_with('[') {
        items(raw)
            .into_iter()
            .filter_map(block)
            .collect::<Vec<String>>()
            .join("\n")
    } else {
        block(raw).unwrap_or_default()
    }
}

fn parse<T: DeserializeOwned>(raw: &str) -> Option<T> {
    match serde_json::from_str(raw) {
        Err(error) if error.is_syntax() => serde_json::from_str(&without_lone_surrogates(raw)).ok(),
        parsed => parsed.ok(),
    }
}

/// JavaScript hosts cut strings in the middle of a surrogate pair, which Rust cannot hold.
fn without_lone_surrogates(raw: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::with_capacity(raw.len()), raw);
    while let Some(backslash) = rest.find('\\') {
        mended.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let (length, replacement) = match (unit(rest), rest.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ => (if rest.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.push_str(replacement.unwrap_or(&rest[..length]));
        rest = &rest[length..];
    }
    mended + rest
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
