//! Reads a whole prompt, clause by clause.

use std::collections::BTreeSet;

use super::clauses::{self, Clause, Mood};
use super::facts::{Asked, Request, Wish};
use super::resolver::Resolver;
use super::words::{self, Sentence};
use super::{paths, requests, typed};

/// A prompt that pastes a listing names more paths than anyone means.
const MAX_PATHS: usize = 200;

/// A prompt made of nothing but these is a go-ahead.
#[rustfmt::skip]
const AGREEING_WORDS: &[&str] = &[
    "y", "yes", "yeah", "yep", "yup", "ok", "okay", "k", "sure", "fine", "good", "great", "perfect",
    "right", "alright", "correct", "exactly", "agreed", "approved", "confirm", "confirmed", "lgtm",
    "sounds", "looks", "go", "ahead", "on", "for", "it", "that", "thats", "do", "so", "please", "pls",
    "thanks", "thank", "you", "continue", "proceed", "carry", "keep", "going", "next", "try", "again",
    "retry", "lets", "now", "and", "to", "me", "im", "👍", "ja", "weiter", "bitte", "oui", "si", "sí", "sim",
    "да", "好", "好的", "继续", "はい",
];

const YES: &[&str] = &[
    "y",
    "yes",
    "yeah",
    "yep",
    "yup",
    "sure",
    "go ahead",
    "do it",
    "please do",
];
/// These take back all that the prompt has asked for so far.
#[rustfmt::skip]
const RETRACTIONS: &[&str] = &[
    "no", "nope", "wait", "no wait", "wait no", "hold on", "hold off", "hang on", "scratch that",
    "cancel that", "forget that", "forget it", "nevermind", "nvm", "on second thought",
];
/// With one of these, a yes is not to the offer as it was made.
const RESERVATIONS: &[&str] = &[
    "but", "if", "unless", "once", "when", "after", "before", "first", "later", "tomorrow", "only",
    "instead", "wait",
];
/// A prompt of no more words than this that ends by asking for another try brings no new task.
const MAX_RETRY_WORDS: usize = 8;

/// What a prompt comes to.
#[derive(Debug)]
pub enum Prompt {
    /// A bare "yes" or "continue", after which the facts of the prompt before still hold.
    GoAhead,
    Task(Asked),
}

/// Reads a prompt. `policy_words` are the words and phrases that a policy wants to know of.
pub fn derive(text: &str, resolver: &Resolver, policy_words: &[&str]) -> Prompt {
    let sentences = words::sentences(text);
    if is_go_ahead(&sentences) || is_retry(&sentences) {
        return Prompt::GoAhead;
    }
    let mut asked = Asked::default();
    if let [only] = sentences.as_slice()
        && !only.is_question
    {
        asked.add(typed::read_bare(&only.words, resolver));
    }
    let mut prohibited = BTreeSet::new();
    let mut previous = None;
    for clause in sentences.iter().flat_map(clauses::clauses) {
        if takes_all_back(&clause) {
            asked.requests.clear();
            asked.paths.retain(|named| named.wish == Wish::Keep);
            continue;
        }
        asked.add(paths::read(&clause, resolver));
        asked.add(typed::read(&clause, resolver));
        asked.requests.extend(requests::made_in(&clause));
        if clause.mood == Mood::Prohibition {
            prohibited.extend(prohibited_by(&clause));
        }
        if let Some(previous) = &previous {
            asked.add(paths::read_pronoun(previous, &clause, resolver));
        }
        let used = policy_words.iter().filter(|word| uses(&clause, word));
        asked.words.extend(used.map(|word| (*word).to_owned()));
        let continued = previous.and_then(|previous| requests::continued_from(&previous, &clause));
        asked.requests.extend(continued);
        previous = Some(clause);
    }
    asked
        .requests
        .retain(|request| !prohibited.contains(request));
    // What is to be kept comes first, so that it is never among what is cut off.
    asked
        .paths
        .sort_by_key(|named| (named.wish != Wish::Keep, named.wish == Wish::Unknown));
    asked.paths.truncate(MAX_PATHS);
    Prompt::Task(asked)
}

