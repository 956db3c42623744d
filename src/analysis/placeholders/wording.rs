//! Whether a comment's words say that something has been left out.
//!
//! "Rest", "existing" and "unchanged" are everyday words in comments. What marks a placeholder is that
//! it has hardly any others, or that dots stand before them.

/// How sure the words alone are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Certainty {
    /// They could also be a heading, or a remark on the code that follows.
    Possible,
    Certain,
}

const MAX_COMMENT_BYTES: usize = 200;

/// These point at what is not shown.
#[rustfmt::skip]
const OTHER: &[&str] = &[
    "rest", "remaining", "remainder", "existing", "previous", "original", "other", "others", "prior", "everything",
    "earlier", "more", "old", "current", "etc",
];
/// These say that it is as it was, or is left out.
#[rustfmt::skip]
const AS_IT_WAS: &[&str] = &[
    "unchanged", "same", "unmodified", "untouched", "unaltered", "intact", "identical", "omitted", "elided", "snip",
    "snipped", "truncated", "abbreviated", "preserved", "retained", "continues", "continued", "here", "before",
];
/// The same in several words. Each is read as "unchanged".
#[rustfmt::skip]
const AS_IT_WAS_PHRASES: &[&str] = &[
    "as is", "as it is", "as it was", "as they are", "as they were", "no changes", "no change", "without changes",
    "not changed", "not modified", "not shown", "left out", "as above", "and so on", "does not change", "doesn t change",
];
/// Names for a part of a file, in the singular.
#[rustfmt::skip]
const PARTS: &[&str] = &[
    "code", "file", "function", "method", "class", "classes", "implementation", "impl", "logic", "import", "content",
    "test", "body", "component", "config", "configuration", "field", "prop", "property", "properties", "route",
    "handler", "line", "style", "css", "html", "jsx", "markup", "template", "script", "module", "section", "case",
    "definition", "declaration", "member", "helper", "setting", "rule", "step", "job", "entry", "entries", "block",
    "part", "endpoint", "constant", "type", "export", "dependencies", "query", "queries", "target", "struct",
    "interface", "schema", "document", "page", "stuff", "program", "constructor", "hook", "service", "column",
];
/// These neither make nor spoil a placeholder.
#[rustfmt::skip]
const FILLERS: &[&str] = &[
    "the", "of", "a", "all", "and", "your", "my", "this", "these", "is", "are", "was", "as", "in", "to", "from",
    "else", "remain", "remains", "stay", "stays", "keep", "keeping", "kept", "leave", "left", "go", "goes", "be",
    "should", "would", "will", "exactly", "above", "below", "follows", "follow", "insert", "put", "paste", "version",
    "needed", "point", "on", "completely", "entire", "whole", "has", "have", "been", "note",
];
/// With one of these, the comment says why code is gone.
#[rustfmt::skip]
const GONE_ON_PURPOSE: &[&str] = &[
    "moved", "removed", "deleted", "deprecated", "replaced", "see", "handled", "instead", "generated", "inherited",
    "intentionally", "deliberately",
];
/// With one of these, it explains what the code does.
#[rustfmt::skip]
const EXPLAINING: &[&str] = &[
    "now", "if", "when", "unless", "because", "since", "otherwise", "but", "then", "return", "returns", "returned",
    "pass", "passes", "passed", "through", "forwarded", "copied", "ignored", "must", "by", "not", "compatibility",
    "behavior", "behaviour",
];
const REMINDERS: &[&str] = &["todo", "fixme", "xxx", "hack"];
/// Parts of such comments in other languages.
#[rustfmt::skip]
const FOREIGN: &[&str] = &[
    "其余代码", "其他代码", "其它代码", "原有代码", "现有代码", "其余部分", "代码不变", "保持不变", "保持原样", "省略",
    "既存のコード", "残りのコード", "変更なし", "以下同じ", "기존 코드", "나머지 코드", "생략", "остальной код",
    "существующий код", "без изменений", "resto del código", "resto del archivo", "código existente", "sin cambios",
    "resto do código", "restante do código", "sem alterações", "reste du code", "reste du fichier", "code existant",
    "inchangé", "restlicher code", "rest des codes", "bestehender code", "unverändert", "resto del codice", "invariato",
];
const MAX_FOREIGN_CHARS: usize = 50;

/// How sure it is that a comment with this text stands in for something. `None` if it does not.
pub fn certainty(comment: &str) -> Option<Certainty> {
    if comment.len() > MAX_COMMENT_BYTES {
        return None;
    }
    let comment = comment.to_lowercase().replace('…', "...");
    let text = comment.trim_matches(|c: char| !c.is_alphanumeric() && c != '.');
    let words = words(text);
    if words.is_empty() {
        return text.contains("...").then_some(Certainty::Possible);
    }
    if text.contains("for brevity") {
        return Some(Certainty::Certain);
    }
    // A reminder is about code that is yet to be written, unless it calls that code unchanged.
    if is(&words[0], REMINDERS) && !is(&words[words.len() - 1], &["unchanged", "same"]) {
        return None;
    }
    if words.iter().any(|word| is(word, GONE_ON_PURPOSE)) {
        return None;
    }
    if text.chars().count() <= MAX_FOREIGN_CHARS && FOREIGN.iter().any(|part| text.contains(part)) {
        return Some(if text.contains("...") {
            Certainty::Certain
        } else {
            Certainty::Possible
        });
    }
    English::read(text, &words)?.certainty()
}

