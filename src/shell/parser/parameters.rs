//! Lowers parameter expansions: `${name}`, `${name:-word}`, `${name%pattern}` and the like.
//!
//! The few that are common in paths get an [`Operation`] of their own. The value of any other is unknown,
//! but the words within it are kept, since they may hold commands.

use shuck_ast as ast;

use super::lowering::Lowering;
use crate::shell::syntax::{Operation, Part, Trim};

impl Lowering<'_> {
    pub fn parameter(&mut self, parameter: ast::ParameterExpansion, quoted: bool) -> Part {
        use ast::BourneParameterExpansion as Parsed;
        if let Some(name) = name_to_split(self.text(parameter.span)) {
            return Part::variable(name, Operation::Split, quoted);
        }
        let ast::ParameterExpansionSyntax::Bourne(expansion) = parameter.syntax else {
            return Part::unknown();
        };
        match expansion {
            Parsed::Access { reference } => variable_or_element(&reference, quoted),
            Parsed::Operation {
                reference,
                operator,
                operand,
                operand_word_ast,
                ..
            } => {
                let operand = operand.as_ref().map_or("", |text| text.slice(self.source));
                let operation = if may_hide_commands(operand) {
                    self.reparse_operand(operand, quoted)
                } else {
                    self.operation(*operator, operand_word_ast)
                };
                Part::variable(&reference.name, operation, quoted)
            }
            Parsed::Length { reference }
            | Parsed::Indices { reference }
            | Parsed::Indirect { reference, .. }
            | Parsed::Slice { reference, .. }
            | Parsed::Transformation { reference, .. } => {
                Part::variable(&reference.name, Operation::Other(Vec::new()), quoted)
            }
            Parsed::PrefixMatch { .. } => Part::unknown(),
        }
    }

    /// Parses an operand afresh, as the argument of a command that does nothing.
    fn reparse_operand(&self, operand: &str, quoted: bool) -> Operation {
        let body = self.reparse(&format!(": {operand}"));
        Operation::Other(vec![vec![Part::Command { body, quoted }]])
    }

    pub fn operation(
        &mut self,
        operator: ast::ParameterOp,
        operand: Option<Box<ast::Word>>,
    ) -> Operation {
        use ast::ParameterOp as Parsed;
        let operand = operand.map(|word| self.nested_word(*word));
        match operator {
            Parsed::UseDefault | Parsed::AssignDefault => {
                Operation::Default(operand.unwrap_or_default())
            }
            Parsed::Error => Operation::Required,
            other => match self.trim(&other) {
                Some(trim) => Operation::Trim(trim),
                None => Operation::Other(Vec::from_iter(operand)),
            },
        }
    }

    /// Returns `None` unless the operator trims, by a pattern that needs no expansion itself.
    fn trim(&self, operator: &ast::ParameterOp) -> Option<Trim> {
        use ast::ParameterOp::{
            RemovePrefixLong, RemovePrefixShort, RemoveSuffixLong, RemoveSuffixShort,
        };
        let pattern = match operator {
            RemovePrefixShort { pattern }
            | RemovePrefixLong { pattern }
            | RemoveSuffixShort { pattern }
            | RemoveSuffixLong { pattern } => self.text(pattern.span),
            _ => return None,
        };
        if pattern.contains(['$', '`', '"', '\'']) {
            return None;
        }
        Some(Trim {
            pattern: pattern.to_owned(),
            suffix: matches!(operator, RemoveSuffixShort { .. } | RemoveSuffixLong { .. }),
            longest: matches!(operator, RemovePrefixLong { .. } | RemoveSuffixLong { .. }),
        })
    }
}

/// Lowers `${name}` or `${name[@]}`, which are computed, or `${name[1]}`, which is not.
pub fn variable_or_element(reference: &ast::VarRef, quoted: bool) -> Part {
    let operation = match &reference.subscript {
        // Scripts find themselves by `${BASH_SOURCE[0]}`, and we keep only that element.
        _ if reference.name.as_str() == "BASH_SOURCE" => Operation::Plain,
        Some(subscript) if subscript.kind == ast::SubscriptKind::Ordinary => {
            Operation::Other(Vec::new())
        }
        _ => Operation::Plain,
    };
    Part::variable(&reference.name, operation, quoted)
}

/// The parser drops the commands in deeply nested operands, such as `${a:-${b:-$(command)}}`.
fn may_hide_commands(operand: &str) -> bool {
    operand.contains("${") && (operand.contains("$(") || operand.contains('`'))
}

/// The name in zsh's `${=name}` or `${~name}`.
fn name_to_split(text: &str) -> Option<&str> {
    let inside = text.strip_prefix("${")?.strip_suffix('}')?;
    let name = inside.strip_prefix(['=', '~'])?;
    let is_name = name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then_some(name)
}
