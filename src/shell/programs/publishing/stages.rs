//! Whether a command deploys to production or to another stage, as far as its words tell.

use crate::model::Run;
use crate::shell::programs::command_table::SYNTAX;

const PRODUCTION: &[&str] = &["prod", "production", "prd", "live"];
#[rustfmt::skip]
const OTHER_STAGES: &[&str] = &[
    "staging", "stg", "dev", "development", "preview", "test", "testing", "qa", "uat", "sandbox",
    "local", "localhost",
];
/// The values of these options are prose, or name what is deployed and not where to.
#[rustfmt::skip]
const UNRELATED_OPTIONS: &[&str] = &[
    "-m", "--build-arg", "--description", "--dockerfile", "--except", "--image", "--message",
    "--only", "--source",
];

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
        let before = std::mem::replace(&mut previous, &word.text);
        let (option, value) = match word.text.split_once('=') {
            Some(joined) if word.text.starts_with('-') => joined,
            _ => (before, word.text.as_str()),
        };
        if !UNRELATED_OPTIONS.contains(&option) && has_stage(&value.to_lowercase(), stages) {
            return true;
        }
    }
    false
}

fn has_stage(word: &str, stages: &[&str]) -> bool {
    // `--staging` names a stage, and `--local-only` does not.
    if let Some(option) = word.strip_prefix("--") {
        return stages.contains(&option);
    }
    let mut parts = word.split(|c: char| !c.is_ascii_alphabetic());
    let is_negated = word.contains("non-prod") || word.contains("pre-prod");
    !is_negated && parts.any(|part| stages.contains(&part))
}
