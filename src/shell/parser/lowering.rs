//! The state that is shared while the parser's tree is converted to ours.
//!
//! The conversions are methods of [`Lowering`], in the files beside this one. They take the parser's
//! nodes by value, so that its large tree is freed while ours grows.

use shuck_ast as ast;

use crate::model::limits;

/// The conversion of one parsed text.
pub struct Lowering<'a> {
    /// The text in which the parser's spans are positions.
    pub source: &'a str,
    /// The nesting of the node that is being lowered, counted from the outermost command.
    pub depth: usize,
}

impl<'a> Lowering<'a> {
    pub fn new(source: &'a str, depth: usize) -> Lowering<'a> {
        Lowering { source, depth }
    }

    /// The source text of `span`, or nothing if the parser has misplaced it.
    pub fn text(&self, span: ast::Span) -> &'a str {
        let range = span.start.offset()..span.end.offset();
        self.source.get(range).unwrap_or_default()
    }

    /// Runs `lower` one level deeper. Returns `None`, without running it, if that is too deep.
    pub fn nested<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= limits::NESTING {
            return None;
        }
        self.depth += 1;
        let lowered = lower(self);
        self.depth -= 1;
        Some(lowered)
    }
}
