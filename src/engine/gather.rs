//! Running the rules, and applying the policy's levels and the user's overrides to what they find.

use super::findings::Findings;
use super::inputs::Engine;
use super::{answer, scripts};
use crate::analysis::{Context, ScriptView};
use crate::model::Lift;
use crate::policy::{self, Level};
use crate::rules::{self, Act, Finding, Rule};
use crate::state::{Allowance, Pause};

/// Runs the chosen rules in order, and adds what they find.
pub fn run_rules(
    engine: &Engine,
    cx: &Context,
    findings: &mut Findings,
    is_chosen: impl Fn(&Rule) -> bool,
) {
    for (rank, &rule) in rules::ALL.iter().enumerate() {
        if !is_chosen(rule) {
            continue;
        }
        // Nothing later could change the answer, and surveying all of `/` takes long.
        if !rule.counts && has_locked_denial(findings) {
            break;
        }
        if stands_down(cx, rule) {
            continue;
        }
        let Some(finding) = (rule.check)(cx) else {
            continue;
        };
        if !finding.is_judged {
            findings.not_judged.push(rule.id);
        } else if let Some(finding) = at_policy_level(cx, rule, finding) {
            let finding = answer::fit_rewrite(cx, finding);
            let refuses_call = finding.refuses() && cx.is_before_call();
            findings.add(rank, finding);
            if refuses_call {
                report_verdict_so_far(engine, cx, findings);
            }
        }
    }
    run_rules_on_scripts(cx, findings, is_chosen);
    findings.sort();
}

/// Has the rules that look inside scripts judge the call again. This comes last, so that no script uses up
/// the work that the command line's own effects need.
fn run_rules_on_scripts(cx: &Context, findings: &mut Findings, is_chosen: impl Fn(&Rule) -> bool) {
    let mut view = None;
    for (rank, &rule) in rules::ALL.iter().enumerate() {
        if !rule.sees_scripts || !is_chosen(rule) || stands_down(cx, rule) {
            continue;
        }
        if has_locked_denial(findings) {
            return;
        }
        let Some(reading) = cx.scripts() else {
            return;
        };
        let view = view.get_or_insert_with(|| ScriptView::of(&reading.effects));
        if let Some(finding) = scripts::check(cx, view, rule)
            && let Some(finding) = at_policy_level(cx, rule, finding)
        {
            scripts::add(findings, rank, finding);
        }
    }
}

/// Gives the rules that want it a second look, unless the call is refused already.
pub fn run_last_checks(cx: &Context, findings: &mut Findings) {
    for (rank, rule) in rules::ALL.iter().enumerate() {
        if let Some(check) = rule.check_last
            && !findings.refuses()
            && let Some(finding) = check(cx)
            && let Some(finding) = at_policy_level(cx, rule, finding)
        {
            findings.add(rank, finding);
        }
    }
}

fn has_locked_denial(findings: &Findings) -> bool {
    findings
        .all()
        .any(|found| found.finding.locked && found.finding.level == Level::Deny)
}

fn stands_down(cx: &Context, rule: &Rule) -> bool {
    let lacks_state = rule.needs_state && cx.session().memory.is_none();
    lacks_state || cx.policy().level(rule.id) == Some(Level::Off)
}

/// Tells the engine's listener what the verdict would be if no other rule ran.
fn report_verdict_so_far(engine: &Engine, cx: &Context, findings: &Findings) {
    let Some(listener) = engine.on_refusal else {
        return;
    };
    let mut so_far = findings.clone();
    apply_lift(engine, cx, &mut so_far);
    listener(answer::fit(cx, &so_far, &mut Vec::new()));
}

/// Signs a finding with its rule's id, and applies `[rules]`. Returns `None` if that switches it off.
fn at_policy_level(cx: &Context, rule: &Rule, mut finding: Finding) -> Option<Finding> {
    let refuses = finding.refuses();
    let Some(message) = &mut finding.message else {
        return Some(finding);
    };
    if message.rule.is_empty() {
        rule.id.clone_into(&mut message.rule);
    }
    if !finding.locked
        && let Some(level) = cx.policy().level(&message.rule)
    {
        if level == Level::Off {
            return None;
        }
        let is_team_rule = message.rule != rule.id;
        // A rule that usually refuses keeps its mere notes as notes.
        let is_main_finding = refuses || rule.level == Level::Note;
        if is_team_rule || (level != rule.level && is_main_finding) {
            finding.level = level;
        }
    }
    finding.level = possible_level(cx, finding.level);
    Some(finding)
}

/// Only a call that has yet to run, or a stop, can be refused, and a question needs someone to answer it.
fn possible_level(cx: &Context, level: Level) -> Level {
    match level {
        Level::Ask | Level::Deny if !cx.is_before_call() && !cx.is_stop() => Level::Note,
        Level::Ask if cx.policy().unattended || cx.is_stop() => Level::Deny,
        level => level,
    }
}

/// Looks for an override of the user's. State is asked only if there is something to lift.
pub fn apply_lift(engine: &Engine, cx: &Context, findings: &mut Findings) {
    findings.lift = if engine.skip {
        Some(Lift::Skip)
    } else if cx.policy().mode == policy::Mode::Observe {
        Some(Lift::Observe)
    } else if would_be_felt(findings) && is_paused(cx) {
        Some(Lift::Pause)
    } else if cx.is_before_call() && can_be_allowed(findings) && has_allowance(cx) {
        Some(Lift::Allow)
    } else {
        None
    };
}

fn would_be_felt(findings: &Findings) -> bool {
    findings
        .all()
        .any(|found| found.finding.message.is_some() || found.finding.acts.iter().any(Act::is_felt))
}

/// An allowance is used up, so it is spent only on a call that it lets through.
fn can_be_allowed(findings: &Findings) -> bool {
    let mut refusals = findings
        .all()
        .filter(|found| found.finding.refuses())
        .peekable();
    refusals.peek().is_some() && refusals.all(|found| !found.finding.locked)
}

pub fn is_paused(cx: &Context) -> bool {
    cx.recall::<Pause>("")
        .is_some_and(|pause| pause.until > cx.now())
}

fn has_allowance(cx: &Context) -> bool {
    cx.recall::<Allowance>(&cx.fingerprint().to_string())
        .is_some_and(|allowance| allowance.until > cx.now())
}
