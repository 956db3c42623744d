//! Questions about branches and commits, above all which commits only one name keeps alive.
//!
//! A name that comes from the agent's command follows `--end-of-options`, so that git never takes it
//! for an option.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::repository::Repository;
use crate::util::{LayoutHash, Time};
use crate::workspace::refs;

/// What a default branch is usually called, the likeliest first.
const USUAL_DEFAULT_BRANCHES: &[&str] = &["main", "master", "trunk", "develop"];
/// The options of `git log` that stand for every name that keeps a commit alive.
const ALL_NAMES: [&str; 3] = ["--branches", "--remotes", "--tags"];
/// How many of the commits that no name keeps alive are looked at.
const MAX_UNREACHABLE: usize = 200;

/// A committed change to one file, which a reset would take off its only branch.
#[derive(Debug)]
pub struct RewoundChange {
    /// The hash of the commit on top of which it was made.
    pub parent: String,
    pub path: PathBuf,
}

/// Commits that only one name holds: a stash entry or a branch.
#[derive(Clone, Debug)]
pub struct Commits {
    /// The hash of the latest.
    pub tip: String,
    /// The hash of each.
    pub ids: Vec<String>,
    /// When each was made.
    pub times: Vec<Time>,
    /// The files that they change.
    pub files: Vec<PathBuf>,
}

