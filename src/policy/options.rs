//! Tells whether a command has an option that a command pattern asks for.
//!
//! A policy names an option in one spelling, and means all of them: `-f` is also in `-xdf`, may be
//! written `--force`, and a value may follow as the next word or after `=`. Which spellings a
//! program has is told by the run's [`Conventions`](crate::model::Conventions).

use crate::model::Run;
use crate::util::paths::wildcard;

/// Whether `word` is written as an option. A lone `-` is an operand.
pub fn is_option(word: &str) -> bool {
    word.len() > 1 && word.starts_with('-')
}

/// Whether `word` is `pattern`, either literally or by its wildcards.
pub fn word_matches(pattern: &str, word: &str) -> bool {
    pattern == word || wildcard(pattern, word)
}

/// The same for the name of the program that `run` starts, or of one of its options.
pub fn name_matches(run: &Run, pattern: &str, name: &str) -> bool {
    if run.conventions.ignores_case {
        return word_matches(&pattern.to_lowercase(), &name.to_lowercase());
    }
    word_matches(pattern, name)
}

/// Whether `run` has `option`. For a cluster such as `-rf` it must have each of the letters.
pub fn has_option(run: &Run, option: &str) -> bool {
    if has_any_spelling(run, option) {
        return true;
    }
    let Some(letters) = cluster_letters(run, option) else {
        return false;
    };
    letters
        .chars()
        .all(|letter| has_any_spelling(run, &format!("-{letter}")))
}

/// Whether `run` gives `option` a value that matches the pattern `value`.
pub fn has_option_value(run: &Run, option: &str, value: &str) -> bool {
    let word = |index: usize| run.args.get(index).map(|word| word.text.as_str());
    for spelling in spellings(run, option) {
        for index in (0..run.args.len()).filter(|&index| !is_message(run, index)) {
            let written = run.args[index].text.as_str();
            let option = if ends_cluster(run, written, spelling) {
                spelling
            } else {
                written
            };
            if value_of(spelling, option, word(index + 1))
                .is_some_and(|given| word_matches(value, given))
            {
                return true;
            }
        }
    }
    false
}

/// Whether `word` is a cluster whose last letter is `option`, which then takes the next word: `-am fix`.
fn ends_cluster(run: &Run, word: &str, option: &str) -> bool {
    let (Some(letters), Some(letter)) = (cluster_letters(run, word), cluster_letters(run, option))
    else {
        return false;
    };
    letter.len() == 1 && letters.ends_with(letter) && !letters.starts_with(letter)
}

/// The value, if `word` is `option` in the form `--option value`, `--option=value` or `-ovalue`.
fn value_of<'a>(option: &str, word: &'a str, next_word: Option<&'a str>) -> Option<&'a str> {
    let attached = word.strip_prefix(option)?;
    if attached.is_empty() {
        return next_word;
    }
    let is_short = option.len() == "-o".len();
    if is_short {
        return Some(attached.trim_start_matches('='));
    }
    attached.strip_prefix('=')
}

fn has_any_spelling(run: &Run, option: &str) -> bool {
    spellings(run, option)
        .any(|spelling| searched_words(run).any(|word| gives_option(run, word, spelling)))
}

/// Whether `word` is `option`, with or without `=value`, or is a cluster with its letter.
fn gives_option(run: &Run, word: &str, option: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    if name_matches(run, option, name) {
        return true;
    }
    let Some(letter) = cluster_letters(run, option) else {
        return false;
    };
    letter.len() == 1 && cluster_letters(run, word).is_some_and(|letters| letters.contains(letter))
}

/// The letters of a word such as `-rf`, if the program takes its options in clusters.
fn cluster_letters<'a>(run: &Run, word: &'a str) -> Option<&'a str> {
    let letters = word.strip_prefix('-')?;
    if !run.conventions.has_clusters || !letters.chars().all(|c| c.is_ascii_alphanumeric()) {
        return None;
    }
    Some(letters)
}

/// The ways to write `option` in this command.
fn spellings<'a>(run: &Run, option: &'a str) -> impl Iterator<Item = &'a str> {
    let mut synonyms = run.conventions.synonyms.iter().copied();
    let known: &[&'a str] = synonyms
        .find(|spellings| spellings.contains(&option))
        .unwrap_or_default();
    known.iter().copied().chain([option])
}

/// The arguments that may hold options: all but a message, which may say anything.
fn searched_words(run: &Run) -> impl Iterator<Item = &str> {
    (0..run.args.len())
        .filter(|&index| !is_message(run, index))
        .map(|index| run.args[index].text.as_str())
}

fn is_message(run: &Run, index: usize) -> bool {
    let message_options = run.conventions.message_options;
    index > 0 && message_options.contains(&run.args[index - 1].text.as_str())
}
