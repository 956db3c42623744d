//! Lowers the parser's words to ours.

use shuck_ast as ast;

use super::commands::Lower;
use super::{LONG_BYTES, long, parse};
use crate::shell::syntax::{Block, Node, Operation, Part, Word, quoted};

impl Lower<'_> {
    pub fn heredoc(&mut self, heredoc: ast::Heredoc) -> Word {
        let body = self.text(heredoc.body.span);
        if heredoc.delimiter.expands_body && body.len() >= LONG_BYTES {
            return long::document(body, heredoc.delimiter.strip_tabs, self.depth);
        }
        self.heredoc_parts(heredoc.body)
    }

    pub fn heredoc_parts(&mut self, body: ast::HeredocBody) -> Word {
        let mut parts = Vec::with_capacity(body.parts.len());
        for part in body.parts {
            parts.push(self.heredoc_part(part));
        }
        parts
    }

    fn heredoc_part(&mut self, part: ast::HeredocBodyPartNode) -> Part {
        use ast::HeredocBodyPart as H;
        match part.kind {
            H::Literal(text) => quoted(text.as_str(self.source, part.span)),
            H::Variable(name) => variable(&name, Operation::Plain, true),
            H::CommandSubstitution { body, .. } => self.substitution(body, part.span, true),
            H::ArithmeticExpansion { expression_ast, .. } => {
                Part::Computed(self.arithmetic(expression_ast.map(|it| *it)))
            }
            H::Parameter(parameter) => self.parameter(*parameter, true),
        }
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = ast::Word>) -> Vec<Word> {
        let words = words.into_iter();
        let mut lowered = Vec::with_capacity(words.size_hint().0);
        lowered.extend(words.map(|word| self.word(word)));
        lowered
    }

    pub fn word(&mut self, word: ast::Word) -> Word {
        let mut parts = Vec::with_capacity(word.parts.len());
        self.parts(word.parts, false, &mut parts);
        parts
    }

    pub fn pattern(&mut self, pattern: ast::Pattern) -> Word {
        use ast::PatternPart as P;
        let mut parts = Vec::new();
        for part in pattern.parts {
            match part.kind {
                P::Literal(text) => parts.push(quoted(text.as_str(self.source, part.span))),
                P::AnyString => unescape("*", false, &mut parts),
                P::AnyChar => unescape("?", false, &mut parts),
                P::Word(word) => parts.extend(self.word(word)),
                P::CharClass(_) | P::Group { .. } => parts.push(Part::Computed(Vec::new())),
            }
        }
        parts
    }

    /// A word within a word, as in `${a:-word}` and `$((word))`.
    pub fn inner_word(&mut self, word: ast::Word) -> Word {
        let too_deep = || {
            vec![Part::Command {
                body: vec![Node::TooDeep.into()],
                quoted: true,
            }]
        };
        self.nested(|lower| lower.word(word))
            .unwrap_or_else(too_deep)
    }

    fn parts(&mut self, nodes: Vec<ast::WordPartNode>, in_quotes: bool, parts: &mut Word) {
        use ast::WordPart as W;
        for node in nodes {
            match node.kind {
                W::Literal(text @ ast::LiteralText::Source) => {
                    unescape(text.as_str(self.source, node.span), in_quotes, parts)
                }
                W::Literal(text) if in_quotes => {
                    parts.push(quoted(text.as_str(self.source, node.span)))
                }
                W::Literal(text) => unescape(text.syntax_str(self.source, node.span), false, parts),
                W::SingleQuoted { value, .. } => parts.push(quoted(value.slice(self.source))),
                W::DoubleQuoted { parts: inner, .. } => self.double_quoted(inner, node.span, parts),
                W::Variable(name) => parts.push(variable(&name, Operation::Plain, in_quotes)),
                W::CommandSubstitution { body, .. } => {
                    parts.push(self.substitution(body, node.span, in_quotes))
                }
                W::ProcessSubstitution { body, .. } => {
                    parts.push(Part::Process(self.body(body, node.span)))
                }
                W::ArithmeticExpansion { expression_ast, .. } => {
                    parts.push(Part::Computed(
                        self.arithmetic(expression_ast.map(|it| *it)),
                    ));
                }
                W::Parameter(parameter) => parts.push(self.parameter(*parameter, in_quotes)),
                W::ParameterExpansion {
                    reference,
                    operator,
                    operand_word_ast,
                    ..
                } => {
                    parts.push(variable(
                        &reference.name,
                        self.operation(*operator, operand_word_ast),
                        in_quotes,
                    ));
                }
                W::ArrayAccess(reference) => parts.push(access(&reference, in_quotes)),
                _ => parts.push(Part::Computed(Vec::new())),
            }
        }
    }

    /// The parser removes some escapes and not others, so the source is used wherever it can be placed.
    fn double_quoted(
        &mut self,
        mut nodes: Vec<ast::WordPartNode>,
        span: ast::Span,
        parts: &mut Word,
    ) {
        let is_literal = |node: &ast::WordPartNode| matches!(node.kind, ast::WordPart::Literal(_));
        let inside = self
            .text(span)
            .trim_start_matches('$')
            .strip_prefix('"')
            .and_then(|text| text.strip_suffix('"'));
        if let Some(raw) = inside.filter(|_| nodes.iter().all(is_literal)) {
            return unescape(raw, true, parts);
        }
        if nodes
            .last()
            .is_some_and(|last| last.span.end.offset() + 1 == span.end.offset())
        {
            for node in nodes.iter_mut().filter(|node| is_literal(node)) {
                node.kind = ast::WordPart::Literal(ast::LiteralText::Source);
            }
        }
        self.parts(nodes, true, parts);
    }

    fn substitution(&mut self, body: ast::StmtSeq, span: ast::Span, quoted: bool) -> Part {
        Part::Command {
            body: self.body(body, span),
            quoted,
        }
    }

    fn body(&mut self, body: ast::StmtSeq, span: ast::Span) -> Block {
        let text = self.text(span);
        let backticked = text
            .strip_prefix('`')
            .and_then(|text| text.strip_suffix('`'));
        let bracketed = text
            .strip_prefix(['$', '<', '>'])
            .and_then(|text| text.strip_prefix('(')?.strip_suffix(')'));
        match (backticked, bracketed) {
            // The parser loses backticks within backticks, and gives up on a body that it cannot parse.
            (Some(inner), _) if inner.contains("\\`") => parse(
                &inner.replace("\\`", "`").replace("\\\\", "\\"),
                self.depth + 1,
            ),
            (Some(inner), _) | (_, Some(inner)) if body.stmts.is_empty() => {
                parse(inner, self.depth + 1)
            }
            _ => self.block(body),
        }
    }

    fn parameter(&mut self, parameter: ast::ParameterExpansion, quoted: bool) -> Part {
        use ast::BourneParameterExpansion as B;
        let ast::ParameterExpansionSyntax::Bourne(expansion) = parameter.syntax else {
            return Part::Computed(Vec::new());
        };
        match expansion {
            B::Access { reference } => access(&reference, quoted),
            // The parser drops commands in deeply nested operands, so each level is parsed afresh.
            B::Operation {
                reference,
                operand: Some(operand),
                ..
            } if nests_commands(operand.slice(self.source)) => {
                let body = parse(&format!(": {}", operand.slice(self.source)), self.depth + 1);
                variable(
                    &reference.name,
                    Operation::Other(vec![vec![Part::Command { body, quoted }]]),
                    quoted,
                )
            }
            B::Operation {
                reference,
                operator,
                operand_word_ast,
                ..
            } => variable(
                &reference.name,
                self.operation(*operator, operand_word_ast),
                quoted,
            ),
            B::Length { reference }
            | B::Indices { reference }
            | B::Indirect { reference, .. }
            | B::Slice { reference, .. }
            | B::Transformation { reference, .. } => {
                variable(&reference.name, Operation::Other(Vec::new()), quoted)
            }
            B::PrefixMatch { .. } => Part::Computed(Vec::new()),
        }
    }

    fn operation(
        &mut self,
        operator: ast::ParameterOp,
        operand: Option<Box<ast::Word>>,
    ) -> Operation {
        use ast::ParameterOp as P;
        let operand = operand.map(|word| self.inner_word(*word));
        let (pattern, suffix, longest) = match operator {
            P::UseDefault | P::AssignDefault => {
                return Operation::Default(operand.unwrap_or_default());
            }
            P::Error => return Operation::Required,
            P::RemovePrefixShort { pattern } => (pattern, false, false),
            P::RemovePrefixLong { pattern } => (pattern, false, true),
            P::RemoveSuffixShort { pattern } => (pattern, true, false),
            P::RemoveSuffixLong { pattern } => (pattern, true, true),
            _ => return Operation::Other(Vec::from_iter(operand)),
        };
        match self.text(pattern.span) {
            text if text.contains(['$', '`', '"', '\'']) => {
                Operation::Other(Vec::from_iter(operand))
            }
            text => Operation::Trim {
                pattern: text.to_owned(),
                suffix,
                longest,
            },
        }
    }
}

