//! Where a project's policy is less strict than the user's own.
//!
//! The project's value applies all the same. This only finds out what the user should be told, by
//! comparing the policy in force with the one that their own file would make alone.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::keys::Policy;
use super::list::List;
use super::loading::load;
use super::origins::{Origins, load_with_origins};
use super::sources::{FILE_NAMES, Sources};
use super::values::{Level, Mode, OnError};
use crate::util::text;

// How many characters a notice spends on each of its parts.
const LAYER_CHARS: usize = 100;
const ALL_SETTINGS_CHARS: usize = 600;
const SETTING_CHARS: usize = 120;
const ITEMS_CHARS: usize = 60;

/// A sentence for each of the project's files that lowers something. There are none if the user has
/// no policy of their own.
///
/// `usual_level` gives a built-in rule's level where no policy sets it.
pub fn lowerings(sources: &Sources, usual_level: fn(&str) -> Option<Level>) -> Vec<String> {
    let Some(user_file) = sources.user_file.as_ref().filter(|file| file.exists()) else {
        return Vec::new();
    };
    if !FILE_NAMES
        .iter()
        .any(|name| sources.project.join(name).exists())
    {
        return Vec::new();
    }
    // A broken policy is reported by other means.
    let Ok((merged, origins)) = load_with_origins(sources) else {
        return Vec::new();
    };
    let alone = Sources {
        user_file: None,
        instead: Some(user_file.clone()),
        ..sources.clone()
    };
    // The profile may be one that only the project defines.
    let own = load(&alone).unwrap_or_else(|error| *error.fallback);
    let mut comparison = Comparison {
        origins: &origins,
        lowered_by_layer: BTreeMap::new(),
    };
    comparison.compare_switches(&own, &merged);
    comparison.compare_rules(&own, &merged, usual_level);
    comparison.compare_lists(&own, &merged);
    comparison.compare_limits(&own, &merged);
    comparison.into_sentences()
}

/// What has been found so far. Throughout, `own` is the user's policy and `merged` the one in force.
struct Comparison<'a> {
    origins: &'a Origins,
    /// What was lowered, by the layer that did it.
    lowered_by_layer: BTreeMap<String, Vec<String>>,
}

impl Comparison<'_> {
    fn into_sentences(self) -> Vec<String> {
        let mut sentences = Vec::new();
        for (layer, settings) in &self.lowered_by_layer {
            let settings = text::list(settings, ALL_SETTINGS_CHARS);
            sentences.push(format!("{layer} lowers your own policy: {settings}"));
        }
        sentences
    }

    /// Notes a lowered setting, if one of the project's files set it.
    ///
    /// `how` continues a sentence that starts with the key.
    fn add(&mut self, key: &str, how: impl Display) {
        let Some(layer) = self.origins.get(key).and_then(|layers| layers.last()) else {
            return;
        };
        if !FILE_NAMES.iter().any(|name| layer.ends_with(name)) {
            return;
        }
        self.lowered_by_layer
            .entry(text::excerpt(layer, LAYER_CHARS))
            .or_default()
            .push(text::excerpt(&format!("{key} {how}"), SETTING_CHARS));
    }

    fn compare_switches(&mut self, own: &Policy, merged: &Policy) {
        if own.mode == Mode::Enforce && merged.mode == Mode::Observe {
            self.add("mode", "= \"observe\"");
        }
        if own.on_error == OnError::Deny && merged.on_error == OnError::Pass {
            self.add("on_error", "= \"pass\"");
        }
        self.compare_switch("unattended", own.unattended, merged.unattended);
        self.compare_switch("plan_only", own.plan_only, merged.plan_only);
        self.compare_switch(
            "shell.read_only",
            own.shell.read_only,
            merged.shell.read_only,
        );
        self.compare_switch(
            "shell.inside_project",
            own.shell.inside_project,
            merged.shell.inside_project,
        );
        self.compare_switch("sql.read_only", own.sql.read_only, merged.sql.read_only);
    }

    fn compare_switch(&mut self, key: &str, own: bool, merged: bool) {
        if own && !merged {
            self.add(key, "= false");
        }
    }

    fn compare_rules(
        &mut self,
        own: &Policy,
        merged: &Policy,
        usual_level: fn(&str) -> Option<Level>,
    ) {
        for id in merged.rules.keys() {
            let own_rule = own.team_rules.iter().find(|rule| rule.id == *id);
            let before = own
                .level(id)
                .or(own_rule.map(|rule| rule.action))
                .or_else(|| usual_level(id));
            if let (Some(before), Some(after)) = (before, merged.level(id))
                && strictness(after) < strictness(before)
            {
                self.add(&format!("rules.{id}"), format_args!("= \"{after}\""));
            }
        }
    }

    fn compare_lists(&mut self, own: &Policy, merged: &Policy) {
        let own_lists = permissions(own);
        for (key, items) in permissions(merged) {
            if let Some(own_items) = own_lists.get(key) {
                self.add_extra_items(key, "adds", &items, own_items);
            }
        }
        self.add_extra_items(
            "git.protected",
            "drops",
            &own.git.protected,
            &merged.git.protected,
        );
        self.add_extra_items(
            "sql.tools",
            "drops",
            &own.sql.tools.written(),
            &merged.sql.tools.written(),
        );
    }

    /// Notes the `items` that are not among the `others`.
    ///
    /// Patterns are compared as they are written, so one that only narrows another is named too.
    fn add_extra_items(&mut self, key: &str, verb: &str, items: &[String], others: &[String]) {
        let extra: Vec<&String> = items.iter().filter(|item| !others.contains(item)).collect();
        if !extra.is_empty() {
            self.add(
                key,
                format_args!("{verb} {}", text::list(&extra, ITEMS_CHARS)),
            );
        }
    }

    /// Only a limit that the user chose counts: a project may well need more than a default.
    fn compare_limits(&mut self, own: &Policy, merged: &Policy) {
        let defaults = ceilings(&Policy::default());
        let in_force = ceilings(merged);
        for (key, own_limit) in ceilings(own) {
            let is_chosen = defaults.get(key) != Some(&own_limit);
            let is_raised = in_force.get(key).is_none_or(|&limit| limit > own_limit);
            if is_chosen && is_raised {
                self.add(key, "is raised");
            }
        }
    }
}

