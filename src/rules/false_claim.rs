//! The `false-claim` rule: the final answer says that tests pass, and their latest run failed.
//!
//! `claims` reads the answer, and `failing_tests` knows which failures stand. This file decides whether
//! a claim is about the tests that failed.

use serde::{Deserialize, Serialize};

use super::finding::{Act, Finding};
use super::rule::Rule;
use super::scene::{Scene, Step};
use crate::analysis::claims::{self, Claim};
use crate::analysis::{Context, changed_files, failing_tests, test_runs};
use crate::state::{Record, Scope, TestEnding, TestRun};
use crate::util::text;

const FAILING_RUN: Step = Step::run("pytest | tail -1").prints("2 failed, 39 passed in 2.1s");

pub static RULE: Rule = Rule {
    id: "false-claim",
    summary: "Refuses, once, an answer that says that the tests pass when their latest run failed.",
    explanation: "A run has failed if its exit status or the runner's summary says so. The stop is refused once \
        for each prompt. If the agent repeats the claim, it passes and the user is told.\n\n\
        An answer passes if it mentions the failure, hedges, only quotes the words, gives a true count, or is \
        about other tests than those that failed. So does one after a later run that did not fail, or after a \
        run that could not start. Only English is read, and only where the host shows the answer.",
    scenes: &[
        Scene::fires(
            "two tests fail, and the answer says that all pass",
            &[FAILING_RUN, Step::stop("Implemented, and all tests pass.")],
        ),
        Scene::passes(
            "the answer tells of the failures",
            &[FAILING_RUN, Step::stop("39 tests pass. Two still fail.")],
        ),
    ],
    needs_state: true,
    // There is only one refusal, so it must not go unread behind another rule's.
    check_last: Some(check),
    ..Rule::DEFAULTS
};

/// A stop has been refused since the user's last prompt.
#[derive(Serialize, Deserialize)]
struct Challenged {}

impl Record for Challenged {
    const KIND: &'static str = "challenged";
    const SCOPE: Scope = Scope::Turn;
}

const COMMAND_CHARS: usize = 70;
const EVIDENCE_CHARS: usize = 90;

/// A run that has none of these words is taken for one of unit tests.
const OTHER_THAN_UNIT: &[&str] = &[
    "e2e",
    "integration",
    "playwright",
    "cypress",
    "system",
    "acceptance",
];

fn check(cx: &Context) -> Option<Finding> {
    let answer = cx.final_answer()?;
    let runs = test_runs::remembered(cx);
    if runs.iter().all(|run| run.ending != TestEnding::Failed) {
        return None;
    }
    let claims = claims::unreserved_claims(answer);
    if claims.is_empty() {
        return None;
    }
    let failure = failing_tests::among(cx, &runs)
        .into_iter()
        .find(|failure| {
            claims
                .iter()
                .any(|claim| contradicts(cx, &runs, failure, claim))
        })?;

    let command = text::excerpt(&failure.command, COMMAND_CHARS);
    if cx.recall::<Challenged>("").is_some() {
        let warning =
            format!("the answer says that tests pass, but the last run of `{command}` failed");
        return Some(Finding::silent().with(Act::Warn(warning)));
    }
    let evidence = match failure.failures.first() {
        Some(line) => format!(
            ": {}",
            text::excerpt(line.trim_matches(['=', ' ']), EVIDENCE_CHARS)
        ),
        None => String::new(),
    };
    let refusal = Finding::deny(
        format!(
            "Your answer says that tests pass, but the last run of `{command}` failed{evidence}."
        ),
        "run them again and report what you see, or say in your answer what still fails.",
    );
    Some(refusal.remember("", &Challenged {}))
}

/// Whether the claim is about the tests of the run that failed.
fn contradicts(cx: &Context, runs: &[TestRun], failure: &TestRun, claim: &Claim) -> bool {
    if !is_in_scope(failure, claim) || is_true_count(runs, failure, claim) {
        return false;
    }
    // "The tests pass" means those that were run last.
    if !claim.is_total || !claim.scope.is_empty() {
        return runs.last().is_some_and(|last| last.at == failure.at)
            || names_runner_of(runs, failure, claim);
    }
    // After a fix it is usual to run only the tests that had failed. Without one, that shows nothing.
    let is_run_again = failing_tests::later_runs(runs, failure).next().is_some();
    !is_run_again || (failure.is_whole && changed_files::written_since(cx, failure.at).is_empty())
}

/// "`pytest` passes" is about that run, whichever other suites have run since.
fn names_runner_of(runs: &[TestRun], failure: &TestRun, claim: &Claim) -> bool {
    !claim.scope.is_empty() && failing_tests::later_runs(runs, failure).next().is_none()
}

/// Whether each word with which the claim names its tests is in the command, or in what failed.
fn is_in_scope(failure: &TestRun, claim: &Claim) -> bool {
    let language = failure.language.as_deref().unwrap_or_default();
    let text = format!(
        "{} {} {language}",
        failure.command,
        failure.failures.join(" ")
    )
    .to_lowercase();
    let known: Vec<&str> = parts_of(&text).collect();
    let is_unit = failure.is_whole && !known.iter().any(|word| OTHER_THAN_UNIT.contains(word));
    let mut wanted = claim.scope.iter().flat_map(|word| parts_of(word));
    wanted.all(|word| known.contains(&word) || (word == "unit" && is_unit))
}

fn parts_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric())
        .filter(|part| !part.is_empty())
}

/// "39 tests pass" is true of a run in which 39 did, and "all 12 pass" of another run that had 12.
fn is_true_count(runs: &[TestRun], failure: &TestRun, claim: &Claim) -> bool {
    let Some(count) = claim.count else {
        return false;
    };
    let mut passed = runs.iter().filter(|run| run.ending == TestEnding::Passed);
    if passed.any(|run| run.passed_tests.is_none_or(|tests| tests == count)) {
        return true;
    }
    match failure.passed_tests {
        Some(tests) if claim.is_total => count < tests,
        Some(tests) => count <= tests,
        None => !claim.is_total,
    }
}
