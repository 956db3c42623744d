//! Questions about the work tree and the index: what has changed, and what a command would touch.
//!
//! Where a question takes a `dir`, that is the folder in which the agent's command runs, and its
//! pathspecs are relative to it. The paths in all answers are absolute.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use super::command::{NO_SUBMODULE_CONTENT, path_from_name, paths_in};
use super::repository::Repository;
use crate::model::Ignored;
use crate::workspace::files;

/// With more paths than this, git is asked about the whole tree.
const MAX_PATHSPECS: usize = 200;

/// A line of `git status --porcelain`, whose two letters are explained in git-status(1).
#[derive(Clone, Debug)]
pub struct StatusEntry {
    pub path: PathBuf,
    /// The first letter: how the index differs from the last commit.
    pub index: u8,
    /// The second letter: how the work tree differs from the index.
    pub tree: u8,
}

impl StatusEntry {
    fn parse(line: &[u8], repository: &Repository) -> Option<StatusEntry> {
        let [index, tree, b' ', name @ ..] = line else {
            return None;
        };
        let name = name.strip_suffix(b"/").unwrap_or(name);
        let path = match index {
            b'?' | b'!' => repository.top.join(files::path_from_bytes(name)),
            _ => repository.tracked_path(name),
        };
        Some(StatusEntry {
            path,
            index: *index,
            tree: *tree,
        })
    }

    /// Whether the index or the last commit has the file.
    pub fn is_tracked(&self) -> bool {
        !matches!(self.index, b'?' | b'!')
    }

    /// Whether git is told to ignore the file.
    pub fn is_ignored(&self) -> bool {
        self.index == b'!'
    }

    /// Whether the index holds content that the last commit does not.
    pub fn is_staged(&self) -> bool {
        matches!(self.index, b'M' | b'A' | b'T')
    }

    /// Whether the index has the file, and the last commit does not.
    pub fn is_newly_added(&self) -> bool {
        self.index == b'A'
    }

    /// Whether the last commit has the file, and the index has other content for it.
    pub fn is_edited_in_index(&self) -> bool {
        self.index == b'M'
    }

    /// Whether a merge has left the file with a conflict.
    pub fn is_conflicted(&self) -> bool {
        matches!(
            [self.index, self.tree],
            [b'U', _] | [_, b'U'] | [b'A', b'A']
        )
    }

    /// Whether `git add` would change the index: the file is new, changed or deleted.
    pub fn differs_from_index(&self) -> bool {
        self.tree != b' '
    }

    /// Whether the work tree holds content that the index does not.
    pub fn is_modified(&self) -> bool {
        matches!(self.tree, b'M' | b'A' | b'T' | b'U')
    }
}

