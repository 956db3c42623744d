//! Questions for git itself. `command` starts git safely and tells a failure from a no.

mod command;
mod config;
mod exclude;
mod pathspec;
mod submodules;

use std::cell::Cell;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::command::Answer;
use self::command::{Failure, NO_SUBMODULE_CONTENT};
pub use self::exclude::ExcludeFile;
pub use self::pathspec::covers;
use super::{Workspace, files, refs};
use crate::model::{Ignored, LayoutHash};
use crate::util::Time;

/// With more paths than this, git is asked about the whole tree.
const MAX_PATHSPECS: usize = 200;

#[derive(Clone)]
pub struct Repository<'w> {
    pub top: PathBuf,
    workspace: &'w Workspace,
    failed: Cell<bool>,
}

/// A line of `git status`.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: PathBuf,
    pub index: u8,
    pub tree: u8,
}

impl Entry {
    pub fn is_tracked(&self) -> bool {
        !matches!(self.index, b'?' | b'!')
    }

    pub fn is_staged(&self) -> bool {
        matches!(self.index, b'M' | b'A' | b'T')
    }

    pub fn is_conflicted(&self) -> bool {
        matches!(
            [self.index, self.tree],
            [b'U', _] | [_, b'U'] | [b'A', b'A']
        )
    }

    /// The work tree's content is in no commit and not in the index.
    pub fn is_modified(&self) -> bool {
        matches!(self.tree, b'M' | b'A' | b'T' | b'U')
    }
}

/// Commits that only one name holds: a stash entry or a branch.
#[derive(Clone, Debug)]
pub struct Commits {
    pub tip: String,
    pub times: Vec<Time>,
    pub files: Vec<PathBuf>,
}

impl<'w> Repository<'w> {
    pub(super) fn new(top: PathBuf, workspace: &'w Workspace) -> Repository<'w> {
        Repository {
            top,
            workspace,
            failed: Cell::new(false),
        }
    }

    /// The output, if git succeeds.
    fn run_in<S: AsRef<OsStr>>(
        &self,
        dir: &Path,
        args: impl IntoIterator<Item = S>,
    ) -> Option<Vec<u8>> {
        self.ask(dir, args).ok()
    }

    fn text(&self, args: &[&str]) -> Option<String> {
        Some(String::from_utf8_lossy(self.run_in(&self.top, args)?.trim_ascii()).into_owned())
    }

    fn names(&self, base: &Path, output: Option<Vec<u8>>) -> Vec<PathBuf> {
        let output = output.unwrap_or_default();
        let names = output
            .split(|&byte| byte == 0)
            .map(<[u8]>::trim_ascii_start)
            .filter(|name| !name.is_empty());
        names
            .map(|name| crate::util::paths::normalize(&base.join(files::path_from_bytes(name))))
            .collect()
    }

    pub fn branch(&self) -> Option<String> {
        refs::branch(&self.top)
            .or_else(|| self.text(&["symbolic-ref", "--quiet", "--short", "HEAD"]))
    }

    /// The branch that the remote's `HEAD` names, else a usual one that exists, else the current one.
    pub fn default_branch(&self) -> Option<String> {
        let exists = |name: &&str| self.commit(&format!("refs/heads/{name}")).is_some();
        let usual = || {
            ["main", "master", "trunk", "develop"]
                .into_iter()
                .find(exists)
                .map(str::to_owned)
        };
        refs::remote_head(&self.top)
            .or_else(usual)
            .or_else(|| self.branch())
    }

    /// Starts no process.
    pub fn head_commit(&self) -> Option<String> {
        refs::head_commit(&self.top)
    }

    /// The branch that a bare `git push` would update, where that is not the one of the same name.
    pub fn push_branch(&self) -> Option<String> {
        let tracking = self.text(&["rev-parse", "--abbrev-ref", "@{push}"])?;
        Some(tracking.split_once('/')?.1.to_owned())
    }

    pub fn commit(&self, name: &str) -> Option<String> {
        self.text(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &format!("{name}^{{commit}}"),
        ])
    }

