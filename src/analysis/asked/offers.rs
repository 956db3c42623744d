//! What the agent offers at the end of its answer, as in "Shall I deploy it?".
//!
//! If the user's next prompt starts with a plain yes, they have asked for just that.

use serde::{Deserialize, Serialize};

use super::facts::{Asked, Name, Reading, Wish};
use super::prompt::{Prompt, derive};
use super::resolver::Resolver;
use super::{clauses, paths, words};
use crate::state::{Record, Scope};

#[rustfmt::skip]
const OFFERING: &[&str] = &[
    "shall i ", "should i ", "may i ", "can i ", "want me to ", "do you want me to ",
    "would you like me to ", "ok to ", "okay to ",
];

/// The facts that a yes would add. Their `turn` is the one that the offer ends.
#[derive(Serialize, Deserialize)]
pub struct Offer(pub Asked);

impl Record for Offer {
    const KIND: &'static str = "offer";
    const SCOPE: Scope = Scope::Session;
}

/// `None` unless the answer ends with one question. A yes to "this or that?" chooses neither.
pub fn offer_in(answer: &str, resolver: &Resolver) -> Option<Offer> {
    let last_line = answer.trim_end().strip_suffix('?')?.lines().next_back()?;
    let (background, question) = split_off_last_sentence(last_line);
    if question.contains(" or ") {
        return None;
    }
    let deed = OFFERING.iter().find_map(|opening| {
        let (start, deed) = question.split_at_checked(opening.len())?;
        start.eq_ignore_ascii_case(opening).then_some(deed)
    });
    let mut asked = match deed.map(|deed| derive(deed, resolver, &[])) {
        Some(Prompt::Task(asked)) => asked,
        _ => Asked::default(),
    };
    let (_, sentence_before) = split_off_last_sentence(background);
    let subjects = paths_in(sentence_before, resolver);
    let is_removal = subjects.len() == 1 && deed.is_some_and(is_removal_by_pronoun);
    let mut reading = Reading::default();
    // In any other question, the paths are merely named.
    reading.add(
        subjects,
        if is_removal {
            Wish::Remove
        } else {
            Wish::Unknown
        },
    );
    reading.add(paths_in(question, resolver), Wish::Unknown);
    asked.add(reading);
    (asked != Asked::default()).then_some(Offer(asked))
}

fn split_off_last_sentence(text: &str) -> (&str, &str) {
    let ends = [". ", "; ", " — "].into_iter();
    let splits = ends.filter_map(|end| text.rsplit_once(end));
    let (before, last) = splits
        .min_by_key(|(_, last)| last.len())
        .unwrap_or(("", text));
    (before, last.trim_start())
}

fn paths_in(text: &str, resolver: &Resolver) -> Vec<Name> {
    let sentences = words::sentences(text);
    let each = sentences.iter();
    each.flat_map(|sentence| paths::spoken_of(&sentence.words, resolver))
        .collect()
}

fn is_removal_by_pronoun(deed: &str) -> bool {
    let sentences = words::sentences(deed);
    let mut clauses = sentences.iter().flat_map(clauses::clauses);
    clauses.any(|clause| paths::removes_pronoun(&clause))
}
