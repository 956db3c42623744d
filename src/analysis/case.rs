//! An event, together with all that is worked out about it only once.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::asked::Asked;
use super::diffs::FileDiff;
use super::loss::Losses;
use super::staging::TakenFile;
use crate::changes::{OwnershipCache, Report};
use crate::model::{Effects, Event};
use crate::state::Window;
use crate::workspace::{Content, Workspace};

/// How many files' content is held at a time.
const MAX_CACHED_FILES: usize = 4;

/// The event being judged. It outlives each [`Context`](super::Context) that is made for it.
pub struct Case<'e> {
    pub event: &'e Event,
    /// Empty unless the event is about one call.
    pub effects: Rc<Effects>,
    /// Where the call runs, or ran.
    pub cwd: PathBuf,
    /// A hash of the call's tool and arguments.
    pub content: u64,
    /// A hash that is equal for the same call in the same directory.
    pub fingerprint: u64,
    /// What the calls that this event ends have really changed.
    pub reports: Vec<Report>,
    pub(super) ownership: OwnershipCache,
    pub(super) diffs: OnceCell<Vec<FileDiff>>,
    pub(super) asked: OnceCell<Asked>,
    pub(super) losses: OnceCell<Losses>,
    pub(super) taken_files: OnceCell<Vec<TakenFile>>,
    pub(super) windows: OnceCell<Vec<Window>>,
    files: RefCell<BTreeMap<PathBuf, Option<Rc<Content>>>>,
}

impl<'e> Case<'e> {
    /// A case with no effects yet.
    pub fn new(event: &'e Event, cwd: PathBuf) -> Self {
        Case {
            event,
            effects: Rc::default(),
            cwd,
            content: 0,
            fingerprint: 0,
            reports: Vec::new(),
            ownership: OwnershipCache::default(),
            diffs: OnceCell::new(),
            asked: OnceCell::new(),
            losses: OnceCell::new(),
            taken_files: OnceCell::new(),
            windows: OnceCell::new(),
            files: RefCell::default(),
        }
    }

    /// Reads a file, unless it is among the last few that were read.
    pub(super) fn file_content(&self, workspace: &Workspace, path: &Path) -> Option<Rc<Content>> {
        let mut files = self.files.borrow_mut();
        if files.len() >= MAX_CACHED_FILES && !files.contains_key(path) {
            files.clear();
        }
        files
            .entry(path.to_owned())
            .or_insert_with(|| workspace.content(path).map(Rc::new))
            .clone()
    }
}
