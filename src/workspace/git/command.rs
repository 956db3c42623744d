//! How git is started, and how it fails. Every call of ours goes through [`Repository::ask`].
//!
//! Git takes no lock, ends in time, and runs no program that the repository chose: no hook, monitor,
//! pager or transport, and none of the filters that `config` finds. A question that looks at the work
//! tree must also pass [`NO_SUBMODULE_CONTENT`], because git would otherwise start itself in each
//! submodule, under a configuration that nobody has looked at.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::{Command, Output};
use std::time::{Duration, Instant};

use super::{Repository, config};
use crate::util::secrets;
use crate::workspace::{process, refs};

/// For all the questions about one call.
const TIMEOUT: Duration = Duration::from_secs(10);

/// Compares which commit a submodule is at, and does not look at its files.
pub const NO_SUBMODULE_CONTENT: &str = "--ignore-submodules=dirty";

/// These outrank every configuration file.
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

/// What a healthy git says about a revision or a path that does not exist.
const WAYS_TO_SAY_NO: &[&str] = &[
    "ambiguous argument",
    "bad file",
    "bad revision",
    "beyond a symbolic link",
    "cannot resolve 'simple' push",
    "does not exist",
    "does not have any commits",
    "does not point to a branch",
    "exists on disk, but not in",
    "has no local tracking branch",
    "invalid diff option",
    "invalid object name",
    "invalid revision range",
    "is not a symbolic ref",
    "log for ",
    "no such branch",
    "no upstream",
    "not a valid object name",
    "not stored as a remote-tracking branch",
    "outside repository",
    "pathspec",
    "push has no destination",
    "push refspecs for",
    "unknown change class",
];

/// Why git gave no output.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// Git works, and the answer is no: there is no such revision, for example.
    No,
    /// Git could not answer. The text continues a sentence that starts with "git".
    Broken(String),
}

pub type Answer = Result<Vec<u8>, Failure>;

impl Repository<'_> {
    /// Runs git in `dir`, once for each event. If git is broken, the user is told.
    pub fn ask<S: AsRef<OsStr>>(&self, dir: &Path, args: impl IntoIterator<Item = S>) -> Answer {
        let args: Vec<OsString> = args.into_iter().map(|it| it.as_ref().into()).collect();
        let answer = self
            .overrides(dir)
            .and_then(|overrides| self.cached(dir, &overrides, &args));
        if let Err(Failure::Broken(problem)) = &answer {
            self.failed.set(true);
            self.report(problem);
        }
        answer
    }

    /// Whether any question so far found git broken, so that an empty answer proves nothing.
    pub fn has_failed(&self) -> bool {
        self.failed.get()
    }

    pub(super) fn report(&self, problem: &str) {
        self.workspace.queries.report(format!(
            "git {problem}, so unsaved work may have gone unseen"
        ));
    }

    /// Settings that switch off the programs named by the repository that git would find from `dir`.
    pub(super) fn overrides(&self, dir: &Path) -> Result<Vec<String>, Failure> {
        // Git follows links, so it may find another repository than the path's spelling suggests.
        let dir = fs::canonicalize(dir).map_err(|_| Failure::No)?;
        let top = refs::work_tree(&dir).ok_or(Failure::No)?;
        let mut way_up = dir.ancestors().take_while(|it| it.starts_with(top));
        if let Some(bare) = way_up.find(|it| is_bare_repository(it)) {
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
        config::overrides(&self.cached(top, &[], &config::LIST.map(OsString::from))?)
    }

    fn cached(&self, dir: &Path, overrides: &[String], args: &[OsString]) -> Answer {
        let question = [&[dir.into()], args].concat();
        self.workspace.queries.git_answer(question, || {
            match self.run_in_time(dir, overrides, args) {
                Ok(output) => answer_from(output),
                Err(error) if error.kind() == ErrorKind::TimedOut => Err(Failure::Broken(format!(
                    "did not answer in {} seconds",
                    TIMEOUT.as_secs()
                ))),
                Err(error) => Err(Failure::Broken(format!("could not be run ({error})"))),
            }
        })
    }

    fn run_in_time(
        &self,
        dir: &Path,
        overrides: &[String],
        args: &[OsString],
    ) -> io::Result<Output> {
        let spent = &self.workspace.queries.git_time;
        let left = TIMEOUT
            .checked_sub(spent.get())
            .ok_or(ErrorKind::TimedOut)?;
        let mut command = self.command(dir, overrides)?;
        let began = Instant::now();
        let output = process::run(command.args(args), left);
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
        let dir = fs::canonicalize(dir)?;
        if let Some(ceiling) = refs::work_tree(&dir).and_then(Path::parent) {
            command.env("GIT_CEILING_DIRECTORIES", ceiling);
        }
        Ok(command)
    }
}

/// Unlike a `.git` folder, such a folder can be committed, with a configuration of its author's choice.
fn is_bare_repository(dir: &Path) -> bool {
    fs::symlink_metadata(dir.join("HEAD")).is_ok()
        && (dir.join("objects").is_dir() && dir.join("refs").is_dir()
            || dir.join("commondir").exists())
}

/// Some sandboxes make an empty `.git` folder where there is no repository.
fn is_placeholder(dot_git: &Path) -> bool {
    !dot_git.join("HEAD").exists() && fs::read_dir(dot_git).is_ok_and(|mut it| it.next().is_none())
}

fn answer_from(output: Output) -> Answer {
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let complaint = stderr
        .lines()
        .filter(|line| !line.starts_with("warning: ") && !line.starts_with("hint: "))
        .find(|line| !line.trim().is_empty());
    let Some(complaint) = complaint else {
        // With `--quiet`, a no is an exit code of 1 and nothing else.
        return Err(match output.status.code() {
            Some(1) => Failure::No,
            _ => Failure::Broken(format!("failed ({})", output.status)),
        });
    };
    let complaint = complaint
        .trim_start_matches("fatal: ")
        .trim_start_matches("error: ");
    let lower_case = complaint.to_lowercase();
    // The message about ownership quotes the repository's path, which may hold any word.
    if !lower_case.contains("dubious ownership")
        && WAYS_TO_SAY_NO.iter().any(|no| lower_case.contains(no))
    {
        return Err(Failure::No);
    }
    let complaint = secrets::excerpt(complaint, 160);
    Err(Failure::Broken(format!("failed ({complaint})")))
}
