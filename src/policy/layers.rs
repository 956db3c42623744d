//! Turns each policy file into a [`Layer`], and checks it.
//!
//! A layer is still TOML, so that layers can be merged without code for each key. It is checked by
//! reading it alone as a [`Policy`], and then for the few things that types cannot say.

use std::{iter, slice};

use serde::Deserialize;
use toml::Spanned;
use toml::de::{DeTable, DeValue, Deserializer, ValueDeserializer};

use super::error::Fault;
use super::file::PolicyFile;
use super::keys::Policy;
use super::programs::Program;
use super::suggest::unknown;
use super::tables::TeamRule;

/// The keys that say what a `[[rule]]` is about. It needs at least one.
const SUBJECT_KEYS: &[&str] = &["command", "tool", "read", "write", "url", "adds", "removes"];
/// What is saved from a file with a fault, since a slip elsewhere must not lift its locked rules.
const SALVAGED_KEYS: &[&str] = &["rule", "on_error"];

/// A value in a policy file, with its place in the text.
pub type Value<'text> = Spanned<DeValue<'text>>;

/// A file, or one profile in it.
#[derive(Clone)]
pub struct Layer<'text> {
    /// What `toolrail config` gives as the origin of its values.
    pub name: String,
    pub table: DeTable<'text>,
}

/// The valid part of one file.
pub struct CheckedFile<'text> {
    pub layer: Layer<'text>,
    /// The policy that it would make if there were no other layer.
    pub alone: Policy,
}

/// A file that is TOML, though perhaps not a policy.
struct ParsedFile<'text> {
    file: &'text PolicyFile,
    table: DeTable<'text>,
    policy: Result<Policy, toml::de::Error>,
}

/// Checks every file, and returns what is valid in each.
pub fn check_all<'text>(
    files: &'text [PolicyFile],
    built_in_ids: &[&str],
    faults: &mut Vec<Fault>,
) -> Vec<CheckedFile<'text>> {
    let mut parsed = Vec::new();
    for file in files {
        match parse(file) {
            Ok(file) => parsed.push(file),
            Err(fault) => faults.push(fault),
        }
    }
    // One file may set the level of a rule that another defines.
    let team_ids = team_rule_ids(&parsed);
    let mut rule_ids = built_in_ids.to_vec();
    rule_ids.extend(team_ids.iter().map(String::as_str));
    parsed
        .into_iter()
        .filter_map(|file| check(file, &rule_ids, faults))
        .collect()
}

fn parse(file: &PolicyFile) -> Result<ParsedFile<'_>, Fault> {
    let table = DeTable::parse(&file.text)
        .map_err(|error| file.syntax_fault(&error))?
        .into_inner();
    Ok(ParsedFile {
        file,
        policy: deserialize(table.clone()),
        table,
    })
}

fn team_rule_ids(files: &[ParsedFile]) -> Vec<String> {
    files
        .iter()
        .filter_map(|file| file.policy.as_ref().ok())
        .flat_map(|policy| iter::once(policy).chain(policy.profiles.values()))
        .flat_map(|policy| &policy.team_rules)
        .map(|rule| rule.id.clone())
        .collect()
}

/// `None` if the file has a fault, and not even its salvaged keys are valid.
fn check<'text>(
    parsed: ParsedFile<'text>,
    rule_ids: &[&str],
    faults: &mut Vec<Fault>,
) -> Option<CheckedFile<'text>> {
    let ParsedFile {
        file,
        mut table,
        policy,
    } = parsed;
    let checked = match policy {
        Ok(policy) => check_table(file, &table, rule_ids).map(|()| policy),
        Err(error) => Err(file.schema_fault(&error, &table)),
    };
    let alone = match checked {
        Ok(policy) => policy,
        Err(fault) => {
            faults.push(fault);
            table = salvage(table);
            deserialize(table.clone()).ok()?
        }
    };
    let name = file.name.clone();
    Some(CheckedFile {
        layer: Layer { name, table },
        alone,
    })
}

