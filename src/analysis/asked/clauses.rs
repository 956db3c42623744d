//! Splits a sentence into clauses, and tells which of them are instructions.
//!
//! An instruction starts with a verb, after any polite opening: "Please deploy". Whether a later verb
//! is one too depends on what came before. It is in "Fix the typo and deploy", and is not in "Write a
//! script to build and deploy", or in "Don't commit or deploy".

use super::words::{Sentence, Word, after_phrase, has_any};

/// The verbs with which an instruction may start.
#[rustfmt::skip]
const VERBS: &[&str] = &[
    "adapt", "add", "address", "adjust", "align", "allow", "amend", "analyse", "analyze", "annotate",
    "append", "apply", "archive", "attach", "automate", "bring", "build", "bump", "bypass", "change",
    "check", "clean", "clear", "close", "combine", "commit", "compile", "complete", "compress",
    "configure", "connect", "consolidate", "convert", "copy", "correct", "create", "cut", "debug",
    "decrease", "deduplicate", "define", "delete", "deploy", "deprecate", "describe", "disable",
    "discard", "ditch", "do", "document", "downgrade", "drop", "edit", "empty", "enable", "ensure",
    "erase", "execute", "expand", "explain", "export", "expose", "extend", "extract", "fetch", "fill",
    "finalise", "finalize", "find", "finish", "fix", "force", "force-merge", "format", "generate",
    "get", "give", "go", "handle", "harden", "hide", "ignore", "implement", "import", "improve",
    "include", "increase", "initialise", "initialize", "inline", "insert", "inspect", "install",
    "integrate", "introduce", "investigate", "keep", "leave", "lint", "look", "lower", "make", "merge",
    "migrate", "minify", "modernise", "modernize", "modify", "move", "normalise", "normalize", "nuke",
    "open", "optimise", "optimize", "override", "pin", "polish", "prepare", "preserve", "promote",
    "provision", "prune", "publish", "pull", "purge", "push", "put", "raise", "re-deploy", "read",
    "rebase", "rebuild", "recreate", "redeploy", "redo", "reduce", "refactor", "reformat", "regenerate",
    "register", "reinstall", "release", "remove", "rename", "reorder", "reorganise", "reorganize",
    "repair", "rephrase", "replace", "republish", "rerun", "reset", "resolve", "restart", "restore",
    "restructure", "retry", "revert", "review", "reword", "rework", "rewrite", "roll", "rollback",
    "run", "sanitise", "sanitize", "save", "scrap", "send", "set", "ship", "shorten", "show",
    "simplify", "skip", "sort", "speed", "split", "squash", "stage", "start", "stash", "strip",
    "submit", "swap", "switch", "sync", "tag", "take", "tell", "test", "throw", "tidy", "tighten",
    "toss", "touch", "translate", "trash", "trim", "try", "tune", "turn", "tweak", "undo", "unify",
    "unpublish", "update", "upgrade", "upload", "use", "validate", "verify", "wipe", "wire", "work",
    "wrap", "write", "yank",
];

/// Words that join a clause to the one before it.
const JOINERS: &[&str] = &["and", "or", "nor", "&", "&&", "+"];

/// Words that may stand before the verb. The clause then does not share a prohibition before it.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "after that", "actually", "afterwards", "also", "alright", "but", "cool", "finally", "first", "good",
    "great", "hey", "instead", "just", "manually", "next", "nice", "now", "ok", "okay", "perfect",
    "quickly", "simply", "so", "sure", "thanks", "then", "yeah", "yep", "yes",
];

/// Openings that make a clause an instruction whatever came before, and even in a question.
#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    "please", "pls", "plz", "kindly", "can you", "could you", "would you", "will you", "go ahead and",
    "go ahead", "feel free to", "i want you to", "i need you to", "id like you to",
    "i would like you to", "i allow you to", "you can", "you may", "you should", "lets", "let us",
    "make sure to", "make sure you", "be sure to", "remember to", "dont forget to", "do not forget to",
    "its fine to", "its ok to", "its okay to", "it is fine to", "it is ok to", "it is okay to", "time to",
    "try to", "try and", "help me", "i want to", "id like to", "we need to", "we want to",
];

#[rustfmt::skip]
const PROHIBITIONS: &[&str] = &[
    "dont", "do not", "never", "not", "no need to", "avoid", "you must not", "you mustnt", "you shouldnt",
    "except", "excluding", "apart from", "other than",
];

/// Words that negate, wherever they stand.
#[rustfmt::skip]
const NEGATIONS: &[&str] = &[
    "not", "no", "never", "dont", "doesnt", "didnt", "cant", "cannot", "wont", "mustnt", "shouldnt",
    "without", "avoid", "stop",
];

/// Words that start a clause which is no instruction.
#[rustfmt::skip]
const SUBJECTS: &[&str] = &[
    "i", "im", "ill", "ive", "we", "well", "it", "its", "they", "theyre", "there", "thats", "because",
    "since", "why", "how", "what",
];

/// After these, further verbs tell what something would do, or what somebody has said.
#[rustfmt::skip]
const DISTANCING_WORDS: &[&str] = &[
    "will", "ill", "would", "should", "could", "can", "might", "must", "how", "whether", "why", "says",
    "said", "suggests", "suggested", "told", "tells", "usually", "automatically",
];

