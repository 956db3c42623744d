//! The command lines that `install` writes, and how to recognise them again.
//!
//! A line is `toolrail pre-tool-use --host NAME`, perhaps with `--via SOURCE`, and perhaps behind a
//! guard that checks that the executable exists. Entries carry no other mark, so [`parse`] alone
//! decides which of the user's hooks are ours to replace or remove.

use std::path::{Path, PathBuf};

use crate::model::{Hook, HookSource};
use crate::util::text;

pub const PROGRAM_NAME: &str = "toolrail";

/// Makes the hook do nothing for a teammate who has not installed toolrail.
const ON_PATH_GUARD: &str = "command -v toolrail >/dev/null || exit 0";

/// Stands between a guard and the command.
const THEN_RUN: &str = "; exec ";

/// What a command line tells a hook about its place.
#[derive(Clone, Copy)]
pub struct HookOptions<'a> {
    pub host_name: &'a str,
    pub source: HookSource,
}

impl HookOptions<'_> {
    pub(super) fn words(&self) -> Vec<&str> {
        let mut words = vec!["--host", self.host_name];
        if let Some(source) = self.source.name() {
            words.extend(["--via", source]);
        }
        words
    }
}

/// How a hook finds toolrail.
pub enum Executable {
    /// By its path, for a personal file.
    At(String),
    /// By its name, for a file that teammates get too, some of them without toolrail.
    OnPath,
}

impl Executable {
    /// Returns `None` if entries that run this path could not be told from other programs' entries.
    pub fn at(path: &Path) -> Option<Executable> {
        let name = path.file_name()?.to_str()?;
        if !name.starts_with(PROGRAM_NAME) {
            return None;
        }
        Some(Executable::At(path.to_str()?.to_owned()))
    }

    pub(super) fn program(&self) -> &str {
        match self {
            Executable::At(path) => path,
            Executable::OnPath => PROGRAM_NAME,
        }
    }

    /// The bare command, which needs no shell.
    pub(super) fn command(&self, hook: Hook, options: HookOptions) -> String {
        let program = text::shell_word(self.program());
        let options = options.words().join(" ");
        format!("{program} {} {options}", hook.subcommand())
    }

    /// The command behind a check that the executable exists. If one that is named by its path is
    /// gone, the line exits with `exit_code`.
    pub(super) fn guarded_command(
        &self,
        hook: Hook,
        options: HookOptions,
        exit_code: u8,
    ) -> String {
        let command = self.command(hook, options);
        match self {
            Executable::At(path) => format!("{}{THEN_RUN}{command}", exists_guard(path, exit_code)),
            Executable::OnPath => format!("{ON_PATH_GUARD}{THEN_RUN}{command}"),
        }
    }
}

fn exists_guard(path: &str, exit_code: u8) -> String {
    format!("test -x {} || exit {exit_code}", text::shell_word(path))
}

/// What one of our command lines runs.
pub struct HookCommand {
    pub program: PathBuf,
    pub hook: Hook,
    pub source: HookSource,
}

/// Reads a line that runs one of our hooks and does nothing else. Any other line gives `None`.
pub fn parse(line: &str) -> Option<HookCommand> {
    let (guard, command) = line.rsplit_once(THEN_RUN).unwrap_or(("", line));
    let words = shlex::split(command)?;
    let [program, subcommand, options @ ..] = words.as_slice() else {
        return None;
    };
    let hook = Hook::ALL
        .into_iter()
        .find(|hook| hook.subcommand() == subcommand)?;

    let (options, source) = match options {
        [before @ .., flag, source] if flag == "--via" => (before, HookSource::by_name(source)?),
        _ => (options, HookSource::Project),
    };

    let name = Path::new(program).file_name()?.to_str()?;
    let runs_toolrail = match options {
        [] => name == PROGRAM_NAME,
        // Our flag is evidence enough that a name such as `toolrail-1.2` is a renamed toolrail.
        [flag, _host_name] => flag == "--host" && name.starts_with(PROGRAM_NAME),
        _ => false,
    };
    let has_own_guard = guard.is_empty()
        || guard == ON_PATH_GUARD
        || [0, 1]
            .iter()
            .any(|&code| guard == exists_guard(program, code));
    if !runs_toolrail || !has_own_guard {
        return None;
    }
    Some(HookCommand {
        program: program.into(),
        hook,
        source,
    })
}
