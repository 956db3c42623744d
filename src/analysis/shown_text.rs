//! Applies a read's [`TextStep`]s to a file's text, to see whether a secret would be left in it.
//!
//! Each byte carries a mark that says whether it is part of a secret, and the marks move with the
//! bytes. Where a step cannot be followed exactly we keep more than the real program would, never less.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use regex_lite::{Captures, Regex};

use crate::model::{ANY_KEY, LineMatch, Lines, Substitution, TextStep};
use crate::util::secrets::SecretValue;

/// A search with more patterns than this is not followed.
const MAX_PATTERNS: usize = 20;
/// Nor is a substitution that makes the text longer than this.
const MAX_BYTES: usize = 256 << 10;
/// The first few characters of a long secret tell only its kind, and agents print them for that.
const GLIMPSE_BYTES: usize = 4;
const LONG_SECRET_BYTES: usize = 20;

/// A file, and the secrets in it.
pub struct Source<'a> {
    pub text: &'a str,
    pub secrets: &'a [SecretValue],
    /// The file's path within the folder that is searched. It is empty if the file itself was named.
    pub below: &'a Path,
    /// Whether the steps get this text alone, and as it is now. Only then do positions count.
    pub is_whole_input: bool,
    /// Less of a secret than this on one line does not count.
    pub fewest_bytes: usize,
}

/// What would come of a read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    NoSecret,
    Secret,
    /// A secret gets as far as a step that we cannot follow.
    PerhapsSecret,
}

/// What is left of the secrets in `source` after `steps`.
pub fn after_steps(source: &Source, steps: &[TextStep]) -> Shown {
    if let [TextStep::Select { kept, removed }, ..] = steps {
        return selection(source.secrets, kept, removed);
    }
    let mut text = MarkedText::of(source);
    let steps = steps.strip_suffix(&[TextStep::Reformat]).unwrap_or(steps);
    for step in steps {
        if !text.has_secret(source.fewest_bytes) {
            return Shown::NoSecret;
        }
        if text.apply(step, source.below).is_none() {
            return Shown::PerhapsSecret;
        }
        // What a search prints of several files is all mixed from here on.
        text.has_true_positions &= source.is_whole_input;
    }
    if text.has_secret(source.fewest_bytes) {
        Shown::Secret
    } else {
        Shown::NoSecret
    }
}

fn selection(secrets: &[SecretValue], kept: &[Vec<String>], removed: &[Vec<String>]) -> Shown {
    let is_selected = secrets.iter().any(|secret| {
        kept.iter().any(|path| may_overlap(path, &secret.keys))
            && !removed.iter().any(|path| secret.keys.starts_with(path))
    });
    if is_selected {
        Shown::PerhapsSecret
    } else {
        Shown::NoSecret
    }
}

/// Whether one path may lead into the other. Positions in lists are not known for every format, so
/// they are left out of both.
fn may_overlap(path: &[String], keys: &[String]) -> bool {
    let (Some(wanted), Some(key)) = (path.first(), keys.first()) else {
        return true;
    };
    if key.parse::<usize>().is_ok() {
        return may_overlap(path, &keys[1..]);
    }
    let is_position = wanted == ANY_KEY || wanted.parse::<usize>().is_ok();
    ((wanted == key || wanted == ANY_KEY) && may_overlap(&path[1..], &keys[1..]))
        || (is_position && may_overlap(&path[1..], keys))
}

struct MarkedText {
    lines: Vec<MarkedLine>,
    /// False once the real text may have other lines, or these in another order.
    has_true_positions: bool,
}

#[derive(Clone, Default)]
struct MarkedLine {
    text: String,
    /// One for each byte of `text`.
    is_secret: Vec<bool>,
}

impl MarkedText {
    fn of(source: &Source) -> MarkedText {
        let mut whole = MarkedLine::plain(source.text);
        for secret in source.secrets {
            let Range { mut start, end } = secret.place;
            if end - start >= LONG_SECRET_BYTES {
                start += GLIMPSE_BYTES;
            }
            whole.is_secret[start..end].fill(true);
        }
        let mut lines = Vec::new();
        let mut start = 0;
        for line in source.text.split_terminator('\n') {
            lines.push(whole.part(start..start + line.len()));
            start += line.len() + 1;
        }
        MarkedText {
            lines,
            has_true_positions: true,
        }
    }