impl Repository<'_> {
    /// The branch that is checked out.
    pub fn branch(&self) -> Option<String> {
        refs::branch(&self.top)
            .or_else(|| self.ask_for_text(&["symbolic-ref", "--quiet", "--short", "HEAD"]))
    }

    /// The branch that the remote's `HEAD` names, else a usual one that exists, else the current one.
    pub fn default_branch(&self) -> Option<String> {
        if let Some(name) = refs::remote_head(&self.top) {
            return Some(name);
        }
        for &name in USUAL_DEFAULT_BRANCHES {
            if self.branch_tip(name).is_some() {
                return Some(name.to_owned());
            }
        }
        self.branch()
    }

    /// The branch on the remote that a bare `git push` would update.
    pub fn push_branch(&self) -> Option<String> {
        let tracking = self.ask_for_text(&["rev-parse", "--abbrev-ref", "@{push}"])?;
        let (_remote, branch) = tracking.split_once('/')?;
        Some(branch.to_owned())
    }

    /// The hash of the commit that is checked out. This starts no process.
    pub fn head_commit(&self) -> Option<String> {
        refs::head_commit(&self.top)
    }

    /// The hash of the commit that `name` stands for, if it stands for one.
    pub fn commit(&self, name: &str) -> Option<String> {
        let revision = format!("{name}^{{commit}}");
        self.ask_for_text(&[
            "rev-parse",
            "--quiet",
            "--verify",
            "--end-of-options",
            &revision,
        ])
    }

    fn branch_tip(&self, branch: &str) -> Option<String> {
        self.commit(&format!("refs/heads/{branch}"))
    }

    /// A file as the last commit holds it. `name` is its path from the top, with forward slashes.
    pub fn content_at_head(&self, name: &str) -> Option<Vec<u8>> {
        let object = format!("HEAD:{name}");
        self.ask(&self.top, ["cat-file", "blob", &object]).ok()
    }

    /// The layout hash of a file as `commit` holds it.
    pub fn committed_hash(&self, commit: &str, path: &Path) -> Option<LayoutHash> {
        let mut object = OsString::from(format!("{commit}:"));
        object.push(self.name_of(path)?);
        let args = [OsStr::new("cat-file"), OsStr::new("blob"), &object];
        let content = self.ask(&self.top, args).ok()?;
        Some(LayoutHash::of(path, &content))
    }

    /// The files that differ between two commits.
    pub(super) fn changed_between(&self, old: &str, new: &str) -> Vec<PathBuf> {
        self.ask_for_paths(&["diff-tree", "-r", "--name-only", "-z", old, new])
    }

    /// The commits that would go with `branch` once all the branches in `doomed` are deleted.
    ///
    /// It is `None` if nothing would be lost.
    pub fn only_on(&self, branch: &str, doomed: &[String]) -> Option<Commits> {
        let tip = self.branch_tip(branch)?;
        let exclusions: Vec<String> = doomed
            .iter()
            .map(|name| format!("--exclude={name}"))
            .collect();
        let mut not_kept = vec!["--not"];
        not_kept.extend(exclusions.iter().map(String::as_str));
        not_kept.extend(ALL_NAMES);

        let list_times = [&["log", &tip, "--format=%H %ct"], &not_kept[..]].concat();
        let list_files = [
            &["log", &tip, "--format=", "--name-only", "-z"],
            &not_kept[..],
        ]
        .concat();
        let lines = self.ask_for_text(&list_times)?;
        let (ids, times) = ids_and_times(&lines);
        let files = self.ask_for_paths(&list_files);
        let commits = Commits {
            tip,
            ids,
            times,
            files,
        };
        if self.is_squash_merged(branch, &commits) || commits.times.is_empty() {
            return None;
        }
        Some(commits)
    }

    /// The latest commits that only the reflog leads to, if there are any.
    pub fn only_in_reflog(&self) -> Option<Commits> {
        self.without_successor(&["--reflog", "--not", "--all"])
    }

    /// The latest commits that not even the reflog leads to, such as dropped stashes.
    pub fn dangling_commits(&self) -> Option<Commits> {
        let report = self.ask_for_text(&["fsck", "--connectivity-only", "--no-progress"])?;
        let dangling = report
            .lines()
            .filter_map(|line| line.strip_prefix("dangling commit "));
        let hashes: Vec<&str> = dangling.take(MAX_UNREACHABLE).collect();
        if hashes.is_empty() {
            return None;
        }
        self.without_successor(&[hashes.as_slice(), &["--not", "--all"]].concat())
    }

    /// Those of these commits that were not just amended or rebased, which leaves a successor with the
    /// same date and subject. Their files are not listed.
    fn without_successor(&self, revisions: &[&str]) -> Option<Commits> {
        let limit = format!("--max-count={MAX_UNREACHABLE}");
        let log = ["log", &limit, "--format=%at %s%x00%H %ct"];
        let log = self.ask_for_text(&[&log, revisions].concat())?;
        let kept = self.ask_for_text(&["log", "--max-count=2000", "--format=%at %s", "--all"])?;
        let kept: HashSet<&str> = kept.lines().collect();
        let mut lost = Vec::new();
        for (work, commit) in log.lines().filter_map(|line| line.split_once('\0')) {
            if !kept.contains(work) {
                lost.push(commit);
            }
        }
        let (ids, times) = ids_and_times(&lost.join("\n"));
        Some(Commits {
            tip: ids.first()?.clone(),
            ids,
            times,
            files: Vec::new(),
        })
    }

    /// After a squash merge a branch's commits are unique, but `HEAD` has all of their content.
    fn is_squash_merged(&self, branch: &str, commits: &Commits) -> bool {
        let differing = self.changed_between("HEAD", &commits.tip);
        !commits.files.is_empty()
            && self.branch().as_deref() != Some(branch)
            && !differing.iter().any(|path| commits.files.contains(path))
    }

    /// The changes that a reset to `target` would take off their only branch, in the latest 20 commits.
    pub fn only_beyond(&self, target: &str) -> Vec<RewoundChange> {
        let (Some(branch), Some(target)) = (self.branch(), self.commit(target)) else {
            return Vec::new();
        };
        let exclusion = format!("--exclude={branch}");
        let mut args = vec!["log", "--max-count=20", "--no-merges", "--format=%H %P"];
        args.extend(["HEAD", "--not", &target, &exclusion]);
        args.extend(ALL_NAMES);
        let log = self.ask_for_text(&args).unwrap_or_default();

        let mut changes = Vec::new();
        for (commit, parent) in log.lines().filter_map(|line| line.split_once(' ')) {
            for path in self.changed_between(parent, commit) {
                changes.push(RewoundChange {
                    parent: parent.to_owned(),
                    path,
                });
            }
        }
        changes
    }

    /// Every line that a commit has added to the file, on any branch. `None` if git cannot say, or if
    /// the file has changed too often to be looked through.
    pub fn lines_ever_committed(&self, path: &Path) -> Option<String> {
        const MAX_COMMITS: usize = 20;

        let pathspec = format!(":(literal){}", self.workspace.platform().with_slashes(path));
        let limit = format!("--max-count={MAX_COMMITS}");
        let options = [
            "--all",
            "--patch",
            "--text",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
        ];
        let question = [
            &["log", "--format=tformat:commit", &limit],
            &options[..],
            &["--", &pathspec],
        ]
        .concat();
        let patches = self.ask_for_text(&question)?;
        let commits = patches.lines().filter(|line| *line == "commit").count();
        let added = patches.lines().filter(|line| !line.starts_with("+++ "));
        let lines: Vec<&str> = added.filter_map(|line| line.strip_prefix('+')).collect();
        (commits < MAX_COMMITS).then(|| lines.join("\n"))
    }

    /// When the latest commit that changed the file was made.
    pub fn last_committed(&self, path: &Path) -> Option<Time> {
        let pathspec = format!(":(literal){}", self.workspace.platform().with_slashes(path));
        parse_time(&self.ask_for_text(&["log", "-1", "--format=%ct", "--", &pathspec])?)
    }

    /// Whether there is a remote, every commit is on a remote or under a tag, and nothing is stashed.
    pub fn is_all_pushed(&self) -> bool {
        let find_unpushed = [
            "log",
            "-1",
            "--format=%H",
            "--all",
            "--not",
            "--remotes",
            "--tags",
        ];
        if self.ask_for_text(&find_unpushed).as_deref() != Some("") {
            return false;
        }
        self.ask_for_text(&["remote"])
            .is_some_and(|remotes| !remotes.is_empty())
    }

    /// Gives `commit` its name back, as a stash entry or as a branch. Returns whether that worked.
    pub fn restore_commit(&self, name: &str, commit: &str) -> bool {
        if self.commit(name).as_deref() == Some(commit) {
            return true;
        }
        let restored = if name.starts_with("stash@{") {
            let message = "--message=restored by toolrail undo";
            self.ask(&self.top, ["stash", "store", message, "--", commit])
        } else {
            self.ask(&self.top, ["branch", "--", name, commit])
        };
        restored.is_ok()
    }
}

/// Reads what `git log` prints for the format `%H %ct`.
fn ids_and_times(log: &str) -> (Vec<String>, Vec<Time>) {
    log.lines()
        .filter_map(|line| {
            let (id, time) = line.split_once(' ')?;
            Some((id.to_owned(), parse_time(time)?))
        })
        .unzip()
}

/// Reads a time as `%ct` prints it, in seconds since 1970.
pub fn parse_time(text: &str) -> Option<Time> {
    Some(Time(0) + Duration::from_secs(text.parse().ok()?))
}
