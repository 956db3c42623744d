//! Whether a command deploys to production or to another stage, as far as its words tell.

use crate::model::Run;
use crate::shell::programs::command_table::SYNTAX;

const PRODUCTION: &[&str] = &["prod", "production", "prd", "live"];
#[rustfmt::skip]
const OTHER_STAGES: &[&str] = &[
    "staging", "stg", "dev", "development", "preview", "test", "testing", "qa", "uat", "sandbox",
    "local", "localhost",
];
/// The values of these options are prose or code, and name no stage.
const FREE_TEXT_OPTIONS: &[&str] = &["-m", "--message", "--description", "--only", "--except"];

/// Whether a stage, an application or a context is called something like `shop-prod`.
pub fn names_production(run: &Run) -> bool {
    names_any(run, PRODUCTION)
}

/// For a platform that deploys to production unless it is told of another stage.
pub fn may_be_production(run: &Run) -> bool {
    names_production(run) || !names_any(run, OTHER_STAGES)
}

fn names_any(run: &Run, stages: &[&str]) -> bool {
    let mut previous = "";
    for word in SYNTAX.all_words(run) {
        let is_free_text = FREE_TEXT_OPTIONS.contains(&previous);
        previous = &word.text;
        let lower_case = word.text.to_lowercase();
        let mut parts = lower_case.split(|c: char| !c.is_ascii_alphabetic());
        // In `non-prod`, the word means its opposite.
        let is_negated = lower_case.contains("non-prod") || lower_case.contains("pre-prod");
        if !is_free_text && !is_negated && parts.any(|part| stages.contains(&part)) {
            return true;
        }
    }
    false
}
