//! One file's text before and after a change.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::util::line_diff::LineDiff;
use crate::util::text;

/// What a change does to the text of one file.
///
/// The texts have LF endings and no byte-order mark. A file that is new or binary was empty before.
/// An edit whose place cannot be found, such as that of a notebook's cell, is missing from `after`.
/// Its lines are still listed, without numbers.
#[derive(Debug)]
pub struct FileDiff {
    pub path: PathBuf,
    pub before: String,
    pub after: String,
    pub lines: LineDiff,
}

impl FileDiff {
    /// Compares two versions of a file. `None` if the newer one is binary.
    pub fn of_bytes(path: &Path, before: &[u8], after: &[u8]) -> Option<FileDiff> {
        let after = text::of_file(after)?;
        let before = text::of_file(before).unwrap_or_default();
        Some(FileDiff::between(path.to_owned(), before, after))
    }

    pub fn between(path: PathBuf, before: String, after: String) -> FileDiff {
        FileDiff {
            lines: LineDiff::between(&before, &after),
            path,
            before,
            after,
        }
    }
}

/// Takes the lines of deleted files out of those that new files add, since they have only moved.
///
/// `deleted` is called only if there is a new file.
pub fn discount_moved(diffs: &mut [FileDiff], deleted: impl FnOnce() -> Vec<Vec<u8>>) {
    if diffs.iter().all(|diff| !diff.before.is_empty()) {
        return;
    }
    let texts: Vec<String> = deleted()
        .iter()
        .filter_map(|bytes| text::of_file(bytes))
        .collect();
    let old_lines: HashSet<&str> = texts.iter().flat_map(|text| text.lines()).collect();
    for diff in diffs.iter_mut().filter(|diff| diff.before.is_empty()) {
        diff.lines
            .added
            .retain(|line| !old_lines.contains(line.text.as_str()));
    }
}