    fn has_secret(&self, fewest_bytes: usize) -> bool {
        let mut lines = self.lines.iter();
        lines.any(|line| line.is_secret.iter().filter(|mark| **mark).count() >= fewest_bytes)
    }

    /// `None` if the step cannot be followed.
    fn apply(&mut self, step: &TextStep, below: &Path) -> Option<()> {
        match step {
            TextStep::Lines(lines) => self.keep_lines(*lines),
            TextStep::Match(search) => self.keep_matches(search, below)?,
            TextStep::Fields {
                separator,
                kept,
                keeps_unsplit,
            } => {
                let separator = Regex::new(separator).ok()?;
                for line in &mut self.lines {
                    if !keeps_unsplit || separator.is_match(&line.text) {
                        *line = line.fields(&separator, kept);
                    }
                }
            }
            TextStep::Characters(kept) => {
                for line in &mut self.lines {
                    *line = line.characters(kept);
                }
            }
            TextStep::Substitute(substitution) => self.substitute(substitution)?,
            TextStep::Number => {
                for (index, line) in self.lines.iter_mut().enumerate() {
                    *line = line.after(&format!("{:6}\t", index + 1));
                }
            }
            TextStep::Shuffle => self.has_true_positions = false,
            TextStep::Select { .. }
            | TextStep::Reformat
            | TextStep::OtherVersion
            | TextStep::Unknown => return None,
        }
        Some(())
    }

    fn keep_lines(&mut self, lines: Lines) {
        let count = self.lines.len();
        let (skipped, end) = match lines {
            _ if !self.has_true_positions => return,
            Lines::Range { first, last } => (first.saturating_sub(1), last.unwrap_or(count)),
            Lines::Last(last) => (count.saturating_sub(last), count),
            Lines::All | Lines::Some => return,
        };
        self.lines.truncate(end);
        self.lines.drain(..skipped.min(self.lines.len()));
    }

    fn keep_matches(&mut self, search: &LineMatch, below: &Path) -> Option<()> {
        let regex = compile(search)?;
        let has_context = search.before > 0 || search.after > 0;
        if has_context && !self.has_true_positions {
            return None;
        }
        let hits: Vec<usize> = (0..self.lines.len())
            .filter(|&index| regex.is_match(&self.lines[index].text) != search.inverted)
            .collect();
        let mut printed = Vec::new();
        for (index, line) in self.lines.iter().enumerate() {
            let nearest = hits.partition_point(|hit| hit.saturating_add(search.after) < index);
            let is_printed = hits
                .get(nearest)
                .is_some_and(|hit| hit.saturating_sub(search.before) <= index);
            if !is_printed {
                continue;
            }
            let prefix = prefix_of_match(search, below, index + 1);
            if search.only_matches {
                let matches = regex.find_iter(&line.text).filter(|it| !it.is_empty());
                printed.extend(matches.map(|found| line.part(found.range()).after(&prefix)));
            } else {
                printed.push(line.after(&prefix));
            }
        }
        self.lines = printed;
        // Groups of context are printed with a line of dashes between them.
        self.has_true_positions &= !has_context;
        Some(())
    }

    fn substitute(&mut self, substitution: &Substitution) -> Option<()> {
        let regex = Regex::new(&substitution.pattern).ok()?;
        let condition = match &substitution.only_in {
            Some(search) => Some((compile(search)?, search.inverted)),
            None => None,
        };
        let mut room = MAX_BYTES;
        for line in std::mem::take(&mut self.lines) {
            let is_meant = condition
                .as_ref()
                .is_none_or(|(regex, inverted)| regex.is_match(&line.text) != *inverted);
            if is_meant && regex.is_match(&line.text) {
                let changed = line.substituted(&regex, substitution, room)?;
                room = room.checked_sub(changed.text.len())?;
                self.lines.push(changed);
            } else if !substitution.drops_unchanged {
                self.lines.push(line);
            }
        }
        Some(())
    }
}