    fn status<S: AsRef<OsStr>>(
        &self,
        dir: &Path,
        options: &[&str],
        pathspecs: &[S],
    ) -> Option<Vec<Entry>> {
        let fixed = ["status", "--porcelain", "-z", "--no-renames"]
            .iter()
            .chain(options)
            .chain(&["--"])
            .map(OsStr::new);
        let output = self.run_in(dir, fixed.chain(pathspecs.iter().map(AsRef::as_ref)))?;
        let entry = |line: &[u8]| match line {
            [index, tree, b' ', name @ ..] => {
                let path = self.top.join(files::path_from_bytes(
                    name.strip_suffix(b"/").unwrap_or(name),
                ));
                Some(Entry {
                    path,
                    index: *index,
                    tree: *tree,
                })
            }
            _ => None,
        };
        Some(output.split(|&byte| byte == 0).filter_map(entry).collect())
    }

    /// Tracked files that differ from the last commit.
    pub fn changes(&self, dir: &Path, pathspecs: &[String]) -> Vec<Entry> {
        self.status(dir, &["-uno", "--ignore-submodules"], pathspecs)
            .unwrap_or_default()
    }

    /// Everything at or below `paths` that no commit holds. An ignored folder is one entry, and so is
    /// each submodule, which must be asked by itself.
    pub fn unsaved_below(&self, paths: &[PathBuf]) -> Option<Vec<Entry>> {
        let literal =
            |path: &PathBuf| OsString::from_iter([OsStr::new(":(literal)"), path.as_os_str()]);
        let pathspecs: Vec<OsString> = if paths.len() > MAX_PATHSPECS {
            Vec::new()
        } else {
            paths.iter().map(literal).collect()
        };
        let options = ["-uall", "--ignored=matching", NO_SUBMODULE_CONTENT];
        let mut entries = self.status(&self.top, &options, &pathspecs)?;
        if !paths.iter().any(|path| path.is_dir()) {
            return Some(entries);
        }
        for path in self.submodules() {
            let is_asked_for = paths.iter().any(|above| path.starts_with(above));
            if is_asked_for && !entries.iter().any(|entry| entry.path == path) {
                entries.push(Entry {
                    path,
                    index: b' ',
                    tree: b'M',
                });
            }
        }
        Some(entries)
    }

    /// Changed and untracked files, ignored ones aside.
    pub fn unsaved(&self) -> Vec<Entry> {
        self.status::<&str>(&self.top, &["-uall", "--ignore-submodules"], &[])
            .unwrap_or_default()
    }

    /// Files that `source` has and the index lacks.
    pub fn only_in(&self, dir: &Path, source: &str, pathspecs: &[String]) -> Vec<PathBuf> {
        let fixed = [
            "diff-index",
            "--cached",
            "--name-only",
            "-z",
            "--diff-filter=D",
            "--end-of-options",
            source,
            "--",
        ];
        self.names(
            &self.top,
            self.run_in(
                dir,
                fixed
                    .into_iter()
                    .chain(pathspecs.iter().map(String::as_str)),
            ),
        )
    }

    /// What `git clean` would remove.
    pub fn cleaned(
        &self,
        dir: &Path,
        options: &[String],
        pathspecs: &[String],
        ignored: Ignored,
    ) -> Vec<PathBuf> {
        let which = match ignored {
            Ignored::Kept => None,
            Ignored::Too => Some("-x"),
            Ignored::Only => Some("-X"),
        };
        let chosen = options
            .iter()
            .map(String::as_str)
            .chain(which)
            .chain(["--"])
            .chain(pathspecs.iter().map(String::as_str));
        let output = self
            .run_in(dir, ["clean", "--dry-run"].into_iter().chain(chosen))
            .unwrap_or_default();
        let names = output
            .split(|&byte| byte == b'\n')
            .filter_map(|line| line.strip_prefix(b"Would remove "));
        self.names(dir, Some(names.map(unquote).collect::<Vec<_>>().join(&0)))
    }

