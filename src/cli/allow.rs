//! `toolrail allow`: one refused call, once.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::output;
use super::setup::Setup;
use crate::state::{Allowance, Entry, Filter, Kind, Line};

/// An allowance that nobody uses should not surprise anyone tomorrow.
const LIFE: Duration = Duration::from_hours(1);

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail allow\n  toolrail allow 42")]
pub struct Args {
    /// The call's id in `toolrail log` [default: the latest refused call]
    id: Option<i64>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let mut refused = None;
    if let Some(state) = setup.existing_state()? {
        state.each_line(
            &Filter {
                id: args.id,
                newest_first: true,
                ..Filter::default()
            },
            |line| {
                refused = Some(line).filter(|line| line.kind == Kind::Call && line.is_refusal());
                refused.is_none()
            },
        );
    }
    let Line {
        id,
        tool,
        summary,
        message,
        fingerprint,
        ..
    } = refused.with_context(|| match args.id {
        Some(id) => format!("{id} is not a refused call; `toolrail log --refused` lists those"),
        None => "no call has been refused in this project".to_owned(),
    })?;
    let rule = message.map(|message| message.rule).unwrap_or_default();
    let policy = setup.policy().unwrap_or_else(|error| *error.fallback);
    if rule == "catastrophe"
        || policy
            .team_rules
            .iter()
            .any(|team| team.id == rule && team.is_binding())
    {
        bail!("call {id} was refused by {rule}, which no allowance lifts");
    }
    setup.override_with("allow", &format!("{id}: {summary}"), |memory, now| {
        memory.write(
            &Entry::put(fingerprint.to_string(), &Allowance { until: now + LIFE }),
            now,
        );
    })?;
    output::line(format!(
        "Allowed once, within the hour: {tool} {summary}\nIt was refused by {rule}. Tell the agent to repeat the same call."
    ))?;
    Ok(ExitCode::SUCCESS)
}
