//! A replay's figures: by rule, and by how the task ended where the format says.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;

use super::ruling::Ruling;
use crate::cli::output::{self, Levels};
use crate::model::{EventKind, Session};
use crate::transcripts::{History, Step};
use crate::util::text;

#[derive(Default, Serialize)]
pub struct Totals {
    #[serde(flatten)]
    all: Group,
    rules: BTreeMap<String, RuleTotals>,
    outcomes: BTreeMap<String, Group>,
    #[serde(skip)]
    sessions: HashMap<String, SessionTotals>,
    #[serde(skip)]
    history: Option<Rc<History>>,
}

#[derive(Default, Serialize)]
struct RuleTotals {
    #[serde(flatten)]
    said: Levels,
    not_judged: usize,
}

#[derive(Default, Serialize)]
struct Group {
    sessions: usize,
    calls: usize,
    /// Sessions with a refusal.
    interrupted: usize,
    interrupted_by: BTreeMap<String, usize>,
    /// Sessions that `repeat` refused, and their calls after the first such refusal.
    loops_caught: usize,
    calls_after_catch: usize,
}

#[derive(Default)]
struct SessionTotals {
    calls: usize,
    refused_by: BTreeSet<String>,
    /// The number of the call.
    caught_at: Option<usize>,
}

impl Group {
    fn add(&mut self, session: &SessionTotals) {
        self.sessions += 1;
        self.calls += session.calls;
        self.interrupted += usize::from(!session.refused_by.is_empty());
        session
            .refused_by
            .iter()
            .for_each(|rule| *self.interrupted_by.entry(rule.clone()).or_default() += 1);
        self.loops_caught += usize::from(session.caught_at.is_some());
        self.calls_after_catch += session.caught_at.map_or(0, |number| session.calls - number);
    }

    fn share(&self) -> String {
        format!(
            "{} ({:.1}%)",
            self.interrupted,
            100.0 * self.interrupted as f64 / self.sessions.max(1) as f64
        )
    }
}

pub fn session_name(step: &Step) -> &str {
    if let Session::Named(name) = &step.event.session {
        name
    } else {
        "anonymous"
    }
}

impl Totals {
    /// Returns how many calls the session has made.
    pub fn add(&mut self, step: &Step, ruling: &Ruling) -> usize {
        if self.history.as_ref().map(Rc::as_ptr) != step.history.as_ref().map(Rc::as_ptr) {
            self.close();
            self.history.clone_from(&step.history);
        }
        for (rule, level) in &ruling.findings {
            self.rules
                .entry(rule.clone())
                .or_default()
                .said
                .count(level);
        }
        ruling
            .not_judged
            .iter()
            .for_each(|&rule| self.rules.entry(rule.into()).or_default().not_judged += 1);
        let session = self
            .sessions
            .entry(session_name(step).to_owned())
            .or_default();
        session.calls += usize::from(matches!(step.event.kind, EventKind::Before(_)));
        if let Some(rule) = ruling.rule.as_ref().filter(|_| ruling.refuses()) {
            session.refused_by.insert(rule.clone());
            session.caught_at = session
                .caught_at
                .or((rule == "repeat").then_some(session.calls));
        }
        session.calls
    }

    /// Counts the sessions so far as ended.
    pub fn close(&mut self) {
        for (_, session) in self.sessions.drain() {
            self.all.add(&session);
            if let Some(outcome) = self
                .history
                .as_ref()
                .and_then(|history| history.outcome.clone())
            {
                self.outcomes.entry(outcome).or_default().add(&session);
            }
        }
    }

    pub fn interrupted(&self) -> String {
        self.all.share()
    }

    pub fn print(&self) -> Result<()> {
        let rules = self.rules.iter().map(|(rule, it)| {
            let sessions = self
                .all
                .interrupted_by
                .get(rule)
                .copied()
                .unwrap_or_default();
            (
                rule,
                [&it.said.columns()[..], &[sessions, it.not_judged]].concat(),
            )
        });
        output::counts(
            [
                "RULE",
                "NOTE",
                "REWRITE",
                "ASK",
                "DENY",
                "SESSIONS INTERRUPTED",
                "NOT JUDGED",
            ],
            rules,
        )?;
        if !self.outcomes.is_empty() {
            output::line("")?;
            let row = |(outcome, it): (&String, &Group)| {
                let rules: Vec<String> = it
                    .interrupted_by
                    .iter()
                    .map(|(rule, n)| format!("{rule} {n}"))
                    .collect();
                let [runs, calls, caught, after] =
                    [it.sessions, it.calls, it.loops_caught, it.calls_after_catch]
                        .map(|n| n.to_string());
                [
                    outcome.clone(),
                    runs,
                    calls,
                    caught,
                    after,
                    it.share(),
                    rules.join(", "),
                ]
            };
            let header = [
                "OUTCOME",
                "RUNS",
                "CALLS",
                "LOOPS CAUGHT",
                "CALLS AFTER",
                "INTERRUPTED",
                "BY RULE",
            ];
            output::table(header, self.outcomes.iter().map(row))?;
        }
        let all = &self.all;
        let (calls, sessions) = (
            text::count(all.calls, "call"),
            text::count(all.sessions, "session"),
        );
        output::line(format!(
            "\n{calls} in {sessions}; {} interrupted.",
            all.share()
        ))?;
        if all.loops_caught > 0 {
            let (caught, after) = (
                text::count(all.loops_caught, "session"),
                text::count(all.calls_after_catch, "call"),
            );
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
