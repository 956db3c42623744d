//! Regular expressions for the lines that a change adds or removes.
//!
//! Loading a policy checks only a [`LinePattern`]'s syntax. It is compiled when the first line is held
//! against it, so a call that writes nothing does not pay for that.

use std::fmt;
use std::sync::OnceLock;

use memchr::memmem::Finder;
use regex_lite::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSetBinaryOp, ClassSetItem};
use regex_syntax::hir::literal::Extractor;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Searching for more literal texts than this would cost as much as it saves.
const MAX_LITERALS: usize = 32;

/// A regular expression, which is matched in time linear in the text.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
// Unlike other text in a policy it is not trimmed, since a blank at its end is part of it.
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub struct LinePattern {
    written: String,
    compiled: OnceLock<Result<Regex, regex_lite::Error>>,
}

impl LinePattern {
    /// The compiled form. With sound syntax, that fails only for a pattern that grows too large.
    pub fn regex(&self) -> Result<&Regex, &regex_lite::Error> {
        let compile = || RegexBuilder::new(&self.written).multi_line(true).build();
        self.compiled.get_or_init(compile).as_ref()
    }

    /// Whether it has a `\n`, and so is about several lines at once.
    pub fn spans_lines(&self) -> bool {
        // `\\n` is a backslash and a letter, and `[^\n]` keeps a match within its line.
        let plain = self.written.replace(r"\\", "").replace(r"[^\n]", "");
        plain.contains(r"\n")
    }

    /// Texts of which every match starts with one, if there are just a few.
    ///
    /// The engine is quick to compile and slow to search, so in a long text these pick the lines to try.
    pub fn prefixes(&self) -> Option<Vec<Finder<'static>>> {
        let mut parser = regex_syntax::ParserBuilder::new()
            .unicode(false)
            .utf8(false)
            .build();
        let mut prefixes = Extractor::new().extract(&parser.parse(&self.written).ok()?);
        prefixes.optimize_for_prefix_by_preference();
        let literals = prefixes
            .literals()
            .filter(|all| all.len() <= MAX_LITERALS)?;
        let finders = literals
            .iter()
            .map(|literal| Finder::new(literal.as_bytes()).into_owned());
        Some(finders.collect())
    }
}

impl TryFrom<String> for LinePattern {
    type Error = String;

    fn try_from(text: String) -> Result<LinePattern, String> {
        if text.is_empty() {
            return Err("an empty pattern would match every line".into());
        }
        if text.contains('\u{8}') {
            return Err("in double quotes `\\b` is a backspace; use single quotes".into());
        }
        let invalid = |problem: &dyn fmt::Display| {
            format!("not a regular expression that toolrail takes: {problem}")
        };
        let syntax = ast::parse::Parser::new()
            .parse(&text)
            .map_err(|error| invalid(error.kind()))?;
        ast::visit(&syntax, Unsupported).map_err(|problem| invalid(&problem))?;
        Ok(LinePattern {
            written: text,
            compiled: OnceLock::new(),
        })
    }
}

/// Finds the syntax that the `regex` crate has, and that our smaller engine lacks.
struct Unsupported;

impl Unsupported {
    const UNICODE_CLASS: &str = r"use a range such as [\x{4E00}-\x{9FFF}] in place of \p";
    const NESTED_CLASS: &str = r"within brackets, write \[, \&, \~ and \- for those characters";
}

impl ast::Visitor for Unsupported {
    type Output = ();
    type Err = &'static str;

    fn finish(self) -> Result<(), Self::Err> {
        Ok(())
    }

    fn visit_pre(&mut self, syntax: &Ast) -> Result<(), Self::Err> {
        match syntax {
            Ast::ClassUnicode(_) => Err(Self::UNICODE_CLASS),
            _ => Ok(()),
        }
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Self::Err> {
        match item {
            ClassSetItem::Unicode(_) => Err(Self::UNICODE_CLASS),
            ClassSetItem::Bracketed(_) => Err(Self::NESTED_CLASS),
            _ => Ok(()),
        }
    }

    fn visit_class_set_binary_op_pre(&mut self, _: &ClassSetBinaryOp) -> Result<(), Self::Err> {
        Err(Self::NESTED_CLASS)
    }
}

impl fmt::Display for LinePattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written)
    }
}

impl From<LinePattern> for String {
    fn from(pattern: LinePattern) -> String {
        pattern.written
    }
}
