//! Changes that `git status` keeps quiet about, in files marked assume-unchanged or skip-worktree.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::repository::Repository;
use crate::model::FileKind;
use crate::workspace::{files, refs};

/// No more files than this are compared with what git holds.
const MAX_HASHED_FILES: usize = 500;
const MAX_INDEX_BYTES: u64 = 64 << 20;

/// A marked file whose content is not that in the index.
pub struct HiddenChange {
    pub path: PathBuf,
    /// Git itself leaves such a file alone, while it overwrites one that is only assumed unchanged.
    pub skips_worktree: bool,
}

impl Repository<'_> {
    /// The hidden changes among `pathspecs`, which are relative to `dir`.
    pub fn hidden_changes<S: AsRef<OsStr>>(
        &self,
        dir: &Path,
        pathspecs: &[S],
    ) -> Vec<HiddenChange> {
        if !self.may_mark_files() {
            return Vec::new();
        }
        let mut args =
            Vec::from(["ls-files", "-z", "-v", "--stage", "--full-name", "--"].map(OsStr::new));
        args.extend(pathspecs.iter().map(AsRef::as_ref));
        // Git's other commands take no pathspecs for the whole work tree, but this one does not.
        let dir = if pathspecs.is_empty() { &self.top } else { dir };
        let listing = self.ask(dir, args).unwrap_or_default();
        let lines = listing.split(|&byte| byte == 0);
        let marked: Vec<MarkedFile> = lines.filter_map(|line| self.parse_marked(line)).collect();
        let on_disk = self.blob_ids(marked.iter().map(|file| file.change.path.clone()));
        marked
            .into_iter()
            .filter(|file| {
                on_disk
                    .get(&file.change.path)
                    .is_some_and(|id| *id != file.blob)
            })
            .map(|file| file.change)
            .collect()
    }

    /// Reads `TAG MODE ID STAGE<tab>NAME`. The tag is `S` for skip-worktree, and in lower case for
    /// assume-unchanged.
    fn parse_marked(&self, line: &[u8]) -> Option<MarkedFile> {
        let tag = line.first().filter(|tag| b"hsS".contains(tag))?;
        let mut fields = line.splitn(5, |byte| b" \t".contains(byte));
        let blob = String::from_utf8_lossy(fields.nth(2)?).into_owned();
        let change = HiddenChange {
            path: self.tracked_path(fields.nth(1)?),
            skips_worktree: *tag != b'h',
        };
        Some(MarkedFile { change, blob })
    }

    /// The id that each regular file among `paths` would get if it were staged.
    pub(super) fn blob_ids(
        &self,
        paths: impl Iterator<Item = PathBuf>,
    ) -> BTreeMap<PathBuf, String> {
        let paths: Vec<PathBuf> = paths
            .filter(|path| self.workspace.kind(path) == Some(FileKind::File))
            .take(MAX_HASHED_FILES)
            .collect();
        if paths.is_empty() {
            return BTreeMap::new();
        }
        let mut args = Vec::from(["hash-object", "--"].map(OsString::from));
        args.extend(paths.iter().map(OsString::from));
        let ids = self.ask(&self.top, args).unwrap_or_default();
        let ids = String::from_utf8_lossy(&ids);
        paths
            .into_iter()
            .zip(ids.lines().map(str::to_owned))
            .collect()
    }

    /// A look at the index saves a process in the many repositories that mark nothing.
    fn may_mark_files(&self) -> bool {
        let Ok((index, _)) = files::read_start(&refs::index_file(&self.top), MAX_INDEX_BYTES)
        else {
            return false;
        };
        has_no_marks(&index) != Some(true)
    }
}

struct MarkedFile {
    change: HiddenChange,
    /// The id of its content in the index.
    blob: String,
}

/// Reads an index in the usual format, which gitformat-index(5) calls version 2. `None` for any other.
/// A file marked skip-worktree needs a later version.
fn has_no_marks(index: &[u8]) -> Option<bool> {
    const FLAGS_OFFSET: usize = 60;
    const NAME_OFFSET: usize = 62;
    const ASSUME_UNCHANGED: u16 = 0x8000;
    const NAME_LENGTH: u16 = 0x0fff;

    let (count, mut rest) = index.strip_prefix(b"DIRC\0\0\0\x02")?.split_first_chunk()?;
    for _ in 0..u32::from_be_bytes(*count) {
        let flags = u16::from_be_bytes(*rest.get(FLAGS_OFFSET..)?.first_chunk()?);
        if flags & ASSUME_UNCHANGED != 0 {
            return Some(false);
        }
        let name_end = NAME_OFFSET + usize::from(flags & NAME_LENGTH);
        // With longer hashes or a very long name, the name does not end here.
        if *rest.get(name_end)? != 0 {
            return None;
        }
        rest = rest.get((name_end + 1).next_multiple_of(8)..)?;
    }
    // A split index keeps most of its entries in another file.
    Some(!rest.starts_with(b"link"))
}