fn strictness(level: Level) -> u8 {
    match level {
        Level::Off => 0,
        Level::Note => 1,
        Level::Ask => 2,
        Level::Deny => 3,
    }
}

/// The lists in which each item permits something. One that is absent permits everything.
fn permissions(policy: &Policy) -> BTreeMap<&'static str, Vec<String>> {
    let Policy { files, shell, .. } = policy;
    // Under `read_only`, the list opens what would otherwise be closed.
    let commands = match &shell.allow {
        Some(allowed) => Some(allowed.written()),
        None if shell.read_only => Some(Vec::new()),
        None => None,
    };
    let plans = if policy.plan_only {
        Some(files.plan.written())
    } else {
        None
    };
    [
        ("files.read", files.read.as_ref().map(|list| list.written())),
        (
            "files.write",
            files.write.as_ref().map(|list| list.written()),
        ),
        ("files.not_secret", Some(files.not_secret.written())),
        ("files.plan", plans),
        ("files.roots", Some(files.roots.clone())),
        ("program", permitted_programs(policy)),
        ("shell.allow", commands),
        ("shell.env", shell.env.as_ref().map(|list| list.written())),
        (
            "network.allow",
            policy.network.allow.as_ref().map(List::written),
        ),
        (
            "tools.allow",
            policy.tools.allow.as_ref().map(|list| list.written()),
        ),
    ]
    .into_iter()
    .filter_map(|(key, items)| Some((key, items?)))
    .collect()
}

/// The commands that a `[[program]]` lets through. `None` if the policy holds none back anyway.
fn permitted_programs(policy: &Policy) -> Option<Vec<String>> {
    if policy.shell.allow.is_none() && !policy.shell.read_only && !policy.plan_only {
        return None;
    }
    let permitted = policy.programs.iter().filter(|program| program.permits());
    Some(
        permitted
            .map(|program| program.command.to_string())
            .collect(),
    )
}

/// The numbers that permit more as they grow. One that is absent sets no limit.
fn ceilings(policy: &Policy) -> BTreeMap<&'static str, u64> {
    let Policy { budget, repeat, .. } = policy;
    [
        ("budget.calls", Some(budget.calls)),
        ("budget.subagents", Some(budget.subagents)),
        ("budget.depth", Some(budget.depth)),
        ("budget.minutes", budget.minutes.map(|time| time.as_secs())),
        ("budget.output_tokens", budget.output_tokens),
        ("repeat.note_at", Some(repeat.note_at as u64)),
        ("repeat.deny_at", Some(repeat.deny_at as u64)),
        ("repeat.halt_at", Some(repeat.halt_at as u64)),
        (
            "shell.max_timeout",
            policy.shell.max_timeout.map(|time| time.as_secs()),
        ),
        ("sql.max_rows", policy.sql.max_rows.map(|rows| rows as u64)),
        ("output.max_bytes", Some(policy.output.max_bytes)),
        ("retry.times", Some(policy.retry.times as u64)),
    ]
    .into_iter()
    .filter_map(|(key, limit)| Some((key, limit?)))
    .collect()
}
