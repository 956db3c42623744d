//! The options of `toolrail stats`, and its pass over the log.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use super::counts::Counter;
use super::tables;
use crate::cli::output;
use crate::cli::setup::Setup;
use crate::policy::{self, Origins};
use crate::state::{Filter, Line};
use crate::util::Time;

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
    /// Shows `visit` the lines of that part, oldest first.
    pub fn each_line(&self, setup: &Setup, mut visit: impl FnMut(Line)) -> Result<()> {
        let Some(state) = setup.state_to_read()? else {
            return Ok(());
        };
        let filter = Filter {
            session: self.session.clone(),
            since: self.since.map(|age| Time::now() - age),
            ..Filter::default()
        };
        state.each_line(&filter, |line| {
            visit(line);
            true
        });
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

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let loaded = setup.with_sources(None, None, policy::load_with_origins);
    let (policy, origins) = loaded.unwrap_or_else(|error| (*error.fallback, Origins::new()));
    let mut counter = Counter::default();
    args.span
        .each_line(&setup, |line| counter.count(line, &policy))?;
    let stats = counter.finish(&policy, &origins);
    if args.json {
        output::json(&stats)?;
    } else {
        tables::print(&stats)?;
    }
    Ok(ExitCode::SUCCESS)
}
