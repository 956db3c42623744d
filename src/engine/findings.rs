//! What the rules have found about one event, and what of it is in force.
//!
//! A finding is *in force* unless the user has lifted it. A lifted finding never reaches the agent,
//! but is still logged, and still gets its snapshot.

use crate::model::{Decision, Lift, Verdict};
use crate::policy::Level;
use crate::rules::{self, Act, Finding, Rule};

/// A finding, with the rule that made it.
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

/// All the findings about an event.
#[derive(Clone, Default)]
pub struct Findings {
    found: Vec<Found>,
    /// The user's override, if one applies.
    pub lift: Option<Lift>,
    /// Rules that would have needed a disk that is not there.
    pub not_judged: Vec<&'static str>,
    /// The call may run and a rule wants a snapshot first, which only a live hook takes.
    pub calls_for_snapshot: bool,
}

impl Findings {
    pub fn add(&mut self, rank: usize, finding: Finding) {
        self.found.push(Found { rank, finding });
    }

    /// Puts the findings in the order of their rules, which settles ties.
    pub fn sort(&mut self) {
        self.found.sort_by_key(|found| found.rank);
    }

    pub fn drop_those_needing_state(&mut self) {
        self.found.retain(|found| !found.rule().needs_state);
    }

    /// The first finding of the rule at `rank`.
    pub fn of_rule(&mut self, rank: usize) -> Option<&mut Finding> {
        let found = self.found.iter_mut().find(|found| found.rank == rank)?;
        Some(&mut found.finding)
    }

    /// Every finding, lifted or not.
    pub fn all(&self) -> impl Iterator<Item = &Found> + Clone {
        self.found.iter()
    }

    pub fn in_force(&self) -> impl Iterator<Item = &Found> + Clone {
        self.all().filter(|found| !self.is_lifted(&found.finding))
    }

    pub fn lifted(&self) -> impl Iterator<Item = &Found> + Clone {
        self.all().filter(|found| self.is_lifted(&found.finding))
    }

    /// Nothing lifts a locked finding, and an allowance lifts only refusals.
    pub fn is_lifted(&self, finding: &Finding) -> bool {
        match self.lift {
            None => false,
            Some(Lift::Allow) => !finding.locked && finding.refuses(),
            Some(_) => !finding.locked,
        }
    }

    /// The acts of the findings in force, each after its rule's rank.
    pub fn acts_in_force(&self) -> impl Iterator<Item = (usize, &Act)> {
        self.in_force()
            .flat_map(|found| found.finding.acts.iter().map(|act| (found.rank, act)))
    }

    /// Whether a finding in force denies the call.
    pub fn denies(&self) -> bool {
        self.in_force()
            .any(|found| found.finding.level == Level::Deny)
    }

    /// Whether a finding in force denies the call, or asks the user about it.
    pub fn refuses(&self) -> bool {
        self.in_force().any(|found| found.finding.refuses())
    }

    /// Whether a denial relies on being remembered when the call comes again.
    pub fn has_denial_to_remember(&self) -> bool {
        self.in_force()
            .filter(|found| found.finding.level == Level::Deny)
            .flat_map(|found| &found.finding.acts)
            .any(|act| matches!(act, Act::Remember(_)))
    }

    /// The verdict of the lifted findings and what lifted them, if they had anything to say.
    pub fn would_have_said(&self) -> Option<(Lift, Verdict)> {
        let lift = self.lift?;
        let verdict = verdict_of(self.lifted());
        if verdict.messages.is_empty() {
            return None;
        }
        Some((lift, verdict))
    }
}

/// The first denial, or else the first question.
pub fn strictest<'f>(findings: impl Iterator<Item = &'f Found>) -> Option<&'f Found> {
    findings
        .filter(|found| found.finding.refuses())
        .min_by_key(|found| found.finding.level != Level::Deny)
}

/// Joins findings into a verdict. The strictest refusal stands alone; without one, all notes are given.
pub fn verdict_of<'f>(mut findings: impl Iterator<Item = &'f Found> + Clone) -> Verdict {
    let Some(Found { finding, .. }) = strictest(findings.clone()) else {
        let notes = findings.filter_map(|found| found.finding.message.clone());
        return Verdict {
            messages: notes.collect(),
            ..Verdict::default()
        };
    };
    Verdict {
        decision: if finding.level == Level::Deny {
            Decision::Deny
        } else {
            Decision::Ask
        },
        messages: Vec::from_iter(finding.message.clone()),
        end_turn: findings
            .any(|found| found.finding.ends_turn && found.finding.level == Level::Deny),
        ..Verdict::default()
    }
}
