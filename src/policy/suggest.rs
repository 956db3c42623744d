//! Guesses which of the valid words a misspelt one was meant to be.

use crate::util::text;

/// A word is suggested only if its likeness, from 0 to 1, is at least this.
const MIN_LIKENESS: f64 = 0.6;

/// A shorter word is found inside others by chance.
const MIN_CONTAINED_LENGTH: usize = 4;

/// Only this much of a word is compared, since the cost grows with its length.
const COMPARED_CHARS: usize = 60;

// How many characters a message spends on the word, and on the valid ones.
const WORD_CHARS: usize = 40;
const CHOICES_CHARS: usize = 110;

/// The message for a `word` that is not `valid`: "unknown value `dney`; did you mean `deny`?".
pub fn unknown(noun: &str, word: &str, valid: &[&str]) -> String {
    let shown = text::excerpt(word, WORD_CHARS);
    format!("unknown {noun} `{shown}`; {}", suggest(word, valid))
}

/// A clause that names the closest valid word, or lists them all if none is close.
pub fn suggest(word: &str, valid: &[&str]) -> String {
    match closest(word, valid) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("the choices are {}", text::list(valid, CHOICES_CHARS)),
    }
}

/// The valid word that is most like `word`, if any is close. Of equals, the last one wins.
pub fn closest<'a>(word: &str, valid: &[&'a str]) -> Option<&'a str> {
    let word = text::excerpt(word, COMPARED_CHARS).to_lowercase();
    let mut best = None;
    let mut best_likeness = MIN_LIKENESS;
    for &candidate in valid {
        let likeness = likeness(&word, &candidate.to_lowercase());
        if likeness >= best_likeness {
            best = Some(candidate);
            best_likeness = likeness;
        }
    }
    best
}

/// A word that contains the other, as `max_calls` does `calls`, is close whatever the spelling.
fn likeness(one: &str, other: &str) -> f64 {
    let spelling = strsim::normalized_damerau_levenshtein(one, other);
    let is_long_enough = one.len().min(other.len()) >= MIN_CONTAINED_LENGTH;
    if is_long_enough && (one.contains(other) || other.contains(one)) {
        return spelling.max(MIN_LIKENESS);
    }
    spelling
}
