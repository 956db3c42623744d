//! The [`Token`]: one word, literal or symbol of SQL text. A statement is a slice of them.

use std::ops::Range;

/// What sort of thing a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A keyword, or a name without quotes.
    Word,
    QuotedName,
    Number,
    String,
    Symbol,
}

/// A piece of SQL text. White space and comments make no tokens.
#[derive(Clone, Debug)]
pub struct Token<'a> {
    pub kind: TokenKind,
    /// The token as it was written, with any quotes.
    pub text: &'a str,
    /// Where it is in the whole text.
    pub bytes: Range<usize>,
    /// How many pairs of parentheses are around it. A parenthesis is outside its own pair.
    pub depth: usize,
}

impl Token<'_> {
    /// Whether it is this keyword or symbol, in any case. Nothing in quotes ever is.
    pub fn is(&self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    /// Whether it is one of these keywords or symbols.
    pub fn is_any(&self, words: &[&str]) -> bool {
        words.iter().any(|word| self.is(word))
    }

    /// Whether it could name a table, a column or a function.
    pub fn is_name(&self) -> bool {
        matches!(self.kind, TokenKind::Word | TokenKind::QuotedName)
    }
}

/// Whether any of `tokens` is one of these keywords or symbols.
pub fn contains_any(tokens: &[Token], words: &[&str]) -> bool {
    tokens.iter().any(|token| token.is_any(words))
}
