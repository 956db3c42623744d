//! How much of its budget the agent has used since the last prompt.

use super::context::Context;
use crate::policy::Level;

/// The id of the rule that enforces the budget.
pub const BUDGET_RULE: &str = "budget";

const BYTES_PER_TOKEN: u64 = 4;

pub struct Meter {
    /// Before this call.
    pub used: u64,
    pub limit: u64,
    /// How many of the counted units make one of those named.
    pub scale: u64,
    pub unit: &'static str,
}

pub fn meters(cx: &Context) -> impl Iterator<Item = Meter> {
    let budget = &cx.policy().budget;
    let seconds = cx.now().since(cx.session().agent.turn_started).as_secs();
    let meters = [
        (cx.session().agent.calls, Some(budget.calls), 1, "calls"),
        (
            seconds,
            budget.minutes.map(|limit| limit.as_secs().max(1)),
            60,
            "minutes",
        ),
        (
            cx.session().agent.output_bytes / BYTES_PER_TOKEN,
            budget.output_tokens,
            1,
            "tokens of output",
        ),
    ];
    meters.into_iter().filter_map(|(used, limit, scale, unit)| {
        Some(Meter {
            used,
            limit: limit?,
            scale,
            unit,
        })
    })
}

/// Whether the agent can no longer call a tool.
pub fn is_spent(cx: &Context) -> bool {
    !matches!(
        cx.policy().level(BUDGET_RULE),
        Some(Level::Off | Level::Note)
    ) && meters(cx).any(|meter| meter.used >= meter.limit)
}
