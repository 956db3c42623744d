//! Which parts of a document a jq or yq filter prints, for filters that are made of paths.

use crate::model::{ANY_KEY, TextStep};

/// These print something about a value, or its keys, and nothing of what it holds.
const SUMMARIES: &[&str] = &[
    "keys",
    "keys[]",
    "keys_unsorted",
    "keys_unsorted[]",
    "length",
    "type",
    "paths",
    "empty",
    "map_values(type)",
    "map_values(length)",
];
/// A longer filter, or a longer path, is not followed.
const MAX_FILTER_BYTES: usize = 1000;
const MAX_KEYS: usize = 12;

type KeyPath = Vec<String>;

/// The step of `filter`. What we cannot follow is taken to print all that it is given.
pub fn step(filter: &str) -> TextStep {
    if filter.len() > MAX_FILTER_BYTES {
        return TextStep::Unknown;
    }
    // A variable can carry a value past the stages that follow.
    if filter.contains('$') {
        return TextStep::Unknown;
    }
    let mut kept = vec![KeyPath::new()];
    let mut removed = Vec::new();
    for stage in split_outside_brackets(filter, '|') {
        let [base] = kept.as_slice() else { break };
        if let Some(paths) = inside(stage, "del(", ')').and_then(|list| paths_below(base, list)) {
            removed.extend(paths);
            continue;
        }
        if inside(stage, "select(", ')').is_some() {
            continue;
        }
        let list = inside(stage, "[", ']');
        let Some(paths) = paths_below(base, list.unwrap_or(stage)) else {
            break;
        };
        kept = paths;
        // In a new list or object, the values are no longer where their paths say.
        if stage.starts_with(['[', '{']) {
            break;
        }
    }
    TextStep::Select { kept, removed }
}

fn inside<'t>(text: &'t str, opening: &str, closing: char) -> Option<&'t str> {
    let inner = text.strip_prefix(opening)?.strip_suffix(closing)?;
    (split_outside_brackets(text, ',').len() == 1).then_some(inner)
}

/// The paths in a list such as `.a, .b.c` or `{a, b: .c}`, each put after `base`.
fn paths_below(base: &[String], list: &str) -> Option<Vec<KeyPath>> {
    let mut paths = Vec::new();
    let object = inside(list, "{", '}');
    for member in split_outside_brackets(object.unwrap_or(list), ',') {
        let item = *split_outside_brackets(member, ':').last()?;
        if SUMMARIES.contains(&item) || inside(item, "has(", ')').is_some() {
            continue;
        }
        // `{name}` is short for `{name: .name}`.
        if object.is_some() && member.chars().all(|c| c.is_alphanumeric() || c == '_') {
            paths.push([base, &[item.to_owned()]].concat());
            continue;
        }
        let item = match item.split_once("//") {
            Some((path, default)) if !default.contains('.') => path.trim(),
            _ => item,
        };
        if !item.ends_with("!= null") && !item.ends_with("== null") {
            paths.push([base, &keys_of(item)?].concat());
        }
    }
    let is_short = paths.iter().all(|path| path.len() <= MAX_KEYS);
    is_short.then_some(paths)
}

/// Reads `.a.b`, `."a b"`, `.["a"]`, `.a[0]` and `.a[]`.
fn keys_of(path: &str) -> Option<KeyPath> {
    let mut rest = path
        .strip_prefix('.')
        .filter(|rest| !rest.starts_with('.'))?;
    let mut keys = Vec::new();
    while !rest.is_empty() {
        let (key, after) = if let Some(quoted) = rest.strip_prefix("[\"") {
            quoted.split_once("\"]")?
        } else if let Some(quoted) = rest.strip_prefix('"') {
            quoted.split_once('"')?
        } else if let Some(index) = rest.strip_prefix('[') {
            (ANY_KEY, index.split_once(']')?.1)
        } else {
            let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_-".contains(c));
            rest.split_at(rest.len() - after.len())
        };
        if key.is_empty() {
            return None;
        }
        keys.push(key.to_owned());
        rest = after.trim_start_matches(['?', '.']);
    }
    Some(keys)
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0_usize;
    let mut in_string = false;
    let parts = text.split(|c| {
        match c {
            '"' => in_string = !in_string,
            '(' | '[' | '{' if !in_string => depth += 1,
            ')' | ']' | '}' if !in_string => depth = depth.saturating_sub(1),
            _ => {}
        }
        c == separator && depth == 0 && !in_string
    });
    parts.map(str::trim).collect()
}
