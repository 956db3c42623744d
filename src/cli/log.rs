//! `toolrail log`: the latest lines of the project's log, as a table or as JSON.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::output;
use super::setup::Setup;
use crate::model::Message;
use crate::state::{Filter, Kind, Line};
use crate::util::{Time, text};

const HEADINGS: [&str; 6] = ["ID", "TIME", "AGENT", "VERDICT", "RULE", "CALL"];
const AGENT_CHARS: usize = 12;
const CALL_CHARS: usize = 100;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toolrail log --refused\n  toolrail log --rule repeat --since 2h --json"
)]
pub struct Args {
    /// How many of the latest to list
    #[arg(long, short = 'n', default_value_t = 50)]
    limit: usize,
    /// Only calls and stops that were denied or asked about, or would have been
    #[arg(long)]
    refused: bool,
    /// Only this rule's
    #[arg(long, value_name = "ID")]
    rule: Option<String>,
    /// Only with this verdict
    #[arg(long, value_parser = ["pass", "note", "rewrite", "ask", "deny"])]
    verdict: Option<String>,
    /// Only of the session whose id starts so
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only of this agent: `main`, or a subagent's id
    #[arg(long, value_name = "ID")]
    agent: Option<String>,
    /// Only calls of this tool
    #[arg(long, value_name = "NAME")]
    tool: Option<String>,
    /// Only the last 10m, 2h, 7d…
    #[arg(long, value_name = "DURATION", value_parser = output::parse_duration)]
    since: Option<Duration>,
    /// Print JSON, with each message in full
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let lines = latest_lines(args)?;
    if args.json {
        output::json(&lines.iter().map(as_json).collect::<Vec<_>>())?;
    } else if lines.is_empty() {
        output::line("Nothing of that kind is logged in this project.")?;
    } else {
        output::table(HEADINGS, lines.iter().map(as_row))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The latest lines that the options ask for, oldest first.
fn latest_lines(args: &Args) -> Result<Vec<Line>> {
    let mut lines = Vec::new();
    let Some(state) = Setup::here()?.state_to_read()? else {
        return Ok(lines);
    };
    let filter = Filter {
        session: args.session.clone(),
        since: args.since.map(|age| Time::now() - age),
        newest_first: true,
        id: None,
    };
    state.each_line(&filter, |line| {
        if lines.len() < args.limit && is_wanted(args, &line) {
            lines.push(line);
        }
        lines.len() < args.limit
    });
    state.check()?;
    lines.reverse();
    Ok(lines)
}

fn is_wanted(args: &Args, line: &Line) -> bool {
    (!args.refused || line.verdict.refuses())
        && fits(args.rule.as_deref(), line.rule().unwrap_or_default())
        && fits(args.verdict.as_deref(), line.verdict.name())
        && fits(args.agent.as_deref(), actor(line))
        && fits(args.tool.as_deref(), &line.tool)
}

/// An option that is not given fits everything.
fn fits(option: Option<&str>, value: &str) -> bool {
    option.is_none_or(|wanted| wanted == value)
}

/// Who acted: `user`, `main`, or a subagent's id.
fn actor(line: &Line) -> &str {
    if line.kind == Kind::Override {
        "user"
    } else if line.agent.is_empty() {
        "main"
    } else {
        &line.agent
    }
}

fn as_row(line: &Line) -> [String; 6] {
    let verdict = if line.kind == Kind::Override {
        "-".to_owned()
    } else if let Some(lift) = line.lifted {
        format!("{} ({})", line.verdict.name(), lift.name())
    } else {
        line.verdict.name().to_owned()
    };
    let call = match line.kind {
        Kind::Stop => "(stop)".to_owned(),
        _ => format!("{} {}", line.tool, line.summary),
    };
    [
        line.id.to_string(),
        output::time(line.at),
        text::excerpt(actor(line), AGENT_CHARS),
        verdict,
        line.rule().unwrap_or("-").to_owned(),
        text::excerpt(&call, CALL_CHARS),
    ]
}

fn as_json(line: &Line) -> Value {
    json!({
        "id": line.id,
        "time": output::time(line.at),
        "host": line.host,
        "session": line.session,
        "agent": actor(line),
        "kind": line.kind,
        "tool": line.tool,
        "call": line.summary,
        "verdict": line.verdict,
        "rule": line.rule(),
        "message": line.message.as_ref().map(Message::to_string),
        "lifted": line.lifted,
        "failed": line.failed,
    })
}
