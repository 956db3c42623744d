//! `toolrail install`: add our hooks to the hosts' settings.
//!
//! Each host's `Wiring` says which files to write, and `hosts::settings` works out their new text.
//! Every file is planned before any is written, so one file that cannot be edited leaves all of
//! them untouched. Installing twice changes nothing. At the end, the new hooks are tried once.

use std::env;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, bail};

use super::doctor::{self, Installed};
use super::lasting::Program;
use super::personal_files::{self, WriteMode};
use super::place::{HostArgs, Place};
use super::setup::Setup;
use super::{git_hook, output, policy_notices};
use crate::hosts::settings::{self, Executable, HookOptions, PlannedEdit};
use crate::hosts::wiring::{Format, Wiring};
use crate::hosts::{self, Host, Site};
use crate::model::HookSource;
use crate::workspace::trust;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toolrail install\n  toolrail install --user\n  toolrail install --git-hook\n  toolrail install --host codex --shared --dry-run"
)]
pub struct Args {
    #[command(flatten)]
    hosts: HostArgs,
    /// Guard every project of yours, through the hosts' settings in your home directory
    #[arg(long, conflicts_with = "shared")]
    user: bool,
    /// Write files to commit: they find toolrail on PATH, and do nothing for teammates without it
    #[arg(long)]
    shared: bool,
    /// Instead of a host's hooks, add git's pre-commit hook, which runs `toolrail check --staged`
    #[arg(long, conflicts_with_all = ["user", "names"])]
    git_hook: bool,
    /// Print the files as they would be, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// The edits that wire one host.
struct HostPlan {
    host: &'static dyn Host,
    hooks_file: PathBuf,
    edits: Vec<PlannedEdit>,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let mode = WriteMode::from_dry_run_flag(args.dry_run);
    if args.git_hook {
        return install_git_hook(&setup, &place, args.shared, mode);
    }
    let hosts = if args.hosts.are_named() {
        args.hosts.chosen()
    } else {
        detect_hosts(&place.site(), args)
    };
    let program = Program::find()?;

    let mut plans = Vec::new();
    for &host in &hosts {
        plans.push(plan(host, &place.site(), &program, args)?);
    }

    if !args.user {
        output::line(format_args!("Project: {}", place.project.display()))?;
    }
    // Shared files look on the PATH, so they have no use for a copy elsewhere.
    let is_named_by_path = !args.shared || hosts.iter().any(|host| host.wiring().is_per_user());
    if is_named_by_path || program.command_folder().is_some() {
        put_in_place(&program, &place, mode)?;
    }
    let mut installed = Vec::new();
    for plan in plans {
        for edit in &plan.edits {
            carry_out(edit, plan.host.wiring().title, &place, mode)?;
        }
        print_advice(plan.host, &place, args)?;
        installed.push(Installed {
            host: plan.host,
            file: plan.hooks_file,
        });
    }

