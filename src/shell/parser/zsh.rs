//! Parses a command that may be run by zsh.
//!
//! Nearly every command means the same in bash, and the parser's grammar for that is the better tried. Its
//! grammar for zsh gets only what the other rejects or misreads, such as `for f (*.md) rm $f`.

use super::blanking;
use super::piece::Piece;
use super::script::parse;
use super::shuck::{Grammar, LONG_BYTES};
use crate::shell::syntax::{Block, Node};

/// zsh's ways to write in spite of `noclobber`, and bash's. Longer ones come first.
const REDIRECTIONS: &[(&str, &str)] = &[
    (">>&!", "&>>"),
    (">>&|", "&>>"),
    ("&>>!", "&>>"),
    ("&>>|", "&>>"),
    ("&>!", " >|"),
    ("&>|", " >|"),
    (">&!", ">|"),
    (">&|", ">|"),
    (">>!", ">>"),
    (">>|", ">>"),
    (">>&", ">>"),
    (">!", ">|"),
];

/// Like [`parse`], but with zsh's syntax too.
pub fn parse_zsh(source: &str, depth: usize) -> Block {
    let respelled = in_bashs_spelling(source);
    let source = respelled.as_deref().unwrap_or(source);
    let block = parse(source, depth);
    let is_rejected = block
        .last()
        .is_some_and(|last| matches!(last.node, Node::Unparsed));
    if source.len() > LONG_BYTES || !(is_rejected || has_repeat_loop(source)) {
        return block;
    }
    let source = &*blanking::tall_parentheses(source);
    let whole = Piece {
        source,
        shown: source,
        depth,
        grammar: Grammar::Zsh,
    };
    whole.parse_strictly().unwrap_or(block)
}

/// To the grammar for bash, `repeat 3 make` is a command like any other.
fn has_repeat_loop(source: &str) -> bool {
    unquoted_positions(source).any(|at| source[at..].starts_with("repeat "))
}

/// Neither grammar knows `>!`, or a word such as `(a|b).md`, so those are spelled as bash would. Returns
/// `None` if the command has none.
fn in_bashs_spelling(source: &str) -> Option<String> {
    let mut respelled = String::new();
    let mut done = 0;
    for at in unquoted_positions(source) {
        let (before, rest) = source.split_at(at);
        if at < done || !rest.starts_with(['>', '&', '(']) {
            continue;
        }
        // Qualifiers are parsed only after a wildcard, so `name(N)` becomes `nam[e](N)`.
        if at > done && starts_with_qualifiers(rest) && ends_in_plain_argument(before) {
            respelled.extend([&source[done..at - 1], "[", &source[at - 1..at], "]"]);
            done = at;
            continue;
        }
        let spellings = match REDIRECTIONS.iter().find(|(zshs, _)| rest.starts_with(zshs)) {
            None if starts_with_alternatives(rest) && is_within_arguments(before) => ("(", "@("),
            None => continue,
            Some(spellings) => *spellings,
        };
        respelled.extend([&source[done..at], spellings.1]);
        done = at + spellings.0.len();
    }
    (done > 0).then(|| respelled + &source[done..])
}

/// What is between the parentheses with which `text` starts, if that is part of one word.
fn first_group(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('(')?;
    let (group, rest) = inside.split_at(inside.find(['(', ')', ' '])?);
    rest.starts_with(')').then_some(group)
}

fn starts_with_alternatives(text: &str) -> bool {
    first_group(text).is_some_and(|group| group.contains('|'))
}

fn starts_with_qualifiers(text: &str) -> bool {
    first_group(text).is_some_and(|group| !group.is_empty() && !group.contains('|'))
}

/// Whether `before` ends in an argument that has no wildcard, and whose last character is a letter or a digit.
fn ends_in_plain_argument(before: &str) -> bool {
    let earlier = before.trim_end_matches(|c: char| c.is_alphanumeric() || "./_-~".contains(c));
    before.ends_with(|c: char| c.is_ascii_alphanumeric())
        && earlier.ends_with(' ')
        && is_within_arguments(earlier)
}

/// Whether a parenthesis after `before` is part of an argument, and means nothing to bash there.
fn is_within_arguments(before: &str) -> bool {
    const OPERATORS: [char; 8] = [';', '&', '|', '(', '{', '!', '`', '\n'];
    const KEYWORDS: &[&str] = &[
        "in", "then", "do", "else", "if", "elif", "while", "until", "time",
    ];

    if before.ends_with(['*', '?', '+', '@', '$', '<', '>', '=']) {
        return false;
    }
    let before = before.trim_end_matches([' ', '\t']);
    let is_after_keyword = KEYWORDS.iter().any(|keyword| {
        let rest = before.strip_suffix(keyword);
        rest.is_some_and(|rest| {
            rest.chars()
                .next_back()
                .is_none_or(|c| c.is_whitespace() || c == ';')
        })
    });
    !before.is_empty() && !before.ends_with(OPERATORS) && !is_after_keyword
}

/// Where the characters are that no quote or backslash covers, up to the text of any here-document.
fn unquoted_positions(source: &str) -> impl Iterator<Item = usize> {
    let heredoc = source.find("<<");
    let end = heredoc.and_then(|start| Some(start + source[start..].find('\n')?));
    let mut chars = source[..end.unwrap_or(source.len())].char_indices();
    std::iter::from_fn(move || {
        let mut quote = None;
        loop {
            let (at, c) = chars.next()?;
            match (quote, c) {
                (None | Some('"'), '\\') => {
                    chars.next();
                }
                (None, '"' | '\'') => quote = Some(c),
                (None, _) => return Some(at),
                (Some(open), _) if c == open => quote = None,
                (Some(_), _) => {}
            }
        }
    })
}
