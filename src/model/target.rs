//! The files that an effect is aimed at.

use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use crate::util::Time;

/// Paths are absolute, with links resolved in every component but the last.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Path(PathBuf),
    /// A shell pattern, and what it matches now.
    Glob {
        pattern: PathBuf,
        matches: Vec<PathBuf>,
    },
    /// What a search would find. It is carried out only on demand.
    Found(Rc<Find>),
    /// The names that git would print, asked only on demand: `ls-files` or `diff --name-only`.
    GitListed {
        dir: PathBuf,
        args: Vec<String>,
    },
    /// The names in a file, a line each, as a command in `dir` would take them.
    Listed {
        list: PathBuf,
        dir: PathBuf,
    },
    /// On another machine or in a container, as it was written.
    Remote(PathBuf),
    Unknown {
        written: String,
        /// What the path turns into if its variables are empty, where that is another path.
        if_unset: Option<String>,
        /// A stand-in in the same folder, where only part of the name is unknown: `/tmp/out.$$`.
        like: Option<PathBuf>,
    },
}

impl Target {
    /// Whether it takes a search, a file or git to tell its paths.
    pub fn is_on_demand(&self) -> bool {
        matches!(
            self,
            Target::Found(_) | Target::GitListed { .. } | Target::Listed { .. }
        )
    }

    /// The paths that are known without a search.
    pub fn paths(&self) -> &[PathBuf] {
        match self {
            Target::Path(path) => std::slice::from_ref(path),
            Target::Glob { matches, .. } => matches,
            _ => &[],
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Find {
    /// Each starting point as it was written, which `-path` sees, and as it resolves.
    pub roots: Vec<(String, PathBuf)>,
    pub min_depth: usize,
    pub max_depth: usize,
    pub follow_links: bool,
    /// A file is found when evaluating this reaches [`FindTest::Act`].
    pub test: FindTest,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FindTest {
    All(Vec<FindTest>),
    Any(Vec<FindTest>),
    Not(Box<FindTest>),
    Name {
        pattern: String,
        ignore_case: bool,
    },
    Path {
        pattern: String,
        ignore_case: bool,
    },
    /// An extended regular expression, on the `whole` path or any part of it.
    Regex {
        pattern: String,
        whole: bool,
    },
    Kind(Vec<FileKind>),
    /// Whole units since the last modification.
    Age {
        unit: Duration,
        is: Comparison,
    },
    /// Units, rounded up.
    Size {
        unit: u64,
        is: Comparison,
    },
    NewerThan(PathBuf),
    ChangedSince(Time),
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
    Prune,
    /// The action whose files we want.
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
        let each = |tests: &[FindTest]| tests.iter().map(|test| test.only_if(extra)).collect();
        match self {
            FindTest::Act => FindTest::All(vec![extra.clone(), FindTest::Act]),
            FindTest::All(tests) => FindTest::All(each(tests)),
            FindTest::Any(tests) => FindTest::Any(each(tests)),
            other => other.clone(),
        }
    }

    /// Whether it chooses among files by more than their kind.
    pub fn is_selective(&self) -> bool {
        match self {
            FindTest::All(tests) | FindTest::Any(tests) => tests.iter().any(FindTest::is_selective),
            FindTest::Name { pattern, .. } => pattern != "*",
            FindTest::Not(inner) => {
                !matches!(&**inner, FindTest::Name { pattern, .. } if pattern.starts_with('.'))
            }
            FindTest::Kind(kinds) => !kinds
                .iter()
                .any(|kind| matches!(kind, FileKind::File | FileKind::Directory)),
            FindTest::Act | FindTest::True | FindTest::SameForAll => false,
            _ => true,
        }
    }
}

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    File,
    Directory,
    Link,
    BlockDevice,
    /// A FIFO, a socket or a character device.
    Special,
}
