//! The `team-rule` family: each `[[rule]]` in a policy, under its own id and in its own words.
//!
//! [`team_rules::covering`] finds the rules that match a call, and [`team_content::breaches`] the
//! lines that they object to. This file picks the rule that answers, and words its message.

use std::cmp::Reverse;
use std::path::Path;

use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::diffs::FileDiff;
use crate::analysis::team_content::{self, Breach, Side};
use crate::analysis::team_rules::{self, Match};
use crate::analysis::{Context, aftermath, pending_commit, unforeseen_lines, unnamed_access};
use crate::model::Message;
use crate::policy::{Level, TeamRule};
use crate::state::Seen;
use crate::util::hash;

pub static RULE: Rule = Rule {
    id: TeamRule::FAMILY,
    summary: "The team's own `[[rule]]`s, each under its own id and in its own words.",
    explanation: "A rule covers commands, tools, files that are read or written, URLs, or the lines that a change \
        `adds` or `removes`, and fires when any of them matches. `except`, `unless_prompt` and `unless_read` lift it. \
        Commands match at every layer of wrapping. A `locked` rule is lifted by no later layer, skip, pause or \
        allowance. If a script writes a file that a rule refuses, a note afterwards names the way back. \
        If it writes a line that a rule objects to, a note names the line, and a commit that holds a denied one is refused. \
        `toolrail test` checks each rule's `matches` and `passes`.",
    policy: "[[rule]]\nid = 'team-rule'\ncommand = 'npm'\nwhy = 'This repository uses pnpm.'\nnext = 'Use pnpm.'",
    fires: &["cd src && sudo npm i zod"],
    passes: &["pnpm add zod", "git log --grep 'npm install'"],
    check,
    ..Rule::DEFAULTS
};

/// A message names the places of this many lines.
const MAX_PLACES: usize = 3;
const DEFAULT_ADVICE: &str = "find another way, or ask the user.";

/// What one of the team's rules has against the call.
struct Objection<'r> {
    rule: &'r TeamRule,
    message: Message,
    subject: String,
}

fn check(cx: &Context) -> Option<Finding> {
    if cx.policy().team_rules.is_empty() {
        return None;
    }
    check_call(cx).or_else(|| check_aftermath(cx))
}

fn check_call(cx: &Context) -> Option<Finding> {
    let call = cx.before()?;
    let matches = team_rules::covering(
        rules_from(cx, Level::Note),
        call,
        cx.effects(),
        cx.workspace(),
    );
    let mut objections: Vec<Objection> = matches.into_iter().map(against_call).collect();
    objections.extend(against_text(cx));
    objections.extend(against_commit(cx));
    objections.retain(|objection| !is_lifted(cx, objection.rule));

    if let Some(answer) = strictest(cx, &objections) {
        // Only one finding is given, so it must carry the lock of any refusal that it hides.
        let locked = answer.rule.is_binding()
            || objections.iter().any(|other| is_locked_refusal(other.rule));
        return Some(Finding {
            level: cx.policy().level_of(answer.rule),
            message: Some(answer.message.clone()),
            subjects: vec![answer.subject.clone()],
            locked,
            ..Finding::silent()
        });
    }
    if cx.lacks_disk()
        && cx
            .policy()
            .team_rules
            .iter()
            .any(|rule| needs_disk(cx, rule))
    {
        return Some(Finding::not_judged());
    }
    None
}

/// The team's rules that are at least this strict.
fn rules_from<'a>(cx: &Context<'a>, lowest: Level) -> impl Iterator<Item = &'a TeamRule> + use<'a> {
    let policy = cx.policy();
    policy
        .team_rules
        .iter()
        .filter(move |rule| policy.level_of(rule) >= lowest)
}

/// Those of them that are about content, and do not leave this call alone.
fn content_rules_from<'a>(cx: &Context<'a>, lowest: Level) -> Vec<&'a TeamRule> {
    let rules = rules_from(cx, lowest).filter(|rule| rule.is_about_content());
    rules.filter(|rule| !excepts_call(cx, rule)).collect()
}

