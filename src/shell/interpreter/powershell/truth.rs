//! What we know of a condition.

use crate::model::FindTest;

/// A test of more parts than this is not kept, since a loop could make it grow without end.
const MAX_TEST_PARTS: usize = 200;

#[derive(Clone, Debug, PartialEq)]
pub enum Truth {
    Known(bool),
    Unknown,
    /// It depends on the file for which a loop or a filter is running, and this test tells.
    OfFile(FindTest),
    /// It says how a command ended, as `$?` does.
    Status {
        /// The last run that must have succeeded if that command did.
        proves: Option<usize>,
        holds_on_success: bool,
    },
}

impl From<Option<bool>> for Truth {
    fn from(known: Option<bool>) -> Truth {
        known.map_or(Truth::Unknown, Truth::Known)
    }
}

impl Truth {
    pub fn negated(self) -> Truth {
        match self {
            Truth::Known(holds) => Truth::Known(!holds),
            Truth::Unknown => Truth::Unknown,
            Truth::OfFile(FindTest::Not(test)) => Truth::OfFile(*test),
            Truth::OfFile(test) => Truth::OfFile(FindTest::Not(Box::new(test))),
            Truth::Status {
                proves,
                holds_on_success,
            } => Truth::Status {
                proves,
                holds_on_success: !holds_on_success,
            },
        }
    }

    pub fn and(self, other: Truth) -> Truth {
        match (self, other) {
            (Truth::Known(false), _) | (_, Truth::Known(false)) => Truth::Known(false),
            (Truth::Known(true), only) | (only, Truth::Known(true)) => only,
            (Truth::OfFile(test), other) | (other, Truth::OfFile(test)) => {
                Truth::OfFile(bounded(FindTest::All(vec![test, other.into_test()])))
            }
            _ => Truth::Unknown,
        }
    }

    pub fn or(self, other: Truth) -> Truth {
        self.negated().and(other.negated()).negated()
    }

    /// The test that picks the files for which this holds.
    pub fn into_test(self) -> FindTest {
        match self {
            Truth::Known(true) => FindTest::True,
            Truth::Known(false) => FindTest::Any(Vec::new()),
            Truth::OfFile(test) => test,
            Truth::Unknown | Truth::Status { .. } => FindTest::Unknown,
        }
    }

    /// The last run that must have succeeded if this holds.
    pub fn proves(&self) -> Option<usize> {
        match self {
            Truth::Status {
                proves,
                holds_on_success: true,
            } => *proves,
            _ => None,
        }
    }
}

/// `test`, or one that may go either way if it is too large.
pub fn bounded(test: FindTest) -> FindTest {
    if is_too_large(&test) {
        return FindTest::Unknown;
    }
    test
}

pub fn is_too_large(test: &FindTest) -> bool {
    count_parts(test) > MAX_TEST_PARTS
}

fn count_parts(test: &FindTest) -> usize {
    match test {
        FindTest::All(tests) | FindTest::Any(tests) => {
            1 + tests.iter().map(count_parts).sum::<usize>()
        }
        FindTest::Not(test) => 1 + count_parts(test),
        _ => 1,
    }
}
