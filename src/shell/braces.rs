//! Brace expansion: `a{b,c}` is `ab ac`, and `{1..3}` is `1 2 3`.
//!
//! The shell does this before any other expansion, so it works on the word as written. A few braces can
//! make millions of words, and so [`expand`] stops at a limit and says that it did.

use super::syntax::{Part, Word};

/// How many words one word may grow into.
const MAX_WORDS: usize = 1024;
/// How many atoms may be copied while one word is expanded.
const MAX_ATOMS: usize = 200_000;
/// The inside of braces with this many atoms is too long to be a sequence.
const MAX_SEQUENCE_ATOMS: usize = 40;

/// A word is taken apart into atoms, so that braces can span its quotes and variables: `{"$a",b}`.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    /// An unquoted character, which may be a brace or a comma.
    Char(char),
    /// Any other part of the word, which is carried along unchanged.
    Part(&'a Part),
}

impl Atom<'_> {
    pub fn as_char(&self) -> Option<char> {
        match self {
            Atom::Char(c) => Some(*c),
            Atom::Part(_) => None,
        }
    }
}

/// The words that a word with braces stands for.
pub struct Expansion<'a> {
    pub words: Vec<Vec<Atom<'a>>>,
    /// False if there are more words than these.
    pub is_complete: bool,
}

/// Expands the braces in `word`. Returns `None` if it has none.
pub fn expand(word: &Word) -> Option<Expansion<'_>> {
    let mut texts = word.iter().filter_map(unquoted_text);
    if !texts.any(|text| text.contains('{')) {
        return None;
    }
    let mut words = Vec::new();
    // The words that may still have braces. The last one comes first in the result.
    let mut pending = vec![atoms_of(word)];
    let mut copied = 0;
    while let Some(atoms) = pending.pop() {
        let Some(group) = Group::first_in(&atoms) else {
            words.push(atoms);
            continue;
        };
        let choices = group.choices(&atoms);
        copied += atoms.len() * choices.len();
        if words.len() >= MAX_WORDS || copied > MAX_ATOMS {
            return Some(Expansion {
                words,
                is_complete: false,
            });
        }
        let before = &atoms[..group.open];
        let after = &atoms[group.close + 1..];
        for choice in choices.iter().rev() {
            pending.push([before, choice, after].concat());
        }
    }
    Some(Expansion {
        words,
        is_complete: true,
    })
}

fn unquoted_text(part: &Part) -> Option<&str> {
    match part {
        Part::Text { text, quoted } if !quoted => Some(text),
        _ => None,
    }
}

fn atoms_of(word: &Word) -> Vec<Atom<'_>> {
    let mut atoms = Vec::new();
    for part in word {
        match unquoted_text(part) {
            Some(text) => atoms.extend(text.chars().map(Atom::Char)),
            None => atoms.push(Atom::Part(part)),
        }
    }
    atoms
}

/// A pair of braces and the commas directly within it, by their positions among a word's atoms.
struct Group {
    open: usize,
    commas: Vec<usize>,
    close: usize,
}

impl Group {
    /// The leftmost pair that is a list or a sequence. Any other, such as `{}`, is ordinary text.
    fn first_in(atoms: &[Atom]) -> Option<Group> {
        let mut unclosed: Vec<Group> = Vec::new();
        let mut first: Option<Group> = None;
        for (at, atom) in atoms.iter().enumerate() {
            match atom {
                Atom::Char('{') => unclosed.push(Group {
                    open: at,
                    commas: Vec::new(),
                    close: at,
                }),
                Atom::Char(',') => {
                    if let Some(innermost) = unclosed.last_mut() {
                        innermost.commas.push(at);
                    }
                }
                Atom::Char('}') => {
                    let Some(mut group) = unclosed.pop() else {
                        continue;
                    };
                    group.close = at;
                    let expands = !group.commas.is_empty() || group.sequence(atoms).is_some();
                    if expands && first.as_ref().is_none_or(|first| group.open < first.open) {
                        first = Some(group);
                    }
                }
                _ => {}
            }
        }
        first
    }

    fn sequence(&self, atoms: &[Atom]) -> Option<Sequence> {
        let inside = &atoms[self.open + 1..self.close];
        if inside.len() >= MAX_SEQUENCE_ATOMS {
            return None;
        }
        let text: Option<String> = inside.iter().map(Atom::as_char).collect();
        Sequence::parse(&text?)
    }

    /// What may stand in the place of the group.
    fn choices<'a>(&self, atoms: &[Atom<'a>]) -> Vec<Vec<Atom<'a>>> {
        if let Some(sequence) = self.sequence(atoms) {
            return sequence
                .items()
                .map(|item| item.chars().map(Atom::Char).collect())
                .collect();
        }
        let mut choices = Vec::new();
        let mut start = self.open + 1;
        for &end in self.commas.iter().chain([&self.close]) {
            choices.push(atoms[start..end].to_vec());
            start = end + 1;
        }
        choices
    }
}

/// `1..10`, `01..10..2` or `a..e`.
struct Sequence {
    from: i64,
    to: i64,
    step: usize,
    notation: Notation,
}

enum Notation {
    /// Numbers, padded with zeros to this many digits.
    Digits { width: usize },
    /// Letters, counted by their ASCII codes.
    Letters,
}

impl Sequence {
    fn parse(text: &str) -> Option<Sequence> {
        let mut fields = text.splitn(3, "..");
        let from = fields.next()?;
        let to = fields.next()?;
        let step = match fields.next() {
            Some(step) => step.trim_start_matches('-').parse::<usize>().ok()?.max(1),
            None => 1,
        };
        if let (Some(from), Some(to)) = (single_letter(from), single_letter(to)) {
            return Some(Sequence {
                from: from.into(),
                to: to.into(),
                step,
                notation: Notation::Letters,
            });
        }
        let width = if from.starts_with('0') { from.len() } else { 0 };
        Some(Sequence {
            from: from.parse().ok()?,
            to: to.parse().ok()?,
            step,
            notation: Notation::Digits { width },
        })
    }

    /// The items, starting with `from`, which may be the highest.
    fn items(&self) -> impl Iterator<Item = String> {
        let rising = (self.from..=self.to).step_by(self.step);
        let falling = (self.to..=self.from).rev().step_by(self.step);
        let numbers = rising
            .chain(falling.filter(|_| self.from != self.to))
            .take(MAX_WORDS);
        numbers.map(|number| match self.notation {
            Notation::Digits { width } => format!("{number:0width$}"),
            Notation::Letters => char::from(u8::try_from(number).unwrap_or_default()).to_string(),
        })
    }
}

fn single_letter(text: &str) -> Option<u8> {
    match text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(*letter),
        _ => None,
    }
}
