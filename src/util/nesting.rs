//! The structure that indentation expresses, in the languages where it has meaning.
//!
//! The [`hash`] covers how deep each statement lies, not how wide the indentation is. It is stored,
//! so it must stay the same from one release to the next.

use std::path::Path;

use memchr::memchr_iter;
use xxhash_rust::xxh3::Xxh3Default;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::byte_set::ByteSet;
use super::paths;

/// A larger YAML file is generated, and parsing it would hold up the call.
const MAX_PARSED_BYTES: usize = 128 << 10;
const TAB_WIDTH: usize = 8;
/// What a formatter may add or take away.
const LAYOUT: ByteSet = ByteSet::of(b" \t\n\x0C\r,");
/// What starts a string or a comment in Python, or is a bracket.
const PYTHON_MARKS: ByteSet = ByteSet::of(b"\"'#()[]{}");

/// A kind of file in which indentation has meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// Also the languages that borrow its syntax.
    Python,
    Yaml,
    Make,
    /// Any other, of which only the indentation of each line is read.
    Indented,
}

impl Language {
    /// `None` if indentation has no meaning in such a file.
    pub fn of(path: &Path) -> Option<Language> {
        let name = paths::name(path);
        // Without an extension, the name itself tells.
        match name.rsplit('.').next()? {
            "py" | "pyi" | "pyw" | "pyx" | "bzl" | "bazel" | "star" | "gd" | "mojo" | "BUILD"
            | "SConstruct" | "SConscript" | "Snakefile" | "Tiltfile" => Some(Language::Python),
            "yaml" | "yml" => Some(Language::Yaml),
            "mk" | "mak" | "Makefile" | "makefile" | "GNUmakefile" => Some(Language::Make),
            "cabal" | "coffee" | "elm" | "fs" | "fsx" | "haml" | "hs" | "jade" | "nim" | "pug"
            | "purs" | "rst" | "sass" | "slim" | "styl" | "justfile" | "Justfile" => {
                Some(Language::Indented)
            }
            _ if name.starts_with("Makefile.") => Some(Language::Make),
            _ => None,
        }
    }
}

/// Tells apart two texts that differ in nothing but white space, if they nest differently.
pub fn hash(language: Language, content: &[u8]) -> u64 {
    match language {
        Language::Python => python(content),
        Language::Yaml => yaml(content).unwrap_or_else(|| indented(content)),
        Language::Make => make(content),
        Language::Indented => indented(content),
    }
}

/// Follows the blocks that lines open and close, and hashes where the depth changes.
#[derive(Default)]
struct Outline {
    /// The indentation of each open block.
    widths: Vec<usize>,
    depth: usize,
    /// How much text has gone by, in a measure that no formatter changes.
    position: usize,
    hasher: Xxh3Default,
}

impl Outline {
    /// Takes in a line's indentation, and returns whether it opens a block.
    fn indent(&mut self, line: &[u8]) -> bool {
        let blanks = line.iter().take_while(|byte| matches!(byte, b' ' | b'\t'));
        let width = blanks
            .map(|&byte| if byte == b'\t' { TAB_WIDTH } else { 1 })
            .sum();
        while self.widths.pop_if(|open| *open > width).is_some() {}
        let opens = width > self.widths.last().copied().unwrap_or(0);
        if opens {
            self.widths.push(width);
        }
        opens
    }

    fn note_depth(&mut self) {
        if self.depth != self.widths.len() {
            self.depth = self.widths.len();
            self.note(self.depth);
        }
    }

    fn note(&mut self, value: usize) {
        self.hasher.update(&(self.position as u64).to_le_bytes());
        self.hasher.update(&(value as u64).to_le_bytes());
    }

    fn pass(&mut self, line: &[u8]) {
        self.position += line.iter().filter(|&&byte| !LAYOUT.has(byte)).count();
    }
}

fn lines(content: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut start = 0;
    let ends = memchr_iter(b'\n', content).chain([content.len()]);
    ends.map(move |end| &content[std::mem::replace(&mut start, end + 1)..end])
        .map(<[u8]>::trim_ascii_end)
        .filter(|line| !line.is_empty())
}

fn is_comment(line: &[u8]) -> bool {
    line.trim_ascii_start().starts_with(b"#")
}

