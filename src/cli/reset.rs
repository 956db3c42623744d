//! `toolrail reset`.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::output;
use super::setup::Setup;
use crate::state::{Entry, Filter, Memory, SessionProgress};
use crate::util::text;

#[derive(clap::Args)]
#[command(after_help = "Snapshots, the log, and whose unsaved work is whose are kept.")]
pub struct Args {
    /// A session's id, or the start of one [default: the latest session]
    session: Option<String>,
    /// Every session of this project
    #[arg(long, conflicts_with = "session")]
    all: bool,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let (mut sessions, mut wanted) = (Vec::new(), args.session.clone());
    if let Some(state) = setup.existing_state()? {
        if wanted.is_none() && !args.all {
            state.each_line(
                &Filter {
                    newest_first: true,
                    ..Filter::default()
                },
                |line| {
                    wanted = Some(line.session).filter(|session| !session.is_empty());
                    wanted.is_none()
                },
            );
        }
        sessions = Memory::of_project(&state)
            .all::<SessionProgress>(wanted.as_deref().unwrap_or_default());
    }
    if sessions
        .iter()
        .any(|(name, _)| Some(name) == wanted.as_ref())
    {
        sessions.retain(|(name, _)| Some(name) == wanted.as_ref());
    }
    let names = text::list(
        &sessions.iter().map(|(name, _)| name).collect::<Vec<_>>(),
        200,
    );
    match (&args.session, sessions.len()) {
        (Some(start), 0) => {
            bail!("no session starts with {start}; `toolrail log --json` shows their ids")
        }
        (Some(start), 2..) => bail!("several sessions start with {start}: {names}"),
        (_, 0) => output::line("There is no session to reset in this project.")?,
        _ => {
            setup.override_with("reset", &names, |project, now| {
                for (session, progress) in sessions {
                    project.write(
                        &Entry::put(
                            &session,
                            &SessionProgress {
                                subagents: 0,
                                delegations: Vec::new(),
                                ..progress
                            },
                        ),
                        now,
                    );
                    Memory {
                        session,
                        ..project.clone()
                    }
                    .forget_agents();
                }
            })?;
            output::line(format!("Forgot the reads and counts of session {names}."))?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
