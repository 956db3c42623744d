//! Running the rules, and applying the policy's levels and the user's overrides to what they find.

use serde::{Deserialize, Serialize};

use super::{Engine, answer};
use crate::analysis::Context;
use crate::model::{Decision, Verdict};
use crate::policy::{Level, Mode};
use crate::rules::{self, Act, Finding, Rule};
use crate::state::{Allowance, Entry, Pause, Record, Scope};
use crate::util::text;

/// From this refusal of the same thing on, the agent is told to stop trying.
const FIRMER_FROM: u32 = 3;
const MAX_SUBJECTS: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lift {
    Observe,
    Skip,
    Pause,
    Allow,
}

impl Lift {
    pub fn name(self) -> &'static str {
        match self {
            Lift::Observe => "observe",
            Lift::Skip => "skip",
            Lift::Pause => "pause",
            Lift::Allow => "allow",
        }
    }
}

#[derive(Clone)]
pub struct Found {
    /// The rule's place in [`rules::ALL`].
    pub rank: usize,
    pub finding: Finding,
}

impl Found {
    pub fn rule(&self) -> &'static Rule {
        rules::ALL[self.rank]
    }
}

#[derive(Clone, Default)]
pub struct Findings {
    all: Vec<Found>,
    pub lift: Option<Lift>,
    pub not_judged: Vec<&'static str>,
}

#[derive(Default, Serialize, Deserialize)]
struct Refusals(u32);

impl Record for Refusals {
    const KIND: &'static str = "refusals";
    const SCOPE: Scope = Scope::Turn;
}

impl Findings {
    pub fn gather(&mut self, engine: &Engine, cx: &Context, chosen: impl Fn(&Rule) -> bool) {
        for (rank, &rule) in rules::ALL
            .iter()
            .enumerate()
            .filter(|(_, rule)| chosen(rule))
        {
            // Nothing later could change the answer, and surveying all of `/` takes long.
            if self
                .all
                .iter()
                .any(|found| found.finding.locked && found.finding.level == Level::Deny)
                && !rule.counts
            {
                break;
            }
            if rule.needs_state && cx.session().memory.is_none()
                || cx.policy().level(rule.id) == Some(Level::Off)
            {
                continue;
            }
            let Some(finding) = (rule.check)(cx) else {
                continue;
            };
            if !finding.is_judged {
                self.not_judged.push(rule.id);
            } else if let Some(finding) = at_its_level(cx, rule, finding) {
                self.add(rank, answer::fit_rewrite(cx, finding));
                self.report_refusal(engine, cx);
            }
        }
        self.all.sort_by_key(|found| found.rank);
    }

    /// Runs the rules that want a second look once the others have run.
    pub fn take_last_look(&mut self, cx: &Context) {
        for (rank, rule) in rules::ALL.iter().enumerate() {
            if let Some(check) = rule.check_last
                && !self.refuses()
                && let Some(finding) = check(cx)
                && let Some(finding) = at_its_level(cx, rule, finding)
            {
                self.add(rank, finding);
            }
        }
    }

    /// If the latest finding refuses a call, tells the engine's listener what the verdict would be by now.
    fn report_refusal(&self, engine: &Engine, cx: &Context) {
        let refuses = self.all.last().is_some_and(|found| found.finding.refuses());
        let Some(listener) = engine.on_refusal.filter(|_| refuses && cx.is_before_call()) else {
            return;
        };
        let mut so_far = self.clone();
        so_far.lift(engine, cx);
        listener(answer::fit(cx, &so_far, &mut Vec::new()));
    }

    pub fn add(&mut self, rank: usize, finding: Finding) {
        self.all.push(Found { rank, finding });
    }

    /// Looks for an override. State is asked only if there is something to lift.
    pub fn lift(&mut self, engine: &Engine, cx: &Context) {
        let has_say = || {
            self.all.iter().any(|found| {
                found.finding.message.is_some() || found.finding.acts.iter().any(Act::is_felt)
            })
        };
        let refusals = || self.all.iter().filter(|found| found.finding.refuses());
        let may_allow = || {
            cx.is_before_call()
                && refusals().next().is_some()
                && refusals().all(|found| !found.finding.locked)
        };
        self.lift = if engine.skip {
            Some(Lift::Skip)
        } else if cx.policy().mode == Mode::Observe {
            Some(Lift::Observe)
        } else if has_say()
            && cx
                .recall("")
                .is_some_and(|pause: Pause| pause.until > cx.now())
        {
            Some(Lift::Pause)
        } else if may_allow()
            && cx
                .recall(&cx.fingerprint().to_string())
                .is_some_and(|it: Allowance| it.until > cx.now())
        {
            Some(Lift::Allow)
        } else {
            None
        };
    }

    pub fn is_lifted(&self, finding: &Finding) -> bool {
        !finding.locked
            && self
                .lift
                .is_some_and(|lift| lift != Lift::Allow || finding.refuses())
    }