fn compile(search: &LineMatch) -> Option<Regex> {
    if search.patterns.is_empty() || search.patterns.len() > MAX_PATTERNS {
        return None;
    }
    let patterns = search.patterns.iter();
    let choices: Vec<String> = patterns.map(|pattern| format!("(?:{pattern})")).collect();
    Regex::new(&choices.join("|")).ok()
}

/// The `file:12:` that a search prints before a line. A later filter may go by it.
fn prefix_of_match(search: &LineMatch, below: &Path, number: usize) -> String {
    let mut prefix = match &search.label {
        Some(label) if below.as_os_str().is_empty() => format!("{label}:"),
        Some(label) => format!("{}:", Path::new(label).join(below).display()),
        None => String::new(),
    };
    if search.numbered {
        prefix.push_str(&format!("{number}:"));
    }
    prefix
}

impl MarkedLine {
    fn plain(text: &str) -> MarkedLine {
        MarkedLine {
            text: text.to_owned(),
            is_secret: vec![false; text.len()],
        }
    }

    fn part(&self, place: Range<usize>) -> MarkedLine {
        let mut part = MarkedLine::default();
        part.push_from(self, place);
        part
    }

    fn after(&self, prefix: &str) -> MarkedLine {
        let mut line = MarkedLine::plain(prefix);
        line.push_from(self, 0..self.text.len());
        line
    }

    fn push_from(&mut self, other: &MarkedLine, place: Range<usize>) {
        self.text.push_str(&other.text[place.clone()]);
        self.is_secret.extend(&other.is_secret[place]);
    }

    fn fields(&self, separator: &Regex, kept: &[RangeInclusive<usize>]) -> MarkedLine {
        let length = self.text.len();
        let gaps = separator.find_iter(&self.text).map(|gap| gap.range());
        let mut line = MarkedLine::default();
        let mut gap_before = 0..0;
        let mut is_first = true;
        for (index, gap) in gaps.chain(std::iter::once(length..length)).enumerate() {
            if is_among(kept, index + 1) {
                let start = if is_first {
                    gap_before.end
                } else {
                    gap_before.start
                };
                line.push_from(self, start..gap.start);
                is_first = false;
            }
            gap_before = gap;
        }
        line
    }

    fn characters(&self, kept: &[RangeInclusive<usize>]) -> MarkedLine {
        let mut line = MarkedLine::default();
        for (index, (at, c)) in self.text.char_indices().enumerate() {
            if is_among(kept, index + 1) {
                line.push_from(self, at..at + c.len_utf8());
            }
        }
        line
    }

    /// `None` if the line grows beyond `room`.
    fn substituted(&self, regex: &Regex, how: &Substitution, room: usize) -> Option<MarkedLine> {
        let most = if how.is_global { usize::MAX } else { 1 };
        let mut line = MarkedLine::default();
        let mut kept_from = 0;
        for groups in regex.captures_iter(&self.text).take(most) {
            let found = groups.get(0)?;
            line.push_from(self, kept_from..found.start());
            line.push_replacement(self, &groups, &how.replacement);
            kept_from = found.end();
            if line.text.len() > room {
                return None;
            }
        }
        line.push_from(self, kept_from..self.text.len());
        Some(line)
    }

    fn push_replacement(&mut self, old: &MarkedLine, groups: &Captures, replacement: &str) {
        let mut chars = replacement.chars();
        while let Some(c) = chars.next() {
            let escaped = if c == '\\' { chars.next() } else { None };
            let group = if c == '&' {
                Some(0)
            } else {
                escaped.and_then(|digit| digit.to_digit(10))
            };
            if let Some(group) = group {
                let place = groups.get(group as usize).map_or(0..0, |it| it.range());
                self.push_from(old, place);
            } else {
                self.text.push(escaped.unwrap_or(c));
                self.is_secret.resize(self.text.len(), false);
            }
        }
    }
}

fn is_among(ranges: &[RangeInclusive<usize>], number: usize) -> bool {
    ranges.iter().any(|range| range.contains(&number))
}
