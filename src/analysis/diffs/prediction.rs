//! Follows the writes of a call that has not run yet.
//!
//! Only text that the call itself shows is known. What a script writes is seen afterwards, by the journal.

use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::file_diff::FileDiff;
use crate::model::{EffectKind, Effects, Target, Write};

/// Further files of one call are not compared.
const MAX_FILES: usize = 500;

/// Gives a file's present text, or `None` if there is no such file.
type ReadFile<'a> = &'a dyn Fn(&Path) -> Option<String>;

/// What the call would do to each file whose new text it shows, in the order of the first writes.
pub fn predict(effects: &Effects, read: ReadFile) -> Vec<FileDiff> {
    if effects.writes().all(|write| write.text.is_empty()) {
        return Vec::new();
    }
    let mut drafts = Drafts {
        files: Vec::new(),
        read,
    };
    for effect in &effects.list {
        match &effect.kind {
            EffectKind::Delete {
                target: Target::Path(path),
                ..
            } if effect.certain => {
                drafts.files.retain(|(written, _)| written != path);
            }
            EffectKind::Write(write) => drafts.write(write),
            EffectKind::Move { from, to } => drafts.rename(from, to),
            EffectKind::Copy { from, to } => drafts.copy(from, to),
            _ => {}
        }
    }
    let files = drafts.files.into_iter();
    files.map(|(path, draft)| draft.finish(path)).collect()
}

/// The files that the call has written so far.
struct Drafts<'a> {
    files: Vec<(PathBuf, Draft)>,
    read: ReadFile<'a>,
}

impl Drafts<'_> {
    fn write(&mut self, write: &Write) {
        if write.text.is_empty() {
            return;
        }
        for path in write.target.paths() {
            if let Some(draft) = self.open(path) {
                write.text.iter().for_each(|change| draft.apply(change));
            }
        }
    }

    /// A file that takes a free name keeps its history, so that its old lines are not added.
    fn rename(&mut self, from: &Path, to: &Path) {
        let Some(source) = self.position(from) else {
            return;
        };
        if self.position(to).is_none() && (self.read)(to).is_none() {
            to.clone_into(&mut self.files[source].0);
        } else if from != to {
            self.copy(from, to);
            self.files.remove(source);
        }
    }

    fn copy(&mut self, from: &Path, to: &Path) {
        let Some(source) = self.position(from) else {
            return;
        };
        let whole = self.files[source].1.as_whole();
        if let Some(draft) = self.open(to) {
            draft.apply(&whole);
        }
    }

    /// The draft of a file, which starts as what is on the disk.
    fn open(&mut self, path: &Path) -> Option<&mut Draft> {
        let index = self.position(path).unwrap_or(self.files.len());
        if index == self.files.len() && index < MAX_FILES {
            let draft = Draft::of((self.read)(path).unwrap_or_default());
            self.files.push((path.to_owned(), draft));
        }
        self.files.get_mut(index).map(|(_, draft)| draft)
    }

    fn position(&self, path: &Path) -> Option<usize> {
        let mut paths = self.files.iter().map(|(path, _)| path.as_os_str());
        paths.position(|written| written == path.as_os_str())
    }
}
