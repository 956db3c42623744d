//! `toolrail undo`.

use std::process::ExitCode;

use anyhow::{Context, Result};
use serde_json::json;

use super::output;
use super::setup::Setup;
use crate::changes::{Snapshot, Snapshots};
use crate::util::text;

#[derive(clap::Args)]
#[command(
    after_help = "What an undo replaces goes into a new snapshot, so a second undo takes it back.\n\n\
    Examples:\n  toolrail undo\n  toolrail undo --list\n  toolrail undo 3"
)]
pub struct Args {
    /// The snapshot [default: the latest]
    id: Option<u64>,
    /// List the snapshots instead
    #[arg(long, short, conflicts_with = "id")]
    list: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let snapshots = Snapshots::beside(&setup.location.dir);
    let files = |snapshot: &Snapshot| snapshot.names(&setup.workspace);
    let as_json = |it: &Snapshot| json!({"id": it.id, "time": output::time(it.at), "call": it.reason, "files": files(it)});
    if args.list {
        let all: Vec<Snapshot> = snapshots
            .ids()
            .into_iter()
            .filter_map(|id| snapshots.load(id).ok())
            .collect();
        let row = |it: &Snapshot| {
            [
                it.id.to_string(),
                output::time(it.at),
                text::list(&files(it), 50),
                it.reason.clone(),
            ]
        };
        match all.as_slice() {
            _ if args.json => output::json(&all.iter().map(as_json).collect::<Vec<_>>())?,
            [] => output::line("This project has no snapshot.")?,
            _ => output::table(["ID", "TIME", "FILES", "TAKEN BEFORE"], all.iter().map(row))?,
        }
        return Ok(ExitCode::SUCCESS);
    }
    let id = args
        .id
        .or(snapshots.ids().first().copied())
        .context("this project has no snapshot to restore")?;
    let snapshot = snapshots
        .load(id)
        .map_err(|error| anyhow::anyhow!("{error}; `toolrail undo --list` shows what there is"))?;
    snapshots.restore(&snapshot, &setup.workspace)?;
    // The files are back, which a state that cannot be written must not hide.
    setup.override_with("undo", &id.to_string(), |_, _| {}).ok();
    if args.json {
        output::json(&as_json(&snapshot))?;
    } else {
        output::line(format!(
            "Restored {} from snapshot {id}, taken before: {}",
            text::list(&files(&snapshot), 400),
            text::excerpt(&snapshot.reason, 200)
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
