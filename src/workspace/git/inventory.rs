//! What the change journal asks git: which files differ from `HEAD`, and what commits hold of them.
//!
//! These answers can be large and are needed once, so none of them is cached.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::repository::Repository;
use crate::util::Time;
use crate::util::paths;
use crate::workspace::{files, refs};

/// The mode that git gives a submodule.
const SUBMODULE_MODE: u32 = 0o160_000;
const LINK_MODE: u32 = 0o120_000;

/// A file as git holds it, in a commit or in the index.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Blob {
    pub id: String,
    /// Git's mode, which also tells a link from a file.
    pub mode: u32,
}

impl Blob {
    /// `None` where git prints zeros for "no such file", and for a submodule.
    pub(super) fn parse(mode: &[u8], id: &[u8]) -> Option<Blob> {
        let mode = parse_mode(mode)?;
        if mode == 0 || mode == SUBMODULE_MODE {
            return None;
        }
        let id = String::from_utf8_lossy(id).into_owned();
        Some(Blob { id, mode })
    }

    pub fn is_link(&self) -> bool {
        self.mode == LINK_MODE
    }
}

/// Everything in a work tree that `HEAD` does not hold.
#[derive(Debug, Default)]
pub struct Status {
    /// `None` before the first commit.
    pub head: Option<String>,
    pub tracked: Vec<TrackedFile>,
    pub untracked: Vec<PathBuf>,
    /// Repositories inside this one that are neither submodules nor ignored.
    pub nested: Vec<PathBuf>,
    pub ignored_files: Vec<PathBuf>,
    /// Git does not look inside these.
    pub ignored_folders: Vec<PathBuf>,
}

/// A file that `HEAD` or the index knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TrackedFile {
    #[serde(with = "files::any_path")]
    pub path: PathBuf,
    pub committed: Option<Blob>,
    pub indexed: Option<Blob>,
    /// The file on disk differs from the index.
    pub is_modified: bool,
}

/// A file as git's index has it.
pub struct IndexEntry {
    pub path: PathBuf,
    /// `None` for a submodule.
    pub blob: Option<Blob>,
    /// It is marked assume-unchanged or skip-worktree, so `git status` keeps quiet about it.
    pub is_hidden: bool,
}

/// How a file differs between two commits.
#[derive(Clone, Debug)]
pub struct CommittedChange {
    pub path: PathBuf,
    pub before: Option<Blob>,
    pub after: Option<Blob>,
}

/// A commit or a stash entry, with the files that it changed.
pub struct RecentCommit {
    pub id: String,
    /// Against its first parent.
    pub changes: Vec<CommittedChange>,
}

