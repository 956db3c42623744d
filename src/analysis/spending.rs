//! How much of its budget the agent has used since the last prompt.
//!
//! There is a [`Meter`] for each limit in `[budget]`. The `budget` rule enforces them, and other
//! rules ask [`is_spent`] before they demand a call that it would refuse.

use super::context::Context;
use crate::policy::Level;

/// The id of the rule that enforces the budget.
pub const BUDGET_RULE: &str = "budget";

const BYTES_PER_TOKEN: u64 = 4;
const SECONDS_PER_MINUTE: u64 = 60;

/// What a meter counts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Calls,
    Seconds,
    OutputTokens,
}

/// One limit, and how much of it was used before the present call.
pub struct Meter {
    unit: Unit,
    used: u64,
    limit: u64,
}

impl Meter {
    /// Whether nothing is left for the present call.
    pub fn is_spent(&self) -> bool {
        self.used >= self.limit
    }

    /// Whether four fifths or more are gone, counting the present call.
    pub fn is_nearly_spent(&self) -> bool {
        self.used_with_this_call().saturating_mul(5) >= self.limit.saturating_mul(4)
    }

    /// How much is gone, counting the present call, in the unit of [`Meter::show_limit`].
    pub fn show_used(&self) -> u64 {
        match self.unit {
            Unit::Seconds => self.used / SECONDS_PER_MINUTE,
            Unit::Calls | Unit::OutputTokens => self.used_with_this_call(),
        }
    }

    /// The limit as a message names it: `10 calls`.
    pub fn show_limit(&self) -> String {
        match self.unit {
            Unit::Calls => format!("{} calls", self.limit),
            Unit::Seconds => format!("{} minutes", self.limit.div_ceil(SECONDS_PER_MINUTE)),
            Unit::OutputTokens => format!("{} tokens of output", self.limit),
        }
    }

    /// The limit, if it is one on calls.
    pub fn call_limit(&self) -> Option<u64> {
        match self.unit {
            Unit::Calls => Some(self.limit),
            Unit::Seconds | Unit::OutputTokens => None,
        }
    }

    /// The time and the output that the present call will take are not known yet.
    fn used_with_this_call(&self) -> u64 {
        self.used + u64::from(self.unit == Unit::Calls)
    }
}

/// A meter for each limit that the policy sets. Calls always have one.
pub fn meters(cx: &Context) -> impl Iterator<Item = Meter> {
    let budget = &cx.policy().budget;
    let agent = cx.session().agent;
    let calls = Meter {
        unit: Unit::Calls,
        used: agent.calls,
        limit: budget.calls,
    };
    let time = budget.minutes.map(|limit| Meter {
        unit: Unit::Seconds,
        used: cx.now().since(agent.turn_started).as_secs(),
        limit: limit.as_secs().max(1),
    });
    let output = budget.output_tokens.map(|limit| Meter {
        unit: Unit::OutputTokens,
        used: agent.output_bytes / BYTES_PER_TOKEN,
        limit,
    });
    [Some(calls), time, output].into_iter().flatten()
}

/// Whether the agent can no longer call a tool.
pub fn is_spent(cx: &Context) -> bool {
    let level = cx.policy().level(BUDGET_RULE);
    let is_enforced = !matches!(level, Some(Level::Off | Level::Note));
    is_enforced && meters(cx).any(|meter| meter.is_spent())
}
