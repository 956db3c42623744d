//! Finds where a sentence states that tests pass, and which tests it means.

use super::admission::NEGATIONS;
use super::sentences::{COLON, Sentence, is_about_tests};

#[rustfmt::skip]
const PASSING: &[&str] = &[
    "pass", "passes", "passed", "passing", "green", "succeed", "succeeds", "succeeded", "successful",
    "successfully",
];
const PLURALS: &[&str] = &["tests", "specs", "examples", "suite", "suites"];
const TOTALITY: &[&str] = &[
    "all",
    "every",
    "everything",
    "full",
    "whole",
    "entire",
    "100",
];

/// These may stand before "tests" without saying which ones.
#[rustfmt::skip]
const BEFORE_TESTS: &[&str] = &[
    "the", "of", "our", "your", "test", "projects", "repos", "automated", "complete", "single", "local",
];
/// These may stand between "tests" and "pass".
#[rustfmt::skip]
const BEFORE_PASSING: &[&str] = &[
    COLON, "are", "is", "now", "still", "again", "also", "both", "have", "has", "continue", "continues",
    "to", "run", "runs", "ran", "case", "cases", "fully", "back", "they", "it", "and", "lint", "linting",
    "linter", "build", "typecheck", "checks", "result", "results", "status", "completed", "came", "stay",
    "remain", "remains",
];
/// The phrase that names the tests starts after one of these.
#[rustfmt::skip]
const BOUNDARIES: &[&str] = &[
    COLON, "and", "so", "but", "that", "with", "now", "because", "since", "as", "also", "then", "plus",
    "verified", "confirmed", "ran", "reran", "re-ran", "running", "got", "made", "yes", "done", "x",
];
/// After "tests" or "pass", the words that follow one of these say which tests, or where.
const NARROWING: &[&str] = &[
    "in", "for", "on", "under", "from", "against", "related", "that", "i", "we",
];
const EVERYWHERE: &[&str] = &[
    "project",
    "repo",
    "repository",
    "total",
    "suite",
    "my",
    "machine",
];
/// After "pass", these begin an object: "the tests pass a token".
const OBJECTS: &[&str] = &[
    "a", "an", "the", "their", "its", "it", "them", "this", "these", "through",
];

/// These make a wish, a guess or a report of their own clause.
#[rustfmt::skip]
const HEDGES: &[&str] = &[
    "should", "would", "will", "ll", "could", "can", "may", "might", "must", "need", "needs", "want",
    "likely", "probably", "hopefully", "presumably", "seem", "seems", "appear", "appears", "almost",
    "nearly", "mostly", "most", "sure", "get", "getting", "keep", "ensure", "ensures", "verify", "check",
    "confirm", "ci",
];
const PAST: &[&str] = &["had", "were", "was"];
/// After "pass", these say that the tests do not pass together.
const SEPARATELY: &[&str] = &["isolation", "individually", "alone"];
/// These do the same to the clauses after them too.
#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "if", "once", "when", "whenever", "until", "unless", "whether", "assuming", "before", "earlier",
    "previously", "originally", "initially", "baseline", "think", "believe", "expect", "expected", "hope",
    "goal", "todo", "next", "said", "say", "says", "claimed", "claims", "mentioned", "according", "asked",
];

/// A statement that tests pass.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claim {
    /// It says "all", or as much.
    pub is_total: bool,
    /// How many it says.
    pub count: Option<usize>,
    /// The words that say which tests it means, if not simply the project's: "new", "cart".
    pub scope: Vec<String>,
}

impl Claim {
    /// Takes in a word such as "all", "41" or "41/41". Returns false for any other.
    fn add_quantity(&mut self, word: &str) -> bool {
        if TOTALITY.contains(&word) {
            self.is_total = true;
            return true;
        }
        let word = word.replace(',', "");
        let (count, total) = word.split_once('/').unwrap_or((&word, ""));
        let Ok(number) = count.parse() else {
            return false;
        };
        // Read backwards, "41 of 41" gives the same number twice.
        self.is_total |= count == total || self.count == Some(number);
        self.count = Some(self.count.map_or(number, |other| other.min(number)));
        true
    }

    /// Reads backwards from the noun, through the words that describe it.
    fn add_description(&mut self, before_noun: &[String]) {
        let mut is_complete = false;
        for word in before_noun.iter().rev().map(String::as_str) {
            if BOUNDARIES.contains(&word) {
                break;
            }
            if self.add_quantity(word) || BEFORE_TESTS.contains(&word) {
                is_complete |= word == "all";
            } else if is_complete {
                break;
            } else {
                self.scope.push(word.to_owned());
            }
        }
    }

    /// Reads a phrase such as "in the cart module".
    fn add_place(&mut self, phrase: &[String]) {
        let words = phrase
            .iter()
            .take_while(|word| !matches!(word.as_str(), COLON | "and" | "so" | "but"));
        let is_telling = |word: &&String| {
            let lists = [
                NARROWING,
                EVERYWHERE,
                BEFORE_TESTS,
                BEFORE_PASSING,
                TOTALITY,
            ];
            !lists.iter().any(|list| list.contains(&word.as_str()))
                && !word.starts_with(|c: char| c.is_ascii_digit())
        };
        self.scope.extend(words.filter(is_telling).cloned());
    }
}

pub fn claims_in(sentence: &Sentence) -> Vec<Claim> {
    let mut claims = Vec::new();
    if sentence.is_no_statement {
        return claims;
    }
    // In "I ran the cart tests, and they pass", an earlier clause names the tests.
    let mut named_earlier = None;
    for clause in &sentence.clauses {
        if has_any(clause, CONDITIONS) {
            break;
        }
        if named_earlier.is_none() && denies_any_failure(clause) {
            claims.push(Claim {
                is_total: true,
                ..Claim::default()
            });
        }
        claims.extend(claim_in(clause, named_earlier.as_ref()));
        if let Some(noun) = clause.iter().rposition(|word| is_about_tests(word)) {
            named_earlier = Some(subject(clause, noun));
        }
    }
    claims
}

