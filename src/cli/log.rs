//! `toolrail log`.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::output;
use super::setup::Setup;
use crate::state::{Filter, Kind, Line};
use crate::util::{Time, text};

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

fn agent(line: &Line) -> &str {
    match line.agent.as_str() {
        _ if line.kind == Kind::Override => "user",
        "" => "main",
        id => id,
    }
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let fits = |wanted: &Option<String>, given: &str| {
        wanted.as_deref().is_none_or(|wanted| wanted == given)
    };
    let is_wanted = |line: &Line| {
        (!args.refused || matches!(line.verdict.as_str(), "ask" | "deny"))
            && fits(&args.rule, line.rule.as_deref().unwrap_or_default())
            && fits(&args.verdict, &line.verdict)
            && fits(&args.agent, agent(line))
            && fits(&args.tool, &line.tool)
    };
    let mut lines = Vec::new();
    if let Some(state) = Setup::here()?.existing_state()? {
        let filter = Filter {
            session: args.session.clone(),
            since: args.since.map(|age| Time::now() - age),
            newest_first: true,
            id: None,
        };
        state.each_line(&filter, |line| {
            lines.extend(Some(line).filter(|line| lines.len() < args.limit && is_wanted(line)));
            lines.len() < args.limit
        });
        state.check()?;
    }
    lines.reverse();
    match lines.as_slice() {
        _ if args.json => output::json(&lines.iter().map(as_json).collect::<Vec<_>>())?,
        [] => output::line("Nothing of that kind is logged in this project.")?,
        _ => output::table(
            ["ID", "TIME", "AGENT", "VERDICT", "RULE", "CALL"],
            lines.iter().map(row),
        )?,
    }
    Ok(ExitCode::SUCCESS)
}

fn row(line: &Line) -> [String; 6] {
    let verdict = match &line.lifted {
        _ if line.kind == Kind::Override => "-".to_owned(),
        Some(lift) => format!("{} ({lift})", line.verdict),
        None => line.verdict.clone(),
    };
    let call = if line.kind == Kind::Stop {
        "(stop)".to_owned()
    } else {
        format!("{} {}", line.tool, line.summary)
    };
    let rule = line.rule.clone().unwrap_or_else(|| "-".into());
    [
        line.id.to_string(),
        output::time(line.at),
        text::excerpt(agent(line), 12),
        verdict,
        rule,
        text::excerpt(&call, 100),
    ]
}

fn as_json(line: &Line) -> Value {
    let Line {
        id,
        host,
        session,
        kind,
        tool,
        summary,
        verdict,
        rule,
        message,
        lifted,
        failed,
        ..
    } = line;
    json!({
        "id": id, "time": output::time(line.at), "host": host, "session": session, "agent": agent(line), "kind": kind,
        "tool": tool, "call": summary, "verdict": verdict, "rule": rule, "message": message, "lifted": lifted, "failed": failed,
    })
}
