//! `toolrail uninstall`: take our hooks out of the hosts' settings, and nothing else.
//!
//! As in `install`, every file is planned before any is written. A file in the home directory
//! serves other projects too, so it is changed only with `--user`, or if `--host` names a host that
//! has no other file.

use std::process::ExitCode;

use anyhow::Result;

use super::personal_files::{self, WriteMode};
use super::place::{HostArgs, Place};
use super::setup::Setup;
use super::{git_hook, output};
use crate::hosts::plugin::Plugin;
use crate::hosts::settings::{self, PlannedEdit};
use crate::hosts::{Host, wiring};
use crate::workspace::trust;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  toolrail uninstall\n  toolrail uninstall --user\n  toolrail uninstall --host hermes"
)]
pub struct Args {
    #[command(flatten)]
    hosts: HostArgs,
    /// Remove the hooks that guard every project of yours, and leave those of projects
    #[arg(long)]
    user: bool,
    /// Remove only git's pre-commit hook
    #[arg(long, conflicts_with_all = ["user", "names"])]
    git_hook: bool,
    /// Say which files would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// An edit that takes our entries out of one file.
struct Removal {
    host_title: &'static str,
    edit: PlannedEdit,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let mode = WriteMode::from_dry_run_flag(args.dry_run);
    if args.git_hook {
        if !git_hook::uninstall(&setup.workspace, &place, true, mode)? {
            output::line("Git's pre-commit hook does not run toolrail.")?;
        }
        return Ok(ExitCode::SUCCESS);
    }
    let hosts = args.hosts.chosen();

    let mut removals = Vec::new();
    for &host in &hosts {
        removals.extend(plan(host, &place, args)?);
    }
    let is_whole_project = !args.user && !args.hosts.are_named();
    let had_git_hook =
        is_whole_project && git_hook::uninstall(&setup.workspace, &place, false, mode)?;
    if removals.is_empty() && args.user {
        output::line("No toolrail hooks to remove in your home directory.")?;
    } else if removals.is_empty() && !had_git_hook {
        let project = place.project.display();
        output::line(format_args!("No toolrail hooks to remove in {project}."))?;
    }
    for Removal { host_title, edit } in removals {
        let file = place.show(&edit.path);
        let verb = match mode {
            WriteMode::DryRun => "would remove",
            WriteMode::Write => {
                edit.apply()?;
                "removed"
            }
        };
        output::line(format_args!("{host_title}: {verb} toolrail from {file}"))?;
    }
    if !args.user {
        personal_files::release(&setup.workspace, &hosts, mode)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// The removals from one host's files. Each file that has to be left alone gets a hint.
fn plan(host: &dyn Host, place: &Place, args: &Args) -> Result<Vec<Removal>> {
    let wiring = host.wiring();
    let site = place.site();
    let may_edit_home = args.user || (wiring.is_per_user() && args.hosts.are_named());

    let mut removals = Vec::new();
    for file in wiring.files() {
        let Some(path) = site.locate(wiring, file) else {
            continue;
        };
        if let Err(link) = trust::check_links(site.project, &path) {
            eprintln!("hint: {link}");
            continue;
        }
        let is_in_home = wiring::is_per_user(file);
        let may_edit = if is_in_home {
            may_edit_home
        } else {
            !args.user
        };
        if !may_edit {
            // In the home directory, a project's file and the user's are one and the same.
            if site.has_entries(wiring, file) && !place.is_home() {
                hint_still_wired(host, is_in_home, &place.show(&path));
            }
            continue;
        }
        let edit = PlannedEdit::new(path, settings::unwired)?;
        if edit.changes_anything() {
            removals.push(Removal {
                host_title: wiring.title,
                edit,
            });
        }
    }
    if Plugin::find(host, &site).is_some_and(|plugin| plugin.is_enabled) {
        eprintln!(
            "hint: the plugin still runs toolrail; \
             to stop that, run `claude plugin uninstall toolrail`"
        );
    }
    Ok(removals)
}

fn hint_still_wired(host: &dyn Host, is_in_home: bool, file: &str) {
    let (scope, remedy) = if !is_in_home {
        ("this project", "leave out --user".to_owned())
    } else if host.wiring().is_per_user() {
        ("all projects", format!("use --host {}", host.name()))
    } else {
        ("all projects", "use --user".to_owned())
    };
    eprintln!("hint: {file} still runs toolrail in {scope}; to stop that, {remedy}");
}