const PERSONS: &[&str] = &["i", "we", "they"];
const CONDITIONS: &[&str] = &["if", "unless"];
const TIME_WORDS: &[&str] = &["if", "when", "once", "after", "until"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mood {
    Instruction,
    Prohibition,
    Question,
    Statement,
}

#[derive(Debug)]
pub struct Clause<'s> {
    pub mood: Mood,
    /// What is left after the opening. In an instruction, the first of these is the verb.
    pub words: &'s [Word<'s>],
    /// An "if" or an "unless" comes before it in the sentence.
    pub is_conditional: bool,
}

impl Clause<'_> {
    pub fn is_negated(&self) -> bool {
        self.mood == Mood::Prohibition || has_any(self.words, NEGATIONS)
    }

    /// Whether it leaves the moment to the user: "deploy when I say so".
    pub fn waits_for_user(&self) -> bool {
        let mut pairs = self.words.windows(2);
        pairs.any(|pair| pair[0].is(TIME_WORDS) && pair[1].is(&["i", "ive", "we", "weve"]))
    }

    /// Whether a verb in the next clause would go on with this one, and not address the agent.
    fn governs_next(&self) -> bool {
        let has_verb_of_its_own = self.words.windows(2).any(|pair| {
            let is_infinitive = pair[0].plain == "to";
            (is_infinitive || pair[0].is(PERSONS)) && pair[1].is(VERBS)
        });
        let is_governed_itself = self.mood != Mood::Instruction && starts_with_verb(self.words);
        has_verb_of_its_own
            || is_governed_itself
            || self.waits_for_user()
            || has_any(self.words, DISTANCING_WORDS)
    }
}

/// What stands before a clause's first telling word.
#[derive(Default)]
struct Opening {
    is_joined: bool,
    has_filler: bool,
    addresses_agent: bool,
    prohibits: bool,
}

pub fn clauses<'s>(sentence: &'s Sentence<'s>) -> Vec<Clause<'s>> {
    let mut clauses: Vec<Clause> = Vec::new();
    let mut is_question = sentence.is_question;
    let mut is_conditional = false;
    let mut rest = sentence.words.as_slice();
    while !rest.is_empty() {
        let (opening, body) = read_opening(rest);
        let length = (1..body.len()).find(|&index| starts_clause(&body[index..]));
        let (words, others) = body.split_at(length.unwrap_or(body.len()));
        // "Can you fix it and deploy?" is a question only in form.
        is_question &= !opening.addresses_agent;
        clauses.push(Clause {
            mood: mood(&opening, words, clauses.last(), is_question),
            words,
            is_conditional,
        });
        is_conditional |= has_any(words, CONDITIONS);
        rest = others;
    }
    clauses
}

fn mood(opening: &Opening, words: &[Word], previous: Option<&Clause>, is_question: bool) -> Mood {
    if opening.prohibits {
        return Mood::Prohibition;
    }
    if is_question {
        return Mood::Question;
    }
    if !starts_with_verb(words) {
        return Mood::Statement;
    }
    if opening.addresses_agent {
        return Mood::Instruction;
    }
    let Some(previous) = previous else {
        return Mood::Instruction;
    };
    match previous.mood {
        Mood::Prohibition if opening.has_filler => Mood::Instruction,
        Mood::Prohibition => Mood::Prohibition,
        Mood::Statement if opening.is_joined && !opening.has_filler => Mood::Statement,
        _ if previous.governs_next() => Mood::Statement,
        _ => Mood::Instruction,
    }
}

/// A slash command, such as `/deploy`, counts as its verb.
fn starts_with_verb(words: &[Word]) -> bool {
    let first = words.first().map(|word| word.plain.trim_start_matches('/'));
    first.is_some_and(|first| VERBS.contains(&first))
}

fn read_opening<'s>(mut words: &'s [Word<'s>]) -> (Opening, &'s [Word<'s>]) {
    let mut opening = Opening::default();
    loop {
        if let Some(rest) = after_phrase(words, OPENINGS) {
            opening.addresses_agent = true;
            words = rest;
        } else if let Some(rest) = after_phrase(words, PROHIBITIONS) {
            opening.prohibits = true;
            words = rest;
        } else if let Some(rest) = after_phrase(words, FILLERS) {
            opening.has_filler = true;
            words = rest;
        } else if let Some(rest) = after_phrase(words, JOINERS) {
            opening.is_joined = true;
            words = rest;
        } else {
            return (opening, words);
        }
    }
}

/// Whether a new clause begins here. In "a.md, b.md and c.md" none does.
fn starts_clause(words: &[Word]) -> bool {
    let first = &words[0];
    let is_break = first.follows_pause
        || first.is(JOINERS)
        || first.is(&["then", "but", "so", "except", "excluding", "because"])
        || after_phrase(words, &["apart from", "other than"]).is_some();
    if !is_break {
        return false;
    }
    // An opening is a few words long, and a prompt of nothing but fillers must not take long.
    let (opening, body) = read_opening(&words[..words.len().min(12)]);
    opening.prohibits
        || (opening.addresses_agent && !body.is_empty())
        || starts_with_verb(body)
        || body.first().is_some_and(|word| word.is(SUBJECTS))
}
