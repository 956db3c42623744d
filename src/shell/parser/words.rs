//! Lowers words: their quotes, escapes and substitutions.
//!
//! The parser keeps quotes as nested nodes. Our [`Word`] is flat, and each part says whether it is quoted.

use shuck_ast as ast;

use super::lowering::Lowering;
use super::parameters::variable_or_element;
use crate::shell::syntax::{Block, Node, Operation, Part, Word};

/// Within double quotes a backslash escapes only these. Before anything else it is itself.
const ESCAPABLE_IN_QUOTES: [char; 4] = ['$', '`', '"', '\\'];

impl Lowering<'_> {
    pub fn words(&mut self, words: impl IntoIterator<Item = ast::Word>) -> Vec<Word> {
        let words = words.into_iter();
        // `collect` could reuse the parser's allocation, which is many times as large as we need.
        let mut lowered = Vec::with_capacity(words.size_hint().0);
        lowered.extend(words.map(|word| self.word(word)));
        lowered
    }

    pub fn word(&mut self, word: ast::Word) -> Word {
        let mut lowered = Vec::with_capacity(word.parts.len());
        for part in word.parts {
            self.push_part(&mut lowered, part, false);
        }
        lowered
    }

    /// Lowers a word within a word, as in `${name:-word}` and `$((word))`.
    pub fn nested_word(&mut self, word: ast::Word) -> Word {
        self.nested(|lowering| lowering.word(word))
            .unwrap_or_else(|| vec![Part::given_up(Node::TooDeep)])
    }

    /// Lowers a pattern of `case` or `[[ … ]]` to a word in which only the wildcards are unquoted.
    pub fn pattern(&mut self, pattern: ast::Pattern) -> Word {
        use ast::PatternPart as Parsed;
        let mut lowered = Vec::new();
        for part in pattern.parts {
            match part.kind {
                Parsed::Literal(text) => {
                    lowered.push(Part::quoted(text.as_str(self.source, part.span)));
                }
                Parsed::AnyString => lowered.push(text_part("*", false)),
                Parsed::AnyChar => lowered.push(text_part("?", false)),
                Parsed::Word(word) => lowered.extend(self.word(word)),
                Parsed::CharClass(_) | Parsed::Group { .. } => lowered.push(Part::unknown()),
            }
        }
        lowered
    }

    /// Adds one of the parser's parts to `word`. It may become several of ours.
    fn push_part(&mut self, word: &mut Word, part: ast::WordPartNode, quoted: bool) {
        use ast::WordPart as Parsed;
        let span = part.span;
        match part.kind {
            Parsed::Literal(text) => self.push_literal(word, &text, span, quoted),
            Parsed::SingleQuoted { value, .. } => word.push(Part::quoted(value.slice(self.source))),
            Parsed::DoubleQuoted { parts, .. } => self.push_double_quoted(word, parts, span),
            Parsed::Variable(name) => word.push(Part::variable(&name, Operation::Plain, quoted)),
            Parsed::ArrayAccess(reference) => word.push(variable_or_element(&reference, quoted)),
            Parsed::Parameter(parameter) => word.push(self.parameter(*parameter, quoted)),
            Parsed::ParameterExpansion {
                reference,
                operator,
                operand_word_ast,
                ..
            } => {
                let operation = self.operation(*operator, operand_word_ast);
                word.push(Part::variable(&reference.name, operation, quoted));
            }
            Parsed::CommandSubstitution { body, .. } => {
                let body = self.substitution(body, span);
                word.push(Part::Command { body, quoted });
            }
            Parsed::ProcessSubstitution { body, .. } => {
                word.push(Part::Process(self.substitution(body, span)));
            }
            Parsed::ArithmeticExpansion { expression_ast, .. } => {
                let words = self.words_in_arithmetic(expression_ast.map(|root| *root));
                word.push(Part::Computed(words));
            }
            Parsed::ZshQualifiedGlob(glob) => self.push_zsh_pattern(word, glob.span),
            _ => word.push(Part::unknown()),
        }
    }

    /// The text of a pattern is kept as it is, unless quotes or expansions in it would need a closer look.
    fn push_zsh_pattern(&self, word: &mut Word, span: ast::Span) {
        let text = self.text(span);
        if text.contains(['$', '`', '"', '\'']) {
            word.push(Part::unknown());
        } else {
            push_unescaped(word, text, false);
        }
    }

    fn push_literal(
        &self,
        word: &mut Word,
        text: &ast::LiteralText,
        span: ast::Span,
        quoted: bool,
    ) {
        if matches!(text, ast::LiteralText::Source) {
            push_unescaped(word, text.as_str(self.source, span), quoted);
        } else if quoted {
            // The parser has made a copy of its own, from which it has removed the escapes.
            word.push(Part::quoted(text.as_str(self.source, span)));
        } else {
            push_unescaped(word, text.syntax_str(self.source, span), false);
        }
    }

    /// The parser removes some escapes and not others, so the source is used wherever it can be placed.
    fn push_double_quoted(
        &mut self,
        word: &mut Word,
        parts: Vec<ast::WordPartNode>,
        span: ast::Span,
    ) {
        if let Some(raw) = inside_double_quotes(self.text(span))
            && parts.iter().all(is_literal)
        {
            push_unescaped(word, raw, true);
            return;
        }
        // The spans of the parts can be trusted if the last one ends at the closing quote.
        let spans_are_right = parts
            .last()
            .is_some_and(|last| last.span.end.offset() + 1 == span.end.offset());
        for mut part in parts {
            if spans_are_right && is_literal(&part) {
                part.kind = ast::WordPart::Literal(ast::LiteralText::Source);
            }
            self.push_part(word, part, true);
        }
    }

    /// Lowers the commands in `$(…)`, `<(…)`, `>(…)` or backticks. `span` includes those delimiters.
    pub fn substitution(&mut self, body: ast::StmtSeq, span: ast::Span) -> Block {
        let text = self.text(span);
        // The parser loses backticks within backticks.
        if let Some(inside) = inside_backticks(text)
            && inside.contains("\\`")
        {
            return self.reparse(&inside.replace("\\`", "`").replace("\\\\", "\\"));
        }
        // The body is empty if the parser gave up on it, or if we had blanked it.
        if body.stmts.is_empty()
            && let Some(inside) = inside_backticks(text).or_else(|| inside_parentheses(text))
        {
            return self.reparse(inside);
        }
        self.block(body)
    }
}

