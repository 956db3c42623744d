//! Splits Python or JavaScript into names, strings and punctuation, and leaves out comments.
//!
//! One tokeniser serves both languages, so it takes either's comments and either's strings.

/// A piece of a script in another language.
#[derive(Clone, Debug, PartialEq)]
pub enum Token<'s> {
    /// An identifier, a keyword or a number.
    Name(&'s str),
    /// The content of a string. `None` if part of it is computed, as in `f"{name}.txt"`.
    Text(Option<String>),
    /// One character of punctuation, or a line break.
    Mark(char),
}

const QUOTES: [char; 3] = ['"', '\'', '`'];

pub fn tokenize(mut source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        let word_end = source.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (word, after_word) = source.split_at(word_end.unwrap_or(source.len()));
        if is_string_prefix(word) && after_word.starts_with(QUOTES) {
            let (text, rest) = split_string(after_word);
            tokens.push(string_token(word, text));
            source = rest;
        } else if !word.is_empty() {
            tokens.push(Token::Name(word));
            source = after_word;
        } else if first == '#' || source.starts_with("//") {
            source = &source[source.find('\n').unwrap_or(source.len())..];
        } else {
            if first == '\n' || !first.is_whitespace() {
                tokens.push(Token::Mark(first));
            }
            source = &source[first.len_utf8()..];
        }
    }
    tokens
}

/// Whether `word` may stand before a string's quote: nothing, or Python's `r`, `f`, `rb` and so on.
fn is_string_prefix(word: &str) -> bool {
    word.len() <= 2 && word.chars().all(|c| "rRbBfFu".contains(c))
}

fn string_token(prefix: &str, text: String) -> Token<'static> {
    let is_computed = text.contains("${") || (prefix.contains(['f', 'F']) && text.contains('{'));
    if is_computed {
        Token::Text(None)
    } else {
        Token::Text(Some(text))
    }
}

/// The content of the string that `source` opens, and the source that follows it.
fn split_string(source: &str) -> (String, &str) {
    let is_triple = source.starts_with("\"\"\"") || source.starts_with("'''");
    let (quote, body) = source.split_at(if is_triple { 3 } else { 1 });
    let mut text = String::new();
    let mut chars = body.char_indices();
    while let Some((at, c)) = chars.next() {
        if let Some(rest) = body[at..].strip_prefix(quote) {
            return (text, rest);
        }
        if c != '\\' {
            text.push(c);
        } else if let Some((_, escaped)) = chars.next() {
            text.push(if escaped == 'n' { '\n' } else { escaped });
        }
    }
    (text, "")
}
