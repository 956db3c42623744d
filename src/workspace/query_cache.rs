//! What has been found out for one event.
//!
//! Several rules may ask git the same question, or need the result of the same search. [`QueryCache`]
//! keeps the answers, counts the time and the work that they took, and collects the problems that the
//! user must hear of. All of it is forgotten when the event ends, since the call will change the disk.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use super::budget::Budget;
use super::git_answer::Answer;
use crate::model::Find;

const MAX_KEPT_SEARCHES: usize = 16;
const BUDGET_SPENT: &str =
    "this call's patterns and searches cover too many files, so only the first were judged";

/// The slow answers about one event, and what they have cost.
#[derive(Default)]
pub struct QueryCache {
    /// The key is the folder in which git ran, followed by its arguments.
    git_answers: RefCell<BTreeMap<Vec<OsString>, Answer>>,
    /// How long git has run in all.
    pub git_time: Cell<Duration>,
    /// The latest comes first.
    searches: RefCell<Vec<FinishedSearch>>,
    /// The folders that were listed to learn how their names are spelled.
    spellings: RefCell<BTreeMap<PathBuf, Rc<Spellings>>>,
    pub budget: Budget,
    problems: RefCell<Vec<String>>,
}

/// The names in one folder, each under its lower-case form.
pub type Spellings = BTreeMap<String, String>;

struct FinishedSearch {
    find: Rc<Find>,
    found: Vec<PathBuf>,
}

impl QueryCache {
    /// Git's answer to `question`. Only the first time is `ask` called for it.
    pub fn git_answer(&self, question: Vec<OsString>, ask: impl FnOnce() -> Answer) -> Answer {
        self.git_answers
            .borrow_mut()
            .entry(question)
            .or_insert_with(ask)
            .clone()
    }

    /// The files that `find` finds. `search` is called unless it is among the latest searches.
    pub fn found_by(&self, find: &Rc<Find>, search: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
        let mut searches = self.searches.borrow_mut();
        if let Some(earlier) = searches.iter().find(|earlier| earlier.find == *find) {
            return earlier.found.clone();
        }
        let found = search();
        let finished = FinishedSearch {
            find: Rc::clone(find),
            found: found.clone(),
        };
        searches.insert(0, finished);
        searches.truncate(MAX_KEPT_SEARCHES);
        found
    }

    /// The names in `dir`. Only the first time is `list` called for it.
    pub fn spellings(&self, dir: &Path, list: impl FnOnce() -> Spellings) -> Rc<Spellings> {
        let mut spellings = self.spellings.borrow_mut();
        let names = spellings.entry(dir.to_owned());
        Rc::clone(names.or_insert_with(|| Rc::new(list())))
    }

    /// Notes, once, why a fact could not be had.
    pub fn report(&self, problem: String) {
        let mut problems = self.problems.borrow_mut();
        if !problems.contains(&problem) {
            problems.push(problem);
        }
    }

    /// Forgets everything, and returns the problems that were reported.
    pub fn close(&self) -> Vec<String> {
        self.git_answers.borrow_mut().clear();
        self.git_time.set(Duration::ZERO);
        self.searches.borrow_mut().clear();
        self.spellings.borrow_mut().clear();
        if self.budget.is_spent() {
            self.report(BUDGET_SPENT.to_owned());
        }
        self.budget.renew();
        self.problems.take()
    }
}
