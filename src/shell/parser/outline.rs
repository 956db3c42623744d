//! A quick look over a long command: where it can be cut, and what parsing it would cost.
//!
//! The parser's tree takes about a kilobyte for each word, and the parser reads the rest of a word again
//! for each substitution in it. So a long command is parsed in pieces. An [`Outline`] follows only quotes,
//! brackets, comments and here-documents; whether a piece is whole is for the parser to say.

use std::ops::Range;

/// The least distance between two cuts, in bytes.
const CUT_SPACING: usize = 2048;
/// What a substitution weighs in the parser's tree, in words.
const SUBSTITUTION_WORDS: usize = 3;

#[derive(Default)]
pub struct Outline {
    /// In order. The last is the end of the text.
    pub cuts: Vec<Cut>,
    /// The bodies of long here-documents that the shell expands.
    pub long_documents: Vec<Range<usize>>,
}

/// A place outside all quotes and brackets, and the cost of all that precedes it.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    pub at: usize,
    words: usize,
    reread_bytes: usize,
}

impl Cut {
    /// Whether the text from `start` to here can be parsed at once, in under a second and 150 MB.
    pub fn is_affordable_from(self, start: Cut) -> bool {
        self.words - start.words <= 100_000 && self.reread_bytes - start.reread_bytes <= 100_000_000
    }
}

impl Outline {
    pub fn of_command(source: &str) -> Outline {
        Scanner::new(source, Within::Code).finish()
    }

    /// Of the body of a here-document that the shell expands.
    pub fn of_document(body: &str) -> Outline {
        Scanner::new(body, Within::Document).finish()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Code,
    Arithmetic,
    Backticks,
    /// `${…}`
    Expansion,
    DoubleQuotes,
    Document,
}

#[derive(Clone, Copy)]
struct Level {
    within: Within,
    /// Where the current word began, and how many of its braces are open.
    word_start: usize,
    open_braces: usize,
}

/// A here-document whose body starts on the next line.
struct Announced {
    delimiter: String,
    expands: bool,
    strips_tabs: bool,
}

struct Scanner<'a> {
    source: &'a str,
    /// How far the scan has come.
    here: Cut,
    level: Level,
    outer_levels: Vec<Level>,
    announced: Vec<Announced>,
    /// The `&&`, `||` and `|` so far in the outermost command.
    links: usize,
    outline: Outline,
}

impl<'a> Scanner<'a> {
    fn new(source: &'a str, within: Within) -> Scanner<'a> {
        Scanner {
            source,
            here: Cut::default(),
            level: Level {
                within,
                word_start: 0,
                open_braces: 0,
            },
            outer_levels: Vec::new(),
            announced: Vec::new(),
            links: 0,
            outline: Outline::default(),
        }
    }

    fn finish(mut self) -> Outline {
        while let Some(&byte) = self.rest().first() {
            if self.level.within == Within::Document && matches!(byte, b'$' | b'\n') {
                self.offer_cut();
            }
            self.here.at += 1;
            self.read(byte);
        }
        self.here.at = self.source.len();
        self.outline.cuts.push(self.here);
        self.outline
    }

    fn rest(&self) -> &'a [u8] {
        let rest = self.source.as_bytes().get(self.here.at..);
        rest.unwrap_or_default()
    }

    fn takes(&mut self, text: &[u8]) -> bool {
        let is_next = self.rest().starts_with(text);
        if is_next {
            self.here.at += text.len();
        }
        is_next
    }

    fn skip_to(&mut self, end: u8) {
        self.here.at += self.rest().iter().take_while(|&&byte| byte != end).count();
    }

    fn read(&mut self, byte: u8) {
        let within = self.level.within;
        match (byte, within) {
            (b'\\', _) => self.here.at += 1,
            (b'`', Within::Backticks) | (b'"', Within::DoubleQuotes) => self.leave(),
            (b'}', Within::Expansion) | (b')', Within::Code | Within::Arithmetic) => self.leave(),
            (b'`', _) => self.enter_substitution(Within::Backticks),
            (b'$', _) => self.dollar(),
            (_, Within::DoubleQuotes | Within::Document) => {}
            (b'"', _) => self.enter(Within::DoubleQuotes),
            (b'(', Within::Arithmetic) => self.enter(Within::Arithmetic),
            (_, Within::Code | Within::Backticks) => self.read_code(byte),
            _ => {}
        }
    }

