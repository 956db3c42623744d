//! `toolrail completions`: prints a shell's completion script, which clap makes from our arguments.

use std::process::ExitCode;

use anyhow::Result;

use super::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(toolrail completions bash)")]
pub struct Args {
    shell: clap_complete::Shell,
}

/// `command_line` describes all of our subcommands and their options.
pub fn run(args: &Args, mut command_line: clap::Command) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command_line, "toolrail", &mut script);
    output::line(String::from_utf8_lossy(&script).trim_end())?;
    Ok(ExitCode::SUCCESS)
}
