//! A replay's figures: in all, by rule, and by how the task ended where the log says.
//!
//! Some figures are about whole sessions, such as how many were interrupted. A session is therefore
//! counted on its own while it is open, and is added to the [`Totals`] when it has ended.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::ruling::Ruling;
use crate::cli::output::{self, Levels};
use crate::model::{EventKind, Session};
use crate::transcripts::{History, Step};
use crate::util::text;

/// The rule whose refusal counts as catching a loop.
const LOOP_RULE: &str = "repeat";

const RULE_HEADER: [&str; 7] = [
    "RULE",
    "NOTE",
    "REWRITE",
    "ASK",
    "DENY",
    "SESSIONS INTERRUPTED",
    "NOT JUDGED",
];
const OUTCOME_HEADER: [&str; 7] = [
    "OUTCOME",
    "RUNS",
    "CALLS",
    "LOOPS CAUGHT",
    "CALLS AFTER",
    "INTERRUPTED",
    "BY RULE",
];

/// The figures of one replay. The serialized fields are part of the JSON output.
#[derive(Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    all: Group,
    rules: BTreeMap<String, RuleTotals>,
    outcomes: BTreeMap<String, Group>,
    #[serde(skip)]
    open_sessions: HashMap<String, OpenSession>,
    /// The past conversation that the open sessions belong to.
    #[serde(skip)]
    history: Option<Rc<History>>,
}

#[derive(Default, Serialize)]
struct RuleTotals {
    #[serde(flatten)]
    said: Levels,
    not_judged: usize,
}

/// The figures of a set of sessions that have ended.
#[derive(Default, Serialize)]
struct Group {
    sessions: usize,
    calls: usize,
    /// Sessions with at least one refusal.
    interrupted: usize,
    interrupted_by: BTreeMap<String, usize>,
    /// Sessions in which a loop was refused.
    loops_caught: usize,
    /// The calls that those sessions made after the first such refusal.
    calls_after_catch: usize,
}

#[derive(Default)]
struct OpenSession {
    calls: usize,
    refused_by: BTreeSet<String>,
    /// The number of the call at which a loop was first refused.
    loop_caught_at: Option<usize>,
}

/// The name under which a step's session is counted and shown.
pub fn session_name(step: &Step) -> &str {
    match &step.event.session {
        Session::Named(name) => name,
        _ => "anonymous",
    }
}

impl Totals {
    /// Counts a step, and returns how many calls its session has made so far.
    pub fn add(&mut self, step: &Step, ruling: &Ruling) -> usize {
        let is_same_history =
            self.history.as_ref().map(Rc::as_ptr) == step.history.as_ref().map(Rc::as_ptr);
        if !is_same_history {
            self.end_sessions();
            self.history.clone_from(&step.history);
        }
        for intervention in &ruling.interventions {
            self.rule(&intervention.rule).said.count(intervention.level);
        }
        for rule in &ruling.not_judged {
            self.rule(rule).not_judged += 1;
        }
        let name = session_name(step).to_owned();
        let session = self.open_sessions.entry(name).or_default();
        session.add(step, ruling);
        session.calls
    }

    fn rule(&mut self, id: &str) -> &mut RuleTotals {
        self.rules.entry(id.to_owned()).or_default()
    }

    /// Adds the open sessions to the figures. Call it once more after the last step.
    pub fn end_sessions(&mut self) {
        let outcome = self
            .history
            .as_ref()
            .and_then(|history| history.outcome.as_ref());
        for (_, session) in self.open_sessions.drain() {
            self.all.add(&session);
            if let Some(outcome) = outcome {
                self.outcomes
                    .entry(outcome.clone())
                    .or_default()
                    .add(&session);
            }
        }
    }

    /// How many sessions had a refusal, as in `3 (1.5%)`.
    pub fn interrupted(&self) -> String {
        self.all.interrupted_share()
    }

    /// Prints a table by rule, one by outcome if outcomes are known, and a summary.
    pub fn print(&self) -> Result<()> {
        let rule_rows = self
            .rules
            .iter()
            .map(|(id, rule)| (id, self.rule_columns(id, rule)));
        output::counts(RULE_HEADER, rule_rows)?;
        if !self.outcomes.is_empty() {
            let rows = self
                .outcomes
                .iter()
                .map(|(outcome, group)| group.row(outcome));
            output::line("")?;
            output::table(OUTCOME_HEADER, rows)?;
        }
        self.print_summary()
    }

    fn rule_columns(&self, id: &str, rule: &RuleTotals) -> Vec<usize> {
        let interrupted = self.all.interrupted_by.get(id).copied().unwrap_or(0);
        let mut columns = rule.said.columns().to_vec();
        columns.extend([interrupted, rule.not_judged]);
        columns
    }

    fn print_summary(&self) -> Result<()> {
        let calls = text::count(self.all.calls, "call");
        let sessions = text::count(self.all.sessions, "session");
        let interrupted = self.interrupted();
        output::line(format!(
            "\n{calls} in {sessions}; {interrupted} interrupted."
        ))?;
        if self.all.loops_caught > 0 {
            let caught = text::count(self.all.loops_caught, "session");
            let after = text::count(self.all.calls_after_catch, "call");
            output::line(format!(
                "A loop was caught in {caught}, and {after} came after the catch."
            ))?;
        }
        if self.rules.values().any(|rule| rule.not_judged > 0) {
            output::line(
                "Where a rule needed the files as they were then, the call is not judged by that rule.",
            )?;
        }
        Ok(())
    }
}

impl OpenSession {
    fn add(&mut self, step: &Step, ruling: &Ruling) {
        if matches!(step.event.kind, EventKind::Before(_)) {
            self.calls += 1;
        }
        if ruling.refuses()
            && let Some(rule) = &ruling.rule
        {
            self.refused_by.insert(rule.clone());
            if rule == LOOP_RULE && self.loop_caught_at.is_none() {
                self.loop_caught_at = Some(self.calls);
            }
        }
    }
}

impl Group {
    fn add(&mut self, session: &OpenSession) {
        self.sessions += 1;
        self.calls += session.calls;
        if !session.refused_by.is_empty() {
            self.interrupted += 1;
        }
        for rule in &session.refused_by {
            *self.interrupted_by.entry(rule.clone()).or_default() += 1;
        }
        if let Some(caught_at) = session.loop_caught_at {
            self.loops_caught += 1;
            self.calls_after_catch += session.calls - caught_at;
        }
    }

    fn interrupted_share(&self) -> String {
        let percent = 100.0 * self.interrupted as f64 / self.sessions.max(1) as f64;
        format!("{} ({percent:.1}%)", self.interrupted)
    }

    /// The cells under [`OUTCOME_HEADER`].
    fn row(&self, outcome: &str) -> [String; 7] {
        let by_rule: Vec<String> = self
            .interrupted_by
            .iter()
            .map(|(rule, sessions)| format!("{rule} {sessions}"))
            .collect();
        [
            outcome.to_owned(),
            self.sessions.to_string(),
            self.calls.to_string(),
            self.loops_caught.to_string(),
            self.calls_after_catch.to_string(),
            self.interrupted_share(),
            by_rule.join(", "),
        ]
    }
}
