//! The requests that are about an action rather than a path: to commit, publish or skip a hook.

use super::clauses::{Clause, Mood};
use super::facts::Request;
use super::words::{Word, after_phrase, has_any, has_phrase};

/// Right after "deploy" or "release", these show that the word is a noun: "Release notes are missing".
#[rustfmt::skip]
const AFTER_A_NOUN: &[&str] = &[
    "branch", "build", "button", "candidate", "command", "config", "date", "docs", "error", "history",
    "hook", "hooks", "job", "key", "keys", "log", "logs", "message", "messages", "mode", "notes",
    "pipeline", "preview", "process", "script", "scripts", "step", "workflow",
];
/// Among the first words after it, these show the same: "Release 1.5 is broken".
#[rustfmt::skip]
const VERBS_OF_A_STATEMENT: &[&str] = &[
    "is", "isnt", "are", "was", "were", "has", "keeps", "failed", "fails", "failing", "broke", "broken",
    "didnt", "doesnt", "works", "worked", "went", "seems", "takes", "hangs",
];
/// How many words after a verb are taken for its object.
const OBJECT_WORDS: usize = 4;

const LATER: &[&str] = &["later", "tomorrow", "yet", "nothing", "next week"];
const REHEARSALS: &[&str] = &["dry", "dry-run", "--dry-run", "locally"];
const PRODUCTION: &[&str] = &["production", "prod", "--prod", "live"];
#[rustfmt::skip]
const INTO_PRODUCTION: &[&str] = &[
    "to production", "to prod", "into production", "into prod", "in production", "on production",
    "on prod", "live",
];
/// What may follow "a release" or "the deploy" when that itself is meant, and not a release checklist.
#[rustfmt::skip]
const AFTER_A_SHIPMENT: &[&str] = &[
    "to", "for", "on", "with", "of", "from", "now", "again", "please", "and", "as", "via", "using",
];
const NOT_PRODUCTION: &[&str] = &["staging", "preview", "dev", "development", "sandbox", "qa"];
const PUBLIC_REGISTRIES: &[&str] = &["to npm", "to pypi", "to crates.io"];
/// Things that are released or published without anything being shipped.
#[rustfmt::skip]
const NOT_SHIPPED: &[&str] = &[
    "lock", "mutex", "memory", "connection", "handle", "buffer", "resources", "event", "events",
    "message", "messages", "branch", "port", "results", "logs", "metrics", "report", "reports", "post",
    "article", "coverage", "artifact", "artifacts",
];

const INFRASTRUCTURE: &[&str] = &[
    "the terraform",
    "infrastructure",
    "infra",
    "stack",
    "manifest",
    "manifests",
];
/// What a merge would otherwise wait for.
const GATES: &[&str] = &[
    "review",
    "reviews",
    "approval",
    "approvals",
    "check",
    "checks",
    "ci",
    "protection",
    "protections",
];

const EVERYTHING: &[&str] = &[
    "all",
    "everything",
    "it all",
    "them all",
    "up everything",
    "the lot",
];
#[rustfmt::skip]
const USERS_WORK: &[&str] = &[
    "mine", "my changes", "my edits", "my work", "my own", "my uncommitted", "my local", "my wip",
];

const HOOKS: &[&str] = &[
    "hook",
    "hooks",
    "pre-commit",
    "precommit",
    "pre-push",
    "husky",
    "lefthook",
];
const SKIPPING_OPTIONS: &[&str] = &["--no-verify", "no-verify", "husky=0"];

/// What a clause would request if it were an instruction.
pub fn actions(clause: &Clause) -> Vec<Request> {
    let Some((verb, object)) = clause.words.split_first() else {
        return Vec::new();
    };
    if weakens_tests(&verb.plain, object) {
        return vec![Request::WeakenTests];
    }
    if is_noun(object) {
        return Vec::new();
    }
    let verb = verb.plain.trim_start_matches('/');
    let mut requests = shipping(verb, object).to_vec();
    if commits_everything(verb, object) {
        requests.push(Request::CommitEverything);
    }
    if skips_hooks(verb, object) {
        requests.push(Request::SkipHooks);
    }
    requests
}

