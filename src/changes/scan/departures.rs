//! Recognises the files that came with a renamed folder.
//!
//! Renaming a folder touches none of its files, so by their stamps they have always been there, like those
//! that a changed ignore rule brings to light. What tells them apart is that a folder on their way has
//! changed, and that a file of the same name has left another place in the same scan.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use crate::changes::checkpoint::FileRecord;
use crate::changes::snapshot::Change;
use crate::changes::version::{Stamp, Version};
use crate::util::Time;

/// The files that have left their place, by name.
#[derive(Default)]
pub struct Departures {
    by_name: BTreeMap<OsString, Vec<Departure>>,
}

struct Departure {
    path: PathBuf,
    /// `None` for a clean file, whose content only git has.
    version: Option<Version>,
}

impl Departures {
    pub fn among<'c>(changes: impl Iterator<Item = &'c Change>) -> Departures {
        let mut departures = Departures::default();
        for change in changes {
            if change.changes_file() && !change.before.is_absent() {
                departures.add(&change.path, Some(change.before.clone()));
            }
        }
        departures
    }

    pub fn add_committed(&mut self, path: &Path) {
        self.add(path, None);
    }

    fn add(&mut self, path: &Path, version: Option<Version>) {
        if let Some(name) = path.file_name() {
            let path = path.to_owned();
            let namesakes = self.by_name.entry(name.to_owned()).or_default();
            namesakes.push(Departure { path, version });
        }
    }

    /// The stamp of the folder with which an untouched file has arrived since the last scan, if it has.
    pub fn stamp_of_moved_folder(
        &self,
        file: &FileRecord,
        top: &Path,
        last_scanned: Time,
    ) -> Option<Stamp> {
        let namesakes = self.by_name.get(file.path.file_name()?)?;
        let folders = file.path.ancestors().skip(1).take_while(|it| *it != top);
        let mut latest = file.stamp?;
        for folder in folders {
            let stamp = Stamp::of(&fs::symlink_metadata(folder).ok()?);
            let inside = file.path.strip_prefix(folder).ok()?;
            let could_have_brought_it = !stamp.is_older_than(last_scanned)
                && namesakes.iter().any(|it| it.could_be(file, inside));
            if could_have_brought_it && stamp.changed > latest.changed {
                latest = stamp;
            }
        }
        Some(latest)
    }
}

impl Departure {
    fn could_be(&self, file: &FileRecord, inside_folder: &Path) -> bool {
        self.path != file.path
            && self.path.ends_with(inside_folder)
            && self.version.as_ref().is_none_or(|it| *it == file.version)
    }
}
