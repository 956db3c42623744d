use serde::{Deserialize, Serialize};

use super::finding::Finding;
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::Context;
use crate::analysis::spending::{BUDGET_RULE, Meter, meters};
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
    let size = |meter: &Meter| format!("{} {}", meter.limit.div_ceil(meter.scale), meter.unit);
    if let Some(meter) = meters(cx).find(|meter| meter.used >= meter.limit) {
        let finding = Finding::deny(
            format!("The budget of {} for this prompt is spent.", size(&meter)),
            "call no more tools, and give your final answer: what is done, what is not, and what comes next.",
        );
        if meter.unit == "calls" {
            return Some(finding.caused_by(CauseKind::CallBudget, meter.limit.to_string()));
        }
        return Some(finding);
    }
    let with_this_call = |meter: &Meter| meter.used + u64::from(meter.unit == "calls");
    let meter = meters(cx)
        .find(|meter| with_this_call(meter).saturating_mul(5) >= meter.limit.saturating_mul(4))?;
    if cx.is_already_refused() || cx.recall::<Warned>("").is_some() {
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
