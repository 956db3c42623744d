//! The keywords of JSON Schema that are understood.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use regex_lite::Regex;
use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::policy::list::List;
use crate::policy::values::{choice, written_as_text};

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
    pub fn of(value: &Value) -> Type {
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

    pub fn includes(self, other: Type) -> bool {
        self == other || (self == Type::Number && other == Type::Integer)
    }
}

/// A JSON Schema, or one within another.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(
    default,
    deny_unknown_fields,
    rename_all = "camelCase",
    expecting = "a table"
)]
#[schemars(rename = "Schema")]
pub struct Keywords {
    pub r#type: Option<List<Type>>,
    pub r#enum: Option<Vec<Value>>,
    #[serde(deserialize_with = "even_null")]
    pub r#const: Option<Value>,
    pub required: Option<List<String>>,
    pub properties: Option<BTreeMap<String, Keywords>>,
    pub additional_properties: Option<Subschema>,
    pub property_names: Option<Box<Keywords>>,
    pub min_properties: Option<usize>,
    pub max_properties: Option<usize>,
    pub items: Option<Subschema>,
    pub prefix_items: Option<Vec<Keywords>>,
    pub contains: Option<Box<Keywords>>,
    pub unique_items: Option<bool>,
    pub min_items: Option<usize>,
    pub max_items: Option<usize>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    pub exclusive_minimum: Option<f64>,
    pub exclusive_maximum: Option<f64>,
    pub multiple_of: Option<f64>,
    pub min_length: Option<usize>,
    pub max_length: Option<usize>,
    pub pattern: Option<TextPattern>,
    pub all_of: Option<Vec<Keywords>>,
    pub any_of: Option<Vec<Keywords>>,
    pub one_of: Option<Vec<Keywords>>,
    pub not: Option<Box<Keywords>>,
    pub r#if: Option<Box<Keywords>>,
    pub then: Option<Box<Keywords>>,
    pub r#else: Option<Box<Keywords>>,
    /// A place in the same schema: "#/$defs/finding".
    #[serde(rename = "$ref")]
    pub reference: Option<String>,
    #[serde(rename = "$defs")]
    defs: Option<BTreeMap<String, Keywords>>,
    definitions: Option<BTreeMap<String, Keywords>>,
    // The rest are annotations, which check nothing in JSON Schema either.
    title: Option<String>,
    description: Option<String>,
    default: Option<Value>,
    examples: Option<Value>,
    format: Option<String>,
    deprecated: Option<bool>,
    #[serde(rename = "$comment")]
    comment: Option<String>,
    #[serde(rename = "$id")]
    id: Option<String>,
    #[serde(rename = "$schema")]
    dialect: Option<String>,
}

fn even_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Value>, D::Error> {
    Value::deserialize(deserializer).map(Some)
}

impl Keywords {
    pub fn property(&self, name: &str) -> Option<&Keywords> {
        self.properties.as_ref()?.get(name)
    }

    /// The only values that are allowed, if `const` or `enum` lists them.
    pub fn choices(&self) -> Option<&[Value]> {
        match &self.r#const {
            Some(only) => Some(std::slice::from_ref(only)),
            None => self.r#enum.as_deref(),
        }
    }

    /// The schemas directly within this one, each after its place as `$ref` writes it: `/anyOf/0`.
    pub fn children(&self) -> Vec<(String, &Keywords)> {
        let mut children = Vec::new();
        for (keyword, named) in [
            ("properties", &self.properties),
            ("$defs", &self.defs),
            ("definitions", &self.definitions),
        ] {
            for (name, child) in named.iter().flatten() {
                let name = name.replace('~', "~0").replace('/', "~1");
                children.push((format!("/{keyword}/{name}"), child));
            }
        }
        for (keyword, listed) in [
            ("prefixItems", &self.prefix_items),
            ("allOf", &self.all_of),
            ("anyOf", &self.any_of),
            ("oneOf", &self.one_of),
        ] {
            let listed = listed.iter().flatten().enumerate();
            children.extend(listed.map(|(index, child)| (format!("/{keyword}/{index}"), child)));
        }
        for (keyword, child) in [
            (
                "additionalProperties",
                self.additional_properties
                    .as_ref()
                    .and_then(Subschema::keywords),
            ),
            ("items", self.items.as_ref().and_then(Subschema::keywords)),
            ("propertyNames", self.property_names.as_deref()),
            ("contains", self.contains.as_deref()),
            ("not", self.not.as_deref()),
            ("if", self.r#if.as_deref()),
            ("then", self.then.as_deref()),
            ("else", self.r#else.as_deref()),
        ] {
            children.extend(child.map(|child| (format!("/{keyword}"), child)));
        }
        children
    }

    /// The schemas within this one that apply to the same value, and not to a part of it.
    pub fn alongside(&self) -> impl Iterator<Item = &Keywords> {
        let listed = [&self.all_of, &self.any_of, &self.one_of]
            .into_iter()
            .flatten()
            .flatten();
        let single = [&self.not, &self.r#if, &self.then, &self.r#else]
            .into_iter()
            .flatten();
        listed.chain(single.map(Box::as_ref))
    }
}

/// A schema in a place where `true` and `false` are usual too.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Subschema {
    Always(bool),
    Keywords(Box<Keywords>),
}

impl Subschema {
    fn keywords(&self) -> Option<&Keywords> {
        match self {
            Subschema::Always(_) => None,
            Subschema::Keywords(keywords) => Some(keywords),
        }
    }
}

/// Serde's own way with untagged enums would lose the name and the line of a wrong keyword.
impl<'de> Deserialize<'de> for Subschema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(SubschemaVisitor)
    }
}

struct SubschemaVisitor;

impl<'de> Visitor<'de> for SubschemaVisitor {
    type Value = Subschema;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table, true or false")
    }

    fn visit_bool<E: de::Error>(self, value: bool) -> Result<Subschema, E> {
        Ok(Subschema::Always(value))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Subschema, A::Error> {
        Box::deserialize(MapAccessDeserializer::new(table)).map(Subschema::Keywords)
    }
}

impl JsonSchema for Subschema {
    fn schema_name() -> Cow<'static, str> {
        "Subschema".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
        json_schema!({ "anyOf": [{ "type": "boolean" }, generator.subschema_for::<Keywords>()] })
    }
}

/// A regular expression, which may match anywhere in a text.
#[derive(Clone, Debug)]
pub struct TextPattern(pub Regex);

impl FromStr for TextPattern {
    type Err = regex_lite::Error;

    fn from_str(text: &str) -> Result<TextPattern, Self::Err> {
        Regex::new(text).map(TextPattern)
    }
}

impl fmt::Display for TextPattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

written_as_text!(TextPattern, "a regular expression");
