//! Our entries in a host's settings: finding, adding and removing them. Text in, text out.

mod command;
mod file;
mod json;
mod switches;
mod yaml;

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::{Value, json};

pub use self::command::Executable;
pub use self::file::{Edit, read};
pub use self::switches::{may_switch_off, off_switches};
use super::Host;
use super::wiring::{Format, Groups, TIMEOUT_SECONDS};
use crate::model::Hook;
use crate::util::text;

/// The first line of each adapter, after its comment sign.
const ADAPTER_MARK: &str = "Written by `toolrail install`";
/// An adapter's line that names the executable, before the quoted name.
const ADAPTER_PROGRAM: &str = "TOOLRAIL = ";
/// The id of our item in a list of plugins.
const PLUGIN_ID: &str = "toolrail";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// The host's name for the event.
    pub event: String,
    pub command: String,
    /// The pattern that limits it to some tools.
    pub matcher: Option<String>,
    /// Its indices below the event, as in `0:1`.
    pub position: String,
}

impl Entry {
    pub fn hook(&self) -> Option<Hook> {
        command::read(&self.command).map(|(_, hook)| hook)
    }

    pub fn program(&self) -> Option<PathBuf> {
        command::read(&self.command).map(|(program, _)| program)
    }
}

/// An item, and the keys that lead to the list in which it belongs.
struct Addition {
    keys: Vec<String>,
    item: Value,
}

#[derive(Clone, Copy)]
enum Syntax {
    Json,
    Yaml,
}

impl Syntax {
    /// JSON is also YAML, and some programs write a YAML file so.
    fn of(text: &str) -> Syntax {
        let text = text.trim();
        if text.starts_with(['{', '[', '/']) && !matches!(text, "{}" | "[]") {
            Syntax::Json
        } else {
            Syntax::Yaml
        }
    }
}

impl Groups {
    fn parse(&self, text: &str) -> Result<Value> {
        if self.allows_comments {
            json::parse(text)
        } else {
            json::parse_strictly(text)
        }
    }
}

impl Format {
    /// Why the host could not read this text.
    pub fn fault_in(&self, text: &str) -> Option<anyhow::Error> {
        match self {
            Format::Groups(groups) | Format::Bridged { groups, .. } => groups.parse(text).err(),
            Format::Commands(_) => yaml::parse(text).err(),
            Format::Adapter(_) => None,
        }
    }

    /// False for a pre hook under an event that does not come before a call.
    pub fn fires(&self, entry: &Entry) -> bool {
        let (events, any_case) = match self {
            Format::Groups(groups) | Format::Bridged { groups, .. } => {
                (groups.events, groups.allows_bare_events)
            }
            Format::Commands(events) => (*events, false),
            Format::Adapter(_) => return true,
        };
        let is_named =
            |name: &str| entry.event == name || (any_case && entry.event == snake_case(name));
        entry.hook() != Some(Hook::Pre)
            || events
                .iter()
                .any(|&(name, hook)| hook == Hook::Pre && is_named(name))
    }
}

/// JSON, with or without comments, or YAML. Null if it is neither.
pub fn parse(text: &str) -> Value {
    let text = text.trim_start_matches('\u{FEFF}');
    json::parse(text)
        .or_else(|_| yaml::parse(text))
        .unwrap_or_default()
}

/// Our entries in the text of any host's settings file or adapter.
pub fn entries(text: &str) -> Vec<Entry> {
    if is_adapter(text) {
        let quoted = text
            .lines()
            .find_map(|line| Some(line.split_once(ADAPTER_PROGRAM)?.1));
        let Some(program) = quoted.and_then(|quoted| serde_json::from_str::<String>(quoted).ok())
        else {
            return Vec::new();
        };
        // Every line of an adapter is part of its hooks, so any change to it makes them other entries.
        let event = format!("adapter {:x}", text::hash(text));
        let entry = |hook: Hook| {
            let command = format!("{} {}", text::shell_word(&program), hook.subcommand());
            Entry {
                event: event.clone(),
                command,
                ..Entry::default()
            }
        };
        return Hook::ALL.map(entry).into();
    }
    entries_of(&parse(text))
}