pub fn variable(name: &str, operation: Operation, quoted: bool) -> Part {
    Part::Variable {
        name: name.to_owned(),
        operation,
        quoted,
    }
}

fn access(reference: &ast::VarRef, quoted: bool) -> Part {
    let one_element = reference
        .subscript
        .as_ref()
        .is_some_and(|it| it.kind == ast::SubscriptKind::Ordinary);
    variable(
        &reference.name,
        if one_element {
            Operation::Other(Vec::new())
        } else {
            Operation::Plain
        },
        quoted,
    )
}

fn nests_commands(operand: &str) -> bool {
    operand.contains("${") && (operand.contains("$(") || operand.contains('`'))
}

/// Splits raw text at backslashes; what one escapes counts as quoted.
fn unescape(mut raw: &str, in_quotes: bool, parts: &mut Word) {
    while let Some((before, after)) = raw.split_once('\\') {
        let mut rest = after.chars();
        if !before.is_empty() {
            parts.push(Part::Text {
                text: before.to_owned(),
                quoted: in_quotes,
            });
        }
        match rest.next() {
            Some('\n') => {}
            Some(c) if !in_quotes || "$`\"\\".contains(c) => parts.push(quoted(c)),
            other => parts.push(quoted(String::from_iter(
                std::iter::once('\\').chain(other),
            ))),
        }
        raw = rest.as_str();
    }
    if in_quotes || !raw.is_empty() {
        parts.push(Part::Text {
            text: raw.to_owned(),
            quoted: in_quotes,
        });
    }
}