fn salvage(table: DeTable) -> DeTable {
    table
        .into_iter()
        .filter(|(key, _)| SALVAGED_KEYS.contains(&key.get_ref().as_ref()))
        .collect()
}

/// Checks what types cannot say, in a file or in one of its profiles.
fn check_table(file: &PolicyFile, table: &DeTable, rule_ids: &[&str]) -> Result<(), Fault> {
    for key in subtable(table, "rules").into_iter().flat_map(DeTable::keys) {
        if let Some(problem) = problem_with_level_of(key.get_ref(), rule_ids) {
            return Err(file.fault_at(key.span().start, problem));
        }
    }
    for rule in table.get("rule").map(items).unwrap_or_default() {
        if SUBJECT_KEYS
            .iter()
            .all(|key| rule.get_ref().get(key).is_none())
        {
            let problem = "a [[rule]] needs one of `command`, `tool`, `read`, `write`, `url`, `adds` and `removes`";
            return Err(file.fault_at(rule.span().start, problem.into()));
        }
    }
    check_programs(file, table)?;
    check_requires(file, table)?;
    for profile in subtable(table, "profile")
        .into_iter()
        .flat_map(DeTable::values)
    {
        let Some(profile) = profile.get_ref().as_table() else {
            continue;
        };
        if let Some(nested) = profile.get("profile") {
            let problem = "a profile cannot hold another `profile`";
            return Err(file.fault_at(nested.span().start, problem.into()));
        }
        check_table(file, profile, rule_ids)?;
    }
    Ok(())
}

/// Each `[[program]]` must say something, and must not contradict itself.
fn check_programs(file: &PolicyFile, table: &DeTable) -> Result<(), Fault> {
    for entry in table.get("program").map(items).unwrap_or_default() {
        if let Ok(program) = Program::deserialize(ValueDeserializer::from(entry.clone()))
            && let Some(problem) = program.contradiction()
        {
            return Err(file.fault_at(entry.span().start, problem.into()));
        }
    }
    Ok(())
}

/// Each `[[require]]` must ask for something.
fn check_requires(file: &PolicyFile, table: &DeTable) -> Result<(), Fault> {
    for entry in table.get("require").map(items).unwrap_or_default() {
        let mut values = ["run", "touch"]
            .iter()
            .filter_map(|key| entry.get_ref().get(key));
        if values.all(|value| items(value).is_empty()) {
            let problem = "`require`: missing key `run` or `touch`, or its list is empty";
            return Err(file.fault_at(entry.span().start, problem.into()));
        }
    }
    Ok(())
}

/// Why `[rules]` may not set a level for `id`, if it may not.
fn problem_with_level_of(id: &str, rule_ids: &[&str]) -> Option<String> {
    if id == "catastrophe" {
        return Some("`rules.catastrophe`: no setting changes this rule; remove the line".into());
    }
    if id == TeamRule::FAMILY {
        return Some("`rules.team-rule`: name the [[rule]] by its own id".into());
    }
    if !rule_ids.contains(&id) {
        return Some(unknown("rule", id, rule_ids));
    }
    None
}

/// Reads a table as a policy.
pub fn deserialize(table: DeTable) -> Result<Policy, toml::de::Error> {
    Policy::deserialize(Deserializer::from(Spanned::new(0..0, table)))
}

/// The table under `key`, if there is one.
pub fn subtable<'a, 'text>(table: &'a DeTable<'text>, key: &str) -> Option<&'a DeTable<'text>> {
    table.get(key)?.get_ref().as_table()
}

/// The items of a list. A list of one may be written as just that item.
pub fn items<'a, 'text>(value: &'a Value<'text>) -> &'a [Value<'text>] {
    match value.get_ref().as_array() {
        Some(items) => items,
        None => slice::from_ref(value),
    }
}
