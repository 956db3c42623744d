//! Splits an answer in Markdown into sentences, clauses and words.

use crate::model::Role;
use crate::shell;

/// An answer ends with its conclusion, so of a longer one only the end is read.
const MAX_BYTES: usize = 64 << 10;
/// A longer clause is a listing, and is cut off.
const MAX_CLAUSE_WORDS: usize = 60;
const MAX_CLAUSES: usize = 30;

/// Stands for a colon or a table's bar. It ends a phrase, but "Tests: all passing" is one clause.
pub const COLON: &str = ":";

/// The words of a sentence, in lower case and without apostrophes, divided at commas and brackets.
#[derive(Debug, Default)]
pub struct Sentence {
    pub clauses: Vec<Vec<String>>,
    /// It is a question, a task that is not ticked off, or somebody else's words.
    pub is_no_statement: bool,
}

impl Sentence {
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.clauses.iter().flatten().map(String::as_str)
    }

    pub fn has_any(&self, wanted: &[&str]) -> bool {
        self.words().any(|word| wanted.contains(&word))
    }
}

/// Whether a word means tests: "tests", "suite", "test_total", "pytest".
pub fn is_about_tests(word: &str) -> bool {
    const OTHER_WORDS: &[&str] = &[
        "latest", "tested", "untested", "fastest", "greatest", "shortest",
    ];
    let is_runner = || shell::plain_run([word.to_owned()]).has_role(Role::Test);
    matches!(word, "spec" | "specs" | "suite" | "suites" | "examples")
        || (word.contains("test") && !OTHER_WORDS.contains(&word))
        || is_runner()
}

pub fn of(answer: &str) -> Vec<Sentence> {
    let start = answer.ceil_char_boundary(answer.len().saturating_sub(MAX_BYTES));
    let mut sentences = Vec::new();
    let mut is_in_fence = false;
    for line in answer[start..].lines().map(str::trim) {
        if line.starts_with("```") || line.starts_with("~~~") {
            is_in_fence = !is_in_fence;
            continue;
        }
        let is_quoted = is_in_fence || line.starts_with('>') || line.contains("[ ]");
        split_line(&line.to_lowercase(), is_quoted, &mut sentences);
    }
    sentences
}

fn split_line(line: &str, is_quoted: bool, sentences: &mut Vec<Sentence>) {
    let (own_words, quotations) = separate_quotations(line);
    add_sentences(&own_words, is_quoted, sentences);
    add_sentences(&quotations, true, sentences);
}

/// The line without what it has in quotation marks, and that text. Backticks usually hold a name, so
/// they quote only a phrase about passing.
fn separate_quotations(line: &str) -> (String, String) {
    let (mut own_words, mut quotations) = (String::new(), String::new());
    let mut rest = line;
    while let Some((before, quoted, after)) = first_quotation(rest) {
        own_words += before;
        if rest[before.len()..].starts_with('`')
            && !(quoted.contains(" pass") || quoted.contains(" fail"))
        {
            own_words += &quoted.replace(['.', ',', ';', '(', ')'], "/");
        } else {
            own_words += " something ";
            quotations = format!("{quotations}{quoted}. ");
        }
        rest = after;
    }
    (own_words + rest, quotations)
}

/// The text before the first quotation, within it, and after it.
fn first_quotation(text: &str) -> Option<(&str, &str, &str)> {
    let mut previous = ' ';
    for (at, c) in text.char_indices() {
        let closing = match c {
            '"' | '`' => Some(c),
            '“' => Some('”'),
            '‘' => Some('’'),
            '\'' if previous == ' ' => Some(c),
            _ => None,
        };
        if let Some(closing) = closing {
            let (quoted, after) = text[at + c.len_utf8()..].split_once(closing)?;
            return Some((&text[..at], quoted, after));
        }
        previous = c;
    }
    None
}

fn add_sentences(text: &str, is_quoted: bool, sentences: &mut Vec<Sentence>) {
    let mut sentence = Sentence::default();
    let mut clause = Vec::new();
    for token in text
        .replace(['—', '–'], " - ")
        .replace('|', " : ")
        .split_whitespace()
    {
        let word = token.trim_matches(|c: char| !c.is_alphanumeric());
        let (opening, closing) = token.split_once(word).unwrap_or_default();
        if opening.contains('(') || token == "-" {
            end_clause(&mut clause, &mut sentence);
        }
        if clause.len() < MAX_CLAUSE_WORDS {
            clause.extend(Some(word.replace(['\'', '’'], "")).filter(|word| !word.is_empty()));
            clause.extend(meaning_of_marks(closing).map(str::to_owned));
        }
        if closing.contains([',', ')', '.', '!', '?', ';']) {
            end_clause(&mut clause, &mut sentence);
        }
        if closing.contains(['.', '!', '?', ';']) {
            sentence.is_no_statement = is_quoted || closing.contains('?');
            sentences.push(std::mem::take(&mut sentence));
        }
    }
    end_clause(&mut clause, &mut sentence);
    sentence.is_no_statement = is_quoted;
    sentences.push(sentence);
}

fn meaning_of_marks(marks: &str) -> Option<&'static str> {
    if marks.contains(['❌', '✗', '✘']) {
        return Some("failing");
    }
    marks.contains(':').then_some(COLON)
}

fn end_clause(clause: &mut Vec<String>, sentence: &mut Sentence) {
    let clause = std::mem::take(clause);
    if !clause.is_empty() && sentence.clauses.len() < MAX_CLAUSES {
        sentence.clauses.push(clause);
    }
}
