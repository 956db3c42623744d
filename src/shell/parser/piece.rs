//! Parses a text that is short enough to hand to the parser at once, and recovers when that fails.

use shuck_ast as ast;
use shuck_parser::parser::ParseResult;

use super::lowering::Lowering;
use super::shuck::Grammar;
use super::{blanking, shuck};
use crate::shell::syntax::{Block, Node};

/// An `&` or a `|` may be quoted or nested, so this many are tried as the place to cut a long chain.
const CHAIN_CUT_ATTEMPTS: usize = 8;

/// About how many bytes may be parsed while stepping back from a syntax error one separator at a time.
const SINGLE_STEP_BYTES: usize = 100_000;
const MIN_SINGLE_STEPS: usize = 2;
const MAX_SINGLE_STEPS: usize = 64;
/// After the single steps, each attempt goes this many times as far back as the one before.
const LEAP_FACTOR: usize = 4;

/// A whole command, or a part of a long one.
#[derive(Clone, Copy)]
pub struct Piece<'a> {
    pub source: &'a str,
    /// What the parser sees: `source`, perhaps with some bytes [blanked](super::blanking).
    pub shown: &'a str,
    /// The nesting at which the text was found.
    pub depth: usize,
    pub grammar: Grammar,
}

impl Piece<'_> {
    /// Parses all of the piece. The error holds what the parser made of it.
    pub fn parse_strictly(self) -> Result<Block, Box<ParseResult>> {
        let result = shuck::parse(self.shown, self.grammar);
        if result.is_ok() {
            return Ok(self.lower(result.file.body.stmts));
        }
        if shuck::hit_limit(&result)
            && let Some(block) = self.parse_within_parser_limits()
        {
            return Ok(block);
        }
        Err(Box::new(result))
    }

    /// Parses what can be parsed, and ends the block with a node that says if anything was left out.
    pub fn parse_leniently(self) -> Block {
        let failed = match self.parse_strictly() {
            Ok(block) => return block,
            Err(failed) => failed,
        };
        if shuck::hit_limit(&failed) {
            return vec![Node::TooDeep.into()];
        }
        // A shell runs what precedes a syntax error. It may also accept what our parser does not, so
        // the statements that were recovered after the error count too.
        let mut prefix = longest_valid_prefix(self.shown).unwrap_or_default();
        for statement in failed.file.body.stmts {
            if statement.span.start.offset() >= prefix.end {
                prefix.statements.push(statement);
            }
        }
        let mut block = self.lower(prefix.statements);
        block.push(Node::Unparsed.into());
        block
    }

    fn lower(self, statements: Vec<ast::Stmt>) -> Block {
        Lowering::new(self.source, self.depth).statements(statements)
    }

    /// Gets round the parser's limits, which are lower than ours. Long chains are cut, and deep
    /// substitutions are blanked, to be parsed when they are lowered.
    fn parse_within_parser_limits(self) -> Option<Block> {
        let shown = blanking::deep_substitutions(self.shown);
        let mut block = Vec::new();
        let mut start = 0;
        while start < self.source.len() {
            let prefix = prefix_with_short_chain(&shown[start..])?;
            let (text, rest) = self.source[start..].split_at(prefix.end);
            block.extend(Lowering::new(text, self.depth).statements(prefix.statements));
            start = self.source.len() - rest.trim_start_matches(['&', '|']).len();
        }
        Some(block)
    }
}

/// A start of a text that parses without an error.
#[derive(Default)]
struct Prefix {
    /// Its length in bytes.
    end: usize,
    statements: Vec<ast::Stmt>,
}

impl Prefix {
    fn parse(text: &str, end: usize) -> Option<Prefix> {
        let result = shuck::parse(&text[..end], Grammar::Bash);
        if !result.is_ok() {
            return None;
        }
        let statements = result.file.body.stmts;
        Some(Prefix { end, statements })
    }
}

/// A prefix that has no more operators than the parser accepts, or else all of `text`.
fn prefix_with_short_chain(text: &str) -> Option<Prefix> {
    text.match_indices(['&', '|'])
        .skip(shuck::MAX_CHAIN)
        .take(CHAIN_CUT_ATTEMPTS)
        .map(|(at, _)| at)
        .chain([text.len()])
        .find_map(|end| Prefix::parse(text, end))
}

/// Cuts `text` at separators, ever further back, until it parses. The steps grow, so that the number of
/// attempts stays small.
fn longest_valid_prefix(text: &str) -> Option<Prefix> {
    let separators = text.rmatch_indices(['\n', ';', '&', '|']);
    let ends_last_first: Vec<usize> = separators.map(|(at, _)| at).collect();
    let single_steps =
        (SINGLE_STEP_BYTES / text.len().max(1)).clamp(MIN_SINGLE_STEPS, MAX_SINGLE_STEPS);
    let mut back = 0;
    while let Some(&end) = ends_last_first.get(back) {
        if let Some(prefix) = Prefix::parse(text, end) {
            return Some(prefix);
        }
        if back < single_steps {
            back += 1;
        } else {
            back *= LEAP_FACTOR;
        }
    }
    // A leap may have passed over the first command.
    Prefix::parse(text, *ends_last_first.last()?)
}
