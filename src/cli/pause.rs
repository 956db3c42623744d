//! `toolrail pause`: lifts the rules in this project for a while.
//!
//! It stores a [`Pause`] with the time at which it ends, so a forgotten pause ends by itself.

use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use super::output;
use super::setup::Setup;
use crate::state::{Entry, Pause};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  toolrail pause 30m")]
pub struct Args {
    /// For how long
    #[arg(default_value = "10m", value_parser = output::parse_duration)]
    duration: Duration,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let length = humantime::format_duration(args.duration).to_string();
    Setup::here()?.override_with("pause", &length, |memory, now| {
        let until = now + args.duration;
        memory.write(&Entry::put("", &Pause { until }), now);
    })?;
    output::line(format!(
        "Paused in this project for {length}. Catastrophes and locked rules still hold; `toolrail resume` ends the pause."
    ))?;
    Ok(ExitCode::SUCCESS)
}