    fn read_code(&mut self, byte: u8) {
        let starts_word = self.here.at - 1 == self.level.word_start;
        match byte {
            b'\'' => {
                self.skip_to(b'\'');
                self.here.at += 1;
            }
            b'#' if starts_word && self.level.within == Within::Code => self.skip_to(b'\n'),
            b'(' if self.level.within == Within::Code => self.parenthesis(),
            b'<' if self.takes(b"<<") => {}
            b'<' if self.takes(b"<") => self.announce_document(),
            b'{' => {
                // The parser looks for the end of each brace anew.
                self.level.open_braces += 1;
                self.here.reread_bytes += self.level.open_braces;
            }
            b'}' => self.level.open_braces = self.level.open_braces.saturating_sub(1),
            b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' => self.separator(byte, starts_word),
            _ => {}
        }
    }

    fn separator(&mut self, byte: u8, starts_word: bool) {
        self.here.words += usize::from(!starts_word);
        let (before, after) = self.source.split_at(self.here.at - 1);
        let is_link = byte == b'|' || after.starts_with("&&");
        let ends_command = match byte {
            b'\n' | b';' => true,
            b'&' => !before.ends_with(['&', '|', '<', '>']) && after.starts_with("& "),
            _ => false,
        };
        if byte == b'\n' {
            self.skip_documents();
        }
        if self.announced.is_empty() && self.outer_levels.is_empty() {
            if ends_command {
                self.links = 0;
                self.offer_cut();
            } else if is_link && !before.ends_with(['|', '>']) {
                self.link();
            }
        }
        self.level.word_start = self.here.at;
        self.level.open_braces = 0;
    }

    /// A chain that is too long for the parser is cut before an operator.
    fn link(&mut self) {
        self.links += 1;
        if self.links > super::SAFE_CHAIN {
            self.links = 0;
            self.outline.cuts.push(Cut {
                at: self.here.at - 1,
                ..self.here
            });
        }
    }

    fn dollar(&mut self) {
        if self.takes(b"(") {
            self.parenthesis();
        } else if self.takes(b"{") {
            self.enter(Within::Expansion);
        } else if self.level.within == Within::Code && self.takes(b"'") {
            while let Some(&byte) = self.rest().first() {
                self.here.at += if byte == b'\\' { 2 } else { 1 };
                if byte == b'\'' {
                    break;
                }
            }
        }
    }

    fn parenthesis(&mut self) {
        self.here.reread_bytes += self.here.at - self.level.word_start;
        if self.rest().starts_with(b"(") {
            self.enter(Within::Arithmetic);
        } else {
            self.enter_substitution(Within::Code);
        }
    }

    fn enter_substitution(&mut self, within: Within) {
        self.here.words += SUBSTITUTION_WORDS;
        self.enter(within);
    }

    fn enter(&mut self, within: Within) {
        self.outer_levels.push(self.level);
        self.level = Level {
            within,
            word_start: self.here.at,
            open_braces: 0,
        };
    }

    /// The `)` of a `case` pattern closes nothing.
    fn leave(&mut self) {
        self.level = self.outer_levels.pop().unwrap_or(self.level);
    }

    fn offer_cut(&mut self) {
        let last = self.outline.cuts.last().map_or(0, |cut| cut.at);
        if self.here.at >= last + CUT_SPACING && self.here.at < self.source.len() {
            self.outline.cuts.push(self.here);
            self.level.word_start = self.here.at;
        }
    }

    fn announce_document(&mut self) {
        let strips_tabs = self.takes(b"-");
        while self.takes(b" ") || self.takes(b"\t") {}
        let start = self.here.at;
        while let Some(&byte) = self.rest().first() {
            if b" \t\n;&|<>()".contains(&byte) {
                break;
            }
            self.here.at += 1;
            if matches!(byte, b'\'' | b'"') {
                self.skip_to(byte);
                self.takes(&[byte]);
            }
        }
        let written = &self.source[start..self.here.at];
        let delimiter = written.replace(['\'', '"', '\\'], "");
        self.announced.push(Announced {
            expands: delimiter == written,
            delimiter,
            strips_tabs,
        });
    }

    fn skip_documents(&mut self) {
        for document in std::mem::take(&mut self.announced) {
            let start = self.here.at;
            let mut end = start;
            for line in self.source[start..].split_inclusive('\n') {
                self.here.at += line.len();
                if document.ends_at(line) {
                    break;
                }
                end = self.here.at;
            }
            if !document.expands {
                continue;
            }
            if end - start > super::LONG_BYTES {
                self.outline.long_documents.push(start..end);
            } else {
                let signs = self.source[start..end].matches(['$', '`']).count();
                self.here.words += signs * SUBSTITUTION_WORDS;
            }
        }
    }
}

impl Announced {
    fn ends_at(&self, line: &str) -> bool {
        let line = line.strip_suffix('\n').unwrap_or(line);
        if self.strips_tabs {
            line.trim_start_matches('\t') == self.delimiter
        } else {
            line == self.delimiter
        }
    }
}
