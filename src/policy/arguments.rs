//! The part of JSON Schema with which `[[arguments]]` describes a tool's input.
//!
//! Any other keyword fails to load, so that nobody relies on a check that is not made.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::List;
use super::error::closest;
use super::values::choice;
use crate::model::Input;
use crate::util::text;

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
        self == other || (self, other) == (Type::Number, Type::Integer)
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
    // Annotations, which check nothing in JSON Schema either.
    title: Option<String>,
    description: Option<String>,
    default: Option<Value>,
    examples: Option<Value>,
    #[serde(rename = "$schema")]
    dialect: Option<String>,
}

impl Schema {
    /// Everything that is wrong with `input`, as clauses that name the field and what is valid there.
    pub fn faults(&self, input: &Input) -> Vec<String> {
        let mut faults = Vec::new();
        self.check_fields("", input, &mut faults);
        faults
    }

    fn check(&self, field: &str, value: &Value, faults: &mut Vec<String>) {
        if let Some(fault) = self.fault(value) {
            return faults.push(format!("`{field}` {fault}"));
        }
        match (value, &self.items) {
            (Value::Object(fields), _) => self.check_fields(&format!("{field}."), fields, faults),
            (Value::Array(items), Some(schema)) => {
                for (index, item) in items.iter().enumerate() {
                    schema.check(&format!("{field}[{index}]"), item, faults);
                }
            }
            _ => {}
        }
    }

    fn check_fields(&self, prefix: &str, fields: &Map<String, Value>, faults: &mut Vec<String>) {
        let schema_of = |name: &str| self.properties.as_ref()?.get(name);
        for name in self
            .required
            .iter()
            .flatten()
            .filter(|name| !fields.contains_key(*name))
        {
            let wanted =
                schema_of(name).and_then(|schema| schema.choices().or_else(|| schema.types()));
            let wanted = wanted
                .map(|wanted| format!(" ({wanted})"))
                .unwrap_or_default();
            faults.push(format!("`{prefix}{name}` is required{wanted}"));
        }
        for (name, value) in fields {
            let field = format!("{prefix}{}", text::excerpt(name, 40));
            if let Some(schema) = schema_of(name) {
                schema.check(&field, value, faults);
            } else if self.additional_properties == Some(false) {
                let known: Vec<&str> = self
                    .properties
                    .iter()
                    .flatten()
                    .map(|(name, _)| &**name)
                    .collect();
                faults.push(match closest(name, &known) {
                    Some(meant) => format!("`{field}` is not a field, but `{meant}` is"),
                    None => format!(
                        "`{field}` is not a field (valid: {})",
                        text::list(&known, 100)
                    ),
                });
            }
        }
    }

    /// What is wrong with the value itself, whatever it holds.
    fn fault(&self, value: &Value) -> Option<String> {
        let found = Type::of(value);
        if self
            .allowed()
            .is_some_and(|allowed| !allowed.iter().any(|one| same(one, value)))
        {
            return Some(format!(
                "must be {}, not {}",
                self.choices()?,
                text::excerpt(&value.to_string(), 30)
            ));
        }
        if self
            .r#type
            .as_ref()
            .is_some_and(|types| !types.iter().any(|kind| kind.includes(found)))
        {
            return Some(format!("must be {}, not {found}", self.types()?));
        }
        match value {
            Value::Number(number) => self.out_of_bounds(number.as_f64()?),
            Value::String(text) => miscounted(
                text.chars().count(),
                self.min_length,
                self.max_length,
                "character",
            ),
            Value::Array(items) if self.unique_items == Some(true) && has_duplicates(items) => {
                Some("must not hold an item twice".into())
            }
            Value::Array(items) => miscounted(items.len(), self.min_items, self.max_items, "item"),
            _ => None,
        }
    }

    fn out_of_bounds(&self, number: f64) -> Option<String> {
        let bounds = [
            self.minimum
                .map(|bound| ("at least", bound, number >= bound)),
            self.exclusive_minimum
                .map(|bound| ("above", bound, number > bound)),
            self.maximum
                .map(|bound| ("at most", bound, number <= bound)),
            self.exclusive_maximum
                .map(|bound| ("below", bound, number < bound)),
        ];
        bounds.iter().flatten().any(|(.., holds)| !holds).then(|| {
            let range: Vec<_> = bounds
                .iter()
                .flatten()
                .map(|(is, bound, _)| format!("{is} {bound}"))
                .collect();
            format!("must be {}, not {number}", range.join(" and "))
        })
    }

    fn allowed(&self) -> Option<&[Value]> {
        self.r#const
            .as_ref()
            .map(std::slice::from_ref)
            .or(self.r#enum.as_deref())
    }

    fn choices(&self) -> Option<String> {
        let values: Vec<String> = self.allowed()?.iter().map(Value::to_string).collect();
        Some(format!(
            "{}{}",
            if values.len() > 1 { "one of " } else { "" },
            text::list(&values, 160)
        ))
    }

    fn types(&self) -> Option<String> {
        Some(format!(
            "of type {}",
            self.r#type.as_ref()?.written().join(" or ")
        ))
    }
}

/// JSON Schema holds 1 and 1.0 to be equal.
fn same(one: &Value, other: &Value) -> bool {
    one == other || (one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64())
}

fn has_duplicates(items: &[Value]) -> bool {
    let mut seen = std::collections::HashSet::new();
    !items.iter().all(|item| seen.insert(item))
}

fn miscounted(count: usize, min: Option<usize>, max: Option<usize>, noun: &str) -> Option<String> {
    let too_few = min.filter(|&min| count < min).map(|min| ("at least", min));
    let (is, bound) = too_few.or(max.filter(|&max| count > max).map(|max| ("at most", max)))?;
    Some(format!(
        "must have {is} {}, not {count}",
        text::count(bound, noun)
    ))
}
