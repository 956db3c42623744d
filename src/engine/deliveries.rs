//! One event that reaches us through several installations, such as the user's and the project's.
//!
//! The host starts a hook for each, often side by side, and gives all of them the same payload. The
//! first to deliver the payload judges it, and the others say nothing. No installation stands down
//! in advance, since the host may be skipping the one that it would make way for.
//!
//! Noting a delivery takes the write lock. So once every recent one has come from one source, that source
//! is noted as the only one, and notes no more until another shows up.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::inputs::{Delivery, Engine};
use crate::model::{Event, HookSource};
use crate::state::{Entry, HostActivity, Memory, Record, Scope};
use crate::util::{Time, hash};

/// The hooks for one event start within this time of each other, even if one waits out another.
const DELIVERY_WINDOW: Duration = Duration::from_mins(1);

/// More than the events that a host has in flight at once.
const MAX_PAYLOADS: usize = 48;

/// A host's latest payloads, oldest first. Its key is the host's name.
#[derive(Default, Serialize, Deserialize)]
struct RecentPayloads(Vec<DeliveredPayload>);

impl Record for RecentPayloads {
    const KIND: &'static str = "claims";
    const SCOPE: Scope = Scope::Project;
}

#[derive(Serialize, Deserialize)]
struct DeliveredPayload {
    /// The hash of the payload.
    payload: u64,
    at: Time,
    /// Those that have delivered it so far. A payload that one of them brings again is a new event.
    sources: Vec<HookSource>,
}

/// Whether this hook is the first to bring the event. Without state, every hook is.
pub fn is_first(engine: &Engine, event: &Event, delivery: Delivery) -> bool {
    let Some(state) = engine.state else {
        return true;
    };
    let payload = hash::stable(delivery.payload);
    let host = event.host.name;
    let noted = state.transaction(|| {
        let memory = Memory::of_project(state);
        let mut recent: RecentPayloads = memory.get(host).unwrap_or_default();
        let is_first = recent.add(payload, delivery.source, engine.now);
        memory.write(&Entry::put(host, &recent), engine.now);

        let mut activity: HostActivity = memory.get(host).unwrap_or_default();
        let only_source = recent.only_source();
        if activity.only_source != only_source {
            activity.only_source = only_source;
            memory.write(&Entry::put(host, &activity), engine.now);
        }
        is_first
    });
    // The state keeps its fault, which is reported when the event cannot be recorded either.
    noted.unwrap_or(true)
}

impl RecentPayloads {
    /// Returns false if another source has delivered the payload already.
    fn add(&mut self, payload: u64, source: HookSource, now: Time) -> bool {
        let earlier = self
            .0
            .iter_mut()
            .rfind(|delivered| delivered.payload == payload);
        if let Some(delivered) = earlier
            && now.since(delivered.at) < DELIVERY_WINDOW
            && !delivered.sources.contains(&source)
        {
            delivered.sources.push(source);
            return false;
        }
        self.0.push(DeliveredPayload {
            payload,
            at: now,
            sources: vec![source],
        });
        self.0.drain(..self.0.len().saturating_sub(MAX_PAYLOADS));
        true
    }

    fn only_source(&self) -> Option<HookSource> {
        let mut sources = self.0.iter().flat_map(|delivered| &delivered.sources);
        let first = sources.next()?;
        sources.all(|source| source == first).then_some(*first)
    }
}
