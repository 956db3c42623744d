//! Parses a long command or here-document a piece at a time, so that time and memory grow only with its length.

use shuck_ast as ast;

use super::commands::Lower;
use super::outline::{Cut, Outline};
use super::{attempt, parse_leniently, parse_strictly};
use crate::shell::syntax::{Block, Node, Part, Word};

/// The delimiter under which a piece of a here-document is parsed. No line of real text is like it.
const END: &str = "__END_OF_A_PIECE_b1f0c7__";

/// More would take too much memory, and the interpreter would run out of steps on them.
const MAX_STATEMENTS: usize = 270_000;

pub fn command(source: &str, depth: usize) -> Block {
    let outline = Outline::of_command(source);
    let shown = without_long_documents(source, &outline);
    let mut block = Vec::new();
    let (mut start, mut cuts) = (Cut::default(), outline.cuts.as_slice());
    // A cut may fall within a compound command. Doubling the piece keeps the attempts linear.
    let mut stride = 1;
    while !cuts.is_empty() {
        let (taken, later) = cuts.split_at(stride.min(cuts.len()));
        let end = taken[taken.len() - 1];
        if !end.is_affordable_from(start) || block.len() > MAX_STATEMENTS {
            block.push(Node::TooLong.into());
            break;
        }
        let mut piece = &source[start.at..end.at];
        if start.at > 0 && !piece.starts_with("&>") {
            piece = piece.trim_start_matches(['&', '|']);
        }
        let shown_piece = &shown[end.at - piece.len()..end.at];
        let parsed = if later.is_empty() {
            Some(parse_leniently(piece, shown_piece, depth))
        } else {
            parse_strictly(piece, shown_piece, depth).ok()
        };
        match parsed {
            Some(statements) => {
                block.extend(statements);
                (start, cuts, stride) = (end, later, 1);
            }
            None => stride *= 2,
        }
    }
    block
}

/// Hides the expansions in long here-documents from the parser; [`document`] reads them from the source.
/// The length stays the same, so that positions in one text hold in the other.
fn without_long_documents(source: &str, outline: &Outline) -> String {
    let mut shown = source.to_owned();
    for body in &outline.long_documents {
        let plain = source[body.clone()].replace(['$', '`'], "?");
        shown.replace_range(body.clone(), &plain);
    }
    shown
}

/// The body of a long here-document that the shell expands.
pub fn document(body: &str, strips_tabs: bool, depth: usize) -> Word {
    let lines = body.split_inclusive('\n');
    let body: String = if strips_tabs {
        lines.map(|line| line.trim_start_matches('\t')).collect()
    } else {
        lines.collect()
    };
    let (mut word, mut start) = (Vec::new(), Cut::default());
    for end in Outline::of_document(&body).cuts {
        let parts = if end.is_affordable_from(start) {
            piece_of_document(&body[start.at..end.at], depth)
        } else {
            None
        };
        let Some(parts) = parts else {
            word.push(Part::Command {
                body: vec![Node::TooLong.into()],
                quoted: true,
            });
            break;
        };
        word.extend(parts);
        start = end;
    }
    word
}

fn piece_of_document(piece: &str, depth: usize) -> Option<Word> {
    let source = format!(": <<{END}\n{piece}\n{END}\n");
    let statement = attempt(&source).file.body.stmts.into_iter().next()?;
    let ast::RedirectTarget::Heredoc(document) = statement.redirects.into_iter().next()?.target
    else {
        return None;
    };
    let mut lower = Lower {
        source: &source,
        depth,
    };
    let mut parts = lower.heredoc_parts(document.body);
    // The line break before the delimiter is ours.
    if let Some(Part::Text { text, .. }) = parts.last_mut() {
        text.pop();
    }
    Some(parts)
}
