//! A walk of folders that picks files by their names and properties, as `find` does.
//!
//! `shell/` reads a command into a [`Find`], and `workspace/` carries it out if a rule needs the files.
//! A filter further down a pipe, as in `find . | grep old | xargs rm`, becomes one more [`FindTest`].

use std::path::PathBuf;
use std::time::Duration;

use super::file_kind::FileKind;
use crate::util::Time;

/// Where a walk starts, how far it goes, and which files it picks.
#[derive(Clone, Debug, PartialEq)]
pub struct Find {
    pub roots: Vec<FindRoot>,
    /// A starting point has the depth 0.
    pub min_depth: usize,
    pub max_depth: usize,
    pub follow_links: bool,
    /// A file is found when evaluating this reaches [`FindTest::Act`].
    pub test: FindTest,
}

/// A starting point of a walk.
#[derive(Clone, Debug, PartialEq)]
pub struct FindRoot {
    /// As the command spells it, which is what `-path` sees.
    pub written: String,
    pub path: PathBuf,
}

/// An expression that is evaluated for each file, from left to right and only as far as needed.
#[derive(Clone, Debug, PartialEq)]
pub enum FindTest {
    All(Vec<FindTest>),
    Any(Vec<FindTest>),
    Not(Box<FindTest>),
    /// The file's own name matches a shell pattern.
    Name {
        pattern: String,
        ignore_case: bool,
    },
    /// The path, from its starting point as that was written, matches a shell pattern.
    Path {
        pattern: String,
        ignore_case: bool,
    },
    /// An extended regular expression matches the `whole` path, or else any part of it.
    Regex {
        pattern: String,
        whole: bool,
    },
    /// The file is of one of these kinds.
    Kind(Vec<FileKind>),
    /// The time since the last modification, in units and rounded down.
    Age {
        unit: Duration,
        is: Comparison,
    },
    /// The size, in units of so many bytes and rounded up.
    Size {
        unit: u64,
        is: Comparison,
    },
    /// The file was modified later than this other one.
    NewerThan(PathBuf),
    ChangedSince(Time),
    /// An empty file or folder.
    Empty,
    /// Of the permission bits in `mask`, exactly these are set.
    Mode {
        mask: u32,
        bits: u32,
    },
    /// A link that leads nowhere.
    Dangling,
    /// The file has a match for this regular expression, as `grep -l` asks.
    Contains(String),
    /// Is true, and keeps the walk out of this folder.
    Prune,
    /// The action whose files we want to know, such as `-delete` or `-print`.
    Act,
    True,
    /// A test that we do not evaluate, so it may go either way.
    Unknown,
    /// It may go either way, but the same way for every file: `-exec` with no `{}`.
    SameForAll,
}

impl FindTest {
    /// The same search, acting only on files that also pass `extra`.
    pub fn only_if(&self, extra: &FindTest) -> FindTest {
        match self {
            FindTest::Act => FindTest::All(vec![extra.clone(), FindTest::Act]),
            FindTest::All(tests) => FindTest::All(each_only_if(tests, extra)),
            FindTest::Any(tests) => FindTest::Any(each_only_if(tests, extra)),
            other => other.clone(),
        }
    }

    /// Whether it picks out some files, rather than taking nearly all that are there.
    ///
    /// Taking all regular files, all folders, or all that is not hidden is not selective.
    pub fn is_selective(&self) -> bool {
        match self {
            FindTest::All(tests) | FindTest::Any(tests) => tests.iter().any(FindTest::is_selective),
            FindTest::Name { pattern, .. } => pattern != "*",
            FindTest::Not(inner) => !inner.names_hidden_files(),
            FindTest::Kind(kinds) => {
                !kinds.contains(&FileKind::File) && !kinds.contains(&FileKind::Directory)
            }
            FindTest::Act | FindTest::True | FindTest::SameForAll => false,
            _ => true,
        }
    }

    fn names_hidden_files(&self) -> bool {
        match self {
            FindTest::Name { pattern, .. } => pattern.starts_with('.'),
            FindTest::All(tests) => {
                matches!(&tests[..], [name, FindTest::Prune] if name.names_hidden_files())
            }
            _ => false,
        }
    }
}

fn each_only_if(tests: &[FindTest], extra: &FindTest) -> Vec<FindTest> {
    tests.iter().map(|test| test.only_if(extra)).collect()
}

/// A bound on a number, which `find` writes as `-7`, `7` or `+7`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Below(u64),
    Exactly(u64),
    Above(u64),
}

impl Comparison {
    pub fn holds_for(self, value: u64) -> bool {
        match self {
            Comparison::Below(bound) => value < bound,
            Comparison::Exactly(bound) => value == bound,
            Comparison::Above(bound) => value > bound,
        }
    }
}
