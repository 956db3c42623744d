//! `toolrail install`: add our hooks to the hosts' settings.

use std::env;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::place::{Hosts, Place};
use super::setup::Setup;
use super::{output, personal_files, policy_notices};
use crate::hosts::settings::{self, Edit, Executable};
use crate::hosts::wiring::{Format, Site};
use crate::hosts::{self, Host};
use crate::workspace::trust;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toolrail install\n  toolrail install --host codex --shared --dry-run"
)]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Write files to commit: they find toolrail on PATH, and do nothing for teammates without it
    #[arg(long)]
    shared: bool,
    /// Print the files as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let hosts = if args.hosts.are_named() {
        args.hosts.chosen()
    } else {
        found(&place.site())
    };
    // Every file is worked out before any is written, so that one bad file leaves all untouched.
    let plans: Vec<_> = hosts
        .iter()
        .map(|&host| plan(host, &place.site(), args.shared))
        .collect::<Result<_>>()?;
    output::line(format_args!("Project: {}", place.project.display()))?;
    for (host, edits) in hosts.iter().copied().zip(plans) {
        let wiring = host.wiring();
        for edit in edits {
            let (title, file) = (wiring.title, place.show(&edit.path));
            if !edit.changes_anything() {
                output::line(format_args!("{title}: {file} is up to date"))?;
            } else if args.dry_run {
                output::line(format_args!(
                    "{title}: {file} would be:\n{}",
                    edit.new.trim_end()
                ))?;
            } else {
                edit.apply()?;
                output::line(format_args!("{title}: wrote {file}"))?;
            }
        }
        if wiring.is_per_user() {
            output::line(
                "  It has no project settings, so toolrail guards it wherever you run it.",
            )?;
        } else if !args.shared && wiring.shared_file() == wiring.file {
            output::line(
                "  The file holds a path on this machine. To commit it, install with --shared.",
            )?;
        }
        if !args.dry_run {
            for worktree in place.unguarded_worktrees(host) {
                output::line(format_args!("  {}.", worktree.message))?;
            }
        }
        if let Some(step) = wiring.last_step {
            output::line(format_args!("  Next: {step}"))?;
        }
    }
    personal_files::exclude(&setup.workspace, &hosts, args.shared, args.dry_run)?;
    for notice in policy_notices::unread(&setup.workspace) {
        output::line(format_args!("Policy: {notice}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The hosts in use that have project settings, or else the default one.
fn found(site: &Site) -> Vec<&'static dyn Host> {
    let in_use = hosts::ALL
        .iter()
        .copied()
        .filter(|host| site.uses(host.wiring()));
    let (per_user, mut per_project): (Vec<_>, Vec<_>) =
        in_use.partition(|host| host.wiring().is_per_user());
    for host in per_user {
        let (title, name) = (host.wiring().title, host.capabilities().name);
        eprintln!(
            "hint: {title} keeps its hooks in your home directory; wire it with `toolrail install --host {name}`"
        );
    }
    if per_project.is_empty() {
        eprintln!(
            "hint: no host with project settings was found, so this is the default; choose with --host"
        );
        per_project.push(hosts::ALL[0]);
    }
    per_project
}

fn plan(host: &dyn Host, site: &Site, shared: bool) -> Result<Vec<Edit>> {
    let wiring = host.wiring();
    let (file, executable) = if shared && !wiring.is_per_user() {
        (wiring.shared_file(), Executable::OnPath)
    } else {
        (wiring.file, this_executable()?)
    };
    let locate = |file| {
        site.locate(wiring, file)
            .with_context(|| format!("cannot find {file}; set HOME"))
    };
    let path = locate(file)?;
    trust::check_links(site.project, &path)?;
    let mut edits = vec![Edit::plan(path.clone(), |text| {
        settings::wired(host, text, &executable)
    })?];
    if let Format::Bridged { loader, plugin, .. } = wiring.format {
        edits.push(Edit::plan(locate(loader)?, |text| {
            settings::with_plugin(text, plugin, &path)
        })?);
    }
    Ok(edits)
}

fn this_executable() -> Result<Executable> {
    let path = env::current_exe().context("cannot tell where toolrail is; use --shared")?;
    Executable::at(&path).with_context(|| {
        format!(
            "{} must have a UTF-8 path and a name that starts with toolrail; rename it",
            path.display()
        )
    })
}
