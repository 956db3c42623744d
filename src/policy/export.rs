//! The policy and its schema as JSON, for `toolrail config`.
//!
//! TOML has no null, and both should show only what can be written in a policy file. So the nulls
//! that serde and schemars produce for an `Option` are taken out.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::{Value, json};

use super::keys::Policy;

/// Every setting of `policy` that has a value, defaults included.
pub fn to_json(policy: &Policy) -> serde_json::Result<Value> {
    let mut value = serde_json::to_value(policy)?;
    remove_null_fields(&mut value);
    Ok(value)
}

/// The JSON Schema of a policy file. It is in draft 7, because that is what TOML editors read.
pub fn json_schema() -> Schema {
    let settings = SchemaSettings::draft07().with_transform(RecursiveTransform(adapt_to_toml));
    settings.into_generator().into_root_schema_for::<Policy>()
}

fn adapt_to_toml(schema: &mut Schema) {
    // A table needs no default of its own, since each of its keys has one.
    if let Some(Value::Null | Value::Object(_)) = schema.get("default") {
        schema.remove("default");
    }
    // An optional value has the type `[T, "null"]`, or is any of `T` and null.
    if let Some(Value::Array(types)) = schema.get("type") {
        schema.insert("type".into(), types[0].clone());
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| *choice != json!({ "type": "null" }));
    }
}

fn remove_null_fields(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(remove_null_fields);
        }
        Value::Array(items) => items.iter_mut().for_each(remove_null_fields),
        _ => {}
    }
}
