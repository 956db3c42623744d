//! Where a project's policy is less strict than the user's own.
//!
//! The project's value applies all the same. This only finds out what the user should be told, by
//! comparing the policy in force with the one that their own file would make alone.

use std::collections::BTreeMap;
use std::fmt::Display;

use super::{
    FILE_NAMES, Level, List, Mode, OnError, Origins, Policy, Sources, load, load_with_origins,
};
use crate::util::text;

/// A sentence for each of the project's files that lowers something. None if the user has no policy.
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
    let mut lowered = Lowered {
        origins: &origins,
        by_file: BTreeMap::new(),
    };
    lowered.switches(&own, &merged);
    lowered.rules(&own, &merged, usual_level);
    lowered.lists(&own, &merged);
    lowered.limits(&own, &merged);
    lowered
        .by_file
        .iter()
        .map(|(file, settings)| {
            format!(
                "{file} lowers your own policy: {}",
                text::list(settings, 600)
            )
        })
        .collect()
}

struct Lowered<'a> {
    origins: &'a Origins,
    /// What was lowered, by the layer that did it.
    by_file: BTreeMap<String, Vec<String>>,
}

impl Lowered<'_> {
    /// `how` continues a sentence that starts with the key.
    fn add(&mut self, key: &str, how: impl Display) {
        let layer = self.origins.get(key).and_then(|layers| layers.last());
        if let Some(layer) = layer.filter(|it| FILE_NAMES.iter().any(|name| it.ends_with(name))) {
            let settings = self.by_file.entry(text::excerpt(layer, 100)).or_default();
            settings.push(text::excerpt(&format!("{key} {how}"), 120));
        }
    }

    fn switches(&mut self, own: &Policy, merged: &Policy) {
        if own.mode == Mode::Enforce && merged.mode == Mode::Observe {
            self.add("mode", "= \"observe\"");
        }
        if own.on_error == OnError::Deny && merged.on_error == OnError::Pass {
            self.add("on_error", "= \"pass\"");
        }
        self.switch("unattended", own.unattended, merged.unattended);
        self.switch("plan_only", own.plan_only, merged.plan_only);
        self.switch(
            "shell.read_only",
            own.shell.read_only,
            merged.shell.read_only,
        );
        self.switch(
            "shell.inside_project",
            own.shell.inside_project,
            merged.shell.inside_project,
        );
        self.switch("sql.read_only", own.sql.read_only, merged.sql.read_only);
    }

    fn switch(&mut self, key: &str, own: bool, merged: bool) {
        if own && !merged {
            self.add(key, "= false");
        }
    }

    fn rules(&mut self, own: &Policy, merged: &Policy, usual_level: fn(&str) -> Option<Level>) {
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

    fn lists(&mut self, own: &Policy, merged: &Policy) {
        let own_lists = permissions(own);
        for (key, items) in permissions(merged) {
            if let Some(own_items) = own_lists.get(key) {
                self.difference(key, "adds", &items, own_items);
            }
        }
        self.difference(
            "git.protected",
            "drops",
            &own.git.protected,
            &merged.git.protected,
        );
        self.difference(
            "sql.tools",
            "drops",
            &own.sql.tools.written(),
            &merged.sql.tools.written(),
        );
    }

    /// Patterns are compared as they are written, so one that only narrows another is named too.
    fn difference(&mut self, key: &str, verb: &str, items: &[String], others: &[String]) {
        let extra: Vec<&String> = items.iter().filter(|it| !others.contains(it)).collect();
        if !extra.is_empty() {
            self.add(key, format_args!("{verb} {}", text::list(&extra, 60)));
        }
    }

    /// Only a limit that the user chose counts: a project may well need more than a default.
    fn limits(&mut self, own: &Policy, merged: &Policy) {
        let (defaults, merged) = (ceilings(&Policy::default()), ceilings(merged));
        for (key, limit) in ceilings(own) {
            if defaults.get(key) != Some(&limit) && merged.get(key).is_none_or(|it| *it > limit) {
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
    let commands = shell
        .allow
        .as_ref()
        .map(List::written)
        .or(shell.read_only.then(Vec::new));
    [
        ("files.read", files.read.as_ref().map(|it| it.written())),
        ("files.write", files.write.as_ref().map(|it| it.written())),
        ("files.not_secret", Some(files.not_secret.written())),
        ("files.plan", policy.plan_only.then(|| files.plan.written())),
        ("program", permitted_programs(policy)),
        ("shell.allow", commands),
        ("shell.env", shell.env.as_ref().map(|it| it.written())),
        (
            "network.allow",
            policy.network.allow.as_ref().map(List::written),
        ),
        (
            "tools.allow",
            policy.tools.allow.as_ref().map(|it| it.written()),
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
        ("budget.minutes", budget.minutes.map(|it| it.as_secs())),
        ("budget.output_tokens", budget.output_tokens),
        ("repeat.note_at", Some(repeat.note_at as u64)),
        ("repeat.deny_at", Some(repeat.deny_at as u64)),
        ("repeat.halt_at", Some(repeat.halt_at as u64)),
        (
            "shell.max_timeout",
            policy.shell.max_timeout.map(|it| it.as_secs()),
        ),
        ("sql.max_rows", policy.sql.max_rows.map(|it| it as u64)),
        ("output.max_bytes", Some(policy.output.max_bytes)),
        ("retry.times", Some(policy.retry.times as u64)),
    ]
    .into_iter()
    .filter_map(|(key, limit)| Some((key, limit?)))
    .collect()
}
