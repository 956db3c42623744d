//! Gives the engine what it needs to judge a hook's event: the policy, the state and the snapshots.
//!
//! Trouble with the state never stops a hook. The rules that need none still run, and the user is warned.

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::deadline::Deadline;
use crate::changes::Store;
use crate::cli::policy_notices;
use crate::cli::setup::{self, Setup};
use crate::engine::{Delivery, Engine, Judgement, Mode};
use crate::hosts::Decoded;
use crate::model::{EventKind, Verdict};
use crate::policy;
use crate::state::{self, Entry, Fault, Location, Memory, Record, Scope, State};
use crate::util::Time;

/// One run of a hook, once its payload has been decoded.
pub struct HookRun<'a> {
    pub setup: &'a Setup,
    pub decoded: &'a Decoded<'a>,
    pub delivery: Delivery<'a>,
    pub deadline: &'a Deadline,
    /// The event is judged against a copy of the state, and nothing is changed.
    pub dry_run: bool,
    /// When the payload had been read.
    pub began: Instant,
}

impl HookRun<'_> {
    /// Judges the event, and keeps the deadline's answer up to date meanwhile.
    pub fn judge(&self) -> Judgement {
        let event = &self.decoded.event;
        if matches!(event.kind, EventKind::Unknown) {
            return Judgement::default();
        }
        let now = Time::now();
        let agent_type = event.agent.as_ref().and_then(|agent| agent.kind.clone());
        let policy = self.setup.with_sources(None, agent_type, policy::load);
        let on_error = policy
            .as_ref()
            .unwrap_or_else(|error| &error.fallback)
            .on_error;
        let fall_back_on = |so_far| self.deadline.fall_back_on(so_far, self.decoded, on_error);
        fall_back_on(Verdict::default());

        let mut location = self.setup.location.clone();
        let mut warnings = Vec::new();
        let state = self.open_state(&mut location, now, &mut warnings);
        // A host is surest to show a warning that comes before a call.
        if let (Ok(state), EventKind::Before(_)) = (&state, &event.kind) {
            warnings.extend(untold_refusal(&location, state, now));
        }

        // The project may have been cloned anew at the same path, or its disk given another number.
        if state.is_ok() && !self.dry_run && matches!(event.kind, EventKind::SessionStart(_)) {
            location.record_identity();
        }

        let store = Store::beside(&location.dir);
        let engine = Engine {
            mode: self.mode(&store),
            notices: Some(&|| policy_notices::for_session(self.setup, event)),
            delivery: (!self.dry_run).then_some(self.delivery),
            skip: setup::is_skip_set(),
            began: self.began,
            on_refusal: Some(&fall_back_on),
            ..self.setup.engine(&policy, state.as_ref().ok(), now)
        };
        let mut judgement = engine.judge(event);

        // This also closes the state, so that a corrupt one can be moved aside.
        let fault_in_opening = state.map(drop).err();
        if let Some(fault) = judgement.fault.take().or(fault_in_opening) {
            warnings.push(format!(
                "toolrail: {fault}, so the rules that need it stand down"
            ));
            if !self.dry_run {
                warnings.extend(recover(&location, &fault, now));
            }
        }
        judgement.verdict.warnings.extend(warnings);
        // The process is about to end, which frees the policy faster than dropping it would.
        std::mem::forget(policy);
        judgement
    }

    fn mode<'s>(&self, store: &'s Store) -> Mode<'s> {
        if self.dry_run {
            return Mode::DryRun;
        }
        Mode::Live { store }
    }

    /// Opens the state. A corrupt one is moved aside, and a new one is started.
    fn open_state(
        &self,
        location: &mut Location,
        now: Time,
        warnings: &mut Vec<String>,
    ) -> Result<State, Fault> {
        state::start_lean();
        if self.dry_run {
            return State::copy_of(location);
        }
        match State::open(location) {
            Err(Fault::Corrupt) => {
                warnings.extend(recover(location, &Fault::Corrupt, now));
                State::open(location)
            }
            opened => opened,
        }
    }
}

/// Moves the state aside if the fault calls for that, and returns the warning that says so.
fn recover(location: &Location, fault: &Fault, now: Time) -> Option<String> {
    let aside = State::recover(location, fault, now)?;
    Some(format!(
        "toolrail: the state was corrupt, and is moved aside to {}",
        aside.display()
    ))
}

/// The user has heard that state inside the project is not used.
#[derive(Serialize, Deserialize)]
struct RefusalTold;

impl Record for RefusalTold {
    const KIND: &'static str = "state-refusal-told";
    const SCOPE: Scope = Scope::Project;
}

/// The warning that state inside the project is not used, unless it has been given before.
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
