//! Lays each layer over the ones before it.
//!
//! A later value replaces an earlier one, except that lists of rules and prohibitions add up. Layers
//! are merged as TOML, so a new key needs no code here unless it is such a list.

use toml::de::{DeArray, DeTable, DeValue};

use super::error::Fault;
use super::keys::Policy;
use super::layers::{Layer, deserialize, items};
use super::values::Mode;

/// The keys whose lists add up.
const ADDITIVE: &[&str] = &[
    "deny",
    "deny_read",
    "deny_write",
    "secret",
    "keep",
    "roots",
    "program",
    "rule",
    "require",
    "limit",
    "route",
    "arguments",
];

/// Whether a later layer adds to the list under `key`, rather than replacing it.
pub fn adds_up(key: &str) -> bool {
    ADDITIVE.contains(&key)
}

/// The policy that the layers make together.
///
/// A team rule is *on trial* if the mode is "observe" both in the end and as of the rule's own layer.
/// So a later layer cannot lift an earlier one's locked rule by switching the mode.
pub fn merge(layers: Vec<Layer>) -> Result<Policy, Fault> {
    let mut merged = DeTable::new();
    let mut was_observing_by_rule = Vec::new();
    for mut layer in layers {
        layer.table.remove("profile");
        overlay(&mut merged, layer.table);
        let rules_so_far = merged.get("rule").map_or(0, |rules| items(rules).len());
        was_observing_by_rule.resize(rules_so_far, mode_of(&merged) == Some(Mode::Observe));
    }
    let mut policy = deserialize(merged).map_err(|error| Fault::Invalid {
        place: "the merged policy".into(),
        problem: error.message().into(),
    })?;
    for (rule, was_observing) in policy.team_rules.0.iter_mut().zip(was_observing_by_rule) {
        rule.on_trial = was_observing && policy.mode == Mode::Observe;
    }
    Ok(policy)
}

/// What [`merge`] would give for one layer, which has been read as `policy` already.
pub fn single_layer(mut policy: Policy) -> Policy {
    for rule in &mut policy.team_rules.0 {
        rule.on_trial = policy.mode == Mode::Observe;
    }
    policy
}

fn mode_of(table: &DeTable) -> Option<Mode> {
    table.get("mode")?.get_ref().as_str()?.trim().parse().ok()
}

fn overlay<'text>(lower: &mut DeTable<'text>, upper: DeTable<'text>) {
    for (key, value) in upper {
        let Some(old) = lower.get_mut(key.get_ref().as_ref()) else {
            lower.insert(key, value);
            continue;
        };
        if adds_up(key.get_ref()) {
            let both: DeArray = items(old).iter().chain(items(&value)).cloned().collect();
            *old.get_mut() = DeValue::Array(both);
            continue;
        }
        match (old.get_mut(), value.into_inner()) {
            // Two schemas laid over each other would make one that nobody wrote.
            (DeValue::Table(old), DeValue::Table(new)) if key.get_ref() != "schema" => {
                overlay(old, new)
            }
            (old, new) => *old = new,
        }
    }
}
