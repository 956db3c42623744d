//! Limits how many calls of some tools may be under way at once.
//!
//! Each `[[limit]]` has a [`Slots`] record, which the whole project shares. A call takes a [`Slot`]
//! before it runs and gives it back with its result. The rule runs with the state locked, so two
//! hooks cannot both take the last slot.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::failure::{self, Kind};
use crate::model::{Call, EventKind};
use crate::policy::Limit;
use crate::state::{Entry, Memory, Record, Scope};
use crate::util::{Time, hash, text};

pub static RULE: Rule = Rule {
    id: "concurrency",
    summary: "Keeps to a `[[limit]]` on calls at once.",
    explanation: "The tools of one limit share its slots, across all agents and sessions of the project. A rate-limit \
        failure takes one slot away for five minutes, but never the last. A slot whose result never comes is freed when \
        its batch or turn ends, or after three minutes. Without the post hook nothing is limited.",
    policy: "[[limit]]\ntool = 'mcp__zread__*'\nconcurrent = 1",
    scenes: &[
        Scene::fires(
            "a second `mcp__zread__read_file` before the first has answered",
            &[
                Step::call("mcp__zread__search_doc", r#"{"query": "tides"}"#).prints("a.md b.md"),
                Step::call("mcp__zread__read_file", r#"{"path": "a.md"}"#).pending(),
                Step::call("mcp__zread__read_file", r#"{"path": "b.md"}"#),
            ],
        ),
        Scene::passes(
            "ten such calls, one after another",
            &[Step::times(
                10,
                &[Step::call("mcp__zread__read_file", r#"{"path": "{n}.md"}"#)],
            )],
        ),
    ],
    needs_state: true,
    counts: true,
    check,
    ..Rule::DEFAULTS
};

/// A slot is freed after this long, even if no result has come.
const SLOT_LIFE: Duration = Duration::from_mins(3);
/// How long a rate-limit failure lowers the limit.
const LOWERED_FOR: Duration = Duration::from_mins(5);

/// The state of one limit. Its key is the limit's tool patterns.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Slots {
    held: Vec<Slot>,
    /// Recent rate-limit failures, each of which lowers the limit by one.
    rate_limited: Vec<Time>,
}

impl Record for Slots {
    const KIND: &'static str = "slots";
    const SCOPE: Scope = Scope::Project;
}

impl Slots {
    fn drop_expired(&mut self, cx: &Context, memory: &Memory) {
        self.held.retain(|slot| !slot.is_abandoned(cx, memory));
        self.rate_limited
            .retain(|&at| cx.now().since(at) < LOWERED_FOR);
    }

    /// How many calls may be under way at present.
    fn capacity(&self, limit: &Limit) -> usize {
        let lowered = limit.concurrent.saturating_sub(self.rate_limited.len());
        lowered.max(1)
    }

    fn release(&mut self, finished: &Slot) {
        let mut held = self.held.iter();
        if let Some(index) = held.position(|slot| slot.is_for_same_call(finished)) {
            self.held.remove(index);
        }
    }
}

/// A call that is under way.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Slot {
    session: String,
    agent: String,
    turn: u64,
    /// The hash of the call's id. Calls without one have 0, and so stand in for each other.
    call: u64,
    at: Time,
}

impl Slot {
    fn new(cx: &Context, memory: &Memory, call: &Call) -> Slot {
        Slot {
            session: memory.session.clone(),
            agent: memory.agent.clone(),
            turn: memory.turn,
            call: call.id.as_ref().map_or(0, hash::stable),
            at: cx.now(),
        }
    }

    fn is_for_same_call(&self, other: &Slot) -> bool {
        self.session == other.session && self.agent == other.agent && self.call == other.call
    }

    /// Whether its result can no longer be expected.
    fn is_abandoned(&self, cx: &Context, memory: &Memory) -> bool {
        if cx.now().since(self.at) > SLOT_LIFE {
            return true;
        }
        if self.session != memory.session {
            return false;
        }
        match cx.event().kind {
            EventKind::SessionEnd => true,
            EventKind::Stop { .. } => cx.is_stop() || self.agent == memory.agent,
            EventKind::AgentStop | EventKind::BatchEnd(_) => self.agent == memory.agent,
            _ => self.turn != memory.turn,
        }
    }
}

fn check(cx: &Context) -> Option<Finding> {
    let memory = cx.session().memory?;
    // Without results no slot would be given back, and a refused call needs none.
    let counts_calls = cx.session().host_sends_results && !cx.is_already_refused();
    if !counts_calls && !cx.is_stop() {
        return None;
    }
    let mut finding = Finding::silent();
    for limit in cx.policy().limits.iter().filter(|limit| applies(cx, limit)) {
        let key = limit.tool.written().join(" ");
        let stored: Slots = cx.recall(&key).unwrap_or_default();
        let mut slots = stored.clone();
        slots.drop_expired(cx, memory);
        if let Some(call) = cx.before() {
            let capacity = slots.capacity(limit);
            if slots.held.len() >= capacity {
                return Some(no_free_slot(limit, capacity));
            }
            slots.held.push(Slot::new(cx, memory, call));
        } else if let Some((call, _)) = cx.after() {
            slots.release(&Slot::new(cx, memory, call));
            if was_rate_limited(cx) {
                slots.rate_limited.push(cx.now());
            }
        }
        if slots != stored {
            finding = finding.with(save(cx, key, &slots));
        }
    }
    if finding.acts.is_empty() {
        return None;
    }
    Some(finding)
}

/// An event that is about no call, such as a stop, may free the slots of any limit.
fn applies(cx: &Context, limit: &Limit) -> bool {
    cx.call().is_none_or(|call| limit.tool.matches(&call.tool))
}

fn was_rate_limited(cx: &Context) -> bool {
    failure::of_network(cx).is_some_and(|failure| failure.kind == Kind::RateLimit)
}

/// A later rule may still refuse the call, which must then not keep its slot.
fn save(cx: &Context, key: String, slots: &Slots) -> Act {
    let entry = Entry::put(key, slots);
    if cx.is_before_call() {
        Act::RememberIfItRuns(entry)
    } else {
        Act::Remember(entry)
    }
}

/// About how many characters the list of tools may take.
const LIST_WIDTH: usize = 100;

fn no_free_slot(limit: &Limit, capacity: usize) -> Finding {
    let tools = text::list(&limit.tool.written(), LIST_WIDTH);
    let calls = text::count(capacity, "call");
    let for_now = if capacity < limit.concurrent {
        " for now, after a rate limit"
    } else {
        ""
    };
    Finding::deny(
        format!("{tools} may have only {calls} at once{for_now}, counting all agents."),
        "wait for a result, then repeat this call. The limit is on calls at once; any number in turn is fine.",
    )
}
