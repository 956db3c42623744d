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
/// With one of these, the comment explains the code, or says why some is gone.
#[rustfmt::skip]
const EXPLAINING: &[&str] = &[
    "todo", "fixme", "xxx", "hack", "moved", "removed", "deleted", "deprecated", "replaced", "see", "handled", "now",
    "instead", "if", "when", "unless", "because", "since", "otherwise", "but", "then", "return", "returns", "returned",
    "pass", "passes", "passed", "through", "forwarded", "copied", "ignored", "generated", "inherited", "intentionally",
    "deliberately", "must", "by", "not", "compatibility", "behavior", "behaviour",
];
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
    if words.iter().any(|word| is(word, EXPLAINING)) {
        return None;
    }
    if text.chars().count() <= MAX_FOREIGN_CHARS && FOREIGN.iter().any(|part| text.contains(part)) {
        return Some(if text.contains("...") {
            Certainty::Certain
        } else {
            Certainty::Possible
        });
    }
    in_english(text, &words)
}

fn in_english(text: &str, words: &[String]) -> Option<Certainty> {
    let telling: Vec<&str> = words
        .iter()
        .map(String::as_str)
        .filter(|word| !is(word, FILLERS))
        .collect();
    let (&first, &last) = (telling.first()?, telling.last()?);
    let has = |list| telling.iter().any(|word| is(word, list));
    let has_part = telling.iter().any(|word| is_part(word));
    let strange = telling.iter().filter(|word| !is_known(word)).count();

    if text.starts_with("...") {
        let is_certain = (has(OTHER) || has(AS_IT_WAS)) && strange <= 4;
        let is_possible = text.ends_with("...") || has_part && strange <= 2;
        return pick(is_certain, is_possible);
    }
    if text.ends_with("...") && is(first, OTHER) && strange <= 2 {
        return pick(has_part || first == "rest", true);
    }
    if is(last, AS_IT_WAS) || is(first, AS_IT_WAS) && strange == 0 {
        let names_the_rest =
            is(first, OTHER) && (has_part || matches!(first, "rest" | "everything" | "remainder"));
        let is_certain = names_the_rest && strange <= 1 || has_part && strange == 0;
        // "Here" and "before" end all sorts of remarks.
        let is_vague = matches!(last, "here" | "before")
            && telling
                .iter()
                .all(|word| !is(word, OTHER) && *word != "same");
        return pick(is_certain && !is_vague, !is_vague && strange <= 3);
    }
    // "Other methods" is a heading, and "rest of the methods" is not.
    let is_rest = matches!(first, "rest" | "remainder") && words.iter().any(|word| word == "of");
    let is_kept = matches!(words[0].as_str(), "keep" | "leave");
    pick(
        (is_rest || is_kept && is(first, OTHER)) && has_part && strange == 0,
        is(first, OTHER) && has_part && strange == 0 || is_rest && strange <= 2,
    )
}

fn pick(is_certain: bool, is_possible: bool) -> Option<Certainty> {
    if is_certain {
        return Some(Certainty::Certain);
    }
    is_possible.then_some(Certainty::Possible)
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
