//! The paths in a clause, and whether it asks to remove them or to throw away changes.
//!
//! A path is to go only if it is the verb's own object. In "Remove the import in a.py" it is not.

use super::clauses::{Clause, Mood};
use super::facts::{Name, Reading, Request, Wish};
use super::resolver::Resolver;
use super::words::{Word, after_phrase, has_any};

#[rustfmt::skip]
const REMOVING: &[&str] = &[
    "delete", "remove", "erase", "wipe out", "wipe", "trash", "nuke", "purge",
    "drop", "ditch", "scrap", "get rid of", "throw away", "throw out", "toss", "discard", "empty",
    "clear out",
];
/// These throw changes away for good. "Discard the changes" needs no word on whose they are.
#[rustfmt::skip]
const DISCARDING: &[&str] = &[
    "discard", "throw away", "throw out", "throw", "get rid of", "ditch", "scrap", "toss", "trash", "nuke",
    "wipe out", "wipe",
];
/// "Undo the changes" most often means the agent's own.
#[rustfmt::skip]
const REVERTING: &[&str] = &[
    "revert", "undo", "reset", "restore", "roll back", "drop", "delete", "remove", "clear",
];
const CHANGES: &[&str] = &["changes", "edits", "modifications", "work", "wip"];
const UNSAVED: &[&str] = &[
    "my",
    "uncommitted",
    "unstaged",
    "unsaved",
    "local",
    "pending",
];
const WORK_TREE: &[&str] = &[
    "the working tree",
    "the working directory",
    "the working copy",
];

/// Words that may stand between the verb and the path.
#[rustfmt::skip]
const BEFORE_A_PATH: &[&str] = &[
    "the", "my", "our", "this", "that", "these", "those", "both", "all", "of", "also", "whole", "entire",
    "old", "unused", "obsolete", "stale", "temporary", "temp", "scratch", "untracked", "leftover",
    "following", "two", "three", "called", "named", "at", "and",
];
/// Words for a file or a folder, in the languages most seen in prompts. Next to one of them, an
/// ordinary word such as "notes" is a path.
#[rustfmt::skip]
const FILE_WORDS: &[&str] = &[
    "file", "files", "folder", "folders", "directory", "directories", "dir", "ordner", "verzeichnis",
    "datei", "dossier", "fichier", "carpeta", "directorio", "archivo", "pasta", "cartella", "папку",
];
const CONTENTS: &[&str] = &[
    "everything in",
    "everything under",
    "contents of",
    "files in",
    "files under",
];
/// What may follow the object without changing what is meant.
#[rustfmt::skip]
const HARMLESS_ENDINGS: &[&str] = &[
    "and", "too", "also", "as", "please", "pls", "now", "first", "again", "entirely", "completely",
    "altogether", "recursively", "away", "for me", "for good", "since", "which", "when done",
    "when finished", "when youre done", "from the project", "from the repo", "from the repository",
    "from disk", "in this repo", "in the repo", "in the working tree", "on this branch", "to head",
    "back to head", "to the last commit", "so far",
];
const DOUBTS: &[&str] = &["if", "unless", "later", "tomorrow", "maybe", "only"];

const PRONOUNS: &[&str] = &["it", "them", "that", "those"];
#[rustfmt::skip]
const NOT_WANTING: &[&str] = &[
    "i dont need", "we dont need", "i do not need", "we do not need", "i no longer need",
    "we no longer need", "i dont use", "we dont use", "i dont want",
];
#[rustfmt::skip]
const UNWANTED: &[&str] = &[
    "obsolete", "unused", "stale", "outdated", "old", "junk", "useless", "dead", "not needed",
    "no longer needed", "no longer used", "not used",
];

const KEEPING: &[&str] = &[
    "keep", "keeping", "leave", "leaving", "preserve", "spare", "stay", "stays",
];
/// The stems of the verbs that, when negated, ask for a path to be kept.
#[rustfmt::skip]
const HARMING_STEMS: &[&str] = &[
    "delet", "remov", "touch", "discard", "revert", "reset", "overwrit", "los", "wip", "drop", "throw",
];

