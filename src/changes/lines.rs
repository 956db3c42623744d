//! Whether anything is left of the lines that somebody added to a file.
//!
//! Only letters and digits count, so a formatter changes nothing here. A line that was edited is left
//! as long as most of its words are.

use std::collections::BTreeSet;

/// So many lines are tried. If none of them is left, the rest is taken to be gone too.
const MAX_LINES: usize = 200;
/// Shorter lines turn up by chance inside other lines.
const SHORTEST_TO_SEARCH: usize = 8;
const MAX_LINES_TO_COMPARE: usize = 2000;

/// The lines of a file that its committed version lacks.
pub struct AddedLines {
    lines: Vec<Line>,
    committed: BTreeSet<String>,
    /// The letters and digits of the whole committed version.
    committed_letters: String,
}

/// A line without its layout and punctuation.
struct Line {
    letters: String,
    words: BTreeSet<String>,
}

impl Line {
    fn of(text: &str) -> Line {
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        Line {
            letters: letters(text),
            words: words
                .filter(|word| !word.is_empty())
                .map(str::to_owned)
                .collect(),
        }
    }

    fn is_mostly_in(&self, other: &Line) -> bool {
        2 * self.words.intersection(&other.words).count() > self.words.len()
    }
}

impl AddedLines {
    /// The lines of `content` that `committed` lacks. Of very many, an even sample is kept.
    pub fn between(committed: &str, content: &str) -> AddedLines {
        let committed_lines: BTreeSet<String> = committed.lines().map(letters).collect();
        let added: Vec<&str> = new_lines(content, &committed_lines).collect();
        let spread_out = added.iter().step_by(added.len().div_ceil(MAX_LINES).max(1));
        AddedLines {
            lines: spread_out.map(|text| Line::of(text)).collect(),
            committed: committed_lines,
            committed_letters: letters(committed),
        }
    }

    /// True if the work consists of removed lines, layout or punctuation.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Whether `content` says no more than the committed version does.
    pub fn is_as_committed(&self, content: &str) -> bool {
        letters(content) == self.committed_letters
    }

    /// Whether at least one line is left in a later version of the same file.
    pub fn any_is_left_in(&self, content: &str) -> bool {
        let later = Later::of(content, self);
        self.lines.iter().any(|line| {
            later.has(line, self) || later.lines.iter().any(|other| line.is_mostly_in(other))
        })
    }

    /// Whether most lines are in another file, as after a move.
    pub fn most_are_in(&self, content: &str) -> bool {
        let later = Later::of(content, self);
        let found = self.lines.iter().filter(|line| later.has(line, self));
        2 * found.count() > self.lines.len()
    }
}

/// A text in which added lines are looked for.
struct Later {
    letters: String,
    lines: Vec<Line>,
}

impl Later {
    fn of(content: &str, added: &AddedLines) -> Later {
        let lines = new_lines(content, &added.committed).take(MAX_LINES_TO_COMPARE);
        Later {
            letters: letters(content),
            lines: lines.map(Line::of).collect(),
        }
    }

    /// Searching the whole text finds a line that a formatter has wrapped or joined.
    fn has(&self, line: &Line, added: &AddedLines) -> bool {
        let is_distinct = line.letters.len() >= SHORTEST_TO_SEARCH
            && !added.committed_letters.contains(&line.letters);
        (is_distinct && self.letters.contains(&line.letters))
            || self.lines.iter().any(|other| other.letters == line.letters)
    }
}

fn new_lines<'t>(text: &'t str, committed: &BTreeSet<String>) -> impl Iterator<Item = &'t str> {
    text.lines().filter(|line| {
        let letters = letters(line);
        !letters.is_empty() && !committed.contains(&letters)
    })
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::AddedLines;

    const COMMITTED: &str = "import os\nSTATE = 'committed'\n";
    const WORK: &str = "import os\nSTATE = describe('an afternoon', 'of work')\n";

    #[test]
    fn reformatted_and_edited_lines_are_left() {
        let added = AddedLines::between(COMMITTED, WORK);
        for later in [
            "import os\nSTATE = describe(\"an afternoon\", \"of work\");\n",
            "STATE = describe(\n    'an afternoon',\n    'of work',\n)\n",
            "import os\nSTATE = describe('an evening', 'of work')\n",
        ] {
            assert!(added.any_is_left_in(later), "{later}");
        }
    }

    #[test]
    fn committed_lines_do_not_stand_in_for_added_ones() {
        let added = AddedLines::between(COMMITTED, WORK);
        for later in ["", COMMITTED, "import os\nSTATE = 'generated'\n"] {
            assert!(!added.any_is_left_in(later), "{later}");
        }
    }

    #[test]
    fn a_template_does_not_hold_a_secret() {
        let added = AddedLines::between("", "KEY=1\nAPI_TOKEN=abc\n");
        assert!(!added.any_is_left_in("KEY=\nAPI_TOKEN=\n"));
    }

    #[test]
    fn one_common_line_does_not_make_a_move() {
        let added = AddedLines::between("", "import pathlib\nfirst = 1\nsecond = 2\n");
        assert!(!added.most_are_in("import pathlib\nother = 3\n"));
        assert!(added.most_are_in("import pathlib\nfirst = 1\nthird = 3\n"));
    }
}
