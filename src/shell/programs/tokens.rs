//! Python and JavaScript as names, strings and marks, with comments left out.

#[derive(Clone, Debug, PartialEq)]
pub enum Token<'s> {
    Name(&'s str),
    /// `None` if it has a part that is computed.
    Text(Option<String>),
    Mark(char),
}

pub fn tokenize(mut source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    while let Some(first) = source.chars().next() {
        let word = source
            .find(|c: char| !c.is_alphanumeric() && c != '_')
            .unwrap_or(source.len());
        let is_prefix = word <= 2 && source[..word].chars().all(|c| "rRbBfFu".contains(c));
        let length = if is_prefix && source[word..].starts_with(['"', '\'', '`']) {
            let (text, length) = string(&source[word..]);
            let computed =
                text.contains("${") || source[..word].contains(['f', 'F']) && text.contains('{');
            tokens.push(Token::Text((!computed).then_some(text)));
            word + length
        } else if word > 0 {
            tokens.push(Token::Name(&source[..word]));
            word
        } else if first == '#' || source.starts_with("//") {
            source.find('\n').unwrap_or(source.len())
        } else {
            tokens.extend((first == '\n' || !first.is_whitespace()).then_some(Token::Mark(first)));
            first.len_utf8()
        };
        source = &source[length..];
    }
    tokens
}

/// The content of the string that `source` opens, and its length in the source.
fn string(source: &str) -> (String, usize) {
    let quote = if source.starts_with("\"\"\"") || source.starts_with("'''") {
        &source[..3]
    } else {
        &source[..1]
    };
    let mut text = String::new();
    let mut chars = source.char_indices().skip(quote.len());
    while let Some((at, c)) = chars.next() {
        match c {
            _ if source[at..].starts_with(quote) => return (text, at + quote.len()),
            '\\' => text.extend(
                chars
                    .next()
                    .map(|(_, escaped)| if escaped == 'n' { '\n' } else { escaped }),
            ),
            c => text.push(c),
        }
    }
    (text, source.len())
}