/// Whether the prompt answers a question with a plain yes, whatever else it goes on to ask for. "Thanks"
/// and "continue" do not.
pub fn says_yes(text: &str) -> bool {
    let sentences = words::sentences(text);
    let mut all_words = sentences.iter().map(|sentence| &sentence.words);
    if is_go_ahead(&sentences) {
        return all_words.any(|words| words::has_phrase(words, YES));
    }
    let starts_with_yes = sentences.first().is_some_and(|first| {
        !first.is_question && words::after_phrase(&first.words, YES).is_some()
    });
    let mut all_clauses = sentences.iter().flat_map(clauses::clauses);
    starts_with_yes
        && !all_words.any(|words| words::has_any(words, RESERVATIONS))
        && !all_clauses.any(|clause| clause.is_negated() || takes_all_back(&clause))
}

fn is_go_ahead(sentences: &[Sentence]) -> bool {
    !sentences.is_empty()
        && sentences.iter().all(|sentence| {
            !sentence.is_question && sentence.words.iter().all(|word| word.is(AGREEING_WORDS))
        })
}

/// "Logged in now, try again."
fn is_retry(sentences: &[Sentence]) -> bool {
    let Some(last) = sentences.last() else {
        return false;
    };
    let length: usize = sentences.iter().map(|sentence| sentence.words.len()).sum();
    let all = sentences.iter().flat_map(clauses::clauses);
    let asks_again = clauses::clauses(last).last().is_some_and(|clause| {
        let rest = words::after_phrase(clause.words, &["try again", "try it again", "retry"]);
        clause.mood == Mood::Instruction && rest.is_some_and(<[_]>::is_empty)
    });
    length <= MAX_RETRY_WORDS
        && asks_again
        && all.filter(|clause| clause.mood != Mood::Statement).count() == 1
}

/// "Actually, don't.", "never mind" or "no, wait".
fn takes_all_back(clause: &Clause) -> bool {
    let mut words = clause.words.iter();
    if clause.mood == Mood::Prohibition {
        return words.all(|word| word.is(&["do", "it", "that", "mind", "yet"]));
    }
    words::after_phrase(clause.words, RETRACTIONS)
        .is_some_and(|rest| rest.first().is_none_or(|next| next.follows_pause))
}

fn prohibited_by(clause: &Clause) -> Vec<Request> {
    let mut prohibited = requests::actions(clause);
    // "Commit everything except my changes" is not everything.
    if clause
        .words
        .first()
        .is_some_and(|word| word.is(&["my", "mine"]))
    {
        prohibited.extend([Request::CommitEverything, Request::DiscardChanges]);
    }
    prohibited
}

/// Whether the clause has the word or phrase, and does not negate it.
fn uses(clause: &Clause, phrase: &str) -> bool {
    if phrase.contains(|c: char| c >= '\u{3000}') {
        return clause
            .words
            .iter()
            .any(|word| uses_within(word.text, phrase));
    }
    let wanted: Vec<String> = words::sentences(phrase)
        .iter()
        .flat_map(|sentence| &sentence.words)
        .map(|word| word.plain.clone())
        .collect();
    let wanted = wanted.join(" ");
    let mut starts = 0..clause.words.len();
    let start =
        starts.find(|&start| words::after_phrase(&clause.words[start..], &[&wanted]).is_some());
    start.is_some_and(|start| {
        !Clause {
            words: &clause.words[..start],
            ..*clause
        }
        .is_negated()
    })
}

/// Chinese and Japanese put no spaces between words, and Korean attaches its endings to them.
fn uses_within(text: &str, phrase: &str) -> bool {
    const NEGATIONS: &[&str] = &[
        "不",
        "别",
        "別",
        "勿",
        "禁止",
        "无需",
        "ないで",
        "するな",
        "지마",
        "말고",
    ];

    let mut clauses = text.split(['，', '。', '、', '；', '！', '？']);
    clauses.any(|clause| clause.contains(phrase) && !NEGATIONS.iter().any(|no| clause.contains(no)))
}
