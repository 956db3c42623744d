//! Printing [`Stats`] for a person: a few tables, a few facts, and the suggestions.

use std::cmp::Reverse;

use anyhow::Result;

use super::counts::{Latency, Stats};
use crate::cli::output;
use crate::util::text;

const REACTION_HEADINGS: [&str; 7] = [
    "AFTER A REFUSAL",
    "FOLLOWED THE ADVICE",
    "MOVED ON",
    "TRIED AGAIN",
    "GAVE UP",
    "USER APPROVED",
    "NOTHING YET",
];
const FACT_NAME_WIDTH: usize = 13;
const RULES_PER_LINE: usize = 5;
const MAX_LINE_CHARS: usize = 400;

pub fn print(stats: &Stats) -> Result<()> {
    if stats.sessions + stats.overrides.pauses + stats.overrides.allowances == 0 {
        return output::line(
            "Nothing is logged here yet. `toolrail install` wires the hooks, and \
             `toolrail replay --history` looks at past sessions.",
        );
    }
    output::line(format!(
        "{} in {}.",
        text::count(stats.calls, "call"),
        text::count(stats.sessions, "session")
    ))?;
    print_tools(stats)?;
    print_rules(stats)?;
    print_reactions(stats)?;
    output::line("")?;
    print_facts(stats)?;
    print_suggestions(stats)
}

fn print_tools(stats: &Stats) -> Result<()> {
    let mut tools: Vec<_> = stats.tools.iter().collect();
    tools.sort_by_key(|(_, tool)| Reverse(tool.calls));
    let rows = tools
        .into_iter()
        .map(|(name, tool)| (name, vec![tool.calls, tool.failures, tool.refused]));
    output::counts(["TOOL", "CALLS", "FAILURES", "REFUSED"], rows)
}

fn print_rules(stats: &Stats) -> Result<()> {
    let rows = stats.rules.iter().map(|(id, rule)| {
        let mut columns = rule.said.columns().to_vec();
        columns.push(rule.lifted);
        (id, columns)
    });
    output::counts(["RULE", "NOTE", "REWRITE", "ASK", "DENY", "LIFTED"], rows)
}

fn print_reactions(stats: &Stats) -> Result<()> {
    let rows = stats.next.iter().map(|(id, next)| {
        let columns = vec![
            next.followed,
            next.moved_on,
            next.tried_again,
            next.gave_up,
            next.approved,
            next.nothing_yet,
        ];
        (id, columns)
    });
    output::counts(REACTION_HEADINGS, rows)
}

fn print_facts(stats: &Stats) -> Result<()> {
    let overrides = format!(
        "{}, {}, {} ({} used)",
        text::count(stats.overrides.skips, "skip"),
        text::count(stats.overrides.pauses, "pause"),
        text::count(stats.overrides.allowances, "allowance"),
        stats.overrides.allowances_used
    );
    print_fact("Overrides", &overrides)?;
    if let Some(Latency { median, p95, max }) = stats.latency_ms {
        let latency =
            format!("median {median:.1} ms, 95th percentile {p95:.1} ms, at most {max:.1} ms");
        print_fact("Latency", &latency)?;
    }
    for (index, ids) in stats.never_fired.chunks(RULES_PER_LINE).enumerate() {
        let name = if index == 0 { "Never fired" } else { "" };
        print_fact(name, &text::excerpt(&ids.join(" "), MAX_LINE_CHARS))?;
    }
    Ok(())
}

fn print_fact(name: &str, value: &str) -> Result<()> {
    let name = output::bold(&format!("{name:FACT_NAME_WIDTH$}"));
    output::line(format!("{name}{value}"))
}

fn print_suggestions(stats: &Stats) -> Result<()> {
    if stats.suggestions.is_empty() {
        return Ok(());
    }
    let heading = output::bold("These refusals keep recurring. To allow them:");
    output::line(format!("\n{heading}"))?;
    for suggestion in &stats.suggestions {
        output::line(format!("\n{suggestion}"))?;
    }
    Ok(())
}
