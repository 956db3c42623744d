//! The text that a call puts into a file, where the call itself shows it.
//!
//! Tools and commands spell an edit in many ways. Each becomes a list of [`TextChange`]s, which
//! `analysis/diffs/` applies to the file to learn which lines come and go.

/// One step in changing a file's text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TextChange {
    /// The file's whole new text.
    Whole(String),
    /// The file is replaced by this text and by more that is not known, such as a program's output.
    Partly(String),
    Append(String),
    /// `new` takes the place of the first `old`, or of every one.
    Replace {
        old: String,
        new: String,
        everywhere: bool,
    },
    /// Lines go in after the line with this number. After line 0 is at the top.
    Insert {
        after_line: usize,
        text: String,
    },
    Hunk(Hunk),
    /// A notebook's cell gets this source. A new cell has no `id`.
    Cell {
        id: Option<String>,
        source: String,
    },
}

/// A part of a patch: some whole lines of the file, and the lines that take their place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Hunk {
    /// How many lines come before it once the earlier hunks are applied, if the patch says.
    pub lines_before: Option<usize>,
    /// A line that comes somewhere before it, such as the head of its function.
    pub heading: Option<String>,
    pub old: String,
    pub new: String,
}

impl Hunk {
    /// Takes in a line of a patch, which starts with `-`, `+` or a blank. Any other is ignored.
    pub fn push(&mut self, line: &str) {
        let (is_old, is_new) = match line.chars().next() {
            Some('-') => (true, false),
            Some('+') => (false, true),
            // Editors and models drop the blank in front of an empty line.
            Some(' ') | None => (true, true),
            Some(_) => return,
        };
        let text = line.get(1..).unwrap_or_default();
        if is_old {
            self.old.extend([text, "\n"]);
        }
        if is_new {
            self.new.extend([text, "\n"]);
        }
    }
}