fn is_literal(part: &ast::WordPartNode) -> bool {
    matches!(part.kind, ast::WordPart::Literal(_))
}

/// What is inside `"…"` or `$"…"`.
fn inside_double_quotes(text: &str) -> Option<&str> {
    let text = text.trim_start_matches('$');
    text.strip_prefix('"')?.strip_suffix('"')
}

fn inside_backticks(text: &str) -> Option<&str> {
    text.strip_prefix('`')?.strip_suffix('`')
}

/// What is inside `$(…)`, `<(…)` or `>(…)`.
fn inside_parentheses(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['$', '<', '>'])?;
    text.strip_prefix('(')?.strip_suffix(')')
}

fn text_part(text: &str, quoted: bool) -> Part {
    let text = text.to_owned();
    Part::Text { text, quoted }
}

/// Adds source text to `word`, without its backslashes. An escaped character becomes a quoted part.
fn push_unescaped(word: &mut Word, mut raw: &str, quoted: bool) {
    while let Some((before, after)) = raw.split_once('\\') {
        if !before.is_empty() {
            word.push(text_part(before, quoted));
        }
        let mut rest = after.chars();
        match rest.next() {
            // The line goes on in the next one.
            Some('\n') => {}
            Some(c) if !quoted || ESCAPABLE_IN_QUOTES.contains(&c) => word.push(Part::quoted(c)),
            Some(c) => word.push(Part::quoted(String::from_iter(['\\', c]))),
            None => word.push(Part::quoted('\\')),
        }
        raw = rest.as_str();
    }
    // Empty quotes still make a word.
    if quoted || !raw.is_empty() {
        word.push(text_part(raw, quoted));
    }
}
