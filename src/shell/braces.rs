//! Brace expansion: `a{b,c}` and `{1..3}`.

use super::syntax::{Part, Word};

/// A word taken apart, so that braces can span its quotes and variables.
#[derive(Clone, Copy)]
pub enum Atom<'a> {
    Char(char),
    Part(&'a Part),
}

/// Words that one word may grow into, and atoms in all of them together.
const MAX_WORDS: usize = 1024;
const MAX_ATOMS: usize = 200_000;

/// The words that `word` stands for, and whether that is all of them. `None` if it has no braces.
pub fn expand(word: &Word) -> Option<(Vec<Vec<Atom<'_>>>, bool)> {
    fn unquoted(part: &Part) -> Option<&str> {
        if let Part::Text {
            text,
            quoted: false,
        } = part
        {
            Some(text)
        } else {
            None
        }
    }
    word.iter()
        .filter_map(unquoted)
        .find(|text| text.contains('{'))?;
    let atoms = word.iter().flat_map(|part| match unquoted(part) {
        Some(text) => text.chars().map(Atom::Char).collect(),
        None => vec![Atom::Part(part)],
    });
    let (mut waiting, mut words, mut spent) = (vec![atoms.collect::<Vec<_>>()], Vec::new(), 0);
    while let Some(atoms) = waiting.pop() {
        let Some(Group {
            open,
            close,
            choices,
        }) = first_group(&atoms)
        else {
            words.push(atoms);
            continue;
        };
        spent += atoms.len() * choices.len();
        if words.len() >= MAX_WORDS || spent > MAX_ATOMS {
            return Some((words, false));
        }
        waiting.extend(
            choices
                .iter()
                .rev()
                .map(|choice| [&atoms[..open], choice, &atoms[close + 1..]].concat()),
        );
    }
    Some((words, true))
}

struct Group<'a> {
    open: usize,
    close: usize,
    choices: Vec<Vec<Atom<'a>>>,
}

/// The first outermost pair of braces that is a list or a sequence.
fn first_group<'a>(atoms: &[Atom<'a>]) -> Option<Group<'a>> {
    let mut open_groups: Vec<Vec<usize>> = Vec::new();
    let mut best: Option<Vec<usize>> = None;
    for (at, atom) in atoms.iter().enumerate() {
        match (atom, open_groups.last_mut()) {
            (Atom::Char('{'), _) => open_groups.push(vec![at]),
            (Atom::Char(','), Some(cuts)) => cuts.push(at),
            (Atom::Char('}'), Some(_)) => {
                let mut cuts = open_groups.pop()?;
                cuts.push(at);
                let expands = cuts.len() > 2 || bounds(&atoms[cuts[0] + 1..at]).is_some();
                if expands && best.as_ref().is_none_or(|best| cuts[0] < best[0]) {
                    best = Some(cuts);
                }
            }
            _ => {}
        }
    }
    let cuts = best?;
    let (open, close) = (cuts[0], cuts[cuts.len() - 1]);
    let choices = match bounds(&atoms[open + 1..close]) {
        Some(sequence) => sequence
            .iter()
            .map(|item| item.chars().map(Atom::Char).collect())
            .collect(),
        None => cuts
            .windows(2)
            .map(|pair| atoms[pair[0] + 1..pair[1]].to_vec())
            .collect(),
    };
    Some(Group {
        open,
        close,
        choices,
    })
}

struct Sequence {
    from: i64,
    to: i64,
    step: usize,
    /// Digits to pad to; `None` for letters.
    width: Option<usize>,
}

fn bounds(atoms: &[Atom]) -> Option<Sequence> {
    let plain = |atom: &Atom| {
        if let Atom::Char(c) = atom {
            Some(*c)
        } else {
            None
        }
    };
    let text: String = Some(atoms)
        .filter(|atoms| atoms.len() < 40)?
        .iter()
        .map(plain)
        .collect::<Option<_>>()?;
    let mut parts = text.splitn(3, "..");
    let (from, to) = (parts.next()?, parts.next()?);
    let step = parts
        .next()
        .map_or(Some(1), |step| step.trim_start_matches('-').parse().ok())?
        .max(1);
    if let (&[from], &[to]) = (from.as_bytes(), to.as_bytes())
        && from.is_ascii_alphabetic()
        && to.is_ascii_alphabetic()
    {
        return Some(Sequence {
            from: from.into(),
            to: to.into(),
            step,
            width: None,
        });
    }
    let width = if from.starts_with('0') { from.len() } else { 0 };
    Some(Sequence {
        from: from.parse().ok()?,
        to: to.parse().ok()?,
        step,
        width: Some(width),
    })
}

impl Sequence {
    fn iter(&self) -> impl Iterator<Item = String> {
        let numbers = (self.from.min(self.to)..=self.from.max(self.to))
            .step_by(self.step)
            .take(MAX_WORDS);
        numbers.map(|number| match self.width {
            Some(width) => format!("{number:0width$}"),
            None => char::from(u8::try_from(number).unwrap_or_default()).to_string(),
        })
    }
}
