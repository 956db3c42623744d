//! Builds the `Outcome` of a call from what a host reports.
//!
//! Hosts wrap results in their own ways, and each host's file unwraps them. What is left is alike
//! everywhere: a text, perhaps an exit code, and notices that the text was cut or is one page of many.

use std::str::FromStr;

use crate::model::{Lines, Outcome, Status};

/// What hosts leave where they dropped part of a text, as in `... [12 lines truncated] ...`.
const TRUNCATION_MARKS: &[&str] = &[
    " lines truncated]",
    " characters truncated]",
    " tokens truncated…",
    "[OUTPUT TRUNCATED",
    "<response clipped>",
    "<persisted-output>",
    "[output truncated",
];

/// No host lets this much through when it cuts, so a longer text is whole and need not be searched.
const MAX_TRUNCATED_BYTES: usize = 200_000;

/// A result that failed if its exit code is not 0, or if the host says that it `failed`.
pub fn outcome(text: String, exit_code: Option<i32>, failed: bool) -> Outcome {
    let status = if failed || exit_code.is_some_and(|code| code != 0) {
        Status::Failed
    } else {
        Status::Succeeded
    };
    Outcome {
        status,
        exit_code,
        truncated: is_truncated(&text),
        text,
        ..Outcome::default()
    }
}

/// The result of a tool that succeeded, and has no exit code.
pub fn success(text: String) -> Outcome {
    outcome(text, None, false)
}

/// A tool's own error.
pub fn failure(text: String) -> Outcome {
    outcome(text, None, true)
}

/// A result that is the host's own remark and not a tool's output, so it is never marked as cut.
pub fn remark(status: Status, text: String) -> Outcome {
    Outcome {
        status,
        text,
        ..Outcome::default()
    }
}

/// The result of a command in a host that mentions an exit code only if it is not 0.
pub fn command(output: String, mentioned_exit_code: Option<i32>, was_killed: bool) -> Outcome {
    let implied_exit_code = if was_killed { None } else { Some(0) };
    outcome(
        output,
        mentioned_exit_code.or(implied_exit_code),
        was_killed,
    )
}

/// The result of a read, with the `lines` that it showed if the host tells.
pub fn read(text: String, lines: Option<Lines>) -> Outcome {
    Outcome {
        text,
        lines,
        ..Outcome::default()
    }
}

fn is_truncated(text: &str) -> bool {
    text.len() < MAX_TRUNCATED_BYTES && TRUNCATION_MARKS.iter().any(|mark| text.contains(mark))
}

/// The whole number, perhaps negative, with which `text` starts.
pub fn leading_number<T: FromStr>(text: &str) -> Option<T> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let after_digits = unsigned.trim_start_matches(|c: char| c.is_ascii_digit());
    text[..text.len() - after_digits.len()].parse().ok()
}

/// The lines from `first` to `last` of a file that has `total` lines.
pub fn page(first: usize, last: usize, total: Option<usize>) -> Lines {
    let reaches_end = total.is_some_and(|total| last >= total);
    if !reaches_end {
        return Lines::Range {
            first,
            last: Some(last),
        };
    }
    if first <= 1 {
        return Lines::All;
    }
    Lines::Range { first, last: None }
}

/// The lines named in a notice such as `Showing lines 2-4 of 10`.
pub fn shown_lines(notice: &str) -> Option<Lines> {
    // The first letter is left out, since only some hosts write it as a capital.
    let (_, range) = notice.split_once("howing ")?;
    let (first, rest) = range.trim_start_matches("lines ").split_once('-')?;
    let total = rest
        .split_once(" of ")
        .and_then(|(_, total)| leading_number(total));
    Some(page(first.parse().ok()?, leading_number(rest)?, total))
}
