//! What the programs after a test run may have kept out of its output.
//!
//! `go test ./... | grep ok` prints only good news whatever happens, and `cargo test | head` may end
//! before the bad. `tail` is safe, since runners repeat a failure at the end.

use regex_lite::RegexBuilder;

use crate::model::{Nature, Run};
use crate::shell::args::Args;
use crate::shell::value::Value;

const SEARCHES: &[&str] = &["grep", "egrep", "fgrep", "rg"];
/// These pass on every line, or the last ones.
const HARMLESS: &[&str] = &["tail", "tee", "cat", "tr", "sort", "uniq", "cut"];
/// These keep the lines that a script of their own chooses.
const SCRIPTED: &[&str] = &["sed", "awk"];

const SEARCH_VALUED: &[&str] = &["-e", "--regexp", "-A", "-B", "-C", "-m", "--max-count"];
const DEFAULT_HEAD_LINES: usize = 10;
const MAX_PATTERN_BYTES: usize = 500;

/// All that stands between a runner and the output that we are shown.
#[derive(Debug, Default)]
pub struct OutputFilters {
    /// Any line may be missing.
    is_cut: bool,
    searches: Vec<Args>,
}

impl OutputFilters {
    /// `later` are the runs that follow the test run. `is_cut` says that the host has shortened `output`.
    pub fn after<'r>(later: impl Iterator<Item = &'r Run>, output: &str, is_cut: bool) -> Self {
        let mut filters = OutputFilters {
            is_cut,
            searches: Vec::new(),
        };
        for run in later {
            let program = run.program.as_str();
            if SEARCHES.contains(&program) {
                let search = arguments(run, SEARCH_VALUED);
                filters.is_cut |= search.has(&["-m", "--max-count"]);
                filters.searches.push(search);
            } else if program == "head" {
                let limit = line_limit(run);
                filters.is_cut |= limit.is_none_or(|limit| output.lines().count() >= limit);
            } else if SCRIPTED.contains(&program) {
                filters.is_cut |= !only_substitutes(run);
            } else if !HARMLESS.contains(&program) && run.nature != Nature::Builtin {
                break;
            }
        }
        filters
    }

    /// Whether the runner could have printed `line` without its being in the output.
    pub(super) fn may_hide(&self, line: &str) -> bool {
        self.is_cut
            || !self
                .searches
                .iter()
                .all(|search| lets_through(search, line))
    }
}

fn arguments(run: &Run, valued: &[&str]) -> Args {
    let words: Vec<Value> = run
        .args
        .iter()
        .map(|word| Value::known(&word.text))
        .collect();
    Args::parse(&words, valued)
}

/// How many lines `head` prints at most. `None` if it counts something else.
fn line_limit(head: &Run) -> Option<usize> {
    let Some(first) = head.args.first() else {
        return Some(DEFAULT_HEAD_LINES);
    };
    if let Some(Ok(lines)) = first.text.strip_prefix('-').map(str::parse) {
        return Some(lines);
    }
    let options = ["-n", "--lines"];
    arguments(head, &options).value(&options)?.text.parse().ok()
}

/// As in the `sed 's/…//g'` that takes out colours.
fn only_substitutes(run: &Run) -> bool {
    let mut words = run.args.iter().map(|word| word.text.as_str());
    words.all(|word| word.starts_with("s/") || matches!(word, "-E" | "-r" | "-e"))
}

/// Patterns are read as extended ones, which is near enough for the words that people search for.
fn lets_through(search: &Args, line: &str) -> bool {
    let mut patterns: Vec<&str> = search
        .values(&["-e", "--regexp"])
        .map(|it| it.text.as_str())
        .collect();
    if patterns.is_empty() {
        patterns.push(search.operand(0));
    }
    let pattern = patterns.join("|").replace(r"\|", "|");
    if pattern.len() > MAX_PATTERN_BYTES {
        return false;
    }
    let regex = RegexBuilder::new(&pattern)
        .case_insensitive(search.has(&["-i", "--ignore-case"]))
        .build();
    regex.is_ok_and(|regex| regex.is_match(line) != search.has(&["-v", "--invert-match"]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shell::tests::read;

    #[test]
    fn a_filter_hides_a_failure_only_if_it_could_drop_its_line() {
        for (filter, hides) in [
            ("tail -3", false),
            ("tee log | tail -n 1", false),
            ("head -3", true),
            ("head -n 4", false),
            ("head -c 100", true),
            ("grep ok", true),
            ("grep -E '^(ok|FAIL)'", false),
            (r"grep 'ok\|FAIL'", false),
            ("grep -i -e ok -e fail", false),
            ("grep -v 'no test files'", false),
            ("grep -v FAIL", true),
            ("sed -n 1,3p", true),
            ("sed 's/app//'", false),
            ("tail; git status | head -1", false),
        ] {
            let effects = read(&format!("go test ./... | {filter}"));
            let filters = OutputFilters::after(effects.runs().skip(1), "a\nb\nc\n", false);
            assert_eq!(filters.may_hide("FAIL\tapp\t0.1s"), hides, "{filter}");
        }
    }
}
