//! Text to statements of tokens. The only file that knows the tokeniser.

use std::ops::Range;

use sqlparser::dialect::Dialect;
use sqlparser::tokenizer::{Location, Token as Raw, TokenWithSpan, Tokenizer, Whitespace};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, or a name without quotes.
    Word,
    QuotedName,
    Number,
    String,
    Symbol,
}

#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    /// As it was written.
    pub text: &'a str,
    pub bytes: Range<usize>,
    /// The parentheses around it. A parenthesis is outside itself.
    pub depth: usize,
}

impl Token<'_> {
    /// Whether it is this keyword or symbol. Quotes are part of the text, so nothing quoted is.
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }
}

#[derive(Debug, Default)]
pub struct Script<'a> {
    /// None is empty.
    pub statements: Vec<Vec<Token<'a>>>,
    /// The client's own commands, a line each: `\dt`, `.tables`.
    pub client_commands: Vec<&'a str>,
    /// False if the end of the text did not tokenise.
    pub complete: bool,
}

/// The dialects differ in little that matters here. The crate's own would link its whole parser.
#[derive(Debug)]
struct Quoting {
    mysql: bool,
}

impl Dialect for Quoting {
    fn is_identifier_start(&self, c: char) -> bool {
        c.is_alphabetic() || c == '_'
    }

    fn is_identifier_part(&self, c: char) -> bool {
        c.is_alphanumeric() || c == '_' || c == '$'
    }

    fn supports_string_literal_backslash_escape(&self) -> bool {
        self.mysql
    }

    fn supports_hash_comment(&self) -> bool {
        self.mysql
    }

    fn supports_string_escape_constant(&self) -> bool {
        true
    }

    fn supports_copy_from_stdin_data(&self) -> bool {
        true
    }
}

impl<'a> Script<'a> {
    pub fn read(text: &'a str) -> Script<'a> {
        let mysql = looks_like_mysql(text);
        let likely = Script::read_as(text, mysql);
        if likely.complete {
            return likely;
        }
        Some(Script::read_as(text, !mysql))
            .filter(|other| other.complete)
            .unwrap_or(likely)
    }

    fn read_as(text: &'a str, mysql: bool) -> Script<'a> {
        let mut raw = Vec::new();
        let complete = Tokenizer::new(&Quoting { mysql }, text)
            .tokenize_with_location_into_buf(&mut raw)
            .is_ok();
        let mut script = Script {
            complete,
            ..Script::default()
        };
        let (mut statement, mut depth) = (Vec::new(), 0_usize);
        let (mut cursor, mut skip_to, mut starts_line) = (Cursor::new(text), 0, true);
        for TokenWithSpan { token, span } in raw {
            let bytes = cursor.seek(span.start)..cursor.seek(span.end);
            if let Raw::Whitespace(space) = &token {
                starts_line |= matches!(space, Whitespace::Newline);
                continue;
            }
            if bytes.start < skip_to {
                continue;
            }
            let line = || text[bytes.start..].lines().next().unwrap_or_default();
            let written = &text[bytes.clone()];
            let is_go =
                std::mem::take(&mut starts_line) && line().trim().eq_ignore_ascii_case("go");
            let kind = match &token {
                // MySQL's `\G` only ends a statement.
                Raw::Backslash if text[bytes.end..].starts_with('G') => {
                    skip_to = bytes.end + 1;
                    None
                }
                Raw::Backslash | Raw::Period if token == Raw::Backslash || statement.is_empty() => {
                    let command = line().split(';').next().unwrap_or_default();
                    script.client_commands.push(command);
                    skip_to = bytes.start + command.len();
                    None
                }
                Raw::SemiColon | Raw::CopyData { .. } => None,
                _ if is_go => None,
                Raw::Word(word) if word.quote_style.is_some() => Some(Kind::QuotedName),
                Raw::Word(_) => Some(Kind::Word),
                Raw::Number(..) => Some(Kind::Number),
                _ if written.ends_with(['\'', '"', '$']) => Some(Kind::String),
                _ => Some(Kind::Symbol),
            };
            let Some(kind) = kind else {
                script.statements.push(std::mem::take(&mut statement));
                depth = 0;
                continue;
            };
            depth = depth.saturating_sub(usize::from(token == Raw::RParen));
            statement.push(Token {
                kind,
                text: written,
                bytes,
                depth,
            });
            depth += usize::from(token == Raw::LParen);
        }
        script.statements.push(statement);
        script.statements.retain(|statement| !statement.is_empty());
        script
    }
}

/// Backticks, a `# comment`, or `it\'s`.
fn looks_like_mysql(text: &str) -> bool {
    text.contains('`')
        || text.contains("# ")
        || text.lines().any(|line| line.trim_start().starts_with('#'))
        || text
            .split("\\'")
            .skip(1)
            .any(|after| after.starts_with(char::is_alphabetic))
}

/// Turns the tokeniser's lines and columns into byte offsets, in one pass.
struct Cursor<'a> {
    rest: std::str::CharIndices<'a>,
    at: Location,
}

impl<'a> Cursor<'a> {
    fn new(text: &'a str) -> Cursor<'a> {
        Cursor {
            rest: text.char_indices(),
            at: Location::new(1, 1),
        }
    }

    fn seek(&mut self, to: Location) -> usize {
        while self.at < to {
            self.at = match self.rest.next() {
                Some((_, '\n')) => Location::new(self.at.line + 1, 1),
                Some(_) => Location::new(self.at.line, self.at.column + 1),
                None => break,
            };
        }
        self.rest.offset()
    }
}

const VERBS: &[&str] = &[
    "select", "with", "insert", "update", "delete", "merge", "create", "execute",
];

/// The part that the database carries out: behind `EXPLAIN`, nothing unless it says `ANALYZE`.
pub fn executed<'t, 'a>(statement: &'t [Token<'a>]) -> &'t [Token<'a>] {
    if !statement.first().is_some_and(|first| first.is("explain")) {
        return statement;
    }
    let verb = statement
        .iter()
        .position(|token| token.is_any(VERBS))
        .unwrap_or(statement.len());
    let (options, explained) = statement.split_at(verb);
    if options
        .iter()
        .any(|token| token.is_any(&["analyze", "analyse"]))
    {
        explained
    } else {
        &[]
    }
}

/// The statement itself, and each that changes data within or after its `WITH`. Each runs to the end.
pub fn clauses<'t, 'a>(statement: &'t [Token<'a>]) -> impl Iterator<Item = &'t [Token<'a>]> {
    let has_with = statement.iter().any(|token| token.is("with"));
    let starts_one = move |rest: &[Token]| match rest {
        [before, verb, next, ..] => {
            has_with
                && before.is_any(&["(", ")"])
                && verb.is_any(&["insert", "update", "delete", "merge"])
                && matches!(next.kind, Kind::Word | Kind::QuotedName)
        }
        _ => false,
    };
    let inner = (0..statement.len()).filter(move |&at| starts_one(&statement[at..]));
    std::iter::once(statement).chain(inner.map(|at| &statement[at + 1..]))
}
