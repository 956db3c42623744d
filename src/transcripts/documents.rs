//! Splits a stream into JSON objects, however they were saved.
//!
//! They may be one on each line, pretty-printed or in an array; gzipped or not; in UTF-8 or
//! UTF-16. [`Documents`] finds where each ends by counting braces, without parsing it, so that
//! damage costs one document and not the rest of the file.

use std::io::{self, BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;

use crate::model::limits::PAYLOAD_BYTES;

const GZIP_HEADER: &[u8] = &[0x1F, 0x8B];
const GZIP_BUFFER_BYTES: usize = 64 * 1024;
const MIB: usize = 1024 * 1024;

/// Of a line that is too long, only enough is kept to show that it is.
const MAX_LINE_LENGTH: usize = PAYLOAD_BYTES + 8;

const BYTE_ORDER_MARK: char = '\u{FEFF}';
/// Old Windows tools end a text file with it.
const END_OF_FILE_MARK: char = '\u{1A}';

/// One JSON object of the stream, or the damage that stands in its place.
pub struct Document {
    /// The line on which it starts.
    pub line: usize,
    /// Its text, in which the braces balance, or else what is wrong with it.
    pub text: Result<String, String>,
}

/// An iterator over the documents of a stream. It holds one line and one document at a time.
pub struct Documents {
    /// `None` once reading has failed.
    input: Option<Box<dyn BufRead>>,
    encoding: Encoding,
    line: String,
    line_number: usize,
    /// How many bytes of `line` have been used up.
    position: usize,
}

impl Documents {
    /// Tells the compression and the encoding from the first bytes of `input`.
    pub fn new(mut input: Box<dyn BufRead>) -> Documents {
        if input
            .fill_buf()
            .is_ok_and(|start| start.starts_with(GZIP_HEADER))
        {
            let decoder = MultiGzDecoder::new(input);
            input = Box::new(BufReader::with_capacity(GZIP_BUFFER_BYTES, decoder));
        }
        let encoding = Encoding::detect(input.fill_buf().unwrap_or_default());
        Documents {
            input: Some(input),
            encoding,
            line: String::new(),
            line_number: 0,
            position: 0,
        }
    }

    fn rest_of_line(&self) -> &str {
        &self.line[self.position..]
    }

    /// Moves to the next line. Returns false at the end of the input.
    fn next_line(&mut self) -> Result<bool, String> {
        self.line = String::new();
        self.position = 0;
        let Some(input) = &mut self.input else {
            return Ok(false);
        };
        self.line_number += 1;
        match self.encoding.read_line(input) {
            Ok(line) => {
                self.line = line;
                Ok(!self.line.is_empty())
            }
            Err(error) => {
                self.input = None;
                Err(format!("the rest cannot be read ({error})"))
            }
        }
    }

    /// Moves to the start of the next document. Returns false at the end of the input.
    fn skip_separators(&mut self) -> Result<bool, String> {
        loop {
            let remaining = self.rest_of_line().trim_start_matches(is_separator).len();
            self.position = self.line.len() - remaining;
            if remaining > 0 {
                return Ok(true);
            }
            if !self.next_line()? {
                return Ok(false);
            }
        }
    }

    /// Reads the object that starts at the current position.
    fn read_object(&mut self) -> Result<String, String> {
        if !self.rest_of_line().starts_with('{') {
            self.position = self.line.len();
            return Err("not a JSON object".into());
        }
        let is_pretty = self.rest_of_line().trim_end() == "{";
        let mut text = String::new();
        let mut braces = Braces::default();
        loop {
            let length = braces.scan(self.rest_of_line());
            if text.len() <= PAYLOAD_BYTES {
                text.push_str(&self.rest_of_line()[..length]);
            }
            self.position += length;

            let is_cut_in_string = braces.in_string && !is_pretty;
            if braces.are_balanced() || is_cut_in_string || !self.next_line()? {
                break;
            }
            // A `{` in the first column starts the next document, unless this one needs a value.
            let awaits_value = is_pretty && text.trim_end().ends_with(['[', ',', ':']);
            if self.line.starts_with('{') && !awaits_value {
                break;
            }
        }
        if text.len() > PAYLOAD_BYTES {
            return Err(format!("larger than {} MiB", PAYLOAD_BYTES / MIB));
        }
        if !braces.are_balanced() {
            return Err("the JSON object is cut short".into());
        }
        Ok(text)
    }
}

impl Iterator for Documents {
    type Item = Document;

    fn next(&mut self) -> Option<Document> {
        let found = self.skip_separators();
        let line = self.line_number;
        let text = match found {
            Ok(true) => self.read_object(),
            Ok(false) => return None,
            Err(cause) => Err(cause),
        };
        Some(Document { line, text })
    }
}

/// Whether `c` may stand between documents, as the punctuation of an array around them does.
fn is_separator(c: char) -> bool {
    c.is_whitespace() || matches!(c, '[' | ',' | ']' | BYTE_ORDER_MARK | END_OF_FILE_MARK)
}

/// Counts the braces of one object, line by line.
#[derive(Default)]
struct Braces {
    depth: usize,
    /// True if the latest line ended inside a string.
    in_string: bool,
}

impl Braces {
    fn are_balanced(&self) -> bool {
        self.depth == 0
    }

    /// Reads until the braces balance or the line ends, and returns how many bytes that took.
    fn scan(&mut self, line: &str) -> usize {
        // A JSON string cannot span lines.
        self.in_string = false;
        let mut bytes = line.bytes().enumerate();
        while let Some((index, byte)) = bytes.next() {
            match byte {
                b'"' => self.in_string = !self.in_string,
                b'\\' if self.in_string => {
                    bytes.next();
                }
                b'{' if !self.in_string => self.depth += 1,
                b'}' if !self.in_string => {
                    self.depth -= 1;
                    if self.are_balanced() {
                        return index + 1;
                    }
                }
                _ => {}
            }
        }
        line.len()
    }
}

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16LittleEndian,
    Utf16BigEndian,
}