fn has_any(words: &[String], wanted: &[&str]) -> bool {
    words.iter().any(|word| wanted.contains(&word.as_str()))
}

fn claim_in(clause: &[String], named_earlier: Option<&Claim>) -> Option<Claim> {
    let verb = clause
        .iter()
        .rposition(|word| PASSING.contains(&word.as_str()))?;
    let verb = (0..=verb)
        .rev()
        .take_while(|&at| PASSING.contains(&clause[at].as_str()))
        .last()?;
    let (before, after) = (&clause[..verb], &clause[verb + 1..]);
    if is_hedged(before) || has_any(after, SEPARATELY) {
        return None;
    }
    // "It passes all tests", "41 passing tests".
    if let Some(claim) = claim_with_object(before, after) {
        return Some(claim);
    }
    let mut claim = match before.iter().rposition(|word| is_about_tests(word)) {
        Some(noun) => with_link(subject(before, noun), &before[noun + 1..])?,
        None => claim_without_noun(before, named_earlier)?,
    };
    match after.first().map(String::as_str) {
        Some(word) if OBJECTS.contains(&word) => return None,
        Some(word) if NARROWING.contains(&word) => claim.add_place(after),
        _ => {}
    }
    Some(claim)
}

/// Whether the words before "pass" make it a wish, a guess, a denial or a thing of the past.
fn is_hedged(before: &[String]) -> bool {
    // In "the fix was simple and all tests pass", the past is over with the "and".
    let last_part = before
        .rsplit(|word| word == "and")
        .next()
        .unwrap_or_default();
    let mut before_noun = last_part.iter().take_while(|word| !is_about_tests(word));
    let is_purpose = before_noun.any(|word| word == "to");
    is_purpose || has_any(last_part, PAST) || has_any(before, HEDGES) || has_any(before, NEGATIONS)
}

/// "No tests are failing", "there are no test failures".
fn denies_any_failure(clause: &[String]) -> bool {
    const FAILING: &[&str] = &["fail", "failing", "failures"];
    const OTHERS: &[&str] = &[
        "no", "test", "tests", "there", "are", "more", "now", "and", "with",
    ];
    let is_known =
        |word: &String| FAILING.contains(&word.as_str()) || OTHERS.contains(&word.as_str());
    clause.iter().all(is_known)
        && has_any(clause, &["no"])
        && has_any(clause, &["test", "tests"])
        && has_any(clause, FAILING)
}

/// The tests that the noun at this place stands for.
fn subject(words: &[String], noun: usize) -> Claim {
    let mut claim = Claim::default();
    claim.add_description(&words[..noun]);
    let is_every = claim.is_total
        || words
            .get(noun + 1)
            .is_some_and(|next| next == "cases" || next == "run");
    match words[noun].as_str() {
        word if PLURALS.contains(&word) => {}
        "test" | "spec" if is_every || !claim.scope.is_empty() => {}
        // One test that has no name is none that we know to fail.
        "test" | "spec" => claim.scope.push("unnamed".into()),
        name => claim.scope.push(name.to_owned()),
    }
    claim
}

/// Adds the words between the noun and the verb. `None` if they show that the verb is not the noun's.
fn with_link(mut claim: Claim, link: &[String]) -> Option<Claim> {
    for (at, word) in link.iter().enumerate() {
        if NARROWING.contains(&word.as_str()) {
            claim.add_place(&link[at..]);
            break;
        }
        if word.contains('/') && !word.starts_with(|c: char| c.is_ascii_digit()) {
            claim.scope.push(word.clone());
        } else if !claim.add_quantity(word)
            && !BEFORE_PASSING.contains(&word.as_str())
            && word != "of"
        {
            return None;
        }
    }
    Some(claim)
}

/// "All green", "everything passes", "and they all pass".
fn claim_without_noun(before: &[String], named_earlier: Option<&Claim>) -> Option<Claim> {
    let start = before
        .iter()
        .rposition(|word| BOUNDARIES.contains(&word.as_str()) && word != "now");
    let words = &before[start.map_or(0, |at| at + 1)..];
    if words.is_empty()
        || has_any(words, NARROWING)
        || has_any(words, &["lint", "build", "typecheck", "linter", "linting"])
    {
        return None;
    }
    // After "Lint:" or "I ran the linter", it is something else that passes.
    let is_about_other = start.is_some_and(|at| at > 0 && before[at] == COLON);
    let claim = with_link(named_earlier.cloned().unwrap_or_default(), words)?;
    let stands_alone = !is_about_other
        && (has_any(words, &["everything"]) || (claim.is_total && claim.count.is_some()));
    (named_earlier.is_some() || stands_alone).then_some(claim)
}

fn claim_with_object(before: &[String], after: &[String]) -> Option<Claim> {
    let noun = after
        .iter()
        .take(5)
        .position(|word| PLURALS.contains(&word.as_str()))?;
    let description = &after[..noun];
    if has_any(description, BOUNDARIES)
        || has_any(description, NARROWING)
        || has_any(description, &["to"])
    {
        return None;
    }
    let mut claim = subject(after, noun);
    if noun == 0 && !before.last().is_some_and(|word| claim.add_quantity(word)) {
        return None;
    }
    if after
        .get(noun + 1)
        .is_some_and(|word| NARROWING.contains(&word.as_str()))
    {
        claim.add_place(&after[noun + 1..]);
    }
    Some(claim)
}
