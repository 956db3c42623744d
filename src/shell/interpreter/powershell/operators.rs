//! The operators that make text, numbers and lists, as far as paths are built with them.
//!
//! A result that we do not compute still holds whatever its operands held. That is how
//! `(Get-Content a) -replace 'x', 'y' | Set-Content a` is known for an edit.

use regex_lite::{Regex, RegexBuilder};

use super::object::{Object, Objects};
use super::state::PowerShell;
use crate::shell::grammars::powershell::Operator;
use crate::shell::interpreter::loops::MAX_LAPS;
use crate::shell::value::Value;

/// Compiling and matching a short regular expression counts as this many steps.
const STEPS_PER_REGEX: usize = 100;
/// A compiled regular expression may take this many bytes.
const MAX_REGEX_BYTES: usize = 16 << 10;
/// With these patterns, `-replace` takes the value off a line such as `KEY=value`.
const VALUE_PATTERNS: &[&str] = &[
    "=.*", "=.*$", "=.+", "=.+$", "=(.*)", "(?<==).*", "(?<==).+",
];

impl PowerShell<'_, '_> {
    /// The result of `left OPERATOR right`.
    pub fn operate(
        &mut self,
        left: Vec<Object>,
        operator: Operator,
        right: Vec<Object>,
    ) -> Vec<Object> {
        let computed = match operator {
            Operator::Compare(comparison) => return self.compare(left, comparison, &right),
            Operator::Add => return add(left, right),
            Operator::Coalesce => return coalesce(left, right),
            Operator::Subtract => arithmetic(&left, &right, i64::checked_sub),
            Operator::Multiply => arithmetic(&left, &right, i64::checked_mul),
            Operator::Range => range(&left, &right),
            Operator::Format => format(&left, &right),
            Operator::Join => join(&left, &right),
            Operator::Split => self.split(&left, &right),
            Operator::Replace => self.replace(&left, &right),
            Operator::And | Operator::Or | Operator::Other => None,
        };
        let Some(computed) = computed else {
            return vec![Object::made_from(left.iter().chain(&right))];
        };
        self.bounded(computed)
    }

    /// `None` if the pattern is not one that we can compile, or if the script has grown too much.
    pub(super) fn regex(&mut self, pattern: &str, minds_case: bool) -> Option<Regex> {
        self.interpreter.steps += STEPS_PER_REGEX;
        if !self.interpreter.can_expand() {
            return None;
        }
        let mut builder = RegexBuilder::new(pattern);
        builder
            .case_insensitive(!minds_case)
            .size_limit(MAX_REGEX_BYTES)
            .build()
            .ok()
    }

    fn split(&mut self, left: &[Object], right: &[Object]) -> Option<Vec<Object>> {
        let text = left.single()?.short_text()?;
        let regex = self.regex(&right.single()?.short_text()?, false)?;
        Some(regex.split(&text).map(Object::text).collect())
    }

    fn replace(&mut self, left: &[Object], right: &[Object]) -> Option<Vec<Object>> {
        let pattern = right.first()?.short_text()?;
        let replacement = right
            .get(1)
            .map_or(Some(String::new()), Object::short_text)?;
        let is_masking = VALUE_PATTERNS.contains(&pattern.as_str()) && !replacement.contains('$');
        if is_masking && left.iter().any(Object::is_unknown) {
            return Some(vec![self.keys_of_lines(left)]);
        }
        let text = left.single()?.short_text()?;
        // The two libraries read a reference to a group differently.
        if replacement.contains('$') {
            return None;
        }
        let regex = self.regex(&pattern, false)?;
        Some(vec![Object::text(regex.replace_all(&text, &replacement))])
    }
}

/// The left side decides what `+` means.
fn add(mut left: Vec<Object>, right: Vec<Object>) -> Vec<Object> {
    match (left.as_slice(), right.as_slice()) {
        ([Object::Number(_)], [_]) => {
            arithmetic(&left, &right, i64::checked_add).unwrap_or_else(|| vec![Object::unknown()])
        }
        ([Object::Text(text)], [next]) if text.names.is_none() => {
            let mut text = text.clone();
            text.append(next.value());
            vec![Object::Text(text)]
        }
        _ => {
            left.extend(right);
            left
        }
    }
}

/// A variable that is given a default is most often unset, so that is our best guess.
fn coalesce(left: Vec<Object>, right: Vec<Object>) -> Vec<Object> {
    match left.as_slice() {
        [] => right,
        [Object::Text(value)] if value.if_unset.as_deref() == Some("") => right,
        _ => left,
    }
}

fn arithmetic(
    left: &[Object],
    right: &[Object],
    operation: fn(i64, i64) -> Option<i64>,
) -> Option<Vec<Object>> {
    let result = operation(left.single()?.number()?, right.single()?.number()?)?;
    Some(vec![Object::Number(result)])
}

fn range(left: &[Object], right: &[Object]) -> Option<Vec<Object>> {
    let (first, last) = (left.single()?.number()?, right.single()?.number()?);
    let is_short = first <= last && first.abs_diff(last) < 10 * MAX_LAPS as u64;
    is_short.then(|| (first..=last).map(Object::Number).collect())
}

/// `'{0}.bak' -f $name`. A placeholder with a format of its own makes the result unknown.
fn format(left: &[Object], right: &[Object]) -> Option<Vec<Object>> {
    let template = left.single()?.short_text()?;
    let mut pieces = template.split('{');
    let mut text = pieces.next()?.to_owned();
    for piece in pieces {
        let (index, rest) = piece.split_once('}')?;
        text += &right.get(index.parse::<usize>().ok()?)?.short_text()?;
        text += rest;
    }
    Some(vec![Object::text(text)])
}

fn join(left: &[Object], right: &[Object]) -> Option<Vec<Object>> {
    let separator = right
        .first()
        .map_or(Some(String::new()), Object::short_text)?;
    if left.len() > MAX_LAPS {
        return None;
    }
    Some(vec![Object::Text(Value::join(&left.values(), &separator))])
}