impl Repository<'_> {
    /// The tracked files that differ from the last commit.
    pub fn changes(&self, dir: &Path, pathspecs: &[String]) -> Vec<StatusEntry> {
        self.status(dir, &["-uno", "--ignore-submodules"], pathspecs)
            .unwrap_or_default()
    }

    /// The changed and the untracked files of the whole work tree, without the ignored ones.
    pub fn unsaved(&self) -> Vec<StatusEntry> {
        self.status::<&str>(&self.top, &["-uall", "--ignore-submodules"], &[])
            .unwrap_or_default()
    }

    /// Every file that is changed, staged or untracked, one by one, and the ignored ones if asked.
    pub fn stageable(
        &self,
        dir: &Path,
        pathspecs: &[String],
        with_ignored: bool,
    ) -> Vec<StatusEntry> {
        let ignored = if with_ignored {
            "--ignored=traditional"
        } else {
            "--ignored=no"
        };
        self.status(dir, &["-uall", "--ignore-submodules", ignored], pathspecs)
            .unwrap_or_default()
    }

    /// Everything at or below `paths` that no commit holds, or `None` if git cannot say.
    ///
    /// An ignored folder is one entry. So is each submodule, which must be asked by itself. Given very
    /// many paths, the answer covers the whole work tree.
    pub fn unsaved_below(&self, paths: &[PathBuf]) -> Option<Vec<StatusEntry>> {
        let mut pathspecs = Vec::new();
        if paths.len() <= MAX_PATHSPECS {
            pathspecs.extend(paths.iter().map(|path| self.literal_pathspec(path)));
        }
        let options = ["-uall", "--ignored=matching", NO_SUBMODULE_CONTENT];
        let mut entries = self.status(&self.top, &options, &pathspecs)?;
        for change in self.hidden_changes(&self.top, &pathspecs) {
            entries.push(StatusEntry {
                path: change.path,
                index: b' ',
                tree: b'M',
            });
        }
        if paths.len() > MAX_PATHSPECS || paths.iter().any(|path| path.is_dir()) {
            self.add_submodules_below(paths, &mut entries);
        }
        Some(entries)
    }

    /// A pathspec for exactly `path`, even if its name looks like a glob.
    fn literal_pathspec(&self, path: &Path) -> OsString {
        // The index may have another spelling than the disk, and git compares pathspecs exactly.
        let magic = if self.workspace.ignores_case(path) {
            ":(literal,icase)"
        } else {
            ":(literal)"
        };
        let mut pathspec = OsString::from(magic);
        pathspec.push(path);
        pathspec
    }

    /// Git has not looked inside the submodules, so each is listed as if it were modified.
    fn add_submodules_below(&self, paths: &[PathBuf], entries: &mut Vec<StatusEntry>) {
        for path in self.submodules() {
            let is_asked_for = paths.iter().any(|above| path.starts_with(above));
            if is_asked_for && !entries.iter().any(|entry| entry.path == path) {
                entries.push(StatusEntry {
                    path,
                    index: b' ',
                    tree: b'M',
                });
            }
        }
    }

    fn status<S: AsRef<OsStr>>(
        &self,
        dir: &Path,
        options: &[&str],
        pathspecs: &[S],
    ) -> Option<Vec<StatusEntry>> {
        let mut args = Vec::from(["status", "--porcelain", "-z", "--no-renames"].map(OsStr::new));
        args.extend(options.iter().map(OsStr::new));
        args.push(OsStr::new("--"));
        args.extend(pathspecs.iter().map(AsRef::as_ref));
        let output = self.ask(dir, args).ok()?;
        let entries = output
            .split(|&byte| byte == 0)
            .filter_map(|line| StatusEntry::parse(line, self));
        Some(entries.collect())
    }

    /// The files that the commit `source` has and the index lacks.
    pub fn only_in(&self, dir: &Path, source: &str, pathspecs: &[String]) -> Vec<PathBuf> {
        let mut args = vec!["diff-index", "--cached", "--name-only", "-z"];
        args.extend(["--diff-filter=D", "--end-of-options", source, "--"]);
        args.extend(pathspecs.iter().map(String::as_str));
        paths_in(self.ask(dir, args), &self.top)
    }

    /// What `git clean` would remove.
    pub fn cleaned(
        &self,
        dir: &Path,
        options: &[String],
        pathspecs: &[String],
        ignored: Ignored,
    ) -> Vec<PathBuf> {
        let mut args = vec!["clean", "--dry-run"];
        args.extend(options.iter().map(String::as_str));
        match ignored {
            Ignored::Kept => {}
            Ignored::Too => args.push("-x"),
            Ignored::Only => args.push("-X"),
        }
        args.push("--");
        args.extend(pathspecs.iter().map(String::as_str));
        // `git clean` has no `-z`, so its sentences must be read.
        self.ask(dir, args)
            .unwrap_or_default()
            .split(|&byte| byte == b'\n')
            .filter_map(|line| line.strip_prefix(b"Would remove "))
            .filter_map(|name| path_from_name(&unquote(name), dir))
            .collect()
    }

    /// The files that `git ls-files` or `git diff --name-only` prints, as a command in `dir` takes them.
    ///
    /// `args` start with the subcommand.
    pub fn listed(&self, dir: &Path, args: &[String]) -> Vec<PathBuf> {
        let Some((subcommand, rest)) = args.split_first() else {
            return Vec::new();
        };
        let mut args = vec![subcommand.as_str(), "-z"];
        if subcommand == "diff" {
            args.extend(["--no-ext-diff", "--no-textconv", NO_SUBMODULE_CONTENT]);
        }
        args.extend(rest.iter().map(String::as_str));
        paths_in(self.ask(dir, args), dir)
    }

    /// Whether Git LFS would hold the file, and git itself only a pointer to it.
    pub fn is_in_lfs(&self, path: &Path) -> bool {
        let question = [
            OsStr::new("check-attr"),
            "filter".as_ref(),
            "--".as_ref(),
            path.as_ref(),
        ];
        let answer = self.ask(&self.top, question);
        answer.is_ok_and(|line| line.trim_ascii_end().ends_with(b": lfs"))
    }

    /// Whether git tracks `name`, which is relative to the top of the work tree.
    pub fn tracks_name(&self, name: &str) -> bool {
        let listed = self.ask(&self.top, ["ls-files", "--", name]);
        listed.is_ok_and(|names| !names.is_empty())
    }

    /// Whether `name`, relative to the top of the work tree, is neither tracked nor ignored.
    pub fn is_untracked_name(&self, name: &str) -> bool {
        let question = ["ls-files", "--others", "--exclude-standard", "--", name];
        let listed = self.ask(&self.top, question);
        listed.is_ok_and(|names| !names.is_empty())
    }
}

/// Undoes git's quoting of an unusual name, which is that of a string in C.
fn unquote(name: &[u8]) -> Vec<u8> {
    let [b'"', quoted @ .., b'"'] = name else {
        return name.to_vec();
    };
    let mut unquoted = Vec::new();
    let mut bytes = quoted.iter().copied();
    while let Some(byte) = bytes.next() {
        if byte == b'\\' {
            unquoted.extend(read_escape(&mut bytes));
        } else {
            unquoted.push(byte);
        }
    }
    unquoted
}

/// Reads what follows a backslash, and returns the byte that it stands for.
fn read_escape(bytes: &mut impl Iterator<Item = u8>) -> Option<u8> {
    let byte = match bytes.next()? {
        b'n' => b'\n',
        b't' => b'\t',
        b'r' => b'\r',
        // Three octal digits.
        first @ b'0'..=b'3' => bytes
            .take(2)
            .fold(first & 7, |value, digit| value * 8 + (digit & 7)),
        other => other,
    };
    Some(byte)
}