impl Repository<'_> {
    /// `None` if git fails. Submodules are not entered.
    pub fn full_status(&self) -> Option<Status> {
        let args = [
            "status",
            "--porcelain=v2",
            "-z",
            "--branch",
            "--no-ahead-behind",
            "--no-renames",
            "--untracked-files=all",
            "--ignored=matching",
            "--ignore-submodules=all",
        ];
        let output = self.ask_with_input(args, &[]).ok()?;
        let mut status = Status::default();
        for line in output.split(|&byte| byte == 0) {
            self.add_status_line(&mut status, line);
        }
        Some(status)
    }

    fn add_status_line(&self, status: &mut Status, line: &[u8]) {
        match line {
            [b'?', b' ', folder @ .., b'/'] => status.nested.push(self.path_of(folder)),
            [b'?', b' ', name @ ..] => status.untracked.push(self.path_of(name)),
            [b'!', b' ', folder @ .., b'/'] => status.ignored_folders.push(self.path_of(folder)),
            [b'!', b' ', name @ ..] => status.ignored_files.push(self.path_of(name)),
            [b'1', b' ', ..] => status.tracked.extend(self.changed_file(line)),
            [b'u', b' ', ..] => status.tracked.extend(self.conflicted_file(line)),
            _ => {
                if let Some(id) = line.strip_prefix(b"# branch.oid ")
                    && id != b"(initial)"
                {
                    status.head = Some(String::from_utf8_lossy(id).into_owned());
                }
            }
        }
    }

    /// Reads `1 XY sub mode-in-HEAD mode-in-index mode-on-disk id-in-HEAD id-in-index path`.
    fn changed_file(&self, line: &[u8]) -> Option<TrackedFile> {
        let [
            _,
            codes,
            _,
            head_mode,
            index_mode,
            _,
            head_id,
            index_id,
            name,
        ] = fields(line)?;
        Some(TrackedFile {
            path: self.tracked_path(name),
            committed: Blob::parse(head_mode, head_id),
            indexed: Blob::parse(index_mode, index_id),
            is_modified: !codes.ends_with(b"."),
        })
    }

    /// A conflict has three versions in the index. "Ours" is the one in `HEAD`, and stands for them.
    fn conflicted_file(&self, line: &[u8]) -> Option<TrackedFile> {
        let [_, _, _, _, our_mode, _, _, _, our_id, _, name] = fields(line)?;
        Some(TrackedFile {
            path: self.tracked_path(name),
            committed: Blob::parse(our_mode, our_id),
            indexed: Blob::parse(our_mode, our_id),
            is_modified: true,
        })
    }

    /// Shows each entry of the index to `visit`. `None` if git fails.
    pub fn each_index_entry(&self, mut visit: impl FnMut(IndexEntry)) -> Option<()> {
        let output = self
            .ask_with_input(["ls-files", "-z", "-v", "--stage"], &[])
            .ok()?;
        for line in output.split(|&byte| byte == 0) {
            // The line reads `tag mode id stage<TAB>path`.
            let Some([tag, mode, id, [_, b'\t', name @ ..]]) = fields(line) else {
                continue;
            };
            visit(IndexEntry {
                path: self.path_of(name),
                blob: Blob::parse(mode, id),
                is_hidden: tag == b"S" || tag.iter().all(u8::is_ascii_lowercase),
            });
        }
        Some(())
    }

    /// The index file's metadata, which changes whenever its content does. Starts no process.
    pub fn index_metadata(&self) -> Option<fs::Metadata> {
        fs::metadata(refs::index_file(&self.top)).ok()
    }

    /// The commit at `HEAD`. Git is started only where its files do not say.
    pub fn current_commit(&self) -> Option<String> {
        self.head_commit().or_else(|| self.commit("HEAD"))
    }

    /// The commits of the stash entries, oldest first. Starts no process.
    pub fn stash_commits(&self) -> Vec<String> {
        refs::stash_commits(&self.top)
    }

    pub fn changes_between(&self, old: &str, new: &str) -> Vec<CommittedChange> {
        let args = ["diff-tree", "-r", "-z", "--no-renames", old, new];
        let output = self.ask_with_input(args, &[]).unwrap_or_default();
        let mut parts = output.split(|&byte| byte == 0);
        let mut changes = Vec::new();
        while let (Some(header), Some(name)) = (parts.next(), parts.next()) {
            changes.extend(self.committed_change(header, name));
        }
        changes
    }

    /// Reads `:old-mode new-mode old-id new-id status`.
    fn committed_change(&self, header: &[u8], name: &[u8]) -> Option<CommittedChange> {
        let [old_mode, new_mode, old_id, new_id, _] = fields(header.strip_prefix(b":")?)?;
        let before = Blob::parse(old_mode, old_id);
        let after = Blob::parse(new_mode, new_id);
        if before.is_none() && after.is_none() {
            return None;
        }
        let path = self.tracked_path(name);
        Some(CommittedChange {
            path,
            before,
            after,
        })
    }

    /// The commits made since a moment that a branch, a tag or one of `stashes` leads to.
    pub fn commits_since(&self, since: Time, stashes: &[String]) -> Vec<RecentCommit> {
        let since = format!("--since=@{} +0000", since.since(Time(0)).as_secs());
        let options = [
            "log",
            "--all",
            "--max-count=50",
            "--format=%H",
            "--raw",
            "--root",
            "--diff-merges=first-parent",
            "--no-abbrev",
            "--no-renames",
            "-z",
            &since,
        ];
        let args = options
            .into_iter()
            .chain(stashes.iter().map(String::as_str));
        let output = self.ask_with_input(args, &[]).unwrap_or_default();
        let mut parts = output.split(|&byte| byte == 0);
        let mut commits: Vec<RecentCommit> = Vec::new();
        while let Some(part) = parts.next().map(<[u8]>::trim_ascii) {
            if part.starts_with(b":") {
                let change = self.committed_change(part, parts.next().unwrap_or_default());
                if let Some(commit) = commits.last_mut() {
                    commit.changes.extend(change);
                }
            } else if !part.is_empty() {
                commits.push(RecentCommit {
                    id: String::from_utf8_lossy(part).into_owned(),
                    changes: Vec::new(),
                });
            }
        }
        commits
    }

    /// The content of each blob as git stores it, or `None` for one that git does not have.
    pub fn blob_contents(&self, blobs: &[&Blob]) -> Vec<Option<Vec<u8>>> {
        if blobs.is_empty() {
            return Vec::new();
        }
        let names: String = blobs.iter().map(|blob| format!("{}\n", blob.id)).collect();
        let output = self
            .ask_with_input(["cat-file", "--batch"], names.as_bytes())
            .unwrap_or_default();
        let mut rest = output.as_slice();
        blobs.iter().map(|_| next_blob(&mut rest)).collect()
    }

    /// The content of a blob as git would check it out at `path`, line endings included.
    pub fn checked_out(&self, blob: &Blob, path: &Path) -> Option<Vec<u8>> {
        if blob.is_link() {
            return self.blob_contents(&[blob]).pop()?;
        }
        let mut path_option = OsString::from("--path=");
        path_option.push(self.name_of(path)?);
        let args = [
            "cat-file".into(),
            "--filters".into(),
            path_option,
            OsString::from(&blob.id),
        ];
        self.ask_with_input(args, &[]).ok()
    }

    /// Gives git a blob again that it may have collected as garbage.
    pub fn write_blob(&self, content: &[u8]) -> bool {
        let args = ["hash-object", "-w", "--no-filters", "--stdin"];
        self.ask_with_input(args, content).is_ok()
    }

    /// Puts `blob` in the index at `path`, or takes `path` out of the index.
    pub fn set_index_entry(&self, path: &Path, blob: Option<&Blob>) -> bool {
        let Some(name) = self.name_in_index(path) else {
            return false;
        };
        let mut args: Vec<OsString> = vec!["update-index".into()];
        if let Some(blob) = blob {
            let mut entry = OsString::from(format!("{:o},{},", blob.mode, blob.id));
            entry.push(name);
            args.extend([
                "--add".into(),
                "--replace".into(),
                "--cacheinfo".into(),
                entry,
            ]);
        } else {
            args.extend(["--force-remove".into(), "--".into(), name]);
        }
        self.ask_with_input(args, &[]).is_ok()
    }

    /// The index may spell the name otherwise than the disk does, and must not get it a second time.
    fn name_in_index(&self, path: &Path) -> Option<OsString> {
        let name = self.name_of(path)?;
        if !self.workspace.ignores_case(path) {
            return Some(name);
        }
        let pathspec = format!(":(literal,icase){}", name.display());
        let listed = self.ask_for_paths(&["ls-files", "-z", "--", &pathspec]);
        match listed.iter().find(|it| paths::equal_but_for_case(it, path)) {
            Some(known) => self.name_of(known),
            None => Some(name),
        }
    }

    pub(super) fn path_of(&self, name: &[u8]) -> PathBuf {
        self.top.join(files::path_from_bytes(name))
    }
}

/// Splits a line at spaces into `N` fields. The last takes the rest, since a path may hold spaces.
pub(super) fn fields<const N: usize>(line: &[u8]) -> Option<[&[u8]; N]> {
    let fields: Vec<&[u8]> = line.splitn(N, |&byte| byte == b' ').collect();
    fields.try_into().ok()
}

fn parse_mode(octal: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(octal).ok()?, 8).ok()
}

/// Takes one answer of `cat-file --batch` off `output`: `id type size`, a line feed, the content and
/// another line feed; or `id missing`.
fn next_blob(output: &mut &[u8]) -> Option<Vec<u8>> {
    let header_end = output.iter().position(|&byte| byte == b'\n')?;
    let header = output.split_off(..=header_end)?;
    let [_, _, size] = fields(header.trim_ascii_end())?;
    let size: usize = str::from_utf8(size).ok()?.parse().ok()?;
    Some(output.split_off(..=size)?[..size].to_vec())
}