    /// What `ls-files` or `diff --name-only` would print, as a command in `dir` would take it.
    pub fn listed(&self, dir: &Path, args: &[String]) -> Vec<PathBuf> {
        let (subcommand, rest) = args.split_at(1);
        let options: &[&str] = match subcommand[0].as_str() {
            "diff" => &["-z", "--no-ext-diff", "--no-textconv", NO_SUBMODULE_CONTENT],
            _ => &["-z"],
        };
        self.names(
            dir,
            self.run_in(
                dir,
                subcommand
                    .iter()
                    .map(String::as_str)
                    .chain(options.iter().copied())
                    .chain(rest.iter().map(String::as_str)),
            ),
        )
    }

    /// The layout hash of a file as a commit holds it.
    pub fn committed_hash(&self, commit: &str, path: &Path) -> Option<LayoutHash> {
        let name = OsString::from_iter([
            OsStr::new(commit),
            OsStr::new(":"),
            path.strip_prefix(&self.top).ok()?.as_os_str(),
        ]);
        Some(LayoutHash::of(
            path,
            &self.run_in(
                &self.top,
                [OsStr::new("cat-file"), OsStr::new("blob"), &name],
            )?,
        ))
    }

    /// Files that commits on the current branch have changed since `commit`.
    pub fn committed_since(&self, commit: &str) -> Vec<PathBuf> {
        self.names(
            &self.top,
            self.run_in(
                &self.top,
                [
                    "log",
                    "--format=",
                    "--name-only",
                    "-z",
                    "--end-of-options",
                    &format!("{commit}..HEAD"),
                ],
            ),
        )
    }

    /// Starts no process.
    pub fn has_stash(&self) -> bool {
        refs::has_stash(&self.top)
    }

