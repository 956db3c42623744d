//! What git has of one file, and whether it would take the file at all.

use std::ffi::{OsStr, OsString};
use std::path::Path;

use super::repository::Repository;
use crate::util::text;

/// A file may be one of the deleted ones under a new name. This many of those are looked at.
const MAX_DELETED_FILES: usize = 10;

impl Repository<'_> {
    /// Whether `git add` would pass over the file, which need not exist. A tracked file is not ignored.
    pub fn ignores(&self, path: &Path) -> bool {
        let args = ["check-ignore", "--quiet", "--"].map(OsStr::new);
        self.ask(&self.top, args.into_iter().chain([path.as_os_str()]))
            .is_ok()
    }

    /// The file as it is staged.
    pub fn content_in_index(&self, path: &Path) -> Option<Vec<u8>> {
        self.content_in(":0", path)
    }

    /// All the committed text that a changed file may have come from: its own version in the last
    /// commit, and those of the files that have been deleted since.
    pub fn text_before_change(&self, path: &Path) -> String {
        let changes = self.changes(&self.top, &[]);
        let deleted = changes
            .iter()
            .filter(|it| it.index == b'D' || it.tree == b'D');
        let sources = deleted.map(|it| it.path.as_path()).take(MAX_DELETED_FILES);
        let versions = sources
            .chain([path])
            .filter_map(|it| self.content_in("HEAD", it));
        let texts: Vec<String> = versions.map(|it| text::decode(&it).into_owned()).collect();
        texts.join("\n")
    }

    fn content_in(&self, revision: &str, path: &Path) -> Option<Vec<u8>> {
        let mut object = OsString::from(format!("{revision}:."));
        // Git wants forward slashes on every system.
        for name in path.strip_prefix(&self.top).ok()? {
            object.push("/");
            object.push(name);
        }
        self.ask(
            &self.top,
            [OsStr::new("cat-file"), OsStr::new("blob"), &object],
        )
        .ok()
    }
}
