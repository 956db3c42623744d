//! Says what a schema wants, in words that a model can act on.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::Value;

use super::keywords::{Keywords, Type};
use crate::policy::list::List;
use crate::policy::suggest::closest;
use crate::util::text;

// How many characters a message spends on each list that it quotes.
const FIELD_LIST_CHARS: usize = 100;
const VALUE_LIST_CHARS: usize = 160;

impl Keywords {
    pub fn unknown_field_fault(&self, name: &str) -> String {
        let known: Vec<&str> = self
            .properties
            .iter()
            .flat_map(BTreeMap::keys)
            .map(String::as_str)
            .collect();
        match closest(name, &known) {
            Some(meant) => format!("is not a field, but `{meant}` is"),
            None => format!(
                "is not a field (valid: {})",
                text::list(&known, FIELD_LIST_CHARS)
            ),
        }
    }

    /// The message gives every bound and not just the broken one, so that the next try fits.
    pub fn range_fault(&self, number: f64) -> Option<String> {
        if self.bounds().all(|bound| bound.admits(number)) {
            return None;
        }
        let range: Vec<String> = self.bounds().map(|bound| bound.to_string()).collect();
        Some(format!("must be {}, not {number}", range.join(" and ")))
    }

    fn bounds(&self) -> impl Iterator<Item = Bound> {
        let bounds = [
            self.minimum.map(Bound::AtLeast),
            self.exclusive_minimum.map(Bound::Above),
            self.maximum.map(Bound::AtMost),
            self.exclusive_maximum.map(Bound::Below),
        ];
        bounds.into_iter().flatten()
    }

    /// What a valid value is, in words that complete "It must be …".
    pub fn describe(&self) -> Option<String> {
        match self.choices() {
            Some(choices) => Some(describe_choices(choices)),
            None => self.r#type.as_ref().map(describe_types),
        }
    }
}

/// A limit on a number.
#[derive(Clone, Copy)]
enum Bound {
    AtLeast(f64),
    Above(f64),
    AtMost(f64),
    Below(f64),
}

impl Bound {
    fn admits(self, number: f64) -> bool {
        match self {
            Bound::AtLeast(limit) => number >= limit,
            Bound::Above(limit) => number > limit,
            Bound::AtMost(limit) => number <= limit,
            Bound::Below(limit) => number < limit,
        }
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Bound::AtLeast(limit) => write!(f, "at least {limit}"),
            Bound::Above(limit) => write!(f, "above {limit}"),
            Bound::AtMost(limit) => write!(f, "at most {limit}"),
            Bound::Below(limit) => write!(f, "below {limit}"),
        }
    }
}

pub fn describe_choices(choices: &[Value]) -> String {
    let written: Vec<String> = choices.iter().map(Value::to_string).collect();
    let list = text::list(&written, VALUE_LIST_CHARS);
    if choices.len() > 1 {
        format!("one of {list}")
    } else {
        list
    }
}

pub fn describe_types(types: &List<Type>) -> String {
    format!("of type {}", types.written().join(" or "))
}

/// What is wrong with having `count` characters or items.
pub fn count_fault(
    count: usize,
    min: Option<usize>,
    max: Option<usize>,
    noun: &str,
) -> Option<String> {
    if let Some(min) = min
        && count < min
    {
        return Some(format!(
            "must have at least {}, not {count}",
            text::count(min, noun)
        ));
    }
    if let Some(max) = max
        && count > max
    {
        return Some(format!(
            "must have at most {}, not {count}",
            text::count(max, noun)
        ));
    }
    None
}