    pub fn stash_names(&self) -> Vec<String> {
        self.text(&["stash", "list", "--format=%gd"])
            .unwrap_or_default()
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn stash(&self, name: &str) -> Option<Commits> {
        let line = self.text(&[
            "log",
            "-1",
            "--format=%H %ct",
            "--end-of-options",
            name,
            "--",
        ])?;
        let (tip, time) = line.split_once(' ')?;
        let tracked = self.run_in(
            &self.top,
            [
                "diff-tree",
                "-r",
                "--name-only",
                "-z",
                &format!("{tip}^"),
                tip,
            ],
        );
        let untracked = self.run_in(
            &self.top,
            ["ls-tree", "-r", "--name-only", "-z", &format!("{tip}^3")],
        );
        let files = [
            self.names(&self.top, tracked),
            self.names(&self.top, untracked),
        ]
        .concat();
        Some(Commits {
            tip: tip.to_owned(),
            times: vec![seconds(time)?],
            files,
        })
    }

    /// Whether the work tree already holds all that a stash does.
    pub fn has_applied(&self, stash: &Commits) -> bool {
        let same = |path: &PathBuf| {
            let stashed = self
                .committed_hash(&stash.tip, path)
                .or_else(|| self.committed_hash(&format!("{}^3", stash.tip), path));
            stashed == self.workspace.content(path).map(|content| content.hash())
        };
        stash.files.len() <= 50 && stash.files.iter().all(same)
    }

    /// The commits that would go with `branch` once all of `doomed` are deleted. `None` if nothing would.
    pub fn only_on(&self, branch: &str, doomed: &[String]) -> Option<Commits> {
        let tip = self.commit(&format!("refs/heads/{branch}"))?;
        let excluded: Vec<String> = doomed
            .iter()
            .map(|name| format!("--exclude={name}"))
            .collect();
        let log = |format: &[&str]| {
            let others =
                excluded
                    .iter()
                    .map(String::as_str)
                    .chain(["--branches", "--remotes", "--tags"]);
            self.run_in(
                &self.top,
                ["log", &tip]
                    .iter()
                    .chain(format)
                    .copied()
                    .chain(["--not"])
                    .chain(others),
            )
        };
        let times: Vec<Time> = String::from_utf8_lossy(&log(&["--format=%ct"])?)
            .lines()
            .filter_map(seconds)
            .collect();
        let files = self.names(&self.top, log(&["--format=", "--name-only", "-z"]));
        // After a squash merge the commits are unique, but their content is not.
        let differing = self.names(
            &self.top,
            self.run_in(
                &self.top,
                ["diff-tree", "-r", "--name-only", "-z", "HEAD", &tip],
            ),
        );
        let squashed = !files.is_empty()
            && self.branch().as_deref() != Some(branch)
            && !differing.iter().any(|path| files.contains(path));
        (!times.is_empty() && !squashed).then_some(Commits { tip, times, files })
    }

    /// What only the current branch holds beyond `target`: each commit's parent, with each file that it changed.
    pub fn only_beyond(&self, target: &str) -> Vec<(String, PathBuf)> {
        let Some((branch, target)) = self.branch().zip(self.commit(target)) else {
            return Vec::new();
        };
        let others = [
            "--not",
            &target,
            &format!("--exclude={branch}"),
            "--branches",
            "--remotes",
            "--tags",
        ];
        let commits = self.text(
            &[
                &[
                    "log",
                    "--max-count=20",
                    "--no-merges",
                    "--format=%H %P",
                    "HEAD",
                ],
                &others[..],
            ]
            .concat(),
        );
        let changes = |(commit, parent): (&str, &str)| {
            let files = self.names(
                &self.top,
                self.run_in(
                    &self.top,
                    ["diff-tree", "-r", "--name-only", "-z", parent, commit],
                ),
            );
            files
                .into_iter()
                .map(|file| (parent.to_owned(), file))
                .collect::<Vec<_>>()
        };
        commits
            .unwrap_or_default()
            .lines()
            .filter_map(|line| line.split_once(' '))
            .flat_map(changes)
            .collect()
    }

    /// Whether every commit is also on a remote, and nothing is stashed.
    pub fn is_all_pushed(&self) -> bool {
        self.text(&[
            "log",
            "-1",
            "--format=%H",
            "--all",
            "--not",
            "--remotes",
            "--tags",
        ])
        .is_some_and(|unpushed| unpushed.is_empty())
            && self
                .text(&["remote"])
                .is_some_and(|remotes| !remotes.is_empty())
    }

    /// A commit of the index and the work tree, which changes neither.
    pub fn unlisted_stash(&self) -> Option<String> {
        // No option keeps `git stash` out of submodules.
        if self.has_submodule_with_programs() {
            self.report(
                "was not asked to keep what is staged, because a submodule names programs to run",
            );
            return None;
        }
        let answer = self.ask(&self.top, ["stash", "create"]);
        // This is how it fails on a locked index.
        if answer == Err(Failure::No) {
            self.report("could not keep what is staged (is the index locked?)");
        }
        let commit = String::from_utf8_lossy(answer.ok()?.trim_ascii()).into_owned();
        (!commit.is_empty()).then_some(commit)
    }

    pub fn restore_commit(&self, name: &str, commit: &str) -> bool {
        let args: &[&str] = if name.starts_with("stash@{") {
            &[
                "stash",
                "store",
                "--message=restored by toolrail undo",
                "--",
                commit,
            ]
        } else {
            &["branch", "--", name, commit]
        };
        self.commit(name).as_deref() == Some(commit) || self.text(args).is_some()
    }
}

fn seconds(text: &str) -> Option<Time> {
    Some(Time(0) + Duration::from_secs(text.parse().ok()?))
}

/// Undoes git's quoting of unusual names.
fn unquote(name: &[u8]) -> Vec<u8> {
    let [b'"', quoted @ .., b'"'] = name else {
        return name.to_vec();
    };
    let mut bytes = quoted.iter().copied();
    let next = || match bytes.next()? {
        b'\\' => Some(match bytes.next()? {
            b'n' => b'\n',
            b't' => b'\t',
            b'r' => b'\r',
            digit @ b'0'..=b'3' => bytes
                .by_ref()
                .take(2)
                .fold(digit & 7, |byte, digit| byte << 3 | digit & 7),
            other => other,
        }),
        plain => Some(plain),
    };
    std::iter::from_fn(next).collect()
}
