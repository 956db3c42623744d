//! Compares test files before and after a change, for what makes them check less.
//!
//! All the files of one call are compared together, so that a test may move from one to another.

use std::collections::HashMap;
use std::path::Path;

use super::languages;
use super::outline::{Outline, SourceLine, Test};

/// One way in which a change makes a file check less.
#[derive(Debug)]
pub struct Weakening<'t> {
    pub path: &'t Path,
    pub kind: WeakeningKind,
    /// The line that was added or removed.
    pub line: &'t str,
    /// The lines that went with it, in which the code under test is named.
    pub removed: Vec<&'t str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeakeningKind {
    Skip,
    /// A mark such as `.only`, which skips all other tests.
    Focus,
    RemovedTest,
    RemovedAssertion,
}

/// The test files of one change.
#[derive(Default)]
pub struct Comparison<'t> {
    files: Vec<File<'t>>,
}

struct File<'t> {
    path: &'t Path,
    before: Outline<'t>,
    after: Outline<'t>,
}

impl<'t> Comparison<'t> {
    /// Adds a file, unless it holds no tests. `path` is given from the top of the project.
    pub fn add(&mut self, path: &'t Path, before: &'t str, after: &'t str) {
        if let Some(language) = languages::of_test_file(path) {
            self.files.push(File {
                path,
                before: Outline::of(before, language),
                after: Outline::of(after, language),
            });
        }
    }

    /// The marks that were added, then the tests that were removed, then the assertions.
    pub fn weakenings(&self) -> Vec<Weakening<'t>> {
        let mut found = Vec::new();
        found.extend(self.added_mark(WeakeningKind::Focus, |outline| &outline.focus));
        found.extend(self.added_mark(WeakeningKind::Skip, |outline| &outline.skips));
        if self.growth(|outline| outline.tests.len()) <= 0 {
            found
                .extend(self.added_mark(WeakeningKind::Skip, |outline| &outline.conditional_skips));
        }
        let removed_tests = self.removed_tests();
        if removed_tests.is_empty() {
            found.extend(self.removed_assertions());
        }
        found.extend(removed_tests);
        found
    }

    /// By how much a count has grown, over all files.
    fn growth(&self, count: impl Fn(&Outline<'t>) -> usize) -> isize {
        let files = self.files.iter();
        files
            .map(|file| count(&file.after).cast_signed() - count(&file.before).cast_signed())
            .sum()
    }

    fn added_mark(&self, kind: WeakeningKind, marks: Lines<'t>) -> Option<Weakening<'t>> {
        if self.growth(|outline| marks(outline).len()) <= 0 {
            return None;
        }
        let (path, line) = *self.gained(marks).first()?;
        Some(Weakening {
            path,
            kind,
            line: line.text,
            removed: Vec::new(),
        })
    }

    /// A test that was renamed leaves the count as it was, and tests that were merged keep what they check.
    fn removed_tests(&self) -> Vec<Weakening<'t>> {
        let is_merged = self.growth(|outline| outline.tables) > 0;
        if self.growth(|outline| outline.tests.len()) >= 0 || is_merged {
            return Vec::new();
        }
        let mut titles = Tally::of(
            self.files
                .iter()
                .flat_map(|file| &file.after.tests)
                .map(|test| test.title),
        );
        let is_all_kept = self.lost(|outline| &outline.assertions).is_empty();
        let mut removed = Vec::new();
        for file in &self.files {
            for test in &file.before.tests {
                let is_still_there =
                    titles.take(test.title) || (is_all_kept && is_absorbed(test, &file.after));
                if !is_still_there {
                    removed.push(Weakening {
                        path: file.path,
                        kind: WeakeningKind::RemovedTest,
                        line: test.title.text,
                        removed: test.body.clone(),
                    });
                }
            }
        }
        removed
    }

    /// Where new checks have come too, the old ones were changed, unless a test is left with none.
    fn removed_assertions(&self) -> Vec<Weakening<'t>> {
        let mut lost = self.lost(|outline| &outline.assertions);
        if !self.gained(|outline| &outline.checks).is_empty() {
            let has_fewer = self.growth(|outline| outline.checks.len()) < 0;
            lost.retain(|(path, line)| has_fewer && self.is_in_emptied_test(path, *line));
        }
        let removed = lost.into_iter().map(|(path, line)| Weakening {
            path,
            kind: WeakeningKind::RemovedAssertion,
            line: line.text,
            removed: vec![line.text],
        });
        removed.collect()
    }

    /// Whether the test that had this line is still there, and checks nothing.
    fn is_in_emptied_test(&self, path: &Path, line: SourceLine) -> bool {
        let Some(file) = self.files.iter().find(|file| file.path == path) else {
            return false;
        };
        let Some(was) = file
            .before
            .tests
            .iter()
            .rfind(|test| test.title.number <= line.number)
        else {
            return false;
        };
        let is = file
            .after
            .tests
            .iter()
            .find(|test| test.title.text == was.title.text);
        is.is_some_and(|test| test.checks == 0)
    }

    fn gained(&self, lines: Lines<'t>) -> Vec<(&'t Path, SourceLine<'t>)> {
        let after = self
            .files
            .iter()
            .map(|file| (file.path, lines(&file.after)));
        beyond(after, self.files.iter().map(|file| lines(&file.before)))
    }

    fn lost(&self, lines: Lines<'t>) -> Vec<(&'t Path, SourceLine<'t>)> {
        let before = self
            .files
            .iter()
            .map(|file| (file.path, lines(&file.before)));
        beyond(before, self.files.iter().map(|file| lines(&file.after)))
    }
}

/// Picks one kind of line from an outline.
type Lines<'t> = for<'o> fn(&'o Outline<'t>) -> &'o [SourceLine<'t>];

/// Whether a test's lines have joined another test. They have not if the line that named it is still
/// there, without its annotation or under a name that the runner passes over: `def _test_tax():`.
fn is_absorbed(test: &Test, after: &Outline) -> bool {
    let title = test.title.text;
    let from_name = title.find(['_', '(']).map_or(title, |at| &title[at..]);
    let mut lines = after.tests.iter().flat_map(|test| &test.body);
    let is_only_disguised = lines
        .any(|line| *line == title || (from_name.starts_with('_') && line.ends_with(from_name)));
    test.checks > 0 && !after.tests.is_empty() && !is_only_disguised
}

/// The lines of `these` that `others` do not have as often.
fn beyond<'o, 't: 'o>(
    these: impl Iterator<Item = (&'t Path, &'o [SourceLine<'t>])>,
    others: impl Iterator<Item = &'o [SourceLine<'t>]>,
) -> Vec<(&'t Path, SourceLine<'t>)> {
    let mut others = Tally::of(others.flatten().copied());
    let lines = these.flat_map(|(path, lines)| lines.iter().map(move |line| (path, *line)));
    lines.filter(|(_, line)| !others.take(*line)).collect()
}

/// How often each line's text occurs.
struct Tally<'t>(HashMap<&'t str, usize>);

impl<'t> Tally<'t> {
    fn of(lines: impl Iterator<Item = SourceLine<'t>>) -> Tally<'t> {
        let mut counts = HashMap::new();
        for line in lines {
            *counts.entry(line.text).or_default() += 1;
        }
        Tally(counts)
    }

    /// Takes away one occurrence, if one is left.
    fn take(&mut self, line: SourceLine) -> bool {
        let Some(count @ 1..) = self.0.get_mut(line.text) else {
            return false;
        };
        *count -= 1;
        true
    }
}
