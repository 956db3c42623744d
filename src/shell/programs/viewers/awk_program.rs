//! Tells whether an awk program does more than print: whether it writes a file or starts a command.
//!
//! `>` compares as well as redirects, and `|` is common in strings and regular expressions. So those
//! are blanked out first, and a `>` then counts only in a `print` statement, outside any brackets.

use std::str::Chars;

/// Printing to these writes no file.
const STREAMS: &[&str] = &["/dev/stderr", "/dev/stdout", "/dev/null", "/dev/tty"];

/// What is left of a string that names one of the [`STREAMS`], and of any other literal.
const STREAM_LITERAL: char = '\'';
const OTHER_LITERAL: char = '"';

pub fn does_more_than_print(program: &str) -> bool {
    let Some(code) = without_literals(program) else {
        return true;
    };
    // GNU awk loads more code with `@include` and `@load`.
    code.contains('@')
        || code.replace("||", "").contains('|')
        || names(&code).any(|name| name == "system")
        || code.split([';', '\n', '}']).any(redirects_output)
}

fn names(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn redirects_output(statement: &str) -> bool {
    let Some((_, arguments)) = statement.split_once("print") else {
        return false;
    };
    let mut depth = 0;
    for (at, c) in arguments.char_indices() {
        match c {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            '>' if depth <= 0 => {
                let destination = arguments[at..].trim_start_matches('>').trim();
                return !destination.chars().eq([STREAM_LITERAL]);
            }
            _ => {}
        }
    }
    false
}

/// The program with one character for each string and regular expression, without comments, and with
/// continued lines joined. `None` if a literal does not end, so that we must have misread it.
fn without_literals(program: &str) -> Option<String> {
    let mut code = String::new();
    let mut chars = program.chars();
    while let Some(c) = chars.next() {
        match c {
            '"' if STREAMS.contains(&take_literal(&mut chars, '"')?) => code.push(STREAM_LITERAL),
            // The test above has taken the string.
            '"' => code.push(OTHER_LITERAL),
            '/' if !ends_in_operand(&code) => {
                take_literal(&mut chars, '/')?;
                code.push(OTHER_LITERAL);
            }
            '#' => {
                let rest = chars.as_str();
                chars = rest[rest.find('\n').unwrap_or(rest.len())..].chars();
            }
            '\\' => {
                chars.next();
            }
            ' ' | '\t' if code.ends_with(' ') => {}
            '\n' if code.trim_end_matches(' ').ends_with([',', '&', '|']) => {}
            _ => code.push(c),
        }
    }
    Some(code)
}

/// After an operand a slash divides. Anywhere else it starts a regular expression.
fn ends_in_operand(code: &str) -> bool {
    let code = code.trim_end_matches(' ');
    code.ends_with(|c: char| c.is_alphanumeric() || "_)]\"".contains(c))
        || code.ends_with("++")
        || code.ends_with("--")
}

/// Takes the text up to and with `closing`, and returns it without that.
fn take_literal<'p>(chars: &mut Chars<'p>, closing: char) -> Option<&'p str> {
    let text = chars.as_str();
    let mut in_brackets = false;
    loop {
        match chars.next()? {
            '\\' => {
                chars.next();
            }
            '[' if closing == '/' => in_brackets = true,
            ']' => in_brackets = false,
            c if c == closing && !in_brackets => {
                return Some(&text[..text.len() - chars.as_str().len() - 1]);
            }
            _ => {}
        }
    }
}