fn excepts_call(cx: &Context, rule: &TeamRule) -> bool {
    cx.call()
        .is_some_and(|call| team_rules::excepts_call(rule, call, cx.effects()))
}

/// Whether the user's prompt, or a file that the agent has read, sets the rule aside.
fn is_lifted(cx: &Context, rule: &TeamRule) -> bool {
    let is_asked_for = !rule.unless_prompt.is_empty() && team_rules::is_lifted_by(cx.asked(), rule);
    is_asked_for || !rule.unless_read.is_empty() && has_read_what_lifts(cx, rule)
}

fn has_read_what_lifts(cx: &Context, rule: &TeamRule) -> bool {
    // Without state, no amount of reading could lift the rule.
    let Some(memory) = cx.session().memory else {
        return true;
    };
    let seen = memory.all::<Seen>("");
    seen.iter()
        .any(|(path, _)| rule.unless_read.matches(&cx.place(Path::new(path))))
}

fn against_call(Match { rule, subject }: Match) -> Objection {
    let what = match (&rule.why, rule.reason()) {
        (Some(why), Some(reason)) if !why.trim().is_empty() => reason,
        (_, owner) => format!(
            "The team's policy has a rule about {subject}. {}",
            owner.unwrap_or_default()
        ),
    };
    Objection {
        rule,
        message: Message::new(&rule.id, what.trim_end(), advice(rule)),
        subject,
    }
}

/// The text that the call shows.
fn against_text<'a>(cx: &Context<'a>) -> Vec<Objection<'a>> {
    let rules = content_rules_from(cx, Level::Note);
    if rules.is_empty() {
        return Vec::new();
    }
    let objections = rules
        .into_iter()
        .filter_map(|rule| against_lines(cx, rule, cx.diffs(), Moment::BeforeWrite));
    objections.collect()
}

/// A rule that only asks or notes has had its say when the line was written.
fn against_commit<'a>(cx: &Context<'a>) -> Vec<Objection<'a>> {
    let rules = content_rules_from(cx, Level::Deny);
    if rules.is_empty() {
        return Vec::new();
    }
    let diffs = pending_commit::diffs(cx, |path| any_looks_at(cx, &rules, path));
    rules
        .iter()
        .filter_map(|rule| against_lines(cx, rule, &diffs, Moment::BeforeCommit))
        .collect()
}

fn any_looks_at(cx: &Context, rules: &[&TeamRule], path: &Path) -> bool {
    rules
        .iter()
        .any(|rule| team_content::looks_at(rule, path, cx.workspace()))
}

/// A script has changed a file or a line that a rule protects.
fn check_aftermath(cx: &Context) -> Option<Finding> {
    if cx.reports().is_empty() {
        return None;
    }
    let message = after_changing_files(cx).or_else(|| after_changing_lines(cx))?;
    Some(Finding {
        message: Some(message),
        ..Finding::silent()
    })
}

fn can_note(cx: &Context, rule: &TeamRule) -> bool {
    // A level in `[rules]` would turn the note into a refusal of the next call, which is innocent.
    let would_refuse =
        (cx.is_before_call() || cx.is_stop()) && cx.policy().level(&rule.id).is_some();
    !would_refuse && !is_lifted(cx, rule)
}

fn after_changing_files(cx: &Context) -> Option<Message> {
    rules_from(cx, Level::Ask).find_map(|rule| {
        let overstep = aftermath::overstep(cx, |change| rule.protects(&cx.place(&change.path)))?;
        if excepts_call(cx, rule) || !can_note(cx, rule) {
            return None;
        }
        let files = cx.show_all(&overstep.files);
        let why = rule.reason().unwrap_or_default();
        let what = format!("A command has changed {files}, against the team's policy. {why}");
        let next = format!(
            "{}, or tell the user if the change is needed.",
            overstep.way_back()
        );
        Some(Message::new(&rule.id, what, next))
    })
}

