//! The options of `toolrail changes`, and its listing.

use std::process::ExitCode;

use anstyle::AnsiColor;
use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::diff::{self, Differ};
use crate::changes::undo::History;
use crate::changes::{self, Author, ChangeKind, NetChange, Period};
use crate::cli::journal::{ProjectJournal, Purpose};
use crate::cli::output;
use crate::cli::setup::Setup;
use crate::state::{Memory, SessionProgress, State};
use crate::util::text;
use crate::workspace::Workspace;

const CALL_CHARS: usize = 50;
/// A longer path pushes its own line's last column aside, and no other line's.
const MAX_PATH_COLUMN: usize = 48;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  toolrail changes\n  toolrail changes --turn --diff")]
pub struct Args {
    /// Only since your latest prompt
    #[arg(long, conflicts_with = "session")]
    turn: bool,
    /// Since the latest session started [default]
    #[arg(long)]
    session: bool,
    /// Show the lines that changed, except in secret and closed files
    #[arg(long)]
    diff: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let policy = match setup.policy() {
        Ok(policy) => policy,
        Err(error) if args.diff => {
            bail!("the policy is broken, so it is not known which files may be shown: {error}")
        }
        Err(error) => *error.fallback,
    };
    let journal = ProjectJournal::open(&setup, &policy);
    let history = journal.history(Purpose::Listing);
    let period = latest_period(&history, journal.state.as_ref(), args.turn);
    let changes = match &period {
        Some(period) => changes::net_changes(&history.snapshots, period),
        None => Vec::new(),
    };
    let workspace = &setup.workspace;
    let differ = if args.diff {
        Some(Differ::new(workspace, &policy, &journal.store, &history))
    } else {
        None
    };
    if args.json {
        let changes: Vec<Value> = changes
            .iter()
            .map(|it| as_json(it, workspace, differ.as_ref()))
            .collect();
        output::json(&json!({
            "session": period.as_ref().map(|period| &period.session),
            "since": period.as_ref().map(|period| output::time(period.started)),
            "changes": changes,
        }))?;
    } else if let Some(period) = &period {
        print(period, &changes, workspace, differ.as_ref())?;
    } else {
        output::line("No agent has worked in this project yet.")?;
    }
    Ok(ExitCode::SUCCESS)
}

fn latest_period(history: &History, state: Option<&State>, is_one_turn: bool) -> Option<Period> {
    let turn = history.latest_turn()?;
    let session = Memory::of_project(state?).get::<SessionProgress>(&turn.session);
    Some(Period {
        session: turn.session.clone(),
        started: match session {
            Some(session) if !is_one_turn => session.started.min(turn.started),
            _ => turn.started,
        },
        is_one_turn,
    })
}

fn print(
    period: &Period,
    changes: &[NetChange],
    workspace: &Workspace,
    differ: Option<&Differ>,
) -> Result<()> {
    let what = if period.is_one_turn {
        "turn"
    } else {
        "session"
    };
    let since = output::time(period.started);
    if changes.is_empty() {
        return output::line(format!(
            "Nothing has changed in the latest {what}, which began at {since}."
        ));
    }
    output::line(format!(
        "Changes in the latest {what}, which began at {since}"
    ))?;
    let widths = changes
        .iter()
        .map(|net| name(net, workspace).chars().count());
    let width = widths.max().unwrap_or(0).min(MAX_PATH_COLUMN);
    for group in changes.chunk_by(|a, b| a.author == b.author) {
        output::line(format!("\n{}", output::bold(heading(group[0].author))))?;
        for net in group {
            print_change(net, width, workspace)?;
            if let Some(differ) = differ {
                diff::print(&differ.diff(net))?;
            }
        }
    }
    Ok(())
}

fn print_change(net: &NetChange, width: usize, workspace: &Workspace) -> Result<()> {
    let (word, colour) = match net.kind() {
        ChangeKind::Created => ("created", AnsiColor::Green),
        ChangeKind::Modified => ("modified", AnsiColor::Yellow),
        ChangeKind::Deleted => ("deleted", AnsiColor::Red),
        ChangeKind::Renamed => ("renamed", AnsiColor::Cyan),
    };
    let style = colour.on_default();
    let ids: Vec<String> = net.snapshots.iter().map(u64::to_string).collect();
    let lost = if net.change.lost { "work lost; " } else { "" };
    let source = format!(
        "({lost}undo {}) {}",
        text::list(&ids, 20),
        text::excerpt(&net.call, CALL_CHARS)
    );
    let name = name(net, workspace);
    output::line(format!(
        "  {style}{word:8}{style:#}  {name:width$}  {}",
        output::dim(source.trim_end())
    ))
}

fn heading(author: Author) -> &'static str {
    match author {
        Author::Agent => "By the agent",
        Author::DuringCall => "While the agent's commands ran",
        Author::AnotherSession => "By another session",
        Author::User => "By you",
        Author::Undo => "By toolrail undo",
    }
}

fn name(net: &NetChange, workspace: &Workspace) -> String {
    let path = workspace.show(&net.change.path);
    match &net.renamed_from {
        Some(from) => format!("{} -> {path}", workspace.show(from)),
        None => path,
    }
}

fn as_json(net: &NetChange, workspace: &Workspace, differ: Option<&Differ>) -> Value {
    let mut entry = json!({
        "path": workspace.show(&net.change.path),
        "change": net.kind(),
        "from": net.renamed_from.as_ref().map(|from| workspace.show(from)),
        "by": net.author,
        "lost": net.change.lost,
        "snapshots": net.snapshots,
        "call": Some(&net.call).filter(|call| !call.is_empty()),
    });
    if let Some(differ) = differ {
        entry["diff"] = json!(differ.diff(net).ok());
    }
    entry
}
