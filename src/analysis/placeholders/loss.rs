//! Whether code has gone from the place where a comment says that it still is.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use super::comment;
use super::wording::{self, Certainty};
use crate::analysis::diffs::FileDiff;
use crate::util::line_diff::Line;

const PROSE_EXTENSIONS: &[&str] = &[
    "md", "mdx", "mdc", "markdown", "rst", "txt", "adoc", "org", "diff", "patch",
];
/// A page may well quote a placeholder, so there it takes the loss of this many lines.
const MIN_LOST_PROSE_LINES: usize = 10;
/// Further comments of one file are not looked into.
const MAX_CANDIDATES: usize = 20;

/// A comment that stands where code was.
pub struct Placeholder<'d> {
    pub line: &'d Line,
    /// How many lines of code are gone from there.
    pub lost_lines: usize,
}

/// The lines of code that a change removes and adds at one place.
struct Exchange {
    removed: usize,
    added: usize,
}

/// The first comment that the change puts in the place of code.
pub fn find(diff: &FileDiff) -> Option<Placeholder<'_>> {
    if !diff
        .lines
        .removed
        .iter()
        .any(|line| comment::is_code(&line.text))
    {
        return None;
    }
    let is_prose = is_prose(&diff.path);
    let candidates = diff
        .lines
        .added
        .iter()
        .filter_map(|line| Some((line, certainty(line)?)));
    for (line, certainty) in candidates.take(MAX_CANDIDATES) {
        if diff
            .before
            .lines()
            .any(|old| old.trim() == line.text.trim())
        {
            continue;
        }
        let Exchange { removed, added } = exchange_at(diff, line);
        let is_loss = match certainty {
            _ if is_prose => {
                certainty == Certainty::Certain
                    && removed >= MIN_LOST_PROSE_LINES + added
                    && is_pages_own(diff, line)
            }
            Certainty::Certain => removed > added || removed >= 4,
            Certainty::Possible => removed >= 2 + 8 * added,
        };
        if is_loss {
            return Some(Placeholder {
                line,
                lost_lines: removed,
            });
        }
    }
    None
}

fn certainty(line: &Line) -> Option<Certainty> {
    wording::certainty(comment::in_line(&line.text).or_else(|| comment::unmarked(&line.text))?)
}

fn is_prose(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_build_file = path.ends_with("CMakeLists.txt") || path.ends_with("requirements.txt");
    !is_build_file
        && PROSE_EXTENSIONS
            .iter()
            .any(|prose| extension.eq_ignore_ascii_case(prose))
}

/// Whether the line speaks of the page itself, and is no heading or part of a listing.
fn is_pages_own(diff: &FileDiff, line: &Line) -> bool {
    let Some(number) = line.number else {
        return false;
    };
    let above = diff.after.lines().take(number);
    let fences =
        above.filter(|text| text.trim_start().starts_with("```") || text.starts_with("~~~"));
    fences.count() % 2 == 0
        && ["<!--", "[", "...", "…"]
            .iter()
            .any(|start| line.text.starts_with(start))
}

fn exchange_at(diff: &FileDiff, comment: &Line) -> Exchange {
    let gap = comment.number.map(|number| Gap::around(diff, number));
    let count = |lines: &[Line], range: Option<&Range<usize>>| {
        let is_there = |line: &&Line| match (line.number, range) {
            (Some(number), Some(range)) => range.contains(&number),
            (number, range) => number.is_none() && range.is_none(),
        };
        let code = lines
            .iter()
            .filter(is_there)
            .filter(|line| comment::is_code(&line.text));
        code.filter(|line| certainty(line).is_none()).count()
    };
    Exchange {
        removed: count(&diff.lines.removed, gap.as_ref().map(|gap| &gap.before)),
        added: count(&diff.lines.added, gap.as_ref().map(|gap| &gap.after)),
    }
}

/// The numbers of the lines between two that a change has left alone.
struct Gap {
    before: Range<usize>,
    after: Range<usize>,
}

impl Gap {
    /// Its ends are the nearest lines that the old text has exactly once, so they are surely the same.
    fn around(diff: &FileDiff, number: usize) -> Gap {
        let mut only_place: HashMap<&str, Option<usize>> = HashMap::new();
        for (old_number, text) in (1..).zip(diff.before.lines()) {
            only_place
                .entry(text.trim())
                .and_modify(|place| *place = None)
                .or_insert(Some(old_number));
        }
        let added: HashSet<usize> = diff
            .lines
            .added
            .iter()
            .filter_map(|line| line.number)
            .collect();
        let mut gap = Gap {
            before: 0..usize::MAX,
            after: 0..usize::MAX,
        };
        for (new_number, text) in (1..).zip(diff.after.lines()) {
            let Some(&Some(old_number)) = only_place.get(text.trim()) else {
                continue;
            };
            // A lone bracket may be that of any block.
            if added.contains(&new_number) || !text.contains(char::is_alphanumeric) {
                continue;
            }
            if new_number < number {
                (gap.before.start, gap.after.start) = (old_number, new_number);
            } else if old_number > gap.before.start {
                (gap.before.end, gap.after.end) = (old_number, new_number);
                break;
            }
        }
        gap
    }
}
