//! Replaces our entries in a settings file, and checks that nothing else changed.
//!
//! The editors work on the text in order to keep its layout, and an unusual layout can mislead
//! them. So each result is parsed again, and a file that came out wrong is refused, not damaged.

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::entry::document_entries;
use super::items::{self, Addition};
use super::syntax::{self, Syntax};

/// What an entry means to the host. Its position among other hooks is left out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Registration {
    event: String,
    command: String,
    matcher: Option<String>,
}

/// Takes our entries out of `text` and puts `additions` in, unless those are the same.
pub fn replace_entries(text: &str, syntax: Syntax, additions: &[Addition]) -> Result<String> {
    let before = syntax.parse(text)?;
    let wanted = registrations(&additions.iter().map(as_document).collect());
    if registrations(&before) == wanted {
        return Ok(text.to_owned());
    }

    let edited = syntax.edit(text, additions)?;
    let after = syntax::parse(&edited);
    if registrations(&after) != wanted || without_ours(&after) != without_ours(&before) {
        let remedy = match syntax {
            Syntax::Json => "give each key once",
            Syntax::Yaml => "write the hooks as an indented block, one item to a line",
        };
        bail!("its layout is one that toolrail cannot edit safely; {remedy}");
    }
    Ok(edited)
}

/// Our entries in a document, sorted so that two lists can be compared.
fn registrations(document: &Value) -> Vec<Registration> {
    let mut registrations: Vec<_> = document_entries(document)
        .into_iter()
        .map(|entry| Registration {
            event: entry.event,
            command: entry.command,
            matcher: entry.matcher,
        })
        .collect();
    registrations.sort();
    registrations
}

/// A document that holds nothing but this addition.
fn as_document(addition: &Addition) -> Value {
    let mut document = json!([addition.item]);
    for key in addition.keys.iter().rev() {
        document = json!({key: document});
    }
    document
}

/// What a document says apart from our entries, or `None` if that is nothing.
///
/// Nulls and empty collections count as nothing, because editing creates and removes them.
fn without_ours(value: &Value) -> Option<Value> {
    if items::is_ours(value) {
        return None;
    }
    match value {
        Value::Null => None,
        Value::Array(items) => {
            let kept: Vec<Value> = items.iter().filter_map(without_ours).collect();
            (!kept.is_empty()).then_some(Value::Array(kept))
        }
        Value::Object(fields) => {
            let kept: Map<String, Value> = fields
                .iter()
                .filter_map(|(key, field)| Some((key.clone(), without_ours(field)?)))
                .collect();
            (!kept.is_empty()).then_some(Value::Object(kept))
        }
        scalar => Some(scalar.clone()),
    }
}
