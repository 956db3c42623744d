//! Which lines of which files a call has shown the model.
//!
//! A read tool says what it showed. A command may have failed halfway, or had its output cut, so its
//! output is searched for the lines that it was asked to print.

use std::collections::BTreeSet;
use std::path::Path;

use super::patches;
use super::settlement::{FinishedCall, Settlement};
use crate::model::{Lines, Outcome, Status};
use crate::state::{PendingRead, Seen};
use crate::util::{LayoutHash, hash, paths};
use crate::workspace::Content;

/// No more of a command's output than this is compared with a file.
const MAX_COMPARED_LINES: usize = 500;
/// A shorter line, such as `}`, could come from any file.
const SHORTEST_TELLING_LINE: usize = 4;
/// Of a search's output, this many lines are looked at, for this many files.
const MAX_HIT_LINES: usize = 2000;
const MAX_HIT_FILES: usize = 100;
const MAX_NAME_BYTES: usize = 299;
/// A hit's name is tried from this many searched folders, and this many levels of each.
const MAX_SEARCHED_FOLDERS: usize = 4;
const FOLDER_LEVELS: usize = 3;

/// Lines `first` to `last`, counted from 1, of a file that has `total`.
#[derive(Clone, Copy)]
struct Range {
    first: usize,
    last: usize,
    total: usize,
}

/// How much of a file reached the model.
#[derive(Clone, Copy)]
enum Shown {
    Nothing,
    /// Some lines did, but we cannot say which.
    Glimpse,
    Lines(Range),
}

/// Notes the files that the call read, and those in which its searches found something.
pub fn settle(call: &FinishedCall, settlement: &mut Settlement) {
    for read in &call.pending().reads {
        settle_read(call, read, settlement);
    }
    if let Some(outcome) = call.outcome
        && !call.pending().searched.is_empty()
    {
        settle_search_hits(call, &outcome.text, settlement);
    }
    if let Some(outcome) = call.outcome
        && call.pending().prints_patch
    {
        for (path, hash) in patches::files_shown(call, &outcome.text) {
            note_seen(call, &path, hash, Shown::Glimpse, settlement);
        }
    }
}

fn settle_read(call: &FinishedCall, read: &PendingRead, settlement: &mut Settlement) {
    let Some(content) = call.workspace.content(&read.path) else {
        return;
    };
    let asked = asked_range(call, read, &content);
    let shown = match call.outcome {
        Some(outcome) => shown_in(outcome, call, read, &content, asked),
        None if call.pending().background => Shown::Nothing,
        None => asked.map_or(Shown::Glimpse, Shown::Lines),
    };
    if matches!(shown, Shown::Nothing) {
        return;
    }
    let hash = match read.hash {
        Some(hash_beforehand) if call.outcome.is_none() => hash_beforehand,
        _ => content.hash(),
    };
    note_seen(call, &read.path, hash, shown, settlement);
}

/// The lines that the call was to show, or `None` if they are not one range.
fn asked_range(call: &FinishedCall, read: &PendingRead, content: &Content) -> Option<Range> {
    let total = if content.is_complete() {
        content.lines().count()
    } else {
        usize::MAX
    };
    let lines = match call.outcome.and_then(|outcome| outcome.lines) {
        Some(reported) if !call.pending().through_shell => reported,
        _ => read.lines,
    };
    let (first, last) = match lines {
        Lines::All => (1, total),
        Lines::Range { first, last } => (first.max(1), last.unwrap_or(total)),
        Lines::Last(count) => (total.saturating_sub(count).saturating_add(1), total),
        Lines::Some => return None,
    };
    Some(Range { first, last, total })
}

fn shown_in(
    outcome: &Outcome,
    call: &FinishedCall,
    read: &PendingRead,
    content: &Content,
    asked: Option<Range>,
) -> Shown {
    let pending = call.pending();
    let output = outcome.text.as_str();
    let succeeded = matches!(call.status(), Status::Succeeded | Status::Unknown);
    // An output that was cut holds the whole range only if the tool says which lines it gave.
    let is_range_lost = (outcome.truncated || call.is_cut) && outcome.lines.is_none();
    let as_asked = match asked {
        Some(range) if !is_range_lost => Shown::Lines(range),
        _ => Shown::Glimpse,
    };

    let is_read_tool = !pending.through_shell && !read.maybe;
    if is_read_tool {
        return if succeeded { as_asked } else { Shown::Nothing };
    }
    if has_only_echoes(output, &pending.echoes) {
        // Either the file is empty or the host has left the output out.
        let did_read = succeeded && (!read.maybe || outcome.omitted);
        return if did_read { as_asked } else { Shown::Nothing };
    }
    if asked.is_some() && holds_all_lines(output, content, asked) {
        return as_asked;
    }
    let is_only_source = pending.reads.len() == 1 && pending.searched.is_empty();
    let must_be_in_output =
        succeeded && (!read.maybe || is_only_source || output.contains(paths::name(&read.path)));
    if must_be_in_output || holds_some_line(output, content, asked) {
        return Shown::Glimpse;
    }
    Shown::Nothing
}

