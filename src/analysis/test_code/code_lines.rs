//! Takes the comments, and what strings hold, out of source text.
//!
//! This is no full lexer. A string that it misreads ends with its line, so a mistake does not spread.

use super::languages::Language;

/// The code of each line of `text`, trimmed.
pub fn of(text: &str, language: &Language) -> Vec<String> {
    let mut awaited = None;
    text.lines()
        .map(|line| code_of(line, language, &mut awaited))
        .collect()
}

/// `awaited` is what closes the block that is open, before the line and after it.
fn code_of(line: &str, language: &Language, awaited: &mut Option<&'static str>) -> String {
    let mut code = String::new();
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        if let Some(closing) = *awaited {
            let Some((_, after)) = rest.split_once(closing) else {
                break;
            };
            *awaited = None;
            rest = after;
        } else if rest.starts_with(language.line_comment) {
            break;
        } else if let Some((opening, closing)) =
            language.blocks.iter().find(|(it, _)| rest.starts_with(it))
        {
            *awaited = Some(closing);
            rest = &rest[opening.len()..];
        } else if language.quotes.contains(&c) {
            code.push_str("\"\"");
            rest = after_string(&rest[1..], c);
        } else {
            code.push(c);
            rest = &rest[c.len_utf8()..];
        }
    }
    code.trim().to_owned()
}

fn after_string(text: &str, quote: char) -> &str {
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        if c == quote {
            break;
        }
        if c == '\\' {
            chars.next();
        }
    }
    chars.as_str()
}
