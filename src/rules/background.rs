//! Keeps a call from hanging on a server, a watcher or an endless loop.
//!
//! Which commands never end is decided in [`endless`]. The way out is the host's own background
//! mode, in which the host can still show a command's output and stop it.

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use crate::analysis::{Context, endless};
use crate::model::{Action, EffectKind, Hazard, Nature, Run};
use crate::state::{Entry, Record, Scope};
use crate::util::text;

pub static RULE: Rule = Rule {
    id: "background",
    summary: "Sends a command that never ends to the host's background mode.",
    explanation: "Well-known servers, watchers and log followers are denied in the foreground. A command left running \
        with `nohup`, `setsid` or a trailing `&` gets a note, once, since the host can neither show its output nor stop it. \
        Installs, builds, `-d`, `timeout`, `& wait` and a later `kill` are neither. It does nothing in a host without a \
        background mode, and of the project's own scripts it reads only those in `package.json`.",
    fires: &[
        "python3 -m http.server 8000",
        "npm run dev",
        "tail -f build.log",
        "nohup ./serve.sh &",
    ],
    passes: &[
        "npx vite build",
        "docker compose up -d",
        "timeout 5 python3 -m http.server",
        "make a & make b & wait",
    ],
    check,
    ..Rule::DEFAULTS
};

/// The most characters of a command that a message quotes.
const MAX_QUOTED: usize = 80;

/// The agent has been told of the background mode.
#[derive(Serialize, Deserialize)]
struct Advised {}

impl Record for Advised {
    const KIND: &'static str = "background-advised";
    const SCOPE: Scope = Scope::Agent;
}

fn check(cx: &Context) -> Option<Finding> {
    let Action::Shell(shell) = &cx.before()?.action else {
        return None;
    };
    if shell.background {
        return None;
    }
    let background_mode = cx.host().background?;
    if let Some(run) = endless::hanging_run(cx) {
        return Some(would_hang(cx, &quoted(run), background_mode));
    }
    if cx.effects().kinds().any(is_endless_loop) {
        return Some(would_hang(cx, "This loop", background_mode));
    }
    let run = left_running_run(cx)?;
    // The advice is the same every time, and an agent that has had it may have its reasons.
    if cx.recall::<Advised>("").is_some() {
        return None;
    }
    let advised = Act::RememberIfItRuns(Entry::put("", &Advised {}));
    Some(left_running(cx, run, background_mode).with(advised))
}

/// The run that will outlast the call. In `(cd app && npm ci && npm start) | tee log &` all four are
/// in the background, and `npm start` is the one to name.
fn left_running_run<'a>(cx: &Context<'a>) -> Option<&'a Run> {
    let runs = cx.effects().runs().filter(|run| is_left_running(run));
    // Of equals, this takes the last, for which those before it prepare.
    runs.max_by_key(|run| {
        (
            endless::never_ends(cx, run),
            run.nature == Nature::Opaque,
            run.nature != Nature::Builtin,
        )
    })
}

fn is_endless_loop(kind: &EffectKind) -> bool {
    matches!(kind, EffectKind::Hazard(Hazard::EndlessLoop))
}

fn is_left_running(run: &Run) -> bool {
    run.detached && !run.bounded && !run.wrapper && !run.remote
}

fn would_hang(cx: &Context, subject: &str, background_mode: &str) -> Finding {
    let or_bound = cx.dialect().choose(", or bound it with `timeout`", "");
    Finding::deny(
        format!("{subject} does not end by itself, so this call would hang."),
        format!("make the same call with {background_mode}{or_bound}."),
    )
}

fn left_running(cx: &Context, run: &Run, background_mode: &str) -> Finding {
    let command = quoted(run);
    let detaching = cx
        .dialect()
        .choose("nohup, setsid", "Start-Process, Start-Job");
    Finding::note(
        format!("{command} is left running where the host cannot follow or stop it."),
        format!("for such commands use {background_mode}, without {detaching} or `&`."),
    )
}

fn quoted(run: &Run) -> String {
    format!("`{}`", text::excerpt(&run.line(), MAX_QUOTED))
}