/// Whether the output has nothing but what the command prints by itself.
fn has_only_echoes(output: &str, echoes: &[u64]) -> bool {
    output
        .lines()
        .map(str::trim)
        .all(|line| line.is_empty() || echoes.contains(&hash::stable(line)))
}

/// The lines of a range, or of the whole file, trimmed and without the blank ones.
fn lines_in(content: &Content, range: Option<Range>) -> impl Iterator<Item = &[u8]> {
    content
        .lines()
        .take(range.map_or(usize::MAX, |range| range.last))
        .skip(range.map_or(0, |range| range.first - 1))
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
}

/// Whether the output has the first and the last line, and is long enough for those between.
fn holds_all_lines(output: &str, content: &Content, range: Option<Range>) -> bool {
    holds_line(output, lines_in(content, range).last())
        && holds_line(output, lines_in(content, range).next())
        && output.len() >= lines_in(content, range).map(<[u8]>::len).sum()
}

fn holds_line(output: &str, line: Option<&[u8]>) -> bool {
    line.is_some_and(|line| output.contains(String::from_utf8_lossy(line).as_ref()))
}

fn holds_some_line(output: &str, content: &Content, range: Option<Range>) -> bool {
    let printed: BTreeSet<&str> = output
        .lines()
        .take(MAX_COMPARED_LINES)
        .map(without_line_number)
        .collect();
    lines_in(content, range)
        .filter(|line| line.len() >= SHORTEST_TELLING_LINE)
        .any(|line| printed.contains(String::from_utf8_lossy(line).as_ref()))
}

fn without_line_number(line: &str) -> &str {
    line.trim_start_matches(|c: char| {
        c.is_ascii_digit() || c.is_whitespace() || matches!(c, ':' | '-')
    })
    .trim_end()
}

/// Adds what was shown to what the agent knew of the same content.
fn note_seen(
    call: &FinishedCall,
    path: &Path,
    hash: LayoutHash,
    shown: Shown,
    settlement: &mut Settlement,
) {
    // A real result replaces what was assumed in its absence.
    let is_correction = call.open.assumed && call.outcome.is_some();
    let still_known = settlement
        .known(call, path)
        .filter(|seen| seen.hash == hash && !seen.outdated && seen.compactions == call.compactions);
    let mut seen = match still_known {
        Some(seen) if !is_correction => seen,
        _ => Seen {
            hash,
            compactions: call.compactions,
            ..Seen::default()
        },
    };
    if let Shown::Lines(range) = shown {
        seen.add(range.first, range.last, range.total);
    }
    settlement.seen.insert(path.to_owned(), seen);
}

/// A file has been glimpsed if a search's output names it before a line of its own.
fn settle_search_hits(call: &FinishedCall, output: &str, settlement: &mut Settlement) {
    let searched = &call.pending().searched;
    // A name starts from wherever the search ran, which is most often at or above what it searched.
    let mut bases = vec![call.open.cwd.as_path()];
    for dir in searched.iter().take(MAX_SEARCHED_FOLDERS) {
        bases.extend(dir.ancestors().take(FOLDER_LEVELS));
    }
    for name in names_of_hits(output) {
        for base in &bases {
            let path = paths::normalize(&base.join(name));
            if searched.iter().any(|dir| path.starts_with(dir))
                && let Some(content) = call.workspace.content(&path)
            {
                note_seen(call, &path, content.hash(), Shown::Glimpse, settlement);
                break;
            }
        }
    }
}

/// What stands before the first colon of each line, where that could be a file's name.
fn names_of_hits(output: &str) -> BTreeSet<&str> {
    let mut names = BTreeSet::new();
    for line in output.lines().take(MAX_HIT_LINES) {
        let line = line.trim().trim_start_matches("File: ");
        let name = line.split(':').next().unwrap_or_default();
        let is_line_number = name.parse::<u32>().is_ok();
        if !name.is_empty() && name.len() <= MAX_NAME_BYTES && !is_line_number {
            names.insert(name);
        }
        if names.len() == MAX_HIT_FILES {
            break;
        }
    }
    names
}