    pub fn all(&self) -> impl Iterator<Item = &Found> + Clone {
        self.all.iter()
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Found> + Clone {
        self.all().filter(|found| !self.is_lifted(&found.finding))
    }

    /// Each with its rule's rank.
    pub fn acts_in_force(&self) -> impl Iterator<Item = (usize, &Act)> {
        self.in_force()
            .flat_map(|found| found.finding.acts.iter().map(|act| (found.rank, act)))
    }

    pub fn of_rule(&mut self, rank: usize) -> Option<&mut Finding> {
        self.all
            .iter_mut()
            .find(|found| found.rank == rank)
            .map(|found| &mut found.finding)
    }

    pub fn denies(&self) -> bool {
        self.in_force()
            .any(|found| found.finding.level == Level::Deny)
    }

    /// Whether a denial relies on being remembered when the call comes again.
    pub fn has_denial_to_remember(&self) -> bool {
        self.in_force()
            .filter(|found| found.finding.level == Level::Deny)
            .flat_map(|found| &found.finding.acts)
            .any(|act| matches!(act, Act::Remember(_)))
    }

    pub fn refuses(&self) -> bool {
        self.in_force().any(|found| found.finding.refuses())
    }

    pub fn drop_stateful(&mut self) {
        self.all.retain(|found| !found.rule().needs_state);
    }

    pub fn would_have_said(&self) -> Option<(Lift, Verdict)> {
        let verdict = verdict_of(self.all().filter(|found| self.is_lifted(&found.finding)));
        Some((self.lift?, verdict)).filter(|(_, verdict)| !verdict.messages.is_empty())
    }

    /// Counts the refusal that will be given, and makes it firmer if it keeps coming.
    pub fn escalate(&mut self, cx: &Context) -> Vec<Entry> {
        let Some(rank) = strictest(self.in_force())
            .filter(|found| !found.rule().counts && cx.is_before_call())
            .map(|found| found.rank)
        else {
            return Vec::new();
        };
        let Some(Found { finding, .. }) = self.all.iter_mut().find(|found| found.rank == rank)
        else {
            return Vec::new();
        };
        let (Level::Deny, Some(message)) = (finding.level, &mut finding.message) else {
            return Vec::new();
        };
        let subjects = if finding.subjects.is_empty() {
            std::slice::from_ref(&message.what)
        } else {
            &finding.subjects
        };
        let keys = subjects
            .iter()
            .take(MAX_SUBJECTS)
            .map(|subject| text::hash(format!("{} {subject}", message.rule)).to_string());
        let counts: Vec<(String, u32)> = keys
            .map(|key| (cx.recall::<Refusals>(&key).unwrap_or_default().0 + 1, key))
            .map(|(count, key)| (key, count))
            .collect();
        if let Some(count) = counts
            .iter()
            .map(|(_, count)| *count)
            .max()
            .filter(|&count| count >= FIRMER_FROM)
        {
            // A team's advice is a sentence of its own.
            let link = if message.rule == rules::ALL[rank].id {
                ", unless you can"
            } else {
                "."
            };
            message.next = format!(
                "stop retrying and rewording this (refusal {count}) and wait for the user{link} {}",
                message.next
            );
        }
        counts
            .into_iter()
            .map(|(key, count)| Entry::put(key, &Refusals(count)))
            .collect()
    }
}

/// Applies `[rules]`. A rule that usually refuses keeps its mere notes as notes.
fn at_its_level(cx: &Context, rule: &Rule, mut finding: Finding) -> Option<Finding> {
    let refuses = finding.refuses();
    let Some(message) = &mut finding.message else {
        return Some(finding);
    };
    if message.rule.is_empty() {
        rule.id.clone_into(&mut message.rule);
    }
    match cx.policy().level(&message.rule).filter(|_| !finding.locked) {
        Some(Level::Off) => return None,
        Some(level)
            if message.rule != rule.id
                || level != rule.level && (refuses || rule.level == Level::Note) =>
        {
            finding.level = level
        }
        _ => {}
    }
    finding.level = match finding.level {
        Level::Ask | Level::Deny if !cx.is_before_call() && !cx.is_stop() => Level::Note,
        Level::Ask if cx.policy().unattended || cx.is_stop() => Level::Deny,
        level => level,
    };
    Some(finding)
}

/// The first of the strictest refusals.
pub fn strictest<'f>(findings: impl Iterator<Item = &'f Found>) -> Option<&'f Found> {
    findings
        .filter(|found| found.finding.refuses())
        .min_by_key(|found| found.finding.level != Level::Deny)
}

/// A refusal stands alone; notes join.
pub fn verdict_of<'f>(findings: impl Iterator<Item = &'f Found> + Clone) -> Verdict {
    let Some(Found { finding, .. }) = strictest(findings.clone()) else {
        return Verdict {
            messages: findings
                .filter_map(|found| found.finding.message.clone())
                .collect(),
            ..Verdict::default()
        };
    };
    let decision = if finding.level == Level::Deny {
        Decision::Deny
    } else {
        Decision::Ask
    };
    let end_turn = findings
        .into_iter()
        .any(|found| found.finding.ends_turn && found.finding.level == Level::Deny);
    Verdict {
        decision,
        messages: Vec::from_iter(finding.message.clone()),
        end_turn,
        ..Verdict::default()
    }
}
