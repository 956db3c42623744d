//! The four hooks: one payload in, one answer out.

mod deadline;
mod input;
mod pin;
mod start;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::Instant;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use self::deadline::Deadline;
use self::input::Payload;
use super::setup::{Setup, variable};
use super::{check, policy_notices};
use crate::changes::Snapshots;
use crate::engine::{Engine, Judgement, Mode};
use crate::hosts::{self, Answer, Decoded};
use crate::model::{Event, EventKind, Hook, Message, Verdict, limits};
use crate::policy::{self, OnError};
use crate::state::{Entry, Fault, Location, Memory, Record, Scope, State};
use crate::util::{Time, text};
use crate::workspace::trust;

#[derive(clap::Args, Default)]
#[command(
    after_help = "Example:\n  echo '{\"tool_name\":\"Bash\",\"tool_input\":{\"command\":\"ls\"}}' | toolrail pre-tool-use"
)]
pub struct Args {
    /// A file that holds the payload [default: standard input]
    file: Option<PathBuf>,
    /// Whose dialect to speak [default: the payload's shape decides]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::PossibleValuesParser::new(hosts::ALL.iter().map(|host| host.capabilities().name)))]
    host: Option<String>,
    /// Judge against a copy of the state, and change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    /// The forms that `install` writes.
    pub fn plain(words: &[OsString]) -> Option<Args> {
        match words {
            [] => Some(Args::default()),
            [flag, name] if flag == "--host" => {
                let name = hosts::by_name(name.to_str()?)?.capabilities().name;
                Some(Args {
                    host: Some(name.to_owned()),
                    ..Args::default()
                })
            }
            _ => None,
        }
    }
}

pub fn run(hook: Hook, args: &Args) -> Result<ExitCode> {
    let host = args.host.as_deref().and_then(hosts::by_name);
    let deadline = Deadline::start();
    let payload = Payload::read(args.file.as_deref(), hook)?;
    let began = Instant::now();
    let text = match payload.text() {
        Some(text) => text,
        None => return Ok(too_large(hook).into()),
    };
    if hook == Hook::Pre && input::has_too_many_values(&text) {
        let what = format!(
            "This call has more than {} values in its arguments.",
            limits::PAYLOAD_VALUES
        );
        let message = Message::new("too-large", what, "send less in one call.");
        return Ok(deliver(&hosts::deny_unread(&message)).into());
    }
    let mut decoded =
        hosts::decode(&text, Some(hook), host, &variable).context("not a hook payload")?;
    if let EventKind::After(_, outcome) = &mut decoded.event.kind {
        outcome.truncated |= payload.is_cut();
    }
    let event = &mut decoded.event;
    event.cwd = event.cwd.take().or_else(|| std::env::current_dir().ok());
    if event.start_dir.is_none() {
        event.start_dir = start::find(event, args.dry_run);
    }
    let start = event
        .start_dir
        .clone()
        .or_else(|| event.cwd.clone())
        .or_else(|| variable("PWD").map(PathBuf::from));
    let setup = Setup::at(start.as_deref().unwrap_or(Path::new("/")));

    let mut judgement = judge(&setup, &decoded, &deadline, args.dry_run, began);
    if let Some(file) = variable("TOOLRAIL_RECORD").filter(|_| !args.dry_run)
        && let Err(error) = record(&setup, Path::new(&file), &text, hook, &decoded.event)
    {
        judgement
            .verdict
            .warnings
            .push(format!("toolrail: cannot record to {file}: {error}"));
    }
    let answer = decoded.answer(&judgement.verdict);
    if answer.code == 0 && io::stderr().is_terminal() {
        writeln!(
            io::stderr(),
            "{}",
            check::account(&setup.workspace, &decoded.event, &judgement)
        )
        .ok();
    }
    Ok(deliver(&answer).into())
}

fn record(setup: &Setup, file: &Path, payload: &str, hook: Hook, event: &Event) -> Result<()> {
    trust::check_links(&setup.workspace.project.root, file)?;
    Ok(input::record(file, payload, hook, event)?)
}

