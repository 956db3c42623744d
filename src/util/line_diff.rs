//! Which lines one version of a text has and another lacks.
//!
//! Rules about content must not blame a change for old code. So a line that has only moved is neither
//! added nor removed, and one that has only been laid out anew is listed apart. That also makes the
//! comparison linear: lines are counted, and never aligned.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

/// Equal text is skipped in blocks of this many bytes, which the processor compares at once.
const BLOCK_BYTES: usize = 256;
/// Of the part that differs, further lines are not compared. That bounds the memory that a huge write takes.
const MAX_LINES: usize = 200_000;

/// A line, without its ending.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    /// Counted from 1. `None` if the line's place in its file is not known.
    pub number: Option<usize>,
    pub text: String,
}

/// A line that has changed only as a formatter would: in white space, its kind of quotes, or a last `;` or `,`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reformatted {
    pub old: Line,
    pub new: Line,
}

/// The difference between two texts. Each list is in the order of its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct LineDiff {
    /// Numbered as in the new text.
    pub added: Vec<Line>,
    /// Numbered as in the old text.
    pub removed: Vec<Line>,
    pub reformatted: Vec<Reformatted>,
}

/// A line that has no partner in the other text yet, with its number.
type Unpaired<'t> = (usize, &'t str);

impl LineDiff {
    /// Compares two texts. Whether lines end in LF or in CRLF makes no difference.
    pub fn between(old: &str, new: &str) -> LineDiff {
        let start = shared_start(old, new);
        let end = shared_end(&old[start..], &new[start..]);
        let first = count_lines(&old[..start]) + 1;
        let mut removed = numbered(&old[start..old.len() - end], first);
        let mut added = numbered(&new[start..new.len() - end], first);

        take_pairs(&mut removed, &mut added, |line| line);
        let reformatted = take_pairs(&mut removed, &mut added, without_layout);
        LineDiff {
            added: added.into_iter().map(line).collect(),
            removed: removed.into_iter().map(line).collect(),
            reformatted: reformatted
                .into_iter()
                .map(|(old, new)| Reformatted {
                    old: line(old),
                    new: line(new),
                })
                .collect(),
        }
    }

    /// Adds the difference between two pieces of the same file whose place in it is not known.
    pub fn add_unplaced(&mut self, old: &str, new: &str) {
        let mut more = LineDiff::between(old, new);
        let pairs = more.reformatted.iter_mut();
        let reformatted = pairs.flat_map(|pair| [&mut pair.old, &mut pair.new]);
        for line in reformatted.chain(&mut more.added).chain(&mut more.removed) {
            line.number = None;
        }
        self.added.extend(more.added);
        self.removed.extend(more.removed);
        self.reformatted.extend(more.reformatted);
    }
}

/// How many line breaks there are in `text`.
pub fn count_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count()
}

fn numbered(text: &str, first: usize) -> Vec<Unpaired<'_>> {
    (first..).zip(text.lines()).take(MAX_LINES).collect()
}

fn line((number, text): Unpaired) -> Line {
    Line {
        number: Some(number),
        text: text.to_owned(),
    }
}

/// The length in bytes of the whole lines with which both texts start.
fn shared_start(old: &str, new: &str) -> usize {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let blocks = old
        .chunks_exact(BLOCK_BYTES)
        .zip(new.chunks_exact(BLOCK_BYTES));
    let mut length = blocks.take_while(|(a, b)| a == b).count() * BLOCK_BYTES;
    let rest = old[length..].iter().zip(&new[length..]);
    length += rest.take_while(|(a, b)| a == b).count();
    memchr::memrchr(b'\n', &old[..length]).map_or(0, |line_break| line_break + 1)
}

/// The length in bytes of the whole lines with which both texts end.
fn shared_end(old: &str, new: &str) -> usize {
    let (old, new) = (old.as_bytes(), new.as_bytes());
    let blocks = old
        .rchunks_exact(BLOCK_BYTES)
        .zip(new.rchunks_exact(BLOCK_BYTES));
    let mut length = blocks.take_while(|(a, b)| a == b).count() * BLOCK_BYTES;
    let rest = old
        .iter()
        .rev()
        .skip(length)
        .zip(new.iter().rev().skip(length));
    length += rest.take_while(|(a, b)| a == b).count();

    let starts_line =
        |text: &[u8]| matches!(text[..text.len() - length].last(), None | Some(b'\n'));
    if starts_line(old) && starts_line(new) {
        return length;
    }
    memchr::memchr(b'\n', &old[old.len() - length..])
        .map_or(0, |line_break| length - line_break - 1)
}

