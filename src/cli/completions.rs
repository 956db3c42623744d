//! `toolrail completions`.

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;

use super::{Cli, output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(toolrail completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "toolrail", &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}
