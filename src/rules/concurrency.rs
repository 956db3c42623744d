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
use crate::util::{Time, text};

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

const SLOT_LIFE: Duration = Duration::from_mins(3);
const LOWERED_FOR: Duration = Duration::from_mins(5);

/// By the limit's patterns.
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

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Slot {
    session: String,
    agent: String,
    turn: u64,
    /// The hash of the call's id, or 0: calls without one stand in for each other.
    call: u64,
    at: Time,
}

fn check(cx: &Context) -> Option<Finding> {
    let memory = cx
        .session()
        .memory
        .filter(|_| cx.session().host_sends_results && !cx.is_already_refused() || cx.is_stop())?;
    let applies = |limit: &&Limit| cx.call().is_none_or(|call| limit.tool.matches(&call.tool));
    let mut acts = Vec::new();
    for limit in cx.policy().limits.iter().filter(applies) {
        let key = limit.tool.written().join(" ");
        let stored: Slots = cx.recall(&key).unwrap_or_default();
        let mut slots = stored.clone();
        slots.held.retain(|slot| !is_over(cx, memory, slot));
        slots
            .rate_limited
            .retain(|&at| cx.now().since(at) < LOWERED_FOR);
        if let Some(call) = cx.before() {
            let allowed = limit
                .concurrent
                .saturating_sub(slots.rate_limited.len())
                .max(1);
            if slots.held.len() >= allowed {
                return Some(refusal(limit, allowed));
            }
            slots.held.push(slot_for(cx, memory, call));
        } else if let Some((call, _)) = cx.after() {
            let own = slot_for(cx, memory, call);
            let is_own = |slot: &Slot| {
                (&slot.session, &slot.agent, slot.call) == (&own.session, &own.agent, own.call)
            };
            if let Some(index) = slots.held.iter().position(is_own) {
                slots.held.remove(index);
            }
            if failure::of_network(cx).is_some_and(|failure| failure.kind == Kind::RateLimit) {
                slots.rate_limited.push(cx.now());
            }
        }
        if slots != stored {
            let remember = if cx.is_before_call() {
                Act::RememberIfItRuns
            } else {
                Act::Remember
            };
            acts.push(remember(Entry::put(key, &slots)));
        }
    }
    (!acts.is_empty()).then(|| Finding {
        acts,
        ..Finding::silent()
    })
}

fn slot_for(cx: &Context, memory: &Memory, call: &Call) -> Slot {
    let (session, agent) = (memory.session.clone(), memory.agent.clone());
    Slot {
        session,
        agent,
        turn: memory.turn,
        call: call.id.as_ref().map_or(0, text::hash),
        at: cx.now(),
    }
}

/// Whether no result can be expected any more.
fn is_over(cx: &Context, memory: &Memory, slot: &Slot) -> bool {
    let has_ended = match cx.event().kind {
        EventKind::SessionEnd => true,
        EventKind::Stop { .. } if cx.is_stop() => true,
        EventKind::Stop { .. } | EventKind::AgentStop | EventKind::BatchEnd(_) => {
            slot.agent == memory.agent
        }
        _ => slot.turn != memory.turn,
    };
    has_ended && slot.session == memory.session || cx.now().since(slot.at) > SLOT_LIFE
}

fn refusal(limit: &Limit, allowed: usize) -> Finding {
    let lowered = if allowed < limit.concurrent {
        " for now, after a rate limit"
    } else {
        ""
    };
    Finding::deny(
        format!(
            "{} may have only {} at once{lowered}, counting all agents.",
            text::list(&limit.tool.written(), 100),
            text::count(allowed, "call")
        ),
        "wait for a result, then repeat this call. The limit is on calls at once; any number in turn is fine.",
    )
}