    if args.shared {
        personal_files::share(&setup.workspace, &hosts, mode)?;
    } else if !args.user {
        personal_files::exclude(&setup.workspace, &hosts, mode)?;
    }
    for notice in policy_notices::unread(&setup.workspace) {
        output::line(format_args!("Policy: {notice}"))?;
    }
    if mode == WriteMode::Write {
        let scope = if args.user {
            "all your projects"
        } else {
            "this project"
        };
        doctor::prove(&installed, &setup, scope)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn install_git_hook(
    setup: &Setup,
    place: &Place,
    shared: bool,
    mode: WriteMode,
) -> Result<ExitCode> {
    let program = Program::find()?;
    if !shared || program.command_folder().is_some() {
        put_in_place(&program, place, mode)?;
    }
    let path = (!shared).then_some(program.path.as_path());
    git_hook::install(&setup.workspace, place, path, mode)?;
    Ok(ExitCode::SUCCESS)
}

/// The hosts in use that have settings of the kind that is asked for, or else the default one.
///
/// Each of the others gets a hint.
fn detect_hosts(site: &Site, args: &Args) -> Vec<&'static dyn Host> {
    let mut detected = Vec::new();
    for &host in hosts::ALL {
        let wiring = host.wiring();
        if !site.uses(wiring) {
            continue;
        }
        if args.user && !wiring.has_user_hooks() {
            eprintln!("hint: {}", lacks_user_hooks(host));
        } else if !args.user && wiring.is_per_user() {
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
        let kind = if args.user { "user" } else { "project" };
        eprintln!(
            "hint: no host with {kind} settings was found, so this is the default; \
             choose with --host"
        );
        detected.push(hosts::DEFAULT);
    }
    detected
}

fn lacks_user_hooks(host: &dyn Host) -> String {
    format!(
        "{} has no hooks for all projects; run `toolrail install --host {}` in each",
        host.wiring().title,
        host.name()
    )
}

fn plan(host: &'static dyn Host, site: &Site, program: &Program, args: &Args) -> Result<HostPlan> {
    let wiring = host.wiring();
    if args.user && !wiring.has_user_hooks() {
        bail!(lacks_user_hooks(host));
    }
    let is_shared = args.shared && !wiring.is_per_user();
    let (file, source) = match wiring.user_file {
        Some(file) if args.user => (file, HookSource::User),
        _ if is_shared => (wiring.shared_file(), HookSource::Project),
        _ => (wiring.file, HookSource::Project),
    };
    let executable = if is_shared {
        Executable::OnPath
    } else {
        executable_at(&program.path)?
    };
    let options = HookOptions {
        host_name: host.name(),
        source,
    };
    let hooks_file = locate(site, wiring, file)?;
    trust::check_links(site.project, &hooks_file)?;

    let mut edits = vec![PlannedEdit::new(hooks_file.clone(), |text| {
        settings::wired(text, &wiring.format, options, &executable)
    })?];
    if let Format::Bridged { loader, plugin, .. } = wiring.format {
        let loader_file = locate(site, wiring, loader)?;
        edits.push(PlannedEdit::new(loader_file, |text| {
            settings::with_plugin(text, plugin, &hooks_file)
        })?);
    }
    Ok(HostPlan {
        host,
        hooks_file,
        edits,
    })
}

fn locate(site: &Site, wiring: &Wiring, file: &str) -> Result<PathBuf> {
    site.locate(wiring, file)
        .with_context(|| format!("cannot find {file}; set HOME"))
}

fn executable_at(path: &Path) -> Result<Executable> {
    Executable::at(path).with_context(|| {
        format!(
            "{} must have a UTF-8 path and a name that starts with toolrail; rename it",
            path.display()
        )
    })
}

/// Copies the executable if it runs from a place that will not last, and says so.
fn put_in_place(program: &Program, place: &Place, mode: WriteMode) -> Result<()> {
    if !program.needs_copying() {
        return Ok(());
    }
    let verb = match mode {
        WriteMode::DryRun => "would copy",
        WriteMode::Write => {
            program.put_in_place()?;
            "copied"
        }
    };
    output::line(format_args!(
        "Program: {verb} to {}, since the place that it runs from may not last",
        place.show(&program.path)
    ))?;
    // Messages tell the agent and the user to run `toolrail undo`.
    if let Some(folder) = program.command_folder()
        && !env::split_paths(&env::var_os("PATH").unwrap_or_default()).any(|dir| dir == folder)
    {
        output::line(format_args!(
            "  Next: Add {} to your PATH, so that `toolrail undo` works by that name.",
            place.show(folder)
        ))?;
    }
    Ok(())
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
    if args.user && wiring.user_file.is_some() {
        return print_step(wiring.last_user_step);
    }
    if args.user {
        return print_step(wiring.last_step);
    }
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
    print_step(wiring.last_step)
}

fn print_step(step: Option<&str>) -> Result<()> {
    if let Some(step) = step {
        output::line(format_args!("  Next: {step}"))?;
    }
    Ok(())
}