impl Encoding {
    /// Goes by a byte-order mark, or else by how the first `{` is written.
    fn detect(start: &[u8]) -> Encoding {
        match start {
            [0xFF, 0xFE, ..] | [b'{', 0, ..] => Encoding::Utf16LittleEndian,
            [0xFE, 0xFF, ..] | [0, b'{', ..] => Encoding::Utf16BigEndian,
            _ => Encoding::Utf8,
        }
    }

    /// Reads a line with its newline, so only the end of the input gives an empty string.
    fn read_line(self, input: &mut dyn BufRead) -> io::Result<String> {
        match self {
            Encoding::Utf8 => read_utf8_line(input),
            Encoding::Utf16LittleEndian => read_utf16_line(input, u16::from_le_bytes),
            Encoding::Utf16BigEndian => read_utf16_line(input, u16::from_be_bytes),
        }
    }
}

fn read_utf8_line(input: &mut dyn BufRead) -> io::Result<String> {
    let mut bytes = Vec::new();
    input
        .take(MAX_LINE_LENGTH as u64)
        .read_until(b'\n', &mut bytes)?;
    if !bytes.is_empty() && !bytes.ends_with(b"\n") {
        input.skip_until(b'\n')?;
    }
    match String::from_utf8(bytes) {
        Ok(line) => Ok(line),
        Err(error) => Ok(String::from_utf8_lossy(error.as_bytes()).into_owned()),
    }
}

fn read_utf16_line(input: &mut dyn BufRead, to_unit: fn([u8; 2]) -> u16) -> io::Result<String> {
    let mut units = Vec::new();
    while !input.fill_buf()?.is_empty() {
        let mut bytes = [0; 2];
        input.read_exact(&mut bytes)?;
        let unit = to_unit(bytes);
        if units.len() < MAX_LINE_LENGTH {
            units.push(unit);
        }
        if unit == u16::from(b'\n') {
            break;
        }
    }
    Ok(String::from_utf16_lossy(&units))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &'static str) -> Vec<(usize, Option<String>)> {
        Documents::new(Box::new(text.as_bytes()))
            .map(|document| (document.line, document.text.ok()))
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
            .map(|(line, _)| *line)
            .collect();
        assert_eq!((whole, found.len()), (vec![2, 4, 6], 7));
    }
}