fn judge(
    setup: &Setup,
    decoded: &Decoded,
    deadline: &Deadline,
    dry_run: bool,
    began: Instant,
) -> Judgement {
    let event = &decoded.event;
    if matches!(event.kind, EventKind::Unknown) {
        return Judgement::default();
    }
    let now = Time::now();
    let policy = setup.with_sources(
        None,
        event.agent.as_ref().and_then(|agent| agent.kind.clone()),
        policy::load,
    );
    let on_error = policy
        .as_ref()
        .unwrap_or_else(|error| &error.fallback)
        .on_error;
    let fall_back_on = |so_far| deadline.fall_back_on(so_far, decoded, on_error);
    fall_back_on(Verdict::default());
    crate::state::start_lean();
    let mut location = setup.location.clone();
    let mut warnings = Vec::new();
    let state = if dry_run {
        State::copy_of(&location)
    } else {
        open(&mut location, now, &mut warnings)
    };
    // A host is surest to show a warning that comes before a call.
    if let (Ok(state), EventKind::Before(_)) = (&state, &event.kind) {
        warnings.extend(untold_refusal(&location, state, now));
    }
    let snapshots = Snapshots::beside(&location.dir);
    let skip = variable("TOOLRAIL_SKIP").is_some_and(|value| text::among(&value, "1 true yes"));
    let notices = || policy_notices::for_session(setup, event);
    let engine = Engine {
        notices: Some(&notices),
        mode: if dry_run {
            Mode::DryRun
        } else {
            Mode::Live {
                snapshots: &snapshots,
            }
        },
        skip,
        began,
        on_refusal: Some(&fall_back_on),
        ..setup.engine(&policy, state.as_ref().ok(), now)
    };
    let mut judgement = engine.judge(event);
    if let Some(fault) = judgement.fault.take().or(state.map(drop).err()) {
        warnings.push(format!(
            "toolrail: {fault}, so the rules that need it stand down"
        ));
        warnings.extend(
            (!dry_run)
                .then(|| recover(&location, &fault, now))
                .flatten(),
        );
    }
    judgement.verdict.warnings.extend(warnings);
    // The process is about to end, which frees these faster than dropping them would.
    std::mem::forget(policy);
    judgement
}

/// The user has heard that state inside the project is not used.
#[derive(Serialize, Deserialize)]
struct RefusalTold;

impl Record for RefusalTold {
    const KIND: &'static str = "state-refusal-told";
    const SCOPE: Scope = Scope::Project;
}

fn untold_refusal(location: &Location, state: &State, now: Time) -> Option<String> {
    let refusal = location.refusal.as_ref()?;
    let memory = Memory::of_project(state);
    if memory.get::<RefusalTold>(refusal).is_some() {
        return None;
    }
    // The engine reports a state that cannot be written.
    let told = Entry::put(refusal, &RefusalTold);
    state.transaction(|| memory.write(&told, now)).ok();
    Some(format!("toolrail: {refusal}"))
}

fn open(location: &mut Location, now: Time, warnings: &mut Vec<String>) -> Result<State, Fault> {
    match State::open(location) {
        Err(Fault::Corrupt) => {
            warnings.extend(recover(location, &Fault::Corrupt, now));
            State::open(location)
        }
        opened => opened,
    }
}

fn recover(location: &Location, fault: &Fault, now: Time) -> Option<String> {
    State::recover(location, fault, now).map(|aside| {
        format!(
            "toolrail: the state was corrupt, and is moved aside to {}",
            aside.display()
        )
    })
}

fn deliver(answer: &Answer) -> u8 {
    deadline::cancel();
    print(answer)
}

/// A closed pipe must not change the exit code, which is the verdict.
fn print(answer: &Answer) -> u8 {
    if !answer.stdout.is_empty() {
        io::stdout().write_all(answer.stdout.as_bytes()).ok();
    }
    io::stderr().write_all(answer.stderr.as_bytes()).ok();
    answer.code
}

fn too_large(hook: Hook) -> u8 {
    let what = format!(
        "This payload is over the limit of {} MiB.",
        limits::PAYLOAD_BYTES >> 20
    );
    match hook {
        Hook::Pre => deliver(&hosts::deny_unread(&Message::new(
            "too-large",
            what,
            "send less in one call.",
        ))),
        _ => deliver(&Answer {
            code: 0,
            stdout: String::new(),
            stderr: format!("toolrail: {what}\n"),
        }),
    }
}

/// Reports a failure of our own, and returns the exit code.
pub fn fail(hook: Option<Hook>, cause: &str) -> u8 {
    let cause = text::excerpt(cause, 600);
    if hook == Some(Hook::Pre) && denies_on_error() {
        let message = Message::new(
            "error",
            format!("This call could not be judged: {cause}."),
            "tell the user, whose policy sets on_error = \"deny\".",
        );
        return deliver(&hosts::deny_unread(&message));
    }
    writeln!(io::stderr(), "toolrail: {cause}").ok();
    1
}

fn denies_on_error() -> bool {
    let start = variable("CLAUDE_PROJECT_DIR")
        .map(PathBuf::from)
        .or_else(|| std::env::current_dir().ok());
    start.is_some_and(|start| {
        Setup::at(&start)
            .policy()
            .unwrap_or_else(|error| *error.fallback)
            .on_error
            == OnError::Deny
    })
}
