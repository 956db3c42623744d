//! What an agent did after each refusal, as far as the log can tell.
//!
//! A refusal stays open until one of the same agent's next few lines shows its [`Reaction`].

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::model::VerdictKind;
use crate::state::{Kind, Line};

/// A refusal that comes back within this many calls was tried again, whatever came between.
const HORIZON: usize = 3;

enum Reaction {
    /// The agent went on, and did not meet the same refusal.
    Followed,
    TriedAgain,
    /// The agent stopped at once.
    GaveUp,
    /// The user said yes, or lifted the rule, and the same call ran.
    Approved,
    NothingYet,
}

/// How often each reaction followed one rule's refusals.
#[derive(Default, Serialize)]
pub struct Reactions {
    pub followed: usize,
    pub tried_again: usize,
    pub gave_up: usize,
    pub approved: usize,
    pub nothing_yet: usize,
}

/// A refusal whose reaction is not known yet.
struct OpenRefusal {
    line: Line,
    calls_since: usize,
}

/// Takes the log's lines in order, and counts the reactions by rule.
#[derive(Default)]
pub struct ReactionCounter {
    /// The open refusals of each session and agent.
    open: HashMap<(String, String), Vec<OpenRefusal>>,
    by_rule: BTreeMap<String, Reactions>,
}

impl ReactionCounter {
    pub fn count(&mut self, line: &Line) {
        if line.kind == Kind::Result {
            return;
        }
        let agent = (line.session.clone(), line.agent.clone());
        let open = self.open.entry(agent).or_default();
        for mut refusal in std::mem::take(open) {
            if let Some(reaction) = refusal.reaction_in(line) {
                add(&mut self.by_rule, &refusal.line, reaction);
            } else {
                refusal.calls_since += 1;
                open.push(refusal);
            }
        }
        if !line.is_refusal() {
            return;
        }
        // Only a call that ran has a result.
        if line.verdict == VerdictKind::Ask && line.failed.is_some() {
            add(&mut self.by_rule, line, Reaction::Approved);
        } else {
            open.push(OpenRefusal {
                line: line.clone(),
                calls_since: 0,
            });
        }
    }

    pub fn finish(mut self) -> BTreeMap<String, Reactions> {
        for refusal in self.open.into_values().flatten() {
            let reaction = if refusal.calls_since == 0 {
                Reaction::NothingYet
            } else {
                Reaction::Followed
            };
            add(&mut self.by_rule, &refusal.line, reaction);
        }
        self.by_rule
    }
}

impl OpenRefusal {
    /// The reaction that the agent's `next` call or stop shows, or `None` if it is too early to tell.
    fn reaction_in(&self, next: &Line) -> Option<Reaction> {
        let refusal = &self.line;
        if refusal.kind == Kind::Stop && next.kind == Kind::Call {
            return Some(Reaction::Followed);
        }
        let is_same_call = next.kind == refusal.kind && next.fingerprint == refusal.fingerprint;
        let is_same_rule = next.is_refusal() && next.rule() == refusal.rule();
        if is_same_rule && (is_same_call || account(next) == account(refusal)) {
            return Some(Reaction::TriedAgain);
        }
        if is_same_call && next.lifted.is_some() {
            return Some(Reaction::Approved);
        }
        match next.kind {
            Kind::Stop if self.calls_since == 0 => Some(Reaction::GaveUp),
            Kind::Call if self.calls_since + 1 < HORIZON => None,
            _ => Some(Reaction::Followed),
        }
    }
}

/// What happened, without the advice, which grows firmer with each try.
fn account(line: &Line) -> Option<&str> {
    line.message.as_ref().map(|message| message.what.as_str())
}

fn add(by_rule: &mut BTreeMap<String, Reactions>, refusal: &Line, reaction: Reaction) {
    let rule = refusal.rule().unwrap_or_default();
    let reactions = by_rule.entry(rule.to_owned()).or_default();
    match reaction {
        Reaction::Followed => reactions.followed += 1,
        Reaction::TriedAgain => reactions.tried_again += 1,
        Reaction::GaveUp => reactions.gave_up += 1,
        Reaction::Approved => reactions.approved += 1,
        Reaction::NothingYet => reactions.nothing_yet += 1,
    }
}
