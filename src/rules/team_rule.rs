use super::finding::Finding;
use super::rule::Rule;
use crate::analysis::Context;
use crate::analysis::accessed_paths::{reads_unnamed, writes_unnamed};
use crate::analysis::team_rules::covering;
use crate::model::Message;
use crate::policy::{Level, TeamRule};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: TeamRule::FAMILY,
    summary: "The team's own `[[rule]]`s, each under its own id and in its own words.",
    explanation: "A rule covers commands, tools, files that are read or written, or URLs, and fires when any of them \
        matches. Commands match at every layer of wrapping. A `locked` rule is lifted by no later layer, skip, pause or \
        allowance. `toolrail test` checks each rule's `matches` and `passes`.",
    policy: "[[rule]]\nid = 'team-rule'\ncommand = 'npm'\nwhy = 'This repository uses pnpm.'\nnext = 'Use pnpm.'",
    fires: &["cd src && sudo npm i zod"],
    passes: &["pnpm add zod", "git log --grep 'npm install'"],
    check,
    ..Rule::DEFAULTS
};

fn check(cx: &Context) -> Option<Finding> {
    let finding = find_fault(cx);
    if finding.is_none() && cx.lacks_disk() && only_disk_could_clear(cx) {
        return Some(Finding::not_judged());
    }
    finding
}

/// Whether the call may hold a fault that only the disk would show.
fn only_disk_could_clear(cx: &Context) -> bool {
    let is_open = |rule: &TeamRule| {
        !rule.read.is_empty() && reads_unnamed(cx) || !rule.write.is_empty() && writes_unnamed(cx)
    };
    cx.policy().team_rules.iter().any(is_open)
}

fn find_fault(cx: &Context) -> Option<Finding> {
    let call = cx.before().filter(|_| !cx.policy().team_rules.is_empty())?;
    let level = |rule: &TeamRule| cx.policy().level(&rule.id).unwrap_or(rule.action);
    let active = cx
        .policy()
        .team_rules
        .iter()
        .filter(|rule| level(rule) != Level::Off);
    let fired = covering(active, call, cx.effects(), cx.workspace());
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
