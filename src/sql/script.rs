//! Splits SQL text into a [`Script`]: statements, each a list of tokens.
//!
//! This is the only file that uses the `sqlparser` crate, and it uses only the tokeniser. The text
//! is what a database client would be given, so it may also hold the client's own commands and its
//! ways of ending a statement.

use std::mem;
use std::ops::Range;
use std::str::CharIndices;

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Location, Token as RawToken, TokenWithSpan, Tokenizer, Whitespace};

use super::token::{Token, TokenKind};

/// SQL text, split into statements.
#[derive(Debug, Default)]
pub struct Script<'a> {
    /// Each has at least one token.
    pub statements: Vec<Vec<Token<'a>>>,
    /// The client's own commands, such as `\dt` or `.tables`, with their arguments.
    pub client_commands: Vec<&'a str>,
    /// False if the end of the text could not be tokenised, as after a quote that is never closed.
    pub is_complete: bool,
}

impl<'a> Script<'a> {
    /// Reads `text` with the quoting that it seems to have, or with the other if only that works.
    pub fn read(text: &'a str) -> Script<'a> {
        let is_mysql = looks_like_mysql(text);
        let likely = Script::read_with(text, &Quoting { is_mysql });
        if likely.is_complete {
            return likely;
        }
        let other = Script::read_with(
            text,
            &Quoting {
                is_mysql: !is_mysql,
            },
        );
        if other.is_complete { other } else { likely }
    }

    fn read_with(text: &'a str, quoting: &Quoting) -> Script<'a> {
        let mut raw_tokens = Vec::new();
        let result = Tokenizer::new(quoting, text).tokenize_with_location_into_buf(&mut raw_tokens);

        let mut splitter = Splitter::new(text);
        let mut offsets = ByteOffsets::new(text);
        for TokenWithSpan { token, span } in raw_tokens {
            let bytes = offsets.seek(span.start)..offsets.seek(span.end);
            splitter.add(&token, bytes);
        }
        splitter.end_statement();
        Script {
            is_complete: result.is_ok(),
            ..splitter.script
        }
    }
}

/// Whether the text has backticks, a `# comment`, or a quote escaped as in `it\'s`.
fn looks_like_mysql(text: &str) -> bool {
    let mut after_escaped_quotes = text.split("\\'").skip(1);
    text.contains('`')
        || text.contains("# ")
        || text.lines().any(|line| line.trim_start().starts_with('#'))
        || after_escaped_quotes.any(|after| after.starts_with(char::is_alphabetic))
}

/// Sorts the tokeniser's output into statements and client commands.
struct Splitter<'a> {
    text: &'a str,
    script: Script<'a>,
    /// The tokens of the statement that has not ended yet.
    statement: Vec<Token<'a>>,
    open_parentheses: usize,
    /// Tokens that start before this offset are part of a client command, and are ignored.
    resume_at: usize,
    is_at_line_start: bool,
}

impl<'a> Splitter<'a> {
    fn new(text: &'a str) -> Splitter<'a> {
        Splitter {
            text,
            script: Script::default(),
            statement: Vec::new(),
            open_parentheses: 0,
            resume_at: 0,
            is_at_line_start: true,
        }
    }

    fn add(&mut self, token: &RawToken, bytes: Range<usize>) {
        if let RawToken::Whitespace(space) = token {
            self.is_at_line_start |= matches!(space, Whitespace::Newline);
            return;
        }
        if bytes.start < self.resume_at {
            return;
        }
        let starts_line = mem::take(&mut self.is_at_line_start);
        match token {
            // MySQL's `\G` only ends a statement.
            RawToken::Backslash if self.text[bytes.end..].starts_with('G') => {
                self.resume_at = bytes.end + 1;
                self.end_statement();
            }
            RawToken::Backslash => self.add_client_command(bytes.start),
            RawToken::Period if self.statement.is_empty() => self.add_client_command(bytes.start),
            RawToken::SemiColon | RawToken::CopyData { .. } => self.end_statement(),
            _ if starts_line && self.is_batch_end(bytes.start) => self.end_statement(),
            _ => self.add_token(token, bytes),
        }
    }

    /// SQL Server's clients end a batch with `GO` on a line of its own.
    fn is_batch_end(&self, line_start: usize) -> bool {
        self.line_from(line_start).trim().eq_ignore_ascii_case("go")
    }

    fn line_from(&self, start: usize) -> &'a str {
        self.text[start..].lines().next().unwrap_or_default()
    }

    /// A client command runs to a semicolon or the end of its line.
    fn add_client_command(&mut self, start: usize) {
        let command = self.line_from(start).split(';').next().unwrap_or_default();
        self.script.client_commands.push(command);
        self.resume_at = start + command.len();
        self.end_statement();
    }

    fn add_token(&mut self, token: &RawToken, bytes: Range<usize>) {
        if *token == RawToken::RParen {
            self.open_parentheses = self.open_parentheses.saturating_sub(1);
        }
        let text = &self.text[bytes.clone()];
        self.statement.push(Token {
            kind: kind_of(token, text),
            text,
            bytes,
            depth: self.open_parentheses,
        });
        if *token == RawToken::LParen {
            self.open_parentheses += 1;
        }
    }

    fn end_statement(&mut self) {
        if !self.statement.is_empty() {
            self.script.statements.push(mem::take(&mut self.statement));
        }
        self.open_parentheses = 0;
    }
}

fn kind_of(token: &RawToken, text: &str) -> TokenKind {
    match token {
        RawToken::Word(word) if word.quote_style.is_some() => TokenKind::QuotedName,
        RawToken::Word(_) => TokenKind::Word,
        RawToken::Number(..) => TokenKind::Number,
        // The tokeniser has many kinds of string, and all of them end in a quote.
        _ if text.ends_with(['\'', '"', '$']) => TokenKind::String,
        _ => TokenKind::Symbol,
    }
}

/// How strings and comments are written, which is all that we need of a dialect.
///
/// Using one of the crate's own dialects would link its whole parser into the executable.
#[derive(Debug)]
struct Quoting {
    is_mysql: bool,
}

impl Dialect for Quoting {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '$'
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.is_mysql
    }

    fn supports_hash_comment(&self) -> bool {
        self.is_mysql
    }

    fn supports_string_escape_constant(&self) -> bool {
        true
    }

    fn supports_copy_from_stdin_data(&self) -> bool {
        true
    }
}

/// Turns the tokeniser's lines and columns into byte offsets, in one pass over the text.
struct ByteOffsets<'a> {
    chars: CharIndices<'a>,
    location: Location,
}

impl<'a> ByteOffsets<'a> {
    fn new(text: &'a str) -> ByteOffsets<'a> {
        ByteOffsets {
            chars: text.char_indices(),
            location: Location::new(1, 1),
        }
    }

    /// Returns the offset of `target`, which must not lie before the one that was last asked for.
    fn seek(&mut self, target: Location) -> usize {
        while self.location < target {
            let Location { line, column } = self.location;
            self.location = match self.chars.next() {
                Some((_, '\n')) => Location::new(line + 1, 1),
                Some(_) => Location::new(line, column + 1),
                None => break,
            };
        }
        self.chars.offset()
    }
}
