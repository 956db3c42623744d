//! What the results of tools have in common across hosts.

use crate::model::{Lines, Outcome, Status};

/// A result whose status follows from its exit code, if it has one, and from the host's own flag.
pub fn outcome(text: String, exit_code: Option<i32>, failed: bool) -> Outcome {
    let failed = failed || exit_code.is_some_and(|code| code != 0);
    let status = if failed {
        Status::Failed
    } else {
        Status::Succeeded
    };
    Outcome {
        status,
        exit_code,
        truncated: is_cut(&text),
        text,
        ..Outcome::default()
    }
}

/// Whether a host left its mark where it dropped part of the text: `... [12 lines truncated] ...`.
fn is_cut(text: &str) -> bool {
    const MARKS: [&str; 7] = [
        " lines truncated]",
        " characters truncated]",
        " tokens truncated…",
        "[OUTPUT TRUNCATED",
        "<response clipped>",
        "<persisted-output>",
        "[output truncated",
    ];
    // No host lets more through, so a longer text is whole and need not be searched.
    text.len() < 200_000 && MARKS.iter().any(|mark| text.contains(mark))
}

/// The number with which `text` starts.
pub fn leading_number<T: std::str::FromStr>(text: &str) -> Option<T> {
    let digits = text
        .strip_prefix('-')
        .unwrap_or(text)
        .trim_start_matches(|c: char| c.is_ascii_digit());
    text[..text.len() - digits.len()].parse().ok()
}

/// The lines from `first` to `last` of a file that has `total`.
pub fn page(first: usize, last: usize, total: Option<usize>) -> Lines {
    match total {
        Some(total) if first <= 1 && last >= total => Lines::All,
        Some(total) if last >= total => Lines::Range { first, last: None },
        _ => Lines::Range {
            first,
            last: Some(last),
        },
    }
}

/// The lines named in a notice such as `Showing lines 2-4 of 10`.
pub fn shown_lines(notice: &str) -> Option<Lines> {
    let (_, rest) = notice.split_once("howing ")?;
    let (first, rest) = rest.trim_start_matches("lines ").split_once('-')?;
    let total = rest
        .split_once(" of ")
        .and_then(|(_, total)| leading_number(total));
    Some(page(first.parse().ok()?, leading_number(rest)?, total))
}
