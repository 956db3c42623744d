//! The end of `toolrail install`: shows that the new hooks fire, and says what they guard.

use std::path::PathBuf;

use anyhow::Result;

use super::trial::{self, PROBE, TrialResult};
use crate::cli::output;
use crate::cli::place::Place;
use crate::cli::setup::Setup;
use crate::hosts::{Host, settings};
use crate::model::Hook;
use crate::policy::{Level, Mode, Policy};

/// A settings file that `install` has just written, or has found up to date.
pub struct Installed {
    pub host: &'static dyn Host,
    pub file: PathBuf,
}

/// How near a host is to being guarded, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Readiness {
    Broken,
    /// The hook works, but the host will skip it until the user acts.
    Waiting,
    Ready,
}

/// What a new user most needs to know, with the rules that each promise depends on.
const PROMISES: &[(&[&str], &str)] = &[
    (
        &["unsaved-work", "lost-work"],
        "Unsaved work: a command that would destroy it is refused, \
         and `toolrail undo` brings back what a script wipes.",
    ),
    (
        &["secret-file"],
        "Secrets: files such as .env and private keys stay out of the conversation.",
    ),
    (
        &["irreversible"],
        "What cannot be undone, such as dropping a database, waits for your approval.",
    ),
];

/// `scope` says where the hooks apply, as in "this project".
pub fn prove(installed: &[Installed], setup: &Setup, scope: &str) -> Result<()> {
    let place = Place::of(setup);
    let mut best = Readiness::Broken;
    output::line("")?;
    for one in installed {
        best = best.max(try_hook(one, &place)?);
    }
    let when = match best {
        Readiness::Broken => return Ok(()),
        Readiness::Waiting => "once that is settled",
        Readiness::Ready => "from the agent's next session",
    };
    match setup.policy() {
        Ok(policy) => print_promises(&policy, scope, when),
        Err(error) => output::line(format_args!("Problem: the policy is broken: {error}")),
    }
}

/// Runs the hook that comes before a call, and prints what came of it.
fn try_hook(Installed { host, file }: &Installed, place: &Place) -> Result<Readiness> {
    let title = host.wiring().title;
    let mut entries = settings::entries(&settings::read(file)?);
    entries.retain(|entry| entry.hook().is_some());
    let Some(entry) = entries.iter().find(|entry| entry.hook() == Some(Hook::Pre)) else {
        return Ok(Readiness::Broken);
    };
    if let TrialResult::Problem(problem) = trial::run_own(*host, entry, &place.project)? {
        output::line(format_args!("Problem in {title}: {problem}"))?;
        return Ok(Readiness::Broken);
    }
    output::line(format_args!(
        "Checked: the hook for {title} was asked about `{PROBE}`, and refused it."
    ))?;
    let obstacles = host.obstacles(&place.site(), file, &entries);
    if obstacles.is_empty() {
        return Ok(Readiness::Ready);
    }
    for obstacle in obstacles {
        output::line(format_args!("  Not active yet: {obstacle}."))?;
    }
    Ok(Readiness::Waiting)
}

fn print_promises(policy: &Policy, scope: &str, when: &str) -> Result<()> {
    if policy.mode == Mode::Observe {
        return output::line(
            "The policy's mode is \"observe\", so other refusals are only logged. \
             `toolrail log` lists them.",
        );
    }
    output::line(format_args!("Guarded in {scope}, {when}:"))?;
    for (rules, promise) in PROMISES {
        let is_lowered = |id: &&str| matches!(policy.level(id), Some(Level::Off | Level::Note));
        if !rules.iter().any(is_lowered) {
            output::line(format_args!("  {promise}"))?;
        }
    }
    output::line(
        "`toolrail explain` lists every rule, and `toolrail init` starts a policy of your own.",
    )
}
