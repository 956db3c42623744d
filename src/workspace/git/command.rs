//! How git is started. Every call of ours goes through [`Repository::ask`].
//!
//! Git takes no lock, ends in time, and runs no program that the repository chose: no hook, monitor,
//! pager or transport, and none of the filters that `config` finds. A question that looks at the work
//! tree must also pass [`NO_SUBMODULE_CONTENT`], because git would otherwise start itself in each
//! submodule, under a configuration that nobody has looked at.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use super::config;
use super::repository::Repository;
use crate::util::paths;
use crate::workspace::git_answer::{self, Answer, Failure};
use crate::workspace::{files, process, refs};

/// How long git may take over all the questions about one call.
const TIMEOUT: Duration = Duration::from_secs(10);

/// With this option git compares which commit a submodule is at, and does not look at its files.
pub const NO_SUBMODULE_CONTENT: &str = "--ignore-submodules=dirty";

/// Values for `git -c`, which outrank every configuration file.
const SETTINGS: &[&str] = &[
    // Older versions of git would take `false` for the name of a program.
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "core.quotePath=false",
    "log.showSignature=false",
    "safe.bareRepository=explicit",
    "submodule.recurse=false",
];

const ENVIRONMENT: &[(&str, &str)] = &[
    ("GIT_OPTIONAL_LOCKS", "0"),
    ("GIT_NO_LAZY_FETCH", "1"),
    // A git that is too old for the variable above finds no transport to fetch with.
    ("GIT_ALLOW_PROTOCOL", ""),
    // Errors are told apart by their English wording.
    ("LC_ALL", "C"),
];

/// Variables that would make git answer about something other than what we ask.
const REMOVED_VARIABLES: &[&str] = &[
    "GIT_COMMON_DIR",
    "GIT_CONFIG",
    "GIT_DIR",
    "GIT_INDEX_FILE",
    "GIT_LITERAL_PATHSPECS",
    "GIT_WORK_TREE",
];