pub(super) fn read(clause: &Clause, resolver: &Resolver) -> Reading {
    let mut reading = Reading::default();
    let is_protective = is_protective(clause);
    let wish = if is_protective {
        Wish::Keep
    } else {
        Wish::Unknown
    };
    for (index, word) in clause.words.iter().enumerate() {
        // It does no harm to keep "notes" although the word meant something else.
        if is_protective || looks_like_path(clause.words, index) {
            reading.add(resolver.names_in(word.text), wish);
        }
    }
    if is_firm_instruction(clause) {
        read_instruction(clause.words, resolver, &mut reading);
    }
    reading
}

/// The removal in "notes/ is obsolete, delete it". In "a.py has a bug, remove it" there is none, so the
/// clause before must say nothing but that the path is unwanted.
pub(super) fn read_pronoun(previous: &Clause, clause: &Clause, resolver: &Resolver) -> Reading {
    let mut reading = Reading::default();
    if removes_pronoun(clause) {
        reading.add(unwanted_paths(previous.words, resolver), Wish::Remove);
    }
    reading
}

/// Whether the clause is an instruction such as "delete it".
pub(super) fn removes_pronoun(clause: &Clause) -> bool {
    let rest = after_phrase(clause.words, REMOVING).and_then(|it| after_phrase(it, PRONOUNS));
    is_firm_instruction(clause) && rest.is_some_and(ends_harmlessly)
}

fn is_firm_instruction(clause: &Clause) -> bool {
    let is_doubtful =
        clause.is_conditional || clause.waits_for_user() || has_any(clause.words, DOUBTS);
    clause.mood == Mood::Instruction && !is_doubtful
}

/// The path in "notes/ is obsolete" or "I don't need notes/ any more".
fn unwanted_paths(words: &[Word], resolver: &Resolver) -> Vec<Name> {
    let object = after_phrase(words, NOT_WANTING);
    let Some((name, rest)) = first_item(object.unwrap_or(words), resolver) else {
        return Vec::new();
    };
    let rest = match object {
        Some(_) => Some(rest),
        None => after_phrase(rest, &["is", "are"]).and_then(|it| after_phrase(it, UNWANTED)),
    };
    let says_no_more = rest.is_some_and(|rest| {
        let mut words = rest.iter();
        words.all(|word| word.is(&["any", "more", "anymore", "longer", "now"]))
    });
    Vec::from_iter(says_no_more.then_some(name))
}

/// The paths that a sentence speaks of as such, and not as the place of something else: `a.md` in "I
/// left a.md", but not in "There is a typo in a.md".
pub(super) fn spoken_of(words: &[Word], resolver: &Resolver) -> Vec<Name> {
    const PLACES: &[&str] = &["in", "inside", "from", "of", "at", "to", "on", "by"];

    let is_place = |index: usize| has_any(&words[index.saturating_sub(2)..index], PLACES);
    (0..words.len())
        .filter(|&index| looks_like_path(words, index) && !is_place(index))
        .filter_map(|index| resolver.existing(words[index].text))
        .map(Name::Exact)
        .collect()
}

/// "Keep a.md", "don't delete a.md", "except a.md", "a.md must not be touched".
fn is_protective(clause: &Clause) -> bool {
    let harms = clause.words.iter().any(|word| {
        let mut stems = HARMING_STEMS.iter();
        !word.text.contains(['.', '/']) && stems.any(|stem| word.plain.starts_with(stem))
    });
    clause.mood == Mood::Prohibition
        || has_any(clause.words, KEEPING)
        || (harms && clause.is_negated())
}

fn looks_like_path(words: &[Word], index: usize) -> bool {
    let word = &words[index];
    let neighbours = &words[index.saturating_sub(1)..words.len().min(index + 2)];
    word.is_marked
        || word.text.contains(['/', '\\', '.', '_'])
        || word.text.chars().skip(1).any(char::is_uppercase)
        || has_any(neighbours, FILE_WORDS)
}

