//! Where a command ships to, as far as its words tell: production, a rehearsal, or this machine.

use crate::model::Run;
use crate::shell::programs::command_table::{SYNTAX, is_local_address};
use crate::util::url;

const PRODUCTION: &[&str] = &["prod", "production", "prd", "live"];
#[rustfmt::skip]
const OTHER_STAGES: &[&str] = &[
    "staging", "stg", "dev", "development", "preview", "test", "testing", "qa", "uat", "sandbox",
    "local", "localhost",
];
/// The values of these options are prose or code, and name no stage.
const FREE_TEXT_OPTIONS: &[&str] = &["-m", "--message", "--description", "--only", "--except"];

/// The registries that take rehearsals, and the usual names of those that run beside a local cluster.
#[rustfmt::skip]
const PRACTICE_REGISTRIES: &[&str] = &[
    "testpypi", "test-pypi", "test.pypi.org", "local", "verdaccio", "kind-registry", "kind.local",
    "ko.local",
];

/// A local address in one of these says nothing about where the result goes.
const OPTIONS_OF_OTHER_ADDRESSES: &[&str] =
    &["--build-arg", "--cache-from", "--cache-to", "--proxy"];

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

/// Whether an argument names a registry from which nobody else installs.
pub fn names_local_registry(run: &Run) -> bool {
    // A copy goes from its first image to its last.
    let words = SYNTAX.all_words(run);
    let is_copy = run.operands().any(|word| matches!(word, "copy" | "cp"));
    let first = if is_copy { words.len() - 1 } else { 0 };
    let mut previous = "";
    words[first..].iter().any(|word| {
        let option = std::mem::replace(&mut previous, &word.text);
        if OPTIONS_OF_OTHER_ADDRESSES.contains(&option) {
            return false;
        }
        // An address may follow `--registry=`, or the `name::` of one of Maven's repositories.
        let value = word.text.rsplit('=').next().unwrap_or_default();
        is_local_registry(value) || value.rsplit("::").next().is_some_and(is_local_registry)
    })
}

pub fn is_local_registry(address: &str) -> bool {
    address.starts_with("file:")
        || is_local_address(address)
        || url::host(address).is_some_and(|host| PRACTICE_REGISTRIES.contains(&host.as_str()))
}