fn without_layout(line: &str) -> Vec<u8> {
    let bytes = line.trim_end().trim_end_matches([';', ',']).bytes();
    let kept = bytes.filter(|byte| !byte.is_ascii_whitespace());
    kept.map(|byte| if byte == b'\'' { b'"' } else { byte })
        .collect()
}

/// Takes the lines that have the same `key` in both lists out of them, and returns them in pairs.
fn take_pairs<'t, Key: Eq + Hash>(
    old: &mut Vec<Unpaired<'t>>,
    new: &mut Vec<Unpaired<'t>>,
    key: impl Fn(&'t str) -> Key,
) -> Vec<(Unpaired<'t>, Unpaired<'t>)> {
    if old.is_empty() || new.is_empty() {
        return Vec::new();
    }
    let mut waiting: HashMap<Key, VecDeque<Unpaired>> = HashMap::with_capacity(old.len());
    for line in old.drain(..) {
        waiting.entry(key(line.1)).or_default().push_back(line);
    }
    let mut pairs = Vec::new();
    new.retain(|&line| {
        let partner = waiting.get_mut(&key(line.1)).and_then(VecDeque::pop_front);
        pairs.extend(partner.map(|partner| (partner, line)));
        partner.is_none()
    });
    old.extend(waiting.into_values().flatten());
    old.sort_unstable();
    pairs
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn shown(old: &str, new: &str) -> Vec<String> {
        let diff = LineDiff::between(old, new);
        let show = |sign, line: &Line| format!("{sign}{} {}", line.number.unwrap(), line.text);
        let removed = diff.removed.iter().map(|line| show('-', line));
        let added = diff.added.iter().map(|line| show('+', line));
        let reformatted = diff.reformatted.iter().map(|pair| show('~', &pair.new));
        removed.chain(added).chain(reformatted).collect()
    }

    #[test]
    fn lines_are_whole_and_numbered_in_their_own_text() {
        assert_eq!(
            shown("a\nxé\nc\n", "a\nn\nyé\nc\n"),
            ["-2 xé", "+2 n", "+3 yé"]
        );
        assert_eq!(shown("a\nb\n", "a\nab\n"), ["-2 b", "+2 ab"]);
        assert_eq!(shown("a\nb\n", "a\na\nb\n"), ["+2 a"]);
    }

    #[test]
    fn old_lines_are_not_added_by_moving_or_indenting_them() {
        assert!(shown("a\nb\nc\n", "c\na\nb\n").is_empty());
        assert!(shown("a\r\nb\r\n", "a\nb").is_empty());
        assert_eq!(shown("a\n", "if x:\n  a\n"), ["+1 if x:", "~2   a"]);
        assert_eq!(shown("f( 'a' )\n", "f(\"a\");\n"), ["~1 f(\"a\");"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: prop::test_runner::RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_old_lines_and_the_difference_make_the_new_lines(
            shared in "[abé\n]{0,600}",
            old in "[abéè\n]{0,12}",
            new in "[abéè\n]{0,12}",
        ) {
            let (old, new) = (format!("{shared}{old}{shared}"), format!("{shared}{new}{shared}"));
            let diff = LineDiff::between(&old, &new);
            for (lines, text) in [(&diff.added, &new), (&diff.removed, &old)] {
                for line in lines {
                    prop_assert_eq!(text.lines().nth(line.number.unwrap() - 1), Some(&*line.text));
                }
            }
            let mut left: Vec<&str> = old.lines().chain(diff.added.iter().map(|line| &*line.text)).collect();
            let mut right: Vec<&str> = new.lines().chain(diff.removed.iter().map(|line| &*line.text)).collect();
            left.sort_unstable();
            right.sort_unstable();
            prop_assert_eq!(left, right);
        }
    }
}
