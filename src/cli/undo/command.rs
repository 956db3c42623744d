//! The options of `toolrail undo`, and its steps: choose, plan, confirm, restore, tell.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, anyhow, bail};

use super::list;
use super::telling::{Subject, Teller};
use crate::changes::undo::{self, History, Options, Plan};
use crate::cli::journal::{ProjectJournal, Purpose};
use crate::cli::output;
use crate::cli::setup::Setup;
use crate::util::paths;
use crate::workspace::Workspace;

const AFTER_HELP: &str = "\
Without an ID it takes back the latest turn's loss, or else the latest call that replaced something.
What an undo replaces is kept, so a second undo takes it back.

Examples:
  toolrail undo
  toolrail undo --list
  toolrail undo 3 --path src/cart.py
  toolrail undo --turn --dry-run";

#[derive(clap::Args)]
#[command(after_help = AFTER_HELP)]
pub struct Args {
    /// The snapshot, as a message or --list names it
    id: Option<u64>,
    /// Take back all that the agent has changed since your latest prompt
    #[arg(long, conflicts_with = "id")]
    turn: bool,
    /// Restore only this file or folder; may be repeated
    #[arg(long = "path", value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Say what would be restored, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Also restore files that you have changed since, and take back a turn in which HEAD moved
    #[arg(long)]
    force: bool,
    /// List the snapshots instead
    #[arg(long, short, conflicts_with_all = ["id", "turn", "dry_run", "force"])]
    list: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    // Work must come back even while the policy is broken.
    let policy = setup.policy().unwrap_or_else(|error| *error.fallback);
    let journal = ProjectJournal::open(&setup, &policy);
    let history = journal.history(Purpose::Undo);
    let options = Options {
        paths: args
            .paths
            .iter()
            .map(|path| resolve(path))
            .collect::<Result<_>>()?,
        force: args.force,
    };
    if args.list {
        list::print(&history, &options, &setup.workspace, args.json)?;
        return Ok(ExitCode::SUCCESS);
    }
    let (subject, plan) = choose(args, &options, &history, &journal, &setup.workspace)?;
    let teller = Teller {
        workspace: &setup.workspace,
        subject: &subject,
        plan: &plan,
        as_json: args.json,
    };
    if args.dry_run || plan.steps.is_empty() {
        teller.tell_plan()?;
        let is_held_up = !args.dry_run && !args.turn && !plan.left.is_empty();
        return Ok(if is_held_up {
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        });
    }
    if !may_go_ahead(args, &teller)? {
        output::line("Nothing was changed. To choose files, add --path.")?;
        return Ok(ExitCode::FAILURE);
    }
    let reason = format!("toolrail undo {}", subject.argument());
    let restored = undo::restore(
        &plan,
        &reason,
        subject.began(),
        journal.site(),
        journal.state.as_ref(),
    )
    .map_err(|error| with_way_out_of_sandbox(error, &reason))?;
    // The files are back, which a state that cannot be written must not hide.
    setup
        .override_with("undo", &subject.argument(), |_, _| {})
        .ok();
    teller.tell_result(&restored)?;
    Ok(if restored.failed.is_empty() {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

/// A host may run the agent's commands in a sandbox that leaves only the project writable, and its hooks
/// outside of that.
fn with_way_out_of_sandbox(error: anyhow::Error, command: &str) -> anyhow::Error {
    let cause = error.downcast_ref::<io::Error>().map(io::Error::kind);
    if !matches!(
        cause,
        Some(ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied)
    ) {
        return error;
    }
    anyhow!(
        "{error:#}. Nothing was changed, and the copies are safe. If this ran in a sandbox, ask the user to \
         run `{command}` in their own terminal."
    )
}

/// Names the files of a turn that may not be the agent's doing, and asks whether to restore them too.
fn may_go_ahead(args: &Args, teller: &Teller) -> Result<bool> {
    if !args.turn || args.json {
        return Ok(true);
    }
    let has_uncertain_steps = teller.tell_uncertain_steps()?;
    if !has_uncertain_steps || args.force {
        return Ok(true);
    }
    is_confirmed()
}

/// Picks what the arguments ask to take back, and plans how.
fn choose(
    args: &Args,
    options: &Options,
    history: &History,
    journal: &ProjectJournal,
    workspace: &Workspace,
) -> Result<(Subject, Plan)> {
    if args.turn {
        let plan = history.plan_for_turn(options)?;
        let started = history
            .latest_turn()
            .map(|turn| turn.started)
            .unwrap_or_default();
        return Ok((Subject::Turn { started }, plan));
    }
    let snapshot = match args.id {
        Some(id) => match journal.store.load(id, workspace) {
            Ok(snapshot) => snapshot,
            Err(error) => bail!("{error}; `toolrail undo --list` shows what there is"),
        },
        None if options.paths.is_empty() => history
            .latest(options)
            .context("this project has no snapshot to restore")?
            .clone(),
        None => history
            .latest(options)
            .context("no snapshot holds that path")?
            .clone(),
    };
    let holds_wanted_path = snapshot
        .changes
        .iter()
        .any(|change| options.wants(&change.path));
    if !options.paths.is_empty() && !holds_wanted_path {
        bail!(
            "snapshot {} does not hold that path; `toolrail undo --list` shows what it holds",
            snapshot.id
        );
    }
    let plan = history.plan_for(&snapshot, options);
    Ok((Subject::Snapshot(snapshot), plan))
}

/// The path as snapshots spell it: absolute, with the links on its way resolved. It need not exist.
fn resolve(path: &Path) -> Result<PathBuf> {
    let path = paths::normalize(&std::env::current_dir()?.join(path));
    for folder in path.ancestors().skip(1) {
        if let Ok(real) = dunce::canonicalize(folder) {
            return Ok(paths::rebase(&path, folder, &real).unwrap_or(path));
        }
    }
    Ok(path)
}

/// Only a person at a terminal is asked. What the undo replaces is kept either way.
fn is_confirmed() -> Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    eprint!("Take these back too? [y/N] ");
    io::stderr().flush()?;
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
