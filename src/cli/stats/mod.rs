//! `toolrail stats`: what the hooks have done in this project, and what came of it.

mod loosen;
mod reactions;

use std::collections::{BTreeMap, BTreeSet};
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use serde::Serialize;

use self::loosen::{Recurring, Suggestion};
use self::reactions::{Reactions, Watch};
use super::output::{self, Levels};
use super::setup::Setup;
use crate::policy::{self, Level, Origins, Policy, TeamRule};
use crate::rules;
use crate::state::{Filter, Kind, Line};
use crate::util::{Time, text};

/// Which part of the log to look at.
#[derive(clap::Args)]
#[group(id = "span", multiple = true)]
pub struct Span {
    /// Only the last 10m, 2h, 7d…
    #[arg(long, value_name = "DURATION", value_parser = output::parse_duration)]
    since: Option<Duration>,
    /// Only the session whose id starts so
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Span {
    pub fn each_line(&self, setup: &Setup, mut visit: impl FnMut(Line)) -> Result<()> {
        let Some(state) = setup.existing_state()? else {
            return Ok(());
        };
        let since = self.since.map(|age| Time::now() - age);
        state.each_line(
            &Filter {
                session: self.session.clone(),
                since,
                ..Filter::default()
            },
            |line| {
                visit(line);
                true
            },
        );
        Ok(state.check()?)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail stats\n  toolrail stats --since 7d --json")]
pub struct Args {
    #[command(flatten)]
    span: Span,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Stats {
    sessions: usize,
    calls: usize,
    tools: BTreeMap<String, ToolStats>,
    rules: BTreeMap<String, RuleStats>,
    /// What the agent did after a refusal, by rule.
    next: BTreeMap<String, Reactions>,
    overrides: Overrides,
    never_fired: Vec<String>,
    latency_ms: Option<Latency>,
    suggestions: Vec<Suggestion>,
}

#[derive(Default, Serialize)]
struct ToolStats {
    calls: usize,
    failures: usize,
    refused: usize,
}

#[derive(Default, Serialize)]
struct RuleStats {
    #[serde(flatten)]
    said: Levels,
    /// Kept from the agent by observe mode, a skip, a pause or an allowance.
    lifted: usize,
}

#[derive(Default, Serialize)]
struct Overrides {
    /// Calls and stops under `TOOLRAIL_SKIP`.
    skips: usize,
    pauses: usize,
    allowances: usize,
    allowances_used: usize,
}

#[derive(Serialize)]
struct Latency {
    median: f64,
    p95: f64,
    max: f64,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let loaded = setup.with_sources(None, None, policy::load_with_origins);
    let (policy, origins) = loaded.unwrap_or_else(|error| (*error.fallback, Origins::new()));
    let (mut stats, mut watch, mut recurring) =
        (Stats::default(), Watch::default(), Recurring::default());
    let (mut sessions, mut micros) = (BTreeSet::new(), Vec::new());
    args.span.each_line(&setup, |line| {
        stats.count(&line);
        if line.kind != Kind::Override {
            watch.see(&line);
            recurring.see(&line, &policy);
            micros.push(line.micros);
            sessions.insert(line.session);
        }
    })?;
    stats.sessions = sessions.len();
    stats.next = watch.finish();
    stats.never_fired = rule_ids(&policy)
        .filter(|id| !stats.rules.contains_key(id))
        .collect();
    stats.latency_ms = latency(micros);
    stats.suggestions = recurring.suggestions(&policy, &origins);
    if args.json {
        output::json(&stats)
    } else {
        stats.print()
    }?;
    Ok(ExitCode::SUCCESS)
}

fn rule_ids(policy: &Policy) -> impl Iterator<Item = String> {
    let ids = rules::ids()
        .into_iter()
        .chain(policy.team_rules.iter().map(|rule| rule.id.as_str()));
    // A team's rules speak under their own ids.
    ids.filter(|&id| id != TeamRule::FAMILY && policy.level(id) != Some(Level::Off))
        .map(str::to_owned)
}

fn latency(mut micros: Vec<i64>) -> Option<Latency> {
    micros.sort_unstable();
    let at = |percent: usize| {
        Some(*micros.get((micros.len() * percent).div_ceil(100).checked_sub(1)?)? as f64 / 1e3)
    };
    Some(Latency {
        median: at(50)?,
        p95: at(95)?,
        max: at(100)?,
    })
}

impl Stats {
    fn count(&mut self, line: &Line) {
        let lift = line.lifted.as_deref().filter(|_| line.kind != Kind::Result);
        let command = line
            .summary
            .split(' ')
            .next()
            .filter(|_| line.kind == Kind::Override);
        self.overrides.skips += usize::from(lift == Some("skip"));
        self.overrides.allowances_used += usize::from(lift == Some("allow"));
        self.overrides.pauses += usize::from(command == Some("pause"));
        self.overrides.allowances += usize::from(command == Some("allow"));
        if line.kind == Kind::Call {
            self.calls += 1;
            let tool = self.tools.entry(line.tool.clone()).or_default();
            tool.calls += 1;
            tool.failures += usize::from(line.failed == Some(true));
            tool.refused += usize::from(line.is_refusal());
        }
        if let Some(rule) = &line.rule {
            let rule = self.rules.entry(rule.clone()).or_default();
            if line.lifted.is_some() {
                rule.lifted += 1
            } else {
                rule.said.count(&line.verdict)
            }
        }
    }

    fn print(&self) -> Result<()> {
        let Overrides {
            skips,
            pauses,
            allowances,
            allowances_used,
        } = self.overrides;
        if self.sessions + pauses + allowances == 0 {
            return output::line(
                "Nothing is logged here yet. `toolrail install` wires the hooks, and \
                 `toolrail replay --history` looks at past sessions.",
            );
        }
        output::line(format!(
            "{} in {}.",
            text::count(self.calls, "call"),
            text::count(self.sessions, "session")
        ))?;
        let mut tools: Vec<_> = self.tools.iter().collect();
        tools.sort_by_key(|(_, tool)| std::cmp::Reverse(tool.calls));
        let tools = tools
            .into_iter()
            .map(|(name, it)| (name, vec![it.calls, it.failures, it.refused]));
        output::counts(["TOOL", "CALLS", "FAILURES", "REFUSED"], tools)?;
        let rules = self
            .rules
            .iter()
            .map(|(id, it)| (id, [&it.said.columns()[..], &[it.lifted]].concat()));
        output::counts(["RULE", "NOTE", "REWRITE", "ASK", "DENY", "LIFTED"], rules)?;
        output::counts(
            [
                "AFTER A REFUSAL",
                "FOLLOWED THE ADVICE",
                "TRIED AGAIN",
                "GAVE UP",
                "USER APPROVED",
                "NOTHING YET",
            ],
            self.next.iter().map(|(id, it)| {
                (
                    id,
                    vec![
                        it.followed,
                        it.tried_again,
                        it.gave_up,
                        it.approved,
                        it.nothing_yet,
                    ],
                )
            }),
        )?;

        let fact = |name: &str, value: String| {
            output::line(format!("{}{value}", output::bold(&format!("{name:13}"))))
        };
        output::line("")?;
        let counts = [
            (skips, "skip"),
            (pauses, "pause"),
            (allowances, "allowance"),
        ]
        .map(|(n, noun)| text::count(n, noun));
        fact(
            "Overrides",
            format!("{} ({allowances_used} used)", counts.join(", ")),
        )?;
        if let Some(Latency { median, p95, max }) = self.latency_ms {
            fact(
                "Latency",
                format!("median {median:.1} ms, 95th percentile {p95:.1} ms, at most {max:.1} ms"),
            )?;
        }
        for (index, ids) in self.never_fired.chunks(5).enumerate() {
            fact(
                if index == 0 { "Never fired" } else { "" },
                text::excerpt(&ids.join(" "), 400),
            )?;
        }
        if !self.suggestions.is_empty() {
            output::line(format!(
                "\n{}",
                output::bold("These refusals keep recurring. To allow them:")
            ))?;
        }
        self.suggestions
            .iter()
            .try_for_each(|suggestion| output::line(format!("\n{suggestion}")))
    }
}
