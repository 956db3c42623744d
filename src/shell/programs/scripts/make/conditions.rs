//! `ifeq`, `ifdef` and their kin, which decide which lines of a Makefile count.

use super::variables::{Variables, split_outside_brackets};
use crate::shell::interpreter::{Interpreter, UNKNOWN_TEXT};

/// Conditionals within more than this many others are not followed.
const MAX_DEPTH: usize = 64;

/// The conditionals around a line, outermost first.
#[derive(Default)]
pub struct Conditions {
    open: Vec<Conditional>,
}

/// In both fields, `None` means that we cannot tell.
struct Conditional {
    /// Whether the current branch is taken.
    is_taken: Option<bool>,
    /// Whether that or any branch before it is.
    any_is_taken: Option<bool>,
}

impl Conditions {
    /// Whether the current line counts, or `None` if we cannot tell.
    pub fn hold(&self) -> Option<bool> {
        if self.open.len() > MAX_DEPTH {
            return None;
        }
        let branches = self.open.iter().map(|it| it.is_taken);
        branches.fold(Some(true), both)
    }

    /// Follows `line` if it opens, continues or closes a conditional. Returns whether it does.
    pub fn follow(&mut self, shell: &Interpreter, variables: &Variables, line: &str) -> bool {
        let (keyword, rest) = split_keyword(line);
        match keyword {
            "ifeq" | "ifneq" | "ifdef" | "ifndef" => {
                let is_taken = evaluate(shell, variables, line);
                self.open.push(Conditional {
                    is_taken,
                    any_is_taken: is_taken,
                });
            }
            "else" => {
                let test = match rest {
                    "" => Some(true),
                    test => evaluate(shell, variables, test),
                };
                if let Some(current) = self.open.last_mut() {
                    let none_is_taken = not(current.any_is_taken);
                    current.is_taken = both(none_is_taken, test);
                    current.any_is_taken = not(both(none_is_taken, not(test)));
                }
            }
            "endif" => {
                self.open.pop();
            }
            _ => return false,
        }
        true
    }
}

fn not(value: Option<bool>) -> Option<bool> {
    value.map(|value| !value)
}

fn both(left: Option<bool>, right: Option<bool>) -> Option<bool> {
    match (left, right) {
        (Some(false), _) | (_, Some(false)) => Some(false),
        (Some(true), Some(true)) => Some(true),
        _ => None,
    }
}

fn split_keyword(line: &str) -> (&str, &str) {
    let (keyword, rest) = line.split_at(line.find([' ', '\t', '(']).unwrap_or(line.len()));
    (keyword, rest.trim())
}

fn evaluate(shell: &Interpreter, variables: &Variables, test: &str) -> Option<bool> {
    let (keyword, rest) = split_keyword(test);
    if matches!(keyword, "ifdef" | "ifndef") {
        let value = known(variables.value(shell, rest)?)?;
        return Some(value.is_empty() == (keyword == "ifndef"));
    }
    let (left, right) = compared_texts(rest)?;
    // `$(wildcard …)` is expanded to its pattern, which does not say whether anything matches.
    if rest.contains("wildcard") {
        return None;
    }
    let left = known(variables.expand(shell, left.trim()))?;
    let right = known(variables.expand(shell, right.trim()))?;
    Some((left == right) == (keyword == "ifeq"))
}

/// The two sides of `(a,b)`.
fn compared_texts(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('(')?.strip_suffix(')')?;
    let (left, right) = split_outside_brackets(inside, &[','])?;
    Some((left, &right[1..]))
}

fn known(text: String) -> Option<String> {
    if text.contains(UNKNOWN_TEXT) || text.contains('*') {
        return None;
    }
    Some(text)
}
