//! Hides from the parser the text that it cannot cope with.
//!
//! Each function returns a text of the same length in bytes, so that a position which the parser reports
//! is also a position in the source.

use std::borrow::Cow;
use std::ops::Range;

use super::shuck::MAX_SUBSTITUTIONS;
use crate::model::limits;

/// Parentheses around more levels than this could overflow the parser's stack.
const MAX_HEIGHT: usize = 4 * limits::NESTING;

/// Blanks the bodies of substitutions that are nested more deeply than the parser accepts.
pub fn deep_substitutions(source: &str) -> String {
    let mut shown = String::with_capacity(source.len());
    // For each open parenthesis, whether it began a substitution.
    let mut open: Vec<bool> = Vec::new();
    let mut depth = 0;
    let mut previous = ' ';
    for c in source.chars() {
        if c == ')' && open.pop() == Some(true) {
            depth -= 1;
        }
        if depth >= MAX_SUBSTITUTIONS {
            shown.extend(std::iter::repeat_n(' ', c.len_utf8()));
        } else {
            shown.push(c);
        }
        if c == '(' {
            let is_substitution = matches!(previous, '$' | '<' | '>');
            open.push(is_substitution);
            depth += usize::from(is_substitution);
        }
        previous = c;
    }
    shown
}

/// Hides the expansions in the bodies of `heredocs`. They are read from the source when they are lowered.
pub fn expansions(source: &str, heredocs: &[Range<usize>]) -> String {
    let mut shown = source.to_owned();
    for body in heredocs {
        let plain = source[body.clone()].replace(['$', '`'], "?");
        shown.replace_range(body.clone(), &plain);
    }
    shown
}

/// Blanks the parentheses that hold far more levels than we read.
///
/// What is left is still too deep if it is code, and still data if it is data.
pub fn tall_parentheses(source: &str) -> Cow<'_, str> {
    let mut open = Vec::new();
    let mut tall = Vec::new();
    for (at, byte) in source.bytes().enumerate() {
        if byte == b'(' {
            open.push(Parenthesis { at, height: 0 });
        } else if byte == b')'
            && let Some(closed) = close_innermost(&mut open)
            && closed.height > MAX_HEIGHT
        {
            tall.extend([closed.at, at]);
        }
    }
    while let Some(unclosed) = close_innermost(&mut open) {
        if unclosed.height > MAX_HEIGHT {
            tall.push(unclosed.at);
        }
    }
    let mut shown = Cow::Borrowed(source);
    for at in tall {
        shown.to_mut().replace_range(at..=at, " ");
    }
    shown
}

/// An opening parenthesis.
struct Parenthesis {
    at: usize,
    /// The most levels of parentheses that have been seen within it.
    height: usize,
}

/// Takes the innermost parenthesis off the stack, and passes its height on to the one around it.
fn close_innermost(open: &mut Vec<Parenthesis>) -> Option<Parenthesis> {
    let inner = open.pop()?;
    if let Some(outer) = open.last_mut() {
        outer.height = outer.height.max(inner.height + 1);
    }
    Some(inner)
}
