//! The `budget` rule: one prompt gets only so many calls, minutes and tokens of output.
//!
//! The engine does the counting, and [`spending`] holds the counts against the policy. The agent is
//! warned once as a limit nears, and refused every tool when one is reached.

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::spending::{self, BUDGET_RULE, Meter};
use crate::model::CauseKind;
use crate::state::{Record, Scope};

pub static RULE: Rule = Rule {
    id: BUDGET_RULE,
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

/// The agent has had its one warning for this prompt.
#[derive(Serialize, Deserialize)]
struct Warned;

impl Record for Warned {
    const KIND: &'static str = "budget-note";
    const SCOPE: Scope = Scope::Turn;
}

fn check(cx: &Context) -> Option<Finding> {
    if !cx.is_before_call() {
        return None;
    }
    if let Some(spent) = spending::meters(cx).find(Meter::is_spent) {
        return Some(refusal(&spent));
    }
    let nearly_spent = spending::meters(cx).find(Meter::is_nearly_spent)?;
    // Beside another rule's refusal the one warning would go unseen, so it waits for the next call.
    if cx.is_already_refused() || cx.recall::<Warned>("").is_some() {
        return None;
    }
    Some(warning(&nearly_spent).remember("", &Warned))
}

fn refusal(meter: &Meter) -> Finding {
    let limit = meter.show_limit();
    let refusal = Finding::deny(
        format!("The budget of {limit} for this prompt is spent."),
        "call no more tools, and give your final answer: what is done, what is not, and what \
         comes next.",
    );
    match meter.call_limit() {
        Some(calls) => refusal.caused_by(CauseKind::CallBudget, calls.to_string()),
        None => refusal,
    }
}

fn warning(meter: &Meter) -> Finding {
    let used = meter.show_used();
    let limit = meter.show_limit();
    Finding::note(
        format!("{used} of the {limit} for this prompt are used."),
        "finish the most important part first, and prepare your final answer.",
    )
}
