//! What an agent did after each refusal, as far as the log can tell.
//!
//! A refusal stays open until one of the same agent's next few lines shows its [`Reaction`].

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::model::VerdictKind;
use crate::state::{Kind, Line};

/// A refusal that comes back within this many calls was tried again, whatever came between.
const HORIZON: usize = 3;
/// These rules let a mere repeat through, so that a call then passes shows nothing.
const REFUSE_ONLY_ONCE: &[&str] = &["stray-commit"];
/// An advised command is known by its first words, since the agent may well change the rest.
const WORDS_COMPARED: usize = 2;

enum Reaction {
    /// The agent ran what the message advised, or dealt with the cause so that the call passed.
    Followed,
    /// The agent went on, with no sign that the advice had a part in it.
    MovedOn,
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
    pub moved_on: usize,
    pub tried_again: usize,
    pub gave_up: usize,
    pub approved: usize,
    pub nothing_yet: usize,
}

/// A refusal whose reaction is not known yet.
struct OpenRefusal {
    line: Line,
    calls_since: usize,
    has_followed: bool,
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
                has_followed: false,
            });
        }
    }

    pub fn finish(mut self) -> BTreeMap<String, Reactions> {
        for refusal in self.open.into_values().flatten() {
            let reaction = if refusal.calls_since == 0 {
                Reaction::NothingYet
            } else {
                refusal.reaction_so_far()
            };
            add(&mut self.by_rule, &refusal.line, reaction);
        }
        self.by_rule
    }
}

impl OpenRefusal {
    /// The reaction that the agent's `next` call or stop shows, or `None` if it is too early to tell.
    fn reaction_in(&mut self, next: &Line) -> Option<Reaction> {
        let refusal = &self.line;
        let is_same_call = next.kind == refusal.kind && next.fingerprint == refusal.fingerprint;
        let is_same_rule = next.is_refusal() && next.rule() == refusal.rule();
        if is_same_rule && (is_same_call || account(next) == account(refusal)) {
            return Some(Reaction::TriedAgain);
        }
        if is_same_call && next.lifted.is_some() {
            return Some(Reaction::Approved);
        }
        if next.kind == Kind::Call && !next.is_refusal() {
            if is_same_call
                && refusal
                    .rule()
                    .is_some_and(|rule| REFUSE_ONLY_ONCE.contains(&rule))
            {
                return Some(Reaction::TriedAgain);
            }
            self.has_followed |=
                next.summary == refusal.summary || is_advised(refusal, &next.summary);
        }
        match next.kind {
            Kind::Stop if self.calls_since == 0 && refusal.kind == Kind::Call => {
                Some(Reaction::GaveUp)
            }
            Kind::Call if refusal.kind == Kind::Stop && self.has_followed => {
                Some(Reaction::Followed)
            }
            Kind::Call if self.calls_since + 1 < HORIZON => None,
            _ => Some(self.reaction_so_far()),
        }
    }

    fn reaction_so_far(&self) -> Reaction {
        if self.has_followed {
            Reaction::Followed
        } else {
            Reaction::MovedOn
        }
    }
}

/// Whether `command` has something in it that the advice quotes, and that the refused call had not.
fn is_advised(refusal: &Line, command: &str) -> bool {
    let Some(message) = &refusal.message else {
        return false;
    };
    let mut quoted = message.next.split('`').skip(1).step_by(2);
    quoted.any(|advised| {
        let words: Vec<&str> = advised.split_whitespace().collect();
        // Where the refused call started alike, only the whole of the advice tells them apart.
        let start = &words[..words.len().min(WORDS_COMPARED)];
        let telling = if has_words(&refusal.summary, start) {
            &words
        } else {
            start
        };
        has_words(command, telling) && !has_words(&refusal.summary, telling)
    })
}

fn has_words(command: &str, wanted: &[&str]) -> bool {
    let words: Vec<&str> = command.split_whitespace().collect();
    !wanted.is_empty() && words.windows(wanted.len()).any(|window| window == wanted)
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
        Reaction::MovedOn => reactions.moved_on += 1,
        Reaction::TriedAgain => reactions.tried_again += 1,
        Reaction::GaveUp => reactions.gave_up += 1,
        Reaction::Approved => reactions.approved += 1,
        Reaction::NothingYet => reactions.nothing_yet += 1,
    }
}
