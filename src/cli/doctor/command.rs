//! The arguments of `toolrail doctor`, and the order of its checks.

use std::process::ExitCode;

use anyhow::Result;

use super::report::Report;
use super::{host, project};
use crate::cli::personal_files;
use crate::cli::place::{HostArgs, Place};
use crate::cli::setup::Setup;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail doctor\n  toolrail doctor --host codex --json")]
pub struct Args {
    #[command(flatten)]
    hosts: HostArgs,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let hosts = args.hosts.chosen();
    let mut report = Report::new(&place.project);

    for &host in &hosts {
        let host_report = host::examine(host, &place)?;
        report.notes.extend(host_report.disabled_plugin.clone());
        // That a host is not wired is a problem only if the user asked about that host.
        if args.hosts.are_named() || host_report.is_in_use() {
            report.hosts.push(host_report);
        }
    }
    project::examine(&setup, &mut report);
    let exposed_to_git = personal_files::diagnose(&setup.workspace, &hosts);
    report.notes.extend(exposed_to_git.notes);
    report.problems.extend(exposed_to_git.problems);

    if args.json {
        report.print_json()?;
    } else {
        report.print()?;
    }
    if report.is_healthy() {
        Ok(ExitCode::SUCCESS)
    } else {
        Ok(ExitCode::FAILURE)
    }
}
