//! The names and values in a file of settings, and where each value stands.
//!
//! JSON is parsed. Dotenv, INI, TOML, YAML and `.npmrc` share one reader that goes line by line,
//! because such files are often not quite valid, and their names do not tell their format. What it
//! does not understand is reported as [`Kind::Stray`], so that nothing is overlooked.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};

/// Keys further down than this are not told apart.
const MAX_DEPTH: usize = 16;
const QUOTES: &[&str] = &["\"\"\"", "'''", "\"", "'", "`"];
const COMMENT_MARKS: [char; 2] = ['#', ';'];

/// A stretch of a file that is not a key or punctuation.
#[derive(Debug, PartialEq, Eq)]
pub struct Part {
    pub kind: Kind,
    /// The keys that lead to it, outermost first. In JSON, an element of a list has its index.
    pub keys: Vec<String>,
    /// Without quotes.
    pub place: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Value,
    Comment,
    Stray,
}

/// The parts of `text`. A setting that is commented out counts as a setting.
pub fn parts(text: &str) -> Vec<Part> {
    if let Some(parts) = json_parts(text) {
        return parts;
    }
    let mut reader = LineReader {
        text,
        next: 0,
        section: Vec::new(),
        parents: Vec::new(),
        parts: Vec::new(),
    };
    while reader.next < text.len() {
        reader.read_line();
    }
    reader.parts
}

fn json_parts(text: &str) -> Option<Vec<Part>> {
    if !text.trim_start().starts_with(['{', '[']) {
        return None;
    }
    // The parser would pass over comments, which the reader of lines does not.
    let options = ParseOptions {
        allow_comments: false,
        ..ParseOptions::default()
    };
    let parsed = jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options).ok()?;
    let mut parts = Vec::new();
    collect_json(&parsed.value?, &mut Vec::new(), &mut parts);
    Some(parts)
}

fn collect_json(value: &Value, keys: &mut Vec<String>, parts: &mut Vec<Part>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(object) if keys.len() < MAX_DEPTH => {
            let members = object.properties.iter();
            members
                .map(|member| (member.name.as_str().to_owned(), &member.value))
                .collect()
        }
        Value::Array(array) if keys.len() < MAX_DEPTH => {
            let elements = array.elements.iter().enumerate();
            elements
                .map(|(index, element)| (index.to_string(), element))
                .collect()
        }
        _ => {
            let quote = usize::from(matches!(value, Value::StringLit(_)));
            parts.push(Part {
                kind: Kind::Value,
                keys: keys.clone(),
                place: value.start() + quote..value.end() - quote,
            });
            return;
        }
    };
    for (key, child) in children {
        keys.push(key);
        collect_json(child, keys, parts);
        keys.pop();
    }
}

struct LineReader<'t> {
    text: &'t str,
    /// Where the next line starts.
    next: usize,
    /// The keys in the latest `[section]`.
    section: Vec<&'t str>,
    /// The YAML keys that the next line may be nested in.
    parents: Vec<Parent<'t>>,
    parts: Vec<Part>,
}

struct Parent<'t> {
    indent: usize,
    key: &'t str,
}