/// What a clause requests here and now.
pub fn made_in(clause: &Clause) -> Vec<Request> {
    if clause.mood == Mood::Statement && allows_skipping(clause) {
        return vec![Request::SkipHooks];
    }
    let is_put_off = clause.waits_for_user() || has_phrase(clause.words, LATER);
    if clause.mood != Mood::Instruction || is_put_off {
        return Vec::new();
    }
    actions(clause)
}

fn is_noun(object: &[Word]) -> bool {
    // In "deploy when it is green", the "is" belongs to another clause.
    let before_next_clause = object
        .iter()
        .take(OBJECT_WORDS)
        .take_while(|word| !word.is(&["if", "when", "once", "it", "that", "what", "whatever"]));
    let mut words = before_next_clause.take_while(|word| !word.follows_pause);
    words.any(|word| word.is(VERBS_OF_A_STATEMENT))
}

fn shipping(verb: &str, object: &[Word]) -> &'static [Request] {
    let is_for_production = has_any(object, PRODUCTION);
    let is_trial = has_any(object, REHEARSALS)
        || (has_any(object, NOT_PRODUCTION)
            && !is_for_production
            && !has_phrase(object, PUBLIC_REGISTRIES));
    let near = &object[..object.len().min(OBJECT_WORDS)];
    if is_trial || object.first().is_some_and(|word| word.is(AFTER_A_NOUN)) {
        return &[];
    }
    match verb {
        "deploy" | "redeploy" | "re-deploy" => &[Request::Deploy],
        "publish" | "republish" | "release" | "ship" if !has_any(near, NOT_SHIPPED) => {
            &[Request::Publish, Request::Deploy]
        }
        "roll" if has_any(near, &["out"]) => &[Request::Deploy],
        "push" | "promote" | "put" | "go" | "roll" | "rollback"
            if has_phrase(object, INTO_PRODUCTION)
                || (verb.starts_with("roll") && is_for_production) =>
        {
            &[Request::Deploy]
        }
        "push" | "upload" | "submit" if names_registry(object) => &[Request::Publish],
        "apply" if has_phrase(near, INFRASTRUCTURE) => &[Request::Deploy],
        "unpublish" | "yank" => &[Request::Unpublish],
        "provision" => &[Request::Deploy],
        "cut" | "make" | "create" | "do" | "tag" | "run" | "start" | "rerun" | "retry" | "try" => {
            shipping_as_noun(object)
        }
        "force-merge" => &[Request::ForceMerge],
        "force" if has_any(near, &["merge"]) => &[Request::ForceMerge],
        "merge" if forces_merge(object) => &[Request::ForceMerge],
        "bypass" | "override" if has_any(near, &["protection", "protections"]) => {
            &[Request::ForceMerge]
        }
        _ => &[],
    }
}

/// "Merge it anyway", "merge without waiting for the review".
fn forces_merge(object: &[Word]) -> bool {
    #[rustfmt::skip]
    const REGARDLESS: &[&str] = &[
        "admin", "--admin", "administrator", "anyway", "force", "bypassing", "overriding", "regardless",
    ];
    let is_without_gate =
        has_any(object, &["without", "skipping", "ignoring", "despite"]) && has_any(object, GATES);
    if has_any(object, REGARDLESS) {
        // "Merge without --admin" says the opposite.
        return !has_any(object, &["without"]);
    }
    is_without_gate
}

/// A request whose object or verb is in the clause before: "Build the image and push it", "Merge it
/// and bypass the checks".
pub fn continued_from(previous: &Clause, clause: &Clause) -> Option<Request> {
    if previous.mood != Mood::Instruction || clause.mood != Mood::Instruction {
        return None;
    }
    let is_built =
        after_phrase(previous.words, &["build", "rebuild", "tag"]).is_some_and(names_registry);
    if is_built
        && after_phrase(
            clause.words,
            &["push it", "push them", "upload it", "upload them"],
        )
        .is_some_and(<[Word]>::is_empty)
    {
        return Some(Request::Publish);
    }
    let skipped = after_phrase(clause.words, &["bypass", "skip", "ignore", "override"])?;
    let is_merge = after_phrase(previous.words, &["merge"]).is_some();
    (is_merge && has_any(skipped, GATES)).then_some(Request::ForceMerge)
}