fn after_changing_lines(cx: &Context) -> Option<Message> {
    let rules = content_rules_from(cx, Level::Note);
    let diffs = unforeseen_lines::diffs(cx, |path| any_looks_at(cx, &rules, path));
    let objections: Vec<Objection> = rules
        .iter()
        .filter_map(|rule| against_lines(cx, rule, &diffs, Moment::AfterCommand))
        .filter(|objection| can_note(cx, objection.rule))
        .collect();
    Some(strictest(cx, &objections)?.message.clone())
}

/// When a line is objected to.
#[derive(Clone, Copy)]
enum Moment {
    BeforeWrite,
    AfterCommand,
    BeforeCommit,
}

fn against_lines<'r>(
    cx: &Context,
    rule: &'r TeamRule,
    diffs: &[FileDiff],
    moment: Moment,
) -> Option<Objection<'r>> {
    let breaches = team_content::breaches(rule, diffs, cx.workspace());
    let Breach { path, side, line } = *breaches.first()?;
    let deed = match (moment, side) {
        (Moment::BeforeWrite, Side::Added) => "This adds",
        (Moment::BeforeWrite, Side::Removed) => "This removes",
        (Moment::AfterCommand, Side::Added) => "A command has added",
        (Moment::AfterCommand, Side::Removed) => "A command has removed",
        (Moment::BeforeCommit, Side::Added) => "This commit would add",
        (Moment::BeforeCommit, Side::Removed) => "This commit would remove",
    };
    let quoted = team_content::quote(cx.policy(), cx.workspace(), path, line);
    let why = rule
        .reason()
        .unwrap_or_else(|| "The team's policy has a rule about such lines.".into());
    let what = format!("{deed} {quoted} at {}. {why}", places(cx, &breaches));
    let next = match moment {
        Moment::BeforeWrite => advice(rule),
        Moment::AfterCommand => format!("correct that. {}", rule.advice().unwrap_or_default()),
        Moment::BeforeCommit => format!(
            "correct that and stage the file again. {}",
            rule.advice().unwrap_or_default()
        ),
    };
    Some(Objection {
        rule,
        message: Message::new(&rule.id, what, next.trim_end()),
        // Three different lines in one file are no rewording of one attempt.
        subject: format!("{} {}", cx.show(path), hash::stable(line.text.trim())),
    })
}

/// `a.py:2`, or `a.py:2 (also a.py:7, b.py:1 and 4 more)`.
fn places(cx: &Context, breaches: &[Breach]) -> String {
    let shown = breaches.iter().take(MAX_PLACES);
    let mut shown: Vec<String> = shown
        .map(|breach| cx.show_line(breach.path, breach.line))
        .collect();
    let hidden = breaches.len() - shown.len();
    shown.dedup();
    let first = shown.remove(0);
    match (shown.join(", ").as_str(), hidden) {
        ("", _) => first,
        (others, 0) => format!("{first} (also {others})"),
        (others, hidden) => format!("{first} (also {others} and {hidden} more)"),
    }
}

fn advice(rule: &TeamRule) -> String {
    if let Some(advice) = rule.advice() {
        return advice;
    }
    if rule.unless_read.is_empty() {
        return DEFAULT_ADVICE.into();
    }
    format!("read {} first.", rule.unless_read.written().join(" or "))
}

/// The objection with the highest level. Among equals a locked rule comes first, and then the earliest.
fn strictest<'o, 'r>(cx: &Context, objections: &'o [Objection<'r>]) -> Option<&'o Objection<'r>> {
    objections
        .iter()
        .min_by_key(|it| Reverse((cx.policy().level_of(it.rule), it.rule.is_binding())))
}

fn is_locked_refusal(rule: &TeamRule) -> bool {
    rule.is_binding() && rule.action >= Level::Ask
}

/// Whether the rule is about files, and the call reaches some that only the disk could name.
fn needs_disk(cx: &Context, rule: &TeamRule) -> bool {
    (!rule.read.is_empty() && unnamed_access::reads(cx))
        || (!rule.write.is_empty() && unnamed_access::writes(cx))
}
