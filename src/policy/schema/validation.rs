//! Finds what is wrong with a value, by walking it together with its schema.

use std::cell::Cell;
use std::collections::HashSet;

use serde_json::{Map, Value};

use super::keywords::{Keywords, Subschema, Type};
use super::wording::{count_fault, describe_choices, describe_types};
use crate::util::text;

// How many characters a message spends on each thing that it quotes.
const FIELD_NAME_CHARS: usize = 40;
const VALUE_CHARS: usize = 30;
const PATTERN_CHARS: usize = 60;

/// Alternatives within alternatives multiply the work. What lies past this many steps passes.
const MAX_STEPS: usize = 1_000_000;
const MAX_DEPTH: usize = 200;

/// One check of one value. Each fault is a clause like "`limit` must be at most 50, not 80".
pub struct Validation<'s> {
    /// Finds the schema that a `$ref` names.
    resolve: &'s dyn Fn(&str) -> Option<&'s Keywords>,
    steps: Cell<usize>,
    depth: Cell<usize>,
}

impl<'s> Validation<'s> {
    pub fn new(resolve: &'s dyn Fn(&str) -> Option<&'s Keywords>) -> Self {
        Validation {
            resolve,
            steps: Cell::new(0),
            depth: Cell::new(0),
        }
    }

    /// The faults of the value at `path`, such as `filter.tags[2]`. The whole value's path is empty.
    pub fn faults(&self, schema: &Keywords, path: &str, value: &Value) -> Vec<String> {
        self.steps.update(|steps| steps + 1);
        if self.steps.get() > MAX_STEPS || self.depth.get() > MAX_DEPTH {
            return Vec::new();
        }
        if let Some(fault) = own_fault(schema, value) {
            return vec![at(path, &fault)];
        }
        self.depth.update(|depth| depth + 1);
        let mut faults = match value {
            Value::Object(fields) => self.faults_of_fields(schema, path, fields),
            Value::Array(items) => self.faults_of_items(schema, path, items),
            _ => Vec::new(),
        };
        for other in self.also_applying(schema, value) {
            faults.extend(self.faults(other, path, value));
        }
        faults.extend(self.faults_of_alternatives(schema, path, value));
        self.depth.update(|depth| depth - 1);
        faults
    }

    fn fits(&self, schema: &Keywords, value: &Value) -> bool {
        self.faults(schema, "", value).is_empty()
    }

    fn also_applying<'k>(&'k self, schema: &'k Keywords, value: &Value) -> Vec<&'k Keywords> {
        let mut others: Vec<&Keywords> = schema.all_of.iter().flatten().collect();
        others.extend(schema.reference.as_deref().and_then(self.resolve));
        if let Some(condition) = &schema.r#if {
            let branch = if self.fits(condition, value) {
                &schema.then
            } else {
                &schema.r#else
            };
            others.extend(branch.as_deref());
        }
        others
    }

    fn faults_of_alternatives(&self, schema: &Keywords, path: &str, value: &Value) -> Vec<String> {
        if schema
            .not
            .as_ref()
            .is_some_and(|forbidden| self.fits(forbidden, value))
        {
            return vec![at(path, &format!("must not be {}", quoted(value)))];
        }
        let mut faults = Vec::new();
        for (alternatives, is_exclusive) in [(&schema.any_of, false), (&schema.one_of, true)] {
            let tried = alternatives
                .iter()
                .flatten()
                .map(|it| self.faults(it, path, value));
            let tried: Vec<Vec<String>> = tried.collect();
            match tried.iter().filter(|faults| faults.is_empty()).count() {
                0 => faults.extend(nearest(tried, path)),
                2.. if is_exclusive => {
                    faults.push(at(path, "must fit only one of its forms, and fits several"))
                }
                _ => {}
            }
        }
        faults
    }

    fn faults_of_fields(
        &self,
        schema: &Keywords,
        path: &str,
        fields: &Map<String, Value>,
    ) -> Vec<String> {
        let mut faults = Vec::new();
        for name in schema.required.iter().flatten() {
            if !fields.contains_key(name) {
                faults.push(at(
                    &path_of_field(path, name),
                    &self.missing_field_fault(schema, name),
                ));
            }
        }
        for (name, value) in fields {
            let path = path_of_field(path, name);
            if schema
                .property_names
                .as_ref()
                .is_some_and(|names| !self.fits(names, &name.as_str().into()))
            {
                faults.push(at(&path, "is not a valid name for a field"));
            }
            match (schema.property(name), &schema.additional_properties) {
                (Some(field), _) => faults.extend(self.faults(field, &path, value)),
                (None, Some(Subschema::Keywords(other))) => {
                    faults.extend(self.faults(other, &path, value))
                }
                (None, Some(Subschema::Always(false))) => {
                    faults.push(at(&path, &schema.unknown_field_fault(name)))
                }
                (None, _) => {}
            }
        }
        faults
    }

    fn missing_field_fault(&self, schema: &Keywords, name: &str) -> String {
        let field = schema.property(name);
        let referred = field
            .and_then(|field| field.reference.as_deref())
            .and_then(self.resolve);
        match referred.or(field).and_then(Keywords::describe) {
            Some(expected) => format!("is required ({expected})"),
            None => "is required".into(),
        }
    }

    fn faults_of_items(&self, schema: &Keywords, path: &str, items: &[Value]) -> Vec<String> {
        let mut faults = Vec::new();
        let leading = schema.prefix_items.as_deref().unwrap_or_default();
        for (index, item) in items.iter().enumerate() {
            let path = format!("{path}[{index}]");
            match (leading.get(index), &schema.items) {
                (Some(own), _) => faults.extend(self.faults(own, &path, item)),
                (None, Some(Subschema::Keywords(any))) => {
                    faults.extend(self.faults(any, &path, item))
                }
                (None, Some(Subschema::Always(false))) => {
                    faults.push(at(&path, "is one item too many"))
                }
                (None, _) => {}
            }
        }
        if let Some(wanted) = &schema.contains
            && !items.iter().any(|item| self.fits(wanted, item))
        {
            let kind = wanted
                .describe()
                .unwrap_or_else(|| "as `contains` says".into());
            faults.push(at(path, &format!("must hold an item that is {kind}")));
        }
        faults
    }
}