fn indented(content: &[u8]) -> u64 {
    let mut outline = Outline::default();
    for line in lines(content) {
        outline.indent(line);
        outline.note_depth();
        outline.pass(line);
    }
    outline.hasher.digest()
}

/// All that counts is whether a line starts with a tab, which makes it part of a recipe.
fn make(content: &[u8]) -> u64 {
    let mut outline = Outline::default();
    let mut is_continued = false;
    for line in lines(content) {
        if line.starts_with(b"\t") && !is_continued && !is_comment(line) {
            outline.note(1);
        }
        is_continued = line.ends_with(b"\\");
        outline.pass(line);
    }
    outline.hasher.digest()
}

fn python(content: &[u8]) -> u64 {
    let mut outline = Outline::default();
    let mut statement = Statement::default();
    for line in lines(content) {
        if statement.is_complete() && !is_comment(line) {
            // A block's first line may as well stand after the colon, so it goes without saying.
            let is_implied = outline.indent(line) && statement.last_byte == b':';
            if !is_implied {
                outline.note(outline.widths.len());
            }
        }
        statement.read(line);
        outline.pass(line);
    }
    outline.hasher.digest()
}

/// As much of Python's syntax as tells whether the next line starts a statement.
#[derive(Default)]
struct Statement {
    open_brackets: usize,
    open_quote: Option<&'static [u8]>,
    /// Outside strings and comments.
    last_byte: u8,
}

impl Statement {
    const QUOTES: [&'static [u8]; 4] = [b"\"\"\"", b"'''", b"\"", b"'"];

    fn is_complete(&self) -> bool {
        self.open_brackets == 0 && self.open_quote.is_none() && self.last_byte != b'\\'
    }

    fn read(&mut self, line: &[u8]) {
        let mut rest = line;
        while let Some(&byte) = rest.first() {
            let length = match self.open_quote {
                Some(_) if byte == b'\\' => 2,
                Some(quote) if rest.starts_with(quote) => {
                    self.open_quote = None;
                    quote.len()
                }
                Some(_) => 1,
                None if byte == b'#' => break,
                None if PYTHON_MARKS.has(byte) => self.read_mark(rest),
                None => self.read_plain(rest),
            };
            rest = rest.get(length..).unwrap_or_default();
        }
        if !line.ends_with(b"\\") {
            self.open_quote = self.open_quote.filter(|quote| quote.len() > 1);
        }
    }

    /// Reads up to the next quote, comment or bracket, and returns how far that is.
    fn read_plain(&mut self, code: &[u8]) -> usize {
        let length = code.iter().position(|&byte| PYTHON_MARKS.has(byte));
        let plain = &code[..length.unwrap_or(code.len())];
        if let Some(&last) = plain.iter().rfind(|byte| !matches!(byte, b' ' | b'\t')) {
            self.last_byte = last;
        }
        plain.len()
    }

    /// Reads a bracket or an opening quote, and returns its length.
    fn read_mark(&mut self, code: &[u8]) -> usize {
        match code[0] {
            b'(' | b'[' | b'{' => self.open_brackets += 1,
            b')' | b']' | b'}' => self.open_brackets = self.open_brackets.saturating_sub(1),
            b'"' | b'\'' => {
                self.open_quote = Self::QUOTES
                    .into_iter()
                    .find(|quote| code.starts_with(quote))
            }
            _ => {}
        }
        self.last_byte = code[0];
        self.open_quote.map_or(1, <[u8]>::len)
    }
}

/// The shape of the parsed document. `None` if it is not parsed, as a template cannot be.
fn yaml(content: &[u8]) -> Option<u64> {
    if content.len() > MAX_PARSED_BYTES {
        return None;
    }
    let mut parser = Parser::new_from_str(str::from_utf8(content).ok()?);
    let mut outline = Outline::default();
    loop {
        match parser.next_token().ok()?.0 {
            Event::StreamEnd => return Some(outline.hasher.digest()),
            Event::MappingStart(..) => outline.note(1),
            Event::SequenceStart(..) => outline.note(2),
            Event::MappingEnd | Event::SequenceEnd => outline.note(3),
            Event::Scalar(text, style, ..) => {
                // A literal block keeps its indentation, and is often a script.
                if style == TScalarStyle::Literal {
                    outline
                        .hasher
                        .update(&indented(text.as_bytes()).to_le_bytes());
                }
                outline.pass(text.as_bytes());
                outline.note(4);
            }
            _ => {}
        }
    }
}
