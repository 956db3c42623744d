//! One file's text before and after a change.

use std::path::PathBuf;

use crate::util::line_diff::LineDiff;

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
    pub fn between(path: PathBuf, before: String, after: String) -> FileDiff {
        FileDiff {
            lines: LineDiff::between(&before, &after),
            path,
            before,
            after,
        }
    }
}
