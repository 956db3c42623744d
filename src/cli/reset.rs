//! `toolrail reset`: forgets what a session's agents have read, and what they have used up.
//!
//! It is the way out when a budget or a count of repeats holds up a session that should go on.

use std::process::ExitCode;

use anyhow::{Result, bail};

use super::output;
use super::setup::Setup;
use crate::state::{Entry, Filter, Memory, SessionProgress, State};
use crate::util::{Time, text};

const MAX_NAMES_CHARS: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Snapshots, the log, and whose unsaved work is whose are kept.")]
pub struct Args {
    /// A session's id, or the start of one [default: the latest session]
    session: Option<String>,
    /// Every session of this project
    #[arg(long, conflicts_with = "session")]
    all: bool,
}

struct Session {
    id: String,
    progress: SessionProgress,
}

pub fn run(args: &Args) -> Result<ExitCode> {
    let setup = Setup::here()?;
    let sessions = match setup.existing_state()? {
        Some(state) => chosen_sessions(&state, args),
        None => Vec::new(),
    };
    let ids: Vec<&str> = sessions.iter().map(|session| session.id.as_str()).collect();
    let names = text::list(&ids, MAX_NAMES_CHARS);
    if let Some(start) = &args.session {
        if sessions.is_empty() {
            bail!("no session starts with {start}; `toolrail log --json` shows their ids");
        }
        if sessions.len() > 1 {
            bail!("several sessions start with {start}: {names}");
        }
    }
    if sessions.is_empty() {
        output::line("There is no session to reset in this project.")?;
        return Ok(ExitCode::SUCCESS);
    }
    setup.override_with("reset", &names, |project, now| {
        for session in sessions {
            forget(session, project, now);
        }
    })?;
    output::line(format!("Forgot the reads and counts of session {names}."))?;
    Ok(ExitCode::SUCCESS)
}

/// The session with exactly the id that is asked for, or else all those whose ids start with it.
fn chosen_sessions(state: &State, args: &Args) -> Vec<Session> {
    let mut wanted = args.session.clone();
    if wanted.is_none() && !args.all {
        wanted = latest_session(state);
    }
    let mut sessions: Vec<Session> = Memory::of_project(state)
        .all::<SessionProgress>(wanted.as_deref().unwrap_or_default())
        .into_iter()
        .map(|(id, progress)| Session { id, progress })
        .collect();
    if let Some(wanted) = wanted
        && sessions.iter().any(|session| session.id == wanted)
    {
        sessions.retain(|session| session.id == wanted);
    }
    sessions
}

fn latest_session(state: &State) -> Option<String> {
    let filter = Filter {
        newest_first: true,
        ..Filter::default()
    };
    let mut latest = None;
    state.each_line(&filter, |line| {
        // The user's own commands are logged without a session.
        if !line.session.is_empty() {
            latest = Some(line.session);
        }
        latest.is_none()
    });
    latest
}

fn forget(session: Session, project: &Memory, now: Time) {
    let progress = SessionProgress {
        subagents: 0,
        delegations: Vec::new(),
        ..session.progress
    };
    project.write(&Entry::put(&session.id, &progress), now);
    let memory = Memory {
        session: session.id,
        ..project.clone()
    };
    memory.forget_agents();
}
