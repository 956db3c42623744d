//! The `team-rule` family: each `[[rule]]` in a policy, under its own id and in its own words.
//!
//! [`team_rules::covering`] finds the rules that match a call. This file picks the one that answers,
//! and words its message.

use std::cmp::Reverse;

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::team_rules::{self, Match};
use crate::analysis::{Context, aftermath, unnamed_access};
use crate::model::Message;
use crate::policy::{Level, TeamRule};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: TeamRule::FAMILY,
    summary: "The team's own `[[rule]]`s, each under its own id and in its own words.",
    explanation: "A rule covers commands, tools, files that are read or written, or URLs, and fires when any of them \
        matches. Commands match at every layer of wrapping. A `locked` rule is lifted by no later layer, skip, pause or \
        allowance. If a script writes a file that a rule refuses, a note afterwards names the way back. \
        `toolrail test` checks each rule's `matches` and `passes`.",
    policy: "[[rule]]\nid = 'team-rule'\ncommand = 'npm'\nwhy = 'This repository uses pnpm.'\nnext = 'Use pnpm.'",
    fires: &["cd src && sudo npm i zod"],
    passes: &["pnpm add zod", "git log --grep 'npm install'"],
    check,
    ..Rule::DEFAULTS
};

const SENTENCE_ENDS: &[char] = &['.', '!', '?', '。'];

fn check(cx: &Context) -> Option<Finding> {
    check_call(cx).or_else(|| check_aftermath(cx))
}

fn check_call(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let rules = &cx.policy().team_rules;
    if rules.is_empty() {
        return None;
    }
    let active = rules.iter().filter(|rule| level_of(cx, rule) != Level::Off);
    let matches = team_rules::covering(active, call, cx.effects(), cx.workspace());
    if let Some(answer) = strictest(cx, &matches) {
        // Only one finding is given, so it must carry the lock of any refusal that it hides.
        let locked =
            answer.rule.is_binding() || matches.iter().any(|other| is_locked_refusal(other.rule));
        return Some(Finding {
            level: level_of(cx, answer.rule),
            message: Some(message(answer)),
            subjects: vec![answer.subject.clone()],
            locked,
            ..Finding::silent()
        });
    }
    if cx.lacks_disk() && rules.iter().any(|rule| needs_disk(cx, rule)) {
        return Some(Finding::not_judged());
    }
    None
}

/// A script has written a file that a rule refuses to have written.
fn check_aftermath(cx: &Context) -> Option<Finding> {
    let mut refusing = cx
        .policy()
        .team_rules
        .iter()
        .filter(|rule| level_of(cx, rule) >= Level::Ask)
        // A level in `[rules]` would turn the note into a refusal of the next call, which is innocent.
        .filter(|rule| !cx.is_before_call() || cx.policy().level(&rule.id).is_none());
    refusing.find_map(|rule| {
        let overstep =
            aftermath::overstep(cx, |change| rule.write.matches(&cx.place(&change.path)))?;
        let files = cx.show_all(&overstep.files);
        let why = as_sentence(rule.why.as_deref()).unwrap_or_default();
        let what = format!("A command has changed {files}, against the team's policy. {why}");
        let next = format!(
            "{}, or tell the user if the change is needed.",
            overstep.way_back()
        );
        Some(Finding {
            message: Some(Message::new(&rule.id, what, next)),
            ..Finding::silent()
        })
    })
}

/// The rule's own action, unless `[rules]` sets another.
fn level_of(cx: &Context, rule: &TeamRule) -> Level {
    cx.policy().level(&rule.id).unwrap_or(rule.action)
}

/// The match with the highest level. Among equals a locked rule comes first, and then the earliest.
fn strictest<'m, 'r>(cx: &Context, matches: &'m [Match<'r>]) -> Option<&'m Match<'r>> {
    matches
        .iter()
        .min_by_key(|found| Reverse((level_of(cx, found.rule), found.rule.is_binding())))
}

fn is_locked_refusal(rule: &TeamRule) -> bool {
    rule.is_binding() && rule.action >= Level::Ask
}

/// Whether the rule is about files, and the call reaches some that only the disk could name.
fn needs_disk(cx: &Context, rule: &TeamRule) -> bool {
    (!rule.read.is_empty() && unnamed_access::reads(cx))
        || (!rule.write.is_empty() && unnamed_access::writes(cx))
}

fn message(Match { rule, subject }: &Match) -> Message {
    let mut what = as_sentence(rule.why.as_deref())
        .unwrap_or_else(|| format!("The team's policy has a rule about {subject}."));
    if let Some(owner) = &rule.owner {
        what = format!("{what} (Owner: {}.)", text::excerpt(owner, 60));
    }
    let next = as_sentence(rule.next.as_deref())
        .unwrap_or_else(|| "find another way, or ask the user.".into());
    Message::new(&rule.id, what, next)
}

/// The team's text with a full stop if it lacks one, or `None` if it is missing or blank.
fn as_sentence(text: Option<&str>) -> Option<String> {
    let text = text?.trim();
    if text.is_empty() {
        return None;
    }
    if text.ends_with(SENTENCE_ENDS) {
        return Some(text.to_owned());
    }
    Some(format!("{text}."))
}