fn at(path: &str, fault: &str) -> String {
    if path.is_empty() {
        return format!("the JSON {fault}");
    }
    format!("`{path}` {fault}")
}

fn path_of_field(path: &str, name: &str) -> String {
    let dot = if path.is_empty() { "" } else { "." };
    format!("{path}{dot}{}", text::excerpt(name, FIELD_NAME_CHARS))
}

fn quoted(value: &Value) -> String {
    text::excerpt(&value.to_string(), VALUE_CHARS)
}

/// The faults against the alternative that the value comes nearest to: one of its own type, if any.
fn nearest(tried: Vec<Vec<String>>, path: &str) -> Vec<String> {
    let wrong_type = at(path, "must be of type");
    let distance = |faults: &Vec<String>| (faults[0].starts_with(&wrong_type), faults.len());
    tried.into_iter().min_by_key(distance).unwrap_or_default()
}

/// What is wrong with the value itself, leaving aside its fields or items.
fn own_fault(schema: &Keywords, value: &Value) -> Option<String> {
    if let Some(choices) = schema.choices()
        && !choices.iter().any(|choice| is_same_value(choice, value))
    {
        return Some(format!(
            "must be {}, not {}",
            describe_choices(choices),
            quoted(value)
        ));
    }
    let found = Type::of(value);
    if let Some(types) = &schema.r#type
        && !types.iter().any(|allowed| allowed.includes(found))
    {
        return Some(format!("must be {}, not {found}", describe_types(types)));
    }
    match value {
        Value::Number(number) => number_fault(schema, number.as_f64()?),
        Value::String(text) => text_fault(schema, text),
        Value::Array(items) if schema.unique_items == Some(true) && has_duplicates(items) => {
            Some("must not hold an item twice".into())
        }
        Value::Array(items) => count_fault(items.len(), schema.min_items, schema.max_items, "item"),
        Value::Object(fields) => count_fault(
            fields.len(),
            schema.min_properties,
            schema.max_properties,
            "field",
        ),
        _ => None,
    }
}

fn number_fault(schema: &Keywords, number: f64) -> Option<String> {
    // In binary, 0.3 is not quite three times 0.1.
    const TOLERANCE: f64 = 1e-9;
    if let Some(step) = schema.multiple_of
        && (number / step - (number / step).round()).abs() > TOLERANCE
    {
        return Some(format!("must be a multiple of {step}, not {number}"));
    }
    schema.range_fault(number)
}

fn text_fault(schema: &Keywords, text: &str) -> Option<String> {
    if let Some(pattern) = &schema.pattern
        && !pattern.0.is_match(text)
    {
        return Some(format!(
            "must match /{}/",
            text::excerpt(pattern.0.as_str(), PATTERN_CHARS)
        ));
    }
    count_fault(
        text.chars().count(),
        schema.min_length,
        schema.max_length,
        "character",
    )
}

/// JSON Schema holds `1` and `1.0` to be equal, which `Value` does not.
fn is_same_value(one: &Value, other: &Value) -> bool {
    one == other
        || (one.is_number() && one.is_f64() != other.is_f64() && one.as_f64() == other.as_f64())
}

fn has_duplicates(items: &[Value]) -> bool {
    let mut seen = HashSet::new();
    !items.iter().all(|item| seen.insert(item))
}
