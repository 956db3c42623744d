//! Splits a prompt into sentences of words, and leaves out what the user only quotes.

/// No more of a prompt than this is read. What is longer has been pasted.
const MAX_WORDS: usize = 4000;

const QUOTES: &[char] = &['`', '"', '\'', '“', '‘', '«', '„', '「'];
const CLOSING_QUOTES: &[char] = &['`', '"', '\'', '”', '’', '»', '“', '」'];
const PAUSES: &[char] = &[',', ':', '，', '、', '：'];
const FULL_STOPS: &[char] = &['.', '!', '?', ';', '。', '！', '？'];
const DASHES: &[&str] = &["-", "--", "–", "—", "->"];

/// One word, without the punctuation around it.
#[derive(Clone, Debug)]
pub struct Word<'t> {
    pub text: &'t str,
    /// `text` in lower case and without apostrophes, for looking it up in a list: `dont`.
    pub plain: String,
    /// It stands in quotes or backticks, or after an `@`.
    pub is_marked: bool,
    /// A closing quote or backtick follows it.
    pub ends_quotation: bool,
    /// A comma, a colon, a bracket or a dash comes before it.
    pub follows_pause: bool,
}

impl Word<'_> {
    pub fn is(&self, choices: &[&str]) -> bool {
        choices.contains(&self.plain.as_str())
    }
}

#[derive(Debug, Default)]
pub struct Sentence<'t> {
    pub words: Vec<Word<'t>>,
    pub is_question: bool,
}

/// Whether any of `words` is among the choices.
pub fn has_any(words: &[Word], choices: &[&str]) -> bool {
    words.iter().any(|word| word.is(choices))
}

/// What follows the first of `phrases` with which `words` start. A phrase is words with spaces between.
pub fn after_phrase<'w, 't>(words: &'w [Word<'t>], phrases: &[&str]) -> Option<&'w [Word<'t>]> {
    phrases.iter().find_map(|phrase| {
        let mut rest = words;
        for wanted in phrase.split(' ') {
            let (first, others) = rest.split_first()?;
            if first.plain != wanted {
                return None;
            }
            rest = others;
        }
        Some(rest)
    })
}

/// Whether one of `phrases` occurs anywhere in `words`.
pub fn has_phrase(words: &[Word], phrases: &[&str]) -> bool {
    (0..words.len()).any(|start| after_phrase(&words[start..], phrases).is_some())
}

/// The sentences of a prompt. A line ends one, unless it leads into a list.
pub fn sentences(prompt: &str) -> Vec<Sentence<'_>> {
    let mut splitter = Splitter::default();
    let mut is_in_fence = false;
    let mut is_in_list = false;
    for line in prompt.lines().map(str::trim) {
        if line.starts_with("```") {
            is_in_fence = !is_in_fence;
            continue;
        }
        if is_in_fence || line.starts_with('>') {
            continue;
        }
        let item = without_bullet(line);
        if is_in_list && item.is_some() {
            splitter.has_paused = true;
        } else {
            splitter.end_sentence(false);
            is_in_list = line.ends_with(':');
        }
        splitter.add_line(item.unwrap_or(line));
    }
    splitter.end_sentence(false);
    splitter.sentences
}

/// The text of a list's item, as in `- a` or `2. b`.
fn without_bullet(line: &str) -> Option<&str> {
    let (marker, text) = line.split_once(' ')?;
    let number = marker.strip_suffix(['.', ')']);
    let is_number = number.is_some_and(|number| number.parse::<u8>().is_ok());
    (is_number || matches!(marker, "-" | "*" | "•")).then_some(text)
}

#[derive(Default)]
struct Splitter<'t> {
    sentences: Vec<Sentence<'t>>,
    words: Vec<Word<'t>>,
    has_paused: bool,
    /// A backtick is open. The dashes in `git checkout -- a.py` are no pause.
    is_in_code: bool,
    count: usize,
}

impl<'t> Splitter<'t> {
    fn add_line(&mut self, line: &'t str) {
        let mut rest = line.trim_start();
        while !rest.is_empty() && self.count < MAX_WORDS {
            let (token, others) = rest.split_at(token_length(rest));
            self.add_token(token);
            self.count += 1;
            rest = others.trim_start();
        }
    }

    fn add_token(&mut self, token: &'t str) {
        if DASHES.contains(&token) && !self.is_in_code {
            self.has_paused = true;
            return;
        }
        self.is_in_code ^= token.matches('`').count() % 2 == 1;
        let opened = token.trim_start_matches(|c| QUOTES.contains(&c) || "([@".contains(c));
        let text = match opened.trim_end_matches(is_closing) {
            // In `git restore .`, the dot is a path.
            "" if opened.starts_with('.') => &opened[..1],
            text => text,
        };
        let before = &token[..token.len() - opened.len()];
        let after = &opened[text.len()..];
        if !text.is_empty() {
            self.words.push(Word {
                text,
                plain: text.to_lowercase().replace(['\'', '’'], ""),
                is_marked: before.contains(QUOTES) || before.contains('@'),
                ends_quotation: after.contains(CLOSING_QUOTES),
                follows_pause: self.has_paused || before.contains('('),
            });
        }
        self.has_paused = after.contains(PAUSES) || after.contains(')');
        if after.contains(FULL_STOPS) {
            self.end_sentence(after.contains(['?', '？']));
        }
    }

    fn end_sentence(&mut self, is_question: bool) {
        self.has_paused = false;
        if !self.words.is_empty() {
            let words = std::mem::take(&mut self.words);
            self.sentences.push(Sentence { words, is_question });
        }
    }
}

fn is_closing(c: char) -> bool {
    CLOSING_QUOTES.contains(&c)
        || PAUSES.contains(&c)
        || FULL_STOPS.contains(&c)
        || ")]".contains(c)
}

/// The length of the first token. It ends at a space, unless that is inside double quotes. What
/// stands there is a file's name, as in `"my notes.md"`, or else somebody else's words.
fn token_length(text: &str) -> usize {
    let from = quotation_length(text).unwrap_or(0);
    let space = text[from..].find(char::is_whitespace);
    space.map_or(text.len(), |offset| from + offset)
}

fn quotation_length(text: &str) -> Option<usize> {
    let inside = text.trim_start_matches('@').strip_prefix(['"', '“'])?;
    let (name, _) = inside.split_once(['"', '”'])?;
    Some(text.len() - inside.len() + name.len())
}
