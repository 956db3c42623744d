//! Which layer each value came from.

use std::collections::BTreeMap;

use super::layers::{Layer, adds_up, items, load_and_inspect};
use super::{Policy, PolicyError, Sources};

/// Layers by dotted key. A list that adds up has one for each item; a default has no entry.
pub type Origins = BTreeMap<String, Vec<String>>;

pub fn load_with_origins(sources: &Sources) -> Result<(Policy, Origins), PolicyError> {
    let mut origins = Origins::new();
    let policy = load_and_inspect(sources, |layers| {
        layers.iter().for_each(|layer| record(layer, &mut origins))
    })?;
    Ok((policy, origins))
}

fn record(layer: &Layer, origins: &mut Origins) {
    let mut note = |path: String, key: &str, count: usize| {
        let layers = origins.entry(path).or_default();
        if adds_up(key) {
            layers.extend(std::iter::repeat_n(layer.name.clone(), count));
        } else {
            *layers = vec![layer.name.clone()];
        }
    };
    for (key, value) in layer
        .table
        .iter()
        .filter(|(key, _)| key.get_ref() != "profile")
    {
        match value.get_ref().as_table() {
            Some(section) if !adds_up(key.get_ref()) => {
                for (inner, value) in section {
                    note(
                        format!("{key}.{inner}"),
                        inner.get_ref(),
                        items(value).len(),
                    );
                }
            }
            _ => note(key.to_string(), key.get_ref(), items(value).len()),
        }
    }
}
