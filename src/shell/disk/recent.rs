//! Remembers the latest answers of the real disk, which does not change while a command is read.
//!
//! The steps of one command ask about the same few paths many times over.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

/// A glob may ask about far more paths than this, but about each only for a moment.
const MAX_ANSWERS: usize = 64;

/// The answers to one question, by the path that it was asked about.
#[derive(Default)]
pub struct Recent<T> {
    answers: RefCell<BTreeMap<OsString, T>>,
}

impl<T: Clone> Recent<T> {
    /// The answer for `path`. `ask` is called unless that is remembered.
    pub fn get(&self, path: &Path, ask: impl FnOnce() -> T) -> T {
        let mut answers = self.answers.borrow_mut();
        if let Some(answer) = answers.get(path.as_os_str()) {
            return answer.clone();
        }
        if answers.len() >= MAX_ANSWERS {
            answers.clear();
        }
        answers.entry(path.into()).or_insert_with(ask).clone()
    }
}
