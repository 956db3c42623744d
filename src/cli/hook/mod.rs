//! The four hooks: one payload in, one answer out.
//!
//! [`run`] reads the payload (`input`), finds the session's project (`start`), has the engine judge the
//! event (`judging`), and prints the verdict in the host's dialect. `deadline` answers in its place if
//! time runs out, and `failure` if the payload cannot be judged.

mod deadline;
mod failure;
mod input;
mod judging;
mod pin;
mod start;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};

use self::deadline::Deadline;
pub use self::failure::fail;
use self::input::Payload;
use self::judging::HookRun;
use super::describe;
use super::place::host_names;
use super::setup::{Setup, variable};
use crate::engine::{Delivery, Judgement};
use crate::hosts::{self, Host};
use crate::model::{Event, EventKind, Hook, HookSource};
use crate::workspace::trust;

#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  echo '{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"ls\"}}' | toolrail pre-tool-use"
)]
pub struct Args {
    /// A file that holds the payload [default: standard input]
    file: Option<PathBuf>,
    /// Whose dialect to speak [default: the payload's shape decides]
    #[arg(long, value_name = "NAME", value_parser = host_names())]
    host: Option<String>,
    /// The installation that this hook belongs to, so that an event which several deliver counts once
    #[arg(long, value_name = "SOURCE", value_parser = HookSource::NAMED.map(|(name, _)| name))]
    via: Option<String>,
    /// Judge against a copy of the state, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    /// Reads the arguments without clap, if they have one of the forms that `install` writes.
    pub fn plain(words: &[OsString]) -> Option<Args> {
        let mut args = Args::default();
        for option in words.chunks(2) {
            let [flag, value] = option else {
                return None;
            };
            let value = value.to_str()?;
            match flag.to_str()? {
                "--host" if hosts::by_name(value).is_some() => args.host = Some(value.to_owned()),
                "--via" if HookSource::by_name(value).is_some() => {
                    args.via = Some(value.to_owned())
                }
                _ => return None,
            }
        }
        Some(args)
    }

    /// The installation that this hook belongs to, as seen by the host that is running it.
    fn source(&self, sender: &dyn Host) -> HookSource {
        if let Some(source) = self.via.as_deref().and_then(HookSource::by_name) {
            return source;
        }
        match &self.host {
            Some(named) if named != sender.name() => HookSource::Borrowed,
            _ => HookSource::Project,
        }
    }
}

/// Answers one payload. The exit code is part of the answer.
pub fn run(hook: Hook, args: &Args) -> Result<ExitCode> {
    let host = args.host.as_deref().and_then(hosts::by_name);
    let deadline = Deadline::start();
    let payload = Payload::read(args.file.as_deref(), hook)?;
    let began = Instant::now();
    let Some(text) = payload.text() else {
        return Ok(failure::too_many_bytes(hook).into());
    };
    if hook == Hook::Pre && input::has_too_many_values(&text) {
        return Ok(failure::too_many_values().into());
    }
    let mut decoded =
        hosts::decode(&text, Some(hook), host, &variable).context("not a hook payload")?;
    complete_event(&mut decoded.event, &payload, args);
    let event = &decoded.event;
    let setup = Setup::at(&dir_in_project(event));

    let hook_run = HookRun {
        setup: &setup,
        decoded: &decoded,
        delivery: Delivery {
            source: args.source(decoded.host),
            payload: &text,
        },
        deadline: &deadline,
        dry_run: args.dry_run,
        began,
    };
    let mut judgement = hook_run.judge();
    if !args.dry_run
        && let Some(file) = variable("TOOLRAIL_RECORD")
        && let Err(error) = record(&setup, Path::new(&file), &text, hook, event)
    {
        let warning = format!("toolrail: cannot record to {file}: {error}");
        judgement.verdict.warnings.push(warning);
    }
    let answer = decoded.answer(&judgement.verdict);
    if answer.code == 0 && io::stderr().is_terminal() {
        explain_pass(&setup, event, &judgement);
    }
    Ok(deadline::deliver(&answer).into())
}

/// Adds what we know and the payload does not say.
fn complete_event(event: &mut Event, payload: &Payload, args: &Args) {
    if let EventKind::After(_, outcome) = &mut event.kind {
        outcome.truncated |= payload.is_cut();
    }
    if event.cwd.is_none() {
        event.cwd = std::env::current_dir().ok();
    }
    if event.start_dir.is_none() {
        event.start_dir = start::find(event, args.dry_run);
    }
}

/// A directory in the project whose policy applies.
fn dir_in_project(event: &Event) -> PathBuf {
    if let Some(dir) = event.start_dir.as_ref().or(event.cwd.as_ref()) {
        return dir.clone();
    }
    // The current directory has been deleted, but the shell may remember where it was.
    PathBuf::from(variable("PWD").as_deref().unwrap_or("/"))
}

fn record(setup: &Setup, file: &Path, payload: &str, hook: Hook, event: &Event) -> Result<()> {
    trust::check_links(&setup.workspace.project.root, file)?;
    Ok(input::record(file, payload, hook, event)?)
}

/// A pass is silent, which would puzzle a person who runs a hook by hand.
fn explain_pass(setup: &Setup, event: &Event, judgement: &Judgement) {
    let label = judgement.verdict.label();
    let reason = describe::reason(&setup.workspace, event, judgement);
    writeln!(io::stderr(), "toolrail: {label}: {reason}").ok();
}
