//! Works out which files a search such as `find` would act on, without acting on them.
//!
//! The shell interpreter turns a search into a [`Find`]: where it starts, and a tree of tests. Some
//! tests cannot be evaluated, so each has three outcomes: `Some(true)`, `Some(false)`, and `None` for
//! "it may go either way". A file counts as found if the action *may* be reached for it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, mem};

use regex_lite::Regex;
use walkdir::{DirEntry, WalkDir};

use super::budget::{Budget, visit_of};
use super::files;
use crate::model::limits::Work;
use crate::model::{Find, FindTest};
use crate::util::{Platform, Time, paths};

/// How much of a file is searched for a pattern.
const MAX_SEARCHED_BYTES: u64 = 1 << 20;
/// A pattern without any of these is plain text.
const REGEX_SYNTAX: &str = r"\.+*?()|[]{}^$";

// What the tests cost, in the budget's comparisons.
const COMPARISONS_PER_TEST: usize = 16;
const COMPARISONS_PER_REGEX_BYTE: usize = 4;
const PLAIN_BYTES_PER_COMPARISON: usize = 8;

/// Every file that the search may act on, as far as the budget goes.
pub fn run(find: &Find, budget: &Budget) -> Vec<PathBuf> {
    let mut evaluator = Evaluator::new();
    let mut found = Vec::new();
    for root in &find.roots {
        if !budget.spend(Work::Entries(1)) {
            break;
        }
        let mut walk = WalkDir::new(&root.path)
            .follow_root_links(find.follow_links)
            .follow_links(find.follow_links)
            .min_depth(find.min_depth)
            .max_depth(find.max_depth)
            .into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            budget.spend(Work::Comparisons(mem::take(&mut evaluator.comparisons)));
            if !budget.spend(visit_of(&entry)) {
                return found;
            }
            let spelled = paths::rebase(entry.path(), &root.path, Path::new(&root.written))
                .unwrap_or_default();
            let mut visit = Visit {
                entry: &entry,
                spelled: &Platform::HOST.with_slashes(&spelled),
                is_found: false,
                is_pruned: false,
            };
            evaluator.evaluate(&find.test, &mut visit, Reached::Surely);
            if visit.is_pruned && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            if visit.is_found {
                found.push(entry.into_path());
            }
        }
    }
    found
}

/// One file or folder, and what the tests have decided about it so far.
struct Visit<'a> {
    entry: &'a DirEntry,
    /// The path as the search would print it, which is what its patterns are matched against.
    spelled: &'a str,
    is_found: bool,
    /// The search does not go into it.
    is_pruned: bool,
}

/// Whether the real search would get as far as a test.
#[derive(Clone, Copy, PartialEq)]
enum Reached {
    Surely,
    /// It depends on an earlier test that may go either way.
    Perhaps,
}

/// What is kept from one file of a search to the next.
struct Evaluator<'f> {
    now: Time,
    /// By pattern. `None` stands for one that does not compile.
    regexes: BTreeMap<&'f str, Option<Regex>>,
    /// Work that has not been paid for yet.
    comparisons: usize,
}

impl<'f> Evaluator<'f> {
    fn new() -> Self {
        Evaluator {
            now: Time::now(),
            regexes: BTreeMap::new(),
            comparisons: 0,
        }
    }

