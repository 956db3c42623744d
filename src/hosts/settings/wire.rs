//! What a settings file should say once toolrail is installed, or uninstalled.
//!
//! Each function takes the file's text and returns the new one. A host's [`Format`] decides what
//! our entries look like and where they go; `rewrite` puts them there.

use std::path::Path;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::command::{Executable, HookOptions, PROGRAM_NAME};
use super::entry::snake_case;
use super::items::{Addition, PLUGIN_ID};
use super::rewrite::replace_entries;
use super::syntax::Syntax;
use super::{adapter, json};
use crate::hosts::wiring::{Events, Format, Groups, TIMEOUT_SECONDS};
use crate::model::Hook;

/// A file of [`Format::Versioned`] that has no hooks yet.
const EMPTY_VERSIONED: &str = "{\n  \"version\": 1\n}\n";

/// The text of a host's settings file with exactly the entries that run `executable`.
pub fn wired(
    text: &str,
    format: &Format,
    options: HookOptions,
    executable: &Executable,
) -> Result<String> {
    match format {
        Format::Groups(groups) | Format::Bridged { groups, .. } => {
            with_groups(text, groups, options, executable)
        }
        Format::Versioned(events) => with_versioned(text, events, options, executable),
        Format::Commands(events) => with_commands(text, events, options, executable),
        Format::Adapter(source) => {
            if !text.trim().is_empty() && !adapter::is_adapter(text) {
                bail!("toolrail did not write this file; move it aside first");
            }
            Ok(adapter::running(source, executable, options))
        }
    }
}

/// The text of a list of plugins, with one that loads the hooks in `hooks_file`.
pub fn with_plugin(text: &str, plugin: &str, hooks_file: &Path) -> Result<String> {
    let config = json!({"configPath": hooks_file.to_string_lossy()});
    let addition = Addition {
        keys: Vec::new(),
        item: json!({"insert": [{"id": PLUGIN_ID, "name": plugin, "config": config}]}),
    };
    replace_entries(text, Syntax::of(text), &[addition])
}

/// The text without our entries, and without the lists and tables that held nothing else.
pub fn unwired(text: &str) -> Result<String> {
    if adapter::is_adapter(text) {
        return Ok(String::new());
    }
    // A file that never mentions us is none of our business, even if it does not parse.
    if !text.contains(PROGRAM_NAME) {
        return Ok(text.to_owned());
    }
    let rest = replace_entries(text, Syntax::of(text), &[])?;
    if rest == EMPTY_VERSIONED {
        return Ok(String::new());
    }
    Ok(rest)
}

fn with_groups(
    text: &str,
    groups: &Groups,
    options: HookOptions,
    executable: &Executable,
) -> Result<String> {
    let document = json::parse_as_host(groups, text)?;
    // In a host that fails closed, the shell's exit 127 for a missing program blocks every call.
    let needs_guard = groups.fails_closed || matches!(executable, Executable::OnPath);
    let mut additions = Vec::new();
    for &(event, hook) in groups.events {
        let command = if needs_guard {
            executable.guarded_command(hook, options, 1)
        } else {
            executable.command(hook, options)
        };
        let entry = json!({"type": "command", "command": command, "timeout": groups.timeout});
        additions.push(Addition {
            keys: event_keys(groups, &document, event),
            item: json!({"hooks": [entry]}),
        });
    }
    replace_entries(text, Syntax::Json, &additions)
}

fn with_versioned(
    text: &str,
    events: Events,
    options: HookOptions,
    executable: &Executable,
) -> Result<String> {
    let text = if text.trim().is_empty() {
        EMPTY_VERSIONED
    } else {
        text
    };
    let mut additions = Vec::new();
    for &(event, hook) in events {
        // Any failure before a call denies it, so only the other hooks report a missing executable.
        let exit_code = if hook == Hook::Pre { 0 } else { 1 };
        let command = executable.guarded_command(hook, options, exit_code);
        additions.push(Addition {
            keys: vec!["hooks".into(), event.into()],
            item: json!({"type": "command", "bash": command, "timeoutSec": TIMEOUT_SECONDS}),
        });
    }
    replace_entries(text, Syntax::Json, &additions)
}

fn with_commands(
    text: &str,
    events: Events,
    options: HookOptions,
    executable: &Executable,
) -> Result<String> {
    let mut additions = Vec::new();
    for &(event, hook) in events {
        let command = executable.command(hook, options);
        additions.push(Addition {
            keys: vec!["hooks".into(), event.into()],
            item: json!({"command": command, "timeout": TIMEOUT_SECONDS}),
        });
    }
    replace_entries(text, Syntax::of(text), &additions)
}

/// The keys that lead to an event's list. Where the host allows several styles, the file's is kept.
fn event_keys(groups: &Groups, document: &Value, event: &str) -> Vec<String> {
    if !groups.allows_bare_events {
        return vec!["hooks".into(), event.into()];
    }
    let has_bare_events = document
        .as_object()
        .is_some_and(|top| !top.is_empty() && !top.contains_key("hooks"));
    if has_bare_events {
        return vec![spelling_in(document, event)];
    }
    vec!["hooks".into(), spelling_in(&document["hooks"], event)]
}

/// The event's name in snake case if `table` already has it so, and otherwise as it is.
fn spelling_in(table: &Value, event: &str) -> String {
    let snake = snake_case(event);
    if table.get(&snake).is_some() {
        snake
    } else {
        event.to_owned()
    }
}
