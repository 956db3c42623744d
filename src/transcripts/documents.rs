//! A stream of JSON objects, however they were saved: a line each, pretty-printed or in an array;
//! gzipped or not; in UTF-8 or UTF-16. Damage costs one document, not the rest.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use crate::model::limits;

pub struct Documents {
    /// `None` once it has ended.
    input: Option<Box<dyn BufRead>>,
    /// Reads a code unit, if the text is in UTF-16.
    utf16: Option<fn([u8; 2]) -> u16>,
    line: String,
    /// How much of the line is used up.
    used: usize,
    number: usize,
}

impl Documents {
    pub fn new(mut input: Box<dyn BufRead>) -> Documents {
        if input
            .fill_buf()
            .is_ok_and(|start| start.starts_with(&[0x1F, 0x8B]))
        {
            input = Box::new(BufReader::with_capacity(
                64 << 10,
                MultiGzDecoder::new(input),
            ));
        }
        let utf16: Option<fn([u8; 2]) -> u16> = match input.fill_buf() {
            Ok([0xFF, 0xFE, ..] | [b'{', 0, ..]) => Some(u16::from_le_bytes),
            Ok([0xFE, 0xFF, ..] | [0, b'{', ..]) => Some(u16::from_be_bytes),
            _ => None,
        };
        Documents {
            input: Some(input),
            utf16,
            line: String::new(),
            used: 0,
            number: 0,
        }
    }

    /// Returns false at the end of the input.
    fn next_line(&mut self) -> Result<bool, String> {
        (self.line, self.used) = (String::new(), 0);
        let Some(input) = &mut self.input else {
            return Ok(false);
        };
        self.number += 1;
        let line = match self.utf16 {
            Some(unit) => utf16_line(input, unit),
            None => utf8_line(input),
        };
        match line {
            Ok(line) => self.line = line,
            Err(error) => {
                self.input = None;
                return Err(format!("the rest cannot be read ({error})"));
            }
        }
        Ok(!self.line.is_empty())
    }

    /// Moves to the next thing that is not white space or an array's punctuation.
    fn find_start(&mut self) -> Result<bool, String> {
        loop {
            let is_filler =
                |c: char| c.is_whitespace() || matches!(c, '\u{FEFF}' | '[' | ',' | ']' | '\u{1A}');
            self.used =
                self.line.len() - self.line[self.used..].trim_start_matches(is_filler).len();
            if self.used < self.line.len() {
                return Ok(true);
            }
            if !self.next_line()? {
                return Ok(false);
            }
        }
    }

    fn object(&mut self) -> Result<String, String> {
        let rest = &self.line[self.used..];
        if !rest.starts_with('{') {
            self.used = self.line.len();
            return Err("not a JSON object".into());
        }
        let is_pretty = rest.trim_end() == "{";
        let (mut text, mut depth) = (String::new(), 0);
        loop {
            let rest = &self.line[self.used..];
            let (length, in_string) = scan(rest, &mut depth);
            if text.len() <= limits::PAYLOAD_BYTES {
                text.push_str(&rest[..length]);
            }
            self.used += length;
            let is_whole = depth == 0;
            let awaits_value = is_pretty && text.trim_end().ends_with(['[', ',', ':']);
            let is_over = is_whole
                || in_string && !is_pretty
                || !self.next_line()?
                || self.line.starts_with('{') && !awaits_value;
            match is_over {
                false => {}
                true if text.len() > limits::PAYLOAD_BYTES => {
                    return Err(format!("larger than {} MiB", limits::PAYLOAD_BYTES >> 20));
                }
                true if is_whole => return Ok(text),
                true => return Err("the JSON object is cut short".into()),
            }
        }
    }
}

impl Iterator for Documents {
    /// The line on which it starts, and its text or what is wrong with it.
    type Item = (usize, Result<String, String>);

    fn next(&mut self) -> Option<Self::Item> {
        match self.find_start() {
            Ok(found) => found.then(|| (self.number, self.object())),
            Err(cause) => Some((self.number, Err(cause))),
        }
    }
}

/// Follows braces until they balance or the line ends. Returns the length, and whether a string is open.
fn scan(line: &str, depth: &mut usize) -> (usize, bool) {
    let (mut bytes, mut in_string) = (line.bytes().enumerate(), false);
    while let Some((index, byte)) = bytes.next() {
        match (byte, in_string) {
            (b'"', _) => in_string = !in_string,
            (b'\\', true) => drop(bytes.next()),
            (b'{', false) => *depth += 1,
            (b'}', false) if *depth == 1 => {
                *depth = 0;
                return (index + 1, false);
            }
            (b'}', false) => *depth -= 1,
            _ => {}
        }
    }
    (line.len(), in_string)
}

/// Of a line past the limit, only enough to show that is kept.
fn utf8_line(input: &mut dyn BufRead) -> io::Result<String> {
    let mut bytes = Vec::new();
    input
        .take(limits::PAYLOAD_BYTES as u64 + 8)
        .read_until(b'\n', &mut bytes)?;
    if !bytes.ends_with(b"\n") && !bytes.is_empty() {
        input.skip_until(b'\n')?;
    }
    Ok(String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned()))
}

fn utf16_line(input: &mut dyn BufRead, unit: fn([u8; 2]) -> u16) -> io::Result<String> {
    let (mut units, mut pair) = (Vec::new(), [0; 2]);
    while unit(pair) != u16::from(b'\n') && !input.fill_buf()?.is_empty() {
        input.read_exact(&mut pair)?;
        units.extend((units.len() < limits::PAYLOAD_BYTES + 8).then_some(unit(pair)));
    }
    Ok(String::from_utf16_lossy(&units))
}

/// Without serde's position, which counts from the document's start and not the file's.
pub fn syntax_error(error: &serde_json::Error) -> String {
    let text = error.to_string();
    format!(
        "not valid JSON: {}",
        text.split(" at line ").next().unwrap_or_default()
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &'static str) -> Vec<(usize, Option<String>)> {
        Documents::new(Box::new(text.as_bytes()))
            .map(|(line, text)| (line, text.ok()))
            .collect()
    }

    #[test]
    fn objects_are_found_in_any_layout() {
        let found = read("[{\"a\": \"}\\\"\"}, {\n\"b\": [\n{}\n]}]\r\n\n{}{}");
        let expected = [
            (1, "{\"a\": \"}\\\"\"}"),
            (1, "{\n\"b\": [\n{}\n]}"),
            (6, "{}"),
            (6, "{}"),
        ];
        assert_eq!(
            found,
            expected.map(|(line, text)| (line, Some(text.to_owned())))
        );
    }

    #[test]
    fn damage_costs_only_its_own_line() {
        let found = read("{\"a\": \"cut\n{}\n{\"a\": [1,\n{}\nwords\n{}\n{\"a\"");
        let whole: Vec<usize> = found
            .iter()
            .filter(|(_, text)| text.is_some())
            .map(|it| it.0)
            .collect();
        assert_eq!((whole, found.len()), (vec![2, 4, 6], 7));
    }
}
