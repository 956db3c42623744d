//! What has been found out for one event: no slow question is asked twice, and all of them end in time.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use super::budget::Budget;
use super::git::Answer;
use crate::model::Find;

const KEPT_SEARCHES: usize = 16;

#[derive(Default)]
pub struct QueryCache {
    /// By git's folder and arguments.
    git_answers: RefCell<BTreeMap<Vec<OsString>, Answer>>,
    pub git_time: Cell<Duration>,
    searches: RefCell<Vec<(Rc<Find>, Vec<PathBuf>)>>,
    pub budget: Budget,
    /// Why a fact could not be had, for the user.
    troubles: RefCell<Vec<String>>,
}

impl QueryCache {
    pub fn git_answer(&self, args: Vec<OsString>, ask: impl FnOnce() -> Answer) -> Answer {
        self.git_answers
            .borrow_mut()
            .entry(args)
            .or_insert_with(ask)
            .clone()
    }

    pub fn found_by(&self, find: &Rc<Find>, search: impl FnOnce() -> Vec<PathBuf>) -> Vec<PathBuf> {
        let mut searches = self.searches.borrow_mut();
        if let Some((_, found)) = searches.iter().find(|(known, _)| known == find) {
            return found.clone();
        }
        searches.truncate(KEPT_SEARCHES - 1);
        searches.insert(0, (Rc::clone(find), search()));
        searches[0].1.clone()
    }

    pub fn report(&self, trouble: String) {
        let mut troubles = self.troubles.borrow_mut();
        if !troubles.contains(&trouble) {
            troubles.push(trouble);
        }
    }

    /// Forgets all, since the disk will change, and returns the troubles.
    pub fn close(&self) -> Vec<String> {
        self.git_answers.take();
        self.git_time.take();
        self.searches.take();
        if self.budget.is_spent() {
            self.report("this call's patterns and searches cover too many files, so only the first were judged".into());
        }
        self.budget.renew();
        self.troubles.take()
    }
}
