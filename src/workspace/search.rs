//! Carries out what `find` would, without its actions.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use regex_lite::Regex;
use walkdir::{DirEntry, WalkDir};

use super::budget::Budget;
use super::files;
use crate::model::{Find, FindTest, limits::Work};
use crate::util::{Time, paths};

/// The bytes that one test of a name counts as.
const TEST_BYTES: usize = 16;

/// Every file that the search may act on, as far as the budget goes.
pub fn run(find: &Find, budget: &Budget) -> Vec<PathBuf> {
    let mut judge = Judge {
        now: Time::now(),
        expressions: BTreeMap::new(),
        compared: 0,
        acts: false,
        prunes: false,
    };
    let mut found = Vec::new();
    for (written, root) in &find.roots {
        if !budget.spend(Work::Entries(1)) {
            break;
        }
        let walk = WalkDir::new(root)
            .follow_root_links(find.follow_links)
            .follow_links(find.follow_links);
        let mut walk = walk
            .min_depth(find.min_depth)
            .max_depth(find.max_depth)
            .into_iter();
        while let Some(entry) = walk.next() {
            let Ok(entry) = entry else { continue };
            budget.spend(Work::Comparisons(std::mem::take(&mut judge.compared)));
            if !budget.spend(Work::Entries(1)) {
                return found;
            }
            let spelled = paths::rebase(entry.path(), root, Path::new(written)).unwrap_or_default();
            (judge.acts, judge.prunes) = (false, false);
            judge.holds(&find.test, &entry, &spelled.to_string_lossy(), true);
            if judge.prunes && entry.file_type().is_dir() {
                walk.skip_current_dir();
            }
            if judge.acts {
                found.push(entry.into_path());
            }
        }
    }
    found
}

struct Judge<'f> {
    now: Time,
    expressions: BTreeMap<&'f str, Option<Regex>>,
    /// Bytes held against patterns, not yet paid for.
    compared: usize,
    acts: bool,
    prunes: bool,
}

impl<'f> Judge<'f> {
    /// `None` if it may go either way. `surely` is false once such a test has been passed.
    fn holds(
        &mut self,
        test: &'f FindTest,
        entry: &DirEntry,
        spelled: &str,
        mut surely: bool,
    ) -> Option<bool> {
        let fits = |pattern: &str, text: &str, ignore_case: bool| {
            if ignore_case {
                paths::wildcard(&pattern.to_lowercase(), &text.to_lowercase())
            } else {
                paths::wildcard(pattern, text)
            }
        };
        self.compared += TEST_BYTES;
        Some(match test {
            FindTest::All(tests) | FindTest::Any(tests) => {
                let decisive = matches!(test, FindTest::Any(_));
                let mut otherwise = Some(!decisive);
                for test in tests {
                    match self.holds(test, entry, spelled, surely) {
                        Some(result) if result == decisive => return Some(decisive),
                        Some(_) => {}
                        None => (otherwise, surely) = (None, false),
                    }
                }
                otherwise?
            }
            FindTest::Not(test) => !self.holds(test, entry, spelled, surely)?,
            FindTest::Name {
                pattern,
                ignore_case,
            } => fits(
                pattern,
                spelled.trim_end_matches('/').rsplit('/').next()?,
                *ignore_case,
            ),
            FindTest::Path {
                pattern,
                ignore_case,
            } => fits(pattern, spelled, *ignore_case),
            FindTest::Regex { pattern, whole } => {
                self.expression(pattern, *whole)?.is_match(spelled)
            }
            FindTest::Kind(kinds) => kinds.contains(&files::kind_of(entry.file_type())),
            FindTest::Age { unit, is } => is.holds_for(
                self.now
                    .since(files::modified(&entry.metadata().ok()?))
                    .as_secs()
                    / unit.as_secs(),
            ),
            FindTest::Size { unit, is } => {
                is.holds_for(entry.metadata().ok()?.len().div_ceil(*unit))
            }
            FindTest::NewerThan(other) => {
                files::modified(&entry.metadata().ok()?)
                    > files::modified(&fs::metadata(other).ok()?)
            }
            FindTest::ChangedSince(time) => files::modified(&entry.metadata().ok()?) > *time,
            FindTest::Mode { mask, bits } => files::mode(&entry.metadata().ok()?) & mask == *bits,
            FindTest::Dangling => entry.path_is_symlink() && !entry.path().exists(),
            FindTest::Empty if entry.file_type().is_dir() => {
                fs::read_dir(entry.path()).ok()?.next().is_none()
            }
            FindTest::Empty => entry.metadata().ok()?.len() == 0,
            FindTest::Contains(pattern) => match files::read_start(entry.path(), 1 << 20) {
                Ok((bytes, _)) => self.contains(&String::from_utf8_lossy(&bytes), pattern)?,
                Err(_) => false,
            },
            FindTest::Prune => {
                self.prunes |= surely;
                true
            }
            FindTest::Act => {
                self.acts = true;
                true
            }
            FindTest::True => true,
            FindTest::Unknown | FindTest::SameForAll => return None,
        })
    }

    fn contains(&mut self, text: &str, pattern: &'f str) -> Option<bool> {
        // Plain text is found far faster than `regex_lite` would find it.
        if !pattern.contains(|c| r"\.+*?()|[]{}^$".contains(c)) {
            self.compared += text.len() / 8;
            return Some(text.contains(pattern));
        }
        self.compared += text.len() * 4;
        let expression = self.expression(pattern, false)?;
        Some(text.lines().any(|line| expression.is_match(line)))
    }

    fn expression(&mut self, pattern: &'f str, whole: bool) -> Option<&Regex> {
        let compile = || {
            Regex::new(&if whole {
                format!("^(?:{pattern})$")
            } else {
                pattern.to_owned()
            })
            .ok()
        };
        self.expressions
            .entry(pattern)
            .or_insert_with(compile)
            .as_ref()
    }
}
