//! Edits block-style YAML line by line, so that everything else stays as it was written.

use std::ops::Range;

use anyhow::{Result, anyhow};
use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::{Addition, is_group_of_ours, is_ours};

const EMPTY: [&str; 4] = ["{}", "[]", "null", "~"];

/// Null for an empty text.
pub fn parse(text: &str) -> Result<Value> {
    let documents = YamlLoader::load_from_str(text)
        .map_err(|error| anyhow!("it is not valid YAML: {error}"))?;
    Ok(documents.first().map(value).unwrap_or_default())
}

fn value(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::String(text) | Yaml::Real(text) => text.as_str().into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Array(items) => items.iter().map(value).collect(),
        Yaml::Hash(fields) => {
            let name = |key: &Yaml| {
                key.as_str()
                    .map_or_else(|| value(key).to_string(), str::to_owned)
            };
            fields
                .iter()
                .map(|(key, field)| (name(key), value(field)))
                .collect()
        }
        _ => Value::Null,
    }
}

/// The caller checks the result: a layout that this does not know comes out wrong.
pub fn edit(text: &str, additions: &[Addition]) -> String {
    let mut document = Document(text.lines().map(str::to_owned).collect());
    let is_list = document
        .first_data()
        .is_some_and(|index| document.is_item(index));
    while let Some(item) = document.find_ours() {
        document.remove(item);
    }
    for addition in additions {
        document.add(addition);
    }
    // Comments alone would be null, where the host insists on a list.
    if is_list && document.first_data().is_none() {
        document.0.push("[]".into());
    }
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    document.0.iter().flat_map(|line| [line, newline]).collect()
}

struct Document(Vec<String>);

impl Document {
    /// `None` for a line that holds no data.
    fn indent(&self, index: usize) -> Option<usize> {
        let line = &self.0[index];
        let data = line.trim_start();
        (!data.is_empty() && !data.starts_with('#') && data != "---")
            .then(|| line.len() - data.len())
    }

    fn first_data(&self) -> Option<usize> {
        (0..self.0.len()).find(|&index| self.indent(index).is_some())
    }

    fn is_item(&self, index: usize) -> bool {
        self.0[index].split_whitespace().next() == Some("-")
    }

    /// The lines of the key or item that starts at `start`. A key's list may be as far left as the key.
    fn span(&self, start: usize) -> Range<usize> {
        let own = self.indent(start);
        let data = (start + 1..self.0.len()).filter(|&index| self.indent(index).is_some());
        let inside = data.take_while(|&index| {
            self.indent(index) > own
                || (self.indent(index) == own && self.is_item(index) && !self.is_item(start))
        });
        start..inside.last().unwrap_or(start) + 1
    }

    fn find_ours(&self) -> Option<Range<usize>> {
        (0..self.0.len())
            .filter(|&index| self.is_item(index))
            .map(|index| self.span(index))
            .find(|span| {
                parse(&self.0[span.clone()].join("\n"))
                    .is_ok_and(|list| is_ours(&list[0]) || is_group_of_ours(&list[0]))
            })
    }

    /// Removes the lines, and then each key that this leaves empty.
    fn remove(&mut self, lines: Range<usize>) {
        let is_parent = |&index: &usize| {
            self.indent(index).is_some() && self.span(index).contains(&lines.start)
        };
        let parent = (0..lines.start).rev().find(is_parent);
        self.0.drain(lines);
        if let Some(key) =
            parent.filter(|&key| self.span(key).len() == 1 && self.0[key].trim_end().ends_with(':'))
        {
            self.remove(key..key + 1);
        }
    }

    fn add(&mut self, Addition { keys, item }: &Addition) {
        self.0.retain(|line| !EMPTY.contains(&line.trim_end()));
        let (mut body, mut indent) = (0..self.0.len(), 0);
        for key in keys {
            let label = format!("{}{key}:", " ".repeat(indent));
            let line = body
                .clone()
                .find(|&index| self.0[index].starts_with(&label))
                .unwrap_or_else(|| {
                    self.0.insert(body.end, label.clone());
                    body.end
                });
            let rest = self.0[line][label.len()..].trim_start();
            if let Some(comment) = EMPTY.iter().find_map(|empty| rest.strip_prefix(empty)) {
                self.0[line] = format!("{label}{comment}");
            }
            body = line + 1..self.span(line).end;
            indent = body
                .clone()
                .find_map(|index| self.indent(index))
                .unwrap_or(indent + 2);
        }
        self.0.splice(body.end..body.end, item_lines(item, indent));
    }
}

/// Strings are written as in JSON, which YAML reads too.
fn item_lines(item: &Value, indent: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (index, (key, field)) in item.as_object().into_iter().flatten().enumerate() {
        let label = format!(
            "{}{} {key}:",
            " ".repeat(indent),
            if index == 0 { '-' } else { ' ' }
        );
        match field {
            Value::Array(items) => {
                lines.push(label);
                lines.extend(items.iter().flat_map(|item| item_lines(item, indent + 4)));
            }
            _ => lines.push(format!("{label} {field}")),
        }
    }
    lines
}
