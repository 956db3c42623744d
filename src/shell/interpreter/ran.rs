//! What came of reading a statement: its output, and what is known of its exit status.

use crate::shell::value::Stream;

/// The result of a statement. The default prints nothing, may fail, and proves nothing.
#[derive(Debug, Default)]
pub struct Ran {
    pub out: Stream,
    /// Whether it succeeds, if we can tell beforehand, as for `test -f file`.
    pub succeeds: Option<bool>,
    /// Like `echo`, it succeeds whenever it is reached.
    pub cannot_fail: bool,
    /// Its status is the unknown answer to a test, so it may well fail. This matters only in a script.
    pub is_question: bool,
    /// The last run that must have succeeded if this statement succeeds.
    ///
    /// In `make && echo done` that is `echo`, and through it `make`. `make || true` proves neither.
    pub proves: Option<usize>,
    /// It jumps, so what follows it in its block does not run.
    pub leaves: Option<Leave>,
}

/// What a jump leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leave {
    /// `break` or `continue`.
    Loop,
    /// `return`
    Function,
    /// `exit`
    Shell,
    /// `exit` with a status that is not zero.
    Failing,
}
