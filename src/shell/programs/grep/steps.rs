//! Exactly what a search prints of its input, as [`TextStep`]s.

use crate::model::{LineMatch, Search, TextStep};
use crate::shell::args::Args;

/// With one of these, the patterns do not say which lines are printed, or how.
const UNFOLLOWED_OPTIONS: &[&str] = &[
    "-U",
    "-z",
    "--json",
    "--multiline",
    "--null-data",
    "--passthru",
    "--replace",
];
/// With one of these, lines are printed in a form that later filters may not expect.
const RESHAPING_OPTIONS: &[&str] = &[
    "-b",
    "-m",
    "-p",
    "--column",
    "--heading",
    "--max-count",
    "--pretty",
    "--trim",
    "--vimgrep",
];

/// `label` is the operand that is searched, if its name is printed before each line.
pub fn steps(search: &Search, args: &Args, label: Option<&str>) -> Vec<TextStep> {
    if search.patterns.is_empty() || args.has(UNFOLLOWED_OPTIONS) {
        return vec![TextStep::Unknown];
    }
    let written: Vec<&str> = search
        .patterns
        .iter()
        .flat_map(|it| it.split('\n'))
        .collect();
    let plain: Vec<String> = written.iter().map(|it| without_lookaround(it)).collect();
    let is_exact = plain == written;
    let inverted = args.has(&["-v", "--invert-match"]);
    let around = context(args, &["-C", "--context"]).max(bare_context(args));
    let mut steps = vec![TextStep::Match(LineMatch {
        patterns: plain.iter().map(|it| with_options(it, args)).collect(),
        inverted,
        before: around.max(context(args, &["-B", "--before-context"])),
        after: around.max(context(args, &["-A", "--after-context"])),
        only_matches: args.has(&["-o", "--only-matching"]) && !inverted,
        numbered: args.has(&["-n", "--line-number"]),
        label: label.map(str::to_owned),
    })];
    if !is_exact || args.has(RESHAPING_OPTIONS) {
        steps.push(TextStep::Unknown);
    }
    steps
}

/// Perl's ways to leave a part of the match unprinted. Without them the same lines match.
fn without_lookaround(pattern: &str) -> String {
    pattern
        .replace("\\K", "")
        .replace("(?<=", "(?:")
        .replace("(?=", "(?:")
}

fn with_options(pattern: &str, args: &Args) -> String {
    let is_caseless = args.has(&["-S", "--smart-case"]) && !pattern.contains(char::is_uppercase);
    let flags = if is_caseless { "(?i)" } else { "" };
    if args.has(&["-x", "--line-regexp"]) {
        format!("{flags}^(?:{pattern})$")
    } else if args.has(&["-w", "--word-regexp"]) {
        format!(r"{flags}\b{{start-half}}(?:{pattern})\b{{end-half}}")
    } else {
        format!("{flags}{pattern}")
    }
}

/// A count that we cannot read may be any.
fn context(args: &Args, options: &[&str]) -> usize {
    let given = args.value(options);
    given.map_or(0, |count| count.text.parse().unwrap_or(usize::MAX))
}

/// `grep -2` is `grep -C 2`.
fn bare_context(args: &Args) -> usize {
    const DIGITS: [&str; 10] = ["-0", "-1", "-2", "-3", "-4", "-5", "-6", "-7", "-8", "-9"];

    if args.count(&DIGITS) > 1 {
        return usize::MAX;
    }
    let digit = DIGITS.iter().position(|digit| args.has(&[digit]));
    digit.unwrap_or(0)
}

/// Whether a match in a line `KEY=VALUE` must end before the value, as one of `^[A-Z_]*=` or
/// `^[^=]*` does.
pub fn matches_only_a_key(pattern: &str) -> bool {
    /// Each of these can match an equals sign, and so run on into the value.
    const MAY_MATCH_EQUALS: &[&str] = &["=", ".", "[^", "\\S", "[:"];

    let key = pattern.trim_end_matches("(?==)").trim_end_matches('=');
    let rest = key
        .replace("[^=]", "")
        .replace("[^#=]", "")
        .replace("[^=#]", "");
    key.starts_with('^') && !MAY_MATCH_EQUALS.iter().any(|part| rest.contains(part))
}
