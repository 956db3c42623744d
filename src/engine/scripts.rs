//! Showing the project's scripts to the rules that look inside them.
//!
//! Every rule judges the command line first. Those with [`Rule::sees_scripts`] then judge the call again,
//! with the certain effects of its scripts among its own. A rule need not know which reading it is given.

use std::collections::BTreeSet;

use super::findings::Findings;
use crate::analysis::{Context, ScriptView, secret_files};
use crate::model::{Effect, EffectKind, Effects, Run};
use crate::policy::Level;
use crate::rules::{Act, Finding, Rule};
use crate::shell;
use crate::workspace::Keep;

/// How many characters a message spends on the command line's command, and on the script's.
const MAX_STARTER_CHARS: usize = 40;
const MAX_COMMAND_CHARS: usize = 60;

/// What `rule` finds in the call with its scripts. The message says which command of a script is meant.
pub fn check(cx: &Context, view: &ScriptView, rule: &Rule) -> Option<Finding> {
    let mut finding = (rule.check)(&cx.with_scripts(view))?;
    if finding.refuses()
        && let Some(origin) = origin(cx, view.effects(), rule, finding.level)
        && let Some(message) = &mut finding.message
    {
        message.what = format!("{origin} {}", message.what);
    }
    Some(finding)
}

/// The sentence "`npm run reset` runs `git clean -fdx`."
///
/// A finding does not say which effect it is about. So the rule is shown ever shorter beginnings of the
/// call, until the command is found with which it starts to object.
fn origin(cx: &Context, effects: &Effects, rule: &Rule, level: Level) -> Option<String> {
    let ends = ends_of_commands(effects);
    let passing = ends.partition_point(|&end| {
        let beginning = Effects {
            list: effects.list[..end].to_vec(),
            ..Effects::default()
        };
        let finding = (rule.check)(&cx.with_scripts(&ScriptView::of(&beginning)));
        finding.is_none_or(|finding| strictness(finding.level) < strictness(level))
    });
    let last = ends.get(passing)? - 1;
    let effect = &effects.list[last];
    let starter = effects.run_at(effect.script?)?;
    let command = effects.run_at(command_of(last, effect)?)?;
    let starter_text = quoted(starter, MAX_STARTER_CHARS);
    if std::ptr::eq(starter, command) || has_unreadable_script(cx) {
        return Some(format!("{starter_text} runs a script."));
    }
    let command_text = quoted(command, MAX_COMMAND_CHARS);
    Some(format!("{starter_text} runs {command_text}."))
}

/// Whether the policy keeps any of the call's scripts from the model, so that none may be quoted.
fn has_unreadable_script(cx: &Context) -> bool {
    let mut files = cx.scripts().into_iter().flat_map(|reading| &reading.files);
    let denied = &cx.policy().files.deny_read;
    files.any(|file| denied.matches(&cx.place(file)) || secret_files::is_secret(cx, file))
}

/// For each command, the index that follows its last effect.
fn ends_of_commands(effects: &Effects) -> Vec<usize> {
    let list = &effects.list;
    let ends_command = |&end: &usize| match list.get(end) {
        Some(next) => command_of(end, next) != command_of(end - 1, &list[end - 1]),
        None => true,
    };
    (1..=list.len()).filter(ends_command).collect()
}

/// The index of the run to which the effect at `index` belongs.
fn command_of(index: usize, effect: &Effect) -> Option<usize> {
    match effect.kind {
        EffectKind::Run(_) => Some(index),
        _ => effect.by,
    }
}

fn quoted(run: &Run, max_chars: usize) -> String {
    let line = shell::redacted_excerpt(&run.line(), max_chars);
    format!("`{}`", line.replace('`', "'"))
}

fn strictness(level: Level) -> u8 {
    match level {
        Level::Off => 0,
        Level::Note => 1,
        Level::Ask => 2,
        Level::Deny => 3,
    }
}

/// Adds what a rule has found with the scripts to what it found without. The stricter finding speaks, and
/// the snapshot holds what either wants kept.
pub fn add(findings: &mut Findings, rank: usize, mut with_scripts: Finding) {
    let Some(finding) = findings.of_rule(rank) else {
        findings.add(rank, with_scripts);
        return;
    };
    if strictness(with_scripts.level) > strictness(finding.level) || finding.message.is_none() {
        std::mem::swap(finding, &mut with_scripts);
    }
    let kept: BTreeSet<&Keep> = snapshot_items(finding).collect();
    let missing = snapshot_items(&with_scripts).filter(|item| !kept.contains(item));
    let missing: Vec<Keep> = missing.cloned().collect();
    if !missing.is_empty() {
        finding.acts.push(Act::Snapshot(missing));
    }
}

fn snapshot_items(finding: &Finding) -> impl Iterator<Item = &Keep> {
    finding.acts.iter().flat_map(|act| match act {
        Act::Snapshot(items) => items.as_slice(),
        _ => &[],
    })
}
