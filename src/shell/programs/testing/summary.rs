//! Reads from a command's output how its tests went.
//!
//! An output may hold many summaries, or only a part of one. So a [`Summary`] collects what every
//! line says, and one sign of a failure outweighs any number of passes.

use std::cell::OnceCell;

use anstream::adapter::strip_str;
use regex_lite::Regex;

use super::filters::OutputFilters;
use super::summary_lines::{LINES, Meaning, SummaryLine};

/// Runners sum up at the end, so of a longer output only this many last lines are read.
const MAX_LINES: usize = 4000;
/// A longer line is a test's own output.
const MAX_LINE_BYTES: usize = 600;
const MAX_FAILURES: usize = 6;

/// What Turborepo, `pnpm -r`, Compose and `grep -n` put before a line.
const PREFIX: &str =
    r"(?:[A-Za-z@./][\w@./-]*(?::[a-z][\w:-]*| test[\w:-]*):\s+|[\w.-]+ +\|\s+|\d+:\s*)??";

/// What an output says about a run of tests.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// How many lines report a pass, without those that a hidden line could contradict.
    pub passes: usize,
    /// The last line that reports a pass comes after the last that reports a failure.
    pub passed_at_last: bool,
    /// How many tests passed, if a line says.
    pub passed_tests: Option<usize>,
    /// The last few lines that report a failed test, the last first.
    pub failures: Vec<String>,
    /// A script or a build around the tests failed.
    pub script_failed: bool,
    /// The run was stopped, or fell short of its coverage.
    pub is_incomplete: bool,
    /// Something could not be started, or found no test to run.
    pub not_started: bool,
    /// A runner has counted no test.
    ran_none: bool,
}

impl Summary {
    /// Given a `language`, the lines of other languages' runners are passed over.
    pub fn read(output: &str, language: Option<&str>, filters: &OutputFilters) -> Summary {
        let rows: Vec<Row> = LINES
            .iter()
            .filter(|kind| {
                language.is_none() || kind.language.is_none() || kind.language == language
            })
            .map(Row::new)
            .collect();
        let mut summary = Summary::default();
        let lines = output.rsplit(['\n', '\r']).take(MAX_LINES);
        for line in lines.filter(|line| line.len() <= MAX_LINE_BYTES) {
            let line = strip_str(line).to_string();
            let line = line.trim();
            if let Some((meaning, passed)) = rows.iter().find_map(|row| row.read(line)) {
                summary.add(line, meaning, filters);
                summary.count(passed);
            }
        }
        summary
    }

    /// Lines are added from the last to the first.
    fn add(&mut self, line: &str, meaning: Meaning, filters: &OutputFilters) {
        match meaning {
            Meaning::PassedUnless(failure) if filters.may_hide(failure) => {}
            Meaning::AllPassed | Meaning::PassedUnless(_) => {
                self.passes += 1;
                self.passed_at_last |= self.failures.is_empty();
            }
            Meaning::Failed if self.failures.len() >= MAX_FAILURES => {}
            Meaning::Failed => self.failures.push(line.to_owned()),
            Meaning::ScriptFailed => self.script_failed = true,
            Meaning::Incomplete => self.is_incomplete = true,
            Meaning::NotStarted => self.not_started = true,
            Meaning::NoTests => {
                self.not_started = true;
                self.ran_none = true;
            }
        }
    }

    fn count(&mut self, passed: Option<usize>) {
        if let Some(passed) = passed {
            self.passed_tests = Some(self.passed_tests.unwrap_or(0).saturating_add(passed));
        }
    }

    /// Whether anything says that the run was no success.
    pub fn has_objection(&self) -> bool {
        !self.failures.is_empty() || self.script_failed || self.is_incomplete
    }

    /// Whether tests passed, and nothing says otherwise.
    pub fn shows_pass(&self) -> bool {
        self.passes > 0 && !self.has_objection() && !self.ran_none
    }
}

/// A kind of line, whose pattern is compiled when a line first has one of its hints.
struct Row {
    kind: &'static SummaryLine,
    regex: OnceCell<Option<Regex>>,
}

impl Row {
    fn new(kind: &'static SummaryLine) -> Row {
        Row {
            kind,
            regex: OnceCell::new(),
        }
    }

    /// What the line means and how many passed tests it counts, if it is of this kind.
    fn read(&self, line: &str) -> Option<(Meaning, Option<usize>)> {
        if !self.kind.hints.iter().any(|hint| line.contains(hint)) {
            return None;
        }
        let regex = self
            .regex
            .get_or_init(|| Regex::new(&format!("^{PREFIX}(?:{})", self.kind.pattern)).ok());
        let found = regex.as_ref()?.captures(line)?;
        let passed = found.name("passed").and_then(|it| it.as_str().parse().ok());
        Some((self.kind.meaning, passed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> Summary {
        Summary::read(output, None, &OutputFilters::default())
    }

    #[test]
    fn each_example_is_read_by_its_own_row() {
        let rows: Vec<Row> = LINES.iter().map(Row::new).collect();
        for (place, kind) in LINES.iter().enumerate() {
            for example in kind.examples {
                for prefix in [
                    "",
                    "@app/web:test: ",
                    "packages/web test: ",
                    "web-1  | ",
                    "12:",
                ] {
                    let line = format!("{prefix}{example}");
                    let found = rows.iter().position(|row| row.read(&line).is_some());
                    assert_eq!(found, Some(place), "{line}");
                }
            }
        }
    }

    #[test]
    fn the_line_that_would_contradict_a_pass_is_an_objection() {
        for kind in LINES {
            if let Meaning::PassedUnless(failure) = kind.meaning {
                assert!(read(failure).has_objection(), "{failure}");
            }
        }
    }

    #[test]
    fn colours_and_line_endings_make_no_difference() {
        let output = "\x1b[32m==== \x1b[1m41 passed\x1b[0m\x1b[32m in 2.10s\x1b[0m ====\r\n";
        assert!(read(output).shows_pass());
        assert!(read("\x1b[32mok  \x1b[0m\tapp/cart\t0.1s").shows_pass());
    }

    #[test]
    fn one_failure_outweighs_the_other_summaries() {
        let passed = "test result: ok. 3 passed; 0 failed\n";
        let summary = read(&format!(
            "{passed}test result: FAILED. 1 passed; 1 failed\n{passed}"
        ));
        assert!(!summary.shows_pass());
        assert_eq!(summary.passed_tests, Some(7));
    }

    #[test]
    fn no_test_at_all_is_no_pass() {
        for output in [
            "Ran 0 tests in 0.000s\n\nOK",
            "5 skipped in 0.1s",
            "0 passing (1ms)",
            "0 examples, 0 failures",
        ] {
            assert!(!read(output).shows_pass(), "{output}");
        }
    }

    #[test]
    fn what_tests_print_themselves_says_nothing() {
        for line in [
            "ERROR    app.db:db.py:12 connection failed",
            "test cart::rejects_failed_payment ... ok",
            "✓ reports 1 failed upload (3 ms)",
            "error: Job queue is at capacity",
            "3 failed attempts, locking the account",
            "[INFO] Tests run: 3, Failures: 0, Errors: 0, Skipped: 0, Time elapsed: 0.1 s - in CartTest",
        ] {
            assert_eq!(read(line), Summary::default(), "{line}");
        }
    }
}