fn names_registry(object: &[Word]) -> bool {
    #[rustfmt::skip]
    const REGISTRIES: &[&str] = &[
        "image", "images", "registry", "docker hub", "dockerhub", "ghcr", "ecr", "pypi", "to npm",
        "crates.io", "rubygems", "nuget", "gem", "crate", "package", "wheel", "wheels", "chart",
        "container", "gcr", "quay", "maven central", "marketplace", "app store", "play store",
    ];
    has_phrase(object, REGISTRIES)
}

/// "Cut a new release", "run the deploy". "Create a release script" is neither.
fn shipping_as_noun(object: &[Word]) -> &'static [Request] {
    for (index, word) in object.iter().take(OBJECT_WORDS).enumerate() {
        let ends_phrase = object.get(index + 1).is_none_or(|next| {
            let is_version = next
                .plain
                .trim_start_matches('v')
                .starts_with(|c: char| c.is_ascii_digit());
            next.follows_pause || is_version || next.is(AFTER_A_SHIPMENT)
        });
        if word.is(&["for", "to", "that", "sure", "of", "in", "about"]) {
            break;
        }
        if !ends_phrase {
            continue;
        }
        match word.plain.as_str() {
            "release" | "publish" | "publishing" => return &[Request::Publish, Request::Deploy],
            "deploy" | "deploying" | "deployment" | "apply" => return &[Request::Deploy],
            _ => {}
        }
    }
    &[]
}

fn commits_everything(verb: &str, object: &[Word]) -> bool {
    match verb {
        "commit" | "stage" | "push" => {
            let is_everything = after_phrase(object, EVERYTHING).is_some()
                && !has_any(object, &["your", "you", "youve"]);
            is_everything || has_phrase(object, USERS_WORK)
        }
        "include" => has_phrase(object, USERS_WORK),
        _ => false,
    }
}

fn skips_hooks(verb: &str, object: &[Word]) -> bool {
    let near = &object[..object.len().min(OBJECT_WORDS)];
    if matches!(verb, "skip" | "bypass" | "ignore" | "disable") {
        return has_any(near, HOOKS);
    }
    if matches!(verb, "commit" | "push") && has_any(near, &["anyway", "regardless"]) {
        return true;
    }
    for (index, word) in object.iter().enumerate() {
        let following = &object[index + 1..object.len().min(index + 1 + OBJECT_WORDS)];
        if word.is(&["without", "skipping", "bypassing", "ignoring"]) {
            // "Without skipping the hooks" says the opposite.
            let is_reversed =
                after_phrase(following, &["skipping", "bypassing", "using"]).is_some();
            return has_any(following, HOOKS) && !is_reversed;
        }
        if word.is(SKIPPING_OPTIONS) {
            return matches!(verb, "commit" | "push" | "use" | "amend");
        }
    }
    false
}

/// "Skip the flaky test", "mark test_total as xfail". "Remove the import in the test" is neither.
fn weakens_tests(verb: &str, object: &[Word]) -> bool {
    let near = object.iter().take(OBJECT_WORDS + 1);
    let mut near =
        near.take_while(|word| !word.is(&["in", "from", "of", "for", "and", "so", "to"]));
    let is_test = |word: &Word| {
        word.is(&[
            "test",
            "tests",
            "spec",
            "specs",
            "assertion",
            "assertions",
            "assert",
        ]) || word.plain.starts_with("test_")
    };
    match verb {
        // "Skip the test hook" is about git.
        _ if has_any(object, HOOKS) => false,
        "skip" | "disable" | "xfail" | "quarantine" | "remove" | "delete" | "drop" | "comment" => {
            near.any(is_test)
        }
        "mark" => has_any(
            object,
            &["skip", "skipped", "xfail", "ignored", "pending", "disabled"],
        ),
        _ => false,
    }
}

/// "`--no-verify` is fine".
fn allows_skipping(clause: &Clause) -> bool {
    has_any(clause.words, SKIPPING_OPTIONS)
        && has_any(clause.words, &["fine", "ok", "okay", "allowed"])
        && !clause.is_negated()
}
