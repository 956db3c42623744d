//! Making a denial firmer when the agent keeps trying the same thing in other words.
//!
//! Denials are counted for each turn, by rule and by the finding's subjects.

use serde::{Deserialize, Serialize};

use super::findings::{self, Findings};
use crate::analysis::Context;
use crate::model::Message;
use crate::policy::Level;
use crate::rules::Rule;
use crate::state::{Entry, Record, Scope};
use crate::util::hash;

/// From this refusal of the same thing on, the agent is told to stop trying.
const FIRMER_FROM: u32 = 3;
const MAX_SUBJECTS: usize = 50;

/// How often one rule has denied one subject.
#[derive(Default, Serialize, Deserialize)]
struct Refusals(u32);

impl Record for Refusals {
    const KIND: &'static str = "refusals";
    const SCOPE: Scope = Scope::Turn;
}

/// Counts the denial that will be given, and makes it firmer if it keeps coming. Returns the new
/// counts, to be stored.
pub fn escalate(cx: &Context, findings: &mut Findings) -> Vec<Entry> {
    let Some(found) = findings::strictest(findings.in_force()) else {
        return Vec::new();
    };
    let (rank, rule) = (found.rank, found.rule());
    // A rule that counts has its own words for a call that keeps coming.
    if rule.counts || !cx.is_before_call() {
        return Vec::new();
    }
    let Some(finding) = findings.of_rule(rank) else {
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

    let mut entries = Vec::new();
    let mut highest = 0;
    for subject in subjects.iter().take(MAX_SUBJECTS) {
        let key = hash::stable(format!("{} {subject}", message.rule)).to_string();
        let Refusals(earlier) = cx.recall(&key).unwrap_or_default();
        highest = highest.max(earlier + 1);
        entries.push(Entry::put(key, &Refusals(earlier + 1)));
    }
    if highest >= FIRMER_FROM {
        message.next = firmer_advice(rule, message, highest);
    }
    entries
}

fn firmer_advice(rule: &Rule, message: &Message, count: u32) -> String {
    // A team's advice is a sentence of its own.
    let is_team_rule = message.rule != rule.id;
    let link = if is_team_rule {
        "."
    } else {
        ", unless you can"
    };
    format!(
        "stop retrying and rewording this (refusal {count}) and wait for the user{link} {}",
        message.next
    )
}
