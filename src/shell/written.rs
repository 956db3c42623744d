//! Splits text into commands and words leniently, and keeps each word's place in the text.
//!
//! This is for masking credentials, where the real parser is of no use: the text may be prose, or a stored
//! excerpt that ends in the middle of a string. Nothing is expanded, and nothing is an error.

use std::ops::Range;

/// Besides white space, these end a word that is not quoted.
const OPERATOR_BYTES: &[u8] = b"|;&()`<>";

/// A word as it is written, and where it starts in the text.
#[derive(Clone, Copy)]
pub struct Word<'t> {
    pub text: &'t str,
    start: usize,
}

impl<'t> Word<'t> {
    /// The word or the redirection operator at `start`. A quote that is never closed runs to the end.
    pub fn at(text: &'t str, start: usize) -> Self {
        let rest = &text[start..];
        let after_descriptor = rest.strip_prefix(['1', '2']).unwrap_or(rest);
        let length = if after_descriptor.starts_with(['<', '>']) {
            rest.len() - after_descriptor.trim_start_matches(['<', '>', '&']).len()
        } else {
            word_length(rest)
        };
        Word {
            text: &rest[..length],
            start,
        }
    }

    /// The word without the quotes around it.
    pub fn unquoted(self) -> Self {
        let Some(inside) = self.text.strip_prefix(['"', '\'']) else {
            return self;
        };
        Word {
            text: inside.strip_suffix(&self.text[..1]).unwrap_or(inside),
            start: self.start + 1,
        }
    }

    /// What is left without the first `length` bytes, and without quotes.
    pub fn after(self, length: usize) -> Self {
        Word {
            text: &self.text[length..],
            start: self.start + length,
        }
        .unquoted()
    }

    /// Where the word is in the text.
    pub fn place(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    /// The word as a program's name: without its folder, or the `command=` of a tool's argument.
    pub fn program(&self) -> &'t str {
        let start = self
            .text
            .bytes()
            .rposition(|byte| matches!(byte, b'/' | b'='));
        &self.text[start.map_or(0, |mark| mark + 1)..]
    }

    /// Whether it is an operator such as `>`, `2>` or `<<`.
    pub fn is_redirection(&self) -> bool {
        let operator = self.text.strip_prefix(['1', '2']).unwrap_or(self.text);
        !operator.is_empty() && operator.bytes().all(|byte| b"<>&".contains(&byte))
    }
}

/// The length of the word at the start of `text`, with its quotes and escapes.
fn word_length(text: &str) -> usize {
    let mut open_quote = None;
    let mut bytes = text.bytes().enumerate();
    while let Some((offset, byte)) = bytes.next() {
        if byte == b'\\' && open_quote != Some(b'\'') {
            bytes.next();
        } else if let Some(quote) = open_quote {
            if byte == quote {
                open_quote = None;
            }
        } else if matches!(byte, b'"' | b'\'') {
            open_quote = Some(byte);
        } else if byte.is_ascii_whitespace() || OPERATOR_BYTES.contains(&byte) {
            return offset;
        }
    }
    text.len()
}

/// A simple command.
#[derive(Default)]
pub struct Command<'t> {
    /// Its words, without the quotes around them.
    pub words: Vec<Word<'t>>,
    /// Its output goes to the next command.
    pub is_piped: bool,
}

/// The simple commands in `text`, from `start` on.
pub fn commands(text: &str, mut start: usize) -> Vec<Command<'_>> {
    let mut commands = Vec::new();
    let mut command = Command::default();
    while start < text.len() {
        let word = Word::at(text, start);
        if !word.text.is_empty() {
            let continues_line = matches!(word.text, "\\\n" | "\\ ");
            if !continues_line {
                command.words.push(word.unquoted());
            }
            start += word.text.len();
            continue;
        }
        // No word starts here, so this is a blank or else something that ends the command.
        let rest = &text[start..];
        if !rest.starts_with([' ', '\t']) && !command.words.is_empty() {
            command.is_piped = rest.starts_with('|') && !rest.starts_with("||");
            commands.push(std::mem::take(&mut command));
        }
        start += 1;
    }
    commands.push(command);
    commands
}
