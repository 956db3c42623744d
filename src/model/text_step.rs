//! What happens to a file's text between the disk and the model.
//!
//! `grep PORT .env | cut -d= -f2` is a read with two [`TextStep`]s. They are described here without
//! naming a program, so that `analysis/` can apply them to the real file and see what would be left.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

/// The part of a file that is read. Lines count from 1, and both ends of a range are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Lines {
    All,
    /// Without a `last` line, the range goes to the end of the file.
    Range {
        first: usize,
        last: Option<usize>,
    },
    /// This many lines at the end.
    Last(usize),
    /// A part that cannot be named.
    Some,
}

/// One thing that a filter does to its input. Patterns are extended regular expressions.
#[derive(Clone, Debug, PartialEq)]
pub enum TextStep {
    /// Keeps lines by their position.
    Lines(Lines),
    Match(LineMatch),
    /// Keeps these fields of each line, counted from 1.
    Fields {
        /// A pattern for what stands between two fields.
        separator: String,
        kept: Vec<RangeInclusive<usize>>,
        /// A line without a separator is kept whole, whichever fields are asked for.
        keeps_unsplit: bool,
    },
    /// Keeps these characters of each line, counted from 1.
    Characters(Vec<RangeInclusive<usize>>),
    Substitute(Substitution),
    /// Keeps parts of a JSON or YAML document, each named by the keys that lead to it.
    Select {
        kept: Vec<Vec<String>>,
        removed: Vec<Vec<String>>,
    },
    /// Puts each line's number and a tab before it.
    Number,
    /// Lines stay whole, but may be reordered, dropped or mixed with others.
    Shuffle,
    /// All that is left is printed, in a form that we do not know.
    Reformat,
    /// The text is not what the disk holds now, but an earlier version of the file.
    OtherVersion,
    /// Any part of the input may come out, in any form.
    Unknown,
}

impl TextStep {
    /// Whether it leaves only the names of some settings: the first field of each line, or nothing of a
    /// document but its keys and metadata. This is all that can be told where the text itself is not at hand.
    pub fn keeps_only_names(&self) -> bool {
        match self {
            TextStep::Fields {
                separator, kept, ..
            } => separator.contains(['=', ':']) && *kept == [1..=1],
            TextStep::Select { kept, .. } => kept
                .iter()
                .all(|path| path.iter().any(|key| key == "metadata")),
            _ => false,
        }
    }
}

/// Stands for any key, or any element of a list, in [`TextStep::Select`].
pub const ANY_KEY: &str = "*";

/// Keeps the lines that match one of the patterns.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineMatch {
    pub patterns: Vec<String>,
    /// It keeps those that match none instead.
    pub inverted: bool,
    /// How many lines are kept before and after each one that passes.
    pub before: usize,
    pub after: usize,
    /// Only the matches are printed, each on a line of its own.
    pub only_matches: bool,
    /// Each line is printed after its number.
    pub numbered: bool,
    /// The file or folder as the command spelled it, if each line is printed after its file's name.
    pub label: Option<String>,
}

/// Replaces what a pattern matches.
#[derive(Clone, Debug, PartialEq)]
pub struct Substitution {
    /// Other lines are left as they are.
    pub only_in: Option<LineMatch>,
    pub pattern: String,
    /// `&` stands for the match, and `\1` for its first group.
    pub replacement: String,
    /// It replaces every match in a line, and not just the first.
    pub is_global: bool,
    /// Lines in which nothing was replaced are not printed.
    pub drops_unchanged: bool,
}

impl TextStep {
    /// Takes out all that `pattern` matches.
    pub fn removing(pattern: String) -> TextStep {
        TextStep::Substitute(Substitution {
            only_in: None,
            pattern,
            replacement: String::new(),
            is_global: true,
            drops_unchanged: false,
        })
    }

    /// The steps of a program of which we know only which lines it takes.
    pub fn taking(lines: Lines) -> Vec<TextStep> {
        match lines {
            Lines::All => Vec::new(),
            Lines::Some => vec![TextStep::Unknown],
            lines => vec![TextStep::Lines(lines)],
        }
    }
}

impl LineMatch {
    pub fn of(pattern: impl Into<String>, inverted: bool) -> LineMatch {
        LineMatch {
            patterns: vec![pattern.into()],
            inverted,
            ..LineMatch::default()
        }
    }
}