impl Repository<'_> {
    /// Runs git in `dir`, unless it was asked the same during this event.
    ///
    /// If git is broken, the user is told.
    pub fn ask<S: AsRef<OsStr>>(&self, dir: &Path, args: impl IntoIterator<Item = S>) -> Answer {
        let args: Vec<OsString> = args.into_iter().map(|arg| arg.as_ref().into()).collect();
        let answer = self
            .overrides(dir)
            .and_then(|overrides| self.run_once(dir, &overrides, &args));
        self.note_failure(answer)
    }

    /// Runs git at the top of the work tree, with `input` on its standard input. The answer is not kept,
    /// so this suits large answers, and commands that change something.
    pub(super) fn ask_with_input<S: AsRef<OsStr>>(
        &self,
        args: impl IntoIterator<Item = S>,
        input: &[u8],
    ) -> Answer {
        let args: Vec<OsString> = args.into_iter().map(|arg| arg.as_ref().into()).collect();
        let answer = self
            .overrides(&self.top)
            .and_then(|overrides| self.run(&self.top, &overrides, &args, input));
        self.note_failure(answer)
    }

    fn note_failure(&self, answer: Answer) -> Answer {
        if let Err(Failure::Broken(problem)) = &answer {
            self.failed.set(true);
            self.report(problem);
        }
        answer
    }

    /// Asks at the top of the work tree, for an answer that is text. It is trimmed.
    pub(super) fn ask_for_text(&self, args: &[&str]) -> Option<String> {
        let output = self.ask(&self.top, args).ok()?;
        Some(String::from_utf8_lossy(output.trim_ascii()).into_owned())
    }

    /// Asks at the top of the work tree, for a list of paths. The arguments must include `-z`.
    pub(super) fn ask_for_paths(&self, args: &[&str]) -> Vec<PathBuf> {
        paths_in(self.ask(&self.top, args), &self.top)
    }

    /// Settings that switch off the programs named by the repository that git would find from `dir`.
    pub(super) fn overrides(&self, dir: &Path) -> Result<Vec<String>, Failure> {
        // Git follows links, so it may find another repository than the path's spelling suggests.
        let dir = dunce::canonicalize(dir).map_err(|_| Failure::No)?;
        let top = refs::work_tree(&dir).ok_or(Failure::No)?;
        let mut way_up = dir.ancestors().take_while(|folder| folder.starts_with(top));
        if let Some(bare) = way_up.find(|folder| is_bare_repository(folder)) {
            return Err(Failure::Broken(format!(
                "was not asked about {}, a bare repository that could name programs to run",
                self.workspace.show(bare)
            )));
        }
        if is_placeholder(&top.join(".git")) {
            return Err(Failure::No);
        }
        if !config::may_name_programs(top) {
            return Ok(Vec::new());
        }
        let listing = self.run_once(top, &[], &config::LIST.map(OsString::from))?;
        config::overrides(&listing)
    }

    fn run_once(&self, dir: &Path, overrides: &[String], args: &[OsString]) -> Answer {
        let question = [&[dir.into()], args].concat();
        self.workspace
            .queries
            .git_answer(question, || self.run(dir, overrides, args, &[]))
    }

    fn run(&self, dir: &Path, overrides: &[String], args: &[OsString], input: &[u8]) -> Answer {
        let output = self.run_in_time(dir, overrides, args, input);
        git_answer::from_output(output.map_err(|error| failure_to_run(&error))?)
    }

    fn run_in_time(
        &self,
        dir: &Path,
        overrides: &[String],
        args: &[OsString],
        input: &[u8],
    ) -> io::Result<Output> {
        let spent = &self.workspace.queries.git_time;
        let left = TIMEOUT
            .checked_sub(spent.get())
            .ok_or(ErrorKind::TimedOut)?;
        let mut command = self.command(dir, overrides)?;
        let began = Instant::now();
        let output = process::run(command.args(args), input, left);
        spent.update(|spent| spent + began.elapsed());
        output
    }

    fn command(&self, dir: &Path, overrides: &[String]) -> io::Result<Command> {
        let mut command = process::installed("git", self.workspace)?;
        command.arg("--no-pager");
        let overrides = overrides.iter().map(String::as_str);
        for setting in SETTINGS.iter().copied().chain(overrides) {
            command.args(["-c", setting]);
        }
        command.arg("-C").arg(dir);
        for name in REMOVED_VARIABLES {
            command.env_remove(name);
        }
        command.envs(ENVIRONMENT.iter().copied());
        if let Some(index) = &self.index_file {
            command.env("GIT_INDEX_FILE", index);
        }
        // If this `.git` is damaged, git must not go on to a repository further up.
        let dir = dunce::canonicalize(dir)?;
        if let Some(ceiling) = refs::work_tree(&dir).and_then(Path::parent) {
            command.env("GIT_CEILING_DIRECTORIES", ceiling);
        }
        Ok(command)
    }
}

fn failure_to_run(error: &io::Error) -> Failure {
    if error.kind() == ErrorKind::TimedOut {
        return Failure::Broken(format!("did not answer in {} seconds", TIMEOUT.as_secs()));
    }
    Failure::Broken(format!("could not be run ({error})"))
}

/// Unlike a `.git` folder, such a folder can be committed, with a configuration of its author's choice.
fn is_bare_repository(dir: &Path) -> bool {
    if fs::symlink_metadata(dir.join("HEAD")).is_err() {
        return false;
    }
    let has_own_objects = dir.join("objects").is_dir() && dir.join("refs").is_dir();
    has_own_objects || dir.join("commondir").exists()
}

/// Some sandboxes make an empty `.git` folder where there is no repository.
fn is_placeholder(dot_git: &Path) -> bool {
    !dot_git.join("HEAD").exists()
        && fs::read_dir(dot_git).is_ok_and(|mut entries| entries.next().is_none())
}

/// The paths in an answer whose names end in NUL bytes, and are relative to `base`.
pub fn paths_in(answer: Answer, base: &Path) -> Vec<PathBuf> {
    answer
        .unwrap_or_default()
        .split(|&byte| byte == 0)
        .filter_map(|name| path_from_name(name, base))
        .collect()
}

/// The full path for a name that git printed, or `None` if the name is blank.
pub fn path_from_name(name: &[u8], base: &Path) -> Option<PathBuf> {
    // `git log` puts a newline before the first name of each commit.
    let name = name.trim_ascii_start();
    if name.is_empty() {
        return None;
    }
    Some(paths::normalize(&base.join(files::path_from_bytes(name))))
}
