//! The lines of a change that a team's rule about content objects to.
//!
//! It takes no `Context`, so that a live call, a commit, `toolrail check --staged` and `toolrail test`
//! are all judged by this code.

use std::ops::Range;
use std::path::Path;

use super::diffs::FileDiff;
use super::policy_files;
use crate::policy::{LinePattern, Policy, TeamRule};
use crate::util::line_diff::{Line, LineDiff, count_lines};
use crate::util::secrets;
use crate::workspace::Workspace;

const MAX_QUOTED_CHARS: usize = 60;
/// A pattern that spans lines sees this many unchanged ones on either side of a change.
const CONTEXT_LINES: usize = 10;
/// Each further search of one text may read to its end, so their number is bounded.
const MAX_SPANNING_MATCHES: usize = 100;

/// A line that a rule does not want added, or not removed.
pub struct Breach<'d> {
    pub path: &'d Path,
    pub side: Side,
    pub line: &'d Line,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Added,
    Removed,
}

/// Whether the rule is about content, and about that of this file.
pub fn looks_at(rule: &TeamRule, path: &Path, workspace: &Workspace) -> bool {
    if !rule.is_about_content() {
        return false;
    }
    let place = workspace.place(path);
    let is_covered = if rule.write.is_empty() {
        place.relative.is_some()
    } else {
        rule.write.matches(&place)
    };
    // A policy holds the very patterns and examples that it forbids.
    is_covered
        && !rule.except.has_path(&place)
        && !policy_files::is_projects_policy(workspace, path)
}

/// The breaches in those files that the rule looks at.
pub fn breaches<'d>(
    rule: &TeamRule,
    diffs: &'d [FileDiff],
    workspace: &Workspace,
) -> Vec<Breach<'d>> {
    diffs
        .iter()
        .filter(|diff| looks_at(rule, &diff.path, workspace))
        .flat_map(|diff| breaches_in(rule, diff, workspace))
        .collect()
}

/// The breaches in one file, wherever it is.
pub fn breaches_in<'d>(
    rule: &TeamRule,
    diff: &'d FileDiff,
    workspace: &Workspace,
) -> Vec<Breach<'d>> {
    let mut breaches = Vec::new();
    for (side, patterns) in [(Side::Added, &rule.adds), (Side::Removed, &rule.removes)] {
        let changed = changed_lines(&diff.lines, side);
        if changed.is_empty() {
            continue;
        }
        let text = match side {
            Side::Added => &diff.after,
            Side::Removed => &diff.before,
        };
        let mut lines = Vec::new();
        for pattern in patterns {
            if pattern.spans_lines() {
                lines.extend(spanning(pattern, &changed, text));
            } else {
                lines.extend(matching(pattern, &changed));
            }
            if let Some(error) = pattern.failure() {
                workspace.report_problem(format!("rule {} is not applied: {error}", rule.id));
            }
        }
        lines.sort_by_key(|line| (line.number, &line.text));
        lines.dedup();
        let path = &diff.path;
        breaches.extend(lines.into_iter().map(|line| Breach { path, side, line }));
    }
    breaches
}

/// The line in backticks, for a message. Nothing is quoted of a file that may not be read.
pub fn quote(policy: &Policy, workspace: &Workspace, path: &Path, line: &Line) -> String {
    let place = workspace.place(path);
    let is_private = secrets::is_secret_file(path)
        || policy.files.secret.matches(&place)
        || policy.files.deny_read.matches(&place)
        || policy
            .files
            .read
            .as_ref()
            .is_some_and(|allowed| !allowed.matches(&place))
        || policy
            .team_rules
            .iter()
            .any(|rule| rule.read.matches(&place));
    if is_private || line.text.trim().is_empty() {
        return "a line".into();
    }
    format!("`{}`", secrets::excerpt(line.text.trim(), MAX_QUOTED_CHARS))
}

/// A line that only one version of a file has.
struct Changed<'d> {
    line: &'d Line,
    /// The same line in the other version, if only its layout differs there.
    twin: Option<&'d Line>,
}

fn changed_lines(diff: &LineDiff, side: Side) -> Vec<Changed<'_>> {
    let lines = match side {
        Side::Added => &diff.added,
        Side::Removed => &diff.removed,
    };
    let reformatted = diff.reformatted.iter().map(|pair| {
        let (line, twin) = match side {
            Side::Added => (&pair.new, &pair.old),
            Side::Removed => (&pair.old, &pair.new),
        };
        Changed {
            line,
            twin: Some(twin),
        }
    });
    lines
        .iter()
        .map(|line| Changed { line, twin: None })
        .chain(reformatted)
        .collect()
}

/// A line that was reformatted counts only if the match is due to that, as with a rule about tabs.
fn matching<'d>(pattern: &LinePattern, changed: &[Changed<'d>]) -> Vec<&'d Line> {
    changed
        .iter()
        .filter(|it| pattern.is_match(&it.line.text))
        .filter(|it| it.twin.is_none_or(|twin| !pattern.is_match(&twin.text)))
        .map(|it| it.line)
        .collect()
}

/// For each match that takes in a changed line, the first such line.
fn spanning<'d>(pattern: &LinePattern, changed: &[Changed<'d>], text: &str) -> Vec<&'d Line> {
    let lines = changed
        .iter()
        .filter(|it| it.twin.is_none())
        .map(|it| it.line);
    let (placed, unplaced): (Vec<&Line>, Vec<&Line>) =
        lines.partition(|line| line.number.is_some());

    // Lines without a place are taken to follow each other.
    let texts: Vec<&str> = unplaced.iter().map(|line| line.text.as_str()).collect();
    let mut found: Vec<&Line> = matched_lines(pattern, &texts)
        .iter()
        .map(|span| unplaced[span.start])
        .collect();

    let texts: Vec<&str> = text.lines().collect();
    let index = |line: &Line| line.number.unwrap_or(1) - 1;
    for near in placed.chunk_by(|a, b| index(b) - index(a) <= 2 * CONTEXT_LINES) {
        let start = index(near[0]).saturating_sub(CONTEXT_LINES);
        let end = texts
            .len()
            .min(index(near[near.len() - 1]) + 1 + CONTEXT_LINES);
        for span in matched_lines(pattern, &texts[start..end]) {
            let span = start + span.start..start + span.end;
            found.extend(near.iter().find(|line| span.contains(&index(line))));
        }
    }
    found
}

/// The indices of the lines that each match takes in.
fn matched_lines(pattern: &LinePattern, lines: &[&str]) -> Vec<Range<usize>> {
    let text: String = lines.iter().flat_map(|line| [line, "\n"]).collect();
    let Some(regex) = pattern.regex_for(&text) else {
        return Vec::new();
    };
    let matches = regex.find_iter(&text).take(MAX_SPANNING_MATCHES);
    matches
        .filter(|found| !found.is_empty())
        .map(|found| {
            let first = count_lines(&text[..found.start()]);
            first..first + found.as_str().lines().count()
        })
        .collect()
}
