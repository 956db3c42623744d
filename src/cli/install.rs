//! `toolrail install`: add our hooks to the hosts' settings.
//!
//! Each host's `Wiring` says which files to write, and `hosts::settings` works out their new text.
//! Every file is planned before any is written, so one file that cannot be edited leaves all of
//! them untouched. Installing twice changes nothing.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};

use super::personal_files::{self, WriteMode};
use super::place::{HostArgs, Place};
use super::setup::Setup;
use super::{output, policy_notices};
use crate::hosts::settings::{self, Executable, PlannedEdit};
use crate::hosts::wiring::{Format, Wiring};
use crate::hosts::{self, Host, Site};
use crate::workspace::trust;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toolrail install\n  toolrail install --host codex --shared --dry-run"
)]
pub struct Args {
    #[command(flatten)]
    hosts: HostArgs,
    /// Write files to commit: they find toolrail on PATH, and do nothing for teammates without it
    #[arg(long)]
    shared: bool,
    /// Print the files as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The edits that wire one host.
struct HostPlan {
    host: &'static dyn Host,
    edits: Vec<PlannedEdit>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let mode = WriteMode::from_dry_run_flag(args.dry_run);
    let hosts = if args.hosts.are_named() {
        args.hosts.chosen()
    } else {
        detect_hosts(&place.site())
    };

    let mut plans = Vec::new();
    for &host in &hosts {
        plans.push(plan(host, &place.site(), args)?);
    }

    output::line(format_args!("Project: {}", place.project.display()))?;
    for HostPlan { host, edits } in plans {
        for edit in &edits {
            carry_out(edit, host.wiring().title, &place, mode)?;
        }
        print_advice(host, &place, args)?;
    }

    if args.shared {
        personal_files::share(&setup.workspace, &hosts, mode)?;
    } else {
        personal_files::exclude(&setup.workspace, &hosts, mode)?;
    }
    for notice in policy_notices::unread(&setup.workspace) {
        output::line(format_args!("Policy: {notice}"))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The hosts in use that have project settings, or else the default one.
///
/// A host with only per-user settings gets a hint, since wiring it would affect other projects.
fn detect_hosts(site: &Site) -> Vec<&'static dyn Host> {
    let mut detected = Vec::new();
    for &host in hosts::ALL {
        let wiring = host.wiring();
        if !site.uses(wiring) {
            continue;
        }
        if wiring.is_per_user() {
            eprintln!(
                "hint: {} keeps its hooks in your home directory; \
                 wire it with `toolrail install --host {}`",
                wiring.title,
                host.name()
            );
        } else {
            detected.push(host);
        }
    }
    if detected.is_empty() {
        eprintln!(
            "hint: no host with project settings was found, so this is the default; \
             choose with --host"
        );
        detected.push(hosts::DEFAULT);
    }
    detected
}

fn plan(host: &'static dyn Host, site: &Site, args: &Args) -> Result<HostPlan> {
    let wiring = host.wiring();
    let (file, executable) = if args.shared && !wiring.is_per_user() {
        (wiring.shared_file(), Executable::OnPath)
    } else {
        (wiring.file, this_executable()?)
    };
    let hooks_file = locate(site, wiring, file)?;
    trust::check_links(site.project, &hooks_file)?;

    let mut edits = vec![PlannedEdit::new(hooks_file.clone(), |text| {
        settings::wired(text, &wiring.format, host.name(), &executable)
    })?];
    if let Format::Bridged { loader, plugin, .. } = wiring.format {
        let loader_file = locate(site, wiring, loader)?;
        edits.push(PlannedEdit::new(loader_file, |text| {
            settings::with_plugin(text, plugin, &hooks_file)
        })?);
    }
    Ok(HostPlan { host, edits })
}

fn locate(site: &Site, wiring: &Wiring, file: &str) -> Result<PathBuf> {
    site.locate(wiring, file)
        .with_context(|| format!("cannot find {file}; set HOME"))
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

/// Makes an edit, or shows it in a dry run. `title` is the host's.
fn carry_out(edit: &PlannedEdit, title: &str, place: &Place, mode: WriteMode) -> Result<()> {
    let file = place.show(&edit.path);
    if !edit.changes_anything() {
        return output::line(format_args!("{title}: {file} is up to date"));
    }
    if mode == WriteMode::DryRun {
        let text = edit.new_text.trim_end();
        return output::line(format_args!("{title}: {file} would be:\n{text}"));
    }
    edit.apply()?;
    output::line(format_args!("{title}: wrote {file}"))
}

/// Says where the hooks apply and where they do not, and what is left for the user to do.
fn print_advice(host: &dyn Host, place: &Place, args: &Args) -> Result<()> {
    let wiring = host.wiring();
    if wiring.is_per_user() {
        output::line("  It has no project settings, so toolrail guards it wherever you run it.")?;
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
    Ok(())
}
