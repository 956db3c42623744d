//! Lowers the body of a here-document to one word, all of whose parts are quoted.
//!
//! The parser is slow on a long body with many expansions. Those were [blanked](super::blanking) before
//! it saw the command, and are parsed here from the source, a piece at a time.

use shuck_ast as ast;

use super::lowering::Lowering;
use super::outline::{Cut, Outline};
use super::shuck::{self, LONG_BYTES};
use crate::shell::syntax::{Node, Operation, Part, Word};

/// The delimiter under which a piece of a body is parsed. No line of real text is like it.
const PIECE_DELIMITER: &str = "__END_OF_A_PIECE_b1f0c7__";

impl Lowering<'_> {
    pub fn heredoc(&mut self, heredoc: ast::Heredoc) -> Word {
        let body = self.text(heredoc.body.span);
        if !heredoc.delimiter.expands_body || body.len() < LONG_BYTES {
            return self.heredoc_body(heredoc.body);
        }
        if heredoc.delimiter.strip_tabs {
            return parse_long_body(&without_leading_tabs(body), self.depth);
        }
        parse_long_body(body, self.depth)
    }

    fn heredoc_body(&mut self, body: ast::HeredocBody) -> Word {
        // `collect` would reuse the parser's allocation, which is many times as large as we need.
        let mut word = Vec::with_capacity(body.parts.len());
        for part in body.parts {
            word.push(self.heredoc_part(part));
        }
        word
    }

    fn heredoc_part(&mut self, part: ast::HeredocBodyPartNode) -> Part {
        use ast::HeredocBodyPart as Parsed;
        match part.kind {
            Parsed::Literal(text) => Part::quoted(text.as_str(self.source, part.span)),
            Parsed::Variable(name) => Part::variable(&name, Operation::Plain, true),
            Parsed::Parameter(parameter) => self.parameter(*parameter, true),
            Parsed::CommandSubstitution { body, .. } => Part::Command {
                body: self.substitution(body, part.span),
                quoted: true,
            },
            Parsed::ArithmeticExpansion { expression_ast, .. } => {
                Part::Computed(self.words_in_arithmetic(expression_ast.map(|root| *root)))
            }
        }
    }
}

/// The body as `<<-` reads it.
fn without_leading_tabs(body: &str) -> String {
    let lines = body.split_inclusive('\n');
    lines.map(|line| line.trim_start_matches('\t')).collect()
}

fn parse_long_body(body: &str, depth: usize) -> Word {
    let mut word = Vec::new();
    let mut start = Cut::default();
    for end in Outline::of_heredoc(body).cuts {
        if end.is_affordable_from(start)
            && let Some(parts) = parse_piece(&body[start.at..end.at], depth)
        {
            word.extend(parts);
            start = end;
        } else {
            word.push(Part::given_up(Node::TooLong));
            break;
        }
    }
    word
}

/// Parses a piece of a body by making it the whole here-document of a command that does nothing.
fn parse_piece(piece: &str, depth: usize) -> Option<Word> {
    let source = format!(": <<{PIECE_DELIMITER}\n{piece}\n{PIECE_DELIMITER}\n");
    let statement = shuck::parse(&source, shuck::Grammar::Bash)
        .file
        .body
        .stmts
        .into_iter()
        .next()?;
    let redirect = statement.redirects.into_iter().next()?;
    let ast::RedirectTarget::Heredoc(heredoc) = redirect.target else {
        return None;
    };
    let mut parts = Lowering::new(&source, depth).heredoc_body(heredoc.body);
    // The line break before the delimiter is ours, not the body's.
    if let Some(Part::Text { text, .. }) = parts.last_mut() {
        text.pop();
    }
    Some(parts)
}
