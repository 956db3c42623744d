//! A quick look over a long command: where it can be cut, and what parsing it would cost.
//!
//! The parser's tree takes about a kilobyte for each word, and the parser reads the rest of a word again
//! for each substitution in it. So a long command is parsed in pieces. An [`Outline`] follows only quotes,
//! brackets, comments and here-documents; whether a piece is whole is for the parser to say.

use std::ops::Range;

use super::shuck::{LONG_BYTES, MAX_CHAIN};

/// The least distance between two cuts, in bytes.
const CUT_SPACING: usize = 2048;
/// What a substitution weighs in the parser's tree, in words.
const SUBSTITUTION_WORDS: usize = 3;
/// The most that one piece may cost. The parser reads such a piece in under a second and 150 MB.
const MAX_PIECE_WORDS: usize = 100_000;
const MAX_PIECE_REREAD_BYTES: usize = 100_000_000;

/// Where a long text can be cut.
#[derive(Default)]
pub struct Outline {
    /// The cuts, in order. The last is at the end of the text.
    pub cuts: Vec<Cut>,
    /// The bodies of long here-documents that the shell expands.
    pub long_heredocs: Vec<Range<usize>>,
}

/// A place outside all quotes and brackets, and the cost of all that precedes it.
#[derive(Clone, Copy, Default)]
pub struct Cut {
    /// The position in bytes.
    pub at: usize,
    /// The words so far, which decide how much memory the parser takes.
    words: usize,
    /// The bytes so far that the parser would read once more, which decide how long it takes.
    reread_bytes: usize,
}

impl Cut {
    /// Whether the text from `start` to here can be parsed at once.
    pub fn is_affordable_from(self, start: Cut) -> bool {
        self.words - start.words <= MAX_PIECE_WORDS
            && self.reread_bytes - start.reread_bytes <= MAX_PIECE_REREAD_BYTES
    }
}

impl Outline {
    /// Outlines a command, which is cut between its outermost statements.
    pub fn of_command(source: &str) -> Outline {
        Scanner::new(source, Within::Code).finish()
    }

    /// Outlines the body of a here-document that the shell expands. It is cut between expansions.
    pub fn of_heredoc(body: &str) -> Outline {
        Scanner::new(body, Within::Heredoc).finish()
    }
}

/// The kinds of text, in each of which other characters are special.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Code,
    Arithmetic,
    Backticks,
    /// `${…}`
    Expansion,
    DoubleQuotes,
    Heredoc,
}

/// One level of quotes or brackets.
#[derive(Clone, Copy)]
struct Level {
    within: Within,
    /// Where the current word began.
    word_start: usize,
    /// How many braces of the current word are open.
    open_braces: usize,
}

impl Level {
    fn new(within: Within, start: usize) -> Level {
        Level {
            within,
            word_start: start,
            open_braces: 0,
        }
    }
}

/// A here-document whose body starts on the next line.
struct PendingHeredoc {
    delimiter: String,
    /// The delimiter is not quoted, so the shell expands the body.
    expands: bool,
    /// It is written with `<<-`.
    strips_tabs: bool,
}

impl PendingHeredoc {
    fn ends_at(&self, line: &str) -> bool {
        let line = line.strip_suffix('\n').unwrap_or(line);
        if self.strips_tabs {
            line.trim_start_matches('\t') == self.delimiter
        } else {
            line == self.delimiter
        }
    }
}

/// Goes through a text once, byte by byte, to make its outline.
struct Scanner<'a> {
    source: &'a str,
    /// How far the scan has come, and the cost of the text up to there.
    here: Cut,
    level: Level,
    outer_levels: Vec<Level>,
    pending_heredocs: Vec<PendingHeredoc>,
    /// The `&&`, `||` and `|` so far in the outermost command.
    links: usize,
    outline: Outline,
}

