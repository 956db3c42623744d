//! Which layer each value of a policy came from.
//!
//! `toolrail config` shows this, and `lowering` uses it to name the file that lowered a setting.

use std::collections::BTreeMap;
use std::iter;

use super::error::PolicyError;
use super::keys::Policy;
use super::layers::{Layer, Value, items};
use super::loading::load_and_inspect;
use super::merge::adds_up;
use super::sources::Sources;

/// The names of layers, by dotted key such as `files.write`.
///
/// A list that adds up has a name for each of its items, any other value has one, and a default has none.
pub type Origins = BTreeMap<String, Vec<String>>;

/// Loads the policy, and also says where each value came from.
pub fn load_with_origins(sources: &Sources) -> Result<(Policy, Origins), PolicyError> {
    let mut origins = Origins::new();
    let policy = load_and_inspect(sources, |layers| {
        for layer in layers {
            record_layer(layer, &mut origins);
        }
    })?;
    Ok((policy, origins))
}

fn record_layer(layer: &Layer, origins: &mut Origins) {
    for (key, value) in &layer.table {
        let key: &str = key.get_ref();
        // A profile that is in use is a layer of its own.
        if key == "profile" {
            continue;
        }
        if let Some(section) = value.get_ref().as_table()
            && !adds_up(key)
        {
            for (inner_key, value) in section {
                let names = origins.entry(format!("{key}.{inner_key}")).or_default();
                record_value(layer, inner_key.get_ref(), value, names);
            }
        } else {
            let names = origins.entry(key.to_owned()).or_default();
            record_value(layer, key, value, names);
        }
    }
}

fn record_value(layer: &Layer, key: &str, value: &Value, names: &mut Vec<String>) {
    if adds_up(key) {
        names.extend(iter::repeat_n(layer.name.clone(), items(value).len()));
    } else {
        *names = vec![layer.name.clone()];
    }
}