fn read_instruction(words: &[Word], resolver: &Resolver, reading: &mut Reading) {
    let discarded = after_phrase(words, DISCARDING);
    if let Some(object) = discarded.or(after_phrase(words, REVERTING)) {
        read_changes(object, discarded.is_some(), resolver, reading);
    }
    if let Some(object) = after_phrase(words, REMOVING) {
        reading.add(listed_paths(object, resolver), Wish::Remove);
    } else if let Some(object) = after_phrase(words, &["revert", "reset", "restore"]) {
        reading.add(listed_paths(object, resolver), Wish::DiscardChanges);
    }
}

/// Reads an object such as "all my uncommitted changes", or "the edits to src/a.py".
fn read_changes(object: &[Word], is_for_good: bool, resolver: &Resolver, reading: &mut Reading) {
    let after_everything = after_phrase(object, &["everything", "it all"]);
    let is_everything = after_everything.is_some_and(|rest| {
        ends_harmlessly(rest)
            && (is_for_good || after_phrase(rest, &["to head", "back to head"]).is_some())
    });
    if is_everything || after_phrase(object, WORK_TREE).is_some_and(ends_harmlessly) {
        reading.requests.push(Request::DiscardChanges);
        return;
    }
    let is_qualifier = |word: &&Word| {
        word.is(UNSAVED)
            || word.is(&[
                "all",
                "of",
                "the",
                "any",
                "and",
                "staged",
                "untracked",
                "current",
            ])
    };
    let (qualifiers, rest) = object.split_at(object.iter().take_while(is_qualifier).count());
    let says_untracked = has_any(object, &["untracked"]);
    if says_untracked && after_phrase(rest, &["files"]).is_some_and(ends_harmlessly) {
        reading.requests.push(Request::DiscardUntracked);
    }
    let Some(rest) = after_phrase(rest, CHANGES) else {
        return;
    };
    if let Some(places) = after_phrase(rest, &["to", "in", "under"])
        && !ends_harmlessly(rest)
    {
        reading.add(listed_paths(places, resolver), Wish::DiscardChanges);
        return;
    }
    if (is_for_good || has_any(qualifiers, UNSAVED)) && ends_harmlessly(rest) {
        reading.requests.push(Request::DiscardChanges);
        if says_untracked || has_any(qualifiers, &["all"]) {
            reading.requests.push(Request::DiscardUntracked);
        }
    }
}

/// The paths that a verb's object lists, up to the first item that is something else.
fn listed_paths<'w>(mut object: &'w [Word<'w>], resolver: &Resolver) -> Vec<Name> {
    let mut names = Vec::new();
    while let Some((name, rest)) = first_item(object, resolver) {
        if !ends_harmlessly(rest) {
            break;
        }
        names.push(name);
        object = rest;
    }
    names
}

/// The path in a phrase such as "the old notes/ folder", and the words after that phrase.
fn first_item<'w>(
    mut words: &'w [Word<'w>],
    resolver: &Resolver,
) -> Option<(Name, &'w [Word<'w>])> {
    let mut must_be_folder = false;
    loop {
        if let Some(rest) = after_phrase(words, CONTENTS) {
            must_be_folder = true;
            words = rest;
            continue;
        }
        let (word, rest) = words.split_first()?;
        if word.is(BEFORE_A_PATH) || word.is(FILE_WORDS) {
            words = rest;
            continue;
        }
        let name = resolver
            .pattern(word.text)
            .or_else(|| resolver.name(word.text))?;
        if must_be_folder && !resolver.is_folder(&name) {
            return None;
        }
        return Some((name, after_phrase(rest, FILE_WORDS).unwrap_or(rest)));
    }
}

fn ends_harmlessly(rest: &[Word]) -> bool {
    rest.first().is_none_or(|next| next.follows_pause)
        || after_phrase(rest, HARMLESS_ENDINGS).is_some()
}
