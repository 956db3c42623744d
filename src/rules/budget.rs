use serde::{Deserialize, Serialize};

use super::{Context, Finding, Rule, Scene, Step};
use crate::policy::Level;
use crate::state::{Record, Scope};

pub static RULE: Rule = Rule {
    id: "budget",
    summary: "Ends a prompt that has used up its calls, minutes or output.",
    explanation: "Each agent has its own budget for each user prompt: `budget.calls`, `budget.minutes` and \
        `budget.output_tokens` (tool output, at four bytes a token). One note comes at 80%. When any is spent, every \
        tool is denied and the agent is asked for its final answer; finishing is then never blocked. A hook's \
        feedback or a task notification does not start a new budget.",
    policy: "[budget]\ncalls = 10",
    scenes: &[
        Scene::fires(
            "the eleventh call after one prompt",
            &[Step::times(11, &[Step::run("echo {n}")])],
        ),
        Scene::passes(
            "the first call after the user's next prompt",
            &[
                Step::times(10, &[Step::run("echo {n}")]),
                Step::prompt("Go on."),
                Step::run("ls"),
            ],
        ),
    ],
    needs_state: true,
    counts: true,
    check,
    ..Rule::DEFAULTS
};

const BYTES_PER_TOKEN: u64 = 4;

#[derive(Serialize, Deserialize)]
struct Warned;

impl Record for Warned {
    const KIND: &'static str = "budget-note";
    const SCOPE: Scope = Scope::Turn;
}

struct Meter {
    /// Before this call.
    used: u64,
    limit: u64,
    /// How many of the counted units make one of those named.
    scale: u64,
    unit: &'static str,
}

fn meters(cx: &Context) -> impl Iterator<Item = Meter> {
    let budget = &cx.policy.budget;
    let seconds = cx.now.since(cx.agent.turn_started).as_secs();
    let meters = [
        (cx.agent.calls, Some(budget.calls), 1, "calls"),
        (
            seconds,
            budget.minutes.map(|limit| limit.as_secs().max(1)),
            60,
            "minutes",
        ),
        (
            cx.agent.output_bytes / BYTES_PER_TOKEN,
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
    !matches!(cx.policy.level(RULE.id), Some(Level::Off | Level::Note))
        && meters(cx).any(|meter| meter.used >= meter.limit)
}

fn check(cx: &Context) -> Option<Finding> {
    cx.before()?;
    let size = |meter: &Meter| format!("{} {}", meter.limit.div_ceil(meter.scale), meter.unit);
    if let Some(meter) = meters(cx).find(|meter| meter.used >= meter.limit) {
        return Some(Finding::deny(
            format!("The budget of {} for this prompt is spent.", size(&meter)),
            "call no more tools, and give your final answer: what is done, what is not, and what comes next.",
        ));
    }
    let with_this_call = |meter: &Meter| meter.used + u64::from(meter.unit == "calls");
    let meter = meters(cx)
        .find(|meter| with_this_call(meter).saturating_mul(5) >= meter.limit.saturating_mul(4))?;
    if cx.already_refused || cx.recall::<Warned>("").is_some() {
        return None;
    }
    let what = format!(
        "{} of the {} for this prompt are used.",
        with_this_call(&meter) / meter.scale,
        size(&meter)
    );
    Some(
        Finding::note(
            what,
            "finish the most important part first, and prepare your final answer.",
        )
        .remember("", &Warned),
    )
}
