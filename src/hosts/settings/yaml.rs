//! Parses and edits YAML settings.
//!
//! The parser forgets comments and layout, so edits are made on the lines of the text instead. A
//! [`Document`] understands only block style, in which indentation shows the structure. Any other
//! style may come out wrong, which `rewrite` detects.

use std::ops::Range;

use anyhow::{Result, anyhow};
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::items::{self, Addition};

/// The ways to write a value that holds nothing.
const EMPTY_VALUES: &[&str] = &["{}", "[]", "null", "~"];

/// The spaces for a level of nesting that the file does not have yet.
const INDENT_STEP: usize = 2;

/// Parses the first document in the text. An empty text is null.
pub fn parse(text: &str) -> Result<Value> {
    let documents = YamlLoader::load_from_str(text)
        .map_err(|error| anyhow!("it is not valid YAML: {error}"))?;
    Ok(documents.first().map(to_json).unwrap_or_default())
}

fn to_json(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::String(text) | Yaml::Real(text) => text.as_str().into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Array(items) => items.iter().map(to_json).collect(),
        Yaml::Hash(fields) => fields
            .iter()
            .map(|(key, field)| (to_json_key(key), to_json(field)))
            .collect(),
        _ => Value::Null,
    }
}

/// Any value can be a key in YAML, but only a string in JSON.
fn to_json_key(key: &Yaml) -> String {
    match key.as_str() {
        Some(name) => name.to_owned(),
        None => to_json(key).to_string(),
    }
}

/// Takes our items out of `text` and puts `additions` in.
pub fn edit(text: &str, additions: &[Addition]) -> String {
    let mut document = Document {
        lines: text.lines().map(str::to_owned).collect(),
    };
    let was_list = document
        .first_data_line()
        .is_some_and(|line| document.starts_item(line));

    while let Some(item) = document.find_our_item() {
        document.remove(item);
    }
    for addition in additions {
        document.add(addition);
    }
    // Comments alone would be null, where the host insists on a list.
    if was_list && document.first_data_line().is_none() {
        document.lines.push("[]".into());
    }

    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = document.lines.iter();
    lines.flat_map(|line| [line, newline]).collect()
}

/// The lines of a file. Its methods refer to a line by its index.
struct Document {
    lines: Vec<String>,
}

impl Document {
    /// How far a line is indented, or `None` if it holds no data.
    fn indent(&self, line: usize) -> Option<usize> {
        let text = &self.lines[line];
        let data = text.trim_start();
        if data.is_empty() || data.starts_with('#') || data == "---" {
            return None;
        }
        Some(text.len() - data.len())
    }

    fn holds_data(&self, line: usize) -> bool {
        self.indent(line).is_some()
    }

    fn first_data_line(&self) -> Option<usize> {
        (0..self.lines.len()).find(|&line| self.holds_data(line))
    }

    fn starts_item(&self, line: usize) -> bool {
        self.lines[line].split_whitespace().next() == Some("-")
    }

    /// The lines of the key or item that begins at `start`, with all that is nested in it.
    fn block(&self, start: usize) -> Range<usize> {
        let last = (start + 1..self.lines.len())
            .filter(|&line| self.holds_data(line))
            .take_while(|&line| self.is_nested_in(line, start))
            .last();
        start..last.unwrap_or(start) + 1
    }

    fn is_nested_in(&self, line: usize, parent: usize) -> bool {
        if self.indent(line) == self.indent(parent) {
            // The items of a key's list may stand as far left as the key.
            return self.starts_item(line) && !self.starts_item(parent);
        }
        self.indent(line) > self.indent(parent)
    }

    /// The line of the innermost key or item that holds `child`.
    fn parent(&self, child: usize) -> Option<usize> {
        (0..child).rfind(|&line| self.holds_data(line) && self.block(line).contains(&child))
    }

    fn find_our_item(&self) -> Option<Range<usize>> {
        (0..self.lines.len())
            .filter(|&line| self.starts_item(line))
            .map(|line| self.block(line))
            .find(|block| is_our_item(&self.lines[block.clone()]))
    }

    /// Removes a block, and then each key that this leaves empty.
    fn remove(&mut self, block: Range<usize>) {
        let parent = self.parent(block.start);
        self.lines.drain(block);
        if let Some(key) = parent
            && self.is_empty_key(key)
        {
            self.remove(key..key + 1);
        }
    }

    fn is_empty_key(&self, line: usize) -> bool {
        self.block(line).len() == 1 && self.lines[line].trim_end().ends_with(':')
    }

    /// Appends an item to its list, and creates whichever keys are missing on the way there.
    fn add(&mut self, addition: &Addition) {
        // A document that is only `[]` or `{}` cannot be continued in block style.
        self.lines
            .retain(|line| !EMPTY_VALUES.contains(&line.trim_end()));

        let mut body = 0..self.lines.len();
        let mut indent = 0;
        for key in &addition.keys {
            let line = self.open_key(key, indent, body);
            body = line + 1..self.block(line).end;
            let indent_in_use = body.clone().find_map(|line| self.indent(line));
            indent = indent_in_use.unwrap_or(indent + INDENT_STEP);
        }
        let new_lines = item_lines(&addition.item, indent);
        self.lines.splice(body.end..body.end, new_lines);
    }

    /// Finds or appends `key` among the lines of `body`, ready for lines to be nested in it.
    fn open_key(&mut self, key: &str, indent: usize, body: Range<usize>) -> usize {
        let label = format!("{}{key}:", " ".repeat(indent));
        let end = body.end;
        let mut candidates = body;
        let Some(line) = candidates.find(|&line| self.lines[line].starts_with(&label)) else {
            self.lines.insert(end, label);
            return end;
        };
        // `hooks: {}  # None yet.` loses its braces and keeps its comment.
        let value = self.lines[line][label.len()..].trim_start();
        let comment = EMPTY_VALUES
            .iter()
            .find_map(|empty| value.strip_prefix(empty));
        if let Some(comment) = comment {
            self.lines[line] = format!("{label}{comment}");
        }
        line
    }
}

/// The lines of one item are a list of their own, so the real parser can read them.
fn is_our_item(lines: &[String]) -> bool {
    parse(&lines.join("\n")).is_ok_and(|list| items::is_ours(&list[0]))
}

/// Writes an object as a list item. Its values are written as in JSON, which YAML reads too.
fn item_lines(item: &Value, indent: usize) -> Vec<String> {
    let margin = " ".repeat(indent);
    let mut lines = Vec::new();
    for (index, (key, field)) in item.as_object().into_iter().flatten().enumerate() {
        let bullet = if index == 0 { '-' } else { ' ' };
        let label = format!("{margin}{bullet} {key}:");
        let Value::Array(inner_items) = field else {
            lines.push(format!("{label} {field}"));
            continue;
        };
        lines.push(label);
        for inner in inner_items {
            // The key stands one step right of its bullet, and its list one step further.
            lines.extend(item_lines(inner, indent + 2 * INDENT_STEP));
        }
    }
    lines
}
