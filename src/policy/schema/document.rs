//! A whole schema: reading it, following its `$ref`s, and the questions that rules ask of it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fmt;

use schemars::{JsonSchema, SchemaGenerator, json_schema};
use serde::de::value::MapAccessDeserializer;
use serde::de::{self, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::keywords::{Keywords, Type};
use super::validation::Validation;
use crate::model::Input;
use crate::util::text;

const REFERENCE_CHARS: usize = 60;

/// A JSON Schema in which every `$ref` leads somewhere, and none leads back to itself.
#[derive(Clone, Debug, Serialize)]
pub struct Schema(Box<Keywords>);

/// Each schema within a document, by the `$ref` that names it.
type Places<'s> = BTreeMap<String, &'s Keywords>;

impl Schema {
    /// Everything that is wrong with a tool's input.
    pub fn faults(&self, input: &Input) -> Vec<String> {
        self.faults_of_value(&Value::Object(input.clone()))
    }

    /// Everything that is wrong with `value`, as clauses like "`limit` must be at most 50, not 80".
    pub fn faults_of_value(&self, value: &Value) -> Vec<String> {
        let places = places_in(&self.0);
        let resolve = |reference: &str| places.get(reference).copied();
        Validation::new(&resolve).faults(&self.0, "", value)
    }

    /// Whether it asks for nothing but a string.
    pub fn is_for_text(&self) -> bool {
        let top = self.top();
        match (&top.r#type, top.choices()) {
            (Some(types), _) => types.as_slice() == [Type::String],
            (None, choices) => choices.is_some_and(|choices| choices.iter().all(Value::is_string)),
        }
    }

    /// What it asks for, in a few words: "an object with `verdict`".
    pub fn shape(&self) -> String {
        let top = self.top();
        let mut names: Vec<&String> = top.required.iter().flatten().collect();
        if names.is_empty() {
            names.extend(top.properties.iter().flat_map(BTreeMap::keys));
        }
        if names.is_empty() {
            let kind = top
                .describe()
                .unwrap_or_else(|| "as `answer.schema` says".into());
            return format!("a value that is {kind}");
        }
        let fields =
            names.iter().map(
                |name| match top.property(name).and_then(Keywords::describe) {
                    Some(kind) => format!("`{name}` ({kind})"),
                    None => format!("`{name}`"),
                },
            );
        format!("an object with {}", fields.collect::<Vec<_>>().join(", "))
    }

    /// Generated schemas often begin with nothing but a `$ref`.
    fn top(&self) -> &Keywords {
        match &self.0.reference {
            Some(reference) => places_in(&self.0)
                .get(reference)
                .copied()
                .unwrap_or(&self.0),
            None => &self.0,
        }
    }

    fn checked(keywords: Keywords) -> Result<Schema, String> {
        let places = places_in(&keywords);
        for schema in places.values() {
            check_keywords(schema, &places)?;
        }
        Ok(Schema(Box::new(keywords)))
    }
}

fn places_in(top: &Keywords) -> Places<'_> {
    let mut places = Places::new();
    let mut waiting = vec![("#".to_owned(), top)];
    while let Some((place, schema)) = waiting.pop() {
        let children = schema.children().into_iter();
        waiting.extend(children.map(|(step, child)| (format!("{place}{step}"), child)));
        places.insert(place, schema);
    }
    places
}

/// Checks what the types of the keywords cannot say.
fn check_keywords(schema: &Keywords, places: &Places) -> Result<(), String> {
    if [&schema.any_of, &schema.one_of]
        .into_iter()
        .flatten()
        .any(Vec::is_empty)
    {
        return Err("an empty `anyOf` or `oneOf` fits nothing".into());
    }
    if schema.multiple_of.is_some_and(|step| step <= 0.0) {
        return Err("`multipleOf` must be above 0".into());
    }
    let Some(reference) = &schema.reference else {
        return Ok(());
    };
    let shown = text::excerpt(reference, REFERENCE_CHARS);
    if !reference.starts_with('#') {
        return Err(format!(
            "`$ref` to {shown}: no file or address is read; copy it into `$defs`"
        ));
    }
    if !places.contains_key(reference) {
        return Err(format!("`$ref` to {shown}: the schema has no such place"));
    }
    if leads_back(schema, places) {
        return Err(format!("`$ref` to {shown} leads back to itself"));
    }
    Ok(())
}

/// Whether applying `start` to a value applies it to the same value again. To a part of it is fine.
fn leads_back(start: &Keywords, places: &Places) -> bool {
    let mut followed = Vec::new();
    let mut waiting = vec![start];
    while let Some(schema) = waiting.pop() {
        waiting.extend(schema.alongside());
        let Some(reference) = &schema.reference else {
            continue;
        };
        if !followed.contains(&reference) {
            followed.push(reference);
            waiting.extend(places.get(reference));
        } else if std::ptr::eq(schema, start) {
            return true;
        }
    }
    false
}

