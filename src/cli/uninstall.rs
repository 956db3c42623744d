//! `toolrail uninstall`: take our hooks out of the hosts' settings, and nothing else.

use std::process::ExitCode;

use anyhow::Result;

use super::place::{Hosts, Place};
use super::setup::Setup;
use super::{output, personal_files};
use crate::hosts::settings::{self, Edit};
use crate::hosts::{self, wiring};
use crate::workspace::trust;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail uninstall\n  toolrail uninstall --host hermes")]
pub struct Args {
    #[command(flatten)]
    hosts: Hosts,
    /// Say which files would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let place = Place::of(&setup);
    let site = place.site();
    let mut edits = Vec::new();
    for host in args.hosts.chosen() {
        let wiring = host.wiring();
        for file in wiring.files() {
            let Some(path) = site.locate(wiring, file) else {
                continue;
            };
            if let Err(link) = trust::check_links(site.project, &path) {
                eprintln!("hint: {link}");
                continue;
            }
            // A file in the home directory serves other projects too, and `install` writes few of them.
            if !wiring::is_per_user(file) || (wiring.is_per_user() && args.hosts.are_named()) {
                edits.push((wiring.title, Edit::plan(path, settings::unwired)?));
            } else if !hosts::entries(&site.read(wiring, file)).is_empty() {
                let remedy = if wiring.is_per_user() {
                    format!("use --host {}", host.capabilities().name)
                } else {
                    "edit it".into()
                };
                eprintln!(
                    "hint: {} still runs toolrail in all projects; to stop that, {remedy}",
                    place.show(&path)
                );
            }
        }
    }
    edits.retain(|(_, edit)| edit.changes_anything());
    if edits.is_empty() {
        output::line(format_args!(
            "No toolrail hooks to remove in {}.",
            place.project.display()
        ))?;
    }
    for (title, edit) in edits {
        if !args.dry_run {
            edit.apply()?;
        }
        let verb = if args.dry_run {
            "would remove"
        } else {
            "removed"
        };
        output::line(format_args!(
            "{title}: {verb} toolrail from {}",
            place.show(&edit.path)
        ))?;
    }
    personal_files::release(&setup.workspace, &args.hosts.chosen(), args.dry_run)?;
    Ok(ExitCode::SUCCESS)
}
