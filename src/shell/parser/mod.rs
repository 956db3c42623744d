//! The one module that knows the shell parser. It lowers that tree to ours, and covers its faults.

mod commands;
mod long;
mod outline;
mod words;

use std::borrow::Cow;

use shuck_ast as ast;
use shuck_parser::parser::{ParseResult, Parser};

use self::commands::Lower;
use super::syntax::{Block, Node};
use crate::model::limits;

/// The parser's own stack allows this many substitutions within each other, and chains of this length.
const SAFE_SUBSTITUTIONS: usize = 16;
const SAFE_CHAIN: usize = 400;
/// A longer command or here-document is parsed in pieces.
const LONG_BYTES: usize = 8 << 10;

/// Parses as much of `source` as can be parsed. `depth` is the nesting at which it was found.
pub fn parse(source: &str, depth: usize) -> Block {
    if depth > limits::NESTING {
        return vec![Node::TooDeep.into()];
    }
    let source = &*without_tall_parentheses(source);
    if source.len() > LONG_BYTES {
        return long::command(source, depth);
    }
    parse_leniently(source, source, depth)
}

/// The parser sees `shown`, which is `source` with some bytes hidden. The error holds what it made of it.
fn parse_strictly(source: &str, shown: &str, depth: usize) -> Result<Block, Box<ParseResult>> {
    let whole = attempt(shown);
    if whole.is_ok() {
        return Ok(Lower { source, depth }.statements(whole.file.body.stmts));
    }
    if is_too_much(&whole)
        && let Some(block) = in_pieces(source, shown, depth)
    {
        return Ok(block);
    }
    Err(Box::new(whole))
}

fn parse_leniently(source: &str, shown: &str, depth: usize) -> Block {
    let whole = match parse_strictly(source, shown, depth) {
        Ok(block) => return block,
        Err(whole) if is_too_much(&whole) => return vec![Node::TooDeep.into()],
        Err(whole) => whole,
    };
    // A shell runs what precedes a syntax error, and may accept what follows ours.
    let (length, mut statements) = longest_prefix(shown).unwrap_or_default();
    statements.extend(
        whole
            .file
            .body
            .stmts
            .into_iter()
            .filter(|later| later.span.start.offset() >= length),
    );
    let mut block = Lower { source, depth }.statements(statements);
    block.push(Node::Unparsed.into());
    block
}

fn attempt(source: &str) -> ParseResult {
    Parser::with_fuel(source, 100_000 + 8 * source.len()).parse()
}

fn is_too_much(result: &ParseResult) -> bool {
    let diagnostics = result.diagnostics.iter().map(|found| found.message.clone());
    let mut problems = diagnostics.chain(result.terminal_error.iter().map(ToString::to_string));
    problems.any(|problem| {
        ["too deep", "too long", "fuel"]
            .iter()
            .any(|sign| problem.contains(sign))
    })
}

/// Cuts at separators, ever further back, so that the number of attempts stays small.
fn longest_prefix(source: &str) -> Option<(usize, Vec<ast::Stmt>)> {
    let cuts: Vec<usize> = source
        .rmatch_indices(['\n', ';', '&', '|'])
        .map(|(at, _)| at)
        .collect();
    let single_steps = (100_000 / source.len().max(1)).clamp(2, 64);
    let further = |&back: &usize| {
        Some(if back < single_steps {
            back + 1
        } else {
            back * 4
        })
    };
    let ends = std::iter::successors(Some(0), further)
        .map_while(|back| cuts.get(back))
        .chain(cuts.last());
    ends.map(|&end| (end, attempt(&source[..end])))
        .find(|(_, result)| result.is_ok())
        .map(|(end, result)| (end, result.file.body.stmts))
}

/// Gets round the parser's limits, which are below ours: long chains are cut, and deep substitutions
/// are blanked out, to be parsed when they are lowered.
fn in_pieces(source: &str, shown: &str, depth: usize) -> Option<Block> {
    let shallow = blank_deep_substitutions(shown);
    let (mut block, mut start) = (Vec::new(), 0);
    while start < source.len() {
        let operators = shallow[start..]
            .match_indices(['&', '|'])
            .skip(SAFE_CHAIN)
            .take(8);
        let mut ends = operators.map(|(at, _)| start + at).chain([source.len()]);
        let (end, piece) = ends.find_map(|end| {
            Some((end, attempt(&shallow[start..end]))).filter(|(_, piece)| piece.is_ok())
        })?;
        block.extend(
            Lower {
                source: &source[start..end],
                depth,
            }
            .statements(piece.file.body.stmts),
        );
        start = source.len() - source[end..].trim_start_matches(['&', '|']).len();
    }
    Some(block)
}

/// The same length as `source`, so that positions in one hold in the other.
fn blank_deep_substitutions(source: &str) -> String {
    let (mut open, mut substitutions, mut previous) = (Vec::new(), 0, ' ');
    let mut shallow = String::with_capacity(source.len());
    for c in source.chars() {
        if c == ')' && open.pop() == Some(true) {
            substitutions -= 1;
        }
        if substitutions >= SAFE_SUBSTITUTIONS {
            shallow.extend(std::iter::repeat_n(' ', c.len_utf8()))
        } else {
            shallow.push(c)
        }
        if c == '(' {
            let substitutes = matches!(previous, '$' | '<' | '>');
            open.push(substitutes);
            substitutions += usize::from(substitutes);
        }
        previous = c;
    }
    shallow
}

/// Blanks the parentheses that hold far more levels than we allow, which would overflow the parser's
/// stack. What is left is still too deep if it is code, and still data if it is data.
fn without_tall_parentheses(source: &str) -> Cow<'_, str> {
    let (mut open, mut tall) = (Vec::<(usize, usize)>::new(), Vec::new());
    let mut close = |open: &mut Vec<(usize, usize)>, end: Option<usize>| {
        let (start, height) = open.pop()?;
        if height > 4 * limits::NESTING {
            tall.extend(end.into_iter().chain([start]));
        }
        open.last_mut()
            .map(|(_, outer)| *outer = (height + 1).max(*outer))
    };
    for (at, byte) in source.bytes().enumerate() {
        match byte {
            b'(' => open.push((at, 0)),
            b')' => drop(close(&mut open, Some(at))),
            _ => {}
        }
    }
    while close(&mut open, None).is_some() {}
    let mut source = Cow::Borrowed(source);
    tall.into_iter()
        .for_each(|at| source.to_mut().replace_range(at..=at, " "));
    source
}
