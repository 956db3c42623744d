//! Regular expressions for the lines that a change adds or removes.
//!
//! Loading a policy checks only a [`LinePattern`]'s syntax, and notes the literal text that a match must
//! have. It is compiled when a line with that text is held against it, so most calls never pay for that.

use std::fmt;
use std::sync::OnceLock;

use regex_lite::{Regex, RegexBuilder};
use regex_syntax::ast::{self, Ast, ClassSetBinaryOp, ClassSetItem, RepetitionKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A regular expression, which is matched in time linear in the text.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
// Unlike other text in a policy it is not trimmed, since a blank at its end is part of it.
#[serde(try_from = "String", into = "String")]
#[schemars(inline)]
pub struct LinePattern {
    written: String,
    /// Every match has one of these, if case is ignored. They are in lower case. It is empty if none is known.
    literals: Vec<String>,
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

    pub fn is_match(&self, text: &str) -> bool {
        self.regex_for(text)
            .is_some_and(|regex| regex.is_match(text))
    }

    /// The compiled form, unless it is plain without it that nothing in `text` matches.
    pub fn regex_for(&self, text: &str) -> Option<&Regex> {
        let text = text.to_ascii_lowercase();
        if !self.literals.is_empty() && !self.literals.iter().any(|literal| text.contains(literal))
        {
            return None;
        }
        self.regex().ok()
    }

    /// Why it could not be compiled, if that has been tried and has failed.
    pub fn failure(&self) -> Option<&regex_lite::Error> {
        self.compiled.get()?.as_ref().err()
    }
}

/// Texts of which every match of `syntax` has at least one. It is empty if none is known.
fn required_literals(syntax: &Ast) -> Vec<String> {
    match syntax {
        Ast::Literal(_) => vec![character(syntax).into_iter().collect()],
        Ast::Group(group) => required_literals(&group.ast),
        Ast::Repetition(repeated) if repeated.op.kind == RepetitionKind::OneOrMore => {
            required_literals(&repeated.ast)
        }
        Ast::Alternation(choices) => {
            let each: Vec<Vec<String>> = choices.asts.iter().map(required_literals).collect();
            if each.iter().any(Vec::is_empty) {
                return Vec::new();
            }
            each.concat()
        }
        Ast::Concat(sequence) => {
            let is_literal = |part: &Ast| matches!(part, Ast::Literal(_));
            let runs = sequence
                .asts
                .chunk_by(|a, b| is_literal(a) && is_literal(b));
            let candidates = runs.map(|run| match run {
                [only] => required_literals(only),
                _ => vec![run.iter().filter_map(character).collect()],
            });
            // The longer its shortest text, the fewer lines a candidate lets through.
            candidates
                .max_by_key(|texts| texts.iter().map(String::len).min())
                .unwrap_or_default()
        }
        _ => Vec::new(),
    }
}

fn character(syntax: &Ast) -> Option<char> {
    match syntax {
        Ast::Literal(literal) => Some(literal.c.to_ascii_lowercase()),
        _ => None,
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
            literals: required_literals(&syntax),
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

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_longest_required_text_is_chosen() {
        for (pattern, literals) in [
            (r"\bos\.(system|popen)\(", &["system", "popen"][..]),
            (r"(?i)#\s*TODOs?", &["todo"]),
            (r"print|\d", &[]),
        ] {
            assert_eq!(
                LinePattern::try_from(pattern.to_owned()).unwrap().literals,
                literals
            );
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 2000,
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn no_match_is_ruled_out(
            pattern in r"(\(\?[ix]\))?([aBé .|]|\([ab|]{0,3}\)|[aB][?*+]|b\{0,2\}){1,5}",
            text in "[abABé ]{0,6}",
        ) {
            let pattern = LinePattern::try_from(pattern).unwrap();
            prop_assert_eq!(pattern.is_match(&text), pattern.regex().unwrap().is_match(&text));
        }
    }
}
