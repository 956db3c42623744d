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
use crate::model::{Effects, Event, ScriptReading};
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
    pub(super) asked: OnceCell<Asked>,
    pub(super) consequences: Consequences,
    pub(super) scripts: OnceCell<Option<ScriptReading>>,
    pub(super) windows: OnceCell<Vec<Window>>,
    files: RefCell<BTreeMap<PathBuf, Option<Rc<Content>>>>,
}

/// What is worked out from a call's effects. A [`ScriptView`] has other effects, and so its own.
#[derive(Default)]
pub(super) struct Consequences {
    pub diffs: OnceCell<Vec<FileDiff>>,
    pub losses: OnceCell<Losses>,
    pub taken_files: OnceCell<Vec<TakenFile>>,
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
            asked: OnceCell::new(),
            consequences: Consequences::default(),
            scripts: OnceCell::new(),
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

/// A call's effects with those of its scripts. A rule that looks inside scripts
/// is given these in place of the case's own.
pub struct ScriptView<'r> {
    effects: &'r Effects,
    pub(super) consequences: Consequences,
}

impl<'r> ScriptView<'r> {
    pub fn of(effects: &'r Effects) -> Self {
        ScriptView {
            effects,
            consequences: Consequences::default(),
        }
    }

    pub fn effects(&self) -> &'r Effects {
        self.effects
    }
}