impl<'a> Scanner<'a> {
    fn new(source: &'a str, within: Within) -> Scanner<'a> {
        Scanner {
            source,
            here: Cut::default(),
            level: Level::new(within, 0),
            outer_levels: Vec::new(),
            pending_heredocs: Vec::new(),
            links: 0,
            outline: Outline::default(),
        }
    }

    fn finish(mut self) -> Outline {
        while let Some(&byte) = self.rest().first() {
            if self.level.within == Within::Heredoc && matches!(byte, b'$' | b'\n') {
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

    /// Moves past `text` if it comes next, and says whether it did.
    fn eat(&mut self, text: &[u8]) -> bool {
        let is_next = self.rest().starts_with(text);
        if is_next {
            self.here.at += text.len();
        }
        is_next
    }

    /// Moves to just before the next `end`, or to the end of the text.
    fn skip_to(&mut self, end: u8) {
        self.here.at += self.rest().iter().take_while(|&&byte| byte != end).count();
    }

    /// Acts on the byte that the scan has just moved past.
    fn read(&mut self, byte: u8) {
        let within = self.level.within;
        match (byte, within) {
            (b'\\', _) => self.here.at += 1,
            (b'`', Within::Backticks) | (b'"', Within::DoubleQuotes) => self.leave(),
            (b'}', Within::Expansion) | (b')', Within::Code | Within::Arithmetic) => self.leave(),
            (b'`', _) => self.enter_substitution(Within::Backticks),
            (b'$', _) => self.dollar(),
            (_, Within::DoubleQuotes | Within::Heredoc) => {}
            (b'"', _) => self.enter(Within::DoubleQuotes),
            (b'(', Within::Arithmetic) => self.enter(Within::Arithmetic),
            (_, Within::Code | Within::Backticks) => self.read_code(byte),
            _ => {}
        }
    }

    fn read_code(&mut self, byte: u8) {
        let is_code = self.level.within == Within::Code;
        match byte {
            b'\'' => {
                self.skip_to(b'\'');
                self.here.at += 1;
            }
            b'#' if is_code && self.is_at_word_start() => self.skip_to(b'\n'),
            b'(' if is_code => self.parenthesis(),
            b'<' => self.less_than(),
            b'{' => {
                // The parser looks for the end of each brace anew.
                self.level.open_braces += 1;
                self.here.reread_bytes += self.level.open_braces;
            }
            b'}' => self.level.open_braces = self.level.open_braces.saturating_sub(1),
            b' ' | b'\t' | b'\n' | b';' | b'&' | b'|' => self.separator(byte),
            _ => {}
        }
    }

    fn less_than(&mut self) {
        let is_here_string = self.eat(b"<<");
        if !is_here_string && self.eat(b"<") {
            self.announce_heredoc();
        }
    }

    /// Whether the byte that the scan has just moved past is the first after a separator.
    fn is_at_word_start(&self) -> bool {
        self.here.at - 1 == self.level.word_start
    }

    /// Reads a byte that ends a word, and perhaps a command.
    fn separator(&mut self, byte: u8) {
        if !self.is_at_word_start() {
            self.here.words += 1;
        }
        let (before, after) = self.source.split_at(self.here.at - 1);
        // The second bar of `||` is no new link, and nor is the bar of `>|`.
        let is_link = (byte == b'|' || after.starts_with("&&")) && !before.ends_with(['|', '>']);
        let ends_command = match byte {
            b'\n' | b';' => true,
            // Only a lone `&` does, not one that is part of `&&`, `|&` or a redirection.
            b'&' => !before.ends_with(['&', '|', '<', '>']) && after.starts_with("& "),
            _ => false,
        };
        if byte == b'\n' {
            self.skip_heredocs();
        }
        if self.pending_heredocs.is_empty() && self.outer_levels.is_empty() {
            if ends_command {
                self.links = 0;
                self.offer_cut();
            } else if is_link {
                self.link();
            }
        }
        self.level.word_start = self.here.at;
        self.level.open_braces = 0;
    }

    /// Counts an operator, and cuts before it if the chain has grown too long for the parser.
    fn link(&mut self) {
        self.links += 1;
        if self.links > MAX_CHAIN {
            self.links = 0;
            self.outline.cuts.push(Cut {
                at: self.here.at - 1,
                ..self.here
            });
        }
    }

    fn dollar(&mut self) {
        if self.eat(b"(") {
            self.parenthesis();
        } else if self.eat(b"{") {
            self.enter(Within::Expansion);
        } else if self.level.within == Within::Code && self.eat(b"'") {
            self.skip_ansi_c_quotes();
        }
    }

    /// Moves past the rest of `$'…'`, in which a backslash can escape a quote.
    fn skip_ansi_c_quotes(&mut self) {
        while let Some(&byte) = self.rest().first() {
            self.here.at += if byte == b'\\' { 2 } else { 1 };
            if byte == b'\'' {
                break;
            }
        }
    }

    /// Enters a subshell, a substitution or arithmetic.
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
        self.level = Level::new(within, self.here.at);
    }

    /// Goes back to the level around this one. There may be none: a `case` pattern ends in a lone `)`.
    fn leave(&mut self) {
        self.level = self.outer_levels.pop().unwrap_or(self.level);
    }

    /// Cuts here, unless the previous cut is too near.
    fn offer_cut(&mut self) {
        let last = self.outline.cuts.last().map_or(0, |cut| cut.at);
        if self.here.at >= last + CUT_SPACING && self.here.at < self.source.len() {
            self.outline.cuts.push(self.here);
            self.level.word_start = self.here.at;
        }
    }

    /// Reads the delimiter that follows `<<`.
    fn announce_heredoc(&mut self) {
        let strips_tabs = self.eat(b"-");
        while self.eat(b" ") || self.eat(b"\t") {}
        let start = self.here.at;
        while let Some(&byte) = self.rest().first() {
            if b" \t\n;&|<>()".contains(&byte) {
                break;
            }
            self.here.at += 1;
            if matches!(byte, b'\'' | b'"') {
                self.skip_to(byte);
                self.eat(&[byte]);
            }
        }
        let written = &self.source[start..self.here.at];
        let delimiter = written.replace(['\'', '"', '\\'], "");
        self.pending_heredocs.push(PendingHeredoc {
            expands: delimiter == written,
            delimiter,
            strips_tabs,
        });
    }

    /// Moves past the bodies of the here-documents that the line just ended has announced.
    fn skip_heredocs(&mut self) {
        for heredoc in std::mem::take(&mut self.pending_heredocs) {
            let body = self.skip_body(&heredoc);
            if !heredoc.expands {
                continue;
            }
            if body.len() > LONG_BYTES {
                self.outline.long_heredocs.push(body);
            } else {
                let expansions = self.source[body].matches(['$', '`']).count();
                self.here.words += expansions * SUBSTITUTION_WORDS;
            }
        }
    }

    /// Moves past a body and its delimiter, and returns where the body is.
    fn skip_body(&mut self, heredoc: &PendingHeredoc) -> Range<usize> {
        let start = self.here.at;
        let mut end = start;
        for line in self.source[start..].split_inclusive('\n') {
            self.here.at += line.len();
            if heredoc.ends_at(line) {
                break;
            }
            end = self.here.at;
        }
        start..end
    }
}