impl<'t> LineReader<'t> {
    fn read_line(&mut self) {
        let start = self.next;
        let end = self.end_of_line(start);
        self.next = end + 1;
        let whole = self.text[start..end].trim_end();
        let end = start + whole.len();
        let line = whole.trim_start();
        if line.chars().all(|c| "-[]{},".contains(c)) {
            return;
        }
        if line.starts_with(COMMENT_MARKS) {
            return self.read_comment(end - line.len()..end);
        }
        if let Some(section) = line.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            self.section = section.trim_matches(['[', ']']).split('.').collect();
            self.section.truncate(MAX_DEPTH);
            return self.push(Kind::Comment, None, end - line.len()..end);
        }
        let item = line.strip_prefix("- ").map(str::trim_start);
        let line = item.unwrap_or(line);
        let indent = whole.len() - line.len();
        self.parents.retain(|parent| parent.indent < indent);
        match split_setting(line) {
            Some((key, value)) => self.read_value(key, end - value.len()..end, indent),
            None if item.is_some() => self.push(Kind::Value, None, end - line.len()..end),
            None => self.push(Kind::Stray, None, end - line.len()..end),
        }
    }

    fn read_comment(&mut self, place: Range<usize>) {
        let comment = self.text[place.clone()].trim_start_matches(COMMENT_MARKS);
        // In `# Token: ask the team for one`, the colon is that of a sentence.
        let setting = split_setting(comment.trim_start())
            .filter(|(_, value)| comment.contains('=') || !value.contains(' '));
        let Some((key, value)) = setting else {
            return self.push(Kind::Comment, None, place);
        };
        let start = place.end - value.trim_start_matches(['"', '\'']).len();
        let value = self.text[start..place.end].trim_end_matches(['"', '\'']);
        self.push(Kind::Value, Some(key), start..start + value.len());
    }

    /// `rest` is what follows the key on its line. The value may go on beyond that.
    fn read_value(&mut self, key: &'t str, rest: Range<usize>, indent: usize) {
        let written = &self.text[rest.clone()];
        if let Some(quote) = QUOTES.iter().find(|quote| written.starts_with(**quote)) {
            return self.read_quoted(key, rest.start + quote.len(), quote);
        }
        if matches!(written, "|" | "|-" | "|+" | ">" | ">-" | ">+") {
            return self.read_block(key, indent);
        }
        let value = match written.split_once(" #") {
            _ if written.starts_with("# ") => "",
            Some((value, _)) => value.trim_end(),
            None => written,
        };
        let end = rest.start + value.len();
        if !value.is_empty() {
            self.push(Kind::Value, Some(key), rest.start..end);
        } else if self.parents.len() < MAX_DEPTH {
            self.parents.push(Parent { indent, key });
        }
        self.push(Kind::Comment, None, end..rest.end);
    }

    /// A string that is never closed takes the rest of the file.
    fn read_quoted(&mut self, key: &str, start: usize, quote: &str) {
        let closings = self.text[start..].match_indices(quote);
        let end = closings
            .map(|(offset, _)| start + offset)
            .find(|&end| quote != "\"" || !self.text[..end].ends_with('\\'))
            .unwrap_or(self.text.len());
        let line_end = self.end_of_line(end);
        self.next = line_end + 1;
        self.push(Kind::Value, Some(key), start..end);
        let after = (end + quote.len()).min(line_end)..line_end;
        match self.text[after.clone()].trim() {
            "" | "," => {}
            rest if rest.starts_with('#') => self.push(Kind::Comment, None, after),
            _ => self.push(Kind::Stray, Some(key), after),
        }
    }

    /// YAML's `key: |` takes the lines that are indented further than the key.
    fn read_block(&mut self, key: &str, indent: usize) {
        let start = self.next.min(self.text.len());
        let lines = self.text[start..].split_inclusive('\n');
        let block = lines.take_while(|line| {
            line.trim().is_empty() || line.len() - line.trim_start().len() > indent
        });
        self.next = start + block.map(str::len).sum::<usize>();
        self.push(Kind::Value, Some(key), start..self.next);
    }

    fn end_of_line(&self, from: usize) -> usize {
        let length = self.text[from..].find('\n');
        length.map_or(self.text.len(), |length| from + length)
    }

    fn push(&mut self, kind: Kind, key: Option<&str>, place: Range<usize>) {
        if place.is_empty() {
            return;
        }
        let parents = self.parents.iter().map(|parent| parent.key);
        let keys = self.section.iter().copied().chain(parents).chain(key);
        self.parts.push(Part {
            kind,
            keys: keys.map(str::to_owned).collect(),
            place,
        });
    }
}

/// The key of `KEY=value`, `export KEY=value` or `key: value`, and the rest of the line.
fn split_setting(line: &str) -> Option<(&str, &str)> {
    let line = line.strip_prefix("export ").unwrap_or(line);
    let colon = line.find(": ").or(line.strip_suffix(':').map(str::len));
    let sign = [line.find('='), colon].into_iter().flatten().min()?;
    let key = line[..sign].trim().trim_matches(['"', '\'']);
    let value = line[sign + 1..].trim_start();
    let is_key = !key.is_empty()
        && key
            .chars()
            .all(|c| c.is_alphanumeric() || "_-./:@".contains(c));
    // Base64 ends in equals signs, so a line of it would pass for a key without a value.
    let is_padding = line[sign..].bytes().all(|byte| byte == b'=')
        && key.len() >= 16
        && !key.contains(['_', '-', '.'])
        && key.contains(char::is_lowercase);
    (is_key && !is_padding).then_some((key, value))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Vec<String> {
        let values = parts(text).into_iter().filter(|it| it.kind == Kind::Value);
        values
            .map(|part| format!("{}={}", part.keys.join("/"), &text[part.place]))
            .collect()
    }

    #[test]
    fn each_format_gives_keys_and_values() {
        assert_eq!(
            values("export A=1 # one\r\nB='x\ny'\n# C=\"z\""),
            ["A=1", "B=x\ny", "C=z"]
        );
        assert_eq!(values("[a.b]\nc = \"\"\"d\"\"\"\n"), ["a/b/c=d"]);
        assert_eq!(values("//r.example/:_auth=x"), ["//r.example/:_auth=x"]);
        assert_eq!(
            values("a:\n- b: c\n  d: |\n    e\n- f\ng: h"),
            ["a/b=c", "a/d=    e\n", "a=f", "g=h"]
        );
        assert_eq!(values(r#"{"é": ["b", {"c": 1}]}"#), ["é/0=b", "é/1/c=1"]);
    }

    proptest::proptest! {
        #[test]
        fn every_part_lies_within_the_text(text in r#"([aé=:#"'|\[\]{}\\ \n-]|: |""")*"#) {
            for part in parts(&text) {
                assert!(text.get(part.place).is_some());
            }
        }
    }
}
