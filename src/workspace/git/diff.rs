//! The files that differ from a commit, in the index or in the work tree, and both versions of each.
//!
//! Git only names the versions. Their lines are compared by our own code, so that a commit is judged
//! exactly as the edits were, whatever diff drivers and attributes the repository has.

use std::fs;
use std::path::PathBuf;

use super::command::NO_SUBMODULE_CONTENT;
use super::inventory::{Blob, fields};
use super::repository::Repository;
use crate::workspace::files;

/// A larger file is data, and its lines are not looked at.
const MAX_FILE_BYTES: u64 = 16 << 20;

/// What is compared with the commit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Newer {
    Index,
    /// The files that the index knows, as they are on the disk.
    WorkTree,
}

/// A file that was added, changed, renamed or deleted.
#[derive(Clone, Debug)]
pub struct ChangedFile {
    pub path: PathBuf,
    pub renamed_from: Option<PathBuf>,
    pub before: Source,
    pub after: Source,
}

/// Where one version of a file is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Absent,
    Git(Blob),
    Disk,
}

impl Source {
    pub fn of(blob: Option<Blob>) -> Source {
        match blob {
            None => Source::Absent,
            Some(blob) if blob.id.bytes().all(|digit| digit == b'0') => Source::Disk,
            Some(blob) => Source::Git(blob),
        }
    }
}

/// Both versions of a file. One that is absent is empty.
pub struct Versions {
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

impl Repository<'_> {
    /// The files that differ from `commit`, or all files if there is no commit yet. `None` if git fails.
    ///
    /// On the disk, a file that was merely touched is listed too.
    pub fn changed_since(&self, commit: Option<&str>, newer: Newer) -> Option<Vec<ChangedFile>> {
        let base = match commit {
            Some(commit) => commit.to_owned(),
            None => self.ask_for_text(&["hash-object", "-t", "tree", "--stdin"])?,
        };
        let mut args = vec!["diff-index", "-z", "--find-renames", NO_SUBMODULE_CONTENT];
        if newer == Newer::Index {
            args.extend(["--cached", "--ita-invisible-in-index"]);
        }
        args.extend([&base, "--"]);
        let output = self.ask(&self.top, args).ok()?;

        let mut parts = output.split(|&byte| byte == 0);
        let mut changed = Vec::new();
        while let Some(header) = parts.next().and_then(|part| part.strip_prefix(b":")) {
            let [old_mode, new_mode, old_id, new_id, status] = fields(header)?;
            let renamed_from = if status.starts_with(b"R") {
                Some(self.path_of(parts.next()?))
            } else {
                None
            };
            changed.push(ChangedFile {
                path: self.path_of(parts.next()?),
                renamed_from,
                before: Source::of(Blob::parse(old_mode, old_id)),
                after: Source::of(Blob::parse(new_mode, new_id)),
            });
        }
        Some(changed)
    }

    /// The last commit that `commit` and `HEAD` share.
    pub fn merge_base(&self, commit: &str) -> Option<String> {
        self.ask_for_text(&["merge-base", commit, "HEAD"])
    }

    /// The content of each file, or `None` where a version is too large, or is a link.
    pub fn versions(&self, changed: &[ChangedFile]) -> Vec<Option<Versions>> {
        let sources = changed.iter().flat_map(|file| [&file.before, &file.after]);
        let blobs: Vec<&Blob> = sources
            .filter_map(|source| match source {
                Source::Git(blob) => Some(blob),
                _ => None,
            })
            .collect();
        let mut contents = self.contents_of_small(&blobs).into_iter();
        let mut read = |source: &Source, file: &ChangedFile| match source {
            Source::Absent => Some(Vec::new()),
            Source::Git(_) => contents.next().flatten(),
            Source::Disk => read_small(file),
        };
        let mut versions = Vec::new();
        for file in changed {
            let both = read(&file.before, file).zip(read(&file.after, file));
            versions.push(both.map(|(before, after)| Versions { before, after }));
        }
        versions
    }

    /// The content of each blob that is a file of a size worth reading. It takes two calls of git in all.
    pub fn contents_of_small(&self, blobs: &[&Blob]) -> Vec<Option<Vec<u8>>> {
        if blobs.is_empty() {
            return Vec::new();
        }
        let names: String = blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect();
        let args = ["cat-file", "--batch-check=%(objectsize)"];
        let sizes = self
            .ask_with_input(args, names.as_bytes())
            .unwrap_or_default();
        let sizes = String::from_utf8_lossy(&sizes);
        let mut sizes = sizes.lines().map(str::parse::<u64>);
        let is_wanted: Vec<bool> = blobs
            .iter()
            .map(|blob| matches!(sizes.next(), Some(Ok(..=MAX_FILE_BYTES))) && !blob.is_link())
            .collect();

        let wanted = blobs
            .iter()
            .zip(&is_wanted)
            .filter(|(_, is_wanted)| **is_wanted);
        let wanted: Vec<&Blob> = wanted.map(|(blob, _)| *blob).collect();
        let mut contents = self.blob_contents(&wanted).into_iter();
        is_wanted
            .iter()
            .map(|&is_wanted| if is_wanted { contents.next()? } else { None })
            .collect()
    }
}

/// A link is not followed, since it may lead to any file of the user's.
fn read_small(file: &ChangedFile) -> Option<Vec<u8>> {
    let metadata = fs::symlink_metadata(&file.path).ok()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return None;
    }
    let (bytes, _) = files::read_start(&file.path, MAX_FILE_BYTES).ok()?;
    Some(bytes)
}
