//! Counting the log's lines by tool and by rule. [`Stats`] is also what `--json` prints.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::loosen::{Recurring, Suggestion};
use super::reactions::{ReactionCounter, Reactions};
use crate::cli::output::Levels;
use crate::model::Lift;
use crate::policy::{Level, Origins, Policy, TeamRule};
use crate::rules;
use crate::state::{Kind, Line};

const MICROS_PER_MILLI: f64 = 1e3;

/// The totals of a part of the log.
#[derive(Default, Serialize)]
pub struct Stats {
    pub sessions: usize,
    pub calls: usize,
    pub tools: BTreeMap<String, ToolStats>,
    pub rules: BTreeMap<String, RuleStats>,
    /// What the agent did after a refusal, by rule.
    pub next: BTreeMap<String, Reactions>,
    pub overrides: Overrides,
    pub never_fired: Vec<String>,
    pub latency_ms: Option<Latency>,
    pub suggestions: Vec<Suggestion>,
}

/// The calls of one tool.
#[derive(Default, Serialize)]
pub struct ToolStats {
    pub calls: usize,
    pub failures: usize,
    pub refused: usize,
}

/// What one rule has said.
#[derive(Default, Serialize)]
pub struct RuleStats {
    #[serde(flatten)]
    pub said: Levels,
    /// Kept from the agent by observe mode, a skip, a pause or an allowance.
    pub lifted: usize,
}

/// How often the user set the rules aside.
#[derive(Default, Serialize)]
pub struct Overrides {
    /// Calls and stops under `TOOLRAIL_SKIP`.
    pub skips: usize,
    pub pauses: usize,
    pub allowances: usize,
    pub allowances_used: usize,
}

/// How long decisions took, in milliseconds.
#[derive(Serialize)]
pub struct Latency {
    pub median: f64,
    pub p95: f64,
    pub max: f64,
}

/// Takes the log's lines in order, and makes [`Stats`] of them.
#[derive(Default)]
pub struct Counter {
    stats: Stats,
    reactions: ReactionCounter,
    recurring: Recurring,
    sessions: BTreeSet<String>,
    micros: Vec<i64>,
}

impl Counter {
    pub fn count(&mut self, line: Line, policy: &Policy) {
        self.stats.overrides.count(&line);
        if line.kind == Kind::Override {
            return;
        }
        self.stats.count_call(&line);
        self.stats.count_rule(&line);
        self.reactions.count(&line);
        self.recurring.count(&line, policy);
        self.micros.push(line.micros);
        self.sessions.insert(line.session);
    }

    pub fn finish(self, policy: &Policy, origins: &Origins) -> Stats {
        let never_fired = active_rules(policy)
            .filter(|id| !self.stats.rules.contains_key(*id))
            .map(str::to_owned)
            .collect();
        Stats {
            sessions: self.sessions.len(),
            next: self.reactions.finish(),
            never_fired,
            latency_ms: latency(self.micros),
            suggestions: self.recurring.suggestions(policy, origins),
            ..self.stats
        }
    }
}

impl Stats {
    fn count_call(&mut self, line: &Line) {
        if line.kind != Kind::Call {
            return;
        }
        self.calls += 1;
        let tool = self.tools.entry(line.tool.clone()).or_default();
        tool.calls += 1;
        tool.failures += usize::from(line.failed == Some(true));
        tool.refused += usize::from(line.is_refusal());
    }

    fn count_rule(&mut self, line: &Line) {
        let Some(id) = line.rule() else {
            return;
        };
        let rule = self.rules.entry(id.to_owned()).or_default();
        if line.lifted.is_some() {
            rule.lifted += 1;
        } else {
            rule.said.count(line.verdict.name());
        }
    }
}

impl Overrides {
    fn count(&mut self, line: &Line) {
        match line.subcommand.as_deref() {
            Some("pause") => self.pauses += 1,
            Some("allow") => self.allowances += 1,
            _ => {}
        }
        // The lift of a result has been counted with its call.
        if line.kind == Kind::Result {
            return;
        }
        match line.lifted {
            Some(Lift::Skip) => self.skips += 1,
            Some(Lift::Allow) => self.allowances_used += 1,
            _ => {}
        }
    }
}

/// The ids of the rules that could fire. A team's rules speak under their own ids, not their family's.
fn active_rules(policy: &Policy) -> impl Iterator<Item = &str> {
    let team_rules = policy.team_rules.iter().map(|rule| rule.id.as_str());
    rules::ids()
        .into_iter()
        .chain(team_rules)
        .filter(|&id| id != TeamRule::FAMILY && policy.level(id) != Some(Level::Off))
}

fn latency(mut micros: Vec<i64>) -> Option<Latency> {
    if micros.is_empty() {
        return None;
    }
    micros.sort_unstable();
    Some(Latency {
        median: percentile_ms(&micros, 50),
        p95: percentile_ms(&micros, 95),
        max: percentile_ms(&micros, 100),
    })
}

/// The percentile by nearest rank, of a list that is sorted and not empty.
fn percentile_ms(micros: &[i64], percent: usize) -> f64 {
    let rank = (micros.len() * percent).div_ceil(100);
    micros[rank - 1] as f64 / MICROS_PER_MILLI
}
