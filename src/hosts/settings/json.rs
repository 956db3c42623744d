//! Parses and edits JSON settings.
//!
//! Edits are made in `jsonc_parser`'s concrete syntax tree (CST), which prints back exactly as it
//! was read. The order of keys, the indentation and the comments therefore survive.

use anyhow::{Context, Result, anyhow};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

use super::items::{self, Addition};
use crate::hosts::wiring::Groups;

/// Comments are the only extension of JSON that any host accepts.
const COMMENTS_ONLY: ParseOptions = ParseOptions {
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

/// Parses JSON that may have comments. An empty text is null.
pub fn parse(text: &str) -> Result<Value> {
    let root = parse_tree(text)?;
    let value = root.value().and_then(|node| node.to_serde_value());
    Ok(value.unwrap_or_default())
}

/// Like [`parse`], but a comment is an error unless the host allows comments.
pub fn parse_as_host(groups: &Groups, text: &str) -> Result<Value> {
    if groups.allows_comments {
        return parse(text);
    }
    if text.trim().is_empty() {
        return Ok(Value::Null);
    }
    serde_json::from_str(text).map_err(|error| anyhow!("it is not valid JSON: {error}"))
}

/// Takes our items out of `text` and puts `additions` in.
pub fn edit(text: &str, additions: &[Addition]) -> Result<String> {
    let root = parse_tree(text)?;
    let old_items = match root.value() {
        Some(top) => our_items(&top),
        None => Vec::new(),
    };
    // Removing first would delete an event's emptied list, and adding would then move it to the end.
    for addition in additions {
        find_or_create_list(&root, &addition.keys)?.append(to_cst(&addition.item));
    }
    for item in old_items {
        remove(item);
    }

    let mut edited = root.to_string();
    if text.is_empty() {
        edited.push('\n');
    }
    Ok(edited)
}

fn parse_tree(text: &str) -> Result<CstRootNode> {
    CstRootNode::parse(text, &COMMENTS_ONLY)
        .map_err(|error| anyhow!("it is not valid JSON: {error}"))
}

/// The list to which `keys` lead. With no keys, that is the document itself.
fn find_or_create_list(root: &CstRootNode, keys: &[String]) -> Result<CstArray> {
    let Some((list_key, object_keys)) = keys.split_last() else {
        return root
            .array_value_or_create()
            .context("it does not hold a list");
    };
    let mut object = root
        .object_value_or_create()
        .context("it does not hold a JSON object")?;
    for key in object_keys {
        object = find_or_create_object(&object, key)?;
    }
    object
        .array_value_or_create(list_key)
        .with_context(|| format!("\"{list_key}\" is not a list"))
}

/// The object under `key`. A null there counts as an empty object.
fn find_or_create_object(parent: &CstObject, key: &str) -> Result<CstObject> {
    if let Some(field) = parent.get(key)
        && let Some(value) = field.value()
        && value.as_null_keyword().is_some()
    {
        field.set_value(CstInputValue::Object(Vec::new()));
    }
    parent
        .object_value_or_create(key)
        .with_context(|| format!("\"{key}\" is not an object"))
}

/// The outermost list items at or below `node` that are wholly ours.
fn our_items(node: &CstNode) -> Vec<CstNode> {
    let is_item = node.parent().is_some_and(|parent| parent.is_array());
    if is_item && node.to_serde_value().as_ref().is_some_and(items::is_ours) {
        return vec![node.clone()];
    }
    node.children().iter().flat_map(our_items).collect()
}

/// Removes a node, and then each field that this leaves empty. No comment is ever removed.
fn remove(node: CstNode) {
    let Some(container) = node.parent() else {
        return;
    };
    node.remove();

    let has_values = !container.children_exclude_trivia_and_tokens().is_empty();
    let has_comments = container.children().iter().any(CstNode::is_comment);
    if has_values || has_comments {
        return;
    }
    let Some(field) = container.parent().filter(|parent| parent.is_object_prop()) else {
        return;
    };
    let field = CstNode::from(field);
    let has_trailing_comment = field.trailing_comments_same_line().next().is_some();
    if !has_trailing_comment {
        remove(field);
    }
}

fn to_cst(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(to_cst).collect()),
        Value::Object(fields) => CstInputValue::Object(
            fields
                .iter()
                .map(|(key, field)| (key.clone(), to_cst(field)))
                .collect(),
        ),
    }
}