impl<'de> Deserialize<'de> for Schema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(TableOrJson)
    }
}

/// A schema that another tool has generated can be pasted in as a string.
struct TableOrJson;

impl<'de> Visitor<'de> for TableOrJson {
    type Value = Schema;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a table, or JSON in a string")
    }

    fn visit_str<E: de::Error>(self, json: &str) -> Result<Schema, E> {
        if !json.trim_start().starts_with('{') {
            return Err(E::custom(
                "expected a table, or JSON in a string; no file is read",
            ));
        }
        let keywords =
            serde_json::from_str(json).map_err(|error| E::custom(json_problem(&error)))?;
        Schema::checked(keywords).map_err(E::custom)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, table: A) -> Result<Schema, A::Error> {
        let keywords = Keywords::deserialize(MapAccessDeserializer::new(table))?;
        Schema::checked(keywords).map_err(de::Error::custom)
    }
}

/// After an unknown keyword serde lists all the known ones, which would crowd out the rest.
fn json_problem(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message
        .strip_prefix("unknown field ")
        .and_then(|rest| rest.split_once(", expected"))
    {
        Some((keyword, _)) => format!(
            "unsupported keyword {keyword} at line {} of the JSON",
            error.line()
        ),
        None => format!("in the JSON, {message}"),
    }
}

impl JsonSchema for Schema {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "SchemaDocument".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> schemars::Schema {
        json_schema!({ "anyOf": [generator.subschema_for::<Keywords>(), { "type": "string" }] })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn load(schema: Value) -> Result<Schema, String> {
        serde_json::from_value(schema).map_err(|error| error.to_string())
    }

    #[test]
    fn each_keyword_takes_one_value_and_turns_down_another() {
        let tree = json!({"properties": {"next": {"$ref": "#"}, "n": {"type": "integer"}}});
        let optional = json!({"anyOf": [{"type": "null"}, {"required": ["a"], "type": "object"}]});
        let condition = json!({"if": {"required": ["a"]}, "then": {"required": ["b"]}});
        for (schema, good, bad, fault) in [
            (
                tree,
                json!({"next": {"n": 1}}),
                json!({"next": {"n": ""}}),
                "`next.n` must be of type integer",
            ),
            (optional, json!(null), json!({}), "`a` is required"),
            (condition, json!({}), json!({"a": 1}), "`b` is required"),
            (
                json!({"oneOf": [{"minimum": 1}, {"maximum": 2}]}),
                json!(3),
                json!(1),
                "fits several",
            ),
            (
                json!({"allOf": [{"minimum": 1}]}),
                json!(1),
                json!(0),
                "at least 1",
            ),
            (
                json!({"not": {"const": null}}),
                json!(0),
                json!(null),
                "must not be null",
            ),
            (
                json!({"pattern": "^v\\d"}),
                json!("v1"),
                json!("1"),
                "must match",
            ),
            (
                json!({"multipleOf": 0.1}),
                json!(0.3),
                json!(0.35),
                "multiple of 0.1",
            ),
            (
                json!({"additionalProperties": {"type": "string"}}),
                json!({"a": ""}),
                json!({"a": 1}),
                "`a` must be",
            ),
            (
                json!({"propertyNames": {"maxLength": 1}}),
                json!({"a": 1}),
                json!({"ab": 1}),
                "valid name",
            ),
            (
                json!({"minProperties": 1}),
                json!({"a": 1}),
                json!({}),
                "at least 1 field",
            ),
            (
                json!({"prefixItems": [{}], "items": false}),
                json!([1]),
                json!([1, 2]),
                "`[1]` is one item too many",
            ),
            (
                json!({"contains": {"const": 1}}),
                json!([2, 1.0]),
                json!([2]),
                "an item that is 1",
            ),
        ] {
            let schema = load(schema).unwrap();
            assert_eq!(schema.faults_of_value(&good), [""; 0]);
            let faults = schema.faults_of_value(&bad).join("; ");
            assert!(faults.contains(fault), "{faults}");
        }
    }

    #[test]
    fn a_schema_that_cannot_be_applied_does_not_load() {
        for (schema, problem) in [
            (
                json!({"$ref": "https://example.com/a.json"}),
                "no file or address is read",
            ),
            (json!({"items": {"$ref": "#/$defs/a"}}), "no such place"),
            (json!({"anyOf": [{"$ref": "#"}]}), "leads back to itself"),
            (json!({"oneOf": []}), "fits nothing"),
            (json!({"pattern": "("}), "group"),
            (json!("answer.json"), "no file is read"),
            (json!(r#"{"requird": []}"#), "unsupported keyword `requird`"),
        ] {
            let error = load(schema).unwrap_err();
            assert!(error.contains(problem), "{error}");
        }
    }
}
