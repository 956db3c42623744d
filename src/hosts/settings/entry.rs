//! Finds our hooks in the text of a settings file.
//!
//! The search does not need to know the host. It walks the whole document, and takes the key above
//! each of our items for the name of its event.

use std::path::PathBuf;

use serde_json::Value;

use super::{adapter, command, items, syntax};
use crate::model::{Hook, HookSource};
use crate::util::{hash, text};

/// One hook that runs toolrail, or the plugin that loads such hooks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Entry {
    /// The host's name for the event.
    pub event: String,
    /// The command line. For a plugin, this is the path of the file that it loads.
    pub command: String,
    /// The pattern that limits the hook to some tools.
    pub matcher: Option<String>,
    /// The index in each list on the way to the entry, as in `0:1`.
    pub position: String,
}

impl Entry {
    /// The subcommand that it runs. A plugin has none.
    pub fn hook(&self) -> Option<Hook> {
        Some(command::parse(&self.command)?.hook)
    }

    /// The executable, as the command line spells it. A plugin has none.
    pub fn program(&self) -> Option<PathBuf> {
        Some(command::parse(&self.command)?.program)
    }

    /// The installation that it belongs to.
    pub fn source(&self) -> HookSource {
        command::parse(&self.command).map_or_else(HookSource::default, |command| command.source)
    }

    /// The event as hosts that use snake case spell it.
    pub fn snake_case_event(&self) -> String {
        snake_case(&self.event)
    }
}

/// Turns `PreToolUse` into `pre_tool_use`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for c in name.chars() {
        if c.is_uppercase() {
            snake.push('_');
        }
        snake.extend(c.to_lowercase());
    }
    snake.trim_start_matches('_').to_owned()
}

/// Our entries in the text of any host's settings file or adapter.
pub fn entries(text: &str) -> Vec<Entry> {
    if adapter::is_adapter(text) {
        return adapter_entries(text);
    }
    document_entries(&syntax::parse(text))
}

/// An adapter calls all of our hooks, so it counts as an entry for each.
fn adapter_entries(source: &str) -> Vec<Entry> {
    let Some(program) = adapter::program(source) else {
        return Vec::new();
    };
    let program = text::shell_word(&program);
    // Any line of an adapter could disable it, so a changed adapter must have different entries.
    let event = format!("adapter {:x}", hash::stable(source));
    let via = if adapter::serves_all_projects(source) {
        " --via user"
    } else {
        ""
    };
    Hook::ALL
        .into_iter()
        .map(|hook| Entry {
            event: event.clone(),
            command: format!("{program} {}{via}", hook.subcommand()),
            ..Entry::default()
        })
        .collect()
}

/// Our entries in a parsed settings file.
pub fn document_entries(document: &Value) -> Vec<Entry> {
    let mut found = Vec::new();
    collect(document, Entry::default(), &mut found);
    found
}

/// Adds the entries at or below `value`. `context` holds what the levels above say about them.
fn collect(value: &Value, mut context: Entry, found: &mut Vec<Entry>) {
    if let Some(matcher) = value["matcher"].as_str() {
        context.matcher = Some(matcher.to_owned());
    }
    if items::is_entry(value) {
        let loaded_file = value["config"]["configPath"].as_str();
        let command = items::command_of(value).or(loaded_file);
        context.command = command.unwrap_or_default().to_owned();
        found.push(context);
        return;
    }
    match value {
        Value::Object(fields) => {
            for (key, field) in fields {
                let mut inner = context.clone();
                if key != "hooks" {
                    inner.event.clone_from(key);
                }
                collect(field, inner, found);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                let mut inner = context.clone();
                if !inner.position.is_empty() {
                    inner.position.push(':');
                }
                inner.position.push_str(&index.to_string());
                collect(item, inner, found);
            }
        }
        _ => {}
    }
}
