//! Parses a whole command, however long or deeply nested.
//!
//! A short command is one [`Piece`]. A long one is cut where its [`Outline`] allows, so that time and
//! memory grow only in step with its length.

use super::blanking;
use super::lowering::Lowering;
use super::outline::{Cut, Outline};
use super::piece::Piece;
use super::shuck::{Grammar, LONG_BYTES};
use crate::model::limits;
use crate::shell::syntax::{Block, Node};

/// More would take too much memory, and the interpreter would run out of steps on them.
const MAX_STATEMENTS: usize = 270_000;

/// Parses as much of `source` as can be parsed. `depth` is the nesting at which the text was found.
///
/// This never fails. What was not read becomes [`Node::Unparsed`], [`Node::TooDeep`] or [`Node::TooLong`].
pub fn parse(source: &str, depth: usize) -> Block {
    if depth > limits::NESTING {
        return vec![Node::TooDeep.into()];
    }
    let source = &*blanking::tall_parentheses(source);
    if source.len() > LONG_BYTES {
        return parse_long(source, depth);
    }
    let whole = Piece {
        source,
        shown: source,
        depth,
        grammar: Grammar::Bash,
    };
    whole.parse_leniently()
}

impl Lowering<'_> {
    /// Parses nested text afresh, where the parser misread it as a part of the whole.
    pub fn reparse(&self, text: &str) -> Block {
        parse(text, self.depth + 1)
    }
}

fn parse_long(source: &str, depth: usize) -> Block {
    let outline = Outline::of_command(source);
    let shown = blanking::expansions(source, &outline.long_heredocs);
    let mut block = Vec::new();
    let mut start = Cut::default();
    let mut remaining = outline.cuts.as_slice();
    // A cut may fall within a compound command, and then the piece does not parse. Doubling the number
    // of cuts that the next attempt spans keeps the total work linear.
    let mut stride = 1;
    while !remaining.is_empty() {
        let (spanned, later) = remaining.split_at(stride.min(remaining.len()));
        let end = spanned[spanned.len() - 1];
        if !end.is_affordable_from(start) || block.len() > MAX_STATEMENTS {
            block.push(Node::TooLong.into());
            break;
        }
        let text = text_between(source, start, end);
        let piece = Piece {
            source: text,
            shown: &shown[end.at - text.len()..end.at],
            depth,
            grammar: Grammar::Bash,
        };
        if later.is_empty() {
            block.extend(piece.parse_leniently());
            break;
        }
        let Ok(statements) = piece.parse_strictly() else {
            stride *= 2;
            continue;
        };
        block.extend(statements);
        start = end;
        remaining = later;
        stride = 1;
    }
    block
}

/// The text between two cuts, without the operator before which a long chain was cut.
fn text_between(source: &str, start: Cut, end: Cut) -> &str {
    let text = &source[start.at..end.at];
    if start.at == 0 || text.starts_with("&>") {
        return text;
    }
    text.trim_start_matches(['&', '|'])
}
