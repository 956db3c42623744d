//! Checks a tool's input against the schema that an `[[arguments]]` table gives for it.
//!
//! [`Schema`] is the part of JSON Schema that describes types, fields, choices and sizes. Any other
//! keyword fails to load, so that nobody relies on a check that is not made. Faults are worded for
//! the model: each names the field, and says what would be valid there.

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::list::List;
use super::suggest::closest;
use super::values::choice;
use crate::model::Input;
use crate::util::text;

// How many characters a message spends on each thing that it quotes.
const FIELD_NAME_CHARS: usize = 40;
const FIELD_LIST_CHARS: usize = 100;
const VALUE_CHARS: usize = 30;
const VALUE_LIST_CHARS: usize = 160;

choice!(Type {
    Object = "object",
    Array = "array",
    String = "string",
    Integer = "integer",
    Number = "number",
    Boolean = "boolean",
    Null = "null",
});

impl Type {
    /// The narrowest type of `value`. In JSON Schema `1.0` is an integer.
    fn of(value: &Value) -> Type {
        match value {
            Value::Object(_) => Type::Object,
            Value::Array(_) => Type::Array,
            Value::String(_) => Type::String,
            Value::Number(number) if number.as_f64().is_some_and(|n| n.fract() == 0.0) => {
                Type::Integer
            }
            Value::Number(_) => Type::Number,
            Value::Bool(_) => Type::Boolean,
            Value::Null => Type::Null,
        }
    }

    fn includes(self, other: Type) -> bool {
        self == other || (self == Type::Number && other == Type::Integer)
    }
}

/// A JSON Schema of types, required fields, enums, bounds and lengths.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "a table"
)]
pub struct Schema {
    r#type: Option<List<Type>>,
    r#enum: Option<Vec<Value>>,
    r#const: Option<Value>,
    required: Option<List<String>>,
    properties: Option<BTreeMap<String, Schema>>,
    additional_properties: Option<bool>,
    items: Option<Box<Schema>>,
    unique_items: Option<bool>,
    minimum: Option<f64>,
    maximum: Option<f64>,
    exclusive_minimum: Option<f64>,
    exclusive_maximum: Option<f64>,
    min_length: Option<usize>,
    max_length: Option<usize>,
    min_items: Option<usize>,
    max_items: Option<usize>,
    // The rest are annotations, which check nothing in JSON Schema either.
    title: Option<String>,
    description: Option<String>,
    default: Option<Value>,
    examples: Option<Value>,
    #[serde(rename = "$schema")]
    dialect: Option<String>,
}

impl Schema {
    /// Everything that is wrong with `input`, as clauses like "`limit` must be at most 50, not 80".
    pub fn faults(&self, input: &Input) -> Vec<String> {
        let mut faults = Vec::new();
        self.check_fields("", input, &mut faults);
        faults
    }

    /// Checks the value at `path`, such as `filter.tags[2]`, and then whatever it holds.
    fn check(&self, path: &str, value: &Value, faults: &mut Vec<String>) {
        if let Some(fault) = self.own_fault(value) {
            faults.push(format!("`{path}` {fault}"));
            return;
        }
        if let Value::Object(fields) = value {
            self.check_fields(&format!("{path}."), fields, faults);
        }
        if let Value::Array(items) = value
            && let Some(item_schema) = &self.items
        {
            for (index, item) in items.iter().enumerate() {
                item_schema.check(&format!("{path}[{index}]"), item, faults);
            }
        }
    }

    /// `prefix` is the object's path and a dot, or is empty for the input as a whole.
    fn check_fields(&self, prefix: &str, fields: &Map<String, Value>, faults: &mut Vec<String>) {
        for name in self.required.iter().flatten() {
            if !fields.contains_key(name) {
                faults.push(format!(
                    "`{prefix}{name}` {}",
                    self.missing_field_fault(name)
                ));
            }
        }
        for (name, value) in fields {
            let path = format!("{prefix}{}", text::excerpt(name, FIELD_NAME_CHARS));
            if let Some(schema) = self.property(name) {
                schema.check(&path, value, faults);
            } else if self.additional_properties == Some(false) {
                faults.push(format!("`{path}` {}", self.unknown_field_fault(name)));
            }
        }
    }

    fn property(&self, name: &str) -> Option<&Schema> {
        self.properties.as_ref()?.get(name)
    }

    fn missing_field_fault(&self, name: &str) -> String {
        match self.property(name).and_then(Schema::describe) {
            Some(expected) => format!("is required ({expected})"),
            None => "is required".into(),
        }
    }

    fn unknown_field_fault(&self, name: &str) -> String {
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

    /// What is wrong with the value itself, leaving aside its fields or items.
    fn own_fault(&self, value: &Value) -> Option<String> {
        if let Some(choices) = self.choices()
            && !choices.iter().any(|choice| is_same_value(choice, value))
        {
            let found = text::excerpt(&value.to_string(), VALUE_CHARS);
            return Some(format!(
                "must be {}, not {found}",
                describe_choices(choices)
            ));
        }
        let found = Type::of(value);
        if let Some(types) = &self.r#type
            && !types.iter().any(|allowed| allowed.includes(found))
        {
            return Some(format!("must be {}, not {found}", describe_types(types)));
        }
        match value {
            Value::Number(number) => self.range_fault(number.as_f64()?),
            Value::String(text) => count_fault(
                text.chars().count(),
                self.min_length,
                self.max_length,
                "character",
            ),
            Value::Array(items) if self.unique_items == Some(true) && has_duplicates(items) => {
                Some("must not hold an item twice".into())
            }
            Value::Array(items) => count_fault(items.len(), self.min_items, self.max_items, "item"),
            _ => None,
        }
    }

    /// The message gives every bound and not just the broken one, so that the next try fits.
    fn range_fault(&self, number: f64) -> Option<String> {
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

    /// The only values that are allowed, if `const` or `enum` lists them.
    fn choices(&self) -> Option<&[Value]> {
        match &self.r#const {
            Some(only) => Some(std::slice::from_ref(only)),
            None => self.r#enum.as_deref(),
        }
    }

    /// What a valid value is, in words that complete "It must be …".
    fn describe(&self) -> Option<String> {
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

fn describe_choices(choices: &[Value]) -> String {
    let written: Vec<String> = choices.iter().map(Value::to_string).collect();
    let list = text::list(&written, VALUE_LIST_CHARS);
    if choices.len() > 1 {
        format!("one of {list}")
    } else {
        list
    }
}

fn describe_types(types: &List<Type>) -> String {
    format!("of type {}", types.written().join(" or "))
}

/// JSON Schema holds `1` and `1.0` to be equal, which `Value` does not.
fn is_same_value(one: &Value, other: &Value) -> bool {
    one == other || (one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64())
}

fn has_duplicates(items: &[Value]) -> bool {
    let mut seen = HashSet::new();
    !items.iter().all(|item| seen.insert(item))
}

/// What is wrong with having `count` characters or items.
fn count_fault(count: usize, min: Option<usize>, max: Option<usize>, noun: &str) -> Option<String> {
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
