use std::cell::LazyCell;

use super::touched::{AccessedPaths, reads_unnamed, writes_unnamed};
use super::{Context, Finding, Rule};
use crate::model::{Call, EffectKind, Effects, Message};
use crate::policy::{Level, TeamRule};
use crate::util::text;
use crate::workspace::Workspace;

pub static RULE: Rule = Rule {
    id: TeamRule::FAMILY,
    summary: "The team's own `[[rule]]`s, each under its own id and in its own words.",
    explanation: "A rule covers commands, tools, files that are read or written, or URLs, and fires when any of them \
        matches. Commands match at every layer of wrapping. A `locked` rule is lifted by no later layer, skip, pause or \
        allowance. `toolrail test` checks each rule's `matches` and `passes`.",
    policy: "[[rule]]\nid = 'team-rule'\ncommand = 'npm'\nwhy = 'This repository uses pnpm.'\nnext = 'Use pnpm.'",
    fires: &["cd src && sudo npm i zod"],
    passes: &["pnpm add zod", "git log --grep 'npm install'"],
    needs_disk_to_pass: |cx| {
        let is_open = |rule: &TeamRule| {
            !rule.read.is_empty() && reads_unnamed(cx)
                || !rule.write.is_empty() && writes_unnamed(cx)
        };
        cx.policy.team_rules.iter().any(is_open)
    },
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let call = cx.before().filter(|_| !cx.policy.team_rules.is_empty())?;
    let level = |rule: &TeamRule| cx.policy.level(&rule.id).unwrap_or(rule.action);
    let active = cx
        .policy
        .team_rules
        .iter()
        .filter(|rule| level(rule) != Level::Off);
    let fired = covering(active, call, cx.effects, cx.workspace);
    let (rule, subject) = fired
        .iter()
        .rev()
        .max_by_key(|(rule, _)| (level(rule), rule.is_binding()))?;

    let mut what = given(&rule.why).map_or_else(
        || format!("The team's policy has a rule about {subject}."),
        sentence,
    );
    what.extend(
        rule.owner
            .iter()
            .map(|owner| format!(" (Owner: {}.)", text::excerpt(owner, 60))),
    );
    let next =
        given(&rule.next).map_or_else(|| "find another way, or ask the user.".into(), sentence);
    Some(Finding {
        level: level(rule),
        message: Some(Message::new(&rule.id, what, next)),
        subjects: vec![subject.clone()],
        // Only one finding is given, so it must carry the lock of any refusal that it hides.
        locked: rule.is_binding()
            || fired
                .iter()
                .any(|(other, _)| other.is_binding() && other.action >= Level::Ask),
        ..Finding::silent()
    })
}

/// The rules that cover a call, each with what it matched.
pub fn covering<'r>(
    rules: impl Iterator<Item = &'r TeamRule>,
    call: &Call,
    effects: &Effects,
    workspace: &Workspace,
) -> Vec<(&'r TeamRule, String)> {
    let read = LazyCell::new(|| AccessedPaths::by_reading(effects, workspace));
    let written = LazyCell::new(|| AccessedPaths::by_writing(effects, workspace));
    let subject = |rule: &TeamRule| {
        let command = rule
            .command
            .iter()
            .find(|pattern| effects.runs().any(|run| pattern.matches(run)));
        let address = || {
            effects.kinds().find_map(|kind| match kind {
                EffectKind::Reach { host, url } => {
                    let address = url.as_ref().or(host.as_ref())?;
                    rule.url.iter().find(|pattern| pattern.matches(address))
                }
                _ => None,
            })
        };
        let file = || {
            let changed = (!rule.write.is_empty())
                .then(|| written.among(&rule.write))
                .flatten();
            changed.or_else(|| (!rule.read.is_empty()).then(|| read.among(&rule.read))?)
        };
        command
            .map(|pattern| format!("`{pattern}`"))
            .or_else(|| rule.tool.matches(&call.tool).then(|| call.tool.clone()))
            .or_else(|| address().map(ToString::to_string))
            .or_else(|| file().map(|path| workspace.show(&path)))
    };
    rules
        .filter_map(|rule| Some((rule, subject(rule)?)))
        .collect()
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty())
}

fn sentence(text: &str) -> String {
    format!(
        "{text}{}",
        if text.ends_with(['.', '!', '?', '。']) {
            ""
        } else {
            "."
        }
    )
}