fn entries_of(document: &Value) -> Vec<Entry> {
    fn visit(value: &Value, at: &Entry, found: &mut Vec<Entry>) {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let mut at = at.clone();
        at.matcher = text(&value["matcher"]).or(at.matcher);
        match value {
            _ if is_ours(value) => {
                let command =
                    text(&value["command"]).or_else(|| text(&value["config"]["configPath"]));
                found.push(Entry {
                    command: command.unwrap_or_default(),
                    ..at
                });
            }
            Value::Object(fields) => {
                for (key, field) in fields {
                    let event = if key == "hooks" { &at.event } else { key };
                    visit(
                        field,
                        &Entry {
                            event: event.clone(),
                            ..at.clone()
                        },
                        found,
                    );
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    let position = format!("{}:{index}", at.position)
                        .trim_start_matches(':')
                        .to_owned();
                    visit(
                        item,
                        &Entry {
                            position,
                            ..at.clone()
                        },
                        found,
                    );
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    visit(document, &Entry::default(), &mut found);
    found
}

fn is_ours(item: &Value) -> bool {
    item["command"].as_str().and_then(command::read).is_some()
        || (item["id"] == PLUGIN_ID && item["config"]["configPath"].is_string())
}

fn is_adapter(text: &str) -> bool {
    text.lines()
        .next()
        .is_some_and(|line| line.contains(ADAPTER_MARK))
}

/// The text of a host's settings file with exactly the entries that run `executable`.
pub fn wired(host: &dyn Host, text: &str, executable: &Executable) -> Result<String> {
    let name = host.capabilities().name;
    match &host.wiring().format {
        Format::Groups(groups) | Format::Bridged { groups, .. } => {
            let document = groups.parse(text)?;
            let addition = |&(event, hook): &(&str, Hook)| {
                let command = executable.shell_command(hook, name, groups.fails_closed);
                let item = json!({"hooks": [{"type": "command", "command": command, "timeout": groups.timeout}]});
                Addition {
                    keys: event_keys(groups, &document, event),
                    item,
                }
            };
            replaced(
                text,
                Syntax::Json,
                &groups.events.iter().map(addition).collect::<Vec<_>>(),
            )
        }
        Format::Commands(events) => {
            let addition = |&(event, hook): &(&str, Hook)| {
                let item =
                    json!({"command": executable.command(hook, name), "timeout": TIMEOUT_SECONDS});
                Addition {
                    keys: vec!["hooks".into(), event.into()],
                    item,
                }
            };
            replaced(
                text,
                Syntax::of(text),
                &events.iter().map(addition).collect::<Vec<_>>(),
            )
        }
        Format::Adapter(_) if !text.trim().is_empty() && !is_adapter(text) => {
            bail!("toolrail did not write this file; move it aside first")
        }
        Format::Adapter(source) => {
            let line = |program: &str| format!("{ADAPTER_PROGRAM}{}", json!(program));
            Ok(source.replacen(&line("toolrail"), &line(executable.program()), 1))
        }
    }
}

/// The text of a list of plugins, with one that loads the hooks in `hooks_file`.
pub fn with_plugin(text: &str, plugin: &str, hooks_file: &Path) -> Result<String> {
    let config = json!({"configPath": hooks_file.to_string_lossy()});
    let item = json!({"insert": [{"id": PLUGIN_ID, "name": plugin, "config": config}]});
    replaced(
        text,
        Syntax::of(text),
        &[Addition {
            keys: Vec::new(),
            item,
        }],
    )
}

/// The text without our entries, and without the lists and tables that held nothing else.
pub fn unwired(text: &str) -> Result<String> {
    if is_adapter(text) {
        return Ok(String::new());
    }
    if !text.contains("toolrail") {
        return Ok(text.to_owned());
    }
    replaced(text, Syntax::of(text), &[])
}

fn event_keys(groups: &Groups, document: &Value, event: &str) -> Vec<String> {
    if !groups.allows_bare_events {
        return vec!["hooks".into(), event.into()];
    }
    let is_bare = document
        .as_object()
        .is_some_and(|top| !top.is_empty() && !top.contains_key("hooks"));
    let table = if is_bare {
        document
    } else {
        &document["hooks"]
    };
    let key = Some(snake_case(event))
        .filter(|key| table.get(key).is_some())
        .unwrap_or(event.into());
    if is_bare {
        vec![key]
    } else {
        vec!["hooks".into(), key]
    }
}

pub fn snake_case(name: &str) -> String {
    let word = |c: char| {
        c.is_uppercase()
            .then_some('_')
            .into_iter()
            .chain(c.to_lowercase())
    };
    name.chars()
        .flat_map(word)
        .skip_while(|&c| c == '_')
        .collect()
}

/// Takes out our entries and puts in `additions`, unless they are the same. The result is read back,
/// so that a layout that the editors misread is refused rather than damaged.
fn replaced(text: &str, syntax: Syntax, additions: &[Addition]) -> Result<String> {
    let before = match syntax {
        Syntax::Json => json::parse(text)?,
        Syntax::Yaml => yaml::parse(text)?,
    };
    let summary = |document: &Value| {
        let mut entries: Vec<_> = entries_of(document)
            .into_iter()
            .map(|entry| (entry.event, entry.command, entry.matcher))
            .collect();
        entries.sort();
        entries
    };
    let nested = |addition: &Addition| {
        addition
            .keys
            .iter()
            .rev()
            .fold(json!([addition.item]), |inner, key| json!({key: inner}))
    };
    let wanted = summary(&additions.iter().map(nested).collect());
    if summary(&before) == wanted {
        return Ok(text.to_owned());
    }
    let edited = match syntax {
        Syntax::Json => json::edit(text, additions)?,
        Syntax::Yaml => yaml::edit(text, additions),
    };
    let after = parse(&edited);
    if summary(&after) != wanted || others(&after) != others(&before) {
        let remedy = match syntax {
            Syntax::Json => "give each key once",
            Syntax::Yaml => "write the hooks as an indented block, one item to a line",
        };
        bail!("its layout is one that toolrail cannot edit safely; {remedy}");
    }
    Ok(edited)
}

/// What a document says apart from our entries. `None` if that is nothing.
fn others(value: &Value) -> Option<Value> {
    match value {
        _ if value.is_null() || is_ours(value) || is_group_of_ours(value) => None,
        Value::Array(items) => Some(items.iter().filter_map(others).collect::<Vec<_>>())
            .filter(|items| !items.is_empty())
            .map(Value::from),
        Value::Object(fields) => {
            let kept = fields
                .iter()
                .filter_map(|(key, field)| Some((key.clone(), others(field)?)));
            Some(kept.collect::<serde_json::Map<_, _>>())
                .filter(|fields| !fields.is_empty())
                .map(Value::from)
        }
        scalar => Some(scalar.clone()),
    }
}

/// Whether a list's item only wraps our entries, perhaps with a matcher.
fn is_group_of_ours(item: &Value) -> bool {
    let inner = item["hooks"].as_array().or(item["insert"].as_array());
    inner.is_some_and(|entries| !entries.is_empty() && entries.iter().all(is_ours))
}

#[cfg(test)]
mod tests;
