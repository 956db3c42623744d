//! Edits JSON in place, so that order, indentation and comments survive.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstRootNode};
use serde_json::Value;

use super::{Addition, is_group_of_ours, is_ours};

fn tree(text: &str) -> Result<CstRootNode> {
    let options = ParseOptions {
        allow_comments: true,
        allow_loose_object_property_names: false,
        allow_trailing_commas: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    CstRootNode::parse(text, &options).map_err(|error| anyhow!("it is not valid JSON: {error}"))
}

/// Comments are allowed. Null for an empty text.
pub fn parse(text: &str) -> Result<Value> {
    Ok(tree(text)?
        .value()
        .and_then(|value| value.to_serde_value())
        .unwrap_or_default())
}

pub fn parse_strictly(text: &str) -> Result<Value> {
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(text).map_err(|error| anyhow!("it is not valid JSON: {error}"))
}

pub fn edit(text: &str, additions: &[Addition]) -> Result<String> {
    let root = tree(text)?;
    let old: Vec<CstNode> = root.value().map(|value| ours(&value)).unwrap_or_default();
    // Adding first keeps each event where it stood.
    for Addition { keys, item } in additions {
        list(&root, keys)?.append(input(item));
    }
    old.into_iter().for_each(remove);
    Ok(root.to_string() + if text.is_empty() { "\n" } else { "" })
}

fn list(root: &CstRootNode, keys: &[String]) -> Result<CstArray> {
    let Some((last, parents)) = keys.split_last() else {
        return root
            .array_value_or_create()
            .context("it does not hold a list");
    };
    let mut object = root
        .object_value_or_create()
        .context("it does not hold a JSON object")?;
    for key in parents {
        if let Some(null) = object.get(key).filter(|field| {
            field
                .value()
                .is_some_and(|value| value.as_null_keyword().is_some())
        }) {
            null.set_value(CstInputValue::Object(Vec::new()));
        }
        object = object
            .object_value_or_create(key)
            .with_context(|| format!("\"{key}\" is not an object"))?;
    }
    object
        .array_value_or_create(last)
        .with_context(|| format!("\"{last}\" is not a list"))
}

fn ours(node: &CstNode) -> Vec<CstNode> {
    let is_item = node.parent().is_some_and(|parent| parent.is_array());
    if is_item
        && node
            .to_serde_value()
            .is_some_and(|item| is_ours(&item) || is_group_of_ours(&item))
    {
        return vec![node.clone()];
    }
    node.children().iter().flat_map(ours).collect()
}

/// Removes a node, and then each field that this leaves empty.
fn remove(node: CstNode) {
    let Some(container) = node.parent() else {
        return;
    };
    node.remove();
    let has_comments = container.children().iter().any(CstNode::is_comment);
    let is_empty = container.children_exclude_trivia_and_tokens().is_empty() && !has_comments;
    // A comment on the field's line would go with it.
    if let Some(field) = container
        .parent()
        .filter(|parent| is_empty && parent.is_object_prop())
        .map(CstNode::from)
        && field.trailing_comments_same_line().next().is_none()
    {
        remove(field);
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, field)| (key.clone(), input(field)))
                .collect(),
        ),
    }
}
