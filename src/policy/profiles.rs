//! Adds the layers of the profiles that are in use.
//!
//! A *profile* is a named set of settings, such as `review`. It is built in, or written in a policy
//! file as `[profile.NAME]`, or both. `TOOLRAIL_PROFILE` chooses one for a session, and a subagent also
//! gets the one that is named like its type.

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::error::Fault;
use super::layers::{Layer, Value, items, subtable};
use super::sources::Sources;
use super::suggest::unknown;

const STRICT: &str = "strict";

/// The name and the TOML of each built-in profile.
const BUILT_IN: &[(&str, &str)] = &[
    ("ci", "unattended = true"),
    ("plan", "plan_only = true"),
    ("review", include_str!("profiles/review.toml")),
    (STRICT, include_str!("profiles/strict.toml")),
];

/// The layers of the `files`, with those of the session's profile and then the subagent's added.
pub fn add_chosen<'text>(
    mut files: Vec<Layer<'text>>,
    sources: &Sources,
    faults: &mut Vec<Fault>,
) -> Vec<Layer<'text>> {
    let of_session = sources
        .profile
        .as_deref()
        .map(str::trim)
        .filter(|name| !name.is_empty());
    let of_subagent = sources
        .agent_type
        .as_deref()
        .filter(|&name| Some(name) != of_session);

    let mut below = Vec::new();
    let mut above = Vec::new();
    for name in of_session.into_iter().chain(of_subagent) {
        let mut profile = layers_of(name, &files);
        if profile.is_empty() && Some(name) == of_session {
            faults.push(unknown_profile(name, &files));
        }
        // `strict` closes what the policy does not list. Laid on top, it would widen a narrower list.
        if name == STRICT {
            below.push(profile.remove(0));
        }
        // A read-only session stays so when it delegates.
        if forbids_all_writes(&above) {
            profile.iter_mut().for_each(remove_write_list);
        }
        above.append(&mut profile);
    }
    below.append(&mut files);
    below.append(&mut above);
    below
}

/// The built-in profile of that name, then what each file adds to it.
fn layers_of<'text>(name: &str, files: &[Layer<'text>]) -> Vec<Layer<'text>> {
    let mut layers = Vec::new();
    if let Some((_, text)) = BUILT_IN.iter().find(|(built_in, _)| *built_in == name) {
        let table = DeTable::parse(text).expect("built-in profiles are valid TOML");
        layers.push(Layer {
            name: format!("profile {name}"),
            table: table.into_inner(),
        });
    }
    for file in files {
        if let Some(profiles) = subtable(&file.table, "profile")
            && let Some(table) = subtable(profiles, name)
        {
            layers.push(Layer {
                name: format!("profile {name} in {}", file.name),
                table: table.clone(),
            });
        }
    }
    layers
}

fn unknown_profile(name: &str, files: &[Layer]) -> Fault {
    let mut known: Vec<&str> = files
        .iter()
        .filter_map(|file| subtable(&file.table, "profile"))
        .flat_map(DeTable::keys)
        .map(|key| key.get_ref().as_ref())
        .collect();
    known.extend(BUILT_IN.iter().map(|(name, _)| name));
    Fault::Invalid {
        place: "TOOLRAIL_PROFILE".into(),
        problem: unknown("profile", name, &known),
    }
}

/// Whether the last of the layers to set `files.write` sets it to nothing.
fn forbids_all_writes(layers: &[Layer]) -> bool {
    let in_force = layers.iter().rev().find_map(write_list);
    in_force.is_some_and(|globs| globs.is_empty())
}

fn write_list<'a, 'text>(layer: &'a Layer<'text>) -> Option<&'a [Value<'text>]> {
    subtable(&layer.table, "files")?.get("write").map(items)
}

fn remove_write_list(layer: &mut Layer) {
    if let Some(DeValue::Table(files)) = layer.table.get_mut("files").map(Spanned::get_mut) {
        files.remove("write");
    }
}
