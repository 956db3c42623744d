//! Keeps a parser's depth and work within limits, whatever the text.

use std::cell::Cell;

use crate::model::limits;

/// How many nested constructs and words a parser may try. A script of a thousand lines has some 20,000.
const MAX_ATTEMPTS: usize = 300_000;
/// Moving this far through the text counts as an attempt, so that a long string is not read again and again.
const BYTES_PER_ATTEMPT: usize = 64;

/// Why the rest of a text was not read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unread {
    /// It does not fit the grammar, and so may do anything.
    Unparsed,
    TooDeep,
    TooLong,
}

/// What a parser has used up so far. Once a limit is passed, every further attempt fails.
pub struct Bounds {
    depth: Cell<usize>,
    attempts: Cell<usize>,
    /// Where in the text the last attempt was made.
    position: Cell<usize>,
    passed: Cell<Option<Unread>>,
}

impl Bounds {
    /// `depth` is how deeply the text itself is nested, as the script of `pwsh -Command` is.
    pub fn new(depth: usize) -> Bounds {
        Bounds {
            depth: Cell::new(depth),
            attempts: Cell::new(0),
            position: Cell::new(0),
            passed: Cell::new(None),
        }
    }

    /// Counts an attempt to parse something. The error makes the grammar's rule fail.
    pub fn attempt(&self, position: usize) -> Result<(), &'static str> {
        let distance = self.position.replace(position).abs_diff(position);
        self.attempts
            .set(self.attempts.get() + 1 + distance / BYTES_PER_ATTEMPT);
        if self.attempts.get() > MAX_ATTEMPTS {
            self.passed.set(Some(Unread::TooLong));
        }
        match self.passed.get() {
            Some(_) => Err("a shorter text"),
            None => Ok(()),
        }
    }

    /// Goes one level deeper. If that succeeds, [`Self::leave`] must follow.
    pub fn enter(&self, position: usize) -> Result<(), &'static str> {
        if self.depth.get() >= limits::NESTING {
            self.passed.set(Some(Unread::TooDeep));
        }
        self.attempt(position)?;
        self.depth.set(self.depth.get() + 1);
        Ok(())
    }

    /// Comes back up, with what was parsed down there.
    pub fn leave<T>(&self, parsed: Option<T>) -> Result<T, &'static str> {
        self.depth.set(self.depth.get() - 1);
        parsed.ok_or("something nested")
    }

    /// Why `rest` is left over after parsing, or `None` if all has been read.
    pub fn unread(&self, rest: &str) -> Option<Unread> {
        let unparsed = (!rest.is_empty()).then_some(Unread::Unparsed);
        self.passed.get().or(unparsed)
    }
}