    /// Whether the file passes `test`, or `None` if it may go either way.
    fn evaluate(
        &mut self,
        test: &'f FindTest,
        visit: &mut Visit,
        reached: Reached,
    ) -> Option<bool> {
        self.comparisons += COMPARISONS_PER_TEST;
        let entry = visit.entry;
        let passes = match test {
            FindTest::All(tests) => self.evaluate_until(false, tests, visit, reached)?,
            FindTest::Any(tests) => self.evaluate_until(true, tests, visit, reached)?,
            FindTest::Not(test) => !self.evaluate(test, visit, reached)?,
            FindTest::Name {
                pattern,
                ignore_case,
            } => {
                let name = visit.spelled.trim_end_matches('/').rsplit('/').next()?;
                fits(pattern, name, *ignore_case)
            }
            FindTest::Path {
                pattern,
                ignore_case,
            } => fits(pattern, visit.spelled, *ignore_case),
            FindTest::Regex { pattern, whole } => {
                self.regex(pattern, *whole)?.is_match(visit.spelled)
            }
            FindTest::Kind(kinds) => kinds.contains(&files::kind_of(entry.file_type())),
            FindTest::Age { unit, is } => {
                let age = self.now.since(modified(entry)?);
                is.holds_for(age.as_secs() / unit.as_secs())
            }
            FindTest::Size { unit, is } => {
                let size = entry.metadata().ok()?.len();
                is.holds_for(size.div_ceil(*unit))
            }
            FindTest::NewerThan(other) => {
                modified(entry)? > files::modified(&fs::metadata(other).ok()?)
            }
            FindTest::ChangedSince(time) => modified(entry)? > *time,
            FindTest::Mode { mask, bits } => files::mode(&entry.metadata().ok()?) & mask == *bits,
            FindTest::Dangling => entry.path_is_symlink() && !entry.path().exists(),
            FindTest::Empty => is_empty(entry)?,
            FindTest::Contains(pattern) => self.file_contains(entry.path(), pattern)?,
            FindTest::Prune => {
                // A folder that is only perhaps pruned may still be entered.
                visit.is_pruned |= reached == Reached::Surely;
                true
            }
            FindTest::Act => {
                visit.is_found = true;
                true
            }
            FindTest::True => true,
            FindTest::Unknown | FindTest::SameForAll => return None,
        };
        Some(passes)
    }

    /// Evaluates `tests` in turn until one gives `decisive`: false for an "and", true for an "or".
    fn evaluate_until(
        &mut self,
        decisive: bool,
        tests: &'f [FindTest],
        visit: &mut Visit,
        mut reached: Reached,
    ) -> Option<bool> {
        let mut undecided = Some(!decisive);
        for test in tests {
            let outcome = self.evaluate(test, visit, reached);
            if outcome == Some(decisive) {
                return outcome;
            }
            if outcome.is_none() {
                undecided = None;
                reached = Reached::Perhaps;
            }
        }
        undecided
    }

    fn file_contains(&mut self, file: &Path, pattern: &'f str) -> Option<bool> {
        let Ok((bytes, _)) = files::read_start(file, MAX_SEARCHED_BYTES) else {
            return Some(false);
        };
        let text = String::from_utf8_lossy(&bytes);
        // Plain text is found far faster than `regex_lite` would find it.
        if !pattern.contains(|c| REGEX_SYNTAX.contains(c)) {
            self.comparisons += text.len() / PLAIN_BYTES_PER_COMPARISON;
            return Some(text.contains(pattern));
        }
        self.comparisons += text.len() * COMPARISONS_PER_REGEX_BYTE;
        let must_match_whole = false;
        let regex = self.regex(pattern, must_match_whole)?;
        Some(text.lines().any(|line| regex.is_match(line)))
    }

    fn regex(&mut self, pattern: &'f str, must_match_whole: bool) -> Option<&Regex> {
        self.regexes
            .entry(pattern)
            .or_insert_with(|| compile(pattern, must_match_whole))
            .as_ref()
    }
}

fn compile(pattern: &str, must_match_whole: bool) -> Option<Regex> {
    if must_match_whole {
        return Regex::new(&format!("^(?:{pattern})$")).ok();
    }
    Regex::new(pattern).ok()
}

fn fits(pattern: &str, text: &str, ignore_case: bool) -> bool {
    if ignore_case {
        return paths::wildcard(&pattern.to_lowercase(), &text.to_lowercase());
    }
    paths::wildcard(pattern, text)
}

fn modified(entry: &DirEntry) -> Option<Time> {
    Some(files::modified(&entry.metadata().ok()?))
}

fn is_empty(entry: &DirEntry) -> Option<bool> {
    if entry.file_type().is_dir() {
        return Some(fs::read_dir(entry.path()).ok()?.next().is_none());
    }
    Some(entry.metadata().ok()?.len() == 0)
}
