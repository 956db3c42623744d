//! `toolrail allow`: lets one refused call through, once.
//!
//! It stores an [`Allowance`] under the call's fingerprint. The engine uses that up when the agent
//! repeats the same call.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use super::output;
use super::setup::Setup;
use crate::policy::Policy;
use crate::state::{Allowance, Entry, Filter, Kind, Line};

/// An allowance that nobody uses should not surprise anyone tomorrow.
const LIFETIME: Duration = Duration::from_hours(1);

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail allow\n  toolrail allow 42")]
pub struct Args {
    /// The call's id in `toolrail log` [default: the latest refused call]
    id: Option<i64>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let refused = find_refused_call(&setup, args.id)?.with_context(|| match args.id {
        Some(id) => format!("{id} is not a refused call; `toolrail log --refused` lists those"),
        None => "no call has been refused in this project".to_owned(),
    })?;
    let Line {
        id, tool, summary, ..
    } = &refused;
    let rule = refused
        .message
        .as_ref()
        .map_or("", |message| message.rule.as_str());
    let policy = setup.policy().unwrap_or_else(|error| *error.fallback);
    if is_binding(rule, &policy) {
        bail!("call {id} was refused by {rule}, which no allowance lifts");
    }
    setup.override_with("allow", &format!("{id}: {summary}"), |memory, now| {
        let until = now + LIFETIME;
        let key = refused.fingerprint.to_string();
        memory.write(&Entry::put(key, &Allowance { until }), now);
    })?;
    output::line(format!("Allowed once, within the hour: {tool} {summary}"))?;
    output::line(format!(
        "It was refused by {rule}. Tell the agent to repeat the same call."
    ))?;
    Ok(ExitCode::SUCCESS)
}

/// The refused call with that id, or the latest one if no id is given.
fn find_refused_call(setup: &Setup, id: Option<i64>) -> Result<Option<Line>> {
    let Some(state) = setup.existing_state()? else {
        return Ok(None);
    };
    let filter = Filter {
        id,
        newest_first: true,
        ..Filter::default()
    };
    let mut refused = None;
    state.each_line(&filter, |line| {
        if line.kind == Kind::Call && line.is_refusal() {
            refused = Some(line);
        }
        refused.is_none()
    });
    Ok(refused)
}

/// Whether the rule holds whatever the user allows.
fn is_binding(rule_id: &str, policy: &Policy) -> bool {
    rule_id == "catastrophe"
        || policy
            .team_rules
            .iter()
            .any(|rule| rule.id == rule_id && rule.is_binding())
}