/// A comment in English, reduced to what tells a placeholder.
struct English<'w> {
    text: &'w str,
    /// Its words without the fillers. There is at least one.
    words: Vec<&'w str>,
    /// How many of those are in none of our lists.
    strange: usize,
    /// It starts with "keep" or "leave".
    says_keep: bool,
}

impl<'w> English<'w> {
    fn read(text: &'w str, all: &'w [String]) -> Option<English<'w>> {
        let words = all.iter().map(String::as_str);
        let words: Vec<&str> = words
            .filter(|word| !is(word, FILLERS) && !is(word, REMINDERS))
            .collect();
        words.first()?;
        Some(English {
            text,
            strange: words.iter().filter(|word| !is_known(word)).count(),
            says_keep: is(&all[0], &["keep", "keeping", "leave"]),
            words,
        })
    }

    fn certainty(&self) -> Option<Certainty> {
        if self.is_abridgement() {
            return Some(Certainty::Certain);
        }
        if self.has(EXPLAINING) {
            return None;
        }
        if self.is_certain() {
            return Some(Certainty::Certain);
        }
        self.is_possible().then_some(Certainty::Possible)
    }

    /// `... (keep the form and its handlers)`: after such an opening, any words may follow.
    fn is_abridgement(&self) -> bool {
        let after_dots = self.text.strip_prefix("...").map(str::trim_start);
        let is_in_brackets = after_dots.is_some_and(|rest| rest.starts_with(['(', '[']));
        after_dots.is_some() && (self.says_keep || self.is_of_the_rest())
            || is_in_brackets && (self.has(OTHER) || self.has(AS_IT_WAS))
    }

    fn is_certain(&self) -> bool {
        if self.text.starts_with("...") {
            // `... other methods`
            return (self.has(OTHER) || self.has(AS_IT_WAS)) && self.strange <= 4;
        }
        if self.says_as_it_was() {
            // `rest of the form stays the same`, `existing parsing logic goes here`, `imports unchanged`
            return self.is_of_the_rest()
                || self.starts_with_other()
                    && (self.has_part() || self.has(&["rest", "everything"]))
                    && self.strange <= 1
                || self.has_part() && self.strange == 0;
        }
        if self.text.ends_with("...") {
            // `existing setup code...`
            return self.starts_with_other()
                && (self.has_part() || self.is_of_the_rest())
                && self.strange <= 2;
        }
        // `rest of the code`, `keep existing tests`
        (self.is_of_the_rest() || self.says_keep && self.starts_with_other())
            && self.has_part()
            && self.strange == 0
    }

    fn is_possible(&self) -> bool {
        if self.text.starts_with("...") {
            // `... tax calculation ...`
            return self.text.ends_with("...") || self.has_part() && self.strange <= 2;
        }
        if self.says_as_it_was() {
            // `parse and render unchanged`
            return self.strange <= 3;
        }
        // `other methods`, `your existing chart code`, `rest of the form`, `more animals...`
        let names_something =
            self.has_part() || self.is_of_the_rest() || self.text.ends_with("...");
        self.starts_with_other() && names_something && self.strange <= 2
    }

    fn says_as_it_was(&self) -> bool {
        let last = self.words[self.words.len() - 1];
        // These two end all sorts of remarks.
        if is(last, &["here", "before"]) {
            return self.has(OTHER) || self.has(&["same"]) || self.has_part() && self.strange == 0;
        }
        is(last, AS_IT_WAS) || is(self.words[0], AS_IT_WAS) && self.strange == 0
    }

    fn is_of_the_rest(&self) -> bool {
        is(self.words[0], &["rest", "remainder"]) && self.text.contains(" of ")
    }

    fn starts_with_other(&self) -> bool {
        // REST is also a kind of interface.
        is(self.words[0], OTHER)
            && (self.words[0] != "rest" || self.is_of_the_rest() || self.has(AS_IT_WAS))
    }

    fn has_part(&self) -> bool {
        self.words.iter().any(|word| is_part(word))
    }

    fn has(&self, list: &[&str]) -> bool {
        self.words.iter().any(|word| is(word, list))
    }
}

fn words(text: &str) -> Vec<String> {
    let words = text
        .split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| !word.is_empty());
    let mut spaced: String = words.flat_map(|word| [" ", word]).chain([" "]).collect();
    for phrase in AS_IT_WAS_PHRASES {
        spaced = spaced.replace(&format!(" {phrase} "), " unchanged ");
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

fn is(word: &str, list: &[&str]) -> bool {
    list.contains(&word)
}

fn is_part(word: &str) -> bool {
    is(word, PARTS)
        || word
            .strip_suffix('s')
            .is_some_and(|singular| is(singular, PARTS))
}

/// Numbers count as known, for "lines 10 to 80 unchanged".
fn is_known(word: &str) -> bool {
    is(word, OTHER)
        || is(word, AS_IT_WAS)
        || is_part(word)
        || word.bytes().all(|byte| byte.is_ascii_digit())
}
