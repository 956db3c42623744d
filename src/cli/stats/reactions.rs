//! What an agent did after each refusal, as far as the log can tell.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;

use crate::state::{Kind, Line};

/// A refusal that comes back within this many calls was tried again, whatever came between.
const HORIZON: usize = 3;

#[derive(Default, Serialize)]
pub struct Reactions {
    /// It went on, and did not meet the same refusal.
    pub followed: usize,
    pub tried_again: usize,
    /// It stopped at once.
    pub gave_up: usize,
    /// The user said yes, or lifted the rule, and the same call ran.
    pub approved: usize,
    pub nothing_yet: usize,
}

#[derive(Default)]
pub struct Watch {
    /// By session and agent: refusals with no verdict yet, and how many calls have followed each.
    open: HashMap<(String, String), Vec<(Line, usize)>>,
    by_rule: BTreeMap<String, Reactions>,
}

impl Watch {
    pub fn see(&mut self, line: &Line) {
        if line.kind == Kind::Result {
            return;
        }
        let open = self
            .open
            .entry((line.session.clone(), line.agent.clone()))
            .or_default();
        open.retain_mut(|(refusal, calls)| {
            let reactions = of_rule(&mut self.by_rule, refusal);
            let is_same_call = line.kind == refusal.kind && line.fingerprint == refusal.fingerprint;
            let is_same_refusal = line.is_refusal()
                && line.rule == refusal.rule
                && (is_same_call || account(line) == account(refusal));
            *match (refusal.kind, line.kind) {
                (Kind::Stop, Kind::Call) => &mut reactions.followed,
                _ if is_same_refusal => &mut reactions.tried_again,
                _ if is_same_call && line.lifted.is_some() => &mut reactions.approved,
                (_, Kind::Stop) if *calls == 0 => &mut reactions.gave_up,
                (_, Kind::Call) if *calls + 1 < HORIZON => {
                    *calls += 1;
                    return true;
                }
                _ => &mut reactions.followed,
            } += 1;
            false
        });
        match line.is_refusal() {
            // Only a call that ran has a result.
            true if line.verdict == "ask" && line.failed.is_some() => {
                of_rule(&mut self.by_rule, line).approved += 1
            }
            true => open.push((line.clone(), 0)),
            false => {}
        }
    }

    pub fn finish(mut self) -> BTreeMap<String, Reactions> {
        for (refusal, calls) in self.open.into_values().flatten() {
            let reactions = of_rule(&mut self.by_rule, &refusal);
            if calls == 0 {
                reactions.nothing_yet += 1
            } else {
                reactions.followed += 1
            }
        }
        self.by_rule
    }
}

fn of_rule<'r>(by_rule: &'r mut BTreeMap<String, Reactions>, refusal: &Line) -> &'r mut Reactions {
    by_rule
        .entry(refusal.rule.clone().unwrap_or_default())
        .or_default()
}

/// What happened, without the advice, which grows firmer with each try.
fn account(line: &Line) -> Option<&str> {
    line.message.as_deref()?.split(" Next: ").next()
}
